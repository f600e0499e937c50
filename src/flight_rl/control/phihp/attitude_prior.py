"""The attitude loop's prior: a rigid body with linear derivatives, tracking pitch, roll and sideslip.

Actions are the surfaces' rates. Airspeed and density stay constant over the fraction of a second that is
predicted, and a reference goes on with its present rate and a fading acceleration. Body axes are forward,
right, down; units are SI and radians.
"""

import math
from collections.abc import Sequence

import numpy as np

from flight_rl.control.interface import GRAVITY
from flight_rl.control.phihp.prior import Array, Prior
from flight_rl.control.phihp.textbook import Textbook
from flight_rl.kernels import kernel

# Rows of the state. SLOW_YAW is the low-passed yaw rate that a yaw damper's washout subtracts.
P, Q, R, ALPHA, BETA, ROLL, PITCH, SLOW_YAW, AIRSPEED, PRESSURE = range(10)
DRIVEN = 5  # the rows P to BETA, whose derivatives the model gives
MOVING = 7  # the rows P to PITCH
RATE = 10  # where their derivatives start
OFFSET = RATE + MOVING  # what is added to each driven row's derivative; estimated in flight
# Groups of three: elevator, aileron and rudder, as deflections of healthy surfaces.
DEFLECTION, LOWEST, HIGHEST, LAST_ACTION = range(OFFSET + DRIVEN, OFFSET + DRIVEN + 12, 3)
# Groups of three: pitch, roll and sideslip.
WANTED, WANTED_RATE, WANTED_ACCELERATION = range(LAST_ACTION + 3, LAST_ACTION + 12, 3)
ROWS = WANTED_ACCELERATION + 3
TRACKED = (PITCH, ROLL, BETA)

WASHOUT_TIME = 3.0  # s, of the yaw damper
FADING_TIME = 0.5  # s, in which a reference's acceleration dies away

LEAD_TIME = 0.3  # s
TOLERANCES = (math.radians(0.5), math.radians(0.8), math.radians(0.2))
LARGEST_ERRORS = (math.radians(2.5), math.radians(9.0), math.radians(3.0))
STALL_MARGIN = math.radians(1.5)  # alpha is penalised from this far below the stall
STALL_WARNING = math.radians(5.27)  # and the policy sees it from this far below
EFFORT_WEIGHT = 1.5

_RESIDUAL_ROWS = [P, Q, R, ALPHA, BETA, ROLL, SLOW_YAW, DEFLECTION, DEFLECTION + 1, DEFLECTION + 2]
_RESIDUAL_SCALES = np.array(
    [[0.3], [0.1], [0.1], [0.1], [0.1], [1.0], [0.1], [0.1], [0.1], [0.1]], np.float32
)


class AttitudePrior(Prior):
    """With s = (clipped error + LEAD_TIME x its rate) / tolerance for each angle, a step's reward is

    -sum log(1 + s^2) / 2 - EFFORT_WEIGHT |action|^2 - (degrees of alpha within STALL_MARGIN of the stall).
    """

    action_size = 3
    driven = range(DRIVEN)
    mirror = ((1, -1, -1) * 4 + (-1, -1, 1, 1, 1), (1, -1, -1))

    def __init__(self, textbook: Textbook, dt: float = 0.05) -> None:
        self.textbook, self.dt = textbook, dt
        self.parameters = textbook.derivatives.model_dump()
        self._body = (textbook.mass, textbook.wing_area, textbook.chord, textbook.span, *textbook.inertia)

    def accelerations(self, state: Array, action: Array, parameters: Sequence[float]) -> Array:
        """The derivatives of p, q, r, alpha and beta."""
        return _rigid_body(state, tuple(parameters), self._body)

    def advance(self, state: Array, action: Array, accelerations: Array) -> Array:
        """An Euler step of the driven rows, a trapezoidal one of the angles. A `dt` of 0 only fills RATE."""
        textbook = self.textbook
        return _advance(
            state, action, accelerations, self.dt, textbook.typical_pressure, textbook.surface_rates
        )

    def reward(self, state: Array, action: Array, next_state: Array) -> Array:
        """See the class."""
        return _reward(next_state, action, self.textbook.stall_alpha)

    def observe(self, state: Array) -> Array:
        """Errors and their first two derivatives, compressed by asinh; the last action; the condition."""
        textbook = self.textbook
        features = _features(
            state, textbook.typical_pressure, textbook.typical_airspeed, textbook.stall_alpha
        )
        return np.arcsinh(features, out=features)

    def residual_inputs(self, state: Array, action: Array) -> Array:
        """Angles, rates and deflections. Not airspeed, whose effect a short flight confounds with thrust."""
        inputs: Array = state[_RESIDUAL_ROWS] / _RESIDUAL_SCALES
        return inputs


@kernel(allocates=True)
def _rigid_body(state: Array, parameters: tuple[float, ...], body: tuple[float, ...]) -> Array:
    cz_0, cz_alpha, cz_q, cz_elevator, cm_0, cm_alpha, cm_alpha_rate, cm_q, cm_elevator = parameters[:9]
    cy_beta, cy_p, cy_r, cy_rudder, cl_beta, cl_p, cl_r, cl_aileron, cl_rudder = parameters[9:18]
    cn_beta, cn_p, cn_r, cn_aileron, cn_rudder, yaw_damper_gain = parameters[18:]
    mass, area, chord, span, ix, iy, iz, ixz = body
    result = np.empty((DRIVEN, state.shape[1]), state.dtype)
    for i in range(state.shape[1]):
        p, q, r, alpha, beta = state[P, i], state[Q, i], state[R, i], state[ALPHA, i], state[BETA, i]
        elevator, aileron = state[DEFLECTION, i], state[DEFLECTION + 1, i]
        rudder = state[DEFLECTION + 2, i] + yaw_damper_gain * (r - state[SLOW_YAW, i])
        speed, force = state[AIRSPEED, i], state[PRESSURE, i] * area
        p_hat, q_hat, r_hat = p * span / (2 * speed), q * chord / speed, r * span / (2 * speed)
        level_gravity = GRAVITY * math.cos(state[PITCH, i])

        cz = cz_0 + cz_alpha * alpha + cz_q * q_hat + cz_elevator * elevator
        cy = cy_beta * beta + cy_p * p_hat + cy_r * r_hat + cy_rudder * rudder
        downward = force * cz / mass + level_gravity * math.cos(state[ROLL, i])
        rightward = force * cy / mass + level_gravity * math.sin(state[ROLL, i])
        alpha_rate = q - beta * (p + r * alpha) + downward / speed
        result[ALPHA, i], result[BETA, i] = alpha_rate, p * alpha - r + rightward / speed

        cm = cm_0 + cm_alpha * alpha + cm_alpha_rate * alpha_rate * chord / speed + cm_q * q_hat
        cm += cm_elevator * elevator
        cl = cl_beta * beta + cl_p * p_hat + cl_r * r_hat + cl_aileron * aileron + cl_rudder * rudder
        cn = cn_beta * beta + cn_p * p_hat + cn_r * r_hat + cn_aileron * aileron + cn_rudder * rudder
        rolling = force * span * cl + (iy - iz) * q * r + ixz * p * q
        yawing = force * span * cn + (ix - iy) * p * q - ixz * q * r
        result[P, i] = (iz * rolling + ixz * yawing) / (ix * iz - ixz**2)
        result[Q, i] = (force * chord * cm + (iz - ix) * p * r + ixz * (r * r - p * p)) / iy
        result[R, i] = (ixz * rolling + ix * yawing) / (ix * iz - ixz**2)
    return result


@kernel(allocates=True)
def _advance(
    state: Array,
    action: Array,
    accelerations: Array,
    dt: float,
    typical_pressure: float,
    rates: tuple[float, ...],
) -> Array:
    new = state.copy()
    for i in range(state.shape[1]):
        for row in range(DRIVEN):
            new[RATE + row, i] = accelerations[row, i] + state[OFFSET + row, i]
            new[row, i] += dt * new[RATE + row, i]
        sine, cosine = math.sin(state[ROLL, i]), math.cos(state[ROLL, i])
        new[RATE + ROLL, i] = new[P, i] + math.tan(state[PITCH, i]) * (new[Q, i] * sine + new[R, i] * cosine)
        new[RATE + PITCH, i] = new[Q, i] * cosine - new[R, i] * sine
        for row in (ROLL, PITCH):
            new[row, i] += dt * (state[RATE + row, i] + new[RATE + row, i]) / 2
        new[SLOW_YAW, i] += dt / WASHOUT_TIME * (state[R, i] - state[SLOW_YAW, i])
        # Surfaces move less in faster air, so that an action has about the same effect at any speed.
        reach = dt * min(1.0, typical_pressure / state[PRESSURE, i])
        for axis in range(3):
            moved = state[DEFLECTION + axis, i] + reach * rates[axis] * action[axis, i]
            new[DEFLECTION + axis, i] = min(max(moved, state[LOWEST + axis, i]), state[HIGHEST + axis, i])
            new[LAST_ACTION + axis, i] = action[axis, i]
            new[WANTED_RATE + axis, i] += dt * state[WANTED_ACCELERATION + axis, i]
            new[WANTED + axis, i] += dt * (state[WANTED_RATE + axis, i] + new[WANTED_RATE + axis, i]) / 2
            new[WANTED_ACCELERATION + axis, i] *= 1.0 - dt / FADING_TIME
    return new


@kernel(inline="always")
def _errors(state: Array, axis: int, i: int) -> tuple[float, float]:
    """The scaled error s of the class's reward, and its rate term alone."""
    error = state[WANTED + axis, i] - state[TRACKED[axis], i]
    lead = LEAD_TIME * (state[WANTED_RATE + axis, i] - state[RATE + TRACKED[axis], i])
    largest = LARGEST_ERRORS[axis]
    return (min(max(error, -largest), largest) + lead) / TOLERANCES[axis], lead / TOLERANCES[axis]


@kernel(allocates=True)
def _reward(state: Array, action: Array, stall_alpha: float) -> Array:
    reward = np.empty(state.shape[1], state.dtype)
    for i in range(state.shape[1]):
        product, effort = 1.0, 0.0
        for axis in range(3):
            product *= 1.0 + _errors(state, axis, i)[0] ** 2
            effort += action[axis, i] ** 2
        stall = math.degrees(max(state[ALPHA, i] - (stall_alpha - STALL_MARGIN), 0.0))
        reward[i] = -0.5 * math.log(product) - EFFORT_WEIGHT * effort - stall
    return reward


@kernel(allocates=True)
def _features(state: Array, typical_pressure: float, typical_airspeed: float, stall_alpha: float) -> Array:
    features = np.empty((17, state.shape[1]), state.dtype)
    for i in range(state.shape[1]):
        nose_up, rolling, nose_left = state[RATE + Q, i], state[RATE + P, i], -state[RATE + R, i]
        for axis, acceleration in enumerate((nose_up, rolling, nose_left)):
            features[axis, i], features[3 + axis, i] = _errors(state, axis, i)
            lacking = state[WANTED_ACCELERATION + axis, i] - acceleration
            features[6 + axis, i] = 0.5 * LEAD_TIME**2 * lacking / TOLERANCES[axis]
            features[9 + axis, i] = 2 * state[LAST_ACTION + axis, i]
        features[12, i], features[13, i] = 4 * state[P, i], state[ROLL, i]
        features[14, i] = 20 * max(state[ALPHA, i] - (stall_alpha - STALL_WARNING), 0.0)
        features[15, i] = state[PRESSURE, i] / typical_pressure - 1.5
        features[16, i] = 2 * state[AIRSPEED, i] / typical_airspeed - 2
    return features
