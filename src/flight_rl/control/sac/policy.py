"""SAC's deterministic policy in flight.

    input -> block 1 -> block 2 -> mean head -> tanh

A block is affine -> LayerNorm -> ReLU. The kernels fix the order of every sum, so their results do not depend
on the processor's vector width.
"""

import math

import numpy as np

from flight_rl.control.interface import Vector
from flight_rl.control.signals import Record, pack
from flight_rl.control.weights import Arrays, take
from flight_rl.kernels import kernel

_LAYER_NORM_EPSILON = 1e-12
BIAS, GAIN, OFFSET = range(3)

Signs = tuple[int, ...]


class Actor:
    """The frozen policy, for a batch of observations.

    With `mirrors`, signs of the observations and of the actions, it is averaged with its mirror image.
    """

    def __init__(
        self, arrays: Arrays, inputs: int, actions: int, mirrors: tuple[Signs, Signs] | None = None
    ) -> None:
        first = take(arrays, "w1", None, inputs)
        self.hidden = hidden = len(first)
        norms = [
            [take(arrays, f"{name}{layer}", hidden) for name in ("b", "gain", "offset")] for layer in (1, 2)
        ]
        self.layers = {
            "first": first.T,
            "second": take(arrays, "w2", hidden, hidden).T,
            "norms": np.array(norms),
            "head": take(arrays, "w3", actions, hidden),
            "bias": take(arrays, "b3", actions),
        }
        observation_signs, action_signs = mirrors or ((1,) * inputs, (1,) * actions)
        self._actions = actions
        self._network = pack(
            **self.layers,
            observation_signs=np.array(observation_signs, float),
            action_signs=np.array(action_signs, float),
            images=np.array(1 if mirrors is None else 2),
            seen=np.zeros(inputs),
            signals=np.zeros((3, hidden)),
        )

    def act(self, observations: Vector) -> Vector:
        """Actions in [-1, 1], a row for each row of `observations`."""
        actions = np.empty((len(observations), self._actions))
        _act(self._network, observations, actions)
        return actions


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


@kernel
def block(inputs: Vector, matrix: Vector, norm: Vector, standard: Vector, outputs: Vector) -> float:
    """Fills `standard` (before gain and offset) and `outputs`; returns one over LayerNorm's deviation."""
    size = len(standard)
    for j in range(size):
        standard[j] = norm[BIAS, j]
    accumulate(standard, inputs, matrix)
    total = 0.0
    for j in range(size):
        total += standard[j]
    for j in range(size):
        standard[j] -= total / size
    scale = 1.0 / math.sqrt(dot(standard, standard) / size + _LAYER_NORM_EPSILON)
    for j in range(size):
        standard[j] *= scale
        outputs[j] = max(standard[j] * norm[GAIN, j] + norm[OFFSET, j], 0.0)
    return scale


@kernel
def _act(networks: Record, observations: Vector, actions: Vector) -> None:
    network = networks[0]
    head, bias, norms, signals = network["head"], network["bias"], network["norms"], network["signals"]
    seen = network["seen"]
    for row in range(len(observations)):
        for is_mirrored in range(network["images"]):
            for i in range(len(seen)):
                seen[i] = observations[row, i] * (network["observation_signs"][i] if is_mirrored else 1.0)
            block(seen[:], network["first"][:], norms[0], signals[0], signals[1])
            block(signals[1], network["second"][:], norms[1], signals[0], signals[2])
            for k in range(len(head)):
                action = math.tanh(bias[k] + dot(head[k], signals[2]))
                if is_mirrored:
                    action = (actions[row, k] + network["action_signs"][k] * action) / 2.0
                actions[row, k] = action
