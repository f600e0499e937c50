"""Soft actor-critic (Haarnoja et al., 2018) with the CAPS smoothness penalties (Mysore et al., 2021).

With a = tanh(mu(s) + sigma(s) eps), m = tanh(mu) and n ~ N(0, smoothness_noise^2), an update descends

    critic i:     mean (Q_i(s, a_stored) - r - discount c [min_j Q'_j(s', a') - eta log pi(a'|s')])^2 / 2
    actor:        mean [eta log pi(a|s) - min_i Q_i(s, a)
                        + temporal |m(s') - m(s)|^2 + spatial |m(s + n) - m(s)|^2]
    temperature:  mean [-eta (log pi(a|s) + entropy_target)], in log eta

where c is 0 after a terminal step. Every gradient uses the weights from before the update. These gradients
are written out; those of a user's further losses come from autograd.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from flight_rl.control.weights import Arrays, take
from flight_rl.errors import InputError
from flight_rl.learning.adam import Adam
from flight_rl.learning.checkpoints import prefixed
from flight_rl.learning.networks import Architecture, Mlp, Networks
from flight_rl.learning.replay_buffer import Batch
from flight_rl.learning.sac_settings import SacSettings

ActorArrays = dict[str, NDArray[np.float32]]

ACTOR_NORM_EPSILON = 1e-12
CRITIC_NORM_EPSILON = 1e-3
SMALLEST_DEVIATION = 1e-6
SQUASH_FLOOR = 1e-6

_tanh_backward = torch.ops.aten.tanh_backward.default
_clamp_backward = torch.ops.aten.hardtanh_backward.default


class Losses(NamedTuple):
    """One update's figures. `actor` leaves out the smoothness penalties; `entropy` is -mean log pi."""

    critic: float
    actor: float
    entropy: float
    temperature: float


class Differentiable(NamedTuple):
    """The agent's networks, as a user's loss sees them. Rows are transitions."""

    actor: Mlp
    critics: list[Mlp]

    def action(self, observation: Tensor) -> Tensor:
        """The deterministic action, tanh(mu)."""
        return self.actor(observation).chunk(2, 1)[0].tanh()

    def values(self, observation: Tensor, action: Tensor) -> Tensor:
        """Q, with a column for each of the two critics."""
        return torch.cat([critic(torch.cat([observation, action], 1)) for critic in self.critics], 1)


Loss = Callable[[Differentiable, Batch], Tensor]
"""A scalar to minimise along with SAC's own loss."""


class _Draw(NamedTuple):
    """Actions drawn from the policy, with offset = sigma eps and slope = 1 - action^2 + SQUASH_FLOOR."""

    action: Tensor
    log_probability: Tensor
    offset: Tensor
    slope: Tensor


class Sac:
    """An actor, twin critics with their targets, and a learned temperature."""

    def __init__(
        self,
        observations: int,
        actions: int,
        settings: SacSettings,
        generator: torch.Generator,
        dtype: torch.dtype = torch.float32,
        *,
        actor_loss: Loss | None = None,
        critic_loss: Loss | None = None,
    ) -> None:
        self.settings = settings
        self._generator = generator
        self._observations, self._actions = observations, actions
        self._entropy_target = -actions if settings.entropy_target is None else settings.entropy_target
        self._log_deviation_range = (math.log(SMALLEST_DEVIATION), math.log(settings.largest_deviation))
        hidden = (settings.hidden_units, settings.hidden_units)
        actor = Architecture((observations, *hidden, 2 * actions), ACTOR_NORM_EPSILON)
        critic = Architecture((observations + actions, *hidden, 1), CRITIC_NORM_EPSILON)
        self.policy = Networks([actor], generator, dtype)
        self.actor = self.policy.members[0]
        self.critics = Networks([critic, critic], generator, dtype)
        spread = settings.input_bias_spread
        for network in (self.actor, *self.critics.members):
            network.parameters["b1"].uniform_(-spread, spread, generator=generator)
            network.parameters["w3"].mul_(settings.output_scale)
        self.actor.parameters["b3"][actions:] = math.log(settings.initial_deviation)
        self.targets = self.critics.copy()
        self.log_temperature = torch.tensor([math.log(settings.initial_temperature)], dtype=dtype)
        self.log_temperature_gradient = torch.zeros_like(self.log_temperature)
        further = ((actor_loss, self.policy), (critic_loss, self.critics))
        self._further_losses = [(loss, networks) for loss, networks in further if loss is not None]
        self._optimiser = Adam(
            [self.policy.values, self.critics.values, self.log_temperature],
            [self.policy.gradients, self.critics.gradients, self.log_temperature_gradient],
        )

    def explore(self, observation: Tensor) -> Tensor:
        """Draw an action in (-1, 1) for each row."""
        mean, log_deviation = self.actor(observation).chunk(2, 1)
        deviation = log_deviation.clamp(*self._log_deviation_range).exp_()
        return torch.addcmul(mean, deviation, self._normal(len(mean), self._actions)).tanh_()

    def update(self, batch: Batch, learning_rate: float, critics_only: bool = False) -> Losses:
        """Take one optimiser step on every network and the temperature, then move the targets."""
        size = len(batch.reward)
        noises = self._normal(2 * size, self._actions), self._normal(size, self._observations)
        losses = self.compute_gradients(batch, *noises)
        if critics_only:
            self.policy.gradients.zero_()
            self.log_temperature_gradient.zero_()
        self._optimiser.step(learning_rate)
        self.targets.follow(self.critics, self.settings.target_rate)
        return losses

    def compute_gradients(self, batch: Batch, action_noise: Tensor, observation_noise: Tensor) -> Losses:
        """Fill the gradient buffers.

        The noises are standard normal. `action_noise` has a row for each s, then one for each s'.
        """
        size = len(batch.reward)
        temperature = float(self.log_temperature.exp())
        nearby = torch.add(batch.observation, observation_noise, alpha=self.settings.smoothness_noise)
        heads, tape = self.actor.forward(torch.cat([batch.observation, batch.next_observation, nearby]))
        mean, log_deviation = (head.contiguous() for head in heads.chunk(2, 1))
        draw = self._draw(mean[: 2 * size], log_deviation[: 2 * size], action_noise)
        action, next_action = draw.action.chunk(2)
        log_probability, next_log_probability = draw.log_probability.chunk(2)

        critic_loss = self._fit_critics(batch, next_action, temperature * next_log_probability)
        value, value_gradient = self._appraise(batch.observation, action)

        # Gradients of the actor's loss summed over the batch; d log pi / da = 2 a / slope.
        action_gradient = torch.addcdiv(-value_gradient, action, draw.slope[:size], value=2 * temperature)
        sample_gradient = _tanh_backward(action_gradient, action)
        mean_gradient = self._smoothness_gradient(mean)
        mean_gradient[:size].add_(sample_gradient)
        deviation_gradient = torch.zeros_like(mean)
        deviation_gradient[:size] = _clamp_backward(
            sample_gradient.mul_(draw.offset[:size]).sub_(temperature),
            log_deviation[:size],
            *self._log_deviation_range,
        )
        self.actor.backward(tape, torch.cat([mean_gradient, deviation_gradient], 1).div_(size))

        for loss, networks in self._further_losses:
            self._add_gradient(loss, networks, batch)

        entropy = -float(log_probability.sum()) / size
        self.log_temperature_gradient.fill_(temperature * (entropy - self._entropy_target))
        return Losses(critic_loss, -temperature * entropy - value, entropy, temperature)

    def actor_arrays(self) -> ActorArrays:
        """A copy of the deterministic policy, as it flies: the last layer keeps only the mean's head."""
        arrays = {name: parameter.numpy() for name, parameter in self.actor.parameters.items()}
        arrays |= {name: arrays[name][: self._actions] for name in ("w3", "b3")}
        return {name: array.astype(np.float32, order="C") for name, array in arrays.items()}

    def start_from(self, arrays: Arrays) -> None:
        """Take the deterministic policy from what `actor_arrays` gave. Sigma starts at its initial value."""
        self.actor.parameters["w3"].zero_()
        for name, own in self.actor_arrays().items():
            self.actor.parameters[name][: len(own)] = torch.from_numpy(take(arrays, name, *own.shape))

    def state(self) -> dict[str, Tensor]:
        """The agent's own tensors, not copies: writing to them restores it."""
        return {
            "actor": self.policy.values,
            "critics": self.critics.values,
            "targets": self.targets.values,
            "log_temperature": self.log_temperature,
            **prefixed("adam", self._optimiser.state()),
        }

    def _add_gradient(self, loss: Loss, networks: Networks, batch: Batch) -> None:
        """Add the gradient of `loss` to that of the actor or of the critics, with the other held fixed."""
        with torch.enable_grad():
            leaf = networks.values.detach().requires_grad_()
            members = networks.members_on(leaf)
            if networks is self.policy:
                value = loss(Differentiable(members[0], self.critics.members), batch)
            else:
                value = loss(Differentiable(self.actor, members), batch)
            if not isinstance(value, Tensor) or value.numel() != 1 or not value.requires_grad:
                raise InputError(
                    f"a loss must return one number that depends on the networks it trains, not {value!r:.80}"
                )
            networks.gradients.add_(torch.autograd.grad(value, leaf)[0])

    def _normal(self, rows: int, columns: int) -> Tensor:
        return torch.randn(rows, columns, generator=self._generator, dtype=self.log_temperature.dtype)

    def _draw(self, mean: Tensor, log_deviation: Tensor, noise: Tensor) -> _Draw:
        log_deviation = log_deviation.clamp(*self._log_deviation_range)
        offset = log_deviation.exp().mul_(noise)
        action = torch.add(mean, offset).tanh_()
        slope = torch.rsub(action * action, 1.0 + SQUASH_FLOOR)
        log_terms = slope.log().add_(log_deviation).addcmul_(noise, noise, value=0.5).sum(1, keepdim=True)
        log_probability = torch.rsub(log_terms, -0.5 * self._actions * math.log(2 * math.pi))
        return _Draw(action, log_probability, offset, slope)

    def _fit_critics(self, batch: Batch, next_action: Tensor, entropy_cost: Tensor) -> float:
        """Fill the critics' gradients and return their mean loss."""
        size = len(batch.reward)
        following = torch.cat([batch.next_observation, next_action], 1)
        first, second = self.targets.members
        next_value = torch.minimum(first(following), second(following)).sub_(entropy_cost)
        target = torch.addcmul(batch.reward, batch.continues, next_value, value=self.settings.discount)
        stored = torch.cat([batch.observation, batch.action], 1)
        squared_error = 0.0
        for critic in self.critics.members:
            value, tape = critic.forward(stored)
            error = value - target
            squared_error += float(torch.mm(error.t(), error))
            critic.backward(tape, error.div_(size))
        return squared_error / (4 * size)

    def _appraise(self, observation: Tensor, action: Tensor) -> tuple[float, Tensor]:
        """The batch's mean of min(Q1, Q2), and each row's gradient of it in the action."""
        inputs = torch.cat([observation, action], 1)
        first, second = self.critics.members
        first_value, first_tape = first.forward(inputs)
        second_value, second_tape = second.forward(inputs)
        first_is_lower = torch.le(first_value, second_value).to(inputs.dtype)
        gradient = first.input_gradient(first_tape, first_is_lower)
        gradient.add_(second.input_gradient(second_tape, torch.rsub(first_is_lower, 1.0)))
        value = float(torch.minimum(first_value, second_value).sum()) / len(inputs)
        return value, gradient[:, self._observations :]

    def _smoothness_gradient(self, mean: Tensor) -> Tensor:
        """The gradient of the summed CAPS penalties in mu, whose rows are those of s, s' and s + n."""
        action = mean.tanh()
        present, following, nearby = action.chunk(3)
        temporal = torch.sub(following, present).mul_(2 * self.settings.temporal_smoothness)
        spatial = torch.sub(nearby, present).mul_(2 * self.settings.spatial_smoothness)
        gradient: Tensor = _tanh_backward(torch.cat([(temporal + spatial).neg_(), temporal, spatial]), action)
        return gradient
