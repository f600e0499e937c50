"""Flying a campaign, and its table with a row a flight."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from flight_rl.analysis.campaigns.plan import Campaign, PlannedFlight
from flight_rl.analysis.campaigns.portable import PortableAircraft, PortableController
from flight_rl.analysis.tables import write_csv
from flight_rl.control.interface import SURFACES
from flight_rl.errors import InputError
from flight_rl.flight.loop import Flight
from flight_rl.flight.scenario import Scenario
from flight_rl.flight.score import Result
from flight_rl.jobs.runner import JobRunner
from flight_rl.plants.aircraft import load_plant

TABLE_FORMAT_VERSION = 1
EXTREMES = {
    "load_factor_min": "Least load, g",
    "load_factor_max": "Most load, g",
    "alpha_min_deg": "Least alpha, deg",
    "alpha_max_deg": "Most alpha, deg",
    "airspeed_min_mps": "Least airspeed, m/s",
    "airspeed_max_mps": "Most airspeed, m/s",
    "altitude_error_max_m": "Most altitude error, m",
}
"""The keys of a result's extremes, with their headings."""

_ROUNDING = 1e-6  # the share by which another processor may change a score
_CHANNELS = ("altitude", "pitch", "roll", "sideslip")
_LATER_CHANNELS = ("heading", "airspeed")
_MEASURES = (
    "steps",
    "nmae_percent",
    *(f"{channel}_nmae_percent" for channel in _CHANNELS),
    *(f"{surface}_activity_deg_per_step" for surface in SURFACES),
    "trajectory_sha256",
    *(f"{channel}_nmae_percent" for channel in _LATER_CHANNELS),
    "within_limits",
    "limits_exceeded",
    *EXTREMES,
    "time_to_identify_s",
    "time_to_recover_s",
    "blamed_sensors",
    "controller_sha256",
)


@dataclass(frozen=True)
class FlownFlight:
    """One row of a campaign. It has a result, or else the error that kept it from being flown."""

    plan: PlannedFlight
    result: Result | None
    error: str | None

    @property
    def outcome(self) -> str:
        """`completed`, `lost_control` or `failed`."""
        return "failed" if self.result is None else self.result.outcome

    @property
    def reason(self) -> str | None:
        """Why the flight was not completed."""
        return self.error if self.result is None else self.result.reason


def fly_campaign(campaign: Campaign, runner: JobRunner, stage: str) -> None:
    """Fly every flight that the runner's journal does not yet hold."""
    _check_first_release(campaign, runner, stage)
    jobs = (_job(campaign, campaign.flight(row)) for row in range(1, campaign.size + 1))
    runner.run(stage, _fly, jobs, campaign.size)


def flown_flights(campaign: Campaign, runner: JobRunner, stage: str) -> Iterator[FlownFlight]:
    """The campaign's rows in order, one at a time."""
    for job in runner.results(stage):
        yield FlownFlight(campaign.flight(job.position + 1), job.value and Result(**job.value), job.error)


def write_table(path: Path, campaign: Campaign, flights: Iterator[FlownFlight]) -> None:
    """Write the CSV. It holds no wall time, so a campaign gives the same bytes wherever it ran."""
    variables = campaign.variation.variables.copy()
    variables.pop("aircraft", None)
    columns = (*variables, *campaign.argument_columns)
    header = ("row", "controller", "scenario", "seed", *columns, "outcome", "reason", *_MEASURES, "aircraft")
    rows = (
        (
            *(flight.plan.row, flight.plan.controller, flight.plan.scenario, flight.plan.seed),
            *(variable.shown(flight.plan.picks) for variable in variables.values()),
            *_arguments(campaign, flight.plan),
            *(flight.outcome, flight.reason, *_measures(flight.result)),
            *(campaign.aircraft_of(flight.plan), TABLE_FORMAT_VERSION),
        )
        for flight in flights
    )
    write_csv(path, (*header, "format_version"), rows)


def _arguments(campaign: Campaign, flight: PlannedFlight) -> list[object]:
    own = campaign.arguments.get(flight.controller)
    variables = own.variation.variables if own else {}
    return [
        variables[name].shown(flight.picks) if name in variables else None
        for name in campaign.argument_columns
    ]


def _measures(result: Result | None) -> tuple[object, ...]:
    if result is None:
        return (None,) * len(_MEASURES)
    return (
        result.steps,
        result.nmae_percent,
        *map(result.channel_nmae_percent.get, _CHANNELS),
        *map(result.activity_deg_per_step.get, SURFACES),
        result.trajectory_sha256,
        *map(result.channel_nmae_percent.get, _LATER_CHANNELS),
        result.within_limits,
        ", ".join(result.limits_exceeded),
        *map(result.extremes.get, EXTREMES),
        result.time_to_identify_s,
        result.time_to_recover_s,
        ", ".join(result.blamed_sensors),
        result.controller_sha256,
    )


class _Job(NamedTuple):
    scenario: Scenario
    changes: dict[str, Any]
    controller: PortableController
    aircraft: PortableAircraft
    seed: int


def _job(campaign: Campaign, flight: PlannedFlight) -> _Job:
    aircraft = campaign.aircraft[campaign.aircraft_of(flight)]
    return _Job(
        campaign.scenarios[flight.scenario],
        campaign.changes(flight),
        campaign.controller(flight),
        aircraft,
        flight.seed,
    )


def _fly(job: _Job) -> dict[str, Any]:
    scenario = job.scenario.changed({**job.changes, "aircraft": job.aircraft.locate()}, "vary")
    plant = load_plant(scenario.aircraft)
    controller = job.controller.load(scenario.low_pass_filter, plant.airframe)
    return Flight(scenario, controller, job.seed, plant).run().as_dict()


def _check_first_release(campaign: Campaign, runner: JobRunner, stage: str) -> None:
    """Refuse to add to the first release's rows if a controller with the same weights now flies otherwise."""
    old: dict[str, tuple[PlannedFlight, float]] = {}
    finished = 0
    for job in runner.results(stage):
        finished += job.error is None
        if job.value and job.value["format_version"] == 1 and len(old) < len(campaign.controllers):
            flight = campaign.flight(job.position + 1)
            old.setdefault(flight.controller, (flight, job.value["nmae_percent"]))
    for flight, nmae in old.values() if finished < campaign.size else ():
        if not math.isclose(_fly(_job(campaign, flight))["nmae_percent"], nmae, rel_tol=_ROUNDING):
            raise InputError(
                f"row {flight.row} is from an earlier release, whose {flight.controller} flies otherwise; "
                "finish the campaign with that release, or choose another folder"
            )
