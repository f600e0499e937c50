"""Runs on the Citation: PhIHP, PhIHP without physics and SAC, each with more and more real steps."""

from typing import Any, NamedTuple, TypedDict

import numpy as np

from flight_rl.control.interface import Controller
from flight_rl.control.phihp.controller import pack
from flight_rl.control.registry import build_controller
from flight_rl.control.weights import Arrays, Weights, grouped
from flight_rl.files import locate, validate
from flight_rl.flight.loop import Flight
from flight_rl.flight.references import Climb, Manoeuvre, Turn
from flight_rl.flight.scenario import Scenario, load_scenario
from flight_rl.learning.phihp.citation import CitationSettings, train_citation
from flight_rl.learning.presets import load_preset, overlay, read_preset
from flight_rl.learning.stages import train_loop

PHIHP, NO_PHYSICS, SAC = "PhIHP", "no physics", "SAC"
NOMINAL = "nominal"
SCENARIOS = (
    "elevator_70",
    "aileron_90",
    "elevator_inverted",
    "icing",
    "fc4",
    "servos",
    "sensor_noise",
    "turbulence",
)
FAULTS_WITHOUT_ADAPTATION = SCENARIOS[:3]
OTHER_MANOEUVRES = 4

# Fractions of each preset's real steps, or of SAC's updates.
_FRACTIONS = {PHIHP: (0.05, 0.2, 1.0), NO_PHYSICS: (0.05, 0.2, 1.0), SAC: (0.01, 0.1, 1.0)}
_QUICK_LOOP = {"fit": {"iterations": 1}, "td3": {"updates": 10}}
_QUICK_FLIGHT = {"duration_s": 0.5, "faults": ()}


class CitationRun(NamedTuple):
    """One training."""

    method: str
    fraction: float
    seed: int
    quick: bool = False


class CitationResult(TypedDict):
    """`nmae_percent` is by flight, and None where control was lost."""

    method: str
    fraction: float
    seed: int
    real_steps: int
    lost_in_training: int | None
    nmae_percent: dict[str, float | None]


def plan_citation_runs(seeds: int, quick: bool) -> list[CitationRun]:
    """Every method at every size."""
    return [
        CitationRun(method, fraction, seed, quick)
        for method, fractions in _FRACTIONS.items()
        for seed in range(seeds)
        for fraction in (fractions[-1:] if quick else fractions)
    ]


def phihp_settings(physics: bool = True, quick: bool = False) -> CitationSettings:
    """The `phihp` preset, with or without the priors' physics.

    The networks do not see airspeed, so without physics all flights start where `nominal` does.
    """
    path = locate("phihp", "controllers")
    loop = overlay(_QUICK_LOOP if quick else {}, {"fit": {"physics": physics}}, path)
    changes: dict[str, Any] = {"attitude": loop, "altitude": loop} | ({"real_steps": 250} if quick else {})
    if not physics:
        changes["conditions"] = [load_scenario(NOMINAL).model_dump(include={"altitude_m", "airspeed_mps"})]
    return validate(overlay(read_preset(path), changes, path), CitationSettings, path)


def run_citation(run: CitationRun) -> CitationResult:
    """Train and fly `nominal`. PhIHP on all its steps also flies everything else."""
    lost = None
    if run.method == SAC:
        weights, real_steps = _train_sac(run)
    else:
        settings = phihp_settings(run.method == PHIHP, run.quick)
        real_steps = round(run.fraction * settings.real_steps)
        trained = train_citation(settings.model_copy(update={"real_steps": real_steps}), run.seed)
        weights, lost = pack(trained.altitude, trained.attitude, {}), trained.lost_flights
    controller = build_controller(run.method, weights, frozen=True)
    scores = {NOMINAL: _fly(load_scenario(NOMINAL), controller, run)}
    if run.method == PHIHP and run.fraction == 1.0:
        for scenario in (*map(other_manoeuvre, range(OTHER_MANOEUVRES)), *map(load_scenario, SCENARIOS)):
            scores[scenario.name] = _fly(scenario, controller, run)
        for name in FAULTS_WITHOUT_ADAPTATION:
            scores[f"{name}, learning off"] = _fly(load_scenario(name), controller, run, learning=False)
        for loop in weights.settings.values():
            loop["planner"]["iterations"] = 0
        policies = build_controller(run.method, weights)
        scores[f"{NOMINAL}, policies alone"] = _fly(load_scenario(NOMINAL), policies, run)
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
        shorter = settings.model_copy(update={"updates": updates, "evaluation_interval": updates})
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
