"""Gymnasium environments for the attitude and altitude tasks, on one fleet of aircraft.

A step holds its action for `action_repeat` steps of 0.01 s and pays their mean reward, so an episode's return
times `action_repeat` is the return of the paper's Fig. 6. Episodes are truncated, never terminated: rewards
are negative, and an end with no more cost would make a crash pay.
"""

import os
from collections.abc import Sequence
from typing import Any, ClassVar

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from flight_rl.control.interface import PITCH, ROLL, Vector
from flight_rl.control.sac.wiring import WiringChoice, wirings
from flight_rl.control.sac.wiring.base import LARGEST_OBSERVATION, Mask, Observations, bounded
from flight_rl.control.weights import Arrays
from flight_rl.errors import InputError
from flight_rl.flight.scenario import Scenario, load_scenario
from flight_rl.flight.simulator import LOST_PITCH, LOST_ROLL
from flight_rl.learning.fleets import AircraftSource, Fleet, make_fleet, new_plant
from flight_rl.learning.task_loops import AltitudeTaskLoop, AttitudeTaskLoop, TaskLoop
from flight_rl.learning.tasks import EPISODE_STEPS
from flight_rl.plants.aircraft import DEFAULT_AIRCRAFT, refuse_code

Info = dict[str, Any]
ScenarioLike = Scenario | str | os.PathLike[str]


class TaskVectorEnv(VectorEnv[Observations, Any, Any]):
    """Gymnasium's conventions around one loop's task. `info` holds the true `state` and the `reference`.

    Args:
        loop: The aircraft, with the loop that the agent closes.
        action_repeat: Steps of 0.01 s that an action is held for.
        autoreset_mode: Any of Gymnasium's three.
        max_episode_steps: Ends episodes after this many actions, if that is sooner than 20 s.
        render_mode: Accepted and ignored, since nothing is drawn.
    """

    def __init__(
        self,
        loop: TaskLoop,
        action_repeat: int,
        autoreset_mode: AutoresetMode | str = AutoresetMode.SAME_STEP,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
    ) -> None:
        if (
            not isinstance(action_repeat, int | np.integer)
            or action_repeat < 1
            or EPISODE_STEPS % action_repeat
        ):
            raise InputError(
                f"action_repeat must divide an episode's {EPISODE_STEPS} steps; {action_repeat} does not"
            )
        if max_episode_steps is not None and max_episode_steps < 1:
            raise InputError(f"max_episode_steps must be 1 or more, not {max_episode_steps}")
        try:
            self.autoreset_mode = AutoresetMode(autoreset_mode)
        except ValueError:
            modes = ", ".join(mode.value for mode in AutoresetMode)
            raise InputError(f"autoreset_mode must be one of {modes}, not {autoreset_mode!r}") from None
        self.metadata = {"autoreset_mode": self.autoreset_mode, "render_modes": []}
        self._loop, self.action_repeat = loop, action_repeat
        self._last_step = min(EPISODE_STEPS, (max_episode_steps or EPISODE_STEPS) * action_repeat)
        wiring = loop.wiring
        self.num_envs = len(loop.steps)
        self.observation_mirror = np.array(wiring.observation_mirror, np.float32)
        self.action_mirror = np.array(wiring.action_mirror, np.float32)
        self.single_observation_space = Box(
            -LARGEST_OBSERVATION, LARGEST_OBSERVATION, (wiring.observation_size,)
        )
        self.single_action_space = Box(-1.0, 1.0, (wiring.action_size,))
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        self._observations = np.zeros((self.num_envs, wiring.observation_size))
        self._ended = np.zeros(self.num_envs, bool)
        self._started = False

    def reset(
        self, *, seed: int | Sequence[int] | None = None, options: Info | None = None
    ) -> tuple[Observations, Info]:
        """Start every aircraft anew, or those where `options["reset_mask"]` is true.

        All draw from one random stream, which a list of seeds starts together.
        """
        mask = np.asarray((options or {}).get("reset_mask", np.ones(self.num_envs, bool)))
        if mask.dtype != bool or mask.shape != (self.num_envs,) or not (self._started or mask.all()):
            raise InputError(
                f"reset_mask must be {self.num_envs} booleans, and all true at the first reset; not {mask!r}"
            )
        if isinstance(seed, Sequence):
            seed = np.random.SeedSequence(seed).generate_state(1).item()
        super().reset(seed=seed)
        self._restart(mask)
        self._ended, self._started = self._ended & ~mask, True
        return bounded(self._observations), self._info(mask)

    def step(self, actions: Any) -> tuple[Observations, Vector, Mask, Mask, Info]:
        actions = np.asarray(actions, dtype=np.float64)
        if actions.shape != self.action_space.shape or not np.isfinite(actions).all():
            raise InputError(
                f"actions must be finite and of shape {self.action_space.shape}, not {actions!r}"
            )
        if not self._started:
            raise gymnasium.error.ResetNeeded("call reset before step")
        actions = np.clip(actions, -1.0, 1.0, order="C")
        seen = self._loop.step(actions, self.action_repeat, self.np_random)
        self._observations = seen[-1]
        rewards = self._loop.wiring.reward(seen, actions).mean(axis=0)
        truncated = (self._loop.steps >= self._last_step) | self._loop.fleet.grounded
        if self._loop.wiring.family != "paper":  # whose episodes go on however the aircraft tumbles
            states = self._loop.fleet.states
            truncated |= (np.abs(states[:, PITCH]) > LOST_PITCH) | (np.abs(states[:, ROLL]) > LOST_ROLL)

        info: Info = {}
        if self.autoreset_mode is AutoresetMode.SAME_STEP and truncated.any():
            info = {"final_obs": bounded(self._observations), "_final_obs": truncated.copy()}
            info |= {"final_info": self._info(truncated), "_final_info": truncated.copy()}
            self._restart(truncated)
        elif self.autoreset_mode is AutoresetMode.NEXT_STEP:
            self._restart(self._ended)
            rewards[self._ended], truncated[self._ended] = 0.0, False
            self._ended = truncated.copy()
        info |= self._info(np.ones(self.num_envs, bool))
        return bounded(self._observations), rewards, np.zeros(self.num_envs, bool), truncated, info

    def _restart(self, mask: Mask) -> None:
        if mask.any():
            self._observations[mask] = self._loop.restart(mask, self.np_random)

    def _info(self, mask: Mask) -> Info:
        values = {"state": self._loop.fleet.states.copy(), "reference": self._loop.references}
        return values | {f"_{key}": mask.copy() for key in values}


class AttitudeVectorEnv(TaskVectorEnv):
    """Track pitch, roll and sideslip with the three surfaces.

    Args:
        wiring: The observation, action, reward and episodes: `paper`, `tuned` or a user's class.
        evaluation: Whether every episode of the paper's task is its fixed evaluation episode.
        scenario: Its start, faults, sensors, servos, weather and aircraft replace those that episodes draw.
        aircraft: Takes the place of the scenario's, or of the Citation.
        options: Those of `TaskVectorEnv`.
    """

    def __init__(
        self,
        num_envs: int = 1,
        wiring: WiringChoice = "paper",
        action_repeat: int = 10,
        evaluation: bool = False,
        *,
        scenario: ScenarioLike | None = None,
        aircraft: AircraftSource | None = None,
        **options: Any,
    ) -> None:
        loop = AttitudeTaskLoop(_fleet(num_envs, scenario, aircraft), wirings(wiring), evaluation)
        super().__init__(loop, action_repeat, **options)


class AltitudeVectorEnv(TaskVectorEnv):
    """Track altitude with a pitch reference, through the frozen attitude `policy` or the shipped one.

    The other arguments are those of `AttitudeVectorEnv`.
    """

    def __init__(
        self,
        num_envs: int = 1,
        wiring: WiringChoice = "paper",
        action_repeat: int = 10,
        evaluation: bool = False,
        policy: Arrays | None = None,
        *,
        scenario: ScenarioLike | None = None,
        aircraft: AircraftSource | None = None,
        **options: Any,
    ) -> None:
        loop = AltitudeTaskLoop(_fleet(num_envs, scenario, aircraft), wirings(wiring), evaluation, policy)
        super().__init__(loop, action_repeat, **options)


class _SingleEnv(gymnasium.Env[Observations, Any]):
    _vector_type: ClassVar[type[AttitudeVectorEnv | AltitudeVectorEnv]]

    def __init__(self, **options: Any) -> None:
        self._vector = self._vector_type(1, autoreset_mode=AutoresetMode.DISABLED, **options)
        self.observation_space = self._vector.single_observation_space
        self.action_space = self._vector.single_action_space

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Observations, Info]:
        super().reset(seed=seed)
        self._vector.np_random = self.np_random
        observations, info = self._vector.reset()
        return observations[0], _first(info)

    def step(self, action: Any) -> tuple[Observations, float, bool, bool, Info]:
        if np.size(action) != self._vector.action_mirror.size:
            raise InputError(f"the action must have the shape {self.action_space.shape}, not {action!r}")
        observations, rewards, _, truncated, info = self._vector.step(np.reshape(action, (1, -1)))
        return observations[0], rewards.item(), False, bool(truncated[0]), _first(info)


class AttitudeEnv(_SingleEnv):
    """`AttitudeVectorEnv` for one aircraft, with the same options."""

    _vector_type = AttitudeVectorEnv


class AltitudeEnv(_SingleEnv):
    """`AltitudeVectorEnv` for one aircraft, with the same options."""

    _vector_type = AltitudeVectorEnv


def _fleet(count: int, scenario: ScenarioLike | None, aircraft: AircraftSource | None) -> Fleet:
    if count < 1:
        raise InputError(f"num_envs must be 1 or more, not {count}")
    if scenario is not None and not isinstance(scenario, Scenario):
        scenario = load_scenario(scenario, None if aircraft is None else new_plant(aircraft))
    if aircraft is None and scenario is not None:
        refuse_code(scenario.aircraft, scenario.name)
        aircraft = scenario.aircraft
    return make_fleet(count, aircraft or DEFAULT_AIRCRAFT, scenario)


def _first(info: Info) -> Info:
    return {key: values[0] for key, values in info.items() if not key.startswith("_")}
