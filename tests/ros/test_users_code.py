"""A user's controller flies the same trajectory in every graph, and runs only where it was named."""

import json
import sys

import pytest

import flight_rl
from flight_rl.analysis.bag_reader import Bag
from flight_rl.errors import FlightRlError, InputError
from flight_rl.recording import messages
from flight_rl.ros.graph import fly_graph, replay_graph
from flight_rl.ros.roles import STAGE_ROLES
from tests.ros.harness import EXAMPLE, finish

pytestmark = pytest.mark.ros

LAW = """
import pathlib
pathlib.Path(__file__).with_name("imported").touch()

class Law:
    def __init__(self, fails_at=-1):
        self.fails_at = fails_at

    def reset(self):
        self.steps = 0

    def sense(self, extra):
        self.load = extra.specific_force[2]

    def step(self, state, reference):
        print("chatter " * 100)
        share = 1 / (self.steps - self.fails_at)
        self.steps += 1
        self.throttle = (0.5 + 0.01 * (reference.airspeed - state[3]), 0.4)
        return [0.5 * state[1] - 0.001 * self.load, share * 0.01, 0.0]
"""
SCENARIO = """
duration_s: 1.5
sensor_noise: true
reference: {airspeed: [{at_s: 0.1, to_mps: 95}]}
faults: [{kind: engine_failure, engine: left, at_s: 0.5}]
"""


@pytest.fixture
def law(processes, monkeypatch):
    monkeypatch.chdir(processes.folder)
    (processes.folder / "law.py").write_text(LAW)
    (processes.folder / "engines.yaml").write_text(SCENARIO)
    return "law.py:Law"


def comparable(result):
    return result.as_dict() | {"graph": "", "wall_seconds": 0}


@pytest.mark.parametrize("graph", ["composed", "processes"])
def test_it_flies_and_replays_alike_with_throttles_and_further_sensors(graph, law, tmp_path):
    result = fly_graph("engines.yaml", law, graph=graph, bag=tmp_path / "bag")
    assert comparable(result) == comparable(flight_rl.fly("engines.yaml", law))
    with Bag(tmp_path / "bag") as bag:
        assert bag.result["trajectory_sha256"] == result.trajectory_sha256
        assert {messages.THROTTLE, messages.GUIDANCE, messages.AUXILIARY_READING} <= bag.names.keys()
    assert replay_graph(tmp_path / "bag", law).first_different_step is None
    with pytest.raises(InputError, match="runs only if you name it"):
        replay_graph(tmp_path / "bag")


def test_an_object_flies_in_this_process_only(law, tmp_path):
    made = {"__file__": str(tmp_path / "law.py")}
    exec(LAW, made)
    result = fly_graph("engines.yaml", made["Law"](), bag=tmp_path / "bag")
    assert result.trajectory_sha256 == flight_rl.fly("engines.yaml", law).trajectory_sha256
    assert replay_graph(tmp_path / "bag", made["Law"]).first_different_step is None
    with pytest.raises(InputError, match="name it as FILE"):
        fly_graph("engines.yaml", made["Law"](), graph="processes")


def test_its_exception_comes_back_from_another_process_with_the_step(law):
    with pytest.raises(FlightRlError, match=r"(?s)at step 7 .*law.py.*share = 1 /.*ZeroDivisionError"):
        fly_graph("engines.yaml", f"{law}(fails_at=7)", graph="processes")


def test_a_message_never_makes_a_node_import_code(law, processes):
    stages = processes.node("composed", roles=STAGE_ROLES)
    processes.node("simulator", scenario="engines.yaml", controller=law)
    assert "loads only if its parameter controller names it" in finish(stages, 2)
    assert not (processes.folder / "imported").exists()


def test_fly_waits_for_the_example_node(processes):
    (processes.folder / "turn.yaml").write_text("duration_s: 8\nreference: {roll: [{at_s: 1, to_deg: 20}]}")
    arguments = ("turn.yaml", "--controller", "pid", "--external", "attitude_controller", "--out", "run")
    flight = processes.cli("fly", *arguments)
    processes.start(sys.executable, EXAMPLE)
    finish(flight)
    assert json.loads((processes.folder / "run" / "result.json").read_text())["controller"] == "external"
    with Bag(processes.folder / "run") as bag:
        *_, last = bag.samples()
    assert last.state[6] == pytest.approx(last.reference.roll, abs=0.02)
    assert last.state[9] == pytest.approx(2000, abs=15)
