"""Aircraft whose surfaces are weak or slow for their size."""

import numpy as np
import pytest

from flight_rl import fly, load_scenario
from flight_rl.airframe import default_airframe
from flight_rl.control.estimation.estimates import COLUMNS, JERK, PRESSURE
from flight_rl.control.interface import AIRSPEED, ALTITUDE, ROLL, P
from flight_rl.control.sac.wiring.tuned_attitude import TunedAttitudeWiring
from flight_rl.flight.trace import Trace
from flight_rl.plants.aircraft import load_plant
from tests.control.flights import HARDWARE, scenario, traced, weakened


@pytest.fixture
def flown(tmp_path):
    pytest.importorskip("jsbsim")

    def flown(model, altitude_m, airspeed_mps, **changes):
        path = tmp_path / "aircraft.yaml"
        path.write_text(f"{{jsbsim: {model}, altitude_m: {altitude_m}, airspeed_mps: {airspeed_mps}}}")
        plant, trace = load_plant(path), Trace()
        result = fly(
            load_scenario("nominal", plant).changed({"duration_s": 36, **changes}),
            "hybrid",
            0,
            [trace],
            plant,
        )
        assert result.outcome == "completed"
        return result, trace

    return flown


def test_a_slow_roll_looks_like_the_same_one_in_real_time():
    """With a jerk that stretches time by 2, the motion takes twice as long and the policy sees no change."""

    def observed(jerk, stretch):
        airframe, wiring = default_airframe(), TunedAttitudeWiring()
        estimate = np.zeros((1, COLUMNS))
        estimate[0, [AIRSPEED, ALTITUDE, PRESSURE]] = airframe.airspeed, airframe.altitude, 1
        estimate[0, JERK : JERK + 3] = 100, jerk, 100
        for time in np.arange(100 * stretch + 1) / (100 * stretch):
            estimate[0, [ROLL, P]] = 0.001 * (1 - np.cos(3 * time)), 0.003 * np.sin(3 * time) / stretch
            observation = wiring.observe(estimate, np.zeros((1, 4)))
        assert wiring.memory["stretches"][0, 1] == pytest.approx(stretch)
        return observation[0, :16]

    np.testing.assert_allclose(observed(7.5 / 2 ** (1 / 0.45), 2), observed(100, 1), rtol=0.05, atol=1e-3)


@pytest.mark.parametrize(
    "aircraft", [("c310", 1500, 80), ("737", 6000, 200), ("C130", 2000, 100), ("f104", 5000, 220)], ids=str
)
def test_behind_real_servos_a_quick_roll_settles(flown, aircraft):
    _, trace = flown(*aircraft, **HARDWARE)
    bank, settled = np.degrees(trace["state"][:, ROLL]), trace["time"] > 32
    assert bank.max() < 55
    assert np.abs(bank[settled]).max() < 0.5


def test_a_weak_elevator_does_not_ring_the_altitude_loop(flown):
    result, trace = flown("MD11", 3000, 140)
    assert result.activity_deg_per_step["elevator"] < 0.15
    assert np.abs(trace["state"][:, ALTITUDE] - trace["reference"][:, 0])[trace["time"] > 32].max() < 2


def test_a_reversed_elevator_that_chatters_at_its_stop_is_found_through_the_noise(flown):
    faults = [weakened("elevator", -1, at_s=14)]
    assert flown("B747", 10000, 235, sensor_noise=True, faults=faults)[1]["identified"][-1, 0] < -0.5


@pytest.mark.parametrize("rate_dps", [13, 15])
def test_the_first_roll_is_not_overshot_on_ailerons_slower_than_promised(hybrid, rate_dps):
    """A servo at its limit looks like a weak surface, for which more gain would be the wrong remedy."""
    servos, turn = {"aileron_rate_dps": rate_dps}, {"at_s": 3, "over_s": 1, "to_deg": 50}
    _, trace = traced(
        scenario(hardware=True, duration_s=10, servos=servos, reference={"roll": [turn]}), hybrid
    )
    assert np.degrees(trace["state"][:, ROLL].max()) < 62
    assert trace["identified"][:, 1].min() > 0.6


def test_it_pitches_down_from_the_zoom_that_a_reversed_elevator_leaves(flown):
    result, _ = flown("c182", 2500, 65, duration_s=50, faults=[weakened("elevator", -1)])
    assert result.extremes["altitude_error_max_m"] < 80
