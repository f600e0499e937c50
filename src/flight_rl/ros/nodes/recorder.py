"""The recorder node: it puts the steps together, writes them to a bag, and hands them to observers."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from flight_rl_msgs.msg import FlightStatus
from rclpy.serialization import serialize_message

from flight_rl.flight.loop import Observer
from flight_rl.outputs import new_folder
from flight_rl.paths import typed_path
from flight_rl.recording import messages
from flight_rl.recording.bag_steps import to_sample
from flight_rl.recording.bag_writer import BagWriter
from flight_rl.recording.cdr import tick_of
from flight_rl.recording.messages import Topic
from flight_rl.ros.nodes.base import FlightNode
from flight_rl.ros.nodes.leader import RECORDER_LEAD
from flight_rl.ros.viewer_topics import VIEWER_TOPICS

_UNSTEPPED = (
    messages.HEARTBEAT,
    messages.SET_POINT,
    messages.AUTOPILOT,
    *(Topic(*entry) for entry in VIEWER_TOPICS.items()),
)
_FLUSH_CHECK_S = 0.1


class RecorderNode(FlightNode):
    """Records every topic of the graph. Its heartbeats tell the simulator how far it has got."""

    awaits_last_status = True

    def __init__(self, observers: Sequence[Observer] = (), writes: bool = True, **options: Any) -> None:
        super().__init__("recorder", **options)
        self._path = self.declare(
            "bag", "", "The bag's folder, which must not exist. Empty: a new one under runs/."
        )
        self._observers = observers
        self._writes = writes
        self._bag: BagWriter | None = None
        self._informed = False
        self._early_interventions: list[bytes] = []
        self.heartbeat.ready = True
        self._steps = self.listen_to_steps(messages.STEP_TOPICS, self._on_part)
        self.listen(messages.FLIGHT, self._on_flight)
        if writes:
            self.listen(messages.INTERVENTION, self._on_intervention, raw=True)
            for topic in _UNSTEPPED:
                self.listen(topic, partial(self._write, topic), raw=True)

    def awaited_tick(self) -> int:
        return self._steps.tick

    def on_status(self, status: FlightStatus) -> None:
        self._write(messages.STATUS, serialize_message(status))
        super().on_status(status)

    def leave(self, error: Exception | None) -> None:
        super().leave(error)
        if self._bag is not None:
            self._bag.close()

    def _on_flight(self, message: Any) -> None:
        """Begin once the controller has loaded, so that a flight which cannot start leaves no bag."""
        if self._informed or not message.controller:
            return
        self._informed = True
        if self._writes:
            path = typed_path(self._path) if self._path else new_folder(None, message.scenario_name) / "bag"
            names = {topic: self.resolve_topic_name(topic.name) for topic in (*messages.TOPICS, *_UNSTEPPED)}
            self._bag = BagWriter(path, names)
            self.every(_FLUSH_CHECK_S, self._bag.flush_if_due)
            self.report = f"Recorded to {path}"
            self._write(messages.FLIGHT, serialize_message(message))
            for data in self._early_interventions:
                self._on_intervention(data)

    def _on_intervention(self, data: bytes) -> None:
        if self._bag is None:
            self._early_interventions.append(data)
        else:
            self._bag.write(messages.INTERVENTION, tick_of(data), data)

    def _write(self, topic: Topic, data: bytes) -> None:
        if self._bag is not None:
            self._bag.write(topic, max(self._steps.tick - 1, 0), data)

    def _on_part(self, topic: Topic, data: bytes) -> None:
        # The first step is repeated until it has been recorded.
        if not (self._informed and self._steps.offer(topic, data)):
            return
        while step := self._steps.whole:
            tick = self._steps.tick
            self._steps.advance()
            if self._bag is not None:
                self._bag.write_step(tick, step)
            if self._observers:
                sample = to_sample(tick, step)
                for observe in self._observers:
                    observe(sample)
            if tick % (RECORDER_LEAD // 2) == 0:
                self.beat()
