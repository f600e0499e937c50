import dataclasses
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import citation_sim
from flight_rl.control.interface import Reference
from flight_rl.control.registry import build_controller, load_controller, weights_path
from flight_rl.control.weights import load_weights
from flight_rl.errors import InputError
from flight_rl.flight.loop import Flight, fly
from flight_rl.flight.scenario import Scenario

TURN = {"roll": [{"at_s": 1, "to_deg": 25}, {"at_s": 9, "to_deg": -15}]}
WEAK_ELEVATOR = {"kind": "effectiveness", "surface": "elevator", "factor": 0.3, "at_s": 2}


@pytest.fixture(scope="module")
def pilot():
    return load_controller("phihp")


@pytest.mark.parametrize(
    ("scenario", "documented"),
    [
        ("nominal", 0.21),
        ("elevator_70", 0.20),
        ("aileron_90", 0.20),
        ("elevator_inverted", 0.20),
        ("flight_test", 0.62),
    ],
)
def test_the_shipped_weights_score_as_documented(pilot, scenario, documented):
    result = fly(scenario, pilot)
    assert result.outcome == "completed"
    assert result.nmae_percent == pytest.approx(documented, rel=0.15)


def test_the_shipped_weights_took_under_a_minute_of_safe_flight():
    provenance = load_weights(weights_path("phihp")).provenance
    assert provenance["real_steps"] <= 5000
    assert provenance["lost_flights"] == 0


def test_it_flies_high_and_fast_with_noise_behind_slow_servos(pilot):
    servos = {"lag_s": 0.08, "elevator_rate_dps": 20, "aileron_rate_dps": 40, "rudder_rate_dps": 20}
    scenario = Scenario(
        duration_s=25, altitude_m=5000, airspeed_mps=140, reference=TURN, servos=servos, sensor_noise=True
    )
    result = fly(scenario, pilot)
    assert result.nmae_percent < 1.2
    assert max(result.activity_deg_per_step.values()) < 0.03


def test_the_shipped_policies_fly_another_aircraft_on_its_airframes_model():
    pytest.importorskip("jsbsim")
    assert fly(Scenario(duration_s=20, reference=TURN), "phihp", aircraft="global5000").nmae_percent < 1.0


def test_only_learning_saves_an_inverted_elevator(pilot):
    scenario = Scenario(duration_s=20, reference=TURN, faults=[{**WEAK_ELEVATOR, "factor": -1}])
    flight = Flight(scenario, pilot)
    assert flight.run().outcome == "completed"
    assert flight.simulator.state[9] == pytest.approx(2000, abs=2)
    assert pilot.attitude_loop.status().effectiveness == pytest.approx([-1, 1, 1], abs=0.2)
    flight = Flight(scenario, pilot)
    pilot.attitude_loop.learning = False
    assert flight.run().outcome == "lost_control"


def test_it_flies_on_its_model_while_a_gyro_is_frozen(pilot):
    frozen = {"kind": "sensor_freeze", "sensor": "q", "at_s": 6, "until_s": 12}
    assert fly(Scenario(duration_s=20, reference=TURN, faults=[frozen]), pilot).nmae_percent < 1.0


def test_a_stall_does_not_pass_for_an_inverted_elevator(pilot):
    steep = Scenario(duration_s=12, altitude_m=4000, reference={"roll": [{"at_s": 5, "to_deg": 65}]})
    samples = []
    assert fly(steep, pilot, observers=[samples.append]).outcome == "completed"
    assert max(sample.state[4] for sample in samples) > np.radians(10)
    assert min(sample.learner.effectiveness[0] for sample in samples if sample.learner) > 0


def test_it_comes_back_from_beyond_a_jam(pilot):
    jam = {"kind": "limit", "surface": "elevator", "limit_deg": 2.5}
    turn = {"roll": [{"at_s": 1, "to_deg": 40}, {"at_s": 6, "to_deg": 0}]}
    flight = Flight(Scenario(duration_s=30, reference=turn, faults=[jam]), pilot)
    flight.run()
    assert flight.simulator.state[9] == pytest.approx(2000, abs=2)


def test_a_reset_repeats_the_flight_bit_for_bit_with_or_without_observers(pilot):
    scenario = Scenario(duration_s=4, reference=TURN, sensor_noise=True, faults=[WEAK_ELEVATOR])
    first = fly(scenario, pilot)
    assert fly(scenario, pilot, observers=[lambda sample: None]).trajectory_sha256 == first.trajectory_sha256
    assert fly(scenario, "phihp").trajectory_sha256 == first.trajectory_sha256


def test_status_has_the_plants_control_power_and_revert_forgets_a_fault(pilot):
    flight = Flight(Scenario(duration_s=5, reference=TURN, faults=[WEAK_ELEVATOR]), pilot)
    flight.run()
    loop = pilot.attitude_loop
    assert loop.status().input_matrix[1, 0] == pytest.approx(0.3 * -12.53 * 0.01, rel=0.25)
    assert loop.status().state_matrix[5, 0] == pytest.approx(0.01, rel=0.05)
    loop.learning = False
    loop.revert()
    assert loop.status().effectiveness.tolist() == [1, 1, 1]
    assert loop.status().reversions == 1


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    readings=st.lists(st.lists(st.floats(), min_size=12, max_size=12), min_size=1, max_size=12),
    wanted=st.floats(-1e300, 1e300),
)
def test_commands_are_finite_and_within_limits_whatever_is_measured(pilot, readings, wanted):
    pilot.reset()
    airframe = pilot.attitude_loop.airframe
    for reading in readings * 2:
        command = pilot.step(reading, Reference(wanted, wanted))
        assert ((command >= airframe.command_low) & (command <= airframe.command_high)).all()
    assert np.isfinite(pilot.attitude_loop.status().effectiveness).all()


@pytest.mark.parametrize("spike", [np.nan, 1e6, -1e6])
def test_it_recovers_from_a_spike_in_every_sensor(pilot, spike):
    plant = citation_sim.Citation()
    state = plant.reset()
    pilot.reset()
    for step in range(1500):
        state = plant.step(pilot.step(np.full(12, spike) if step == 300 else state, Reference(2000.0)))
    assert state[9] == pytest.approx(2000, abs=3)
    assert abs(state[6]) < 0.02


@pytest.mark.parametrize("name", ["attitude.actor.w2", "altitude.parameters", "attitude.residual.b1"])
def test_weights_with_a_wrong_array_are_refused_by_name(name):
    weights = load_weights(weights_path("phihp"))
    arrays = {**weights.arrays, name: weights.arrays[name][..., 1:]}
    with pytest.raises(InputError, match=name):
        build_controller("broken", dataclasses.replace(weights, arrays=arrays))


def test_flying_does_not_import_torch():
    code = "import sys, flight_rl; flight_rl.load_controller('phihp'); sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], timeout=120).returncode == 0


def test_the_fitted_models_fly_the_aircraft_that_they_were_fitted_to_whatever_its_name(tmp_path):
    pytest.importorskip("jsbsim")
    short, hashes = Scenario(duration_s=0.3), set()
    for name in ("citation.yaml", "skyhawk.yaml"):
        (tmp_path / name).write_text("jsbsim: c172p\naltitude_m: 1000\nairspeed_mps: 50")
        hashes.add(fly(short, "phihp", aircraft=tmp_path / name).trajectory_sha256)
    assert len(hashes) == 1
