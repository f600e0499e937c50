"""Users' aircraft in Python, and the Citation's airframe."""

import json
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from citation_sim import Citation, Gust, Wind, linearise, trim
from flight_rl import FlightRlError, InputError, Scenario, fly, load_scenario
from flight_rl.airframe import default_airframe
from flight_rl.cli.app import app
from flight_rl.plants.aircraft import load_plant
from flight_rl.plants.interface import Conditions

LEVEL = trim()


class CitationEquations:
    """The Citation's rates without its yaw damper, with settled engines and the rudder's sign reversed."""

    altitude_m, airspeed_mps, engines = 2000, 90, 2
    elevator = aileron = rudder = {"travel_deg": (-14, 14)}  # noqa: RUF012

    def accelerations(self, state, surfaces, throttle):
        model = LEVEL.coefficients.model
        idle, full = model.throttle_range(2000, 90)
        left, right = idle + throttle * (full - idle)
        hidden = (state[2], (left + right) / 2, (right - left) / 2)
        return model.rates(np.append(state, hidden), LEVEL.inputs(surfaces * (1, 1, -1)))[:6]


class WholePlant:
    airframe = default_airframe()

    def reset(self, conditions):
        self.citation = Citation(conditions.altitude, conditions.airspeed)
        return self.citation.state

    def step(self, surfaces, throttle):
        return self.citation.step(surfaces, throttle).tolist()

    def motion(self):
        return self.citation.motion()


def test_the_shipped_airframe_is_what_the_command_prints():
    printed = json.loads(CliRunner().invoke(app, ["aircraft", "citation", "--json"]).output)
    for key, value in default_airframe().model_dump(exclude={"name"}).items():
        np.testing.assert_allclose(printed[key], value, atol=1e-6)
    assert "stall at 11.0 deg" in CliRunner().invoke(app, ["aircraft"]).output


def test_the_survey_agrees_with_the_simulators_own_trim_and_derivatives():
    found, bare = load_plant(CitationEquations).airframe, linearise(LEVEL, yaw_damper=False)
    assert found.stall_alpha == pytest.approx(default_airframe().stall_alpha)
    np.testing.assert_allclose(found.trim_command, LEVEL.command, atol=1e-5)
    np.testing.assert_allclose(found.state_matrix, bare.A[:8, :8], rtol=0.01, atol=2e-3)
    np.testing.assert_allclose(found.input_matrix, bare.B[:8], rtol=0.01, atol=2e-3)


def test_equations_meet_a_gust_as_the_simulator_does():
    wind, command = (
        Wind((5, 3, 0), gusts=(Gust(0.1, 0.8, (4, 0, 6)),)),
        LEVEL.command + np.array([0.01, 0, 0]),
    )
    ours, theirs = load_plant(CitationEquations), Citation(wind=wind)
    ours.reset(Conditions(2000, 90, wind=wind))
    theirs.reset(LEVEL)
    for _ in range(70):
        states = [plant.step(command, LEVEL.throttles) for plant in (ours, theirs)]
    np.testing.assert_allclose(*states, atol=1e-3)
    np.testing.assert_allclose(ours.motion(), theirs.motion(), atol=0.02)


def test_a_whole_plant_flies_through_the_same_protocol():
    scenario = load_scenario("nominal").changed({"duration_s": 8})
    ours, theirs = fly(scenario, "pid"), fly(scenario, "pid", aircraft=WholePlant())
    assert (theirs.trajectory_sha256, theirs.aircraft) == (ours.trajectory_sha256, "WholePlant")


def test_what_a_plant_prints_stays_out_of_the_airframes_json(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "aircraft.md").read_text()
    (tmp_path / "loud.py").write_text(page.split("```python\n")[1].split("```")[0] + "print('loading')")
    printed = CliRunner().invoke(app, ["aircraft", f"{tmp_path}/loud.py:Trainer", "--json"]).stdout
    assert json.loads(printed)["airspeed"] == 50


def test_the_manuals_equations_fly_but_never_from_a_scenario(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "aircraft.md").read_text()
    (tmp_path / "my_plant.py").write_text(page.split("```python\n")[1].split("```")[0])
    name = f"{tmp_path}/my_plant.py:Trainer"
    result = fly(load_scenario("nominal").changed({"duration_s": 15}), "pid", aircraft=name)
    assert result.within_limits and result.nmae_percent < 1
    with pytest.raises(InputError, match="would run code"):
        fly(Scenario(aircraft=name), "pid")


@pytest.mark.parametrize(
    ("base", "changes", "message"),
    [
        (object, {}, "needs accelerations"),
        (CitationEquations, {"rudder": {}}, "give each surface its travel"),
        (CitationEquations, {"airspeed_mps": 1}, "airspeed_mps: should be greater"),
        (CitationEquations, {"accelerations": lambda *_: [0] * 12}, "not the rates of p, q, r"),
        (CitationEquations, {"accelerations": lambda *_: [0] * 6}, "elevator has no steady effect"),
        (CitationEquations, {"accelerations": lambda *_: 1 / 0}, "(?s)test_users.py.*ZeroDivisionError"),
        (WholePlant, {"step": lambda *_: [np.nan] * 12}, "not 12 finite numbers"),
    ],
)
def test_a_mistake_in_a_users_aircraft_is_named(base, changes, message):
    with pytest.raises(FlightRlError, match=message):
        fly(Scenario(duration_s=1), "pid", aircraft=type("Mine", (base,), changes))
