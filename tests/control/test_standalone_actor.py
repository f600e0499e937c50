import numpy as np
import pytest

from flight_rl.control.idhp.standalone_actor import StandaloneActor

torch = pytest.importorskip("torch")


def test_jacobian_and_step_match_autograd_and_revert_undoes_the_step():
    rng = np.random.default_rng(0)
    weights, observation, direction = rng.normal(0, 0.5, (9, 5)), rng.normal(size=6), rng.normal(size=3)

    def policy(weights, observation):
        return torch.tanh(weights[6:] @ torch.tanh(observation @ weights[:6]))

    point = torch.tensor(weights), torch.tensor(observation)
    by_weights, by_observation = torch.autograd.functional.jacobian(policy, point)
    step = np.tensordot(direction, by_weights.numpy(), 1)

    actor = StandaloneActor(weights, 6)
    np.testing.assert_allclose(actor.act(observation), policy(*point))
    np.testing.assert_allclose(actor.input_jacobian, by_observation)
    actor.adapt(direction)
    np.testing.assert_allclose(actor.weights, weights + step)
    assert actor.weight_change() == pytest.approx(np.linalg.norm(step))
    actor.revert()
    np.testing.assert_array_equal(actor.weights, weights)
