"""`indi`: its figures on flight-test hardware, and what makes it incremental."""

import numpy as np
import pytest

from flight_rl import load_controller
from flight_rl.airframe import default_airframe
from flight_rl.control.baselines.indi import tuned_gains
from flight_rl.control.interface import AIRSPEED, ROLL, SURFACES
from flight_rl.flight.loop import fly
from flight_rl.flight.scenario import Scenario, load_scenario
from flight_rl.flight.trace import Trace
from flight_rl.learning import indi_tuning


@pytest.fixture(scope="module")
def indi():
    return load_controller("indi")


def with_gain(factor):
    return {"faults": [{"kind": "effectiveness", "surface": name, "factor": factor} for name in SURFACES]}


@pytest.mark.parametrize(
    ("changes", "most"),
    [
        ({}, 0.17),
        ({"sensor_noise": True}, 0.67),
        (with_gain(2.0), 0.36),
        (with_gain(0.5), 0.76),
        ({"servos": {"delay_s": 0.12}}, 0.28),
    ],
)
def test_flight_test_hardware_and_its_margins(indi, changes, most):
    scenario = load_scenario("flight_test").changed({"sensor_noise": False, **changes})
    result = fly(scenario, indi)
    assert result.within_limits
    assert result.nmae_percent < most


def test_it_flies_a_light_aircraft_without_a_yaw_damper_on_that_hardware():
    pytest.importorskip("jsbsim")
    scenario = load_scenario("flight_test", "j3cub").changed({"sensor_noise": False, "duration_s": 40})
    assert fly(scenario, "indi").nmae_percent < 0.4


def test_the_increments_cancel_a_moment_that_no_model_holds(indi):
    offset = {"kind": "offset", "surface": "aileron", "angle_deg": 5, "at_s": 1}
    trace = Trace()
    fly(Scenario(duration_s=15, faults=[offset]), indi, observers=[trace])
    assert np.degrees(trace["command"][-1, 1]) == pytest.approx(-5, abs=0.05)
    assert abs(np.degrees(trace["state"][-1, ROLL])) < 0.05


def test_it_holds_a_given_airspeed_by_its_own_throttle(indi):
    reference = {"airspeed": [{"at_s": 1, "over_s": 15, "to_mps": 98}]}
    trace = Trace()
    fly(Scenario(duration_s=40, reference=reference), indi, observers=[trace])
    assert indi.throttle is not None
    assert trace["state"][-1, AIRSPEED] == pytest.approx(98, abs=0.3)


def test_the_tuning_scores_the_shipped_gains_above_others():
    gains = np.repeat(tuned_gains(default_airframe()), 3)
    gains["rate_gain"] *= np.array([[1.0], [0.4], [2.5]])
    costs = np.log(indi_tuning.condition_costs(gains, seed=1)).mean(axis=0)
    assert costs[0] < min(costs[1:]) - 0.05
