"""Training one loop's SAC agent."""

from typing import Any

import numpy as np

from flight_rl.control.sac.policy import Actor
from flight_rl.control.sac.wiring import WiringChoice
from flight_rl.control.weights import Arrays
from flight_rl.learning.environments import AltitudeVectorEnv, AttitudeVectorEnv, TaskVectorEnv
from flight_rl.learning.sac_settings import SacSettings
from flight_rl.learning.tasks import EPISODE_STEPS
from flight_rl.learning.trainer import CurvePoint, train_sac

EVALUATION_EPISODES = 4


def make_environment(
    wiring: WiringChoice, inner: Arrays | None, count: int, action_repeat: int, **options: Any
) -> TaskVectorEnv:
    """The attitude task, or the altitude task if there is an `inner` attitude policy."""
    if inner is None:
        return AttitudeVectorEnv(count, wiring, action_repeat, **options)
    return AltitudeVectorEnv(count, wiring, action_repeat, policy=inner, **options)


def evaluation_return(environment: TaskVectorEnv, arrays: Arrays) -> float:
    """The deterministic actor's mean return over 20 s, on the same episodes each time."""
    observations, _ = environment.reset(seed=0)
    actor = Actor(arrays, observations.shape[1], len(environment.action_mirror))
    total = np.zeros(environment.num_envs)
    for _ in range(EPISODE_STEPS):
        observations, rewards, *_ = environment.step(actor.act(observations.astype(np.float64)))
        total += rewards
    return float(total.mean())


def train_loop(
    wiring: WiringChoice,
    inner: Arrays | None,
    settings: SacSettings,
    seed: int,
    aircraft: str | None = None,
    **options: Any,
) -> list[CurvePoint]:
    """Train the attitude agent, or the altitude agent on the frozen attitude policy `inner`.

    It is evaluated at 100 Hz, as it will fly. `options` are those of `train_sac`.
    """
    evaluation = make_environment(wiring, inner, EVALUATION_EPISODES, 1, evaluation=True, aircraft=aircraft)
    return train_sac(
        make_environment(wiring, inner, settings.environments, settings.action_repeat, aircraft=aircraft),
        settings,
        seed,
        evaluate=lambda arrays: evaluation_return(evaluation, arrays),
        **options,
    )
