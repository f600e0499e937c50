"""A scenario's `sensors`: the delay, rate, resolution, bias and noise of each."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from pydantic import Field

from flight_rl.control.interface import DT, STATES, Vector
from flight_rl.files import Settings

MAX_DELAY_S = 1.0

AUXILIARY = (*["surfaces"] * 3, *["specific_force"] * 3, *["velocity"] * 3)
"""The sensor of each of the nine auxiliary readings."""

_GROUPS = {
    "gyros": ("p", "q", "r"),
    "attitude": ("roll", "pitch", "heading"),
    "vanes": ("alpha", "beta"),
    "air_data": ("airspeed", "altitude"),
    "position": ("north", "east"),
}
# Bias and variance in SI units and radians. Those of the states are Table 4 of the SAC-IDHP paper; those of
# the auxiliary sensors are assumed.
_USUAL_ERRORS = {
    **dict.fromkeys(("p", "q", "r"), (3.0e-5, 4.0e-7)),
    **dict.fromkeys(("pitch", "roll"), (4.0e-3, 1.0e-9)),
    "beta": (1.8e-3, 7.5e-8),
    "altitude": (8.0e-3, 4.5e-3),
    "surfaces": (0.0, 2.5e-7),
    "specific_force": (0.0, 1.6e-3),
    "velocity": (0.0, 2.5e-3),
}


class Hardware(NamedTuple):
    """For each sensor, or one value for all, in SI units and radians. The defaults are ideal."""

    delay: Vector | float = 0.0  # s
    rate: Vector | float = 1 / DT  # Hz
    resolution: Vector | float = 0.0  # 0 does not round
    bias: Vector | float = 0.0
    noise: Vector | float = 0.0  # standard deviation of each sample

    @property
    def immediate(self) -> bool:
        """Whether every reading is of the present step, and not rounded."""
        return not (np.any(self.delay) or np.any(self.resolution) or np.any(self.rate < 1 / DT))


class Timing(Settings):
    """How old a sensor's readings are, and how often it gives a new one."""

    delay_s: float | None = Field(default=None, ge=0, le=MAX_DELAY_S)
    rate_hz: float | None = Field(default=None, ge=0.1)

    def given(self) -> dict[str, float]:
        """The keys that have a value, as fields of `Hardware`."""
        return {
            key.partition("_")[0]: math.radians(value) if key.endswith(("_deg", "_dps")) else value
            for key, value in self
            if value is not None
        }


class AngularRateSensor(Timing):
    resolution_dps: float | None = Field(default=None, ge=0, le=30)
    bias_dps: float | None = Field(default=None, ge=-30, le=30)
    noise_dps: float | None = Field(default=None, ge=0, le=30)


class AngleSensor(Timing):
    resolution_deg: float | None = Field(default=None, ge=0, le=30)
    bias_deg: float | None = Field(default=None, ge=-30, le=30)
    noise_deg: float | None = Field(default=None, ge=0, le=30)


class DistanceSensor(Timing):
    resolution_m: float | None = Field(default=None, ge=0, le=1000)
    bias_m: float | None = Field(default=None, ge=-1000, le=1000)
    noise_m: float | None = Field(default=None, ge=0, le=1000)


class SpeedSensor(Timing):
    resolution_mps: float | None = Field(default=None, ge=0, le=50)
    bias_mps: float | None = Field(default=None, ge=-50, le=50)
    noise_mps: float | None = Field(default=None, ge=0, le=50)


class Accelerometer(Timing):
    resolution_mps2: float | None = Field(default=None, ge=0, le=10)
    bias_mps2: float | None = Field(default=None, ge=-10, le=10)
    noise_mps2: float | None = Field(default=None, ge=0, le=10)


class SensorSuite(Settings):
    """Key by key, a sensor's own value holds over its group's, and that over the one for `all`."""

    all: Timing | None = None

    gyros: AngularRateSensor | None = None
    attitude: AngleSensor | None = None
    vanes: AngleSensor | None = None
    air_data: Timing | None = None
    position: DistanceSensor | None = None

    p: AngularRateSensor | None = None
    q: AngularRateSensor | None = None
    r: AngularRateSensor | None = None
    airspeed: SpeedSensor | None = None
    alpha: AngleSensor | None = None
    beta: AngleSensor | None = None
    roll: AngleSensor | None = None
    pitch: AngleSensor | None = None
    heading: AngleSensor | None = None
    altitude: DistanceSensor | None = None
    north: DistanceSensor | None = None
    east: DistanceSensor | None = None

    surfaces: AngleSensor | None = None
    specific_force: Accelerometer | None = None
    velocity: SpeedSensor | None = None

    def hardware(self, noisy: bool = False, sensors: Sequence[str] = STATES) -> Hardware:
        """The values for these sensors. If `noisy`, a bias or noise that is not given is the usual one."""
        return Hardware(*np.array([self._sensor(name, noisy) for name in sensors]).T)

    def _sensor(self, name: str, noisy: bool) -> Hardware:
        bias, variance = _USUAL_ERRORS.get(name, (0.0, 0.0)) if noisy else (0.0, 0.0)
        values = {"bias": bias, "noise": math.sqrt(variance)}
        for key in ("all", *(group for group, members in _GROUPS.items() if name in members), name):
            if (settings := getattr(self, key)) is not None:
                values |= settings.given()
        return Hardware(**values)
