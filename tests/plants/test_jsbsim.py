"""JSBSim's aircraft behind the plant's protocol."""

import math
import shutil
import socket
from pathlib import Path

import numpy as np
import pytest
from scipy.linalg import expm

from citation_sim import Servos, Wind
from flight_rl import InputError, Scenario, fly, load_scenario
from flight_rl.control.interface import AIRSPEED, ALTITUDE, EAST, HEADING, R
from flight_rl.plants.aircraft import aircraft_files, load_airframe, load_plant
from flight_rl.plants.interface import Conditions, Damage
from flight_rl.plants.jsbsim_model import shipped_model

CRUISE = "altitude_m: 1000\nairspeed_mps: 50\n"


def aircraft(folder, text):
    (folder / "my plane.yaml").write_text(text)
    return folder / "my plane.yaml"


def copy_of_c172r(folder, old, new):
    """The user's own model, in the folder `Mine`."""
    shutil.copytree(shipped_model("c172r").parent, folder / "Mine")
    text = (folder / "Mine" / "c172r.xml").read_text()
    assert old in text
    (folder / "Mine" / "Mine.xml").write_text(text.replace(old, new))
    return aircraft(folder, f"jsbsim: Mine\n{CRUISE}")


def hands_off(plant, steps, change=(0, 0, 0), throttle=None, **conditions):
    airframe = plant.airframe
    states = [plant.reset(Conditions(airframe.altitude, airframe.airspeed, **conditions))]
    return np.array(
        states + [plant.step(np.add(airframe.trim_command, change), throttle) for _ in range(steps)]
    )


@pytest.mark.parametrize("name", ["c172p", "j3cub", "global5000"])
def test_the_airframe_predicts_the_flight(name):
    plant, change = load_plant(name), np.radians([0.2, 0.3, -0.3])
    airframe = plant.airframe
    level = hands_off(plant, 300)
    np.testing.assert_allclose(level[-1, :10], level[0, :10], atol=0.05)
    assert np.linalg.norm(plant.motion()[3:6]) == pytest.approx(9.8, abs=0.03)
    throttle = [airframe.trim_throttle] * len(airframe.thrust_matrix)
    flown = (hands_off(plant, 101, change, throttle) - hands_off(plant, 101, -change, throttle)) / 2
    system = np.pad(
        np.column_stack((airframe.state_matrix, airframe.input_matrix @ change)), ((0, 1), (0, 0))
    )
    predicted = np.array([expm(time * system)[:8, -1] for time in (0.2, 1.0)])
    allowed = 0.1 * np.abs(flown[:, :8]).max(axis=0)
    assert (np.abs(flown[[21, 101], :8] - predicted) < allowed).all()


@pytest.mark.parametrize(
    ("model", "altitude", "airspeed"),
    [
        ("B17", 3000, 85),  # its engine's file is corrected, and so are the next four
        ("C130", 3000, 120),
        ("fokker50", 1500, 90),
        ("L410", 3000, 90),
        ("p51d", 1000, 100),
        ("Concorde", 3000, 180),  # whose engines' own tanks are empty after 20 s
        ("c310", 3000, 85),  # which leans its mixture itself
        ("pc7", 3000, 103),  # whose propeller pulls harder at its lowest speed
    ],
)
def test_engines_of_every_kind_hold_the_cruise(tmp_path, model, altitude, airspeed):
    file = aircraft(tmp_path, f"jsbsim: {model}\naltitude_m: {altitude}\nairspeed_mps: {airspeed}")
    flown = hands_off(load_plant(file), 4000 if model == "Concorde" else 300)
    assert flown[-1, AIRSPEED] == pytest.approx(airspeed, abs=0.1)


def test_the_stall_and_the_travel_are_those_in_the_models_file():
    airframe = load_airframe("c172p")
    assert airframe.stall_alpha == pytest.approx(0.28, abs=0.005)
    assert np.degrees([airframe.command_low[0], airframe.command_high[0]]) == pytest.approx(
        [-28, 23], rel=1e-3
    )


def test_backlash_is_measured_and_a_fly_by_wire_law_has_none(tmp_path):
    loose = load_airframe(aircraft(tmp_path, f"jsbsim: c172x\n{CRUISE}rudder: {{backlash_deg: 1}}"))
    assert loose.backlash == pytest.approx([0.05 / 2, 0.005 / 2, math.radians(1)])  # its hysteresis_width
    assert not any(
        load_airframe(aircraft(tmp_path, "jsbsim: f16\naltitude_m: 3000\nairspeed_mps: 200")).backlash
    )


def test_hybrid_flies_an_elevator_with_backlash(tmp_path):
    file = aircraft(tmp_path, f"jsbsim: c172x\n{CRUISE}")
    assert fly(load_scenario("nominal").changed({"duration_s": 60}), aircraft=file).nmae_percent < 0.35


def test_the_nominal_task_fits_a_weak_aircraft_and_repeats():
    scenario, plant = load_scenario("turbulence").changed({"duration_s": 8}), load_plant("j3cub")
    first, again, other = (fly(scenario, "pid", seed, aircraft=plant) for seed in (1, 1, 2))
    assert first.trajectory_sha256 == again.trajectory_sha256 != other.trajectory_sha256
    result = fly(load_scenario("nominal").changed({"duration_s": 40}), "pid", aircraft="j3cub")
    assert result.aircraft == "j3cub" and result.within_limits and result.nmae_percent < 0.5
    assert result.extremes["airspeed_min_mps"] > 28


def test_the_nominal_turns_ask_no_more_than_an_airliners_ailerons_give(tmp_path):
    airframe = load_airframe(aircraft(tmp_path, "jsbsim: B747\naltitude_m: 3000\nairspeed_mps: 140"))
    manoeuvre = load_scenario("nominal").reference
    rate = np.diff(manoeuvre.fitted_to(airframe).angle_at("roll", np.arange(0, 120, 0.01))) / 0.01
    needed = (np.diff(rate) / 0.01 - airframe.state_matrix[0][0] * rate[1:]) / airframe.input_matrix[0][1]
    assert np.abs(needed).max() == pytest.approx(0.75 * airframe.command_high[1], rel=0.01)
    assert manoeuvre.fitted_to(load_airframe("citation")) == manoeuvre


def test_the_elevator_jams_half_a_degree_from_any_aircrafts_trim():
    samples = []
    fly(load_scenario("elevator_stuck").changed({"duration_s": 31}), "pid", 0, [samples.append], "c172p")
    offset = samples[-1].actuation.surfaces[0] - load_airframe("c172p").trim_command[0]
    assert math.degrees(offset) == pytest.approx(-0.5, abs=0.05)


def test_servos_wind_and_the_auto_throttle_act():
    plant = load_plant("c172p")
    drifting = hands_off(plant, 200, wind=Wind(steady=(0, 10, 0)))
    assert drifting[-1, [AIRSPEED, HEADING, EAST]] == pytest.approx([50, 0, 20], abs=0.05)
    hands_off(plant, 30, (0.1, 0, 0), servos=Servos(rate_limit=(0.1, 0.1, 0.1), delay=0.1))
    assert plant.motion()[0] - plant.airframe.trim_command[0] == pytest.approx(0.02, abs=1e-3)
    slower = Scenario(duration_s=30, aircraft="c172p", reference={"airspeed": [{"at_s": 0, "to_mps": 45}]})
    assert fly(slower, "pid").extremes["airspeed_min_mps"] == pytest.approx(45, abs=1.5)


def test_a_failed_left_engine_yaws_left_and_other_damage_is_refused():
    plant = load_plant("global5000")
    hands_off(plant, 0)
    plant.damage(Damage(), (0.0, 1.0))
    assert [plant.step(np.array(plant.airframe.trim_command)) for _ in range(150)][-1][R] < -1e-3
    with pytest.raises(InputError, match="global5000 has no model of icing"):
        fly("icing", "pid", aircraft="global5000")


def test_the_ground_ends_the_flight():
    dive = Scenario(aircraft="j3cub", altitude_m=10, reference={"pitch": [{"at_s": 0, "to_deg": -10}]})
    assert fly(dive, "pid").reason == "ground contact"


def test_a_models_ports_and_logs_stay_shut(tmp_path, monkeypatch, capfd):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        ports = (
            f'<output name="127.0.0.1" type="SOCKET" port="{server.getsockname()[1]}" rate="20"/>'
            f'<output name="{tmp_path}/log.csv" type="CSV" rate="20"/></fdm_config>'
        )
        file = copy_of_c172r(tmp_path, "</fdm_config>", ports)
        monkeypatch.chdir(tmp_path)
        before = set(tmp_path.rglob("*"))
        assert hands_off(load_plant(file), 20)[-1, ALTITUDE] == pytest.approx(1000, abs=0.1)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert set(tmp_path.rglob("*")) == before and capfd.readouterr() == ("", "")
    assert aircraft_files(str(file))[0] == file and tmp_path / "Mine" / "Mine.xml" in aircraft_files(
        str(file)
    )


def test_a_models_input_never_reaches_jsbsim(tmp_path):
    """JSBSim listens on every interface, so the port is checked in what it is given, not by opening one."""
    from flight_rl.plants.jsbsim_model import _stripped

    copy_of_c172r(tmp_path, "</fdm_config>", '<input port="5137"/><child name="737"/></fdm_config>')
    root = _stripped(tmp_path / "Mine" / "Mine.xml").getroot()
    assert root.find("input") is None and root.find("child") is None
    assert root.find("flight_control//input") is not None


def test_a_folder_of_another_name_gives_its_one_model_with_our_corrections(tmp_path):
    shutil.copytree(shipped_model("C130").parent, tmp_path / "My Hercules")
    file = aircraft(tmp_path, "jsbsim: My Hercules\naltitude_m: 3000\nairspeed_mps: 120")
    assert len(load_airframe(file).thrust_matrix) == 4
    shutil.copy(shipped_model("c172r"), tmp_path / "My Hercules")
    with pytest.raises(InputError, match=r"holds the models C130\.xml, c172r\.xml"):
        load_airframe(file)


def test_a_reversed_control_is_found(tmp_path):
    file = copy_of_c172r(tmp_path, "<input>fcs/rudder-cmd-norm", "<input>-fcs/rudder-cmd-norm")
    plant = load_plant(file)
    assert plant.airframe.input_matrix[R][2] < 0 and hands_off(plant, 20, (0, 0, 0.1))[-1, R] < 0
    assert plant.motion()[2] == pytest.approx(0.1, abs=0.01)


def test_the_file_overrides_what_is_found(tmp_path):
    given = "stall_alpha_deg: 12\nelevator: {travel_deg: [-9, 8]}\nproperties: {fcs/flap-cmd-norm: 0.33}\n"
    plant = load_plant(aircraft(tmp_path, f"jsbsim: C172P\n{CRUISE}{given}"))
    assert plant.airframe.stall_alpha == math.radians(12)
    assert plant.airframe.trim_alpha < load_airframe("c172p").trim_alpha - 0.02
    hands_off(plant, 2, (1, 0, 0))
    assert plant.motion()[0] == pytest.approx(math.radians(8))
    trim = "trim: {alpha_deg: 1, elevator_deg: 3, throttle: 0.7}"
    assert load_airframe(aircraft(tmp_path, f"jsbsim: c172p\n{CRUISE}{trim}")).trim_throttle == 0.7


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "jsbsim: c172r\naltitude_m: 1000\nairspeed_mps: 100",
            "cannot be trimmed.*full thrust is not enough",
        ),
        ("jsbsim: c172r\naltitude_m: 1000\nairspeed_mps: 15", "cannot be trimmed.*stalls"),
        ("jsbsim: c172r\naltitude_m: 1\nairspeed_mps: 50", "touches the ground"),
        (f"jsbsim: c172p\n{CRUISE}elevator: {{travel_deg: [-9, 1]}}", "the elevator runs out of travel"),
        (f"jsbsim: sgs233\n{CRUISE}", "no engine"),
        (f"jsbsim: c127r\n{CRUISE}", "did you mean 'c172r'"),
        (f"jsbsim: my plane.yaml\n{CRUISE}", "not XML"),
        (f"jsbsim: c172r\n{CRUISE}properties: {{'fcs/no such': 1}}", "has no 'fcs/no such'"),
        (f"jsbsim: c172r\n{CRUISE}thrust_matrix: []", "a row for each of 1 engines"),
        (f"coefficients: absent.json\n{CRUISE}", "absent.json: No such file"),
        (f"coefficients: shipped\n{CRUISE}rudder: {{sign: -1}}", "remove the key sign"),
        ("jsbsim: c172r", "altitude_m: missing"),
        (CRUISE, "give one of jsbsim"),
    ],
)
def test_an_aircraft_that_cannot_fly_says_why(tmp_path, text, message):
    with pytest.raises(InputError, match=f"my plane.yaml.*{message}"):
        load_plant(aircraft(tmp_path, text))


def test_a_model_that_jsbsim_refuses_gets_its_reason(tmp_path):
    with pytest.raises(InputError, match=r"JSBSim cannot run.*no_such_engine"):
        load_plant(copy_of_c172r(tmp_path, 'file="engIO360C"', 'file="no_such_engine"'))


def test_a_stored_scenario_finds_its_aircraft_file_beside_it():
    result = fly(Path(__file__).parents[1] / "formats" / "scenario_v2.yaml", "pid")
    assert (result.steps, Path(result.aircraft).name) == (300, "aircraft_v1.yaml")
