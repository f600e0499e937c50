"""Flying a campaign, and its table with a row a flight."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from flight_rl.analysis.campaigns.plan import Campaign, PlannedFlight
from flight_rl.analysis.campaigns.portable import PortableController
from flight_rl.analysis.tables import write_csv
from flight_rl.control.interface import SURFACES
from flight_rl.files import validate
from flight_rl.flight.loop import fly
from flight_rl.flight.scenario import Scenario
from flight_rl.flight.score import Result
from flight_rl.jobs.runner import JobRunner

TABLE_FORMAT_VERSION = 1

_CHANNELS = ("altitude", "pitch", "roll", "sideslip")
_MEASURES = (
    "steps",
    "nmae_percent",
    *(f"{channel}_nmae_percent" for channel in _CHANNELS),
    *(f"{surface}_activity_deg_per_step" for surface in SURFACES),
    "trajectory_sha256",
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
    flights = map(campaign.flight, range(1, campaign.size + 1))
    jobs = ((campaign.scenario_settings(f), campaign.controllers[f.controller], f.seed) for f in flights)
    runner.run(stage, _fly, jobs, campaign.size)


def flown_flights(campaign: Campaign, runner: JobRunner, stage: str) -> Iterator[FlownFlight]:
    """The campaign's rows in order, one at a time."""
    for job in runner.results(stage):
        yield FlownFlight(campaign.flight(job.position + 1), job.value and Result(**job.value), job.error)


def write_table(path: Path, campaign: Campaign, flights: Iterator[FlownFlight]) -> None:
    """Write the CSV. It holds no wall time, so a campaign gives the same bytes wherever it ran."""
    variables = campaign.variation.variables
    header = ("row", "controller", "scenario", "seed", *variables, "outcome", "reason", *_MEASURES)
    rows = (
        (
            *(flight.plan.row, flight.plan.controller, flight.plan.scenario, flight.plan.seed),
            *(variable.shown(flight.plan.picks) for variable in variables.values()),
            *(flight.outcome, flight.reason, *_measures(flight.result), TABLE_FORMAT_VERSION),
        )
        for flight in flights
    )
    write_csv(path, (*header, "format_version"), rows)


def _measures(result: Result | None) -> tuple[object, ...]:
    if result is None:
        return (None,) * len(_MEASURES)
    return (
        result.steps,
        result.nmae_percent,
        *map(result.channel_nmae_percent.get, _CHANNELS),
        *map(result.activity_deg_per_step.get, SURFACES),
        result.trajectory_sha256,
    )


def _fly(job: tuple[dict[str, Any], PortableController, int]) -> dict[str, Any]:
    settings, controller, seed = job
    scenario = validate(settings, Scenario, "vary")
    return fly(scenario, controller.load(scenario.low_pass_filter), seed).as_dict()
