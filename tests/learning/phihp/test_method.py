import re
from pathlib import Path

import gymnasium
import numpy as np
import pytest

from flight_rl.errors import FlightRlError, InputError
from flight_rl.learning.phihp.classic import TASKS
from flight_rl.learning.phihp.method import evaluate, learn
from flight_rl.papers.phihp.paper import VARIANTS
from flight_rl.papers.phihp.plan import task_settings

PENDULUM = TASKS["pendulum"]


def pendulum():
    return gymnasium.make(PENDULUM.environment_id)


class Counter(gymnasium.Wrapper):
    steps = 0

    def step(self, action):
        self.steps += 1
        return super().step(action)


def test_the_pendulum_is_solved_with_a_wrong_prior_from_the_steps_that_it_reports():
    environment = Counter(pendulum())
    learned = learn(environment, PENDULUM.prior, task_settings("pendulum", "prior 30 % off"), seed=0)
    assert learned.real_steps == environment.steps <= 2000
    assert np.mean(evaluate(learned.planner(), [pendulum() for _ in range(10)], seed=0).returns) > -263 - 144


def test_one_seed_gives_one_result():
    def returns(seed):
        learned = learn(pendulum(), PENDULUM.prior, task_settings("pendulum", quick=True), seed)
        return evaluate(learned.planner(), [pendulum()], seed=0).returns

    assert returns(1) == returns(1) != returns(2)


def test_td3_on_real_data_counts_every_step():
    settings = task_settings("pendulum", "no imagination", quick=True)
    learned = learn(pendulum(), PENDULUM.prior, settings, 0, PENDULUM.true_model())
    td3 = settings.td3
    assert learned.real_steps == settings.real_steps + td3.rollouts * td3.lookahead * td3.hold_steps


@pytest.mark.parametrize("task", TASKS)
def test_every_task_has_settings_for_every_variant(task):
    assert len({task_settings(task, variant).model_dump_json() for variant in VARIANTS}) == len(VARIANTS)


@pytest.mark.parametrize(
    ("changes", "message"),
    [({"experience": "real"}, "true model"), ({"start_spread": [1, 2, 3]}, "start_spread")],
)
def test_settings_that_do_not_fit_the_plant_are_refused(changes, message):
    with pytest.raises(InputError, match=message):
        learn(pendulum(), PENDULUM.prior, task_settings("pendulum").model_copy(update=changes), 0)


def test_a_diverged_training_says_so():
    settings = task_settings("pendulum", quick=True)
    wild = settings.model_copy(update={"td3": settings.td3.model_copy(update={"learning_rate": 1e30})})
    with pytest.raises(FlightRlError, match="diverged"):
        learn(pendulum(), PENDULUM.prior, wild, 0)


def test_the_manuals_example_of_a_new_prior_reaches_its_goal():
    manual = (Path(__file__).parents[3] / "docs" / "phihp.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    names = {}
    exec(example, names)
    assert np.mean(names["returns"]) > 90
