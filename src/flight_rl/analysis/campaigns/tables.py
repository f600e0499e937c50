"""The tables of a campaign's report. Each goes on the page, and as CSV into `tables/`."""

import math
from collections.abc import Sequence
from dataclasses import astuple
from pathlib import Path
from typing import NamedTuple

import numpy as np

from flight_rl.analysis.campaigns.comparison import Comparison
from flight_rl.analysis.campaigns.flights import EXTREMES
from flight_rl.analysis.campaigns.plan import Campaign
from flight_rl.analysis.campaigns.summary import LISTED_ROWS, Summary
from flight_rl.analysis.statistics import Estimate
from flight_rl.analysis.tables import write_csv
from flight_rl.control.interface import DT, SURFACES

_LIMITS = ("stall", "load factor", "altitude")
_INTERVAL = " [95 %]"


class Table(NamedTuple):
    """A column whose heading ends in `_INTERVAL` holds estimates."""

    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    caption: str = ""

    def write(self, path: Path) -> None:
        """Write it as CSV, with every digit, and with the ends of each interval in columns of their own."""
        split = [heading.endswith(_INTERVAL) for heading in self.header]
        header = [
            heading.removesuffix(_INTERVAL) + end
            for heading, has_ends in zip(self.header, split, strict=True)
            for end in (("", ", low", ", high") if has_ends else ("",))
        ]
        rows = (
            [
                n
                for cell, has_ends in zip(row, split, strict=True)
                for n in (_ends(cell) if has_ends else [cell])
            ]
            for row in self.rows
        )
        write_csv(path, header, rows)


def build_tables(campaign: Campaign, summary: Summary, comparison: Comparison) -> dict[str, Table]:
    """The tables by the names of their files."""
    return {
        "survival": _survival(summary),
        "tracking": _tracking(summary, comparison),
        "pairs": _pairs(comparison),
        "extremes": _extremes(summary),
        "faults": _faults(summary),
        "conditions": _conditions(summary),
        "worst": Table(
            ("Controller", "Row", "nMAE, %"),
            [(name, row, nmae) for name in comparison.featured for nmae, row in summary.worst(name)],
            "The completed flights with the most error.",
        ),
        "unfinished": _unfinished(summary),
        "controllers": Table(
            ("Controller", "Weights, SHA-256", "Source, SHA-256"),
            [(n, c.weights_sha256 or None, c.source_sha256 or None) for n, c in campaign.controllers.items()],
        ),
    }


def _survival(summary: Summary) -> Table:
    tallies = {name: summary.tally(name) for name in summary.totals}
    return Table(
        (
            *("Controller", "Completed", "Within limits", "Lost", "Lost where another completed"),
            *("Failed to run", f"Survival, %{_INTERVAL}", f"Within limits, %{_INTERVAL}"),
        ),
        [
            (
                *(
                    name,
                    t.completed,
                    None if t.unjudged else t.within_limits,
                    t.lost,
                    summary.lost_alone[name],
                ),
                *(t.failed, t.survival_percent, t.within_limits_percent),
            )
            for name, t in tallies.items()
        ],
        "A completed flight is within limits unless it stalled, or left the load factor's or the altitude's "
        "limits. The intervals are Wilson's.",
    )


def _tracking(summary: Summary, comparison: Comparison) -> Table:
    return Table(
        (
            *("Controller", f"Mean nMAE{_INTERVAL}", "Median", "95th percentile", "Worst"),
            *(f"{surface} activity" for surface in SURFACES),
        ),
        [
            (name, mean, *_percentiles(summary.nmae_percent[name], 50, 95, 100), *summary.mean_activity(name))
            for name, mean in comparison.mean_nmae_percent.items()
        ],
        f"nMAE in %, with the percentile bootstrap's interval over the {comparison.resampled}. Activity "
        "is the mean change of a surface's command, in deg a step.",
    )


def _pairs(comparison: Comparison) -> Table:
    return Table(
        (
            *("A", "B", "Both completed", f"Mean nMAE, A less B{_INTERVAL}"),
            *("A better", "B better", "Only A lost", "Only B lost"),
        ),
        [tuple(vars(pair).values()) for pair in comparison.pairs],
        "Each pair in the same conditions. An interval below zero favours A. None is corrected for the "
        "number of pairs.",
    )


def _extremes(summary: Summary) -> Table:
    return Table(
        ("Controller", *EXTREMES.values(), *(f"Past the {limit} limit" for limit in _LIMITS)),
        [
            (name, *map(totals.extremes.get, EXTREMES), *(totals.limits_exceeded[x] for x in _LIMITS))
            for name, totals in summary.totals.items()
            if totals.extremes
        ],
        "The extremes over all completed flights, and the number of those past each limit.",
    )


def _faults(summary: Summary) -> Table:
    return Table(
        (
            *(
                "Controller",
                "With faults",
                "Identified",
                "Median time to identify, s",
                "Longest to identify, s",
            ),
            *("Recovered", "Median time to recover, s", "Longest to recover, s"),
            *("With sensor faults", "Named the sensor", "Blamed a sound one"),
        ),
        [
            (
                *(name, t.with_faults),
                *(len(t.times_to_identify), *_percentiles(np.array(t.times_to_identify), 50, 100)),
                *(len(t.times_to_recover), *_percentiles(np.array(t.times_to_recover), 50, 100)),
                *(t.with_sensor_faults, t.named_faulty_sensors, t.blamed_sound_sensors),
            )
            for name, t in summary.totals.items()
            if t.extremes and (t.with_faults or t.blamed_sound_sensors)
        ],
        "Completed flights. A time counts only those in which the fault was identified, or recovered from.",
    )


def _conditions(summary: Summary) -> Table:
    bins = [(axis.name, label) for axis in summary.axes for label in axis.labels]
    tallies = ((one, name, summary.tally(name, one)) for one in bins for name in summary.totals)
    return Table(
        ("Variable", "Value", "Controller", "Completed", "Within limits", "Lost", "Mean nMAE, %"),
        [
            (*one, name, t.completed, None if t.unjudged else t.within_limits, t.lost, t.mean_nmae_percent)
            for one, name, t in tallies
        ],
    )


def _unfinished(summary: Summary) -> Table:
    return Table(
        ("Row", "Controller", "Scenario", "Outcome", "At, s", "Reason"),
        [
            (
                f.plan.row,
                f.plan.controller,
                f.plan.scenario,
                f.outcome,
                f.result and f.result.steps * DT,
                f.reason,
            )
            for f in summary.unfinished
        ],
        f"Flights not completed: each controller's first {LISTED_ROWS} lost, and as many failed.",
    )


def _percentiles(values: np.ndarray, *percents: float) -> list[float | None]:
    present = values[~np.isnan(values)]
    return np.percentile(present, percents).tolist() if len(present) else [None] * len(percents)


def _ends(cell: object) -> Sequence[float | None]:
    if not isinstance(cell, Estimate):
        return [None] * 3
    return [number if math.isfinite(number) else None for number in astuple(cell)]
