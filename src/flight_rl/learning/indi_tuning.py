"""Tunes `indi` by the cross-entropy method: `python -m flight_rl.learning.indi_tuning [FILE]`.

Every candidate flies the Citation through a manoeuvre of this module's own, in each of `CONDITIONS`. The yaw
gains are then tuned again on aircraft without a yaw damper, which needs JSBSim.
"""

import json
import sys
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured, unstructured_to_structured
from scipy.optimize import minimize

import citation_sim
from flight_rl.airframe import default_airframe
from flight_rl.control.baselines.indi import (
    GAINS_FILE,
    YAW_GAINS,
    IndiAltitudeLoop,
    IndiAttitudeLoop,
    damper_damping,
)
from flight_rl.control.baselines.indi_law import (
    GAINS,
    altitude_law,
    attitude_law,
    new_altitude_laws,
    new_attitude_laws,
)
from flight_rl.control.interface import ALTITUDE, BETA, DT, ROLL, STATES, SURFACES, Controller, R, Vector
from flight_rl.control.signals import Record
from flight_rl.flight.hardware import SensorBank
from flight_rl.flight.loop import Flight
from flight_rl.flight.scenario import Scenario, load_scenario
from flight_rl.jobs.progress import progress_bar
from flight_rl.kernels import kernel
from flight_rl.outputs import write_atomically
from flight_rl.plants.aircraft import load_plant

_TASK = {
    "duration_s": 40,
    "sensor_noise": False,
    "reference": {
        "altitude": [
            {"at_s": 4, "over_s": 14, "by_m": 60, "within_power": True},
            {"at_s": 23, "over_s": 14, "by_m": -60, "within_power": True},
        ],
        "roll": [
            {"at_s": 7, "over_s": 2.2, "to_deg": -35},
            {"at_s": 19, "over_s": 1.8, "to_deg": 0},
            {"at_s": 29, "over_s": 1.8, "to_deg": 25},
        ],
    },
}
_IDEAL = {
    "lag_s": 0,
    "delay_s": 0,
    "elevator_rate_dps": None,
    "aileron_rate_dps": None,
    "rudder_rate_dps": None,
}

CONDITIONS: tuple[tuple[float, float, dict[str, Any]], ...] = (
    # The weight in the cost, the factor on every command, and the changes to `flight_test`.
    (3.0, 1.0, {}),
    (1.0, 1.0, {"sensor_noise": True}),
    (1.0, 2.0, {}),
    (1.0, 0.5, {}),
    (1.0, 1.0, {"servos": {"delay_s": 0.12}}),
    (0.5, 1.0, {"altitude_m": 1500, "airspeed_mps": 135}),
    (0.5, 1.0, {"altitude_m": 4500, "airspeed_mps": 95}),
    (1.0, 1.0, {"turbulence": "moderate"}),
    (0.5, 1.0, {"sensors": None, "servos": _IDEAL}),
)

_FIRST_GUESS = {
    "model_bandwidth": (15.0, 10.0, 10.0),
    "model_lead": (1.0, 0.3, 1.0),
    "angle_gain": (1.0, 1.0, 1.0),
    "rate_gain": (3.0, 3.0, 3.0),
    "filter_bandwidth": (6.0, 6.0, 6.0),
    "effectiveness_margin": (1.5, 1.5, 1.5),
    "servo_lag": 0.08,
    "loop_delay": 0.15,
    "sideslip_integral_gain": 0.2,
    "altitude_gain": 0.3,
    "altitude_lead": 0.33,
    "climb_bandwidth": 0.3,
    "path_gain": 0.5,
    "path_bandwidth": 0.3,
}
_FIRST_SPREAD, _LEAST_SPREAD = 0.4, 0.02  # of a gain's logarithm
_SMOOTHING = 0.3  # the share of the distribution that a generation keeps
_ELITE = 0.2
_RANGES = np.array([250.0, np.radians(80.0), np.radians(10.0)])  # of altitude, roll and sideslip
_ACTIVITY_COST = 0.02  # % of nMAE for each deg/s of the surfaces, which rules out oscillation
_WORST_COST = 100.0
_UNDAMPED_AIRCRAFT = ("c172p", "global5000")
_UNDAMPED_CONDITIONS = (0, 2, 3, 4)  # the hardware as it is, and the three margins
_UNDAMPED_GUESS = (1.0, 3.0)  # 1/s, of `YAW_GAINS`


def condition_costs(gains: Record, seed: int) -> Vector:
    """nMAE in %, and a little for activity, with a row for each condition and a column for each `gains`."""
    scenarios = [_scenario(changes) for _, _, changes in CONDITIONS]
    condition = np.repeat(np.arange(len(scenarios)), len(gains))
    count = len(condition)
    fleet, sensors = citation_sim.CitationBatch(count), SensorBank(count)
    for index, scenario in enumerate(scenarios):
        start = scenario.conditions(seed)._replace(seed=np.full(count, seed))._asdict()  # type: ignore[arg-type]
        sensors.reset(condition == index, fleet.reset(condition == index, **start), scenario.hardware)
    repeated, airframe = np.tile(gains, len(scenarios)), default_airframe()
    outer, inner = new_altitude_laws(airframe, repeated), new_attitude_laws(airframe, repeated)
    factors = np.array([factor for _, factor, _ in CONDITIONS])[condition, None]

    states, rng, costs = fleet.state, np.random.default_rng(seed), np.zeros(count)
    starts, draws = states[:, ALTITUDE].copy(), np.empty_like(states)
    time, manoeuvre = np.arange(scenarios[0].steps or 0, dtype=np.float64) * DT, scenarios[0].reference
    for climb, roll in zip(manoeuvre.climb_at(time), manoeuvre.angle_at("roll", time), strict=True):
        draws[:] = rng.standard_normal(len(STATES))
        _control(outer, inner, states, sensors.step(states, draws), starts + climb, roll, costs)
        states = fleet.step(np.nan_to_num(factors * inner["command"]))
    return np.fmin(costs / len(time), _WORST_COST).reshape(len(scenarios), len(gains))


def tune(generations: int = 50, population: int = 50, seed: int = 0) -> Record:
    """The gains with the least weighted mean of the conditions' log costs, as an array of one element."""
    guess = np.array([tuple(_FIRST_GUESS[name] for name in GAINS.names or ())], GAINS)
    mean = np.log(structured_to_unstructured(guess)[0])
    spread, rng = np.full_like(mean, _FIRST_SPREAD), np.random.default_rng(seed)
    weights = [weight for weight, _, _ in CONDITIONS]
    with progress_bar("indi", generations) as advance:
        for generation in range(generations):
            logs = rng.normal(mean, spread, (population, len(mean)))
            costs = condition_costs(unstructured_to_structured(np.exp(logs), GAINS), seed + generation)
            order = np.argsort(np.average(np.log(costs), axis=0, weights=weights))
            elite = logs[order[: round(_ELITE * population)]]
            # About the old mean, so that the spread stays wide while the mean still travels.
            found = np.sqrt(np.mean((elite - mean) ** 2, axis=0))
            spread = np.maximum(found + _SMOOTHING * (spread - found), _LEAST_SPREAD)
            mean = elite.mean(axis=0) + _SMOOTHING * (mean - elite.mean(axis=0))
            advance(1)
    return unstructured_to_structured(np.exp(mean)[None].round(4), GAINS)


def tune_without_damper(gains: Record, evaluations: int = 24) -> dict[str, float]:
    """The `YAW_GAINS` for an airframe without a yaw damper, by Nelder and Mead's method."""
    flights = []
    for plant in map(load_plant, _UNDAMPED_AIRCRAFT):
        for _, factor, changes in (CONDITIONS[index] for index in _UNDAMPED_CONDITIONS):
            faults = [{"kind": "effectiveness", "surface": name, "factor": factor} for name in SURFACES]
            flights.append((plant, _scenario({**changes, "faults": faults}, plant.name)))

    def cost(logs: Vector) -> float:
        candidate, total = gains.copy(), 0.0
        for name, value in zip(YAW_GAINS, np.exp(logs), strict=True):
            candidate[name][0, R] = value
        for plant, scenario in flights:
            loops = IndiAltitudeLoop(plant.airframe, candidate), IndiAttitudeLoop(plant.airframe, candidate)
            total += np.log(Flight(scenario, Controller("indi", *loops), plant=plant).run().nmae_percent)
        return total

    simplex = np.log(_UNDAMPED_GUESS) + _FIRST_SPREAD * np.eye(3, 2)
    options = {"maxfev": evaluations, "initial_simplex": simplex}
    best = minimize(cost, simplex[-1], method="Nelder-Mead", options=options).x
    return dict(zip(YAW_GAINS, np.exp(best).round(4).tolist(), strict=True))


def save_gains(gains: Record, without_damper: dict[str, float], path: Path) -> None:
    """Write the file that `indi` reads."""
    content = {
        "format_version": 1,
        "gains": {name: gains[name][0].tolist() for name in GAINS.names or ()},
        "damper_damping": damper_damping(default_airframe()),
        "without_damper": without_damper,
    }
    write_atomically(path, f"{json.dumps(content, indent=2)}\n".encode())


def _scenario(changes: dict[str, Any], aircraft: str | None = None) -> Scenario:
    base = "flight_test" if changes.get("sensors", True) else "nominal"
    return (
        load_scenario(base, aircraft)
        .changed(_TASK)
        .changed({k: v for k, v in changes.items() if v is not None})
    )


@kernel(allocates=True)
def _control(
    outer: Record,
    inner: Record,
    states: Vector,
    readings: Vector,
    altitudes: Vector,
    roll: float,
    costs: Vector,
) -> None:
    for i in range(len(costs)):
        before = inner[i].command.copy()
        attitude_law(
            inner, i, readings[i], roll, altitude_law(outer, i, readings[i], altitudes[i], roll), 0.0
        )
        errors = (states[i, ALTITUDE] - altitudes[i], states[i, ROLL] - roll, states[i, BETA])
        for j in range(3):
            activity = np.degrees(abs(inner[i].command[j] - before[j])) / DT
            costs[i] += (100.0 * abs(errors[j]) / _RANGES[j] + _ACTIVITY_COST * activity) / 3.0


if __name__ == "__main__":
    tuned = tune()
    save_gains(tuned, tune_without_damper(tuned), Path(sys.argv[1]) if sys.argv[1:] else GAINS_FILE)
