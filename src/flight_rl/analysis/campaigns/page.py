"""A campaign's HTML report."""

import re
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

import flight_rl
from flight_rl.analysis.campaigns import figures
from flight_rl.analysis.campaigns.comparison import ENOUGH_CLUSTERS, Comparison
from flight_rl.analysis.campaigns.plan import Campaign
from flight_rl.analysis.campaigns.summary import Summary, Tally
from flight_rl.analysis.campaigns.tables import Table
from flight_rl.analysis.report import Report, format_cell

_MOST_SWEEPS = 12
_LONGEST_NAME = 100  # bytes of each part of a file name
_MAP_CAPTION = (
    "The colour is the share of flights lost, and the number is the mean nMAE in % of those completed. "
    "Grey cells hold no flight."
)


def build_page(
    campaign: Campaign, summary: Summary, comparison: Comparison, tables: Mapping[str, Table], command: str
) -> Report:
    """The report. `command` is the one that flies this campaign."""
    featured = comparison.featured
    page = Report(campaign.settings.name)

    def section(heading: str, *names: str) -> None:
        if filled := [tables[name] for name in names if tables[name].rows]:
            page.heading(heading)
        for table in filled:
            page.table(*table)

    page.paragraph(campaign.settings.description)
    page.paragraph(
        f"{campaign.size:,} flights by flight_rl {flight_rl.__version__}; flights.csv has a row for each, "
        "tables/ has this page's tables as CSV, and figures/ its figures as PDF. Errors are measured on the "
        "true state. nMAE and activity count completed flights only, so read them with the survival rate. "
        "To fly one row again, with its figure and bag:"
    )
    page.code(f"{command} --row N")
    if len(featured) < len(campaign.controllers):
        page.paragraph(
            f"Figures and pairs show {len(featured)} controllers: those without arguments, then those that "
            "completed the most flights with the least error."
        )
    section("Survival", "survival")
    section("Tracking error and activity", "tracking")
    if comparison.too_few:
        page.paragraph(
            f"With under {ENOUGH_CLUSTERS} {comparison.resampled}, the intervals on nMAE are too narrow."
        )
    _add_tracking_figures(page, summary, comparison)
    _add_sweeps(page, campaign, summary)
    section("Paired comparisons", "pairs")
    if pairs := {(p.first, p.second): p.nmae_difference for p in comparison.pairs if p.nmae_difference}:
        page.planned_figure(
            "pairs",
            partial(figures.draw_intervals, pairs, "Mean difference in nMAE, points of %"),
            "Paired differences, over the flights that both completed, with 95 % intervals.",
        )
    section("Extremes", "extremes")
    section("After a fault", "faults")
    _add_maps(page, summary, featured)
    page.heading("By condition")
    page.table(
        ("Variable", "Value", *featured),
        (
            (axis.name, label, *(_cell(summary.tally(name, (axis.name, label))) for name in featured))
            for axis in summary.axes
            for label in axis.labels
        ),
        "Mean nMAE in %, and the flights that were lost or past a limit.",
    )
    section("Rows to look at", "worst", "unfinished")
    section("Controllers", "controllers")
    return page


def _add_tracking_figures(page: Report, summary: Summary, comparison: Comparison) -> None:
    means = {(name,): mean for name in comparison.featured if (mean := comparison.mean_nmae_percent[name])}
    if means:
        draw = partial(figures.draw_intervals, means, "Mean nMAE, %")
        page.planned_figure("means", draw, "Means, with 95 % intervals.")
        page.planned_figure(
            "distribution",
            partial(figures.draw_distribution, summary, comparison.featured),
            "The share of flights completed within a given nMAE. Lost flights keep a curve below 100 %.",
        )


def _add_sweeps(page: Report, campaign: Campaign, summary: Summary) -> None:
    """A figure for each numeric argument that is varied."""
    for column in campaign.argument_columns[:_MOST_SWEEPS]:
        names = [name for name, own in campaign.arguments.items() if column in own.variation.variables]
        values = [value for name in names for value in campaign.argument_values(name, column)]
        if all(value is None or type(value) is float for value in values):
            draw = partial(
                figures.draw_sweep,
                column.removeprefix("arguments."),
                np.array(values, float),
                np.concatenate([summary.nmae_percent[name] for name in names]),
                np.concatenate([summary.lost[name] for name in names]),
            )
            page.planned_figure(_file_name("sweep", column), draw, f"Every flight's nMAE against {column}.")


def _add_maps(page: Report, summary: Summary, controllers: Sequence[str]) -> None:
    page.heading("Where control is lost")
    scenarios = summary.axes[0].labels
    if len(scenarios) > 1 or not summary.maps:
        draw = partial(figures.draw_scenario_map, summary, controllers, scenarios)
        page.planned_figure("map-scenarios", draw, _MAP_CAPTION)
    for x, y in summary.maps:
        draw = partial(figures.draw_map, summary, controllers, x, y)
        page.planned_figure(
            _file_name("map", x.name, y.name), draw, f"{y.name} against {x.name}. {_MAP_CAPTION}"
        )


def _file_name(*parts: str) -> str:
    return "-".join(
        re.sub(r"\W+", "_", part).encode()[:_LONGEST_NAME].decode(errors="ignore") for part in parts
    )


def _cell(tally: Tally) -> str:
    counts = {"lost": tally.lost, "past a limit": tally.completed - tally.within_limits - tally.unjudged}
    notes = ", ".join(f"{count} {what}" for what, count in counts.items() if count)
    return format_cell(tally.mean_nmae_percent) + (f" ({notes} of {tally.flown})" if notes else "")
