"""The observations, rewards and actions of the SAC-IDHP paper."""

import numpy as np

from flight_rl.airframe import Airframe
from flight_rl.control.interface import ALTITUDE, MODEL_STATES, PITCH_REFERENCE_LIMIT, STATES, Vector
from flight_rl.control.sac.wiring.base import (
    REFERENCE_ALTITUDE,
    REFERENCE_COLUMNS,
    REFERENCE_PITCH,
    REFERENCE_ROLL,
    REFERENCE_SIDESLIP,
    AttitudeWiring,
    Objective,
    Wiring,
)

_ERROR_SCALE = 1 / np.radians([30.0, 30.0, 7.0])
_ALTITUDE_SCALE = 1 / 240.0
_SELECTION = np.eye(3, len(MODEL_STATES), 4)  # picks pitch, roll and sideslip from x
_OBSERVATION_JACOBIAN = np.vstack((-_ERROR_SCALE[:, None] * _SELECTION, np.eye(3, len(MODEL_STATES))))
_REWARD_GRADIENT = 2 * np.eye(6, 3) @ _SELECTION
_FROM_READING = np.zeros((len(STATES), 6))
_FROM_READING[MODEL_STATES] = _OBSERVATION_JACOBIAN.T
_FROM_REFERENCE = np.zeros((REFERENCE_COLUMNS, 6))
_FROM_REFERENCE[[REFERENCE_PITCH, REFERENCE_ROLL, REFERENCE_SIDESLIP], range(3)] = _ERROR_SCALE


class PaperAttitudeWiring(AttitudeWiring):
    """Observes the scaled errors e of pitch, roll and sideslip, then p, q and r; acts over the whole travel.

    SAC's reward is minus the mean of |e|, each clipped at 1. IDHP's is -sum e^2 / scale, and its critic sees
    e and x.
    """

    observation_size = 6
    observation_mirror = (1, -1, -1, -1, 1, -1)
    action_mirror = (1, -1, -1)
    critic_input_size = 3 + len(MODEL_STATES)
    error_jacobian = -np.sqrt(2 * _ERROR_SCALE)[:, None] * _SELECTION

    def __init__(self, count: int = 1, airframe: Airframe | None = None) -> None:
        super().__init__(count, airframe)
        # Rows, since NumPy is slower to broadcast a vector.
        low, high = np.array([self.airframe.command_low]), np.array([self.airframe.command_high])
        self._neutral, self._half_travel = (high + low) / 2, (high - low) / 2
        self.action_scale = self._half_travel[0]

    def observe(self, readings: Vector, references: Vector) -> Vector:
        observations: Vector = references.dot(_FROM_REFERENCE) + readings.dot(_FROM_READING)
        return observations

    def act(self, actions: Vector) -> Vector:
        commands: Vector = self._neutral + self._half_travel * actions
        return commands

    def reward(self, observations: Vector, actions: Vector) -> Vector:
        reward: Vector = -np.minimum(np.abs(observations[..., :3]), 1.0).sum(axis=-1) / 3
        return reward

    def objective(self, reading: Vector, observation: Vector) -> Objective:
        critic_input = np.concatenate((observation[:3], reading[MODEL_STATES]))
        return Objective(critic_input, observation.dot(_REWARD_GRADIENT), _OBSERVATION_JACOBIAN)


class PaperAltitudeWiring(Wiring):
    """Observes the altitude error over 240 m, and commands up to 30 deg of pitch."""

    observation_size = 1  # with no mirror: the pitch of level flight is not zero

    def observe(self, readings: Vector, references: Vector) -> Vector:
        return ((references[:, REFERENCE_ALTITUDE] - readings[:, ALTITUDE]) * _ALTITUDE_SCALE)[:, None]

    def act(self, actions: Vector) -> Vector:
        return PITCH_REFERENCE_LIMIT * actions[:, 0]

    def reward(self, observations: Vector, actions: Vector) -> Vector:
        return -np.minimum(np.abs(observations[..., 0]), 1.0) / 3
