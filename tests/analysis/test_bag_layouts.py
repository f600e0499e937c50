"""Every layout of a bag gives the same flight. The `mcap` package and rosbags write and check the files."""

import random
import shutil
import sqlite3
import tempfile
from contextlib import closing
from dataclasses import replace
from io import BytesIO

import numpy as np
import pytest
import zstandard
from mcap.reader import NonSeekingReader, SeekingReader
from mcap.records import MessageIndex
from mcap.writer import CompressionType, IndexType, Writer
from rosbags import rosbag2

from flight_rl import FlightRlError, InputError, Scenario, load_controller
from flight_rl.analysis.bag_reader import Bag
from flight_rl.flight.loop import Flight
from flight_rl.recording import bag_storage, bag_writer, mcap_reader
from flight_rl.recording.bag_types import typestore
from flight_rl.recording.bag_writer import record
from flight_rl.recording.cdr import tick_of

STEPS = 60
WALL_CLOCK_NS = 1_800_000_000 * 10**9
UNINDEXED = {"index_types": IndexType.NONE, "use_statistics": False, "use_summary_offsets": False}
NO_SUMMARY = UNINDEXED | {"repeat_channels": False, "repeat_schemas": False}


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    monkeypatch.setattr(mcap_reader, "BATCH_BYTES", 3000)
    monkeypatch.setattr(bag_storage, "_ROWS_PER_BATCH", 30)


def fly(path, steps=STEPS, seed=0):
    flight, samples = (
        Flight(Scenario(duration_s=steps / 100, sensor_noise=True), load_controller("pid"), seed),
        [],
    )
    with record(path, flight, "pid") as recorder:
        recorder.conclude(flight.run([recorder, samples.append]))
    with (path / f"{path.name}_0.mcap").open("rb") as file:
        read = NonSeekingReader(file, validate_crcs=True).iter_messages(log_time_order=False)
        return [(channel.topic, schema.name, message.data) for schema, channel, message in read], samples


@pytest.fixture(scope="module")
def flown(tmp_path_factory):
    path = tmp_path_factory.mktemp("flown") / "bag"
    return path, *fly(path)


def write_mcap(path, found, jitter_ns=0, **options):
    jitter = random.Random(0)
    with path.open("wb") as file:
        writer, channels = Writer(file, **{"chunk_size": 2000, "enable_data_crcs": True} | options), {}
        writer.start("ros2")
        for encoding in ("unknown", "", "jsonschema"):
            schema = writer.register_schema("other/msg/Thing", encoding, b"\xff") if encoding else 0
            writer.add_message(writer.register_channel(f"/{encoding}/state", "json", schema), 5, b"", 5)
        writer.add_attachment(0, 0, "note", "text/plain", b"hello")
        writer.add_metadata("note", {"a": "b"})
        for index, (name, kind, data) in enumerate(found):
            if name not in channels or index % 100 == 0:  # a topic may have several channels
                channels[name] = writer.register_channel(
                    name, "cdr", writer.register_schema(kind, "unknown", b"")
                )
            time = WALL_CLOCK_NS + 1000 * index + jitter.randint(0, jitter_ns)
            writer.add_message(channels[name], time, data, time)
        writer.finish()
    return path


def write_rosbag2(path, found, plugin, compression=rosbag2.CompressionMode.NONE):
    writer, connections = rosbag2.Writer(path, version=9, storage_plugin=plugin), {}
    writer.set_compression(compression, rosbag2.CompressionFormat.ZSTD)
    with writer:
        for index, (name, kind, data) in enumerate(found):
            if name not in connections:
                connections[name] = writer.add_connection(name, kind, typestore=typestore())
            writer.write(connections[name], WALL_CLOCK_NS + 1000 * index, data)
    return path


def numbers(samples):
    return [(s.step, *s.state, *s.reading, *s.reference, *s.actuation.surfaces, *s.motion) for s in samples]


def notes_on(path, samples):
    with Bag(path) as bag:
        assert numbers(bag.samples()) == numbers(samples)
        np.testing.assert_array_equal(bag.trace()["reading"], [sample.reading for sample in samples])
        return bag.notes


def test_our_indexes_and_checksums_satisfy_another_reader(flown):
    with (flown[0] / "bag_0.mcap").open("rb") as file:
        reader = SeekingReader(file, validate_crcs=True)
        assert reader.get_summary().statistics.message_count == len(flown[1])
        states = [message for *_, message in reader.iter_messages(["/state"])]
        assert [tick_of(message.data) for message in states] == list(range(STEPS))
        assert "relative_file_paths" in next(reader.iter_metadata()).metadata["serialized_metadata"]


@pytest.mark.parametrize(
    "options",
    [
        {"use_chunking": False},
        {"use_chunking": False} | NO_SUMMARY,
        {"index_types": IndexType.CHUNK},
        {"compression": CompressionType.LZ4} | UNINDEXED,
        {"compression": CompressionType.NONE, "enable_crcs": False} | NO_SUMMARY,
    ],
)
def test_any_mcap_layout_with_jittering_receive_times(options, flown, tmp_path):
    assert notes_on(write_mcap(tmp_path / "a.mcap", flown[1], 10**9, **options), flown[2]) == []


def test_indexes_spare_the_walk_through_the_records_and_wrong_ones_are_ignored(flown, tmp_path, monkeypatch):
    monkeypatch.setattr(bag_writer, "_CHUNK_STEPS", 10)
    fly(tmp_path / "bag")
    walks, find_edges = [], mcap_reader._find_edges
    monkeypatch.setattr(mcap_reader, "_find_edges", lambda records: walks.append(1) or find_edges(records))
    content = (tmp_path / "bag/bag_0.mcap").read_bytes()
    batches = list(mcap_reader.McapReader(BytesIO(content)).batches())
    assert 0 < len(walks) < len(batches) / 2

    add = MessageIndex.write
    monkeypatch.setattr(
        MessageIndex,
        "write",
        lambda own, to: add(replace(own, records=[(t, at + 1) for t, at in own.records]), to),
    )
    assert notes_on(write_mcap(tmp_path / "wrong.mcap", flown[1]), flown[2]) == []


ORDERS = {
    "one late": lambda found: sorted(found, key=lambda m: tick_of(m[2]) + 1.5 * (tick_of(m[2]) == 20)),
    "first step last": lambda found: sorted(found, key=lambda m: tick_of(m[2]) == 0),
    "one early": lambda found: sorted(found, key=lambda m: tick_of(m[2]) != 50),
    "topic by topic": lambda found: sorted(found, key=lambda m: m[0]),
    "halves swapped": lambda found: sorted(found, key=lambda m: tick_of(m[2]) < 30),
    "backwards": lambda found: found[::-1],
    "shuffled": lambda found: random.Random(1).sample(found, len(found)),
    "each twice": lambda found: [message for message in found for _ in range(2)],
    "first step repeated": lambda found: [m for m in found if tick_of(m[2]) == 0] * 9 + found,
}


@pytest.mark.parametrize("order", ORDERS)
def test_the_order_of_reception_makes_no_difference(order, flown, tmp_path):
    assert notes_on(write_mcap(tmp_path / "a.mcap", ORDERS[order](flown[1])), flown[2]) == []


@pytest.mark.parametrize("plugin", rosbag2.StoragePlugin)
@pytest.mark.parametrize("compression", ["NONE", "FILE", "MESSAGE"])
def test_a_folder_or_its_file_with_or_without_metadata(plugin, compression, flown, tmp_path):
    folder = write_rosbag2(tmp_path / "a", flown[1], plugin, rosbag2.CompressionMode[compression])
    folder = folder.rename(tmp_path / "50% é #1?")
    [file] = folder.glob("a.*")
    (folder / f"._{file.name}").write_bytes(b"left by macOS")
    for way_in in (folder, file, folder / "metadata.yaml"):
        assert notes_on(way_in, flown[2]) == []
    (folder / "metadata.yaml").unlink()
    assert notes_on(folder, flown[2]) == []


def test_split_files_of_which_one_is_gone_or_being_compressed(flown, tmp_path):
    parts = [[m for m in flown[1] if tick_of(m[2]) // 5 == number] for number in range(STEPS // 5)]
    files = [write_mcap(tmp_path / f"a_{number}.mcap", part) for number, part in enumerate(parts)]
    listed = ", ".join(file.name for file in files)
    (tmp_path / "metadata.yaml").write_text(
        f"rosbag2_bagfile_information: {{relative_file_paths: [{listed}]}}"
    )
    (tmp_path / "a_3.mcap.zstd").write_bytes(zstandard.compress(files[3].read_bytes())[:100])
    assert notes_on(tmp_path, flown[2]) == []
    assert "give its folder" in notes_on(files[0], flown[2][:5])[0]
    files[-1].unlink()
    assert notes_on(tmp_path, flown[2][:-5]) == ["the bag lacks its files a_11.mcap"]


def test_a_killed_database_is_read_with_its_write_ahead_log(flown, tmp_path):
    file = write_rosbag2(tmp_path / "a", flown[1], rosbag2.StoragePlugin.SQLITE3) / "a.db3"
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        rows = database.execute("SELECT * FROM messages").fetchall()
        database.executescript("DELETE FROM messages; PRAGMA journal_mode = WAL; BEGIN")
        database.executemany("INSERT INTO messages VALUES (?, ?, ?, ?)", rows)
        database.execute("COMMIT")
        killed = shutil.copytree(file.parent, tmp_path / "killed")
    assert notes_on(killed, flown[2]) == []


@pytest.mark.parametrize(("first", "second"), [((0, 60), (0, 30)), ((0, 20), (2, 90)), ((40, 60), (0, 30))])
def test_a_second_flight_is_never_mixed_in(first, second, flown, tmp_path):
    def part(found, start, end):
        return [message for message in found if start <= tick_of(message[2]) < end]

    other, _ = fly(tmp_path / "other", 90, seed=1)
    path = write_mcap(tmp_path / "a.mcap", part(flown[1], *first) + part(other, *second))
    assert "another flight" in notes_on(path, flown[2][slice(*first)])[0]


@pytest.mark.parametrize("ours", [True, False])
def test_a_flipped_bit_is_refused_or_harmless(ours, flown, tmp_path):
    file = flown[0] / "bag_0.mcap" if ours else write_mcap(tmp_path / "a.mcap", flown[1], use_chunking=False)
    whole, refused = file.read_bytes(), 0
    for bit in random.Random(0).sample(range(8 * len(whole)), 100):
        flipped = bytearray(whole)
        flipped[bit // 8] ^= 1 << bit % 8
        (tmp_path / "flipped.mcap").write_bytes(flipped)
        try:
            assert notes_on(tmp_path / "flipped.mcap", flown[2]) == []
        except InputError as error:
            refused += "damaged" in str(error)
    assert refused > 90


def test_an_unusable_temporary_folder_is_not_blamed_on_the_bag(flown, tmp_path, monkeypatch):
    packed = write_rosbag2(
        tmp_path / "a", flown[1], rosbag2.StoragePlugin.SQLITE3, rosbag2.CompressionMode.FILE
    )
    (tmp_path / "killed.mcap").write_bytes((flown[0] / "bag_0.mcap").read_bytes()[:-100])
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "absent"))
    assert "not closed" in notes_on(tmp_path / "killed.mcap", flown[2])[0]
    with pytest.raises(FlightRlError, match=r"temporary folder.*TMPDIR") as raised:
        Bag(packed)
    assert raised.value.exit_status == 1
