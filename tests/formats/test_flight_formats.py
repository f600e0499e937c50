from pathlib import Path

import pytest

import citation_sim
from flight_rl import Reference, fly, load_controller, load_scenario
from flight_rl.control.registry import build_controller
from flight_rl.control.weights import load_weights

HERE = Path(__file__).parent


def test_a_version_1_scenario_still_flies():
    scenario = load_scenario(HERE / "scenario_v1.yaml")
    assert (len(scenario.faults), fly(scenario, "pid").steps) == (12, 600)


def test_version_1_weights_still_open_with_their_learner():
    status = load_controller(HERE / "weights_v1").attitude_loop.status()
    assert status.input_matrix[1, 0] == pytest.approx(-0.125, rel=0.1)


def test_version_1_weights_still_mean_what_they_meant():
    """The commands are those of release 0.1.0, which flew on the readings instead of their estimate."""
    pilot = build_controller("stored", load_weights(HERE / "weights_v1"), frozen=True)
    plant, commands = citation_sim.Citation(), []
    state = plant.reset()
    for _ in range(300):
        commands.append(pilot.step(state, Reference(2001.0, 0.11)))
        state = plant.step(commands[-1])
    # The ailerons now set off at 30 deg/s instead of 40, until their servo has proven faster.
    assert commands[9][:2] == pytest.approx([-0.034907, -0.069813 * 30 / 40], abs=2e-4)
    assert commands[99] == pytest.approx([-0.033953, -0.003141, -0.014614], abs=2e-4)
    assert commands[299] == pytest.approx([-0.013911, 0.000197, -0.007354], abs=2e-4)
