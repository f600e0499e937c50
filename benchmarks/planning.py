"""The cost of PhIHP's planning: on each published task beside CEM on the true model, and on the Citation."""

import time

import gymnasium
import numpy as np

from benchmarks.timing import Row
from flight_rl.control.registry import load_controller
from flight_rl.flight.loop import Sample, fly
from flight_rl.flight.scenario import load_scenario
from flight_rl.learning.phihp.classic import TASKS
from flight_rl.learning.phihp.method import evaluate, learn
from flight_rl.papers.phihp.paper import ORACLE, PHIHP
from flight_rl.papers.phihp.plan import task_settings


def run(quick: bool) -> list[Row]:
    """Milliseconds an action, averaged over the steps that a plan serves, and a controller step's cost."""
    rows = []
    for task in ["pendulum"] if quick else TASKS:
        ours, oracle = (_action_milliseconds(task, variant) for variant in (PHIHP, ORACLE))
        rows.append(Row(f"PhIHP action, {task}", ours, "ms", ORACLE, oracle))
    steps = _step_milliseconds(5.0 if quick else 120.0)
    rows.append(Row("phihp step on the Citation, mean", float(steps.mean()), "ms"))
    rows.append(Row("phihp step on the Citation, 99th percentile", float(np.percentile(steps, 99)), "ms"))
    return rows


def _action_milliseconds(name: str, variant: str) -> float:
    """The cost does not depend on the weights' values, so the training is a token one."""
    task, settings = TASKS[name], task_settings(name, variant)
    token = task_settings(name, variant, quick=True).model_copy(update={"cem": settings.cem})
    environment = gymnasium.make(task.environment_id)
    learned = learn(environment, task.prior, token, 0, task.true_model())
    seconds = min(evaluate(learned.planner(), [environment], 0).seconds_per_action for _ in range(2))
    return 1e3 * seconds


def _step_milliseconds(duration: float) -> np.ndarray:
    """Both loops' wall time at each step of `nominal`."""
    pilot = load_controller("phihp")
    samples: list[Sample] = []
    fly(
        load_scenario("nominal").model_copy(update={"duration_s": duration}),
        pilot,
        observers=[samples.append],
    )
    pilot.reset()
    seconds = []
    for sample in samples:
        reference = sample.reference._replace(pitch=None)
        started = time.perf_counter()
        pilot.step(sample.reading, reference)
        seconds.append(time.perf_counter() - started)
    return 1e3 * np.array(seconds)
