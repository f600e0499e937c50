import math

import pytest
import torch
from torch.distributions import Normal

from flight_rl.learning.networks import Mlp
from flight_rl.learning.replay_buffer import Batch, ReplayBuffer, mirror_signs
from flight_rl.learning.sac import Differentiable, Sac
from flight_rl.learning.sac_settings import SacSettings

SETTINGS = SacSettings(
    hidden_units=8,
    output_scale=1.0,
    initial_deviation=1.0,
    largest_deviation=1.0,
    discount=0.9,
    initial_temperature=0.3,
    entropy_target=-1.5,
    temporal_smoothness=0.7,
    spatial_smoothness=2.0,
    smoothness_noise=0.2,
)


def differentiable(networks):
    """Copies of the networks whose forward pass autograd records, and the leaf that holds them all."""
    leaf = networks.values.clone().requires_grad_()
    pieces = zip(networks.members, leaf.chunk(len(networks.members)), strict=True)
    return [Mlp(member.architecture, piece, torch.empty_like(piece)) for member, piece in pieces], leaf


def lowest(critics, observation, action):
    return torch.minimum(*(critic(torch.cat([observation, action], 1)) for critic in critics))


def test_gradients_match_autograd_on_the_losses_as_written():
    generator = torch.Generator().manual_seed(1)

    def normal(*shape):
        return torch.randn(shape, generator=generator, dtype=torch.float64)

    agent = Sac(4, 2, SETTINGS, generator, torch.float64)
    for networks in (agent.policy, agent.critics, agent.targets):
        networks.values.add_(0.1 * normal(len(networks.values)))
    batch = Batch(
        normal(32, 4), normal(32, 2).tanh(), normal(32, 1), normal(32, 4), normal(32, 1).gt(-1) * 1.0
    )
    action_noise, observation_noise = normal(64, 2), normal(32, 4)
    (actor,), actor_leaf = differentiable(agent.policy)
    critics, critic_leaf = differentiable(agent.critics)
    log_temperature = agent.log_temperature.clone().requires_grad_()

    def policy(observation, noise):
        mean, log_deviation = actor(observation).chunk(2, 1)
        assert (log_deviation > 0).any() and (log_deviation < 0).any()
        gaussian = Normal(mean, log_deviation.exp().clamp(1e-6, 1.0))
        sample = mean + gaussian.scale * noise
        log_density = gaussian.log_prob(sample) - torch.log(1 - sample.tanh() ** 2 + 1e-6)
        return sample.tanh(), log_density.sum(1, keepdim=True), mean.tanh()

    action, log_probability, mode = policy(batch.observation, action_noise[:32])
    next_action, next_log_probability, next_mode = policy(batch.next_observation, action_noise[32:])
    nearby_mode = policy(batch.observation + 0.2 * observation_noise, 0.0)[2]
    next_value = lowest(agent.targets.members, batch.next_observation, next_action)
    target = batch.reward + 0.9 * batch.continues * (next_value - 0.3 * next_log_probability).detach()
    stored = torch.cat([batch.observation, batch.action], 1)
    critic_loss = sum(0.5 * (critic(stored) - target).square().mean() for critic in critics)
    actor_loss = (0.3 * log_probability - lowest(critics, batch.observation, action)).mean()
    smoothness = (0.7 * (next_mode - mode).square() + 2.0 * (nearby_mode - mode).square()).sum(1).mean()
    temperature_loss = (-log_temperature.exp() * (log_probability.detach() - 1.5)).mean()

    losses = agent.compute_gradients(batch, action_noise, observation_noise)

    for found, loss, leaf in [
        (agent.critics.gradients, critic_loss, critic_leaf),
        (agent.policy.gradients, actor_loss + smoothness, actor_leaf),
        (agent.log_temperature_gradient, temperature_loss, log_temperature),
    ]:
        torch.testing.assert_close(found, torch.autograd.grad(loss, leaf)[0])
    assert losses == pytest.approx(
        (critic_loss.item() / 2, actor_loss.item(), -log_probability.mean().item(), 0.3)
    )


def test_exploration_is_a_squashed_gaussian_with_a_deviation_of_at_most_one():
    agent = Sac(1, 2, SETTINGS, torch.Generator().manual_seed(0))
    agent.actor.parameters["w3"].zero_()
    agent.actor.parameters["b3"].copy_(torch.tensor([0.5, -0.2, math.log(0.1), 3.0]))
    samples = agent.explore(torch.ones(20_000, 1)).atanh()
    assert samples.mean(0).tolist() == pytest.approx([0.5, -0.2], abs=0.03)
    assert samples.std(0).tolist() == pytest.approx([0.1, 1.0], rel=0.03)


def numbered(first, count):
    number = torch.arange(first, first + count, dtype=torch.float32)[:, None]
    return Batch(number.repeat(1, 2), number, number, number.repeat(1, 2) + 1, torch.ones(count, 1))


def test_the_buffer_keeps_the_latest_transitions_whole():
    buffer = ReplayBuffer(5, 2, 1)
    for first in (0, 3, 6):
        buffer.add(numbered(first, 3))
    batch = buffer.sample(200, torch.Generator().manual_seed(0))
    assert batch.reward.unique().tolist() == [4, 5, 6, 7, 8]
    assert torch.equal(batch.next_observation, batch.observation + 1)


def test_mirroring_reflects_half_a_batch_and_keeps_its_rewards():
    buffer = ReplayBuffer(5, 2, 1)
    buffer.add(numbered(2, 1))
    signs = mirror_signs(torch.tensor([1.0, -1.0]), torch.tensor([-1.0]))
    batch = buffer.sample(2, torch.Generator(), signs)
    assert torch.cat(batch, 1).tolist() == [[2, -2, -2, 2, 3, -3, 1], [2, 2, 2, 2, 3, 3, 1]]


@pytest.mark.parametrize(
    ("keyword", "trained", "fixed"),
    [("actor_loss", "policy", "critics"), ("critic_loss", "critics", "policy")],
)
def test_a_further_loss_adds_its_gradient_to_its_own_networks_alone(keyword, trained, fixed):
    def loss(networks, batch):
        return networks.values(batch.observation, networks.action(batch.observation)).square().mean()

    generator = torch.Generator().manual_seed(0)
    batch = Batch(*(torch.randn(16, width, generator=generator).double() for width in (4, 2, 1, 4, 1)))
    plain, further = (
        Sac(4, 2, SETTINGS, torch.Generator().manual_seed(1), torch.float64, **losses)
        for losses in ({}, {keyword: loss})
    )
    for agent in (plain, further):
        agent.compute_gradients(batch, torch.zeros(32, 2).double(), torch.zeros(16, 4).double())
    networks = getattr(plain, trained)
    added = getattr(further, trained).gradients - networks.gradients
    direction, values = torch.randn(len(added), generator=generator).double(), []
    for step in (1e-6, -2e-6):
        networks.values.add_(direction, alpha=step)
        values.append(loss(Differentiable(plain.actor, plain.critics.members), batch).item())
    assert (added @ direction).item() == pytest.approx((values[0] - values[1]) / 2e-6, rel=1e-4)
    assert torch.equal(getattr(further, fixed).gradients, getattr(plain, fixed).gradients)
