"""What a result says beyond the tracking errors."""

import json
import math
from pathlib import Path

import numpy as np
import pytest

from flight_rl import Reference, Scenario, fly
from flight_rl.airframe import default_airframe
from flight_rl.control.interface import AIRSPEED, ALPHA, ALTITUDE, HEADING, STATES
from flight_rl.flight.faults import Fault
from flight_rl.flight.injector import FaultInjector
from flight_rl.flight.safety import Recovery
from flight_rl.flight.score import Result, Score
from flight_rl.flight.simulator import Simulator
from flight_rl.flight.trace import Trace


def test_the_extremes_are_those_of_the_trajectory():
    trace = Trace()
    result = fly(Scenario(duration_s=25, reference={"roll": [{"at_s": 8, "to_deg": 60}]}), "pid", 0, [trace])
    states = trace["state"][1:]
    expected = {
        "load_factor_min": trace["load_factor"][101:].min(),
        "load_factor_max": trace["load_factor"][101:].max(),
        "alpha_min_deg": np.degrees(states[:, ALPHA].min()),
        "alpha_max_deg": np.degrees(states[:, ALPHA].max()),
        "airspeed_min_mps": states[:, AIRSPEED].min(),
        "airspeed_max_mps": states[:, AIRSPEED].max(),
        "altitude_error_max_m": np.abs(states[:, ALTITUDE] - 2000).max(),
    }
    assert result.extremes == pytest.approx(expected, rel=1e-3)
    assert trace["load_factor"][-1] == pytest.approx(1 / math.cos(math.radians(60)), rel=0.03)
    assert (result.within_limits, result.time_to_recover_s, result.steered) == (True, None, False)


@pytest.mark.parametrize(
    ("step", "alpha", "load", "altitude", "exceeded"),
    [
        (150, 0.2, 1, 0, ["stall"]),
        (150, 0, 2.6, 0, ["load factor"]),
        (150, 0, -0.1, 0, ["load factor"]),
        (50, 0, 2.6, 0, []),
        (150, 0, 1, 101, []),
        (199, 0, 1, 101, ["altitude"]),
    ],
)
def test_each_limit_is_named(step, alpha, load, altitude, exceeded):
    states, motions, score = np.zeros((200, 12)), np.full((200, 9), -9.81), Score(tracks_pitch=False)
    states[step, [ALPHA, ALTITUDE]] = alpha, altitude
    motions[step] *= load
    for state, motion in zip(states, motions, strict=True):
        score.add(Reference(0.0), np.zeros(3), state, motion)
    score.channel_nmae_percent()
    assert score.extremes.limits_exceeded(default_airframe()) == exceeded


@pytest.mark.parametrize(
    ("before", "spans", "expected"),
    [(0, [], 0), (0, [(600, 800), (1400, 1500)], 10), (20, [(600, 800)], 0), (0, [(600, 1900)], None)],
)
def test_recovery_ends_with_the_last_excursion(before, spans, expected):
    errors, recovery = np.zeros(2000), Recovery()
    errors[100] = before
    for first, last in spans:
        errors[first:last] = 25
    recovery.onset = 500
    for block in errors.reshape(2, -1):
        recovery.add(len(block), {"altitude": block})
    assert recovery.time_to_recover == expected


def test_identification_needs_every_fault_and_blame_is_remembered():
    faults = [
        Fault(kind="inverted", surface="rudder", at_s=0.1),
        Fault(kind="sensor_freeze", sensor="q", at_s=0.1),
    ]
    simulator, injector = Simulator(Scenario(duration_s=1, faults=faults)), FaultInjector(faults)
    beliefs = {20: (-1, "alpha"), 30: (-0.4, "q"), 40: (-0.6, "q"), 50: (-1, "q")}
    for step in range(60):
        if step in beliefs:
            rudder, sensor = beliefs[step]
            simulator.diagnose(np.array([1, 1, rudder]), [name == sensor for name in STATES])
        simulator.step(injector.step(step, np.zeros(3)))
    result = simulator.result("", "none", 0)
    assert (result.time_to_identify_s, result.blamed_sensors) == (0.3, ["alpha", "q"])
    assert result.outcome == "stopped"


def test_a_heading_is_scored_in_the_banks_place_and_the_short_way_round():
    score, state = Score(tracks_pitch=False), np.zeros(12)
    state[[HEADING, AIRSPEED]] = math.radians(359), 91
    score.add(Reference(0.0, airspeed=90.0, heading=math.radians(8)), np.zeros(3), state)
    expected = {"altitude": 0, "heading": 10, "sideslip": 0, "airspeed": 5}
    assert score.channel_nmae_percent() == pytest.approx(expected)


def test_the_auto_throttle_follows_the_airspeed_reference():
    trace = Trace()
    fly(Scenario(duration_s=30, reference={"airspeed": [{"at_s": 1, "to_mps": 100}]}), "pid", 0, [trace])
    assert trace["state"][-1, AIRSPEED] == pytest.approx(99, abs=1)


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_result_still_opens(version):
    stored = json.loads((Path(__file__).parents[1] / "formats" / f"result_v{version}.json").read_text())
    result = Result(**stored)
    assert stored.items() <= result.as_dict().items()
    again = fly(Scenario(duration_s=12, sensor_noise=True), "pid")
    assert again.channel_nmae_percent == pytest.approx(result.channel_nmae_percent, rel=1e-6)
