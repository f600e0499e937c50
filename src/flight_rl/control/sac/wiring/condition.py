"""The flight condition as both tuned policies observe it: near 0 in the middle of the envelope."""

import math

from flight_rl.control.aircraft_model import airspeed_of
from flight_rl.control.estimation.estimates import PRESSURE
from flight_rl.control.interface import Vector
from flight_rl.control.signals import Record
from flight_rl.kernels import kernel

_MIDDLE_AIRSPEED = 7 / 6  # in cruise airspeeds
_MIDDLE_PRESSURE = 1.3  # in cruise pressures


@kernel
def flight_condition(model: Record, estimate: Vector) -> tuple[float, float]:
    """The logarithms of the airspeed squared and of the dynamic pressure."""
    speed = airspeed_of(model, estimate) / model["airspeed"]
    return 2.0 * math.log(speed / _MIDDLE_AIRSPEED), math.log(estimate[PRESSURE] / _MIDDLE_PRESSURE)
