import multiprocessing

import gymnasium
import numpy as np
import pytest
import torch
from gymnasium.vector import AutoresetMode, SyncVectorEnv

from flight_rl.errors import FlightRlError, InputError
from flight_rl.learning.checkpoints import load_checkpoint, section
from flight_rl.learning.networks import Architecture, Networks
from flight_rl.learning.sac_settings import SacSettings
from flight_rl.learning.trainer import TrainingDivergedError, train_sac

SMALL = SacSettings(hidden_units=16, updates=60, batch_size=16, epoch_steps=10, evaluation_interval=10)


class Slider(gymnasium.Env):
    """A point that the action moves for five steps, and that is paid for being at zero."""

    observation_space = gymnasium.spaces.Box(-9, 9, (2,), np.float64)
    action_space = gymnasium.spaces.Box(-1, 1, (1,))

    def __init__(self, reward_scale=1.0):
        self.reward_scale = reward_scale

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.position, self.steps = self.np_random.uniform(-1, 1), 0
        return np.array([self.position, 0.0]), {}

    def step(self, action):
        self.position += action[0]
        self.steps += 1
        reward = -self.reward_scale * abs(self.position)
        return np.array([self.position, self.steps / 5]), reward, False, self.steps == 5, {}


def sliders(mode=AutoresetMode.SAME_STEP, **options):
    return SyncVectorEnv([lambda: Slider(**options)] * 4, autoreset_mode=mode)


def same_curves(first, second):
    return len(first) == len(second) and all(
        (a.updates, a.transitions, a.losses) == (b.updates, b.transitions, b.losses)
        and all(np.array_equal(a.actor[name], b.actor[name]) for name in a.actor)
        for a, b in zip(first, second, strict=True)
    )


@pytest.mark.parametrize("changes", [{}, {"mirror": True, "overlap": True}])
def test_it_learns_the_known_optimal_policy(changes):
    environment = sliders()
    environment.observation_mirror, environment.action_mirror = np.array([-1.0, 1.0]), np.array([-1.0])
    settings = SMALL.model_copy(update={"updates": 500, "batch_size": 64, **changes})
    arrays = train_sac(environment, settings, 0)[-1].actor
    actor = Networks([Architecture((2, 16, 16, 1), 1e-12)]).members[0]
    for name, parameter in actor.parameters.items():
        parameter.copy_(torch.from_numpy(arrays[name]))
    actions = actor(torch.tensor([[-0.5, 0.0], [0.0, 0.0], [0.5, 0.0]])).tanh()
    assert actions.flatten().tolist() == pytest.approx([0.5, 0.0, -0.5], abs=0.15)


def test_an_exception_in_an_overlapped_environment_is_reported_and_leaves_no_process():
    with pytest.raises(FlightRlError, match="TypeError"):
        train_sac(sliders(reward_scale=None), SMALL.model_copy(update={"overlap": True}), 0)
    assert not multiprocessing.active_children()


def test_one_seed_gives_the_same_weights_twice_and_another_does_not():
    first = train_sac(sliders(), SMALL, 3)
    assert [point.updates for point in first] == [10, 20, 30, 40, 50, 60]
    assert same_curves(first, train_sac(sliders(), SMALL, 3))
    assert not same_curves(first, train_sac(sliders(), SMALL, 4))


@pytest.mark.parametrize("changes", [{"buffer_size": 30}, {"buffer_size": 1000}, {"overlap": True}])
def test_a_resumed_run_equals_an_uninterrupted_one(tmp_path, changes):
    settings = SMALL.model_copy(update=changes)
    options = {"checkpoint": tmp_path / "checkpoint", "checkpoint_seconds": 0}

    def interrupt(point):
        if point.updates == 40:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train_sac(sliders(), settings, 3, report=interrupt, **options)
    evaluated = []
    resumed = train_sac(
        sliders(), settings, 3, evaluate=lambda actor: evaluated.append(actor) or 0.0, **options
    )
    assert len(evaluated) == 3
    assert same_curves(resumed, train_sac(sliders(), settings, 3))


@pytest.mark.parametrize("terminal", [False, True])
def test_a_timeout_stores_the_episodes_own_last_observation(tmp_path, terminal):
    settings = SMALL.model_copy(update={"timeout_is_terminal": terminal})
    train_sac(sliders(), settings, 0, checkpoint=tmp_path / "checkpoint")
    rows = section("buffer", load_checkpoint(tmp_path / "checkpoint", {}).tensors)["rows"]
    position, clock, action, _, next_position, next_clock, continues = rows.t()
    torch.testing.assert_close(next_position, position + action)
    torch.testing.assert_close(next_clock, clock + 0.2)
    assert torch.equal(continues == 0, (next_clock == 1) & terminal)


def test_a_checkpoint_of_another_run_or_a_damaged_one_is_refused(tmp_path):
    path = tmp_path / "checkpoint"
    train_sac(sliders(), SMALL, 0, checkpoint=path)
    with pytest.raises(InputError, match="another seed, discount"):
        train_sac(sliders(), SMALL.model_copy(update={"discount": 0.5}), 1, checkpoint=path)
    path.write_bytes(path.read_bytes()[:-10])
    with pytest.raises(InputError, match="damaged"):
        train_sac(sliders(), SMALL, 0, checkpoint=path)


def test_non_finite_losses_stop_the_training():
    with pytest.raises(TrainingDivergedError, match=r"update 1: .* learning_rate"):
        train_sac(sliders(reward_scale=1e30), SMALL, 0)


def test_an_environment_that_resets_a_step_late_is_refused():
    with pytest.raises(InputError, match="SAME_STEP"):
        train_sac(sliders(AutoresetMode.NEXT_STEP), SMALL, 0)
