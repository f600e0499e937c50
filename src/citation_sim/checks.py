"""The accepted range of every argument, and the checks that hold it."""

import math
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from citation_sim.errors import InputError

Floats = NDArray[np.float64]
Triple = tuple[float, float, float]


class Range(NamedTuple):
    """The closed interval that a named argument must lie in."""

    name: str
    low: float
    high: float
    unit: str = ""

    def each(self, value: ArrayLike, count: int) -> Floats:
        """Return one number, or ``count`` of them, as an array of ``count``."""
        numbers = _array(value, self.name, "fiu", count).astype(np.float64)
        inside = (numbers >= self.low) & (numbers <= self.high)
        if not inside.all():
            raise self._outside(numbers[~inside].flat[0])
        return numbers if numbers.ndim else np.full(count, numbers)

    def one(self, value: float) -> float:
        """Return a single number as a float."""
        number = value if isinstance(value, float) else float(_array(value, self.name, "fiu", None))
        if not self.low <= number <= self.high:
            raise self._outside(number)
        return float(number)

    def three(self, value: ArrayLike) -> Triple:
        """Return exactly three numbers as a tuple."""
        first, second, third = self.each(value, 3).tolist()
        if np.ndim(value) == 0:
            raise InputError(f"{self.name} must be three numbers, not {value!r}")
        return first, second, third

    def _outside(self, number: float) -> InputError:
        bounds = f"{self.low:g} to {self.high:g} {self.unit}".rstrip()
        return InputError(f"{self.name} must be from {bounds}, not {number:g}")


ALTITUDE = Range("altitude", 1.0, 13_000.0, "m")
AIRSPEED = Range("airspeed", 30.0, 220.0, "m/s")
CG_SHIFT = Range("cg_shift", -1.0, 1.0, "m")
TAIL_LOSS = Range("tail_loss", 0.0, 1.0)
ICING = Range("icing", 0.0, 1.0)
LEFT_ENGINE = Range("left_engine", 0.0, 1.0)
RIGHT_ENGINE = Range("right_engine", 0.0, 1.0)
THROTTLE = Range("throttle", 0.0, 1.0)
CLIMB_ANGLE = Range("climb_angle", -1.5, 1.5, "rad")
TURN_RATE = Range("turn_rate", -1.0, 1.0, "rad/s")
SIDESLIP = Range("sideslip", -0.5, 0.5, "rad")
SERVO_LAG = Range("lag", 0.0, 10.0, "s")
SERVO_RATE = Range("rate_limit", 0.0, math.inf, "rad/s")
SERVO_DELAY = Range("delay", 0.0, 1.0, "s")
STEADY_WIND = Range("steady", -100.0, 100.0, "m/s")
TURBULENCE_SIGMA = Range("turbulence", 0.0, 20.0, "m/s")
GUST_START = Range("start", 0.0, math.inf, "s")
GUST_DURATION = Range("duration", 0.02, 1e6, "s")
GUST_VELOCITY = Range("velocity", -100.0, 100.0, "m/s")


def whole_number(value: int, name: str, low: int, high: int) -> int:
    """Return an integer from ``low`` to ``high``."""
    is_integer = type(value) is int or (isinstance(value, Integral) and not isinstance(value, bool))
    if not is_integer or not low <= value <= high:
        raise InputError(f"{name} must be a whole number from {low} to {high:,}, not {value!r}")
    return int(value)


def seeds(seed: ArrayLike, count: int) -> NDArray[np.uint64]:
    """Return a seed for each aircraft: those given, or ``seed + i`` for aircraft i."""
    given = _array(seed, "seed", "iu", count)
    if (given < 0).any():
        raise InputError(f"seed must not be negative, not {given.min()}")
    offsets = np.zeros(count, np.uint64) if given.ndim else np.arange(count, dtype=np.uint64)
    return np.asarray(offsets + given.astype(np.uint64), np.uint64)


def chosen(mask: ArrayLike | None, count: int) -> NDArray[np.intp]:
    """Return the indices that a boolean mask selects; all of them for ``None``."""
    if mask is None:
        return np.arange(count)
    flags = _array(mask, "mask", "b", count)
    return np.flatnonzero(flags if flags.ndim else np.full(count, flags))


def _array(value: ArrayLike, name: str, kinds: str, count: int | None) -> NDArray[Any]:
    """Return ``value`` as an array of shape () or (count,) with one of these NumPy type kinds."""
    wanted = {"fiu": "a number", "iu": "a whole number below 2**64", "b": "a boolean"}[kinds]
    if count is not None and count > 1:
        wanted += f" or {count} of them"
    try:
        array = np.asarray(value)
    except ValueError as error:
        raise InputError(f"{name} must be {wanted}, not a ragged sequence") from error
    if array.dtype.kind not in kinds:
        raise InputError(f"{name} must be {wanted}, not {value!r:.80}")
    if array.shape not in ((), (count,)):
        raise InputError(f"{name} must be {wanted}, not an array of shape {array.shape}")
    return array
