"""The reference governor, which turns a jump of a reference into an approach at a bounded rate."""

import math
from typing import NamedTuple

from flight_rl.control.interface import DT, Vector
from flight_rl.control.signals import clip
from flight_rl.kernels import kernel

GIVEN, GOVERNED = range(2)
"""Places in a governor's memory: the last reference as given, and as governed."""


class Governor(NamedTuple):
    """In the reference's unit and seconds."""

    jump_rate: float  # a reference that moves faster has jumped
    approach_rate: float
    approach_lag: float
    largest_error: float


@kernel
def govern(
    memory: Vector, reference: float, measured: float, governor: Governor, fastest: float = math.inf
) -> tuple[float, float]:
    """The error from the governed reference g, and g's rate.

    g is the given reference r until that jumps or gets beyond the largest error. It then closes the gap by
    dg/dt = dr/dt + (r - g) / approach_lag, no faster than the approach rate. dr/dt is a backward difference.
    Nor does g ever move faster than `fastest`.
    """
    rate = (reference - memory[GIVEN]) / DT
    if abs(rate) > governor.jump_rate:
        rate = 0.0
    closing = (reference - memory[GOVERNED] - rate * DT) / governor.approach_lag
    rate = clip(rate + closing, min(max(abs(rate), governor.approach_rate), fastest))
    error = clip(memory[GOVERNED] + rate * DT - measured, governor.largest_error)
    memory[GIVEN], memory[GOVERNED] = reference, measured + error
    return error, rate
