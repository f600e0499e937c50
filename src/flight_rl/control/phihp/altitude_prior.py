"""The altitude loop's prior: a point mass with the textbook's lift slope, tracking an altitude.

The action, through a lag, is the rate of the pitch reference, which the attitude loop is taken to hold. Bank,
airspeed, density and the reference's climb rate stay constant. Units are SI and radians.
"""

import math
from collections.abc import Sequence

import numpy as np

from flight_rl.control.interface import GRAVITY
from flight_rl.control.phihp.prior import Array, Prior
from flight_rl.control.phihp.textbook import Textbook

# Rows of the state. ERROR is reference minus altitude; OFFSET is added to the derivative of CLIMB, and is
# estimated in flight; CLIMB_CHANGE is that derivative.
CLIMB, PITCH, PITCH_RATE, BANK_COSINE, AIRSPEED, PRESSURE, ERROR, WANTED_CLIMB, OFFSET, CLIMB_CHANGE = range(
    10
)
ROWS = 10

PITCH_LAG = 0.25  # s
FULL_ACTION = 9.0  # m/s^2: the rate of pitch that it asks for, times the airspeed

LEAD_TIME = 1.0  # s
TOLERANCE = 1.0  # m
LARGEST_ERROR = 7.0  # m; so a far altitude is approached at up to 7 m/s
EFFORT_WEIGHT = 0.6

_USUAL_BANDWIDTH, _BANDWIDTH_SCALE = 1.428, 1.098  # rad/s at which the flight path follows the pitch


class AltitudePrior(Prior):
    """With s = (clipped error + LEAD_TIME x its rate) / TOLERANCE, a step's reward is

    -log(1 + s^2) / 2 - EFFORT_WEIGHT action^2.
    """

    action_size = 1
    driven = (CLIMB,)
    mirror = ((-1, -1, -1, -1, 1), (-1,))

    def __init__(self, textbook: Textbook, dt: float = 0.1) -> None:
        self.textbook, self.dt = textbook, dt
        self.parameters = textbook.derivatives.model_dump(include={"cz_0", "cz_alpha"})
        self._area_per_mass = textbook.wing_area / textbook.mass

    def accelerations(self, state: Array, action: Array, parameters: Sequence[float]) -> Array:
        """The vertical part of the lift, less gravity."""
        cz_0, cz_alpha = parameters
        upright_cz = cz_0 * state[BANK_COSINE] + cz_alpha * _incidence(state)
        acceleration: Array = -self._area_per_mass * state[PRESSURE] * upright_cz - GRAVITY
        return acceleration[None]

    def advance(self, state: Array, action: Array, accelerations: Array) -> Array:
        """A semi-implicit Euler step. A `dt` of 0 just fills in CLIMB_CHANGE."""
        new = state.copy()
        new[CLIMB_CHANGE] = accelerations[0] + state[OFFSET]
        new[CLIMB] += self.dt * new[CLIMB_CHANGE]
        new[ERROR] += self.dt * (state[WANTED_CLIMB] - new[CLIMB])
        settling = -math.expm1(-self.dt / PITCH_LAG)
        new[PITCH_RATE] += settling * (FULL_ACTION * action[0] / state[AIRSPEED] - state[PITCH_RATE])
        new[PITCH] += self.dt * new[PITCH_RATE]
        return new

    def reward(self, state: Array, action: Array, next_state: Array) -> Array:
        """See the class."""
        cost: Array = 0.5 * np.log1p(_errors(next_state)[0] ** 2) + EFFORT_WEIGHT * action[0] ** 2
        return -cost

    def observe(self, state: Array) -> Array:
        """The error and its derivatives, compressed by asinh, and how quickly the path follows the pitch."""
        pull = state[PITCH_RATE] * state[AIRSPEED] / 2
        path_bandwidth = (
            -self._area_per_mass * self.parameters["cz_alpha"] * state[PRESSURE] / state[AIRSPEED]
        )
        agility = (path_bandwidth - _USUAL_BANDWIDTH) / _BANDWIDTH_SCALE
        features: Array = np.arcsinh([*_errors(state), state[CLIMB_CHANGE], pull, agility])
        return features

    def residual_inputs(self, state: Array, action: Array) -> Array:
        """Incidence and bank."""
        return np.array([10 * _incidence(state), state[BANK_COSINE]])


def _incidence(state: Array) -> Array:
    """Pitch less path angle, which is alpha times the cosine of the bank."""
    incidence: Array = state[PITCH] - state[CLIMB] / state[AIRSPEED]
    return incidence


def _errors(state: Array) -> tuple[Array, Array]:
    """The scaled error s of the class's reward, and its rate term alone."""
    lead = LEAD_TIME / TOLERANCE * (state[WANTED_CLIMB] - state[CLIMB])
    return np.minimum(np.maximum(state[ERROR], -LARGEST_ERROR), LARGEST_ERROR) / TOLERANCE + lead, lead
