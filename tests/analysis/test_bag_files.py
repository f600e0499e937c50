"""Bags without ROS: what we write, what `ros2 bag record` writes, and what is left after a crash."""

import json
import random
import resource
import shutil

import numpy as np
import pytest
from rosbags.highlevel import AnyReader
from rosbags.rosbag2 import Reader, StoragePlugin, Writer
from typer.testing import CliRunner

import flight_rl
from flight_rl.airframe import default_airframe
from flight_rl.analysis.bag_reader import Bag
from flight_rl.analysis.replay import replay
from flight_rl.cli.app import app
from flight_rl.control.interface import STATES
from flight_rl.errors import FlightRlError, InputError
from flight_rl.flight.loop import Flight
from flight_rl.recording import bag_writer, messages
from flight_rl.recording.bag_types import typestore
from flight_rl.recording.cdr import tick_of

STEPS = 150
SCENARIO = flight_rl.Scenario(
    name="dropout",
    duration_s=STEPS / 100,
    sensor_noise=True,
    faults=[
        {"kind": "sensor_dropout", "sensor": "q", "at_s": 0.5, "probability": 0.3},
        {"kind": "inverted", "surface": "rudder", "at_s": 1},
    ],
)
WALL_CLOCK_NS = 1_800_000_000 * 10**9


def fly(path, controller="paper-hybrid"):
    flight, samples = Flight(SCENARIO, flight_rl.load_controller(controller), seed=4), []
    with bag_writer.record(path, flight, controller) as recorder:
        recorder.conclude(flight.run([recorder, samples.append]))
    # After the first step, a bag holds the sensors' health only while one is blamed.
    return [
        s if not s.step or any(s.sensor_health or ()) else s._replace(sensor_health=None) for s in samples
    ]


@pytest.fixture(scope="module")
def flown(tmp_path_factory):
    path = tmp_path_factory.mktemp("flown") / "bag"
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(bag_writer, "FLUSH_INTERVAL_S", 0.0)
        return path, fly(path)


def received(path):
    """Name, type and bytes of each message, with the topics out of step as they are on a real subscriber."""
    lag = random.Random(0)
    with Reader(path) as reader:
        lags = {connection.topic: lag.uniform(0, 5) for connection in reader.connections}
        found = [(connection.topic, connection.msgtype, data) for connection, _, data in reader.messages()]
    return sorted(found, key=lambda message: tick_of(message[2]) + lags[message[0]])


def record(path, found, plugin=StoragePlugin.MCAP):
    """A bag with wall-clock stamps and a foreign topic."""
    chatter = bytes(
        typestore().serialize_cdr(typestore().types["std_msgs/msg/String"]("hi"), "std_msgs/msg/String")
    )
    writer, connections = Writer(path, version=9, storage_plugin=plugin), {}
    with writer:
        for index, (name, kind, data) in enumerate(
            [("/other/state", "std_msgs/msg/String", chatter), *found]
        ):
            if name not in connections:
                connections[name] = writer.add_connection(name, kind, typestore=typestore())
            writer.write(connections[name], WALL_CLOCK_NS + 1000 * index, data)
    return path


def assert_holds(path, samples, **options):
    with Bag(path, **options) as bag:
        np.testing.assert_equal(list(bag.samples()), samples)
        return bag.notes


def test_our_bag_gives_back_the_flight(flown):
    path, samples = flown
    assert any(sample.learner for sample in samples)
    for way_in in (path, path.parent, path / "bag_0.mcap"):
        assert assert_holds(way_in, samples) == []
    with Bag(path) as bag:
        weights = flight_rl.load_controller("paper-hybrid").weights_sha256
        assert bag.info == (
            SCENARIO,
            4,
            "paper-hybrid",
            "paper-hybrid",
            weights,
            flight_rl.__version__,
            "",
            default_airframe(),
            False,
        )


def test_any_reader_decodes_it_from_the_embedded_types(flown):
    path, samples = flown
    last = {}
    with AnyReader([path]) as reader:
        assert reader.topics["/state"].msgcount == reader.topics["/clock"].msgcount == STEPS
        for connection, nanoseconds, data in reader.messages():
            last[connection.topic] = message = reader.deserialize(data, connection.msgtype)
            stamp = message.clock if connection.topic == "/clock" else message.header.stamp
            assert (
                nanoseconds
                == stamp.sec * 10**9 + stamp.nanosec
                == getattr(message, "step", nanoseconds / 1e7) * 1e7
            )
    assert [getattr(last["/state"], name) for name in STATES] == samples[-1].state.tolist()
    assert (
        last["/actuator_input"].rudder == -last["/command"].rudder and last["/actuator_input"].rudder_failed
    )
    learner = samples[last["/learner"].step].learner
    assert last["/learner"].g_q_elevator == learner.input_matrix[1, 0] < 0
    assert last["/learner"].f_roll_p == learner.state_matrix[5, 0]


def test_a_foreign_bag_reads_and_replays_the_same(flown, tmp_path):
    path = record(tmp_path / "bag", received(flown[0]))
    assert assert_holds(path, flown[1]) == []
    with Bag(path) as bag:
        assert replay(bag).max_command_difference == 0


def test_split_files_are_read_in_order(flown, tmp_path):
    found, folder = received(flown[0]), tmp_path / "split"
    folder.mkdir()
    for number, first in enumerate(range(0, len(found), 90)):
        part = record(tmp_path / f"split_{number}", found[first : first + 90], StoragePlugin.SQLITE3)
        shutil.move(part / f"{part.name}.db3", folder)
    assert number > 10
    assert assert_holds(folder, flown[1]) == []


def test_a_bag_started_in_mid_flight_says_what_it_cannot_do(flown, tmp_path):
    path = record(tmp_path / "late", received(flown[0])[400:])
    with Bag(path) as bag:
        first = next(bag.samples()).step
        with pytest.raises(InputError, match=r"/flight.*--controller"):
            replay(bag)
        result = replay(bag, "paper-hybrid")
    assert "mid-flight" in assert_holds(path, flown[1][first:])[0]
    assert result.max_command_difference > 0 and any("missed steps" in note for note in result.notes)


def test_lost_messages_are_counted(flown, tmp_path):
    found = [m for m in received(flown[0]) if not (m[0] == "/reading" and tick_of(m[2]) in (7, 8))]
    notes = assert_holds(record(tmp_path / "lossy", found), flown[1][:7] + flown[1][9:])
    assert notes == ["2 steps are missing from the bag"]


def test_a_missing_topic_is_named(flown, tmp_path):
    path = record(tmp_path / "partial", [m for m in received(flown[0]) if m[0] != "/reading"])
    for use in (lambda bag: next(bag.samples()), replay):
        with Bag(path) as bag, pytest.raises(InputError, match="no messages on /reading"):
            use(bag)


def test_two_flights_in_one_bag_never_mix(flown, tmp_path):
    other = fly(tmp_path / "other", "pid")
    moved = [(f"/jet{name}", kind, data) for name, kind, data in received(tmp_path / "other")]
    both = record(tmp_path / "both", received(flown[0]) + moved)
    with pytest.raises(InputError, match="/, /jet; choose one with --namespace"):
        Bag(both)
    assert_holds(both, flown[1], namespace="/")
    assert_holds(both, other, namespace="jet")
    in_turn = record(tmp_path / "in turn", received(flown[0]) + received(tmp_path / "other"))
    assert "another flight" in assert_holds(in_turn, flown[1])[0]


def test_a_file_cut_anywhere_gives_its_whole_steps(flown, tmp_path):
    content, counts = (flown[0] / "bag_0.mcap").read_bytes(), []
    for size in np.linspace(16_000, len(content) - 1, 12).astype(int):
        (tmp_path / "cut.mcap").write_bytes(content[:size])
        with Bag(tmp_path) as bag:
            samples = list(bag.samples())
            assert "not closed" in bag.notes[0]
        np.testing.assert_equal(samples, flown[1][: len(samples)])
        counts.append(len(samples))
    assert counts == sorted(counts) and counts[0] > 0 and counts[-1] == STEPS


@pytest.mark.parametrize(
    "name", ["empty.mcap", "text.mcap", "text.db3", "start.mcap", "holed.mcap", "notes.txt", "."]
)
def test_what_is_not_a_bag_is_bad_input(name, flown, tmp_path):
    whole = (flown[0] / "bag_0.mcap").read_bytes()
    contents = {
        "empty.mcap": b"",
        "start.mcap": whole[:20],
        "holed.mcap": whole[:5000] + bytes(9000) + whole[14_000:],
    }
    if name != ".":
        (tmp_path / name).write_bytes(contents.get(name, b"some words\n" * 20))
    with pytest.raises(InputError, match=tmp_path.name), Bag(tmp_path / name) as bag:
        list(bag.samples())


def test_a_newer_format_is_refused(flown, tmp_path):
    found = received(flown[0])
    index = next(i for i, message in enumerate(found) if message[0] == "/flight")
    newer = messages.FLIGHT.codec.fields(found[index][2])._replace(format_version=3)
    found[index] = (*found[index][:2], messages.FLIGHT.codec.encode(*newer))
    with pytest.raises(InputError, match=r"format_version.*upgrade"):
        Bag(record(tmp_path / "newer", found))


def test_a_bag_is_never_overwritten_and_an_unwritable_place_is_named(flown):
    with pytest.raises(InputError, match="never overwritten"):
        fly(flown[0], "pid")
    with pytest.raises(FlightRlError, match=r"cannot write the bag.*Not a directory"):
        fly(flown[0] / "metadata.yaml" / "bag", "pid")


def test_a_full_disk_leaves_whole_chunks(flown, tmp_path, monkeypatch):
    monkeypatch.setattr(bag_writer, "FLUSH_INTERVAL_S", 0.0)
    flight_rl.load_controller("paper-hybrid")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, limits[1]))
    try:
        with pytest.raises(FlightRlError, match="cannot write the bag"):
            fly(tmp_path / "bag")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert 45_000 < (tmp_path / "bag" / "bag_0.mcap").stat().st_size < 50_000
    with Bag(tmp_path / "bag") as bag:
        samples = list(bag.samples())
        assert bag.result is None and len(samples) > 10
    np.testing.assert_equal(samples, flown[1][: len(samples)])


def test_the_replay_command(flown):
    def run(*arguments):
        result = CliRunner().invoke(
            app, ["replay", str(flown[0]), "--graph", "none", *arguments], catch_exceptions=False
        )
        return result.stdout

    same = json.loads(run("--json"))
    assert (same["steps"], same["max_command_difference"], same["notes"]) == (STEPS, 0, [])
    pilot, largest = flight_rl.load_controller("pid"), 0.0
    for sample in flown[1]:
        command = pilot.step(sample.reading, sample.reference._replace(pitch=None))
        largest = max(largest, np.abs(command - sample.actuation.command).max())
    assert json.loads(run("--json", "--controller", "pid"))["max_command_difference"] == largest > 0
    assert "differ from the recorded ones" in run("--controller", "pid")
