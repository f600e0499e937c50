"""What a campaign's report says, summed up in one pass over its rows."""

import heapq
import itertools
import math
from array import array
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from flight_rl.analysis.campaigns.flights import FlownFlight
from flight_rl.analysis.campaigns.plan import Campaign, PlannedFlight
from flight_rl.analysis.campaigns.variation import Variable
from flight_rl.analysis.statistics import Estimate, estimate_percentage
from flight_rl.control.interface import SURFACES
from flight_rl.flight.score import Result

LISTED_ROWS = 30
_RANGE_BINS = 6


@dataclass
class Tally:
    """A group of flights. Errors and activity are those of the completed ones: a lost flight has no score."""

    completed: int = 0
    lost: int = 0
    failed: int = 0
    nmae_sum: float = 0.0
    within_limits: int = 0
    unjudged: int = 0  # completed under the first release, whose results say nothing of limits

    def add(self, flight: FlownFlight) -> None:
        """Count one flight."""
        if flight.result is None:
            self.failed += 1
        elif flight.outcome == "lost_control":
            self.lost += 1
        else:
            self.completed += 1
            self.nmae_sum += flight.result.nmae_percent
            self.within_limits += bool(flight.result.within_limits)
            self.unjudged += flight.result.within_limits is None

    @property
    def flown(self) -> int:
        """The flights that came to an outcome."""
        return self.completed + self.lost

    @property
    def survival_percent(self) -> Estimate | None:
        """The share of those that was completed."""
        return estimate_percentage(self.completed, self.flown) if self.flown else None

    @property
    def within_limits_percent(self) -> Estimate | None:
        """The share of the flown ones that was completed within limits; None if some were not judged."""
        judged = self.flown and not self.unjudged
        return estimate_percentage(self.within_limits, self.flown) if judged else None

    @property
    def mean_nmae_percent(self) -> float | None:
        """The mean nMAE."""
        return self.nmae_sum / self.completed if self.completed else None


@dataclass
class Totals:
    """What one controller's completed flights add up to, besides their tracking error."""

    activity: np.ndarray = field(default_factory=lambda: np.zeros(len(SURFACES)))
    extremes: dict[str, float] = field(default_factory=dict)
    limits_exceeded: Counter[str] = field(default_factory=Counter)
    with_faults: int = 0
    times_to_identify: "array[float]" = field(default_factory=lambda: array("d"))
    times_to_recover: "array[float]" = field(default_factory=lambda: array("d"))
    with_sensor_faults: int = 0
    named_faulty_sensors: int = 0  # flights in which every faulty sensor was blamed
    blamed_sound_sensors: int = 0  # flights in which another was

    def add(self, result: Result, faults: list[dict[str, Any]]) -> None:
        """Count a completed flight that had these faults."""
        self.activity += [result.activity_deg_per_step[name] for name in SURFACES]
        for name, value in result.extremes.items():
            self.extremes[name] = (min if "_min" in name else max)(value, self.extremes.get(name, value))
        self.limits_exceeded.update(result.limits_exceeded)
        self.with_faults += bool(faults)
        if result.time_to_identify_s is not None:
            self.times_to_identify.append(result.time_to_identify_s)
        if result.time_to_recover_s is not None:
            self.times_to_recover.append(result.time_to_recover_s)
        faulty, blamed = {f["sensor"].lower() for f in faults if f.get("sensor")}, set(result.blamed_sensors)
        self.with_sensor_faults += bool(faulty)
        self.named_faulty_sensors += bool(faulty) and faulty <= blamed
        self.blamed_sound_sensors += bool(blamed - faulty)


class Axis:
    """Sorts flights into bins by their scenario or by one variable."""

    def __init__(self, campaign: Campaign, name: str) -> None:
        self.name = name
        self._variable: Variable | None = campaign.variation.variables.get(name)
        self._edges: list[float] = []
        if self._variable is None:
            self.labels = list(campaign.scenarios)
            return
        if self._variable.range is None:
            self.labels = list(dict.fromkeys(map(_text, self._variable.labels)))
        else:
            low, high = self._variable.range
            self._edges = np.linspace(
                -high if self._variable.either_sign else low, high, _RANGE_BINS + 1
            ).tolist()
            self.labels = [_short(*edges) for edges in itertools.pairwise(self._edges)]
        if self._variable.needs:
            self.labels.append("absent")

    def label(self, flight: PlannedFlight) -> str:
        """The bin of a flight."""
        if self._variable is None:
            return flight.scenario
        value = self._variable.shown(flight.picks)
        if value is None:
            return "absent"
        return self.labels[sum(value >= edge for edge in self._edges[1:-1])] if self._edges else _text(value)


class Summary:
    """Tallies by controller, by condition and on the maps. Of each flight it keeps the nMAE and two times.

    A condition is what neighbouring rows share: a scenario, seed, grid point and draw. `nmae_percent` has a
    controller's score in each, or NaN where it did not complete the flight, and `lost` marks its losses.
    """

    def __init__(self, campaign: Campaign, flights: Iterable[FlownFlight]) -> None:
        variables = campaign.variation.variables
        self.maps = [
            (Axis(campaign, x), Axis(campaign, y)) for x, y in campaign.maps or _default_maps(campaign)
        ]
        mapped = {axis.name for pair in self.maps for axis in pair}
        names = ["scenario", *(name for name, v in variables.items() if v.range is None or name in mapped)]
        self.axes = [Axis(campaign, name) for name in names]
        conditions = campaign.size // len(campaign.controllers)
        self.nmae_percent = {name: np.full(conditions, math.nan) for name in campaign.controllers}
        self.lost = {name: np.zeros(conditions, bool) for name in campaign.controllers}
        self.totals = {name: Totals() for name in campaign.controllers}
        self.lost_alone: Counter[str] = Counter()
        self.unfinished: list[FlownFlight] = []
        self._tallies: defaultdict[tuple[object, ...], Tally] = defaultdict(Tally)
        self._worst: dict[str, list[tuple[float, int]]] = {name: [] for name in campaign.controllers}
        self._listed: Counter[tuple[str, str]] = Counter()
        for index, rows in itertools.groupby(
            flights, lambda f: (f.plan.row - 1) // len(campaign.controllers)
        ):
            group = list(rows)
            self._add_condition(index, group, campaign.faults(group[0].plan))

    def tally(self, controller: str, *bins: tuple[str, str]) -> Tally:
        """A controller's flights: all of them, or those in the given (axis, label) bins."""
        return self._tallies.get((controller, *bins), Tally())

    def mean_activity(self, controller: str) -> list[float | None]:
        """Each surface's mean change of command in deg a step, over the completed flights."""
        completed = self.tally(controller).completed
        return [
            total / completed if completed else None for total in self.totals[controller].activity.tolist()
        ]

    def worst(self, controller: str) -> list[tuple[float, int]]:
        """The nMAE and row of the five completed flights with the most error."""
        return sorted(self._worst[controller], reverse=True)

    def _add_condition(self, index: int, flights: list[FlownFlight], faults: list[dict[str, Any]]) -> None:
        """Count one flight of each controller, all in the same conditions."""
        bins = {axis.name: (axis.name, axis.label(flights[0].plan)) for axis in self.axes}
        groups = [
            (),
            *((one,) for one in bins.values()),
            *{(bins[x.name], bins[y.name]) for x, y in self.maps},
        ]
        flyable = any(flight.outcome == "completed" for flight in flights)
        for flight in flights:
            controller = flight.plan.controller
            for group in groups:
                self._tallies[(controller, *group)].add(flight)
            if flight.result is not None and flight.outcome == "completed":
                self.nmae_percent[controller][index] = flight.result.nmae_percent
                self.totals[controller].add(flight.result, faults)
                worst = [*self._worst[controller], (flight.result.nmae_percent, flight.plan.row)]
                self._worst[controller] = heapq.nlargest(5, worst)
                continue
            self.lost[controller][index] = flight.outcome == "lost_control"
            self.lost_alone[controller] += flyable and flight.outcome == "lost_control"
            self._listed[controller, flight.outcome] += 1
            if self._listed[controller, flight.outcome] <= LISTED_ROWS:
                self.unfinished.append(flight)


def _default_maps(campaign: Campaign) -> list[tuple[str, str]]:
    names = [*campaign.variation.variables, "scenario"]
    return [(names[0], names[1])] if len(names) > 1 else []


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:.12g}" if isinstance(value, float) else str(value)


def _short(start: float, end: float) -> str:
    """A bin's ends, to as many decimals as tell them apart."""
    decimals = max(0, 1 - int(np.floor(np.log10(end - start))))
    return " to ".join(f"{round(edge, decimals) + 0.0:.12g}" for edge in (start, end))
