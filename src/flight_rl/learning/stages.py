"""Training one loop's SAC agent on the Citation."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from flight_rl.control.sac.policy import Actor
from flight_rl.control.sac.wiring import WiringName
from flight_rl.control.weights import Arrays
from flight_rl.learning.environments import AltitudeVectorEnv, AttitudeVectorEnv
from flight_rl.learning.sac_settings import SacSettings
from flight_rl.learning.tasks import EPISODE_STEPS
from flight_rl.learning.trainer import CurvePoint, train_sac

EVALUATION_EPISODES = 4


def make_environment(
    wiring: WiringName, inner: Arrays | None, count: int, action_repeat: int, evaluation: bool = False
) -> AttitudeVectorEnv:
    """The attitude task, or the altitude task if there is an `inner` attitude policy."""
    if inner is None:
        return AttitudeVectorEnv(count, wiring, action_repeat, evaluation)
    return AltitudeVectorEnv(count, wiring, action_repeat, evaluation, policy=inner)


def evaluation_return(wiring: WiringName, inner: Arrays | None, arrays: Arrays) -> float:
    """The deterministic actor's return over 20 s, acting at 100 Hz as it will in flight."""
    environment = make_environment(wiring, inner, EVALUATION_EPISODES, 1, evaluation=True)
    observations, _ = environment.reset(seed=0)
    actor = Actor(arrays, observations.shape[1], len(environment.action_mirror))
    total = np.zeros(EVALUATION_EPISODES)
    for _ in range(EPISODE_STEPS):
        observations, rewards, *_ = environment.step(actor.act(observations.astype(np.float64)))
        total += rewards
    return float(total.mean())


def train_loop(
    wiring: WiringName,
    inner: Arrays | None,
    settings: SacSettings,
    seed: int,
    report: Callable[[CurvePoint], None] | None = None,
    checkpoint: Path | None = None,
) -> list[CurvePoint]:
    """Train the attitude agent, or the altitude agent on the frozen attitude policy `inner`."""
    return train_sac(
        make_environment(wiring, inner, settings.environments, settings.action_repeat),
        settings,
        seed,
        evaluate=lambda arrays: evaluation_return(wiring, inner, arrays),
        report=report,
        checkpoint=checkpoint,
    )
