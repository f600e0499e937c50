import hashlib
import math
import sys

import numpy as np
import pytest

import citation_sim
import flight_rl
from flight_rl import AltitudeLoop, AttitudeLoop, ControllerError, InputError, Reference, Scenario
from flight_rl.airframe import default_airframe
from flight_rl.control.interface import ALTITUDE, GRAVITY, HEADING, PITCH, ROLL, LearnerStatus
from flight_rl.control.spec import ControllerSpec
from flight_rl.user_code import CodeName

LAW = """
class Law:
    def __init__(self, gain=2.0):
        self.gain = gain

    def reset(self):
        self.steps = 0

    def step(self, state, reference):
        self.steps += 1
        p, q, r, airspeed, alpha, beta, roll, pitch, heading, altitude, north, east = state
        wanted = alpha + 0.004 * (reference.altitude - altitude)
        elevator = -0.03 + self.gain * (pitch - wanted) + 0.5 * q
        return [elevator, 1.5 * (roll - reference.roll) + 0.3 * p, -beta]
"""
SHORT = Scenario(duration_s=1, reference={"roll": [{"at_s": 0.2, "to_deg": 10}]})


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    (tmp_path / "my_law.py").write_text(LAW)
    return tmp_path


def flown(controller, scenario=SHORT):
    samples = []
    flight_rl.fly(scenario, controller, observers=[samples.append])
    return samples


class Gives:
    """Level commands, and then whatever `late` gives."""

    def __init__(self, late):
        self.late = late

    def reset(self):
        self.steps = 0

    def step(self, state, reference):
        self.steps += 1
        return self.late() if self.steps > 7 else (0, 0, 0)


def test_a_plain_class_flies_as_in_the_users_own_loop_however_it_is_named(folder):
    law_class = CodeName.parse("my_law.py:Law").load()
    law, plant = law_class(), citation_sim.Citation(2000.0, 90.0)
    state, _ = plant.reset(), law.reset()
    for sample in flown("my_law.py:Law"):
        assert sample.state.tolist() == state.tolist()
        state = plant.step(law.step(state, sample.reference))
    names = ("my_law.py:Law", "my_law:Law", f"{folder}/my_law.py:Law(gain=2.0)", law_class, law)
    results = [flight_rl.fly(SHORT, name) for name in names]
    assert len({result.trajectory_sha256 for result in results}) == 1
    assert {result.controller_sha256 for result in results} == {hashlib.sha256(LAW.encode()).hexdigest()}
    assert flight_rl.fly(SHORT, "my_law.py:Law(gain=3)").trajectory_sha256 != results[0].trajectory_sha256


def test_one_loop_flies_with_ours_as_the_other():
    class Level(AltitudeLoop):
        partner = "pid"

        def _pitch(self, reading, reference, last_command):
            return np.float32(0.125)

    class Proportional(AttitudeLoop):
        def __init__(self):  # As the first release's subclasses, it calls no __init__ of ours.
            self.gain = 2.0

        def _command(self, reading, reference, pitch):
            return [self.gain * (reading[PITCH] - pitch), reading[ROLL] - reference.roll, 0]

    assert flown(Level)[-1].state[PITCH] > 0.09
    pilot = flight_rl.load_controller(Proportional)
    assert type(pilot.altitude_loop) is type(flight_rl.load_controller("pid").altitude_loop)
    assert flown(pilot)[-1].state[ROLL] > 0.02


@pytest.mark.parametrize(
    ("late", "named"),
    [
        (lambda: [0, math.nan, 0], "not finite"),
        (lambda: np.zeros(4), r"shape \(4,\)"),
        (lambda: np.zeros((3, 1)), r"shape \(3, 1\)"),
        (lambda: None, "gave None"),
        (lambda: {"elevator": 0}, "elevator, aileron and rudder"),
        (lambda: 1 / 0, r"(?s)test_users_controllers.py.*1 / 0.*ZeroDivisionError"),
        (sys.exit, "SystemExit"),
    ],
)
def test_what_cannot_be_flown_ends_the_flight_at_its_step(late, named):
    with pytest.raises(ControllerError, match=named) as caught:
        flight_rl.fly(SHORT, Gives(late))
    assert "at step 7 (0.07 s)" in str(caught.value)
    assert "interface.py" not in str(caught.value)
    assert "adapters.py" not in str(caught.value)


def test_a_users_loop_that_gives_nan_is_not_held():
    class Broken(AltitudeLoop):
        partner = "pid"

        def _pitch(self, reading, reference, last_command):
            return math.nan

    with pytest.raises(ControllerError, match=r"step 0.*not finite"):
        flight_rl.fly(SHORT, Broken)


def test_an_exception_in_a_loops_other_methods_names_the_step_once():
    class Sensing(AttitudeLoop):
        left = 5

        def sense(self, extra):
            self.left -= 1
            return 1 / self.left

        def _command(self, reading, reference, pitch):
            return 0, 0, 0

    class Derived(Sensing):
        def sense(self, extra):
            super().sense(extra=extra)

    with pytest.raises(ControllerError, match=r"(?s)^at step 4 .*1 / self.left") as caught:
        flight_rl.fly(SHORT, Derived)
    assert isinstance(caught.value.__cause__, ZeroDivisionError)


def test_a_loops_health_and_status_may_be_lists_or_any_arrays_but_not_misshapen():
    class Reporting(AttitudeLoop):
        states = 7

        def _command(self, reading, reference, pitch):
            return np.zeros(3)

        def sensor_health(self):
            return np.arange(12) == ROLL

        def status(self):
            return LearnerStatus(np.eye(self.states, dtype=int), np.ones((7, 3)), [1, 1, 1], 0, 0, True, 0)

    loop, samples = Reporting(), []
    assert flight_rl.fly(Scenario(duration_s=0.1), loop, observers=[samples.append]).blamed_sensors == [
        "roll"
    ]
    assert samples[0].learner.effectiveness.dtype == np.float64
    loop.states = 4
    with pytest.raises(ControllerError, match="status"):
        flight_rl.fly(Scenario(duration_s=0.1), loop, observers=[samples.append])


def test_a_loop_whose_reset_leaves_ours_out_is_told_so():
    class Forgetful(AttitudeLoop):
        def reset(self):
            pass

        def _command(self, reading, reference, pitch):
            return 0, 0, 0

    with pytest.raises(InputError, match=r"Forgetful.reset must call super\(\).reset"):
        flight_rl.fly(SHORT, Forgetful)


def test_a_dropout_is_held_unless_the_controller_asks_to_see_it():
    class Watching(Gives):
        def step(self, state, reference):
            self.altitude = state[ALTITUDE]
            state[:] = 0  # which must reach neither the held reading nor the record
            return 0, 0, 0

    scenario = Scenario(
        duration_s=0.2, faults=[{"kind": "sensor_dropout", "sensor": "altitude", "at_s": 0.1}]
    )
    law = Watching(None)
    flown(law, scenario)
    assert law.altitude == pytest.approx(2000, abs=1)
    law.holds_readings = False
    assert flown(law, scenario)[0].reading[ALTITUDE] == 2000
    assert math.isnan(law.altitude)


def test_it_may_read_the_further_sensors_blame_one_and_set_the_throttle():
    class Full(Gives):
        throttle = 1.5

        def sense(self, extra):
            self.extra = extra

        def sensor_health(self):
            return np.arange(12) == PITCH

    law = Full(lambda: default_airframe().trim_command)
    assert flown(law)[-1].actuation.throttle == (1.0, 1.0)
    assert law.extra.specific_force[2] == pytest.approx(-GRAVITY, rel=0.2)
    assert law.extra.ground_velocity[0] == pytest.approx(90, abs=3)
    assert law.extra.deflections[0] == pytest.approx(default_airframe().trim_command[0])
    assert flight_rl.fly(SHORT, law).blamed_sensors == ["pitch"]
    law.throttle = [1, 1, 1]
    with pytest.raises(ControllerError, match="throttle"):
        flown(law)


@pytest.mark.parametrize("controller", ["pid", "my_law.py:Law"])
def test_every_controller_turns_the_short_way_to_a_heading(controller):
    plant, pilot = citation_sim.Citation(2000.0, 90.0), flight_rl.load_controller(controller)
    state = plant.reset()
    for _ in range(3000):
        state = plant.step(pilot.step(state, Reference(2000.0, heading=math.radians(345))))
    assert math.degrees(math.remainder(state[HEADING], math.tau)) == pytest.approx(-15, abs=2)


def test_limits_come_from_the_airframe_and_our_loops_refuse_another_aircraft():
    small = default_airframe().model_copy(update={"name": "small", "command_high": (0.1, 0.2, 0.3)})

    def make(airframe):
        assert airframe is small
        return Gives(lambda: [1, 1, 1])

    pilot = flight_rl.load_controller(make, small)
    assert [pilot.step(np.zeros(12), Reference(0.0)) for _ in range(9)][-1].tolist() == [0.1, 0.2, 0.3]
    with pytest.raises(InputError, match="made for the small"):
        flight_rl.fly(SHORT, flight_rl.load_controller("pid", small))


def test_the_hash_and_the_import_follow_an_edit_of_a_file_that_it_imports(folder):
    (folder / "laws").mkdir()
    (folder / "laws/__init__.py").touch()
    (folder / "laws/gains.py").write_text("GAIN = 1")
    (folder / "laws/mine.py").write_text("import numpy\nfrom .gains import GAIN")
    code = CodeName.parse("laws.mine:GAIN")
    assert list(code.sources()) == ["laws/__init__.py", "laws/gains.py", "laws/mine.py"]
    before = code.sha256()
    assert code.load() == 1
    (folder / "laws/gains.py").write_text("GAIN = 2")
    assert (code.load(), code.sha256() == before) == (2, False)


@pytest.mark.parametrize("line", ["from .base import Law", "from lab.base import Law"])
def test_a_file_may_import_from_the_package_that_it_is_in(folder, line):
    (package := folder / "src" / "lab").mkdir(parents=True)
    for name, text in {"__init__.py": "", "base.py": LAW, "tuned.py": line}.items():
        (package / name).write_text(text)
    source = ControllerSpec.parse("src/lab/tuned.py:Law").source
    hashes = {flight_rl.fly(SHORT, name).trajectory_sha256 for name in (source, "my_law.py:Law")}
    assert len(hashes) == 1


def test_a_bare_control_law_and_swapped_loops_are_told_what_to_do():
    with pytest.raises(InputError, match=r"put a control law in a class with reset\(\)"):
        flight_rl.fly(SHORT, lambda state, reference: (0, 0, 0))
    pid = flight_rl.load_controller("pid")
    with pytest.raises(InputError, match="altitude loop first"):
        flight_rl.fly(SHORT, flight_rl.Controller("swapped", pid.attitude_loop, pid.altitude_loop))


def test_naming_code_runs_none_and_a_stored_name_is_refused(folder):
    (folder / "marks.py").write_text("open('ran', 'w')\n" + LAW)
    spec = ControllerSpec.parse("marks.py:Law(gain=-1e-3, mode='a:b', rates=[1, None])")
    assert ControllerSpec.parse(spec.source, folder.parent).source == spec.source
    assert spec.arguments == {"gain": -0.001, "mode": "a:b", "rates": [1, None]}
    with pytest.raises(InputError, match="--controller"):
        ControllerSpec.stored(spec.source, "the bag")
    assert not (folder / "ran").exists()


def test_a_built_in_name_says_what_it_hides(folder, capsys):
    (folder / "sac").mkdir()
    assert ControllerSpec.parse("sac").built_in == ControllerSpec.parse("sac").source == "sac"
    assert capsys.readouterr().err.count("./sac") == 1
    assert ControllerSpec.parse("./sac").weights == ControllerSpec.parse(".\\sac").weights == folder / "sac"


@pytest.mark.parametrize(
    ("typed", "named"),
    [
        ("my_law.py", "my_law.py:Name"),
        ("my_law.py:law", "did you mean 'Law'"),
        ("my_lwa.py:Law", "no file"),
        ("no.such_module:Law", "no module"),
        ("my_law.py:Law(2)", "name=value"),
        ("my_law.py:Law(gain=1,5)", "name=value"),
        ("my_law.py:Law(gian=2)", "gian"),
        ("broken.py:Law", r"(?s)broken.py\", line 1.*SyntaxError"),
        ("fractions:Fraction", r"no reset\(\)"),
        ("hybird", "did you mean 'hybrid'"),
    ],
)
def test_a_mistake_in_the_name_is_named(folder, typed, named):
    (folder / "broken.py").write_text("class Law")
    with pytest.raises(InputError, match=named):
        flight_rl.load_controller(typed)
