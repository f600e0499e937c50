"""Train SAC on a Gymnasium vector environment.

Training runs in epochs. Each starts by resetting the environments with a seed from the trainer's generator,
so a checkpoint between two epochs needs nothing of them, and a resumed run equals an uninterrupted one.
"""

import math
import time
from collections.abc import Callable
from contextlib import ExitStack, closing
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from gymnasium.vector import AutoresetMode, VectorEnv
from numpy.typing import NDArray
from torch import Tensor

from flight_rl.control.weights import Arrays
from flight_rl.errors import FlightRlError, InputError
from flight_rl.learning.background import BackgroundEnv
from flight_rl.learning.checkpoints import (
    Checkpoint,
    copy_into,
    load_checkpoint,
    prefixed,
    save_checkpoint,
    section,
)
from flight_rl.learning.replay_buffer import Batch, ReplayBuffer, mirror_signs
from flight_rl.learning.sac import ActorArrays, Loss, Losses, Sac
from flight_rl.learning.sac_settings import SacSettings

CHECKPOINT_SECONDS = 10.0


class TrainingDivergedError(FlightRlError):
    """A loss is no longer a finite number."""


class CurvePoint(NamedTuple):
    """A point of the learning curve, with the actor of that moment. `score` is NaN if nothing evaluates."""

    updates: int
    transitions: int
    score: float
    losses: Losses
    actor: ActorArrays


def train_sac(
    environment: VectorEnv[Any, Any, Any],
    settings: SacSettings,
    seed: int,
    *,
    evaluate: Callable[[ActorArrays], float] | None = None,
    report: Callable[[CurvePoint], None] | None = None,
    checkpoint: Path | None = None,
    checkpoint_seconds: float = CHECKPOINT_SECONDS,
    start: Arrays | None = None,
    actor_loss: Loss | None = None,
    critic_loss: Loss | None = None,
) -> list[CurvePoint]:
    """Train an agent, on one thread, and return its learning curve. The last point holds the final actor.

    Args:
        environment: Resets in the same step as an episode ends, and takes actions in [-1, 1]. With
            `settings.mirror` it has the sign vectors `observation_mirror` and `action_mirror`.
        settings: `environments` and `action_repeat` are for whoever builds the environment.
        seed: The only source of randomness.
        evaluate: Scores the deterministic actor every `settings.evaluation_interval` updates.
        report: Called with each point of the curve, those of a checkpoint included.
        checkpoint: A file to resume from, if it exists, and to save to.
        checkpoint_seconds: Least wall time between two checkpoints.
        start: A trained actor to go on from.
        actor_loss: Added to the actor's loss, and differentiated by autograd.
        critic_loss: The same for the critics.
    """
    torch.set_num_threads(1)
    identity = {"seed": seed, **settings.model_dump(mode="json")}
    make_agent = partial(Sac, actor_loss=actor_loss, critic_loss=critic_loss)
    with torch.inference_mode(actor_loss is None and critic_loss is None), ExitStack() as stack:
        trainer = _Trainer(environment, settings, seed, make_agent, evaluate, report)
        if start is not None:
            trainer.agent.start_from(start)
        if checkpoint is not None and checkpoint.exists():
            trainer.restore(load_checkpoint(checkpoint, identity))
        background = stack.enter_context(closing(BackgroundEnv(environment))) if settings.overlap else None
        saved_at = time.monotonic()
        while not trainer.finished:
            trainer.run_epoch(background)
            if checkpoint and (trainer.finished or time.monotonic() - saved_at >= checkpoint_seconds):
                save_checkpoint(checkpoint, trainer.checkpoint(), identity)
                saved_at = time.monotonic()
    return trainer.curve


def _rows(array: NDArray[Any]) -> Tensor:
    """A float32 copy with one row for each environment."""
    return torch.from_numpy(array.astype(np.float32).reshape(len(array), -1))


class _Trainer:
    """Everything that changes during a training."""

    def __init__(
        self,
        environment: VectorEnv[Any, Any, Any],
        settings: SacSettings,
        seed: int,
        make_agent: Callable[[int, int, SacSettings, torch.Generator], Sac],
        evaluate: Callable[[ActorArrays], float] | None,
        report: Callable[[CurvePoint], None] | None,
    ) -> None:
        if environment.metadata.get("autoreset_mode") != AutoresetMode.SAME_STEP:
            raise InputError(
                "SAC needs a vector environment made with autoreset_mode=AutoresetMode.SAME_STEP."
            )
        self._environment, self._settings = environment, settings
        self._evaluate, self._report = evaluate, report
        observations = math.prod(environment.single_observation_space.shape or ())
        actions = math.prod(environment.single_action_space.shape or ())
        self._generator = torch.Generator().manual_seed(seed)
        self.agent = make_agent(observations, actions, settings, self._generator)
        self._buffer = ReplayBuffer(settings.buffer_size, observations, actions)
        self._mirror = None
        if settings.mirror:
            signs = (getattr(environment.unwrapped, f"{part}_mirror") for part in ("observation", "action"))
            self._mirror = mirror_signs(*map(torch.tensor, signs))
        self._updates = self._transitions = 0
        self.curve: list[CurvePoint] = []

    @property
    def finished(self) -> bool:
        return self._updates >= self._settings.updates

    def run_epoch(self, background: BackgroundEnv | None) -> None:
        """With `background`, that steps in the environment's place, and the updates are one step behind."""
        seed = int(torch.randint(2**31, (), generator=self._generator))
        if background:
            background.send("reset", seed=seed)
        observation = _rows((background.receive() if background else self._environment.reset(seed=seed))[0])
        for _ in range(self._settings.epoch_steps):
            action = self.agent.explore(observation)
            if background:
                background.send("step", action.numpy())
                self._learn()
                observation = self._store(observation, action, background.receive())
            else:
                observation = self._store(observation, action, self._environment.step(action.numpy().copy()))
                self._learn()
            if self.finished:
                return

    def checkpoint(self) -> Checkpoint:
        actors = {name: np.stack([point.actor[name] for point in self.curve]) for name in self._actor_names()}
        tensors = {
            "generator": self._generator.get_state(),
            **prefixed("agent", self.agent.state()),
            **prefixed("buffer", self._buffer.state()),
            **prefixed("actors", {name: torch.from_numpy(stack) for name, stack in actors.items()}),
        }
        curve = [point[:-1] for point in self.curve]
        return Checkpoint(
            tensors, {"updates": self._updates, "transitions": self._transitions, "curve": curve}
        )

    def restore(self, checkpoint: Checkpoint) -> None:
        tensors, progress = checkpoint
        self._generator.set_state(tensors["generator"])
        copy_into(self.agent.state(), section("agent", tensors))
        self._buffer.restore(section("buffer", tensors))
        self._updates, self._transitions = progress["updates"], progress["transitions"]
        actors = section("actors", tensors)
        for index, (updates, transitions, score, losses) in enumerate(progress["curve"]):
            actor = {name: stack[index].numpy() for name, stack in actors.items()}
            self._record(CurvePoint(updates, transitions, score, Losses(*losses), actor))

    def _actor_names(self) -> list[str]:
        return list(self.curve[0].actor) if self.curve else []

    def _store(self, observation: Tensor, action: Tensor, outcome: tuple[Any, ...]) -> Tensor:
        """Keep one step of every environment, and return the next observation."""
        following, reward, terminated, truncated, info = outcome
        reached = following = _rows(following)
        ended = terminated | truncated
        if ended.any():
            reached = following.clone()
            reached[torch.from_numpy(ended)] = _rows(np.stack(info["final_obs"][ended]))
        terminal = ended if self._settings.timeout_is_terminal else terminated
        self._buffer.add(Batch(observation, action, _rows(reward), reached, _rows(~terminal)))
        self._transitions += len(action)
        return following

    def _learn(self) -> None:
        if len(self._buffer) >= self._settings.batch_size:
            for _ in range(min(self._settings.updates_per_step, self._settings.updates - self._updates)):
                self._update()

    def _update(self) -> None:
        settings = self._settings
        batch = self._buffer.sample(settings.batch_size, self._generator, self._mirror)
        learning_rate = settings.learning_rate * (1 - self._updates / settings.updates)
        losses = self.agent.update(batch, learning_rate, critics_only=self._updates < settings.critic_warm_up)
        self._updates += 1
        if not math.isfinite(sum(losses) + float(self.agent.policy.values.sum())):
            raise TrainingDivergedError(
                f"Training diverged at update {self._updates}: the critic's loss is {losses.critic:.3g} and "
                f"the actor's {losses.actor:.3g}. Lower learning_rate (now {settings.learning_rate:g}), "
                "or check that the rewards and observations are finite."
            )
        if self._updates % settings.evaluation_interval == 0 or self.finished:
            actor = self.agent.actor_arrays()
            score = self._evaluate(actor) if self._evaluate else math.nan
            self._record(CurvePoint(self._updates, self._transitions, score, losses, actor))

    def _record(self, point: CurvePoint) -> None:
        self.curve.append(point)
        if self._report:
            self._report(point)
