"""What lies between an agent and its fleet at 100 Hz: references, estimator, wirings and any inner loop."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import cast

import numpy as np

from flight_rl.control.interface import AIRSPEED, PITCH_REFERENCE_LIMIT, SURFACES, Vector
from flight_rl.control.registry import weights_path
from flight_rl.control.sac.wiring import SHIPPED_LOOPS, WiringPair, wirings
from flight_rl.control.sac.wiring.base import REFERENCE_COLUMNS, REFERENCE_PITCH, Mask, Wiring
from flight_rl.control.weights import Arrays, load_weights
from flight_rl.errors import InputError
from flight_rl.learning.fleets import Fleet
from flight_rl.learning.tasks import ALTITUDE_TASKS, ATTITUDE_TASKS, EPISODE_STEPS, Task


class TaskLoop(ABC):
    """A fleet that flies a task's episodes under an agent's `wiring`. `steps` counts each one's 0.01 s."""

    def __init__(self, fleet: Fleet, used: Sequence[type[Wiring]], task: Task, evaluation: bool) -> None:
        """`used` are the wirings that observe, the agent's first."""
        count, airframe = len(fleet.states), fleet.airframe
        self.fleet, self.wiring = fleet, used[0](count, airframe)
        self.steps = np.zeros(count, np.intp)
        self._task, self._evaluation = task, evaluation
        self._rows = np.arange(count)
        self._tables = np.zeros((count, EPISODE_STEPS + 1, REFERENCE_COLUMNS))
        self._slowness = np.zeros((count, len(SURFACES)))
        self._readings = self._estimates = np.zeros_like(fleet.states)
        self._travel = np.array([airframe.command_low]), np.array([airframe.command_high])
        self._estimator = None
        if any(wiring.estimated for wiring in used):
            from flight_rl.control.estimation.estimator import Estimator  # imports numba

            self._estimator = Estimator(count, airframe)

    @property
    def references(self) -> Vector:
        """Each aircraft's, now."""
        references: Vector = self._tables[self._rows, self.steps]
        return references

    def restart(self, mask: Mask, rng: np.random.Generator) -> Vector:
        """Start the masked aircraft anew, and give their first observations."""
        airframe = self.fleet.airframe
        for row in np.flatnonzero(mask).tolist():
            episode = self.fleet.restart(row, self._task(rng, self._evaluation, airframe), rng)
            self._tables[row], self._slowness[row] = episode.references, episode.slowness
        self.steps[mask] = 0
        self._readings[mask], self._readings[mask, AIRSPEED] = 0.0, airframe.airspeed
        if self._estimator is not None:
            self._estimator.reset(mask)
        self._read(np.tile(airframe.initial_command, (len(mask), 1)), mask)
        # Observing moves a wiring's memory on, so the other aircraft must not take part.
        fresh = type(self.wiring)(int(mask.sum()), airframe)
        observations = fresh.observe(self._inputs(fresh)[mask], self._tables[mask, 0])
        self.wiring.memory[mask] = fresh.memory
        self.wiring.slow_down(self._slowness)
        return observations

    def step(self, actions: Vector, repeat: int, rng: np.random.Generator) -> Vector:
        """Hold the actions for `repeat` steps, and give the observations after each."""
        steps = np.minimum(self.steps + np.arange(repeat + 1)[:, None], EPISODE_STEPS)
        references = self._tables[self._rows, steps]
        seen = np.empty((repeat, len(self.steps), self.wiring.observation_size))
        for index in range(repeat):
            commands = self._commands(actions, references[index])
            self.fleet.step(commands, rng)
            self._read(commands)
            seen[index] = self.wiring.observe(self._inputs(self.wiring), references[index + 1])
        self.steps = steps[-1]
        return seen

    def _read(self, commands: Vector, mask: Mask | None = None) -> None:
        """As in flight, the estimator sees a missing reading, and a wiring without it the sensor's last."""
        readings = self.fleet.readings
        np.copyto(self._readings, readings, where=np.isfinite(readings))
        if self._estimator is not None:
            low, high = self._travel
            self._estimates = self._estimator.update(
                readings, np.minimum(np.maximum(commands, low), high), mask
            )

    def _inputs(self, wiring: Wiring) -> Vector:
        return self._estimates if wiring.estimated else self._readings

    @abstractmethod
    def _commands(self, actions: Vector, references: Vector) -> Vector:
        """The surfaces' commands for one step."""


class AttitudeTaskLoop(TaskLoop):
    """The agent moves the surfaces."""

    def __init__(self, fleet: Fleet, pair: WiringPair, evaluation: bool) -> None:
        _, attitude = pair
        super().__init__(fleet, [attitude], ATTITUDE_TASKS[attitude.family], evaluation)

    def _commands(self, actions: Vector, references: Vector) -> Vector:
        return self.wiring.act(actions)


class AltitudeTaskLoop(TaskLoop):
    """The agent gives the pitch reference of a frozen attitude policy, by default the shipped one."""

    def __init__(self, fleet: Fleet, pair: WiringPair, evaluation: bool, policy: Arrays | None) -> None:
        from flight_rl.control.sac.policy import Actor  # imports numba, which the attitude task does without

        altitude, attitude = pair
        super().__init__(fleet, pair, ALTITUDE_TASKS[altitude.family], evaluation)
        if policy is None:
            if attitude is not wirings(attitude.family)[1]:
                raise InputError(f"no shipped policy has the wiring {attitude.__name__}; give its `policy`")
            policy = load_weights(cast(Path, weights_path(SHIPPED_LOOPS[attitude.family]))).group("attitude")
        self._inner = attitude(len(self.steps), fleet.airframe)
        self._actor = Actor(policy, attitude.observation_size, attitude.action_size)

    def restart(self, mask: Mask, rng: np.random.Generator) -> Vector:
        observations = super().restart(mask, rng)
        self._inner.reset(mask)
        self._inner.slow_down(self._slowness)
        return observations

    def _commands(self, actions: Vector, references: Vector) -> Vector:
        pitch = self.wiring.act(actions)
        references[:, REFERENCE_PITCH] = np.minimum(
            np.maximum(pitch, -PITCH_REFERENCE_LIMIT), PITCH_REFERENCE_LIMIT
        )
        return self._inner.act(self._actor.act(self._inner.observe(self._inputs(self._inner), references)))
