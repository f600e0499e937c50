"""Small compiled filters and kinematics for this project's controllers."""

import math
from functools import cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from flight_rl.control.interface import DT, PITCH, ROLL, P, Q, R, Vector, within
from flight_rl.kernels import kernel

Record: TypeAlias = Any
"""An element, or an array, of a structured dtype: what a kernel keeps from one step to the next."""

DEG = math.pi / 180
LARGEST_TANGENT = 2.0
"""Of the pitch, in the Euler angles' rates."""


def pack(**arrays: NDArray[Any]) -> Record:
    """The arrays as the fields of one record, whose kernels are then compiled for exactly these shapes."""
    fields = tuple((name, array.dtype, array.shape) for name, array in arrays.items())
    return np.array([tuple(arrays.values())], _layout(fields))


@cache
def _layout(fields: tuple[Any, ...]) -> np.dtype[Any]:
    """One object for equal layouts, or numba would compare them field by field at every call."""
    return np.dtype(list(fields))


clip = kernel(within)
"""`within`, for kernels."""


@kernel
def euler_rates(state: Vector) -> tuple[float, float]:
    """The rates of pitch and of roll."""
    sine, cosine = math.sin(state[ROLL]), math.cos(state[ROLL])
    turning = state[Q] * sine + state[R] * cosine
    return state[Q] * cosine - state[R] * sine, state[P] + clip(
        math.tan(state[PITCH]), LARGEST_TANGENT
    ) * turning


@kernel
def recent_change(trails: Vector, index: int, value: float, lag: float) -> float:
    """A washout filter: value - trail, where d trail / dt = (value - trail) / lag."""
    change: float = value - trails[index]
    trails[index] += DT / lag * change
    return change
