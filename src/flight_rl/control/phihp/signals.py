"""What both loops make of readings and references before they plan."""

import numpy as np

from flight_rl.airframe import Airframe
from flight_rl.control.interface import AIRSPEED, ALTITUDE, DT, Vector
from flight_rl.control.phihp.textbook import air_density

_HIGHEST = np.array([3.0, 2.0, 2.0, 250.0, 0.5, 0.5, 1.5, 1.2, np.inf, 15_000.0, np.inf, np.inf])
_LOWEST = -_HIGHEST
_LOWEST[[AIRSPEED, ALTITUDE]] = 40.0, -500.0
_LARGEST_STEPS = np.array([0.3, 0.2, 0.1, 5.0, 0.05, 0.05, 0.05, 0.05, np.inf, 3.0, np.inf, np.inf])


class Screen:
    """Keeps readings plausible: within where the models stay finite, and free of spikes."""

    def __init__(self, airframe: Airframe) -> None:
        self._lowest, self._highest = _LOWEST.copy(), _HIGHEST.copy()
        self._lowest[AIRSPEED], self._highest[AIRSPEED] = 0.44 * airframe.airspeed, 2.8 * airframe.airspeed
        self._last_seen: Vector | None = None
        self._last_passed = np.zeros(len(_HIGHEST))

    def __call__(self, reading: Vector) -> Vector:
        """The reading, clipped. A value that no aircraft could reach in one step waits to be repeated."""
        reading = np.minimum(np.maximum(reading, self._lowest), self._highest)
        passed: Vector = reading
        if self._last_seen is not None:
            passed = np.where(np.abs(reading - self._last_seen) > _LARGEST_STEPS, self._last_passed, reading)
        self._last_seen, self._last_passed = reading, passed
        return passed


def dynamic_pressure(reading: Vector) -> float:
    """In Pa, for a screened reading."""
    return 0.5 * air_density(reading.item(ALTITUDE)) * float(reading[AIRSPEED]) ** 2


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
