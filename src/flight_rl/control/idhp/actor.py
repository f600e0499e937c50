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

    def act(self, observation: Vector) -> Vector:
        """The action in [-1, 1] for one observation."""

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
        first, second, norms, head, bias = frozen.layers
        self._normalised, self._leak = normalised, leak
        self._identity = np.array([np.eye(frozen.hidden)] * 2)
        self._network = pack(
            first=first,
            second=second,
            second_transposed=second.T,
            norms=norms,
            head=head,
            weights=self._identity,
            signals=np.zeros((2, 2, frozen.hidden)),  # each adaptive layer's input and rectified output
            jacobians=np.zeros((2, len(head), frozen.hidden)),
            input_jacobian=np.zeros((len(head), len(first))),
            bias=bias,
        )
        self.weights: Vector = self._network["weights"][0]
        self.input_jacobian: Vector = self._network["input_jacobian"][0]

    def act(self, observation: Vector) -> Vector:
        return _act_hybrid(self._network, observation)

    def adapt(self, direction: Vector) -> None:
        _adapt(self._network, direction, self._normalised, self._leak)

    def revert(self) -> None:
        self.weights[:] = self._identity
        self._network["jacobians"] = 0.0

    def weight_change(self) -> float:
        size = self.weights.shape[-1]
        return _distance(self.weights.reshape(-1, size), self._identity.reshape(-1, size))


@kernel(inline="always")
def _three_dots(rows: Vector, matrix: Vector, row: int) -> tuple[float, float, float]:
    """rows @ matrix[row] for three rows, whose sums the processor then runs side by side."""
    first = second = third = 0.0
    for j in range(rows.shape[1]):
        first += rows[0, j] * matrix[row, j]
        second += rows[1, j] * matrix[row, j]
        third += rows[2, j] * matrix[row, j]
    return first, second, third


@kernel
def _distance(left: Vector, right: Vector) -> float:
    """The Euclidean distance between two matrices."""
    squares = np.zeros(left.shape[1])
    for i in range(len(left)):
        for j in range(len(squares)):
            squares[j] += (left[i, j] - right[i, j]) ** 2
    return math.sqrt(squares.sum())


@kernel(error_model="numpy")
def _back_through_layer(
    jacobian: Vector,
    layer: Vector,
    inputs: Vector,
    gain: Vector,
    standard: Vector,
    scale: float,
    result: Vector,
) -> None:
    """From the actions' Jacobian at an adaptive layer's output to that at the affine output before it."""
    size = len(inputs)
    mean = along = (0.0, 0.0, 0.0)
    for i in range(size):
        first = second = third = 0.0
        if inputs[i] > 0.0:
            first, second, third = _three_dots(jacobian, layer, i)
            first, second, third, z = first * gain[i], second * gain[i], third * gain[i], standard[i]
            mean = (mean[0] + first, mean[1] + second, mean[2] + third)
            along = (along[0] + first * z, along[1] + second * z, along[2] + third * z)
        result[0, i], result[1, i], result[2, i] = first, second, third
    for k in range(3):
        shift, tilt = mean[k] / size, along[k] / size
        for i in range(size):
            result[k, i] = scale * (result[k, i] - shift - tilt * standard[i])


@kernel
def _act_hybrid(network: Record, observation: Vector) -> Vector:
    record = network[0]
    first, second, norms, head = record["first"], record["second"], record["norms"], record["head"]
    weights, signals, jacobians = record["weights"], record["signals"], record["jacobians"]
    input_jacobian = record["input_jacobian"]
    size = len(second)
    standard, scales = np.empty((2, size)), np.empty(2)
    for layer in range(2):
        inputs, matrix = (observation, first[:]) if layer == 0 else (signals[0, 1], second[:])
        scales[layer] = block(inputs, matrix, norms[layer], standard[layer], signals[layer, 0])
        outputs = signals[layer, 1]
        outputs[:] = 0.0
        accumulate(outputs, signals[layer, 0], weights[layer])
        for j in range(size):
            outputs[j] = max(outputs[j], 0.0)

    action, heads = np.empty(3), _three_dots(head, signals[1], 1)
    for k in range(3):
        action[k] = math.tanh(record["bias"][k] + heads[k])
        slope = 1.0 - action[k] ** 2
        for j in range(size):
            jacobians[1, k, j] = slope * head[k, j] if signals[1, 1, j] > 0.0 else 0.0

    affine = np.empty((3, size))
    _back_through_layer(
        jacobians[1], weights[1], signals[1, 0], norms[1, GAIN], standard[1], scales[1], affine
    )
    jacobians[0] = 0.0
    for k in range(3):
        accumulate(jacobians[0, k], affine[k], record["second_transposed"])
        for j in range(size):
            if signals[0, 1, j] <= 0.0:
                jacobians[0, k, j] = 0.0
    _back_through_layer(
        jacobians[0], weights[0], signals[0, 0], norms[0, GAIN], standard[0], scales[0], affine
    )
    for i in range(len(first)):
        input_jacobian[0, i], input_jacobian[1, i], input_jacobian[2, i] = _three_dots(affine, first, i)
    return action


@kernel(error_model="numpy")
def _normalise(signals: Vector, jacobians: Vector, change: Vector, leak: float) -> Vector:
    """The direction whose plain step, together with the leak, changes the action by `change`."""
    gram, solution = _GRAM_DAMPING * np.eye(3), change.copy()
    for layer in range(2):
        jacobian, power = jacobians[layer], dot(signals[layer, 0], signals[layer, 0])
        before, after = _three_dots(jacobian, signals[layer], 0), _three_dots(jacobian, signals[layer], 1)
        for k in range(3):
            solution[k] += leak * (after[k] - before[k])
            products = _three_dots(jacobian, jacobian, k)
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
    return solution


@kernel
def _adapt(network: Record, direction: Vector, normalised: bool, leak: float) -> None:
    weights, signals, jacobians = network[0]["weights"], network[0]["signals"], network[0]["jacobians"]
    if normalised:
        direction = _normalise(signals, jacobians, direction, leak)
    size = weights.shape[1]
    for layer in range(2):
        push = np.zeros(size)
        accumulate(push, direction, jacobians[layer])
        for i in range(size):
            factor = signals[layer, 0, i]
            if factor == 0.0 and leak == 0.0:
                continue
            for j in range(size):
                weights[layer, i, j] = (1.0 - leak) * weights[layer, i, j] + factor * push[j]
            weights[layer, i, i] += leak
