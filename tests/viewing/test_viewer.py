"""The viewer in a real flight, seen from a node of the test's own."""

import json
import math
import signal
import subprocess
import sys
import time
from collections import defaultdict
from contextlib import contextmanager

import pytest
import rclpy
import yaml
from diagnostic_msgs.msg import DiagnosticStatus
from flight_rl_msgs.srv import ClearFault, InjectFault
from rclpy.executors import SingleThreadedExecutor
from rclpy.signals import SignalHandlerOptions
from rosbags.highlevel import AnyReader
from scipy.spatial.transform import Rotation
from std_srvs.srv import Trigger

import flight_rl
from flight_rl.files import CONFIG
from flight_rl.recording.messages import ATTITUDE_REFERENCE, STATE, Topic
from flight_rl.ros.nodes.base import message_class
from flight_rl.ros.viewer_topics import VIEWER_TOPICS
from flight_rl.ros.viewing.geometry import sketch

pytestmark = pytest.mark.ros

NAMESPACE = "/watched"
DEADLINE_S = 120
CLIMBING_RIGHT_TURN = {
    "duration_s": None,
    "reference": {
        "altitude": [{"at_s": 0, "over_s": 100, "by_m": 500}],
        "roll": [{"at_s": 1, "over_s": 2, "to_deg": 20}],
    },
    "faults": [
        {"kind": "effectiveness", "surface": "aileron", "factor": 0.8, "at_s": 1},
        {"kind": "sensor_bias", "sensor": "altitude", "size_m": 1, "at_s": 1},
    ],
}
RVIZ_TYPES = {
    "rviz_default_plugins/MarkerArray": "visualization_msgs/msg/MarkerArray",
    "rviz_default_plugins/Path": "nav_msgs/msg/Path",
}


class Watcher:
    """Keeps what arrives on the viewer's topics, with default QoS."""

    def __init__(self, context, namespace):
        self.node = rclpy.create_node("watcher", namespace=namespace, context=context)
        self.executor = SingleThreadedExecutor(context=context)
        self.executor.add_node(self.node)
        self.seen = defaultdict(list)
        for topic in (Topic(*entry) for entry in VIEWER_TOPICS.items()):
            self.node.create_subscription(message_class(topic), topic.name, self.seen[topic.name].append, 10)

    def until(self, condition):
        deadline = time.monotonic() + DEADLINE_S
        while not (all(self.seen.values()) and condition()):
            assert time.monotonic() < deadline
            self.executor.spin_once(timeout_sec=0.1)

    def call(self, name, service=Trigger, **fields):
        client = self.node.create_client(service, name)
        assert client.wait_for_service(DEADLINE_S)
        future = client.call_async(service.Request(**fields))
        self.until(future.done)
        assert future.result().success, future.result().message

    def newest(self, name):
        return self.seen[name][-1]

    def health(self, name):
        entries = {entry.name: entry for entry in self.newest("diagnostics").status}
        return entries.get(f"flight_rl: {name}", DiagnosticStatus(level=DiagnosticStatus.STALE))

    def red(self):
        (marker,) = self.newest("markers").markers
        names = [part.name for part in sketch() for _ in range(3 * len(part.triangles))]
        return {name for name, colour in zip(names, marker.colors, strict=True) if colour.b == 0}


@contextmanager
def watching(namespace, *arguments):
    """A watcher, and `flight-rl` running with these arguments."""
    context = rclpy.Context()
    rclpy.init(context=context, signal_handler_options=SignalHandlerOptions.NO)
    watcher = Watcher(context, namespace)
    with subprocess.Popen([sys.executable, "-m", "flight_rl", *arguments], stdout=subprocess.PIPE) as process:
        try:
            yield watcher, process
        finally:
            process.send_signal(signal.SIGINT)
            process.communicate(timeout=DEADLINE_S)
            watcher.executor.shutdown()
            watcher.node.destroy_node()
            context.shutdown()


def flying(folder, scenario, *options):
    (folder / "scenario.yaml").write_text(json.dumps(scenario))
    return watching(
        NAMESPACE,
        "fly",
        folder / "scenario.yaml",
        "--namespace",
        NAMESPACE,
        "--out",
        folder / "out",
        *options,
    )


def seconds(message):
    return message.header.stamp.sec + message.header.stamp.nanosec / 1e9


def xyz(vector):
    return [vector.x, vector.y, vector.z]


@pytest.fixture(scope="module")
def flown(tmp_path_factory):
    """What was seen of a climbing right turn, the graph's topics meanwhile, and its bag."""
    folder = tmp_path_factory.mktemp("viewer")
    with flying(folder, CLIMBING_RIGHT_TURN, "--speed", "10", "--controller", "pid") as (watcher, _):
        watcher.until(
            lambda: min(seconds(watcher.newest(name)) for name in ("flown_path", "diagnostics")) > 8
        )
        watcher.published = {
            name: types[0]
            for name, types in watcher.node.get_topic_names_and_types()
            if watcher.node.count_publishers(name)
        }
    watcher.bag = folder / "out" / "bag"
    return watcher


@pytest.fixture(scope="module")
def recorded(flown):
    messages = defaultdict(list)
    with AnyReader([flown.bag]) as reader:
        for connection, _, data in reader.messages():
            name = connection.topic.removeprefix(f"{NAMESPACE}/")
            messages[name].append(reader.deserialize(data, connection.msgtype))
    return messages


def test_odometry_and_imu_show_a_climbing_right_turn(flown, recorded):
    odometry, imu = flown.newest("odom"), flown.newest("imu")
    state = next(state for state in recorded["state"] if seconds(state) == seconds(odometry))
    turn = odometry.pose.pose.orientation
    attitude = Rotation.from_quat([*xyz(turn), turn.w])
    velocity = xyz(odometry.twist.twist.linear)

    assert (odometry.header.frame_id, odometry.child_frame_id) == ("odom", "base_link")
    assert xyz(odometry.pose.pose.position) == [state.east, state.north, state.altitude]
    assert attitude.as_euler("ZYX") == pytest.approx(
        [math.remainder(math.pi / 2 - state.heading, math.tau), -state.pitch, state.roll]
    )
    assert attitude.apply(velocity) == pytest.approx(
        [state.velocity_east, state.velocity_north, -state.velocity_down]
    )
    assert velocity[0] == pytest.approx(state.airspeed, rel=0.02)
    assert imu.angular_velocity.z < 0
    assert imu.linear_acceleration.z == pytest.approx(9.81 / math.cos(state.roll), rel=0.1)


def test_tf_puts_base_link_where_the_odometry_does(recorded):
    (drift, body), odometry = recorded["tf"][-1].transforms, recorded["odom"]
    pose = next(each for each in odometry if seconds(each) == seconds(body)).pose.pose
    assert [(t.header.frame_id, t.child_frame_id) for t in (drift, body)] == [
        ("map", "odom"),
        ("odom", "base_link"),
    ]
    assert (xyz(drift.transform.translation), drift.transform.rotation.w) == ([0, 0, 0], 1)
    assert (xyz(body.transform.translation), body.transform.rotation) == (
        xyz(pose.position),
        pose.orientation,
    )


def test_the_reference_path_is_at_the_reference_altitude(recorded):
    wanted = {seconds(reference): reference.altitude for reference in recorded["reference"]}
    poses = recorded["reference_path"][-1].poses[:-1]
    assert len(poses) > 1
    assert [pose.pose.position.z for pose in poses] == pytest.approx(
        [wanted[seconds(p)] for p in poses], abs=1
    )


def test_every_topic_of_the_viewer_is_in_the_bag(recorded):
    assert set(VIEWER_TOPICS) <= set(recorded)


def test_every_topic_and_frame_in_the_rviz_configuration_exists(flown):
    manager = yaml.safe_load((CONFIG / "rviz" / "flight.rviz").read_text())["Visualization Manager"]
    shown = {d["Topic"]["Value"]: RVIZ_TYPES[d["Class"]] for d in manager["Displays"] if "Topic" in d}
    assert len(shown) == 3
    assert {name: flown.published[f"{NAMESPACE}/{name}"] for name in shown} == shown

    frames = {manager["Global Options"]["Fixed Frame"], manager["Views"]["Current"]["Target Frame"]}
    frames |= {
        each.header.frame_id for each in (*flown.newest("markers").markers, flown.newest("flown_path"))
    }
    assert frames <= {
        name for t in flown.newest("tf").transforms for name in (t.header.frame_id, t.child_frame_id)
    }


def test_the_paths_keep_up_with_the_aircraft_while_they_are_shown(recorded):
    poses = [seconds(odometry) for odometry in recorded["odom"]][-6:-1]
    assert set(poses) <= {seconds(path) for path in recorded["flown_path"]}


def test_playback_shows_the_flight_and_its_faults_again(flown):
    with watching("/", "replay", flown.bag, "--playback") as (watcher, _):
        watcher.until(lambda: watcher.red() == {"left_aileron", "right_aileron"})
        assert watcher.newest("odom").pose.pose.position.y > 80


def test_faults_reversions_pauses_and_resets_show_as_they_happen(tmp_path):
    with flying(tmp_path, CLIMBING_RIGHT_TURN, "--speed", "5", "--controller", "paper-hybrid") as (
        watcher,
        _,
    ):
        watcher.until(lambda: watcher.health("faults").level == DiagnosticStatus.WARN and watcher.red())
        assert watcher.health("faults").message == "aileron effectiveness 0.8, altitude sensor bias 1 m"
        assert watcher.red() == {"left_aileron", "right_aileron"}
        assert watcher.health("learner").level == DiagnosticStatus.OK

        watcher.call("inject_fault", InjectFault, kind="limit", surface="rudder", limit_deg=10.0)
        watcher.call("clear_fault", ClearFault, target="aileron")
        watcher.call("revert")
        watcher.until(lambda: watcher.red() == {"rudder"})
        watcher.until(lambda: watcher.health("learner").level == DiagnosticStatus.WARN)

        before = watcher.newest("flown_path").poses[0]
        watcher.call("reset")
        watcher.until(lambda: seconds(watcher.newest("flown_path").poses[0]) > seconds(before))
        watcher.until(lambda: watcher.red() == {"left_aileron", "right_aileron"})

        watcher.call("pause")
        watcher.until(lambda: watcher.health("flight").message.startswith("paused"))
        repeats = len(watcher.seen["flown_path"]) + 2
        watcher.until(lambda: len(watcher.seen["flown_path"]) >= repeats)


def test_a_subscriber_that_never_reads_changes_nothing(tmp_path):
    scenario = CLIMBING_RIGHT_TURN | {"duration_s": 20}
    with flying(tmp_path, scenario, "--controller", "pid", "--json") as (watcher, process):
        for topic in (STATE, ATTITUDE_REFERENCE):
            watcher.node.create_subscription(message_class(topic), topic.name, lambda _: None, 10)
        assert process.wait(DEADLINE_S) == 0
        result = json.load(process.stdout)
    assert result["trajectory_sha256"] == flight_rl.fly(tmp_path / "scenario.yaml", "pid").trajectory_sha256
