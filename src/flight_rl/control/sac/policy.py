"""SAC's deterministic policy in flight.

    input -> block 1 -> block 2 -> mean head -> tanh

A block is affine -> LayerNorm -> ReLU. The kernels fix the order of every sum, so their results do not depend
on the processor's vector width.
"""

import math

import numpy as np

from flight_rl.control.interface import Vector
from flight_rl.control.weights import Arrays, take
from flight_rl.kernels import kernel

_LAYER_NORM_EPSILON = 1e-12
BIAS, GAIN, OFFSET = range(3)


class Actor:
    """The frozen policy, for a batch of observations."""

    def __init__(self, arrays: Arrays, inputs: int, actions: int) -> None:
        first = take(arrays, "w1", None, inputs)
        self.hidden = hidden = len(first)
        norms = [
            [take(arrays, f"{name}{layer}", hidden) for name in ("b", "gain", "offset")] for layer in (1, 2)
        ]
        self.layers = (
            first.T.copy(),
            take(arrays, "w2", hidden, hidden).T.copy(),
            np.array(norms),
            take(arrays, "w3", actions, hidden),
            take(arrays, "b3", actions),
        )

    def act(self, observations: Vector) -> Vector:
        """Actions in [-1, 1], a row for each row of `observations`."""
        return _act(*self.layers, observations)

    def act_symmetrically(
        self, observation: Vector, observation_signs: Vector, action_signs: Vector
    ) -> Vector:
        """For one row, the mean of the action and of the mirrored action at the mirrored observation."""
        return _act_symmetrically(*self.layers, observation, observation_signs, action_signs)


@kernel
def accumulate(total: Vector, vector: Vector, matrix: Vector) -> None:
    """total += vector @ matrix, skipping the zeros that ReLU leaves, and in passes of four rows."""
    a = b = c = waiting = 0
    for i in range(len(vector)):
        if vector[i] == 0.0:
            continue
        if waiting < 3:
            a, b, c, waiting = b, c, i, waiting + 1
            continue
        u, v, w, x, waiting = vector[a], vector[b], vector[c], vector[i], 0
        for j in range(len(total)):
            total[j] = total[j] + u * matrix[a, j] + v * matrix[b, j] + w * matrix[c, j] + x * matrix[i, j]
    for place in range(3 - waiting, 3):
        i = (a, b, c)[place]
        factor = vector[i]
        for j in range(len(total)):
            total[j] += factor * matrix[i, j]


@kernel
def dot(left: Vector, right: Vector) -> float:
    total = 0.0
    for i in range(len(left)):
        total += left[i] * right[i]
    return total


@kernel(error_model="numpy")
def block(inputs: Vector, matrix: Vector, norm: Vector, standard: Vector, outputs: Vector) -> float:
    """Fills `standard` (before gain and offset) and `outputs`; returns one over LayerNorm's deviation."""
    size = len(standard)
    for j in range(size):
        standard[j] = norm[BIAS, j]
    accumulate(standard, inputs, matrix)
    mean = standard.sum() / size
    for j in range(size):
        standard[j] -= mean
    scale = 1.0 / math.sqrt(dot(standard, standard) / size + _LAYER_NORM_EPSILON)
    for j in range(size):
        standard[j] *= scale
        outputs[j] = max(standard[j] * norm[GAIN, j] + norm[OFFSET, j], 0.0)
    return scale


@kernel
def _act(
    first: Vector, second: Vector, norms: Vector, head: Vector, bias: Vector, observations: Vector
) -> Vector:
    actions = np.empty((len(observations), len(head)))
    scratch = np.empty((3, len(second)))
    for row in range(len(observations)):
        block(observations[row], first, norms[0], scratch[0], scratch[1])
        block(scratch[1], second, norms[1], scratch[0], scratch[2])
        for k in range(len(head)):
            actions[row, k] = math.tanh(bias[k] + dot(head[k], scratch[2]))
    return actions


@kernel
def _act_symmetrically(
    first: Vector,
    second: Vector,
    norms: Vector,
    head: Vector,
    bias: Vector,
    observation: Vector,
    observation_signs: Vector,
    action_signs: Vector,
) -> Vector:
    both = np.empty((2, len(first)))
    for i in range(len(first)):
        both[0, i], both[1, i] = observation[0, i], observation[0, i] * observation_signs[i]
    actions = _act(first, second, norms, head, bias, both)
    for k in range(len(head)):
        actions[0, k] = (actions[0, k] + action_signs[k] * actions[1, k]) / 2.0
    return actions[:1]
