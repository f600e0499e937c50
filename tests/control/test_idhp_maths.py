"""The hand-written derivatives against autograd, and RLS against batch least squares."""

import numpy as np
import pytest
import torch
from torch.nn.functional import layer_norm, relu

from flight_rl.control.estimation.estimates import COLUMNS, JERK, PRESSURE
from flight_rl.control.idhp.actor import HybridActor
from flight_rl.control.idhp.critic import Critic
from flight_rl.control.idhp.incremental_model import IncrementalModel, rls_step
from flight_rl.control.interface import MODEL_STATES
from flight_rl.control.sac.policy import Actor
from flight_rl.control.sac.wiring.paper import PaperAttitudeWiring
from flight_rl.control.sac.wiring.tuned_attitude import TunedAttitudeWiring

HIDDEN = 16


def random_policy(rng, inputs=6):
    shapes = {"w1": (HIDDEN, inputs), "w2": (HIDDEN, HIDDEN), "w3": (3, HIDDEN), "b3": (3,)}
    shapes |= {f"{name}{block}": (HIDDEN,) for name in ("b", "gain", "offset") for block in (1, 2)}
    return {name: rng.normal(name.startswith("gain"), 0.3, shape) for name, shape in shapes.items()}


def torch_hybrid(policy, layers, signal):
    w = {name: torch.tensor(array) for name, array in policy.items()}
    for block, layer in zip((1, 2), layers, strict=True):
        affine = w[f"w{block}"] @ signal + w[f"b{block}"]
        signal = relu(layer_norm(affine, (HIDDEN,), w[f"gain{block}"], w[f"offset{block}"], 1e-12))
        signal = relu(signal @ layer)
    return torch.tanh(w["w3"] @ signal + w["b3"])


def adapted_actor(rng, policy, **options):
    actor = HybridActor(Actor(policy, 6, 3), **options)
    actor.weights += rng.normal(0, 0.05, actor.weights.shape)
    return actor


@pytest.fixture(params=range(3))
def rng(request):
    return np.random.default_rng(request.param)


def test_the_hybrid_starts_as_the_frozen_policy(rng):
    policy, observation = random_policy(rng), rng.normal(size=6)
    frozen = Actor(policy, 6, 3)
    expected = torch_hybrid(policy, [torch.eye(HIDDEN).double()] * 2, torch.tensor(observation))
    np.testing.assert_allclose(frozen.act(observation[None])[0], expected, atol=1e-12)
    np.testing.assert_array_equal(HybridActor(frozen).act(observation), frozen.act(observation[None])[0])


def test_a_plain_step_is_the_gradient(rng):
    policy, observation, direction = random_policy(rng), rng.normal(size=6), rng.normal(size=3)
    actor = adapted_actor(rng, policy)
    layers = torch.tensor(actor.weights, requires_grad=True)
    (torch_hybrid(policy, layers, torch.tensor(observation)) @ torch.tensor(direction)).backward()
    actor.act(observation)
    actor.adapt(direction)
    np.testing.assert_allclose(actor.weights - layers.detach().numpy(), layers.grad, atol=1e-11)


def test_a_normalised_step_moves_the_action_as_asked_despite_the_leak(rng):
    policy, observation, change = random_policy(rng), rng.normal(size=6), rng.normal(0, 1e-4, 3)
    policy["w3"] = (
        np.linalg.qr(rng.normal(size=(HIDDEN, 3)))[0].T / 3
    )  # well conditioned, and far from saturation
    actor = HybridActor(Actor(policy, 6, 3), normalised=True, leak=0.1)
    for _ in range(5):
        before = actor.act(observation)
        actor.adapt(change)
    np.testing.assert_allclose(actor.act(observation) - before, change, atol=0.1 * np.abs(change).max())


def test_one_idhp_step_against_autograd(rng):
    """With x' = F x + G u(x), the critic's target is d(r' + discount V') / dx through the policy."""
    wiring, policy = PaperAttitudeWiring(), random_policy(rng)
    actor = adapted_actor(rng, policy)
    model, reference = rng.normal(0, 0.3, (10, 7)), rng.normal(0, 0.1, (1, 4))
    critic = Critic(Critic.initial_weights(10, 8, 0.3, rng), discount=0.8, target_rate=0.01)
    critic.target_weights += rng.normal(0, 0.1, critic.weights.shape)
    weights, target = torch.tensor(critic.weights, requires_grad=True), torch.tensor(critic.target_weights)

    scale, wanted = torch.tensor(1 / np.radians([30, 30, 7])), torch.tensor(reference[0, [3, 1, 2]])
    x = torch.tensor(rng.normal(0, 0.1, 7), requires_grad=True)
    action = torch_hybrid(policy, torch.tensor(actor.weights), torch.cat([scale * (wanted - x[4:]), x[:3]]))
    following = torch.cat([x, action * torch.tensor(wiring.action_scale)]) @ torch.tensor(model)

    def costate(w, state):
        return torch.tanh(torch.cat([scale * (wanted - state[4:]), state]).detach() @ w[:10]) @ w[10:].T

    value = -(scale * (wanted - following[4:]) ** 2).sum() + 0.8 * costate(target, following) @ following
    by_state, by_action = torch.autograd.grad(value, (x, action))
    (0.5 * (by_state - costate(weights, x)).square().sum()).backward()

    def objective(state):
        reading = np.zeros(12)
        reading[MODEL_STATES] = state.detach()
        observation = wiring.observe(reading[None], reference)[0]
        return observation, wiring.objective(reading, observation)

    (observation, now), (_, then) = objective(x), objective(following)
    actor.act(observation)
    action_gradient = critic.learn(now, then, model, wiring.action_scale, actor.input_jacobian, 0.1)
    np.testing.assert_allclose(action_gradient, by_action, rtol=1e-9)
    expected = (weights - 0.1 * weights.grad).detach()
    np.testing.assert_allclose(critic.weights, expected, rtol=1e-8, atol=1e-10)
    np.testing.assert_allclose(critic.target_weights, target.lerp(expected, 0.01), rtol=1e-8, atol=1e-10)


@pytest.mark.parametrize("state", [0, 1, 4])
def test_the_tuned_errors_answer_rates_and_pitch_as_their_jacobian_says(state):
    """Roll and sideslip pass through a governor, and the yaw rate through the estimator, first."""
    reading, reference = np.zeros((1, COLUMNS)), np.zeros((1, 4))
    reading[0, [3, 9, PRESSURE]] = 90, 2000, 1
    reading[0, JERK : JERK + 3] = 100
    wiring = TunedAttitudeWiring()
    level = wiring.observe(reading, reference)[0]
    jacobian = wiring.objective(reading[0], level).observation_jacobian
    reading[0, MODEL_STATES[state]] += 1e-7
    slopes = (wiring.observe(reading, reference)[0] - level) / 1e-7
    np.testing.assert_allclose(slopes[:11], jacobian[:11, state], rtol=0.06, atol=1.0)


def test_rls_equals_batch_least_squares(rng):
    regressors, targets = rng.normal(size=(200, 10)), rng.normal(size=(200, 7))
    parameters, covariance = np.zeros((10, 7)), 1e8 * np.eye(10)
    for regressor, target in zip(regressors, targets, strict=True):
        rls_step(parameters, covariance, regressor, target)
    np.testing.assert_allclose(parameters, np.linalg.lstsq(regressors, targets, rcond=None)[0], atol=1e-6)
    np.testing.assert_allclose(covariance, np.linalg.inv(regressors.T @ regressors), atol=1e-6)


@pytest.mark.parametrize("delay", [0, 1])
def test_the_incremental_model_finds_a_linear_plant(rng, delay):
    f, g, bias = rng.normal(0, 0.2, (7, 7)), rng.normal(size=(7, 3)), rng.normal(size=7)
    model, reading, commands = IncrementalModel(delay_steps=delay), np.zeros(12), [np.zeros(3)] * 2
    for _ in range(100):
        model.update(reading, commands[-1])
        commands.append(rng.normal(size=3))
        reading[MODEL_STATES] = f @ reading[MODEL_STATES] + g @ commands[-1 - delay] + bias
    np.testing.assert_allclose(model.state_matrix, f, atol=1e-6)
    np.testing.assert_allclose(model.input_matrix, g, atol=1e-6)
