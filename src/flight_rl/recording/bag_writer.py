"""Writing a flight as a standard rosbag2: MCAP, types embedded, stamped in simulated time."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, cast

from rosbags import interfaces
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer
from rosbags.rosbag2.storage_mcap import McapWriter

from flight_rl.errors import FlightRlError, InputError
from flight_rl.recording import messages
from flight_rl.recording.bag_types import serialize, typestore
from flight_rl.recording.cdr import TICK_NS, encode_clock
from flight_rl.recording.flight_log import FlightInfo, controller_source
from flight_rl.recording.messages import Topic

if TYPE_CHECKING:
    from flight_rl.flight.loop import Flight, Observer, Sample

FLUSH_INTERVAL_S = 0.4
"""Wall time for which a message may be held in memory, and so lost if the process is killed."""


class BagWriter:
    """A new bag, with each topic under the full name given for it."""

    def __init__(self, path: Path, names: Mapping[Topic, str]) -> None:
        if path.exists():
            raise InputError(f"{path} exists already, and a bag is never overwritten; choose a new folder")
        self.path = path
        self._writer = Writer(path, version=9, storage_plugin=StoragePlugin.MCAP)
        self._writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
        try:
            self._writer.open()
        except OSError as error:
            raise self._give_up(error) from None
        self._connections = {
            topic: self._writer.add_connection(
                name, topic.type, typestore=typestore(), offered_qos_profiles=[_offered_qos(topic)]
            )
            for topic, name in names.items()
        }
        self._flush_at = 0.0

    def write(self, topic: Topic, tick: int, data: bytes) -> None:
        """Add one message."""
        try:
            self._writer.write(self._connections[topic], tick * TICK_NS, data)
        except OSError as error:
            raise self._give_up(error) from None

    def write_step(self, tick: int, step: Mapping[Topic, bytes]) -> None:
        """Add a step's messages, and the clock's."""
        self.write(messages.CLOCK, tick, encode_clock(tick))
        for topic, data in step.items():
            self.write(topic, tick, data)
        self.flush_if_due()

    def flush_if_due(self) -> None:
        """Hand what has been written to the operating system, at most every FLUSH_INTERVAL_S."""
        now = time.monotonic()
        if now < self._flush_at:
            return
        storage = cast(McapWriter, self._writer.storage)
        try:
            if storage.chunk.msgs:
                self._flush_at = now + FLUSH_INTERVAL_S
                storage.close_chunk()
            storage.bio.flush()
        except OSError as error:
            raise self._give_up(error) from None

    def close(self) -> None:
        """Write the index and metadata.yaml."""
        try:
            if self._writer.storage is not None:
                self._writer.close()
        except OSError as error:
            raise self._give_up(error) from None

    def _give_up(self, error: OSError) -> FlightRlError:
        with suppress(OSError):
            self._writer.abort()
        return FlightRlError(f"cannot write the bag {self.path}: {error.strerror}")


def _offered_qos(topic: Topic) -> interfaces.Qos:
    """What `ros2 bag play` will publish with."""
    never = interfaces.QosTime(9223372036, 854775807)
    durability = interfaces.QosDurability
    return interfaces.Qos(
        history=interfaces.QosHistory.KEEP_LAST,
        depth=topic.depth,
        reliability=interfaces.QosReliability.RELIABLE,
        durability=durability.TRANSIENT_LOCAL if topic.latched else durability.VOLATILE,
        deadline=never,
        lifespan=never,
        liveliness=interfaces.QosLiveliness.AUTOMATIC,
        liveliness_lease_duration=never,
        avoid_ros_namespace_conventions=False,
    )


@contextmanager
def record(path: Path, flight: "Flight", source: str | Path) -> Iterator["Observer"]:
    """An observer for `flight.run` that records the messages which the graph would have sent.

    `source` is the name or path that the controller was loaded from.
    """
    simulator, controller = flight.simulator, flight.controller
    topics = (messages.CLOCK, *messages.STEP_TOPICS, messages.FLIGHT)
    writer = BagWriter(path, {topic: f"/{topic.name}" for topic in topics})

    def observe(sample: "Sample") -> None:
        step, learner = sample.step, sample.learner
        sent = {
            messages.STATE: messages.encode_state(step, simulator),
            messages.REFERENCE: messages.encode_reference(step, step, simulator.reference, 0),
            messages.READING: messages.encode_reading(step, step, sample.reading),
            messages.ATTITUDE_REFERENCE: messages.encode_reference(step, step, sample.reference, 0),
            messages.COMMAND: messages.encode_command(
                step, step, sample.actuation.command, learner is not None
            ),
            messages.ACTUATOR_INPUT: messages.encode_actuation(step, step, sample.actuation),
        }
        if learner is not None:
            sent[messages.LEARNER] = messages.encode_learner(step, step, learner)
        writer.write_step(step, sent)

    try:
        info = FlightInfo(
            simulator.scenario,
            simulator.seed,
            controller_source(source),
            controller.name,
            controller.weights_sha256,
        )
        writer.write(messages.FLIGHT, 0, serialize(messages.FLIGHT, 0, info.message_fields()))
        yield observe
    finally:
        writer.close()
