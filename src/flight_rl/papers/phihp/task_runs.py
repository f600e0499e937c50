"""Runs on the published tasks. Each ablation and baseline is a change of PhIHP's settings."""

import time
from typing import Any, NamedTuple, TypedDict

import gymnasium

from flight_rl.files import CONFIG, read_yaml, validate
from flight_rl.learning.phihp.classic import TASKS
from flight_rl.learning.phihp.method import MethodSettings, evaluate, learn
from flight_rl.learning.presets import overlay

PHIHP, WRONG_PRIOR, ORACLE = "PhIHP", "prior 30 % off", "CEM on the true model"

# A real plant starts only where its task does, and gives fewer steps for each update.
_REAL_TD3 = {"experience": "real", "td3": {"updates": 15_000, "rollouts": 16, "episode_transitions": 40}}
VARIANTS: dict[str, dict[str, Any]] = {
    PHIHP: {},
    WRONG_PRIOR: {"prior_error": 0.3},
    ORACLE: {"real_steps": 0, "experience": "none"},
    "no physics": {"fit": {"physics": False}},
    "no imagination": _REAL_TD3,
    "no policy or Q": {"experience": "none"},
    "TD3 on real data": {**_REAL_TD3, "real_steps": 0, "planner": {"iterations": 0}},
}
ABLATED_TASKS = ("pendulum-swingup", "cartpole-swingup", "acrobot-swingup")

_QUICK = {
    "real_steps": 60,
    "rounds": 1,
    "fit": {"iterations": 2},
    "cem": {"decisions": 2, "hold_steps": 4, "replan_steps": 8, "population": 10},
}
_FIRST_EPISODE_SEED = 10_000


class TaskRun(NamedTuple):
    """One training, and the size of its evaluation."""

    task: str
    variant: str
    seed: int
    quick: bool = False


class TaskResult(TypedDict):
    """Times are the processor's. The planner is timed on one episode alone."""

    task: str
    variant: str
    seed: int
    returns: list[float]
    real_steps: int
    learning_seconds: float
    action_milliseconds: float


def plan_task_runs(seeds: int, quick: bool) -> list[TaskRun]:
    """PhIHP, its wrong prior and the oracle on every task, and the other variants on ABLATED_TASKS."""
    tasks = ABLATED_TASKS[:1] if quick else tuple(TASKS)
    return [
        TaskRun(task, variant, seed, quick)
        for seed in range(seeds)
        for task in tasks
        for variant in VARIANTS
        if task in ABLATED_TASKS or variant in (PHIHP, WRONG_PRIOR, ORACLE)
    ]


def task_settings(task: str, variant: str = PHIHP, quick: bool = False) -> MethodSettings:
    """The settings in `config/phihp/<task>.yaml`, as the variant changes them."""
    path = CONFIG / "phihp" / f"{task}.yaml"
    base = overlay(read_yaml(path), _QUICK if quick else {}, path)
    varied = overlay(base, VARIANTS[variant], path)
    return validate(overlay(varied, {"td3": {"updates": 10}} if quick else {}, path), MethodSettings, path)


def run_task(run: TaskRun) -> TaskResult:
    """Learn, then play ten episodes whose starts differ from seed to seed but not from variant to variant."""
    task = TASKS[run.task]
    episodes, steps = (2, 20) if run.quick else (10, task.episode_steps)
    environments = [gymnasium.make(task.environment_id, max_episode_steps=steps) for _ in range(episodes)]
    settings = task_settings(run.task, run.variant, run.quick)
    started = time.thread_time()
    learned = learn(environments[0], task.prior, settings, run.seed, task.true_model())
    learning_seconds = time.thread_time() - started
    first_seed = _FIRST_EPISODE_SEED + episodes * run.seed
    return TaskResult(
        task=run.task,
        variant=run.variant,
        seed=run.seed,
        returns=evaluate(learned.planner(run.seed), environments, first_seed).returns,
        real_steps=learned.real_steps,
        learning_seconds=learning_seconds,
        action_milliseconds=1e3
        * evaluate(learned.planner(), environments[:1], first_seed).seconds_per_action,
    )
