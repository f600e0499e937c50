"""The aircraft behind a vector environment, with their servos, sensors and faults. Arrays have a row each."""

import os
from collections.abc import Callable, Collection
from typing import TYPE_CHECKING, Protocol, TypeAlias, TypeVar

import numpy as np

from citation_sim import CitationBatch, Servos, Wind
from flight_rl.airframe import Airframe, default_airframe
from flight_rl.control.interface import DT, STATES, SURFACES, Vector
from flight_rl.control.sac.wiring.base import REFERENCE_ALTITUDE, Mask
from flight_rl.errors import InputError
from flight_rl.flight.faults import Fault
from flight_rl.flight.injector import FaultInjector
from flight_rl.flight.references import Manoeuvre
from flight_rl.flight.scenario import Gust, Scenario
from flight_rl.flight.sensor_suite import Hardware
from flight_rl.flight.sensors import Sensors
from flight_rl.flight.simulator import Simulator
from flight_rl.learning.tasks import EPISODE_STEPS, Episode
from flight_rl.plants.aircraft import DEFAULT_AIRCRAFT, load_plant
from flight_rl.plants.interface import Conditions, Damage, Plant

if TYPE_CHECKING:
    from flight_rl.flight.hardware import SensorBank

AircraftSource: TypeAlias = str | os.PathLike[str] | Plant | Callable[[], Plant]
"""An aircraft as `--aircraft` names it, a plant, or a class or function that makes one."""

_Event = TypeVar("_Event", Fault, Gust)
_GRID = np.array([1.7, 1.12])  # factors between neighbouring starts, in altitude and in airspeed


class Fleet(Protocol):
    """Aircraft that step together and restart one by one."""

    airframe: Airframe
    states: Vector
    readings: Vector  # NaN where a sensor has dropped out

    @property
    def grounded(self) -> Mask:
        """Which have reached the ground."""

    def restart(self, row: int, episode: Episode, rng: np.random.Generator) -> Episode:
        """Start one aircraft anew, and give the episode as it is flown."""

    def step(self, commands: Vector, rng: np.random.Generator) -> None:
        """Fly 0.01 s."""


def make_fleet(count: int, aircraft: AircraftSource, scenario: Scenario | None) -> Fleet:
    """A fleet that meets the scenario's conditions, or without one those of each episode."""
    if scenario is None and aircraft == DEFAULT_AIRCRAFT:
        return _EpisodeFleet(_Citations(count))
    if count > 1 and not (callable(aircraft) or isinstance(aircraft, str | os.PathLike)):
        raise InputError(
            "each environment needs a plant of its own; give `aircraft` a function that makes one"
        )
    plants = [new_plant(aircraft) for _ in range(count)]
    return _EpisodeFleet(_Plants(plants)) if scenario is None else _ScenarioFleet(plants, scenario)


def new_plant(aircraft: AircraftSource) -> Plant:
    """The plant of that name, or from that class or function."""
    return load_plant(aircraft() if callable(aircraft) else aircraft)


class _Plants:
    """Any plants, stepped one after the other."""

    def __init__(self, plants: list[Plant]) -> None:
        self._plants, self.airframe = plants, plants[0].airframe
        self.count, self.damage_kinds = len(plants), plants[0].damage_kinds

    @property
    def grounded(self) -> Mask:
        return np.array([plant.grounded for plant in self._plants])

    def reset(self, row: int, conditions: Conditions, damage: Damage) -> Vector:
        state = self._plants[row].reset(conditions)
        if damage != Damage():
            self._plants[row].damage(damage)
        return state

    def step(self, surfaces: Vector) -> Vector:
        return np.array([plant.step(own) for plant, own in zip(self._plants, surfaces, strict=True)])


class _Citations:
    """The same for the default aircraft, whose simulator steps a whole batch in one call."""

    damage_kinds = Damage._fields

    def __init__(self, count: int) -> None:
        self._batch, self._damage = CitationBatch(count), np.zeros((len(Damage._fields), count))
        self.count, self.airframe = count, load_plant().airframe

    @property
    def grounded(self) -> Mask:
        return self._batch.grounded

    def reset(self, row: int, conditions: Conditions, damage: Damage) -> Vector:
        state: Vector = self._batch.reset(np.arange(self.count) == row, **conditions._asdict())[row]
        self._damage[:, row] = damage
        self._batch.damage(**dict(zip(Damage._fields, self._damage, strict=True)))
        return state

    def step(self, surfaces: Vector) -> Vector:
        return self._batch.step(surfaces)


class _EpisodeFleet:
    """Each aircraft meets what its episode drew."""

    def __init__(self, plants: _Plants | _Citations) -> None:
        self._plants, self.airframe = plants, plants.airframe
        self.states, self.readings = np.zeros((2, plants.count, len(STATES)))
        self._effectiveness = np.ones((plants.count, len(SURFACES)))
        self._untrimmable: set[tuple[float, float]] = set()
        self._sensors: SensorBank | None = None  # until an episode has hardware, since it loads numba

    @property
    def grounded(self) -> Mask:
        return self._plants.grounded

    def restart(self, row: int, episode: Episode, rng: np.random.Generator) -> Episode:
        episode = self._reset_plant(row, _without_unknown_damage(episode, self._plants.damage_kinds), rng)
        self._effectiveness[row] = episode.effectiveness
        if self._sensors is None and episode.hardware is not None:
            from flight_rl.flight.hardware import SensorBank

            self._sensors = SensorBank(self._plants.count)
        hardware = episode.hardware or Hardware()
        if self._sensors is not None:
            self._sensors.reset(np.arange(self._plants.count) == row, self.states, hardware)
        self.readings[row] = self.states[row] + hardware.bias
        return episode

    def step(self, commands: Vector, rng: np.random.Generator) -> None:
        self.states = states = self._plants.step(commands * self._effectiveness)
        self.readings = (
            self._sensors.step(states, rng.standard_normal(states.shape)) if self._sensors else states.copy()
        )

    def _reset_plant(self, row: int, episode: Episode, rng: np.random.Generator) -> Episode:
        seed = int(rng.integers(2**31)) if episode.turbulence else 0
        wind = Wind(turbulence=episode.turbulence)

        def start_at(altitude: float, airspeed: float) -> Episode:
            conditions = Conditions(altitude, airspeed, episode.servos or Servos(), wind, seed)
            self.states[row] = self._plants.reset(row, conditions, episode.damage)
            return _starting_at(episode, altitude, airspeed)

        *preferred, last = _starts(self.airframe, episode)
        for start in (start for start in preferred if start not in self._untrimmable):
            try:
                return start_at(*start)
            except InputError:
                self._untrimmable.add(start)
        return start_at(*last)


class _ScenarioFleet:
    """Each aircraft has the stages of a flight, with the scenario's start, faults, hardware and weather."""

    def __init__(self, plants: list[Plant], scenario: Scenario) -> None:
        self._plants, self.airframe = plants, plants[0].airframe
        events = {key: tuple(map(_within_episode, getattr(scenario, key))) for key in ("faults", "gusts")}
        self._scenario = scenario.model_copy(update={"duration_s": None, "reference": Manoeuvre(), **events})
        self.states, self.readings = np.zeros((2, len(plants), len(STATES)))
        self._stages = [self._make_stages(plant, 0) for plant in plants]

    @property
    def grounded(self) -> Mask:
        return np.array([plant.grounded for plant in self._plants])

    def restart(self, row: int, episode: Episode, rng: np.random.Generator) -> Episode:
        simulator, _, _ = self._stages[row] = self._make_stages(self._plants[row], int(rng.integers(2**31)))
        self._read(row)
        plain = Episode(episode.references, episode.altitude, episode.airspeed)
        return _starting_at(plain, simulator.scenario.altitude_m, simulator.scenario.airspeed_mps)

    def step(self, commands: Vector, rng: np.random.Generator) -> None:
        for row, (simulator, _, injector) in enumerate(self._stages):
            simulator.step(injector.step(simulator.step_number, commands[row]))
            self._read(row)

    def _make_stages(self, plant: Plant, seed: int) -> tuple[Simulator, Sensors, FaultInjector]:
        scenario = self._scenario
        return (
            Simulator(scenario, seed, plant),
            Sensors.of(scenario, seed),
            FaultInjector(scenario.faults, self.airframe),
        )

    def _read(self, row: int) -> None:
        simulator, sensors, _ = self._stages[row]
        self.states[row] = simulator.state
        self.readings[row] = sensors.step(simulator.step_number, simulator.state)


def _starts(airframe: Airframe, episode: Episode) -> list[tuple[float, float]]:
    """Altitudes and airspeeds to try in turn, from the episode's to the cruise condition.

    A plant takes a tenth of a second to trim at a new one, so they lie on a grid. The Citation's need not.
    """
    if airframe == default_airframe():
        return [(episode.altitude, episode.airspeed)]
    cruise = np.array([airframe.altitude, airframe.airspeed])
    steps = np.round(np.log([episode.altitude, episode.airspeed] / cruise) / np.log(_GRID))
    bounds = range(int(np.abs(steps).max()), -1, -1)
    return [tuple((cruise * _GRID ** steps.clip(-bound, bound)).tolist()) for bound in bounds]


def _starting_at(episode: Episode, altitude: float, airspeed: float) -> Episode:
    references = episode.references.copy()
    references[:, REFERENCE_ALTITUDE] += altitude - episode.altitude
    return episode._replace(references=references, altitude=altitude, airspeed=airspeed)


def _without_unknown_damage(episode: Episode, kinds: Collection[str]) -> Episode:
    """An episode strengthens the elevator by as much as it cuts the tail, so both go together."""
    damage = Damage(**{kind: size for kind, size in episode.damage._asdict().items() if kind in kinds})
    elevator, *others = episode.effectiveness
    if damage.tail_loss != episode.damage.tail_loss:
        elevator *= 1 - episode.damage.tail_loss
    return episode._replace(damage=damage, effectiveness=(elevator, *others))


def _within_episode(event: _Event) -> _Event:
    """A fault or gust that would begin after an episode's end begins at its start instead."""
    if event.at_s < EPISODE_STEPS * DT:
        return event
    until = getattr(event, "until_s", None)
    return event.model_copy(update={"at_s": 0.0} | ({} if until is None else {"until_s": until - event.at_s}))
