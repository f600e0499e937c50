"""Small compiled filters and kinematics for this project's controllers."""

import math
from typing import Any, TypeAlias

import numpy as np

from flight_rl.control.interface import AIRSPEED, ALTITUDE, DT, PITCH, ROLL, P, Q, R, Vector
from flight_rl.kernels import kernel

Record: TypeAlias = Any
"""An element, or an array, of a structured dtype: what a kernel keeps from one step to the next."""

DEG = math.pi / 180
SLOWEST_SERVO_RATES = np.radians([20.0, 40.0, 20.0])
"""No healthy surface is moved faster, so a servo at least this fast never limits the command."""

_DENSITY_HEIGHT = 9600.0


@kernel
def clip(value: float, limit: float) -> float:
    """`value` within plus and minus `limit`."""
    return min(max(value, -limit), limit)


@kernel
def airspeed_of(reading: Vector) -> float:
    """The measured airspeed, kept where it is safe to divide by."""
    airspeed: float = min(max(reading[AIRSPEED], 30.0), 300.0)
    return airspeed


@kernel
def pressure_ratio(reading: Vector) -> float:
    """Dynamic pressure over that at 2,000 m and 90 m/s, kept between 0.3 and 6."""
    density = math.exp(clip(2000.0 - reading[ALTITUDE], 2e4) / _DENSITY_HEIGHT)
    return min(max(density * (airspeed_of(reading) / 90.0) ** 2, 0.3), 6.0)


@kernel
def euler_rates(reading: Vector) -> tuple[float, float]:
    """The rates of pitch and of roll."""
    sine, cosine = math.sin(reading[ROLL]), math.cos(reading[ROLL])
    turning = reading[Q] * sine + reading[R] * cosine
    return reading[Q] * cosine - reading[R] * sine, reading[P] + clip(math.tan(reading[PITCH]), 2.0) * turning


@kernel
def recent_change(trails: Vector, index: int, value: float, lag: float) -> float:
    """How far `value` is from its trail, which then follows it with time constant `lag`: a washout filter."""
    change: float = value - trails[index]
    trails[index] += DT / lag * change
    return change


@kernel
def blend(
    kept: Vector, measured: float, rate: float, bandwidth: float, largest: float
) -> tuple[float, float]:
    """A critically damped complementary filter: a noisy value and its biased rate in, both clean out.

    `kept` holds the value, the rate's correction, and for how many steps the measurement has been more than
    `largest` away. It is ignored for the first three of those, and then restarts the value.
    """
    kept[0] += (rate + kept[1]) * DT
    surprise = measured - kept[0]
    kept[2] = kept[2] + 1.0 if abs(surprise) > largest else 0.0
    if kept[2] > 3.0:
        kept[0] = measured
    elif kept[2] == 0.0:
        kept[0] += 2.0 * bandwidth * DT * surprise
        kept[1] += bandwidth**2 * DT * surprise
    return kept[0], rate + kept[1]


@kernel
def govern(
    kept: Vector, reference: float, measured: float, fastest: float, approach: float, lag: float, leash: float
) -> tuple[float, float]:
    """The error from a governed reference, and that reference's rate, which is a backward difference.

    The governed reference is the given one until that jumps (moves faster than `fastest`) or gets more than
    `leash` from the measurement. It then closes the gap with time constant `lag`, no faster than `approach`.
    `kept` holds the last reference and the governed one.
    """
    rate = (reference - kept[0]) / DT
    if abs(rate) > fastest:
        rate = 0.0
    closing = (reference - kept[1] - rate * DT) / lag
    rate = clip(rate + closing, max(abs(rate), approach))
    error = clip(kept[1] + rate * DT - measured, leash)
    kept[0], kept[1] = reference, measured + error
    return error, rate
