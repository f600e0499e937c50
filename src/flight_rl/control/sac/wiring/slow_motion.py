"""Both tuned policies fly a sluggish aircraft in slow motion.

With time stretched by s, the same angles need rates of 1 / s, accelerations of 1 / s^2 and jerks of 1 / s^3.
A wiring scales what it shows and does by those, so a weak surface or a slow servo looks to the policy like
one that it was trained on. Asking for more would leave the surface at its rate limit, where it lags and the
loop oscillates.
"""

import math

from flight_rl.control.aircraft_model import ELEVATOR
from flight_rl.control.estimation.estimates import JERK
from flight_rl.control.interface import ALPHA, Vector
from flight_rl.control.signals import Record
from flight_rl.kernels import kernel

# The least that each surface must give at the cruise condition, to be flown in real time.
_BRISK_ACCELERATIONS = (1.0, 1.0, 0.2)  # rad/s^2, at full travel
_BRISK_JERKS = (2.0, 7.5, 1.3)  # rad/s^3
_JERK_POWERS = (0.4, 0.45, 0.4)  # a little over a third, since such aircraft are less damped too
_BRISK_PATH = 1.2  # 1/s, at which the flight path follows the pitch
_LONGEST_STRETCH = 4.0


@kernel
def axis_stretch(model: Record, estimate: Vector, axis: int) -> float:
    """The attitude loop's s, for one surface's axis."""
    travel = (model["command_high"][axis] - model["command_low"][axis]) / 2
    stretch = math.sqrt(max(_BRISK_ACCELERATIONS[axis] / abs(travel * model["control_power"][axis]), 1.0))
    if estimate[JERK + axis] < _BRISK_JERKS[axis]:
        stretch = max(stretch, (_BRISK_JERKS[axis] / estimate[JERK + axis]) ** _JERK_POWERS[axis])
    return min(stretch, _LONGEST_STRETCH)


@kernel
def path_stretch(model: Record, estimate: Vector) -> float:
    """The altitude loop's s. It is no quicker than the pitch."""
    stretch = math.sqrt(_BRISK_PATH / abs(model["state_matrix"][ALPHA, ALPHA]))
    return max(min(stretch, _LONGEST_STRETCH), axis_stretch(model, estimate, ELEVATOR))
