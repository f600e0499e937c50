"""An aircraft file: which model to fly, where it cruises, and whatever should not be found by trial."""

import math
from typing import Annotated, Any

import numpy as np
from pydantic import Field, field_validator, model_validator

from flight_rl.airframe import LINEAR_STATES, Airframe
from flight_rl.errors import InputError
from flight_rl.files import Settings, validate

AIRSPEEDS = (10.0, 300.0)  # m/s
MAX_ALTITUDE_M = 11_000.0

_Travel = tuple[Annotated[float, Field(ge=-90, lt=0)], Annotated[float, Field(gt=0, le=90)]]
_Rate = Annotated[float, Field(gt=0, le=1000)]
_Row = Annotated[tuple[float, ...], Field(min_length=len(LINEAR_STATES), max_length=len(LINEAR_STATES))]


class Surface(Settings):
    """`travel_deg` has this project's signs. `sign` is -1 where the model's are the other way round."""

    travel_deg: _Travel | None = None
    sign: int | None = None
    slowest_rate_dps: _Rate | None = None
    backlash_deg: float | None = Field(default=None, ge=0, le=10)

    @field_validator("sign")
    @classmethod
    def _check_sign(cls, sign: int | None) -> int | None:
        if sign not in (None, -1, 1):
            raise ValueError(f"should be 1 or -1, not {sign}")
        return sign


class GivenTrim(Settings):
    """Level flight at the cruise condition."""

    alpha_deg: float = Field(ge=-30, le=30)
    elevator_deg: float = Field(ge=-90, le=90)
    aileron_deg: float = Field(default=0.0, ge=-90, le=90)
    rudder_deg: float = Field(default=0.0, ge=-90, le=90)
    throttle: float = Field(ge=0, le=1)


class AutoThrottle(Settings):
    """A proportional-integral law, whose gain is the bandwidth over the thrust's effect on airspeed."""

    bandwidth_radps: float = Field(default=0.4, ge=0, le=10)
    integral_s: float = Field(default=10.0, ge=0.1)


class Cruise(Settings):
    """What any aircraft may be given, whatever its model."""

    altitude_m: float = Field(gt=0, le=MAX_ALTITUDE_M)
    airspeed_mps: float = Field(ge=AIRSPEEDS[0], le=AIRSPEEDS[1])
    elevator: Surface = Field(default_factory=Surface)
    aileron: Surface = Field(default_factory=Surface)
    rudder: Surface = Field(default_factory=Surface)
    stall_alpha_deg: float | None = Field(default=None, ge=1, le=60)
    load_limits_g: tuple[Annotated[float, Field(lt=1)], Annotated[float, Field(gt=1)]] | None = None
    state_matrix: tuple[_Row, ...] | None = None
    input_matrix: tuple[tuple[float, float, float], ...] | None = None
    thrust_matrix: tuple[_Row, ...] | None = None
    trim: GivenTrim | None = None
    auto_throttle: AutoThrottle = Field(default_factory=AutoThrottle)

    @property
    def surfaces(self) -> tuple[Surface, Surface, Surface]:
        return self.elevator, self.aileron, self.rudder

    def over(self, found: Airframe) -> Airframe:
        """`found`, with what is given here in its place."""
        values: dict[str, Any] = found.model_dump(mode="json")
        for index, surface in enumerate(self.surfaces):
            if surface.travel_deg:
                values["command_low"][index], values["command_high"][index] = np.radians(surface.travel_deg)
            if surface.slowest_rate_dps:
                values["servo_rates"][index] = math.radians(surface.slowest_rate_dps)
            if surface.backlash_deg is not None:
                values["backlash"][index] = math.radians(surface.backlash_deg)
        if self.thrust_matrix is not None and len(self.thrust_matrix) != len(found.thrust_matrix):
            raise InputError(f"thrust_matrix: needs a row for each of {len(found.thrust_matrix)} engines")
        given = {
            "stall_alpha": self.stall_alpha_deg and math.radians(self.stall_alpha_deg),
            "load_limits": self.load_limits_g,
            **self.model_dump(include={"state_matrix", "input_matrix", "thrust_matrix"}),
        }
        return validate(
            values | {key: value for key, value in given.items() if value is not None}, Airframe, ""
        )


class AircraftFile(Cruise):
    """One of `jsbsim` and `coefficients` names the model."""

    format_version: int = 1
    description: str = ""
    jsbsim: str | None = Field(default=None, min_length=1)
    coefficients: str | None = Field(default=None, min_length=1)
    properties: dict[str, float] = Field(default_factory=dict)

    @model_validator(mode="after")
    def _check(self) -> "AircraftFile":
        if (self.jsbsim is None) == (self.coefficients is None):
            raise ValueError(
                "give one of jsbsim, a model's name or path, and coefficients, as identify writes them"
            )
        signs = {"sign"} if any(surface.sign for surface in self.surfaces) else set()
        if self.coefficients and (
            keys := self.model_fields_set & {"trim", "auto_throttle", "properties"} | signs
        ):
            raise ValueError(f"remove the key {min(keys)}: with coefficients, it is citation_sim's own")
        return self
