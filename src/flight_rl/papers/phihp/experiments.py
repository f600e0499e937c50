"""The jobs of a reproduction. Each returns JSON data, for the journal."""

import time

import gymnasium
import numpy as np

from flight_rl.control.interface import Controller
from flight_rl.control.phihp.controller import pack
from flight_rl.control.registry import build_controller
from flight_rl.control.weights import Arrays, Weights, grouped
from flight_rl.flight.loop import Flight
from flight_rl.flight.references import Climb, Manoeuvre, Turn
from flight_rl.flight.scenario import Scenario, load_scenario
from flight_rl.learning.phihp.aircraft import train_loops
from flight_rl.learning.phihp.classic import TASKS
from flight_rl.learning.phihp.method import evaluate, learn
from flight_rl.learning.presets import load_preset
from flight_rl.learning.stages import train_loop
from flight_rl.papers.phihp import paper
from flight_rl.papers.phihp.plan import CitationRun, TaskRun, phihp_settings, task_settings
from flight_rl.papers.phihp.results import CitationResult, TaskResult

_FIRST_EPISODE_SEED = 10_000
_QUICK_FLIGHT = {"duration_s": 0.5, "faults": ()}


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


def run_citation(run: CitationRun) -> CitationResult:
    """Train and fly `nominal`. PhIHP on all its steps also flies everything else."""
    lost = None
    if run.method == paper.SAC:
        weights, real_steps = _train_sac(run)
    else:
        settings = phihp_settings(run.method == paper.PHIHP, run.quick)
        real_steps = round(run.fraction * settings.real_steps)
        trained = train_loops(settings.model_copy(update={"real_steps": real_steps}), run.seed)
        weights, lost = pack(trained.altitude, trained.attitude, trained.textbook, {}), trained.lost_flights
    controller = build_controller(run.method, weights, frozen=True)
    scores = {paper.NOMINAL: _fly(load_scenario(paper.NOMINAL), controller, run)}
    if run.method == paper.PHIHP and run.fraction == 1.0:
        for scenario in (
            *map(other_manoeuvre, range(paper.OTHER_MANOEUVRES)),
            *map(load_scenario, paper.SCENARIOS),
        ):
            scores[scenario.name] = _fly(scenario, controller, run)
        for name in paper.FAULTS_WITHOUT_ADAPTATION:
            scores[f"{name}, learning off"] = _fly(load_scenario(name), controller, run, learning=False)
        for loop in weights.settings.values():
            loop["planner"]["iterations"] = 0
        policies = build_controller(run.method, weights)
        scores[f"{paper.NOMINAL}, policies alone"] = _fly(load_scenario(paper.NOMINAL), policies, run)
    return CitationResult(
        method=run.method,
        fraction=run.fraction,
        seed=run.seed,
        real_steps=real_steps,
        lost_in_training=lost,
        nmae_percent=scores,
    )


def other_manoeuvre(number: int) -> Scenario:
    """90 s with a random climb, descent and six changes of bank, from 1,000 to 5,000 m and 90 to 140 m/s."""
    uniform = np.random.default_rng([2024, number]).uniform
    climbs = tuple(
        Climb(at_s=start + uniform(0, 8), over_s=uniform(25, 35), by_m=sign * uniform(60, 180))
        for start, sign in ((2, 1), (45, -1))
    )
    turns = tuple(
        Turn(at_s=start + uniform(0, 5), over_s=uniform(2, 3), to_deg=uniform(-40, 40))
        for start in range(3, 80, 15)
    )
    altitude, airspeed = round(uniform(1000, 5000), -2), round(uniform(90, 140))
    return Scenario(
        name=f"random manoeuvre at {altitude:,.0f} m, {airspeed} m/s",
        duration_s=90.0,
        altitude_m=altitude,
        airspeed_mps=airspeed,
        reference=Manoeuvre(altitude=climbs, roll=turns),
    )


def _train_sac(run: CitationRun) -> tuple[Weights, int]:
    """The two SAC loops of the `hybrid` preset, after a fraction of its updates, with no choosing."""
    preset = load_preset("hybrid")
    actors: dict[str, Arrays] = {}
    real_steps = 0
    for name, settings in (("attitude", preset.attitude), ("altitude", preset.altitude)):
        updates = 10 if run.quick else round(run.fraction * settings.updates)
        changes = {
            "updates": updates,
            "evaluation_interval": updates,
            "overlap": False,
        }  # jobs fill the cores
        shorter = settings.model_copy(update=changes)
        last = train_loop(preset.controller.wiring, actors.get("attitude"), shorter, run.seed)[-1]
        actors[name], real_steps = last.actor, real_steps + last.transitions * settings.action_repeat
    return Weights("sac", preset.controller.model_dump(mode="json"), grouped(**actors)), real_steps


def _fly(scenario: Scenario, controller: Controller, run: CitationRun, learning: bool = True) -> float | None:
    flight = Flight(
        scenario.model_copy(update=_QUICK_FLIGHT) if run.quick else scenario, controller, run.seed
    )
    controller.attitude_loop.learning &= learning
    result = flight.run()
    return result.nmae_percent if result.outcome == "completed" else None
