"""The incremental model's three rate equations: what changes each angular acceleration besides its surface.

    pitch:  the changes of q, alpha, beta^2 and p r
    roll:   the changes of p, beta, r and the rudder
    yaw:    the changes of r, beta, p and the ailerons

each scaled to the flight condition and multiplied by a slope. A yaw damper moves the rudder besides.
"""

import numpy as np

from flight_rl.airframe import Airframe
from flight_rl.control.aircraft_model import AILERON, AXIS_RATES, ELEVATOR, RUDDER
from flight_rl.control.interface import ALPHA, BETA, DT, P, Q, R, Vector
from flight_rl.control.signals import Record, clip
from flight_rl.kernels import kernel

_SHARES_CHANGED = np.array([[0.3], [0.08], [0.08]])  # deviation of a slope after damage, most in pitch
_LEAST_DEVIATION = 0.1  # in the slope's unit
_SIDESLIP_PITCHING = 20.0  # 1/s^2 per rad; deviation of the slope by beta^2
_INERTIAL_COUPLING = 1.0  # (Iz - Ix) / Iy, which is near 1 for any flat aircraft
_INERTIAL_DEVIATION = 0.3
_LARGEST_RATE = 3.0  # rad/s


def healthy_slopes(airframe: Airframe) -> tuple[Vector, Vector]:
    """Each axis's four slopes at the cruise condition, and how far damage may move them."""
    a, b = np.array(airframe.state_matrix), np.array(airframe.input_matrix)
    slopes = np.array(
        [
            [a[Q, Q], a[Q, ALPHA], 0.0, _INERTIAL_COUPLING],
            [a[P, P], a[P, BETA], a[P, R], b[P, RUDDER]],
            [a[R, R], a[R, BETA], a[R, P], b[R, AILERON]],
        ]
    )
    deviations = _SHARES_CHANGED * np.abs(slopes) + _LEAST_DEVIATION
    deviations[ELEVATOR, 2:] = _SIDESLIP_PITCHING, _INERTIAL_DEVIATION
    return slopes, deviations


@kernel
def increments(
    axis: int, state: Vector, changes: Vector, moves: Vector, pressure: float, damping: float
) -> tuple[float, float, float, float]:
    """What an axis's slopes multiply, from the states' latest changes and the surfaces' effective moves."""
    own = damping * changes[AXIS_RATES[axis]]
    if axis == ELEVATOR:
        coupling = clip(state[P], _LARGEST_RATE) * changes[R] + clip(state[R], _LARGEST_RATE) * changes[P]
        return own, pressure * changes[ALPHA], 2.0 * pressure * state[BETA] * changes[BETA], coupling
    other = AILERON + RUDDER - axis
    return own, pressure * changes[BETA], damping * changes[AXIS_RATES[other]], pressure * moves[other]


@kernel
def damper_move(model: Record, washed_out: float, yaw_rate_change: float) -> tuple[float, float]:
    """How far the yaw damper moves the rudder in a step, and the washed-out yaw rate after it."""
    change = yaw_rate_change - DT / model["yaw_damper_washout"] * washed_out
    return model["yaw_damper_gain"] * change, washed_out + change
