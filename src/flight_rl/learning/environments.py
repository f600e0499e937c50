"""Gymnasium environments for the attitude and altitude tasks, on one batch of aircraft.

A step holds its action for `action_repeat` steps of 0.01 s and pays their mean reward, so an episode's return
times `action_repeat` is the return of the paper's Fig. 6. Episodes are truncated, never terminated: rewards
are negative, and an end with no more cost would make a crash pay.
"""

from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from citation_sim import CitationBatch, Servos, Wind
from flight_rl.control.interface import PITCH, PITCH_REFERENCE_LIMIT, ROLL, STATES, Vector
from flight_rl.control.registry import SHIPPED
from flight_rl.control.sac.wiring import WiringName, wirings
from flight_rl.control.sac.wiring.base import REFERENCE_PITCH, Mask, Wiring
from flight_rl.control.weights import Arrays, load_weights
from flight_rl.errors import InputError
from flight_rl.flight.injector import Damage
from flight_rl.flight.simulator import LOST_PITCH, LOST_ROLL
from flight_rl.learning.tasks import ALTITUDE_TASKS, ATTITUDE_TASKS, EPISODE_STEPS, Task

Observations = NDArray[np.float32]

_LARGEST_OBSERVATION = 100.0


class AttitudeVectorEnv(VectorEnv[Observations, Any, Any]):
    """Track pitch, roll and sideslip with the three surfaces.

    `wiring` chooses the paper's observation, reward and episodes, or this project's. With `evaluation`, every
    episode of the paper's task is its fixed evaluation episode.
    """

    metadata: ClassVar[dict[str, Any]] = {"autoreset_mode": AutoresetMode.SAME_STEP, "render_modes": []}  # type: ignore[misc]
    _loop = 1  # its place in `wirings`
    _tasks: ClassVar[dict[str, Task]] = ATTITUDE_TASKS

    def __init__(
        self,
        num_envs: int = 1,
        wiring: WiringName = "paper",
        action_repeat: int = 10,
        evaluation: bool = False,
    ) -> None:
        if action_repeat < 1 or EPISODE_STEPS % action_repeat:
            raise InputError(
                f"action_repeat must divide an episode's {EPISODE_STEPS} steps; {action_repeat} does not"
            )
        self.num_envs, self.action_repeat = num_envs, action_repeat
        self._plant = CitationBatch(num_envs)
        self._wiring: Wiring = wirings(wiring)[self._loop](num_envs)
        self._task, self._evaluation, self._ends_when_lost = (
            self._tasks[wiring],
            evaluation,
            wiring != "paper",
        )
        self.observation_mirror = np.array(self._wiring.observation_mirror, np.float32)
        self.action_mirror = np.array(self._wiring.action_mirror, np.float32)
        self.single_observation_space = Box(
            -_LARGEST_OBSERVATION, _LARGEST_OBSERVATION, (self._wiring.observation_size,)
        )
        self.single_action_space = Box(-1.0, 1.0, (self._wiring.action_size,))
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._rows = np.arange(num_envs)
        self._steps = np.zeros(num_envs, np.intp)
        self._tables = np.zeros((num_envs, EPISODE_STEPS + 1, 4))
        self._effectiveness = np.ones((num_envs, 3))
        self._slowness = np.zeros((num_envs, 3))
        self._damage = np.zeros((num_envs, 3))
        self._states = np.zeros((num_envs, len(STATES)))

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        super().reset(seed=seed)
        observations = np.empty((self.num_envs, self._wiring.observation_size))
        self._start_episodes(np.ones(self.num_envs, bool), observations)
        return _as_observations(observations), {}

    def step(self, actions: Any) -> tuple[Observations, Vector, Mask, Mask, dict[str, Any]]:
        actions = np.asarray(actions, dtype=np.float64)
        if actions.shape != self.action_space.shape or not np.isfinite(actions).all():
            raise InputError(
                f"actions must be finite and of shape {self.action_space.shape}, not {actions!r}"
            )
        actions = np.clip(actions, -1.0, 1.0, order="C")
        references = self._tables[self._rows, self._steps + np.arange(self.action_repeat + 1)[:, None]]
        seen = np.empty((self.action_repeat, self.num_envs, self._wiring.observation_size))
        for repeat in range(self.action_repeat):
            self._states = self._plant.step(self._commands(actions, references[repeat]) * self._effectiveness)
            seen[repeat] = self._wiring.observe(self._states, references[repeat + 1])
        self._steps += self.action_repeat
        rewards = self._wiring.reward(seen, actions).mean(axis=0)

        truncated = (self._steps >= EPISODE_STEPS) | self._plant.grounded
        if self._ends_when_lost:
            truncated |= (np.abs(self._states[:, PITCH]) > LOST_PITCH) | (
                np.abs(self._states[:, ROLL]) > LOST_ROLL
            )
        info: dict[str, Any] = {}
        if truncated.any():
            info = {"final_obs": _as_observations(seen[-1]), "_final_obs": truncated.copy()}
            info |= {"final_info": {}, "_final_info": truncated.copy()}
            self._start_episodes(truncated, seen[-1])
        return _as_observations(seen[-1]), rewards, np.zeros(self.num_envs, bool), truncated, info

    def _commands(self, actions: Vector, references: Vector) -> Vector:
        return self._wiring.act(actions)

    def _start_episodes(self, mask: Mask, observations: Vector) -> None:
        """Start the masked aircraft anew, and put their first observations in `observations`."""
        for row in np.flatnonzero(mask):
            episode = self._task(self.np_random, self._evaluation, self._wiring.airframe)
            self._tables[row], self._effectiveness[row] = episode.references, episode.effectiveness
            self._slowness[row], self._damage[row] = episode.slowness, episode.damage
            self._states = self._plant.reset(
                self._rows == row,
                altitude=episode.altitude,
                airspeed=episode.airspeed,
                servos=episode.servos or Servos(),
                wind=Wind(turbulence=episode.turbulence),
                seed=int(self.np_random.integers(2**31)) if episode.turbulence else 0,
            )
        self._plant.damage(**dict(zip(Damage._fields, self._damage.T, strict=True)))
        self._steps[mask] = 0
        fresh = type(self._wiring)(int(mask.sum()))
        observations[mask] = fresh.observe(self._states[mask], self._tables[mask, 0])
        self._wiring.memory[mask] = fresh.memory
        self._wiring.slow_down(self._slowness)


class AltitudeVectorEnv(AttitudeVectorEnv):
    """Track altitude with a pitch reference, through the frozen attitude `policy` or the shipped one."""

    _loop = 0
    _tasks = ALTITUDE_TASKS

    def __init__(
        self,
        num_envs: int = 1,
        wiring: WiringName = "paper",
        action_repeat: int = 10,
        evaluation: bool = False,
        policy: Arrays | None = None,
    ) -> None:
        from flight_rl.control.sac.policy import Actor  # imports numba, which the attitude task does without

        super().__init__(num_envs, wiring, action_repeat, evaluation)
        if policy is None:
            policy = load_weights(SHIPPED / ("paper-hybrid" if wiring == "paper" else "hybrid")).group(
                "attitude"
            )
        self._inner = wirings(wiring)[1](num_envs)
        self._actor = Actor(policy, self._inner.observation_size, self._inner.action_size)

    def _commands(self, actions: Vector, references: Vector) -> Vector:
        pitch = self._wiring.act(actions)
        references[:, REFERENCE_PITCH] = np.minimum(
            np.maximum(pitch, -PITCH_REFERENCE_LIMIT), PITCH_REFERENCE_LIMIT
        )
        return self._inner.act(self._actor.act(self._inner.observe(self._states, references)))

    def _start_episodes(self, mask: Mask, observations: Vector) -> None:
        super()._start_episodes(mask, observations)
        self._inner.reset(mask)
        self._inner.slow_down(self._slowness)


class AttitudeEnv(gymnasium.Env[Observations, Any]):
    """`AttitudeVectorEnv` for one aircraft, with the same options."""

    _vector_type = AttitudeVectorEnv

    def __init__(self, **options: Any) -> None:
        self._vector = self._vector_type(1, **options)
        self.observation_space = self._vector.single_observation_space
        self.action_space = self._vector.single_action_space

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observations, dict[str, Any]]:
        super().reset(seed=seed)
        self._vector.np_random = self.np_random
        return self._vector.reset()[0][0], {}

    def step(self, action: Any) -> tuple[Observations, float, bool, bool, dict[str, Any]]:
        observations, rewards, _, truncated, info = self._vector.step(np.asarray(action)[None])
        return info.get("final_obs", observations)[0], rewards.item(), False, bool(truncated[0]), {}


class AltitudeEnv(AttitudeEnv):
    """`AltitudeVectorEnv` for one aircraft, with the same options."""

    _vector_type = AltitudeVectorEnv


def _as_observations(values: Vector) -> Observations:
    return np.clip(values, -_LARGEST_OBSERVATION, _LARGEST_OBSERVATION).astype(np.float32)
