"""Where an aircraft's imagined episodes start: all over the envelope, with errors small and large.

Each start draws the accelerations that it should have, and the model's offsets make up the difference. So
the policy meets every trim, and every damage that acts like one.
"""

import numpy as np

from flight_rl.control.interface import GRAVITY
from flight_rl.control.phihp import altitude_prior as outer
from flight_rl.control.phihp import attitude_prior as inner
from flight_rl.control.phihp.model import Model
from flight_rl.control.phihp.prior import Array
from flight_rl.control.phihp.textbook import Textbook

_STALL_MARGIN = 0.052  # rad
_SLOWEST, _FASTEST = 0.7, 1.55  # times the typical airspeed
_DENSITIES = (0.775, 1.525)  # times the typical one


def draw_attitude_starts(
    model: Model, textbook: Textbook, count: int, generator: np.random.Generator
) -> Array:
    """States of the attitude prior around a coordinated turn."""
    state = np.zeros((inner.ROWS, count))
    size = _sizes(generator, (3, count))

    def scatter(*degrees: float) -> Array:
        """One row for each of pitch, roll and sideslip."""
        angles: Array = np.radians(degrees)[:, None] * size * generator.normal(size=size.shape)
        return angles

    speed, state[inner.PRESSURE] = _conditions(textbook, generator, count)
    roll = generator.uniform(-0.9, 0.9, count)
    state[inner.AIRSPEED], state[inner.ROLL] = speed, roll
    state[inner.PITCH], state[inner.ALPHA] = (
        generator.normal(0.03, 0.1, count),
        generator.uniform(0, textbook.stall_alpha - _STALL_MARGIN, count),
    )
    state[inner.BETA] = generator.normal(0.0, 0.02, count)
    state[inner.WANTED : inner.WANTED + 3] = state[list(inner.TRACKED)] + scatter(2.0, 8.0, 1.5)
    state[inner.WANTED_RATE : inner.WANTED_RATE + 3] = wanted_rates = scatter(3.0, 15.0, 1.0)
    state[inner.WANTED_ACCELERATION :] = wanted_accelerations = scatter(2.0, 25.0, 1.0)
    pitch_rate, roll_rate, beta_rate = wanted_rates + scatter(3.0, 10.0, 2.0)
    state[inner.P] = roll_rate
    state[inner.R] = yaw_rate = GRAVITY / speed * np.sin(roll) - beta_rate
    state[inner.Q] = (pitch_rate + yaw_rate * np.sin(roll)) / np.cos(roll)
    state[inner.SLOW_YAW] = yaw_rate * generator.uniform(0.3, 1.3, count)
    state[inner.LOWEST : inner.HIGHEST], state[inner.HIGHEST : inner.HIGHEST + 3] = -np.inf, np.inf

    nose_up, rolling, nose_left = wanted_accelerations + scatter(10.0, 30.0, 6.0)
    accelerations = np.array([rolling, nose_up, -nose_left, pitch_rate * generator.random(count), beta_rate])
    action = np.zeros((3, count))
    predicted = model.accelerations(state, action)
    state[inner.OFFSET : inner.OFFSET + inner.DRIVEN] = accelerations - predicted
    return model.prior.with_step(0.0).advance(state, action, predicted)


def draw_altitude_starts(
    model: Model, textbook: Textbook, count: int, generator: np.random.Generator
) -> Array:
    """States of the altitude prior around a steady climb or descent."""
    state = np.zeros((outer.ROWS, count))
    error, climb, pull, acceleration = _sizes(generator, (1, count)) * generator.normal(size=(4, count))
    speed, state[outer.PRESSURE] = _conditions(textbook, generator, count)
    state[outer.AIRSPEED], state[outer.BANK_COSINE] = speed, generator.uniform(0.65, 1.0, count)
    state[outer.ERROR], state[outer.WANTED_CLIMB] = (
        30.0 * error * generator.random(count),
        generator.uniform(-8.0, 8.0, count),
    )
    closing = state[outer.ERROR].clip(-outer.LARGEST_ERROR, outer.LARGEST_ERROR) / outer.LEAD_TIME
    state[outer.CLIMB] = state[outer.WANTED_CLIMB] + closing * generator.integers(2, size=count) + 7.0 * climb
    state[outer.PITCH] = state[outer.CLIMB] / speed + generator.uniform(0.0, 0.1, count)
    state[outer.PITCH_RATE], state[outer.CLIMB_CHANGE] = 3.0 * pull / speed, 3.0 * acceleration
    state[outer.OFFSET] = state[outer.CLIMB_CHANGE] - model.accelerations(state, np.zeros((1, count)))[0]
    return state


def _conditions(textbook: Textbook, generator: np.random.Generator, count: int) -> tuple[Array, Array]:
    """Airspeeds and their dynamic pressures."""
    ratio = _SLOWEST * (_FASTEST / _SLOWEST) ** generator.random(count)
    pressure = textbook.typical_pressure * generator.uniform(*_DENSITIES, count) * ratio**2
    return textbook.typical_airspeed * ratio, pressure


def _sizes(generator: np.random.Generator, shape: tuple[int, int]) -> Array:
    """Factors from 0.05 to 1, as many in each octave."""
    return 0.05 ** generator.random(shape)
