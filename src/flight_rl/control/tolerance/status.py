"""What a loop that flies on the estimator reports of it."""

import math

import numpy as np

from flight_rl.airframe import Airframe
from flight_rl.control.aircraft_model import RUDDER
from flight_rl.control.estimation.in_flight import SharedEstimator
from flight_rl.control.interface import DT, MODEL_STATES, LearnerStatus, R, Vector


def healthy_model(airframe: Airframe) -> Vector:
    """The incremental model at cruise, with the yaw damper: F' stacked on G', to second order in DT."""
    derivatives, inputs = np.array(airframe.state_matrix), np.array(airframe.input_matrix)
    derivatives[:, R] += airframe.yaw_damper_gain * inputs[:, RUDDER]
    derivatives, inputs = derivatives[np.ix_(MODEL_STATES, MODEL_STATES)], inputs[MODEL_STATES]
    identity = np.eye(len(MODEL_STATES))
    integral = DT * (identity + DT / 2 * derivatives)
    return np.hstack((identity + integral @ derivatives, integral @ inputs)).T.copy()


def learner_status(
    estimator: SharedEstimator,
    model: Vector,
    beliefs: Vector,
    weight_change: float,
    learning: bool,
    reversions: int,
) -> LearnerStatus:
    """The `healthy_model`, with each surface's column scaled by its believed effectiveness."""
    states = len(MODEL_STATES)
    innovation = math.hypot(*estimator.innovations.tolist())
    state_matrix, input_matrix = model[:states].T.copy(), model[states:].T * beliefs
    return LearnerStatus(
        state_matrix, input_matrix, beliefs.copy(), innovation, weight_change, learning, reversions
    )
