"""Multilayer perceptrons with an explicit backward pass, stored in flat parameter buffers.

At this project's sizes (two layers of 64 units, batches of 128) autograd's bookkeeping costs more than the
arithmetic. These networks call the kernels that autograd would, and write gradients straight into one
buffer, so that an optimiser step or a target update is a single operation.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import torch
from torch import Tensor

_layer_norm_backward = torch.ops.aten.native_layer_norm_backward.default
_relu_backward = torch.ops.aten.threshold_backward.default


@dataclass(frozen=True)
class Architecture:
    """Hidden blocks of affine, LayerNorm and ReLU, then an affine output.

    Attributes:
        sizes: Widths of the input, each hidden layer and the output.
        norm_epsilon: LayerNorm's epsilon, or None for blocks without LayerNorm.
    """

    sizes: tuple[int, ...]
    norm_epsilon: float | None = None

    def shapes(self) -> dict[str, tuple[int, ...]]:
        """Shape of each parameter: `w1` (outputs x inputs), `b1`, `gain1`, `offset1`, `w2` and so on."""
        shapes: dict[str, tuple[int, ...]] = {}
        for number, (inputs, outputs) in enumerate(pairwise(self.sizes), start=1):
            shapes[f"w{number}"] = (outputs, inputs)
            shapes[f"b{number}"] = (outputs,)
            if self.norm_epsilon is not None and number < len(self.sizes) - 1:
                shapes[f"gain{number}"] = shapes[f"offset{number}"] = (outputs,)
        return shapes

    @property
    def size(self) -> int:
        """Number of parameters."""
        return sum(math.prod(shape) for shape in self.shapes().values())

    def views(self, flat: Tensor) -> dict[str, Tensor]:
        """Each parameter by name, sharing memory with a flat buffer of `size` numbers."""
        shapes = self.shapes()
        pieces = flat.split_with_sizes([math.prod(shape) for shape in shapes.values()])
        return {
            name: _shaped(piece, shape) for (name, shape), piece in zip(shapes.items(), pieces, strict=True)
        }


def _shaped(piece: Tensor, shape: tuple[int, ...]) -> Tensor:
    """A matrix lies along its longer side, where products with it are up to three times as fast."""
    return piece.view(shape[::-1]).t() if shape[0] > shape[-1] else piece.view(shape)


LayerRecord = tuple[Tensor, Tensor, list[Tensor]]
"""What a layer's backward pass needs: its inputs, its affine map's outputs, and LayerNorm's statistics."""

Tape = list[LayerRecord]


class _Layer:
    """An affine map, followed by LayerNorm where the layer has a gain."""

    def __init__(self, network: "Mlp", number: int) -> None:
        parameters, gradients = network.parameters, network.gradients
        self.weight, self.weight_gradient = parameters[f"w{number}"], gradients[f"w{number}"]
        self.bias, self.bias_gradient = parameters[f"b{number}"], gradients[f"b{number}"]
        self.transposed = self.weight.t()
        self.width = (len(self.bias),)
        self.epsilon = network.architecture.norm_epsilon if f"gain{number}" in parameters else None
        if self.epsilon is not None:
            self.gain, self.gain_gradient = parameters[f"gain{number}"], gradients[f"gain{number}"]
            self.offset, self.offset_gradient = parameters[f"offset{number}"], gradients[f"offset{number}"]

    def forward(self, inputs: Tensor, tape: Tape) -> Tensor:
        outputs = affine = torch.addmm(self.bias, inputs, self.transposed)
        statistics: list[Tensor] = []
        if self.epsilon is not None:
            outputs, *statistics = torch.native_layer_norm(
                affine, self.width, self.gain, self.offset, self.epsilon
            )
        tape.append((inputs, affine, statistics))
        return outputs

    def backward(self, record: LayerRecord, gradient: Tensor, store: bool) -> Tensor:
        """The gradient at the affine map's output. With `store`, also write the parameters' gradients."""
        inputs, affine, statistics = record
        if self.epsilon is not None:
            wanted = (True, store, store)
            gradient, gain_gradient, offset_gradient = _layer_norm_backward(
                gradient, affine, self.width, *statistics, self.gain, self.offset, wanted
            )
            if store:
                self.gain_gradient.copy_(gain_gradient)
                self.offset_gradient.copy_(offset_gradient)
        if store:
            torch.mm(gradient.t(), inputs, out=self.weight_gradient)
            torch.sum(gradient, 0, out=self.bias_gradient)
        return gradient


class Mlp:
    """A network over batches of rows, whose parameters and gradients are views of flat buffers."""

    def __init__(self, architecture: Architecture, values: Tensor, gradients: Tensor) -> None:
        self.architecture = architecture
        self.parameters = architecture.views(values)
        self.gradients = architecture.views(gradients)
        self._layers = [_Layer(self, number) for number in range(1, len(architecture.sizes))]

    def initialise(self, generator: torch.Generator) -> None:
        """Draw Glorot-uniform weights, with unit gains and zero biases and offsets."""
        for name, parameter in self.parameters.items():
            if parameter.ndim == 2:
                bound = math.sqrt(6.0 / sum(parameter.shape))
                parameter.copy_(torch.empty(parameter.shape).uniform_(-bound, bound, generator=generator))
            else:
                parameter.fill_(1.0 if name.startswith("gain") else 0.0)

    def __call__(self, inputs: Tensor) -> Tensor:
        """The outputs, one row for each row of inputs."""
        return self.forward(inputs)[0]

    def forward(self, inputs: Tensor) -> tuple[Tensor, Tape]:
        """The outputs, and the tape that a backward pass needs."""
        tape: Tape = []
        for layer in self._layers[:-1]:
            inputs = layer.forward(inputs, tape).relu_()
        return self._layers[-1].forward(inputs, tape), tape

    def backward(self, tape: Tape, output_gradient: Tensor) -> None:
        """Overwrite `gradients` with a loss's gradient, given its gradient at the outputs."""
        self._propagate(tape, output_gradient, store=True)

    def input_gradient(self, tape: Tape, output_gradient: Tensor) -> Tensor:
        """A loss's gradient at the inputs, given that at the outputs. `gradients` stays as it is."""
        return torch.mm(self._propagate(tape, output_gradient, store=False), self._layers[0].weight)

    def _propagate(self, tape: Tape, gradient: Tensor, store: bool) -> Tensor:
        for layer, record in zip(self._layers[:0:-1], tape[:0:-1], strict=True):
            gradient = torch.mm(layer.backward(record, gradient, store), layer.weight)
            gradient = _relu_backward(gradient, record[0], 0)
        return self._layers[0].backward(tape[0], gradient, store)


class Networks:
    """Several networks in one flat buffer, which one optimiser step or one `lerp_` updates together."""

    def __init__(
        self,
        architectures: Sequence[Architecture],
        generator: torch.Generator | None = None,
        dtype: torch.dtype = torch.float32,
    ) -> None:
        """Without a generator the parameters start at zero."""
        self._architectures = architectures
        self.values = torch.zeros(sum(architecture.size for architecture in architectures), dtype=dtype)
        self.gradients = torch.zeros_like(self.values)
        self.members = self.members_on(self.values)
        if generator is not None:
            for member in self.members:
                member.initialise(generator)

    def members_on(self, values: Tensor) -> list[Mlp]:
        """The networks with their parameters in `values`. Autograd records them if it requires grad."""
        sizes = [architecture.size for architecture in self._architectures]
        pieces = values.split_with_sizes(sizes), self.gradients.split_with_sizes(sizes)
        return [Mlp(*parts) for parts in zip(self._architectures, *pieces, strict=True)]

    def copy(self) -> "Networks":
        """Independent networks with the same parameters, such as target networks."""
        twin = Networks(self._architectures, dtype=self.values.dtype)
        twin.values.copy_(self.values)
        return twin

    def follow(self, leader: "Networks", rate: float) -> None:
        """Polyak averaging: w <- w + rate (w_leader - w)."""
        self.values.lerp_(leader.values, rate)
