"""A campaign file, and the flights that it stands for."""

import math
import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, field_validator

from flight_rl.analysis.campaigns.controllers import (
    MAX_CONTROLLERS,
    Arguments,
    ControllerEntry,
    load_controllers,
)
from flight_rl.analysis.campaigns.portable import PortableAircraft, PortableController
from flight_rl.analysis.campaigns.scenarios import load_scenarios
from flight_rl.analysis.campaigns.variation import Picks, Variation
from flight_rl.control.registry import ControllerLike
from flight_rl.errors import InputError
from flight_rl.files import (
    Settings,
    locate,
    read_yaml,
    suggest,
    validate,
)
from flight_rl.flight.scenario import Scenario
from flight_rl.flight.simulator import check_faults
from flight_rl.plants.aircraft import aircraft_source, load_airframe, load_plant
from flight_rl.plants.interface import Plant

MAX_FLIGHTS = 1_000_000
MAX_AIRCRAFT = 100
MAX_SCENARIOS = 1000
MAX_MAPS = 12
_MOST_CHECKS = 5000
_HOW_TO_VARY = "; to vary it, write {grid: [...]}, {choice: [...]} or {uniform: [low, high]}"


class CampaignSettings(Settings):
    """What a campaign file holds. `seeds` is a count, or the seeds themselves."""

    format_version: int = 1
    name: str = Field(default="campaign", min_length=1, max_length=200)
    description: str = ""
    controllers: tuple[ControllerEntry, ...] = Field(min_length=1, max_length=MAX_CONTROLLERS)
    scenarios: tuple[str, ...] = Field(min_length=1, max_length=MAX_SCENARIOS)
    aircraft: tuple[str, ...] = Field(default=(), max_length=MAX_AIRCRAFT)
    seeds: tuple[Annotated[int, Field(ge=0, lt=2**32)], ...] = Field(default=(0,), min_length=1)
    draws: int | None = Field(default=None, ge=1)
    draw_seed: int = Field(default=0, ge=0)
    vary: dict[str, Any] = Field(default_factory=dict)
    maps: tuple[tuple[str, str], ...] = Field(default=(), max_length=MAX_MAPS)

    @field_validator("controllers", "scenarios", "aircraft", mode="before")
    @classmethod
    def _one_is_a_list(cls, names: Any) -> Any:
        return [names] if isinstance(names, str | dict) else names

    @field_validator("seeds", mode="before")
    @classmethod
    def _count_from_zero(cls, seeds: Any) -> Any:
        if isinstance(seeds, list | tuple):
            return seeds
        count = str(seeds).removesuffix(".0")
        if not (count.isdecimal() and 1 <= float(count) <= MAX_FLIGHTS):
            raise ValueError(f"give a count from 1 to {MAX_FLIGHTS:,} or a list of seeds, not {seeds!r:.60}")
        return tuple(range(int(count)))

    @field_validator("scenarios", "aircraft", "seeds")
    @classmethod
    def _each_once(cls, items: tuple[object, ...]) -> tuple[object, ...]:
        if len(set(items)) < len(items):
            raise ValueError("an entry stands twice; keep one")
        return items


@dataclass(frozen=True)
class PlannedFlight:
    """One row of a campaign, before it is flown."""

    row: int
    controller: str
    scenario: str
    seed: int
    picks: Picks  # of the scenario's variables and of the controller's arguments


class Campaign:
    """The flights of a campaign, each computed from its row number alone.

    Rows count from 1. Controllers change fastest, then seeds, the grid, scenarios and draws, so neighbouring
    rows put every controller in the same conditions, and more draws leave the earlier rows as they were.
    `fleet` has the source of each aircraft that the settings' `vary` names.
    """

    def __init__(
        self,
        settings: CampaignSettings,
        controllers: Mapping[str, PortableController],
        scenarios: Mapping[str, Scenario],
        source: object,
        arguments: Mapping[str, Arguments] | None = None,
        fleet: Mapping[str, str] | None = None,
    ) -> None:
        self.settings = settings
        self.controllers = dict(controllers)
        self.arguments = dict(arguments or {})
        self.argument_columns = list(
            dict.fromkeys(name for own in self.arguments.values() for name in own.variation.variables)
        )
        self.scenarios = dict(scenarios)
        self._faults = {n: [f.model_dump(exclude_unset=True) for f in s.faults] for n, s in scenarios.items()}
        sources = fleet or {s.aircraft: s.aircraft for s in scenarios.values()}
        self.aircraft = {name: PortableAircraft.pack(where) for name, where in sources.items()}
        self.variation = Variation(settings.vary, source)
        self.maps = [(x.lower(), y.lower()) for x, y in settings.maps]
        self._source = source
        self._shape = (len(controllers), len(settings.seeds), self.variation.grid_size, len(scenarios))
        self._seeds_per_draw = max(settings.seeds) + 1
        self.size = math.prod(self._shape) * (settings.draws or 1)
        self._check()

    def flight(self, row: int) -> PlannedFlight:
        """The flight in that row."""
        if not 1 <= row <= self.size:
            raise InputError(f"{self._source} has rows 1 to {self.size}, and no row {row}")
        draw, indices = row - 1, []
        for length in self._shape:
            draw, index = divmod(draw, length)
            indices.append(index)
        controller, seed, grid_point, scenario = indices
        name, stream = list(self.controllers)[controller], self._stream(draw)
        arguments = self.arguments[name].picks(stream) if name in self.arguments else {}
        return PlannedFlight(
            row,
            name,
            list(self.scenarios)[scenario],
            self.settings.seeds[seed] + draw * self._seeds_per_draw,  # each draw meets other noise and gusts
            {**self.variation.picks(grid_point, stream), **arguments},
        )

    def controller(self, flight: PlannedFlight) -> PortableController:
        """The flight's controller, with its arguments."""
        packed, own = self.controllers[flight.controller], self.arguments.get(flight.controller)
        return packed if own is None else packed.with_arguments(own.values(flight.picks))

    def aircraft_of(self, flight: PlannedFlight) -> str:
        """The flight's key in `aircraft`."""
        return str(self.changes(flight).get("aircraft", self.scenarios[flight.scenario].aircraft))

    def argument_values(self, controller: str, column: str) -> list[Any]:
        """The value of one of a controller's varied arguments in each condition."""
        own, draws = self.arguments[controller], self.settings.draws or 1
        values = (own.variation.variables[column].shown(own.picks(self._stream(d))) for d in range(draws))
        return [value for value in values for _ in range(math.prod(self._shape[1:]))]

    def changes(self, flight: PlannedFlight) -> dict[str, Any]:
        """What the flight lays over its scenario, as a file that extends it would."""
        return self.variation.changes(self._faults[flight.scenario], flight.picks)

    def faults(self, flight: PlannedFlight) -> list[dict[str, Any]]:
        """The flight's faults, as a file would hold them."""
        return list(self.changes(flight).get("faults", self._faults[flight.scenario]))

    def scenario(self, flight: PlannedFlight) -> Scenario:
        """The flight's scenario."""
        return self._scenario(flight, f"{self._source}: row {flight.row}")

    def _scenario(self, flight: PlannedFlight, where: str) -> Scenario:
        aircraft = self.aircraft[self.aircraft_of(flight)].source
        return self.scenarios[flight.scenario].changed({**self.changes(flight), "aircraft": aircraft}, where)

    def _stream(self, draw: int) -> str:
        return f"{self.settings.draw_seed}/{draw}"

    def _check(self) -> None:
        source = self._source
        if self.size > MAX_FLIGHTS:
            raise InputError(
                f"{source}: controllers x scenarios x seeds x grid x draws is {self.size:,} flights, "
                f"past the limit of {MAX_FLIGHTS:,}; use fewer, or split the campaign"
            )
        is_random = any(
            v.is_random for v in (self.variation, *(a.variation for a in self.arguments.values()))
        )
        if is_random and self.settings.draws is None:
            raise InputError(f"{source}: draws: missing; say how many times to draw the random values")
        if not is_random and self.settings.draws is not None:
            raise InputError(f"{source}: draws: nothing in vary is random; remove draws, or use seeds")
        plants = {name: load_plant(each.source) for name, each in self.aircraft.items()}
        cases = ((name, picks) for picks in self.variation.extremes() for name in self.scenarios)
        for name, picks in islice(cases, _MOST_CHECKS):
            self._check_scenario(name, picks, plants)
        axes = ["scenario", *self.variation.variables]
        if unknown := [axis for pair in self.maps for axis in pair if axis not in axes]:
            raise InputError(f"{source}: maps: {unknown[0]!r} is not varied; {suggest(unknown[0], axes)}")

    def _check_scenario(self, name: str, picks: Picks, plants: Mapping[str, Plant]) -> None:
        flight, where = PlannedFlight(0, "", name, 0, picks), f"{self._source}: vary, on {name}"
        try:
            scenario = self._scenario(flight, where)
        except InputError as error:
            found_several_values = re.search(r", not [{\[]", str(error))
            raise InputError(f"{error}{_HOW_TO_VARY if found_several_values else ''}") from None
        if scenario.duration_s is None:
            raise InputError(f"{self._source}: scenarios: {name} never ends; set duration_s in it or in vary")
        try:
            check_faults(plants[self.aircraft_of(flight)], scenario.faults)
        except InputError as error:
            raise InputError(f"{self._source}: on {name}: {error}") from None


def load_campaign(
    name: str | os.PathLike[str],
    controllers: Sequence[ControllerLike] = (),
    draws: int | None = None,
    aircraft: Sequence[str | os.PathLike[str]] = (),
) -> Campaign:
    """Read a campaign from a YAML file or by its built-in name. Paths in it start at the file's folder.

    Args:
        name: The file or name.
        controllers: Names, folders, classes or objects to fly in place of the file's.
        draws: A number of draws in place of the file's.
        aircraft: Names or files to fly in place of the file's.
    """
    path = locate(name, "campaigns")
    settings = validate(read_yaml(path), CampaignSettings, path)
    changes = {
        "name": settings.name if "name" in settings.model_fields_set else path.stem,
        "draws": settings.draws if draws is None else draws,
        "vary": _with_aircraft(settings, [os.fspath(name) for name in aircraft], path),
    }
    settings = settings.model_copy(update=changes)
    varied = Variation({key: v for key, v in settings.vary.items() if key.lower() == "aircraft"}, path)
    named = [str(name) for picks in varied.extremes() for name in varied.fill(picks).values()]
    try:
        key = "aircraft"
        fleet = {name: aircraft_source(name, Path() if aircraft else path.parent) for name in named}
        key = "scenarios"
        scenarios = load_scenarios(settings.scenarios, path.parent, list(fleet.values()))
        airframe = load_airframe([*fleet.values(), *(s.aircraft for s in scenarios.values())][0])
        key = "controllers"
        entries, folder = (controllers, Path()) if controllers else (settings.controllers, path.parent)
        packed, arguments = load_controllers(entries, folder, airframe)
    except InputError as error:
        raise InputError(f"{path}: {key}: {error}") from None
    return Campaign(settings, packed, scenarios, path, arguments, fleet)


def _with_aircraft(settings: CampaignSettings, chosen: Sequence[str], source: Path) -> dict[str, Any]:
    """`vary`, with the chosen aircraft or else the file's as one more grid."""
    others = {key: value for key, value in settings.vary.items() if key.lower() != "aircraft"}
    if settings.aircraft and len(others) < len(settings.vary):
        raise InputError(f"{source}: aircraft stands both at the top and in vary; keep one")
    names = list(dict.fromkeys(chosen or settings.aircraft))
    return {**others, "aircraft": {"grid": names} if len(names) > 1 else names[0]} if names else settings.vary
