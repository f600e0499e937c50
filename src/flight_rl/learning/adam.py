"""Adam on flat buffers, through PyTorch's functional form.

The first use of the class `torch.optim.Adam` imports the compiler stack, which outlasts a short training.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.optim.adam import adam


class Adam:
    """Adam (Kingma and Ba, 2015) with betas 0.9 and 0.999, updating `values` in place from `gradients`."""

    def __init__(self, values: Sequence[Tensor], gradients: Sequence[Tensor], epsilon: float = 1e-7) -> None:
        self._values = list(values)
        self._gradients = list(gradients)
        self._epsilon = epsilon
        self._means = [torch.zeros_like(value) for value in values]
        self._squares = [torch.zeros_like(value) for value in values]
        self._steps = torch.zeros(())

    def step(self, learning_rate: float) -> None:
        """Take one step along the present gradients."""
        adam(
            self._values,
            self._gradients,
            self._means,
            self._squares,
            [],
            [self._steps.clone() for _ in self._values],  # it counts each tensor's steps apart
            fused=True,
            lr=learning_rate,
            beta1=0.9,
            beta2=0.999,
            weight_decay=0.0,
            eps=self._epsilon,
            amsgrad=False,
            maximize=False,
        )
        self._steps.add_(1)

    def state(self) -> dict[str, Tensor]:
        """The optimiser's own tensors, not copies: writing to them restores it."""
        return {
            "steps": self._steps,
            **{f"mean{index}": mean for index, mean in enumerate(self._means)},
            **{f"square{index}": square for index, square in enumerate(self._squares)},
        }
