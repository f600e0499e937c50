"""Training TD3 on many rollouts through a model at once."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray

from flight_rl.control.phihp.model import Model, Rollouts
from flight_rl.control.phihp.networks import Agent
from flight_rl.control.phihp.prior import Array
from flight_rl.learning.phihp.td3 import Td3, Td3Settings
from flight_rl.learning.replay_buffer import Batch, ReplayBuffer, mirror_signs
from flight_rl.learning.trainer import TrainingDivergedError

DrawStarts = Callable[[int, np.random.Generator], Array]

# An observation this large means that a learned model has left the region where it holds.
_DIVERGED = 50.0


def train_agent(
    model: Model,
    draw_starts: DrawStarts,
    settings: Td3Settings,
    generator: np.random.Generator,
) -> tuple[Agent, int]:
    """Train a policy and its Q-functions, and return them with the number of model steps that it took.

    `draw_starts(count, generator)` gives states to start episodes from. An episode that is cut short is
    not terminal: its value is bootstrapped.
    """
    torch.set_num_threads(1)
    prior = model.prior
    state = draw_starts(settings.rollouts, generator).astype(np.float32)
    observations = len(prior.observe(state))
    torch_generator = torch.Generator().manual_seed(int(generator.integers(2**62)))
    learner = Td3(observations, prior.action_size, settings, torch_generator)
    buffer = ReplayBuffer(settings.buffer_size, observations, prior.action_size)
    mirror = prior.mirror and mirror_signs(*map(torch.tensor, prior.mirror))
    rounds = range(0, settings.updates, settings.updates_per_rollout)
    for done in rounds:
        with np.errstate(all="ignore"):
            state, over = _explore(model, learner.agent, state, buffer, settings, generator)
        over |= generator.random(settings.rollouts) < 1 / settings.episode_transitions
        if over.any():
            state[:, over] = draw_starts(int(over.sum()), generator)
        for _ in range(min(settings.updates_per_rollout, settings.updates - done) if len(buffer) else 0):
            learner.update(buffer.sample(settings.batch_size, torch_generator, mirror))
    if not len(buffer) or not (
        learner.policy.values.isfinite().all() and learner.critics.values.isfinite().all()
    ):
        raise TrainingDivergedError(
            "TD3 diverged in the model. Lower td3.learning_rate, or collect more real steps."
        )
    return learner.agent, len(rounds) * settings.rollouts * settings.lookahead * settings.hold_steps


def _explore(
    model: Model,
    agent: Agent,
    state: Array,
    buffer: ReplayBuffer,
    settings: Td3Settings,
    generator: np.random.Generator,
) -> tuple[Array, NDArray[np.bool_]]:
    """Store one transition of each rollout. Return their new states, and which of them cannot go on."""
    observe = model.prior.observe
    observation = observe(state)
    action = agent.act(observation)
    deviation = 2 * settings.exploration_noise * generator.random(action.shape[1], np.float32)
    action += deviation * generator.standard_normal(action.shape, np.float32)
    action.clip(-1.0, 1.0, out=action)
    rollouts = Rollouts(model, state, settings.discount)
    rollouts.hold(action, settings.hold_steps)
    for _ in range(settings.lookahead - 1):
        rollouts.hold(agent.act(observe(rollouts.state)), settings.hold_steps)
    next_observation = observe(rollouts.state)
    sound = (np.abs(next_observation) < _DIVERGED).all(axis=0) & np.isfinite(rollouts.returns)
    reward = rollouts.returns[None] / settings.value_scale
    parts = observation, action, reward, next_observation, rollouts.weight[None]
    buffer.add(Batch(*(torch.from_numpy(part.T[sound]) for part in parts)))
    return rollouts.state, ~sound | (rollouts.weight == 0.0)
