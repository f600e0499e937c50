"""The envelope's limits, and what steers when a surface or an engine is lost."""

import numpy as np
import pytest

from flight_rl import fly
from flight_rl.control.interface import AIRSPEED, ALTITUDE, BETA, HEADING, ROLL
from tests.control.flights import jammed, scenario, traced

on_both_hardwares = pytest.mark.parametrize("hardware", [False, True])


def climb(by_m, over_s=0.01):
    return {"altitude": [{"at_s": 3, "over_s": over_s, "by_m": by_m}]}


def bank(to_deg):
    return {"roll": [{"at_s": 3, "over_s": 1, "to_deg": to_deg}]}


def assert_within_envelope(result):
    assert result.extremes["load_factor_min"] > 0.0
    assert result.extremes["load_factor_max"] < 2.5
    assert result.extremes["alpha_max_deg"] < 11.0


@on_both_hardwares
@pytest.mark.parametrize(
    "changes",
    [
        {"airspeed_mps": 140, "reference": climb(100)},
        {"airspeed_mps": 140, "reference": climb(-500)},
        {"airspeed_mps": 140, "reference": climb(200) | bank(70)},
        {"altitude_m": 5000, "reference": bank(60), "faults": [{"kind": "icing", "fraction": 1, "at_s": 10}]},
        {"reference": {"pitch": [{"at_s": 3, "over_s": 0.1, "to_deg": 45}]}},
    ],
)
def test_no_reference_takes_it_out_of_the_envelope(hybrid, hardware, changes):
    assert_within_envelope(traced(scenario(hardware=hardware, duration_s=25, **changes), hybrid)[0])


def test_bank_is_given_up_before_altitude(hybrid):
    _, trace = traced(scenario(duration_s=25, altitude_m=5000, reference=bank(70)), hybrid)
    assert 40 < np.degrees(trace["state"][-1, ROLL]) < 55
    assert trace["state"][-1, ALTITUDE] == pytest.approx(5000, abs=2)


def test_on_one_engine_altitude_is_given_up_before_airspeed(hybrid):
    faults = [{"kind": "engine_failure", "engine": "left", "at_s": 3}]
    _, trace = traced(scenario(duration_s=70, faults=faults, reference=climb(700, 60) | bank(15)), hybrid)
    assert trace["state"][:, AIRSPEED].min() > 77
    assert trace["state"][-1, ALTITUDE] > 2200
    np.testing.assert_allclose(np.degrees(trace["state"][-1, [ROLL, BETA]]), [15, 0], atol=0.1)


@on_both_hardwares
def test_with_the_ailerons_jammed_it_banks_by_rudder(hybrid, hardware):
    _, trace = traced(scenario("fc2", hardware, faults=[jammed("aileron", 2)]), hybrid)
    assert np.degrees(np.abs(trace["state"][3000:, ROLL] - trace["reference"][3000:, 1])).mean() < 5


@pytest.mark.parametrize(("hardware", "angle_deg"), [(False, -2.7), (True, -0.7)])
def test_with_the_elevator_jammed_it_levels_by_thrust(hybrid, hardware, angle_deg):
    flown = scenario(hardware=hardware, duration_s=130, faults=[jammed("elevator", angle_deg, at_s=10)])
    result, trace = traced(flown, hybrid)
    assert np.abs(trace["state"][-2000:, ALTITUDE] - 2000).mean() < 15
    assert_within_envelope(result)


@on_both_hardwares
def test_a_jam_that_comes_free_is_taken_back_within_the_envelope(hybrid, hardware):
    reference = climb(250, 50) | {"roll": [{"at_s": 10, "to_deg": 20}, {"at_s": 25, "to_deg": 0}]}
    faults = [jammed("elevator", at_s=20, until_s=35)]
    result, trace = traced(
        scenario(hardware=hardware, duration_s=65, reference=reference, faults=faults), hybrid
    )
    assert_within_envelope(result)
    assert trace["identified"][3400, 0] == 0.0
    assert trace["state"][-1, ALTITUDE] == pytest.approx(2250, abs=0.5)
    assert hybrid.throttle is None


def test_a_stuck_rudder_costs_no_more_altitude_or_bank_than_with_the_pid(hybrid):
    ours, theirs = (fly("rudder_stuck", pilot).channel_nmae_percent for pilot in (hybrid, "pid"))
    assert ours["altitude"] <= theirs["altitude"]
    assert ours["roll"] <= theirs["roll"]


def test_it_holds_airspeed_and_heading_in_wind_and_turns_the_short_way(hybrid):
    reference = {
        "airspeed": [{"at_s": 2, "over_s": 20, "to_mps": 105}],
        "heading": [{"at_s": 2, "over_s": 0.01, "to_deg": 320}],
    }
    _, trace = traced(
        scenario(hardware=True, duration_s=60, wind={"east_mps": 20}, reference=reference), hybrid
    )
    assert trace["state"][-1, AIRSPEED] == pytest.approx(105, abs=0.2)
    assert np.degrees(trace["state"][-1, HEADING]) == pytest.approx(-40, abs=0.3)
