"""A scenario: where a flight starts, what it tracks, and what it meets on the way."""

import math
import os
from collections.abc import Iterable, Mapping
from typing import Any, Literal

import numpy as np
from pydantic import Field, field_validator, model_validator

import citation_sim
from citation_sim.conditions import MAX_GUSTS
from flight_rl.airframe import default_airframe
from flight_rl.control.interface import DT
from flight_rl.errors import InputError
from flight_rl.files import Settings, locate, overlay, read_extended, read_yaml, validate
from flight_rl.flight.faults import Fault, step_at
from flight_rl.flight.references import Manoeuvre
from flight_rl.flight.sensor_suite import Hardware, SensorSuite
from flight_rl.plants.aircraft import (
    DEFAULT_AIRCRAFT,
    AircraftLike,
    aircraft_source,
    cruise_of,
    load_plant,
    refuse_code,
)
from flight_rl.plants.aircraft_file import AIRSPEEDS, MAX_ALTITUDE_M
from flight_rl.plants.interface import Conditions, Plant

FORMAT_VERSION = 2
MAX_DURATION_S = 86_400.0
MAX_FAULTS = 1000

_CITATION_AIRSPEEDS = (50.0, 200.0)  # m/s


class Servos(Settings):
    """Lag, delay and rate limits between the fault injector and the surfaces. A limit left out is none."""

    lag_s: float = Field(default=0.0, ge=0, le=2)
    delay_s: float = Field(default=0.0, ge=0, le=0.3)
    elevator_rate_dps: float | None = Field(default=None, gt=0)
    aileron_rate_dps: float | None = Field(default=None, gt=0)
    rudder_rate_dps: float | None = Field(default=None, gt=0)


class Wind(Settings):
    """The velocity of the air over the ground."""

    north_mps: float = Field(default=0.0, ge=-60, le=60)
    east_mps: float = Field(default=0.0, ge=-60, le=60)
    down_mps: float = Field(default=0.0, ge=-30, le=30)

    @property
    def velocity(self) -> tuple[float, float, float]:
        """North, east and down."""
        return self.north_mps, self.east_mps, self.down_mps


class Gust(Wind):
    """A one-minus-cosine gust with that peak velocity."""

    at_s: float = Field(ge=0)
    over_s: float = Field(ge=DT)


class Scenario(Settings):
    """One flight's conditions. Without a duration, it goes on until it is stopped.

    An altitude or airspeed that is not given is the aircraft's, which `placed` fills in.
    """

    format_version: int = FORMAT_VERSION
    name: str = Field(default="scenario", min_length=1, max_length=200)
    description: str = ""
    aircraft: str = Field(default=DEFAULT_AIRCRAFT, min_length=1)
    duration_s: float | None = Field(default=120.0, ge=DT, le=MAX_DURATION_S)
    altitude_m: float = Field(default=default_airframe().altitude, gt=0, le=MAX_ALTITUDE_M)
    airspeed_mps: float = default_airframe().airspeed
    reference: Manoeuvre = Field(default_factory=Manoeuvre)
    faults: tuple[Fault, ...] = Field(default=(), max_length=MAX_FAULTS)
    sensors: SensorSuite = Field(default_factory=SensorSuite)
    sensor_noise: bool = False
    low_pass_filter: bool = False
    servos: Servos = Field(default_factory=Servos)
    wind: Wind = Field(default_factory=Wind)
    gusts: tuple[Gust, ...] = Field(default=(), max_length=MAX_GUSTS)
    turbulence: Literal["none", "light", "moderate", "severe"] = "none"

    @field_validator("format_version")
    @classmethod
    def _upgrade(cls, _: int) -> int:
        """Each version only adds keys, so an older scenario is one of the newest."""
        return FORMAT_VERSION

    @model_validator(mode="after")
    def _check(self) -> "Scenario":
        self._check_onsets("faults", self.faults)
        self._check_onsets("gusts", self.gusts)
        check_airspeed("airspeed_mps", self.airspeed_mps, self.aircraft)
        for index, change in enumerate(self.reference.airspeed):
            check_airspeed(f"reference.airspeed[{index}].to_mps", change.to_mps, self.aircraft)
        if "altitude_m" in self.model_fields_set or self.aircraft == DEFAULT_AIRCRAFT:
            self._check_altitudes()
        return self

    def _check_onsets(self, key: str, events: Iterable[Any]) -> None:
        for index, event in enumerate(events):
            if self.duration_s is not None and event.at_s > self.duration_s - DT / 2:
                raise InputError(
                    f"{key}[{index}].at_s: {event.at_s:g} is not before the flight's end at "
                    f"{self.duration_s:g} s; make it earlier, or raise duration_s"
                )

    def _check_altitudes(self) -> None:
        corners = np.array([0.0, *(t for c in self.reference.altitude for t in (c.at_s, c.at_s + c.over_s))])
        altitudes = self.altitude_m + self.reference.climb_at(corners)
        if altitudes.min() <= 0 or altitudes.max() > MAX_ALTITUDE_M:
            raise InputError(
                f"reference.altitude: goes from {altitudes.min():g} to {altitudes.max():g} m; "
                f"change by_m or altitude_m to stay above 0 and below {MAX_ALTITUDE_M:g} m"
            )

    @property
    def steps(self) -> int | None:
        """The flight's length in steps, or None if it is open-ended."""
        return None if self.duration_s is None else step_at(self.duration_s)

    @property
    def hardware(self) -> Hardware:
        """The sensors of the twelve states."""
        return self.sensors.hardware(self.sensor_noise)

    def conditions(self, seed: int = 0) -> Conditions:
        """The start, the servos and the weather, as a plant takes them."""
        servos = self.servos
        elevator, aileron, rudder = (
            math.radians(rate or math.inf)
            for rate in (servos.elevator_rate_dps, servos.aileron_rate_dps, servos.rudder_rate_dps)
        )
        gusts = tuple(citation_sim.Gust(gust.at_s, gust.over_s, gust.velocity) for gust in self.gusts)
        return Conditions(
            self.altitude_m,
            self.airspeed_mps,
            citation_sim.Servos(servos.lag_s, (elevator, aileron, rudder), servos.delay_s),
            citation_sim.Wind(self.wind.velocity, citation_sim.TURBULENCE.get(self.turbulence, 0.0), gusts),
            seed,
        )

    def placed(self, aircraft: str, altitude: float, airspeed: float) -> "Scenario":
        """On that aircraft, which cruises at this altitude and airspeed. They still count as not given."""
        cruise = {"altitude_m": altitude, "airspeed_mps": airspeed}
        filled = {key: value for key, value in cruise.items() if key not in self.model_fields_set}
        scenario = self.model_copy(update={"aircraft": aircraft, **filled})
        scenario.model_fields_set.difference_update(filled)
        scenario._check_altitudes()
        return scenario

    def changed(self, changes: Mapping[str, Any], source: object = "") -> "Scenario":
        """With these keys laid over its own, as by a file that extends it. An `aircraft` may name code."""
        changes = overlay({}, changes, source)
        return _build(overlay(self.model_dump(exclude_unset=True), changes, source), changes, source)


def check_airspeed(key: str, airspeed: float, aircraft: str) -> None:
    """Refuse an airspeed (m/s) that is outside the range of that aircraft's model."""
    low, high = _CITATION_AIRSPEEDS if aircraft == DEFAULT_AIRCRAFT else AIRSPEEDS
    if not low <= airspeed <= high:
        raise InputError(f"{key}: should be from {low:g} to {high:g} m/s for {aircraft}, not {airspeed:g}")


def load_scenario(
    name: str | os.PathLike[str], aircraft: AircraftLike | None = None, *, stored: bool = False
) -> Scenario:
    """Read a scenario from a YAML file or by its built-in name. Its name defaults to the file's.

    `aircraft` takes the place of the file's. A file that is `stored` was written from a `Scenario`.
    """
    path = locate(name, "scenarios")
    data = {"name": path.stem} | read_extended(
        path, "scenarios", FORMAT_VERSION, paths=("aircraft",), not_inherited=("name", "description")
    )
    own = {} if stored else overlay({}, read_yaml(path), path)
    if aircraft is None:
        refuse_code(str(data.get("aircraft")), path)
    elif isinstance(aircraft, str | os.PathLike):
        data["aircraft"] = os.fspath(aircraft)
    else:
        plant = load_plant(aircraft)
        return _build(data | {"aircraft": plant.name}, own, path, plant)
    return _build(data, own, path)


def _build(data: dict[str, Any], own: dict[str, Any], source: object, plant: Plant | None = None) -> Scenario:
    """`own` are the keys that the user gave last. Only an inherited manoeuvre may be cut short by its end."""
    scenario = validate(data, Scenario, source)
    try:
        for key in own.get("reference", {}).keys() - {"sines"}:
            scenario._check_onsets(f"reference.{key}", getattr(scenario.reference, key))
        if plant is not None:
            return scenario.placed(plant.name, plant.airframe.altitude, plant.airframe.airspeed)
        aircraft = aircraft_source(scenario.aircraft)
        return scenario.placed(aircraft, *cruise_of(aircraft))
    except InputError as error:
        raise InputError(f"{source}: {error}" if source else str(error)) from None
