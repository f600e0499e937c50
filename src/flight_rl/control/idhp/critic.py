"""IDHP's critic, which learns the value's gradient lambda = dV/dx by temporal differences."""

import math

import numpy as np

from flight_rl.control.interface import MODEL_STATES, SURFACES, Vector
from flight_rl.control.sac.wiring.base import Objective
from flight_rl.control.signals import Record, pack
from flight_rl.kernels import kernel

_STATES = len(MODEL_STATES)


class Critic:
    """lambda(s) = tanh(s W1) W2, without biases. `weights` stacks W1 on W2'; a target copy trails it."""

    def __init__(self, weights: Vector, discount: float, target_rate: float) -> None:
        self._network = pack(
            weights=weights,
            target_weights=weights,
            discount=np.array(float(discount)),
            target_rate=np.array(float(target_rate)),
            hidden=np.zeros(weights.shape[1]),
            ahead=np.zeros(_STATES),  # the target's output after the step
            error=np.zeros(_STATES),
            pulled_back=np.zeros(_STATES + len(SURFACES)),  # v F, then v G
            action_gradient=np.zeros(len(SURFACES)),
        )
        self.weights: Vector = self._network["weights"][0]
        self.target_weights: Vector = self._network["target_weights"][0]
        self._action_gradient: Vector = self._network["action_gradient"][0]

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
            self._network,
            before.critic_input,
            after.critic_input,
            after.reward_gradient,
            model,
            action_scale,
            action_jacobian,
            before.observation_jacobian,
            rate,
        )
        return self._action_gradient


@kernel
def _forward(weights: Vector, inputs: Vector, hidden: Vector, outputs: Vector) -> None:
    hidden[:] = outputs[:] = 0.0
    for unit in range(len(hidden)):
        for i in range(len(inputs)):
            hidden[unit] += inputs[i] * weights[i, unit]
        hidden[unit] = math.tanh(hidden[unit])
        for i in range(_STATES):
            outputs[i] += hidden[unit] * weights[len(inputs) + i, unit]


@kernel
def _learn(
    networks: Record,
    inputs: Vector,
    next_inputs: Vector,
    reward_gradient: Vector,
    model: Vector,
    action_scale: Vector,
    action_jacobian: Vector,
    observation_jacobian: Vector,
    rate: float,
) -> None:
    critic = networks[0]
    weights, target_weights, hidden = critic["weights"], critic["target_weights"], critic["hidden"]
    error, pulled_back, action_gradient = critic["error"], critic["pulled_back"], critic["action_gradient"]
    _forward(target_weights, next_inputs, hidden, critic["ahead"])
    _forward(weights, inputs, hidden, error)
    pulled_back[:] = 0.0
    for j in range(_STATES):
        value_gradient = reward_gradient[j] + critic["discount"] * critic["ahead"][j]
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
            target_weights[i, unit] += critic["target_rate"] * (weights[i, unit] - target_weights[i, unit])
