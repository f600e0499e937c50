"""One SAC library on the attitude task, in a process of its own, until its return reaches the goal.

`python -m benchmarks.learners LIBRARY SEED SECONDS STARTED_AT` prints an `Outcome` as JSON.
Each learner imports its library itself, since that is part of the time from the start of the process.
"""

import json
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import Any, NamedTuple

import numpy as np

from flight_rl.learning.environments import AttitudeVectorEnv
from flight_rl.learning.sac_settings import SacSettings
from flight_rl.learning.tasks import EPISODE_STEPS

GOAL = -250.0
SETTINGS = SacSettings(mirror=True, evaluation_interval=50)

Policy = Callable[[np.ndarray], np.ndarray]


class Outcome(NamedTuple):
    """Whether the goal was reached, and the time until then or until the learner was cut off."""

    reached: bool
    seconds: float


class Finished(Exception):
    """Ends a learner's loop."""


class Referee:
    """Flies the evaluation episode with the clock stopped."""

    def __init__(self, started_at: float, allowed_seconds: float) -> None:
        self._started_at, self._allowed_seconds = started_at, allowed_seconds
        self.outcome = Outcome(False, 0.0)

    def check(self, make_policy: Callable[[], Policy]) -> float:
        stopped_at = time.time()
        seconds = stopped_at - self._started_at
        policy, environment = make_policy(), AttitudeVectorEnv(evaluation=True)
        observations, total = environment.reset(seed=0)[0], 0.0
        for _ in range(EPISODE_STEPS // environment.action_repeat):
            observations, rewards, *_ = environment.step(policy(observations))
            total += rewards.item() * environment.action_repeat
        self.outcome = Outcome(total >= GOAL, seconds)
        if self.outcome.reached or seconds > self._allowed_seconds:
            raise Finished
        self._started_at += time.time() - stopped_at
        return total


def learn_with_flight_rl(seed: int, referee: Referee) -> None:
    from flight_rl.learning.trainer import CurvePoint, train_sac

    def report(point: CurvePoint) -> None:
        def make_policy() -> Policy:
            from flight_rl.control.sac.policy import Actor

            actor = Actor(point.actor, 6, 3)
            return lambda observations: actor.act(observations.astype(np.float64))

        referee.check(make_policy)

    train_sac(AttitudeVectorEnv(SETTINGS.environments), SETTINGS, seed, report=report)


def learn_with_peer(library: str, seed: int, referee: Referee) -> None:
    """stable-baselines3 and SBX share an interface. Both get the same batch of aircraft that we do."""
    count = SETTINGS.environments
    model = import_module(library).SAC(
        "MlpPolicy", _adapt(AttitudeVectorEnv(count)), seed=seed, **_our_settings()
    )
    checked = 0

    def check(*_: object) -> bool:
        nonlocal checked
        if model._n_updates >= checked + SETTINGS.evaluation_interval:
            checked = model._n_updates
            referee.check(lambda: lambda seen: model.predict(seen, deterministic=True)[0])
        return True

    steps = SETTINGS.updates // SETTINGS.updates_per_step * count
    model.learn(steps, callback=check)


def _our_settings() -> dict[str, Any]:
    """As much of `SETTINGS` as the peers can take. Their actors have no LayerNorm, CAPS or mirroring."""
    return {
        "learning_rate": lambda left: SETTINGS.learning_rate * left,
        "learning_starts": SETTINGS.batch_size,
        "batch_size": SETTINGS.batch_size,
        "tau": SETTINGS.target_rate,
        "gamma": SETTINGS.discount,
        "gradient_steps": SETTINGS.updates_per_step,
        "ent_coef": f"auto_{SETTINGS.initial_temperature}",
        "policy_kwargs": {"net_arch": [SETTINGS.hidden_units] * 2},
    }


def _adapt(environment: AttitudeVectorEnv) -> Any:
    """The vector environment behind stable-baselines3's own interface for one."""
    from stable_baselines3.common.vec_env import DummyVecEnv, VecEnv

    class Adapter(VecEnv):
        def reset(self) -> np.ndarray:
            return environment.reset(seed=self._seeds[0])[0]

        def step_async(self, actions: np.ndarray) -> None:
            self.actions = actions

        def step_wait(self) -> Any:
            observations, rewards, _, ended, info = environment.step(self.actions)
            infos: list[dict[str, Any]] = [{} for _ in ended]
            for row in np.flatnonzero(ended):
                infos[row] = {"terminal_observation": info["final_obs"][row], "TimeLimit.truncated": True}
            return observations, rewards, ended, infos

        envs = (environment,) * environment.num_envs
        close, env_is_wrapped, env_method = (
            DummyVecEnv.close,
            DummyVecEnv.env_is_wrapped,
            DummyVecEnv.env_method,
        )
        set_attr, _get_target_envs = DummyVecEnv.set_attr, DummyVecEnv._get_target_envs

        def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
            return [getattr(target, attr_name) for target in self._get_target_envs(indices)]

    return Adapter(
        environment.num_envs, environment.single_observation_space, environment.single_action_space
    )


if __name__ == "__main__":
    library, seed, allowed_seconds, started_at = sys.argv[1:]
    referee = Referee(float(started_at), float(allowed_seconds))
    with suppress(Finished):
        if library == "flight_rl":
            learn_with_flight_rl(int(seed), referee)
        else:
            learn_with_peer(library, int(seed), referee)
    print(json.dumps(referee.outcome))
