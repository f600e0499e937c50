"""The graph flies the direct loop's trajectory, however it is started, and records all of it."""

import gc
import json
import shutil
import sys
from pathlib import Path

import psutil
import pytest
from flight_rl_msgs.msg import ActuatorInput, AircraftState, FlightInfo, SensorReading, SurfaceCommand
from rosgraph_msgs.msg import Clock

import flight_rl
from flight_rl.analysis.bag_reader import Bag
from flight_rl.analysis.replay import replay
from flight_rl.control.registry import weights_path
from flight_rl.errors import InputError
from flight_rl.flight.loop import Flight
from flight_rl.recording import messages
from flight_rl.recording.bag_writer import record
from flight_rl.recording.cdr import stamp
from flight_rl.ros.graph import fly_graph, replay_graph
from flight_rl.ros.namespaces import holder_pid
from flight_rl.ros.roles import STAGE_ROLES
from tests.ros.harness import Onlooker, finish

pytestmark = pytest.mark.ros

# ru_maxrss would not do: a child starts with its parent's.
PEAK = """
import pathlib, re, tempfile
from flight_rl.ros.graph import fly_graph

fly_graph("level.yaml", "pid", bag=pathlib.Path(tempfile.mkdtemp(dir="."), "bag"))
print(re.search("VmHWM.*", pathlib.Path("/proc/self/status").read_text())[0])
"""


def solo(processes, seed=0, controller="pid"):
    return flight_rl.fly(processes.folder / "short.yaml", controller, seed).trajectory_sha256


@pytest.fixture(scope="module")
def direct(tmp_path_factory):
    bag = tmp_path_factory.mktemp("direct") / "bag"
    flight = Flight(flight_rl.load_scenario("sensor_noise"), flight_rl.load_controller("hybrid"), seed=3)
    with record(bag, flight, "hybrid") as recorder:
        return flight.run([recorder]), bag


@pytest.mark.parametrize("graph", ["composed", "processes"])
def test_sensor_noise_is_flown_and_recorded_bit_for_bit(graph, direct, tmp_path):
    expected, expected_bag = direct
    seen = []
    result = fly_graph(
        "sensor_noise",
        "hybrid",
        seed=3,
        graph=graph,
        bag=tmp_path / "bag",
        observers=[lambda s: seen.append(s.step)],
    )
    assert (result.graph, result.outcome, result.steps) == (graph, "completed", 12_000)
    assert result.trajectory_sha256 == expected.trajectory_sha256
    assert seen == list(range(12_000))
    with Bag(tmp_path / "bag") as ours, Bag(expected_bag) as theirs:
        assert ours.info == theirs.info
        pairs = zip(ours.steps(messages.STEP_TOPICS), theirs.steps(messages.STEP_TOPICS), strict=True)
        for (tick, step), (expected_tick, expected_step) in pairs:
            assert tick == expected_tick and step.keys() == expected_step.keys()
            assert all(data.startswith(expected_step[topic]) for topic, data in step.items())


@pytest.mark.parametrize("controller", ["paper-hybrid", "phihp"])
def test_other_controllers_fly_and_replay_alike_in_the_graph(controller, processes):
    if controller == "phihp":
        pytest.importorskip("torch")
    bag = processes.folder / "bag"
    result = fly_graph(processes.folder / "short.yaml", controller, bag=bag)
    assert result.trajectory_sha256 == solo(processes, controller=controller)
    assert replay_graph(bag).max_command_difference == 0


def test_another_aircraft_flies_and_replays_alike_in_processes(processes):
    pytest.importorskip("jsbsim")
    scenario, bag = processes.folder / "short.yaml", processes.folder / "bag"
    result = fly_graph(scenario, "pid", aircraft="c172p", graph="processes", bag=bag)
    assert result.aircraft == "c172p"
    assert result.trajectory_sha256 == flight_rl.fly(scenario, "pid", aircraft="c172p").trajectory_sha256
    assert replay_graph(bag).max_command_difference == 0


def test_replay_through_processes_shows_another_controllers_difference(processes):
    bag = processes.folder / "bag"
    fly_graph(processes.folder / "short.yaml", "hybrid", bag=bag)
    through_graph = replay_graph(bag, "pid", graph="processes")
    with Bag(bag) as opened:
        assert through_graph.as_dict() == replay(opened, "pid").as_dict() | {"graph": "processes"}
    assert through_graph.steps == 200 and through_graph.max_command_difference > 1e-3


def test_playback_republishes_the_flight_with_its_clock(processes, onlooker):
    fly_graph(processes.folder / "short.yaml", "pid", bag=processes.folder / "bag")
    states, clock = onlooker.collect(AircraftState, "state"), onlooker.collect(Clock, "clock")
    player = processes.node("player", bag="bag", playback=True, paused=True, speed=4)
    onlooker.until(lambda: states and clock)
    onlooker.call("resume")
    onlooker.until(lambda: states[-1].step > 100 and clock[-1].clock.sec == 1)
    assert "Played 200 steps" in finish(player)
    with Bag(processes.folder / "bag") as bag:
        rolls = [sample.state[6] for sample in bag.samples()]
    assert all(state.roll == rolls[state.step] for state in states)


def test_nodes_started_late_and_backwards_ignore_stale_and_repeated_messages(processes):
    rules = ("__ns:=/jet", "command:=/elsewhere/stick")
    onlooker = Onlooker("/jet")
    inputs = onlooker.collect(ActuatorInput, "actuator_input")
    readings = onlooker.collect(SensorReading, "reading")
    early = processes.node("composed", *rules, roles=STAGE_ROLES[:0:-1])
    simulator = processes.node(
        "simulator",
        *rules,
        scenario="short.yaml",
        controller="pid",
        seed=1.0,
        speed=1,
        paused=True,
        record=True,
    )
    onlooker.until(lambda: onlooker.status("waiting").message == "waiting for sensors, recorder")
    late = [processes.node("sensors", *rules), processes.node("recorder", *rules, bag=2024)]
    onlooker.status("paused")
    onlooker.until(lambda: inputs and readings)  # Only step 0 is repeated for a late subscriber.
    for _ in range(3):
        onlooker.call("step")
    onlooker.until(lambda: inputs[-1].step == 3 and readings[-1].step == 3)
    stale, future = SurfaceCommand(elevator=float("nan")), SurfaceCommand(elevator=0.2, step=500)
    future.header.stamp.sec, future.header.stamp.nanosec = stamp(500)
    stick = onlooker.publisher(SurfaceCommand, "/elsewhere/stick")
    stick.publish(stale)
    stick.publish(future)
    onlooker.publisher(SensorReading, "reading").publish(readings[-1])
    onlooker.publisher(ActuatorInput, "actuator_input").publish(inputs[-1])
    onlooker.call("resume")
    onlooker.close()
    assert solo(processes, seed=1) in finish(simulator)
    for process in (early, *late):
        finish(process)
    with Bag(processes.folder / "2024") as bag:
        assert bag.names[messages.COMMAND] == "/elsewhere/stick"
        replayed = replay(bag)
    assert (replayed.steps, replayed.max_command_difference) == (200, 0)


def test_two_flights_at_once_never_mix(processes, onlooker):
    first = processes.node("composed", scenario="short.yaml", controller="pid", seed=1, speed=0, paused=True)
    onlooker.status("paused")
    second = processes.cli("fly", "short.yaml", "--controller", "pid", "--seed", 2, "--out", "second")
    by_name = processes.cli("fly", "short.yaml", "--controller", "pid", "--namespace", "/")
    by_hand = processes.node("attitude_controller")
    assert "/flight_2" in finish(second)
    assert "is running in the namespace /" in finish(by_name, 1)
    assert "another attitude_controller is running" in finish(by_hand, 1)
    onlooker.call("resume")
    assert solo(processes, seed=1) in finish(first)
    result = json.loads((processes.folder / "second" / "result.json").read_text())
    assert result["trajectory_sha256"] == solo(processes, seed=2)


def test_late_subscribers_with_default_qos_get_data(processes, onlooker):
    processes.node("composed", scenario="endless.yaml", controller="pid")
    onlooker.status("flying", step=20)
    late = [
        onlooker.collect(*topic)
        for topic in ((AircraftState, "state"), (FlightInfo, "flight"), (Clock, "clock"))
    ]
    onlooker.until(lambda: all(late))
    assert late[1][-1].controller == "pid"


def test_names_that_look_like_numbers_stay_names(processes, monkeypatch):
    monkeypatch.chdir(processes.folder)
    Path("short.yaml").rename("123E5")
    shutil.copytree(weights_path("hybrid").parent, "007")
    result = fly_graph("123E5", "007", bag=Path('1e3 "é": #\\'))
    assert (result.scenario, result.controller) == ("123E5", "007")
    monkeypatch.chdir("/")
    assert replay_graph(processes.folder / '1e3 "é": #\\').max_command_difference == 0


@pytest.mark.parametrize("graph", ["composed", "processes"])
def test_broken_weights_are_bad_input(graph, processes):
    broken = processes.folder / "trained"
    broken.mkdir()
    (broken / weights_path("hybrid").name).write_text("not weights")
    with pytest.raises(InputError, match="trained"):
        fly_graph("nominal", broken, graph=graph)


@pytest.mark.parametrize(
    "refused",
    [lambda: replay_graph("no_such_bag"), lambda: fly_graph(seed=-1)],
    ids=["player", "simulator"],
)
def test_a_node_that_refuses_to_start_frees_its_role_at_once(refused):
    gc.disable()  # The error's traceback holds the node in a cycle.
    try:
        with pytest.raises(InputError):
            refused()
        assert not holder_pid("/", "simulator")
    finally:
        gc.enable()


def test_a_flight_leaves_no_socket_or_thread_to_the_garbage_collector(processes):
    counts = []
    gc.disable()
    try:
        for _ in range(3):
            fly_graph(processes.folder / "short.yaml", "pid")
            counts.append(len(psutil.Process().net_connections("udp")))
    finally:
        gc.enable()
    assert counts[2] <= counts[0]


def test_a_longer_flight_takes_no_more_memory(processes):
    peaks = []
    for seconds in (30, 300):
        (processes.folder / "level.yaml").write_text(f"duration_s: {seconds}")
        peaks.append(int(finish(processes.start(sys.executable, "-c", PEAK)).split()[-2]) / 1024)
    assert peaks[1] < peaks[0] + 8
