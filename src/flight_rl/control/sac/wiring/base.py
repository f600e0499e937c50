"""How a policy is wired to the aircraft: what it observes, what it is rewarded for, what its actions mean.

A wiring serves a batch of aircraft, so training and flight run the same code. Readings are (n, 12);
references are (n, 4), with the columns `REFERENCE_*`.
"""

import struct
from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flight_rl.airframe import Airframe, default_airframe
from flight_rl.control.interface import AIRSPEED, ALTITUDE, MODEL_STATES, STATES, SURFACES, Reference, Vector
from flight_rl.errors import InputError

REFERENCE_ALTITUDE, REFERENCE_ROLL, REFERENCE_SIDESLIP, REFERENCE_PITCH = range(4)
REFERENCE_COLUMNS = 4
_ROW = struct.Struct(f"{REFERENCE_COLUMNS}d")  # which fills a row in a third of NumPy's time

LARGEST_OBSERVATION = 100.0
"""The bound of the Gymnasium environments' observations."""

Mask = NDArray[np.bool_]
Observations = NDArray[np.float32]


def reference_row(reference: Reference) -> Vector:
    """One aircraft's references as a wiring takes them, (1, 4). An absent pitch is 0."""
    row = np.empty((1, REFERENCE_COLUMNS))
    altitude, roll, sideslip, pitch, _, _ = reference
    _ROW.pack_into(row, 0, altitude, roll, sideslip, pitch or 0.0)  # type: ignore[arg-type]
    return row


def bounded(observations: Vector) -> Observations:
    """A wiring's observations as the Gymnasium environments give them."""
    return np.clip(observations, -LARGEST_OBSERVATION, LARGEST_OBSERVATION).astype(np.float32)


class Objective(NamedTuple):
    """What IDHP needs to know of one step, as derivatives with respect to the incremental model's state x."""

    critic_input: Vector
    reward_gradient: Vector  # dr/dx
    observation_jacobian: Vector  # d observation / dx


class Wiring(ABC):
    """One loop's observation, reward and action; the altitude loop's, unless it is an `AttitudeWiring`.

    Whatever it keeps between steps belongs in `memory`, which has a row an aircraft and starts at zero.
    """

    observation_size: ClassVar[int]
    action_size: ClassVar[int] = 1
    family: ClassVar[str] = "paper"  # the built-in wiring whose episodes and other loop go with this one
    estimated: ClassVar[bool] = False  # whether it observes the estimator's present state, not the readings
    memory_type: ClassVar[np.dtype[Any]] = np.dtype(float)

    def __init__(self, count: int = 1, airframe: Airframe | None = None) -> None:
        self.airframe = airframe or default_airframe()
        self.memory = np.zeros(count, self.memory_type)

    @property
    def observation_mirror(self) -> tuple[int, ...]:
        """With `action_mirror`, signs under which the task is symmetric. By default it has no symmetry."""
        return (1,) * self.observation_size

    @property
    def action_mirror(self) -> tuple[int, ...]:
        """See `observation_mirror`."""
        return (1,) * self.action_size

    def reset(self, mask: Mask | slice = slice(None)) -> None:
        """Start a new flight for these aircraft."""
        self.memory[mask] = 0

    def slow_down(self, slowness: Vector) -> None:  # noqa: B027
        """Learn that the surfaces act exp(slowness) times slower than usual. Ignored by default."""

    @abstractmethod
    def observe(self, readings: Vector, references: Vector) -> Vector:
        """The policy's inputs. It is called once a step, and must not change its arguments."""

    @abstractmethod
    def act(self, actions: Vector) -> Vector:
        """Commands (n, 3) or pitch references (n,) in rad, for actions in [-1, 1]. Call it once a step."""

    @abstractmethod
    def reward(self, observations: Vector, actions: Vector) -> Vector:
        """SAC's reward for actions (n, a) that led to these observations, which are (steps, n, o)."""

    @classmethod
    def check(cls) -> None:
        """Try a user's class on level flight, and name the first thing that it lacks or gives misshapen."""
        missing = sorted(cls.__abstractmethods__) + ["observation_size"] * (
            not hasattr(cls, "observation_size")
        )
        if missing:
            raise InputError(f"{cls.__name__} lacks {', '.join(missing)}; define them")
        steps, count = 5, 2
        wiring = cls(count)
        readings, references = wiring._level_flight()
        actions = np.zeros((count, cls.action_size))
        commands = (count, len(SURFACES)) if isinstance(wiring, AttitudeWiring) else (count,)

        def expect(name: str, value: ArrayLike, *shape: int) -> None:
            if np.shape(value) != shape:
                raise InputError(
                    f"{cls.__name__}.{name} gives the shape {np.shape(value)} for {count} aircraft; "
                    f"make it {shape}"
                )

        size = cls.observation_size
        expect("observe", wiring.observe(readings, references), count, size)
        expect("act", wiring.act(actions), *commands)
        expect("reward", wiring.reward(np.zeros((steps, count, size)), actions), steps, count)
        expect("observation_mirror", wiring.observation_mirror, size)
        expect("action_mirror", wiring.action_mirror, cls.action_size)
        if -1 in wiring.action_mirror and -1 not in wiring.observation_mirror:
            raise InputError(f"{cls.__name__} has an action_mirror; give it an observation_mirror too")

    def _level_flight(self) -> tuple[Vector, Vector]:
        """What `observe` is given at the cruise condition."""
        count = len(self.memory)
        readings, references = np.zeros((count, len(STATES))), np.zeros((count, REFERENCE_COLUMNS))
        readings[:, AIRSPEED] = self.airframe.airspeed
        readings[:, ALTITUDE] = references[:, REFERENCE_ALTITUDE] = self.airframe.altitude
        if self.estimated:
            from flight_rl.control.estimation.estimator import Estimator  # imports numba

            readings = Estimator(count).update(readings, np.zeros((count, len(SURFACES))))
        return readings, references


class AttitudeWiring(Wiring):
    """The inner loop's wiring. With `objective` and the three attributes below, IDHP can adapt its policy."""

    action_size = len(SURFACES)
    action_scale: Vector  # rad per unit of action
    critic_input_size: ClassVar[int]
    error_jacobian: ClassVar[Vector]  # d (the errors that IDHP's reward squares) / dx, for `normalised_step`

    def objective(self, reading: Vector, observation: Vector) -> Objective:
        """IDHP's view of one aircraft's step. It stays valid through one more call."""
        raise NotImplementedError

    @classmethod
    def check_adaptable(cls, normalised_step: bool) -> None:
        """Refuse a user's class that does not give IDHP its derivatives, or gives them misshapen."""
        wiring, remedy = cls(), "or set controller.adaptation to null"
        needed = ["action_scale", "critic_input_size"] + ["error_jacobian"] * normalised_step
        missing = [name for name in needed if not hasattr(wiring, name)]
        if missing := missing + ["objective"] * (cls.objective is AttitudeWiring.objective):
            raise InputError(f"{cls.__name__} gives IDHP no {', '.join(missing)}; define them, {remedy}")
        readings, references = wiring._level_flight()
        found = tuple(map(np.shape, wiring.objective(readings[0], wiring.observe(readings, references)[0])))
        states = len(MODEL_STATES)
        shapes = ((cls.critic_input_size,), (states,), (cls.observation_size, states))
        if found != shapes:
            raise InputError(
                f"{cls.__name__}.objective gives the shapes {found}; make them {shapes}, {remedy}"
            )
