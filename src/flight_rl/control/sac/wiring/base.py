"""How a policy is wired to the aircraft: what it observes, what it is rewarded for, what its actions mean.

A wiring serves a batch of aircraft, so training and flight run the same code. Readings are (n, 12);
references are (n, 4), with the columns `REFERENCE_*`.
"""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from flight_rl.airframe import Airframe, default_airframe
from flight_rl.control.interface import Reference, Vector

REFERENCE_ALTITUDE, REFERENCE_ROLL, REFERENCE_SIDESLIP, REFERENCE_PITCH = range(4)

Mask = NDArray[np.bool_]


def reference_row(reference: Reference) -> Vector:
    """One aircraft's references as a wiring takes them, (1, 4). An absent pitch is 0."""
    return np.array(((reference.altitude, reference.roll, reference.sideslip, reference.pitch or 0.0),))


class Objective(NamedTuple):
    """What IDHP needs to know of one step, as derivatives with respect to the incremental model's state x."""

    critic_input: Vector
    reward_gradient: Vector  # dr/dx
    observation_jacobian: Vector  # d observation / dx


class Wiring(ABC):
    """One loop's observation, reward and action."""

    observation_size: ClassVar[int]
    action_size: ClassVar[int]
    observation_mirror: ClassVar[tuple[int, ...]]  # signs under which the task is symmetric
    action_mirror: ClassVar[tuple[int, ...]]
    memory_type: ClassVar[np.dtype[Any]] = np.dtype(float)  # what it keeps of one aircraft between steps

    def __init__(self, count: int = 1, airframe: Airframe | None = None) -> None:
        self.airframe = airframe or default_airframe()
        self.memory = np.zeros(count, self.memory_type)

    def reset(self, mask: Mask | slice = slice(None)) -> None:
        """Start a new flight for these aircraft."""
        self.memory[mask] = 0

    def slow_down(self, slowness: Vector) -> None:  # noqa: B027
        """Learn that the surfaces act exp(slowness) times slower than usual. Ignored by default."""

    @abstractmethod
    def observe(self, readings: Vector, references: Vector) -> Vector:
        """The policy's inputs. Call it once a step."""

    @abstractmethod
    def act(self, actions: Vector) -> Vector:
        """Commands (n, 3) or pitch references (n,) in rad, for actions in [-1, 1]. Call it once a step."""

    @abstractmethod
    def reward(self, observations: Vector, actions: Vector) -> Vector:
        """SAC's reward for actions that led to these observations, which may have more leading axes."""


class AttitudeWiring(Wiring):
    """The inner loop's wiring, which also tells IDHP what to minimise."""

    action_size = 3
    action_mirror = (1, -1, -1)
    action_scale: Vector  # rad per unit of action
    critic_input_size: ClassVar[int]
    error_jacobian: ClassVar[Vector]  # d (the errors that IDHP's reward squares) / dx

    @abstractmethod
    def objective(self, reading: Vector, observation: Vector) -> Objective:
        """IDHP's view of one aircraft's step. It stays valid through one more call."""
