"""What every controller promises, and the shipped ones' results."""

import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import citation_sim
from flight_rl import InputError, Reference, Scenario, fly, load_controller
from flight_rl.control.interface import ALTITUDE
from flight_rl.control.registry import CONTROLLERS

SHORT = Scenario(duration_s=3, sensor_noise=True)
LEVEL = Reference(altitude=2000.0)


@pytest.fixture(scope="module", params=CONTROLLERS)
def pilot(request):
    return load_controller(request.param)


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.tuples(st.integers(0, 11), st.floats() | st.floats(-1e4, 1e4), st.integers(1, 8)), max_size=8)
)
def test_commands_are_finite_and_within_limits_whatever_is_measured(pilot, faults):
    pilot.reset()
    reading = citation_sim.Citation().reset()
    for index, value, steps in faults:
        reading[index] = value
        for _ in range(steps):
            command = pilot.step(reading, LEVEL)
            assert (command >= pilot.airframe.command_low).all()
            assert (command <= pilot.airframe.command_high).all()


def test_reset_forgets_the_last_flight(pilot):
    first = fly(SHORT, pilot).trajectory_sha256
    fly(Scenario(duration_s=2, faults=[{"kind": "inverted", "surface": "elevator"}]), pilot, seed=1)
    assert fly(SHORT, pilot).trajectory_sha256 == first


def test_bad_input_is_named(pilot):
    with pytest.raises(InputError, match="12 values"):
        pilot.step(np.zeros(7), LEVEL)
    with pytest.raises(InputError, match="reference must be finite"):
        pilot.step(np.zeros(12), Reference(altitude=math.nan))


def test_an_unknown_controller_lists_the_valid_names():
    with pytest.raises(InputError, match=r"did you mean 'hybrid'.*paper-sac"):
        load_controller("hybird")


def test_names_match_in_any_letter_case():
    assert load_controller("Paper-SAC").name == "paper-sac"


def test_the_manuals_own_loop_climbs_through_damage():
    page = (Path(__file__).parents[2] / "docs" / "python.md").read_text()
    names = {}
    exec(page.split("```python\n")[1].split("```")[0], names)
    assert names["state"][ALTITUDE] == pytest.approx(2100.0, abs=0.2)
    assert names["result"].outcome == "completed"


@pytest.mark.parametrize(
    ("scenario", "nmae"), [("nominal", 0.14), ("elevator_70", 0.15), ("aileron_90", 0.47)]
)
def test_the_pid_scores_as_on_the_papers_plant(scenario, nmae):
    assert fly(scenario, "pid").nmae_percent == pytest.approx(nmae, abs=0.015)


def test_only_the_adaptive_pid_survives_an_inverted_elevator():
    assert fly("elevator_inverted", "pid").outcome == "lost_control"
    assert fly("elevator_inverted", "adaptive-pid").nmae_percent < 0.15
