"""The viewer in a real flight, seen from a node of the test's own."""

import json
import math
from collections import defaultdict
from contextlib import contextmanager

import pytest
import yaml
from diagnostic_msgs.msg import DiagnosticStatus
from flight_rl_msgs.srv import ClearFault, InjectFault
from rosbags.highlevel import AnyReader
from scipy.spatial.transform import Rotation

import flight_rl
from flight_rl.files import CONFIG
from flight_rl.recording.messages import ATTITUDE_REFERENCE, STATE, Topic
from flight_rl.ros.nodes.base import message_class
from flight_rl.ros.viewer_topics import VIEWER_TOPICS
from flight_rl.ros.viewing.geometry import sketch
from tests.ros.harness import Onlooker, Processes, finish

pytestmark = pytest.mark.ros

NAMESPACE = "/watched"
FLY = ("fly", "turn.yaml", "--namespace", NAMESPACE, "--out", "out")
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


class Watcher(Onlooker):
    """Keeps what arrives on the viewer's topics, with default QoS."""

    def __init__(self):
        super().__init__(NAMESPACE, "watcher")
        self.seen = {
            name: self.collect(message_class(Topic(name, kind)), name) for name, kind in VIEWER_TOPICS.items()
        }

    def sees(self, condition):
        self.until(lambda: all(self.seen.values()) and condition())

    def sees_more(self, name, count):
        wanted = len(self.seen[name]) + count
        self.sees(lambda: len(self.seen[name]) >= wanted)

    def steer(self, service, kind=None, /, **fields):
        response = self.call(service, kind, **fields)
        assert response.success, response.message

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
def watching(folder):
    """A watcher, and commands to run in a folder that holds turn.yaml."""
    (folder / "turn.yaml").write_text(json.dumps(CLIMBING_RIGHT_TURN))
    processes = Processes(folder)
    with Watcher() as watcher:
        try:
            yield watcher, processes
        finally:
            processes.end()


def seconds(message):
    return message.header.stamp.sec + message.header.stamp.nanosec / 1e9


def at(message, others):
    """The one of `others` that has the message's stamp."""
    return next(other for other in others if seconds(other) == seconds(message))


def xyz(vector):
    return [vector.x, vector.y, vector.z]


@pytest.fixture(scope="module")
def flown(tmp_path_factory):
    """What was seen of a climbing right turn, the graph's topics meanwhile, and its bag."""
    folder = tmp_path_factory.mktemp("viewer")
    with watching(folder) as (watcher, processes):
        flight = processes.cli(*FLY, "--speed", 5, "--controller", "pid")
        watcher.sees(lambda: seconds(watcher.newest("odom")) > 4)
        watcher.sees_more("diagnostics", 1)  # with which the viewer has looked who shows its drawings
        watcher.seen["odom"].clear()
        watcher.sees_more("odom", 30)
        watcher.published = {
            name: types[0]
            for name, types in watcher.node.get_topic_names_and_types()
            if watcher.node.count_publishers(name)
        }
        watcher.steer("stop")
        finish(flight)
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


def test_odometry_and_imu_show_a_climbing_right_turn(recorded):
    odometry = recorded["odom"][-2]
    state, imu = (at(odometry, recorded[name]) for name in ("state", "imu"))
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
    drift, body = recorded["tf"][-2].transforms
    pose = at(body, recorded["odom"]).pose.pose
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


def test_playback_shows_the_flight_and_its_faults_again(flown, tmp_path):
    with watching(tmp_path) as (watcher, processes):
        settings = {"bag": flown.bag, "playback": True, "paused": True, "speed": 2}
        processes.node("composed", f"__ns:={NAMESPACE}", roles=("player", "viewer"), **settings)
        watcher.sees(lambda: not watcher.red())
        watcher.steer("resume")
        watcher.sees(lambda: watcher.red() == {"left_aileron", "right_aileron"})
        watcher.sees(lambda: watcher.newest("odom").pose.pose.position.y > 80)


def test_faults_reversions_pauses_and_resets_show_as_they_happen(tmp_path):
    with watching(tmp_path) as (watcher, processes):
        processes.cli(*FLY, "--speed", 2, "--controller", "paper-hybrid")
        watcher.sees(lambda: watcher.health("faults").level == DiagnosticStatus.WARN and watcher.red())
        assert watcher.health("faults").message == "aileron effectiveness 0.8, altitude sensor bias 1 m"
        assert watcher.red() == {"left_aileron", "right_aileron"}
        assert watcher.health("learner").level == DiagnosticStatus.OK

        watcher.steer("inject_fault", InjectFault, kind="limit", surface="rudder", limit_deg=10.0)
        watcher.steer("clear_fault", ClearFault, target="aileron")
        watcher.steer("revert")
        watcher.sees(lambda: watcher.red() == {"rudder"})
        watcher.sees(lambda: watcher.health("learner").level == DiagnosticStatus.WARN)

        before = watcher.newest("flown_path").poses[0]
        watcher.steer("reset")
        watcher.sees(lambda: seconds(watcher.newest("flown_path").poses[0]) > seconds(before))
        watcher.sees(lambda: watcher.red() == {"left_aileron", "right_aileron"})

        watcher.steer("pause")
        watcher.sees(lambda: watcher.health("flight").message.startswith("paused"))
        watcher.sees_more("flown_path", 2)


def test_a_subscriber_that_never_reads_changes_nothing(tmp_path):
    scenario = CLIMBING_RIGHT_TURN | {"duration_s": 20}
    (tmp_path / "short.yaml").write_text(json.dumps(scenario))
    with watching(tmp_path) as (watcher, processes):
        settings = {"scenario": "short.yaml", "controller": "pid", "paused": True, "speed": 0}
        flight = processes.node("composed", f"__ns:={NAMESPACE}", **settings)
        first_steps = [watcher.collect(message_class(t), t.name) for t in (STATE, ATTITUDE_REFERENCE)]
        watcher.until(lambda: all(first_steps))
        watcher.steer("resume")
        assert flight_rl.fly(tmp_path / "short.yaml", "pid").trajectory_sha256 in finish(flight)
