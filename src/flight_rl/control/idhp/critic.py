"""IDHP's critic, which learns the value's gradient lambda = dV/dx by temporal differences."""

import math

import numpy as np

from flight_rl.control.interface import MODEL_STATES, SURFACES, Vector
from flight_rl.control.sac.wiring.base import Objective
from flight_rl.kernels import kernel

_STATES = len(MODEL_STATES)


class Critic:
    """lambda(s) = tanh(s W1) W2, without biases. `weights` stacks W1 on W2'; a target copy trails it."""

    def __init__(self, weights: Vector, discount: float, target_rate: float) -> None:
        self.weights = weights.copy()
        self.target_weights = weights.copy()
        self._discount, self._target_rate = discount, target_rate
        self._action_gradient = np.zeros(len(SURFACES))

    @staticmethod
    def initial_weights(inputs: int, hidden: int, deviation: float, rng: np.random.Generator) -> Vector:
        """Normal weights, redrawn beyond two deviations."""
        weights = rng.standard_normal((inputs + _STATES, hidden))
        while (outside := np.abs(weights) > 2).any():
            weights[outside] = rng.standard_normal(outside.sum())
        return deviation * weights

    def learn(
        self,
        before: Objective,
        after: Objective,
        model: Vector,
        action_scale: Vector,
        action_jacobian: Vector,
        rate: float,
    ) -> Vector:
        """Learn from one step, and return the gradient of its return with respect to its action, v G.

        v = dr/dx + discount * lambda_target(after), and the error is v (F + G da/dx) - lambda(before).
        `model` stacks F' on G' per radian, `action_scale` is in radians per unit of action, and
        `action_jacobian` is d action / d observation. The next call overwrites the result.
        """
        _learn(
            self.weights,
            self.target_weights,
            before.critic_input,
            after.critic_input,
            after.reward_gradient,
            model,
            action_scale,
            action_jacobian,
            before.observation_jacobian,
            rate,
            self._discount,
            self._target_rate,
            self._action_gradient,
        )
        return self._action_gradient


@kernel
def _forward(weights: Vector, inputs: Vector) -> tuple[Vector, Vector]:
    hidden, outputs = np.zeros(weights.shape[1]), np.zeros(_STATES)
    for unit in range(len(hidden)):
        for i in range(len(inputs)):
            hidden[unit] += inputs[i] * weights[i, unit]
        hidden[unit] = math.tanh(hidden[unit])
        for i in range(_STATES):
            outputs[i] += hidden[unit] * weights[len(inputs) + i, unit]
    return hidden, outputs


@kernel
def _learn(
    weights: Vector,
    target_weights: Vector,
    inputs: Vector,
    next_inputs: Vector,
    reward_gradient: Vector,
    model: Vector,
    action_scale: Vector,
    action_jacobian: Vector,
    observation_jacobian: Vector,
    rate: float,
    discount: float,
    target_rate: float,
    action_gradient: Vector,
) -> None:
    _, ahead = _forward(target_weights, next_inputs)
    hidden, error = _forward(weights, inputs)
    pulled_back = np.zeros(len(model))  # v F, then v G
    for j in range(_STATES):
        value_gradient = reward_gradient[j] + discount * ahead[j]
        for i in range(len(model)):
            pulled_back[i] += model[i, j] * value_gradient
    for k in range(len(action_gradient)):
        action_gradient[k] = pulled_back[_STATES + k] * action_scale[k]
    for i in range(_STATES):
        error[i] = pulled_back[i] - error[i]
    for feature in range(len(observation_jacobian)):
        through_policy = 0.0
        for k in range(len(action_gradient)):
            through_policy += action_gradient[k] * action_jacobian[k, feature]
        for i in range(_STATES):
            error[i] += through_policy * observation_jacobian[feature, i]

    for unit in range(len(hidden)):
        back = 0.0
        for i in range(_STATES):
            back += error[i] * weights[len(inputs) + i, unit]
            weights[len(inputs) + i, unit] += rate * error[i] * hidden[unit]
        for i in range(len(inputs)):
            weights[i, unit] += rate * back * (1.0 - hidden[unit] ** 2) * inputs[i]
        for i in range(len(weights)):
            target_weights[i, unit] += target_rate * (weights[i, unit] - target_weights[i, unit])
