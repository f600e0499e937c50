"""Writing a flight as a standard rosbag2: MCAP, types embedded, stamped in simulated time."""

import json
import os
import time
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import yaml

from flight_rl.control.spec import ControllerSpec
from flight_rl.errors import FlightRlError, InputError
from flight_rl.flight.loop import Flight, Sample
from flight_rl.flight.score import Result
from flight_rl.outputs import write_atomically
from flight_rl.recording import messages
from flight_rl.recording.bag_steps import HeldSteps
from flight_rl.recording.bag_storage import METADATA_FILE
from flight_rl.recording.bag_types import describe, typestore
from flight_rl.recording.batches import Integers
from flight_rl.recording.cdr import TICK_NS, encode_clock
from flight_rl.recording.flight_log import FlightInfo
from flight_rl.recording.mcap_writer import McapWriter
from flight_rl.recording.messages import Topic

FLUSH_INTERVAL_S = 0.4
"""Wall time for which a message may be held in memory, and so lost if the process is killed."""

_ROSBAG2_VERSION = 9  # Jazzy's
_CHUNK_STEPS = 1000
_CHUNK_MESSAGES = 10_000


class BagWriter:
    """A new bag, with each topic under the full name given for it."""

    def __init__(self, path: Path, names: Mapping[Topic, str]) -> None:
        if os.path.lexists(path):
            raise InputError(f"{path} exists already, and a bag is never overwritten; choose a new folder")
        self.path = path
        self._names = names
        self._file_name = f"{path.name}_0.mcap"  # the name that `ros2 bag reindex` looks for
        self._channels: dict[Topic, int] = {}
        self._descriptions: dict[Topic, dict[str, Any]] = {}
        self._flush_at = 0.0
        typestore()  # slow to load, so do it before the flight
        with self._writing():
            path.mkdir(parents=True)
            self._file = McapWriter(path / self._file_name)

    def write(self, topic: Topic, tick: int, data: bytes) -> None:
        """Add one message, unless an error has ended the bag."""
        if not self._file.closed:
            self._file.add(self._channels.get(topic) or self._add_channel(topic), tick * TICK_NS, data)

    def write_many(self, topic: Topic, ticks: Integers, data: bytes) -> None:
        """Add a message for each tick, from messages of one size that stand end to end."""
        if not self._file.closed:
            self._file.add_many(self._channels.get(topic) or self._add_channel(topic), ticks * TICK_NS, data)

    def write_step(self, tick: int, step: Mapping[Topic, bytes]) -> None:
        """Add a step's messages, and the clock's."""
        self.write(messages.CLOCK, tick, encode_clock(tick))
        for topic, data in step.items():
            self.write(topic, tick, data)
        self.flush_if_due()

    def flush_if_due(self) -> None:
        """Flush every FLUSH_INTERVAL_S, or sooner if much is waiting."""
        if self._file.waiting and (
            time.monotonic() >= self._flush_at or self._file.waiting > _CHUNK_MESSAGES
        ):
            self.flush()

    def flush(self) -> None:
        """Hand what has been written to the operating system."""
        self._flush_at = time.monotonic() + FLUSH_INTERVAL_S
        if not self._file.closed:
            with self._writing():
                self._file.write_chunk()

    def close(self) -> None:
        """Write the summary and metadata.yaml, unless an error has ended the bag already."""
        if self._file.closed:
            return
        self.flush()
        metadata = self._metadata()
        with self._writing():
            self._file.close("rosbag2", {"serialized_metadata": _as_yaml(metadata)})
            text = _as_yaml({"rosbag2_bagfile_information": metadata})
            write_atomically(self.path / METADATA_FILE, text.encode())

    def _add_channel(self, topic: Topic) -> int:
        """Declare a topic with its first message, so that a bag lists only those that it holds."""
        definition, type_hash = describe(topic.type)
        profiles = [_offered_qos(topic)]
        self._descriptions[topic] = {
            "name": self._names[topic],
            "type": topic.type,
            "serialization_format": "cdr",
            "offered_qos_profiles": profiles,
            "type_description_hash": type_hash,
        }
        metadata = {"offered_qos_profiles": _as_yaml(profiles), "topic_type_hash": type_hash}
        with self._writing():
            self._channels[topic] = self._file.add_channel(
                self._names[topic], topic.type, definition, metadata
            )
        return self._channels[topic]

    def _metadata(self) -> dict[str, Any]:
        first, last = self._file.span or (0, 0)

        def extent() -> dict[str, Any]:
            return {
                "starting_time": {"nanoseconds_since_epoch": first},
                "duration": {"nanoseconds": last - first},
                "message_count": self._file.counts.total(),
            }

        return {
            "version": _ROSBAG2_VERSION,
            "storage_identifier": "mcap",
            **extent(),
            "topics_with_message_count": [
                {"topic_metadata": self._descriptions[topic], "message_count": self._file.counts[channel]}
                for topic, channel in self._channels.items()
            ],
            "compression_format": "",
            "compression_mode": "",
            "relative_file_paths": [self._file_name],
            "files": [{"path": self._file_name, **extent()}],
            "custom_data": None,
            "ros_distro": "",
        }

    @contextmanager
    def _writing(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise FlightRlError(f"cannot write the bag {self.path}: {error.strerror}") from None


def _as_yaml(data: object) -> str:
    return yaml.dump(data, Dumper=yaml.CSafeDumper, sort_keys=False)


def _offered_qos(topic: Topic) -> dict[str, Any]:
    """What `ros2 bag play` will publish with."""
    never = {"sec": 9223372036, "nsec": 854775807}
    return {
        "history": "keep_last",
        "depth": topic.depth,
        "reliability": "reliable",
        "durability": "transient_local" if topic.latched else "volatile",
        "deadline": dict(never),
        "lifespan": dict(never),
        "liveliness": "automatic",
        "liveliness_lease_duration": dict(never),
        "avoid_ros_namespace_conventions": False,
    }


class Recorder:
    """An observer for `Flight.run` that writes the messages which the graph would have sent."""

    def __init__(self, writer: BagWriter, flight: Flight) -> None:
        self._writer = writer
        self._simulator = flight.simulator
        self._held = HeldSteps()
        self._flush_at = 0.0

    def __call__(self, sample: Sample) -> None:
        self._held.add(sample, self._simulator.reference)
        if not sample.step % _CHUNK_STEPS or time.monotonic() >= self._flush_at:
            self.flush()

    def flush(self) -> None:
        """Write the steps that are held."""
        for ticks, steps in self._held.take():
            for topic, data in steps.items():
                self._writer.write_many(topic, ticks, data)
        self._writer.flush()
        self._flush_at = time.monotonic() + FLUSH_INTERVAL_S

    def conclude(self, result: Result) -> None:
        """Store the flight's result, as the simulator node's last status."""
        self.flush()
        step = max(result.steps - 1, 0)
        status = {"step": step, "phase": "ended", "result": json.dumps(result.as_dict())}
        self._writer.write(messages.STATUS, step, messages.STATUS.codec.encode_fields(step, status))


@contextmanager
def record(path: Path, flight: Flight, source: ControllerSpec | str | Path) -> Iterator[Recorder]:
    """Record a flight to a new bag. `source` is what the controller was loaded from."""
    simulator, controller = flight.simulator, flight.controller
    info = FlightInfo(
        simulator.scenario,
        simulator.seed,
        (source if isinstance(source, ControllerSpec) else ControllerSpec.parse(source)).source,
        controller.name,
        controller.weights_sha256,
        source_sha256=controller.source_sha256,
        airframe=simulator.airframe,
        senses=controller.senses,
    )
    writer = BagWriter(path, {topic: f"/{topic.name}" for topic in messages.TOPICS})
    recorder = Recorder(writer, flight)
    try:
        writer.write(messages.FLIGHT, 0, messages.FLIGHT.codec.encode_fields(0, info.message_fields()))
        yield recorder
    finally:
        with closing(writer):
            recorder.flush()
