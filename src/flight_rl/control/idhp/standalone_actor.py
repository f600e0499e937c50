"""The actor of IDHP alone: one small layer that starts at random and learns everything in the air."""

import math

import numpy as np

from flight_rl.control.interface import Vector
from flight_rl.kernels import kernel


class StandaloneActor:
    """a = tanh(tanh(s W1) W2), without biases. `weights` stacks W1 on W2'."""

    def __init__(self, weights: Vector, inputs: int) -> None:
        self._initial = weights.copy()
        self.weights = weights.copy()
        self.input_jacobian = np.zeros((len(weights) - inputs, inputs))
        self._observation = np.zeros(inputs)
        self._hidden = np.zeros(weights.shape[1])
        self._action = np.zeros(len(weights) - inputs)

    def act(self, observation: Vector, differentiates: bool = True) -> Vector:
        self._observation = observation
        self._action = _act(self.weights, observation, self._hidden, self.input_jacobian)
        return self._action

    def adapt(self, direction: Vector) -> None:
        _adapt(self.weights, self._observation, self._hidden, self._action, direction)

    def revert(self) -> None:
        self.weights[:] = self._initial

    def weight_change(self) -> float:
        return float(np.linalg.norm(self.weights - self._initial))


@kernel(allocates=True)
def _act(weights: Vector, observation: Vector, hidden: Vector, input_jacobian: Vector) -> Vector:
    actions, inputs = input_jacobian.shape
    action = np.zeros(actions)
    input_jacobian[:] = 0.0
    for unit in range(len(hidden)):
        total = 0.0
        for i in range(inputs):
            total += observation[i] * weights[i, unit]
        hidden[unit] = math.tanh(total)
        for k in range(actions):
            outgoing = weights[inputs + k, unit]
            action[k] += hidden[unit] * outgoing
            for i in range(inputs):
                input_jacobian[k, i] += outgoing * (1.0 - hidden[unit] ** 2) * weights[i, unit]
    for k in range(actions):
        action[k] = math.tanh(action[k])
        for i in range(inputs):
            input_jacobian[k, i] *= 1.0 - action[k] ** 2
    return action


@kernel
def _adapt(weights: Vector, observation: Vector, hidden: Vector, action: Vector, direction: Vector) -> None:
    """weights += direction . d action / d weights."""
    inputs = len(observation)
    for unit in range(len(hidden)):
        back = 0.0
        for k in range(len(action)):
            push = direction[k] * (1.0 - action[k] ** 2)
            back += push * weights[inputs + k, unit]
            weights[inputs + k, unit] += push * hidden[unit]
        for i in range(inputs):
            weights[i, unit] += back * (1.0 - hidden[unit] ** 2) * observation[i]
