"""What PhIHP is told about a plant before it has seen any data."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


class Prior(ABC):
    """Approximate physics and the known reward of one task.

    Every array has a row a quantity and a column a rollout. Methods keep their arguments' precision, which
    is double in fitting and single in imagination and planning. Actions lie in [-1, 1].

    Attributes:
        dt: Seconds of one model step.
        action_size: Number of actions.
        driven: The rows of the state that `accelerations` gives the time derivatives of.
        parameters: First guesses of the trainable physical parameters, by name. Each moves on the scale of
            its guess, or of 1 if that is zero.
        mirror: For a task with a symmetry, the signs that turn an observation and an action into their
            mirror images. TD3 then learns from both.
    """

    dt: float
    action_size: int
    driven: Sequence[int]
    parameters: Mapping[str, float]
    mirror: tuple[Sequence[int], Sequence[int]] | None = None

    @abstractmethod
    def accelerations(self, state: Array, action: Array, parameters: Sequence[float]) -> Array:
        """The analytic part F_p of the driven rows' time derivatives, as a new array."""

    @abstractmethod
    def advance(self, state: Array, action: Array, accelerations: Array) -> Array:
        """The state one step later: the integrator and the kinematics, which need no learning."""

    @abstractmethod
    def reward(self, state: Array, action: Array, next_state: Array) -> Array:
        """The reward of one step."""

    @abstractmethod
    def observe(self, state: Array) -> Array:
        """What the policy and the Q-function see, each row of order one."""

    def residual_inputs(self, state: Array, action: Array) -> Array:
        """What the residual network sees, each row of order one."""
        return np.concatenate([self.observe(state), action])

    def with_step(self, dt: float) -> "Prior":
        """The same prior with a step of `dt` seconds."""
        other = copy.copy(self)
        other.dt = dt
        return other

    def ended(self, state: Array) -> NDArray[np.bool_] | None:
        """Which rollouts end in this state, or None for a task that only times out."""
        return None
