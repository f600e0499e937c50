"""The hybrid actor: SAC's policy with two adaptive layers.

    input -> block 1 -> A1 -> ReLU -> block 2 -> A2 -> ReLU -> mean head -> tanh

A1 and A2 start as the identity, where it acts as the frozen policy does. The kernels fix the order of every
sum, so their results do not depend on the processor's vector width.
"""

import math
from typing import Protocol

import numpy as np

from flight_rl.control.interface import Vector
from flight_rl.control.sac.policy import GAIN, Actor, accumulate, block, dot
from flight_rl.control.signals import Record, pack
from flight_rl.kernels import kernel

_GRAM_DAMPING = 0.01  # added to the diagonal of a normalised step's Gram matrix, for a saturated action


class AdaptiveActor(Protocol):
    """What IDHP needs of an actor. The derivatives are those at the latest `act`."""

    weights: Vector  # the adaptive ones, changed in place
    input_jacobian: Vector  # d action / d observation

    def act(self, observation: Vector, differentiates: bool = True) -> Vector:
        """The action in [-1, 1] for one observation. Unless it `differentiates`, do not `adapt` to it."""

    def adapt(self, direction: Vector) -> None:
        """Change the weights so that the latest action moves along `direction`."""

    def revert(self) -> None:
        """Return to the weights that nothing was learned into."""

    def weight_change(self) -> float:
        """The distance from those weights."""


class HybridActor:
    """The frozen policy with adaptive layers; `weights[i]` is A(i+1), indexed by input and then output.

    With J_i the action's Jacobian at adaptive layer i and h_i that layer's input, a plain step is dA_i = h_i
    direction' J_i. A normalised one first divides the direction by sum |h_i|^2 J_i J_i', so that it is the
    change of the action itself, whatever the policy's weights. `leak` pulls the layers toward the identity; a
    normalised step makes up for that at the latest input, so only what is not in use fades.
    """

    def __init__(self, frozen: Actor, normalised: bool = False, leak: float = 0.0) -> None:
        layers, hidden = frozen.layers, frozen.hidden
        first, second, head = layers["first"], layers["second"], layers["head"]
        self._identity = np.array([np.eye(hidden)] * 2)
        self._network = pack(
            **layers,
            first_transposed=first.T,
            second_transposed=second.T,
            weights=self._identity,
            leak=np.array(float(leak)),
            signals=np.zeros((2, 2, hidden)),  # each adaptive layer's input and rectified output
            standard=np.zeros((2, hidden)),  # each block's LayerNorm, before gain and offset
            scales=np.zeros(2),  # one over its deviation
            jacobians=np.zeros((2, len(head), hidden)),
            input_jacobian=np.zeros((len(head), len(first))),
            affine=np.zeros((len(head), hidden)),  # the action's Jacobian at a block's affine output
            push=np.zeros(hidden),
            gram=np.zeros((len(head), len(head))),
            direction=np.zeros(len(head)),
            active=np.zeros(hidden, np.uint64),  # the units that a ReLU lets through
            normalised=np.array(normalised),
        )
        self.weights: Vector = self._network["weights"][0]
        self.input_jacobian: Vector = self._network["input_jacobian"][0]

    def act(self, observation: Vector, differentiates: bool = True) -> Vector:
        action = np.empty(3)
        _act_hybrid(self._network, observation, action)
        if differentiates:
            _differentiate(self._network, action)
        return action

    def adapt(self, direction: Vector) -> None:
        _adapt(self._network, direction)

    def revert(self) -> None:
        self.weights[:] = self._identity
        self._network["jacobians"] = 0.0

    def weight_change(self) -> float:
        return _distance_from_identity(self._network)


@kernel
def _three_dots(rows: Vector, vector: Vector) -> tuple[float, float, float]:
    """rows @ vector for three rows, whose sums the processor then runs side by side."""
    first = second = third = 0.0
    for j in range(len(vector)):
        first += rows[0, j] * vector[j]
        second += rows[1, j] * vector[j]
        third += rows[2, j] * vector[j]
    return first, second, third


@kernel
def _distance_from_identity(networks: Record) -> float:
    weights, squares = networks[0]["weights"], networks[0]["push"]
    squares[:] = 0.0
    for layer in range(2):
        for i in range(len(squares)):
            diagonal = squares[i] + (weights[layer, i, i] - 1.0) ** 2
            for j in range(len(squares)):
                squares[j] += weights[layer, i, j] ** 2
            squares[i] = diagonal
    total = 0.0
    for j in range(len(squares)):
        total += squares[j]
    return math.sqrt(total)


@kernel
def _back_through_layer(network: Record, layer: int) -> None:
    """From the action's Jacobian at an adaptive layer's output to that at the affine output before it."""
    jacobian, weights, affine = network["jacobians"][layer], network["weights"][layer], network["affine"]
    gain, standard, active = network["norms"][layer, GAIN], network["standard"][layer], network["active"]
    size, count = len(active), 0
    for j in range(size):
        active[count] = j
        count += network["signals"][layer, 1, j] > 0.0
    mean = along = (0.0, 0.0, 0.0)
    for i in range(size):
        first = second = third = 0.0
        if network["signals"][layer, 0, i] > 0.0:
            for place in range(count):
                j = active[place]
                first += jacobian[0, j] * weights[i, j]
                second += jacobian[1, j] * weights[i, j]
                third += jacobian[2, j] * weights[i, j]
            first, second, third, z = first * gain[i], second * gain[i], third * gain[i], standard[i]
            mean = (mean[0] + first, mean[1] + second, mean[2] + third)
            along = (along[0] + first * z, along[1] + second * z, along[2] + third * z)
        affine[0, i], affine[1, i], affine[2, i] = first, second, third
    for k in range(3):
        shift, tilt, scale = mean[k] / size, along[k] / size, network["scales"][layer]
        for i in range(size):
            affine[k, i] = scale * (affine[k, i] - shift - tilt * standard[i])


@kernel
def _act_hybrid(networks: Record, observation: Vector, action: Vector) -> None:
    network = networks[0]
    signals = network["signals"]
    for layer in range(2):
        inputs, matrix = (
            (signals[0, 1], network["second"][:]) if layer else (observation, network["first"][:])
        )
        network["scales"][layer] = block(
            inputs, matrix, network["norms"][layer], network["standard"][layer], signals[layer, 0]
        )
        outputs = signals[layer, 1]
        outputs[:] = 0.0
        accumulate(outputs, signals[layer, 0], network["weights"][layer])
        for j in range(len(outputs)):
            outputs[j] = max(outputs[j], 0.0)
    heads = _three_dots(network["head"][:], signals[1, 1])
    for k in range(3):
        action[k] = math.tanh(network["bias"][k] + heads[k])


@kernel
def _differentiate(networks: Record, action: Vector) -> None:
    """The latest action's Jacobians, at both adaptive layers and at the observation."""
    network = networks[0]
    signals, jacobians, affine = network["signals"], network["jacobians"], network["affine"]
    head, size = network["head"], len(network["second"])
    for k in range(3):
        slope = 1.0 - action[k] ** 2
        for j in range(size):
            jacobians[1, k, j] = slope * head[k, j] if signals[1, 1, j] > 0.0 else 0.0

    _back_through_layer(network, 1)
    for k in range(3):
        jacobians[0, k] = 0.0
        accumulate(jacobians[0, k], affine[k], network["second_transposed"][:])
        for j in range(size):
            jacobians[0, k, j] = jacobians[0, k, j] if signals[0, 1, j] > 0.0 else 0.0
    _back_through_layer(network, 0)
    for k in range(3):
        network["input_jacobian"][k] = 0.0
        accumulate(network["input_jacobian"][k], affine[k], network["first_transposed"][:])


@kernel
def _normalise(network: Record) -> None:
    """Turn `direction` into the one whose plain step, together with the leak, changes the action by it."""
    gram, solution = network["gram"], network["direction"]
    for k in range(3):
        for m in range(k, 3):
            gram[k, m] = _GRAM_DAMPING * (k == m)
    for layer in range(2):
        jacobian, signals = network["jacobians"][layer], network["signals"][layer]
        before, after = _three_dots(jacobian, signals[0]), _three_dots(jacobian, signals[1])
        power = dot(signals[0], signals[0])
        for k in range(3):
            solution[k] += network["leak"] * (after[k] - before[k])
            products = _three_dots(jacobian, jacobian[k])
            for m in range(k, 3):
                gram[k, m] += power * products[m]
    for k in range(3):  # Gaussian elimination on the upper triangle of a positive definite matrix
        for m in range(k + 1, 3):
            factor = gram[k, m] / gram[k, k]
            solution[m] -= factor * solution[k]
            for n in range(m, 3):
                gram[m, n] -= factor * gram[k, n]
    for k in range(2, -1, -1):
        for m in range(k + 1, 3):
            solution[k] -= gram[k, m] * solution[m]
        solution[k] /= gram[k, k]


@kernel
def _adapt(networks: Record, direction: Vector) -> None:
    network = networks[0]
    weights, push, leak = network["weights"], network["push"], network["leak"]
    for k in range(3):
        network["direction"][k] = direction[k]
    if network["normalised"]:
        _normalise(network)
    for layer in range(2):
        push[:] = 0.0
        accumulate(push[:], network["direction"][:], network["jacobians"][layer])
        for i in range(len(push)):
            factor = network["signals"][layer, 0, i]
            if factor == 0.0 and leak == 0.0:
                continue
            for j in range(len(push)):
                weights[layer, i, j] = (1.0 - leak) * weights[layer, i, j] + factor * push[j]
            weights[layer, i, i] += leak
