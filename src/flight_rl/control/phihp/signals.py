"""What both loops make of estimates and references before they plan."""

import numpy as np
from numpy.typing import ArrayLike

from flight_rl.airframe import Airframe
from flight_rl.control.interface import AIRSPEED, ALTITUDE, DT, Vector
from flight_rl.control.phihp.textbook import air_density

_AIRSPEED_RATIOS = (0.44, 2.8)  # to the cruise airspeed
_ALTITUDES = (-500.0, 15_000.0)  # m, where the standard troposphere gives a density


def air_data(reading: Vector, airframe: Airframe) -> tuple[float, float]:
    """The airspeed and the dynamic pressure in Pa, kept where the models are finite."""
    slowest, fastest = (ratio * airframe.airspeed for ratio in _AIRSPEED_RATIOS)
    airspeed = min(max(reading.item(AIRSPEED), slowest), fastest)
    altitude = min(max(reading.item(ALTITUDE), _ALTITUDES[0]), _ALTITUDES[1])
    return airspeed, 0.5 * air_density(altitude) * airspeed**2


class OffsetObserver:
    """Finds what a model's derivatives lack, such as the trim. For each channel, with e = measured - x,

        dx/dt = model + offset + 2 w e,    d offset/dt = w^2 e,

    so the offset follows the model's error as a critically damped filter of bandwidth w, in rad/s.
    """

    def __init__(self, bandwidths: ArrayLike) -> None:
        bandwidths = np.asarray(bandwidths, np.float64)
        self.offsets = np.zeros_like(bandwidths)
        self._value_gains, self._offset_gains = 2 * DT * bandwidths, DT * bandwidths**2
        self._predicted: Vector | None = None

    def step(self, measured: Vector, derivatives: Vector) -> None:
        """Take this step's values, and the model's derivatives for the step that follows."""
        predicted = measured if self._predicted is None else self._predicted
        errors = measured - predicted
        self.offsets += self._offset_gains * errors
        self._predicted = predicted + self._value_gains * errors + DT * (derivatives + self.offsets)


class Trend:
    """The rate and acceleration of a reference, from its last values.

    Each is the smaller of the last two backward differences, or zero if they disagree in sign, so that a
    jump has no rate and a corner no acceleration.
    """

    def __init__(self) -> None:
        self._values: list[float] = []

    def add(self, value: float) -> None:
        """Take one step's value."""
        self._values = [*self._values[-3:], value] if self._values else [value] * 4

    def derivatives(self) -> tuple[float, float, float]:
        """The value, its rate and its acceleration."""
        first, second, third, last = self._values
        oldest, older, newest = second - first, third - second, last - third
        return last, _agreed(older, newest) / DT, _agreed(older - oldest, newest - older) / DT**2


def _agreed(first: float, second: float) -> float:
    return min(first, second, key=abs) if first * second > 0.0 else 0.0
