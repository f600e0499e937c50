"""Following a flight without holding it up: the topics are polled, and what a viewer misses is dropped."""

import math
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress, islice
from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from flight_rl.control.interface import STATES, LearnerStatus, Reference
from flight_rl.flight.faults import Fault, FaultSchedule
from flight_rl.recording import messages
from flight_rl.recording.cdr import tick_of
from flight_rl.recording.flight_log import FlightInfo, Intervention
from flight_rl.recording.messages import (
    FLIGHT,
    GUIDANCE,
    INTERVENTION,
    LEARNER,
    REFERENCE,
    SENSOR_HEALTH,
    STATE,
    Topic,
)
from flight_rl.ros.nodes.base import FlightNode, message_class

_LOG_DEPTH = 1000  # messages between two polls
_COMPANION_LIFE_TICKS = 10  # Guidance and SensorHealth come in each step in which they hold.


@dataclass(frozen=True)
class Snapshot:
    """One state of a flight, with the newest message of each other topic by then."""

    state: Any  # the fields of an AircraftState
    newest: dict[Topic, bytes]
    faults: tuple[Fault, ...]
    restarted: bool  # whether the flight began anew since the snapshot before

    def fields(self, topic: Topic) -> Any:
        """A topic's message as a named tuple, or None if none has come."""
        return topic.codec.fields(self.newest[topic]) if topic in self.newest else None

    @cached_property
    def reference(self) -> Reference:
        """What is to be tracked."""
        return messages.decode_reference(self.newest[REFERENCE], self._companion(GUIDANCE))[1]

    @property
    def learner(self) -> LearnerStatus | None:
        """None if the controller does not adapt."""
        return messages.decode_learner(self.newest[LEARNER]) if LEARNER in self.newest else None

    @property
    def blamed(self) -> list[str]:
        """The sensors that the controller distrusts."""
        return list(compress(STATES, messages.decode_sensor_health(self._companion(SENSOR_HEALTH)) or ()))

    @property
    def deflections(self) -> tuple[float, float, float]:
        """Of elevator, aileron and rudder, in rad."""
        return self.state.elevator, self.state.aileron, self.state.rudder

    @property
    def failed(self) -> set[str | None]:
        """The surfaces, engines and sensors that have a fault."""
        return {fault.target for fault in self.faults}

    def _companion(self, topic: Topic) -> bytes | None:
        data = self.newest.get(topic)
        return data if data and tick_of(data) >= self.state.tick - _COMPANION_LIFE_TICKS else None


class Sampler:
    """Subscriptions that no executor serves. Each poll gives up to `depth` of the newest steps."""

    def __init__(self, node: Any, topics: Sequence[Topic] = (), depth: int = 1) -> None:
        stepped = QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)
        logged = QoSProfile(depth=_LOG_DEPTH, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        self._others = (REFERENCE, GUIDANCE, LEARNER, SENSOR_HEALTH, *topics)
        self.subscriptions = {
            topic: node.create_subscription(
                message_class(topic), topic.name, lambda _: None, logged if topic.latched else stepped
            )
            for topic in (STATE, *self._others, FLIGHT, INTERVENTION)
        }
        self.info: FlightInfo | None = None
        self.latest: Snapshot | None = None
        self._source = node.resolve_topic_name(FLIGHT.name)
        self._newest: dict[Topic, bytes] = {}
        self._interventions: deque[Intervention] = deque()
        self._schedule: FaultSchedule | None = None

    def poll(self) -> list[Snapshot]:
        """The states that have come since the last poll, oldest first."""
        for message in self._take(FLIGHT):
            if self.info is None or message.controller != self.info.controller:
                self.info = FlightInfo.from_message(message, self._source)
        self._interventions.extend(
            Intervention.from_message(message)
            for message in self._take(INTERVENTION)
            if message.kind != "set_point"
        )
        states = self._take(STATE)
        if not states:
            return []
        waiting = {topic: deque(self._take(topic)) for topic in self._others}
        snapshots = []
        for data in states:
            state = STATE.codec.fields(data)
            until = math.inf if data is states[-1] else state.tick
            for topic, queue in waiting.items():
                while queue and tick_of(queue[0]) <= until:
                    self._newest[topic] = queue.popleft()
            if REFERENCE in self._newest:
                self.latest = self._snapshot(state)
                snapshots.append(self.latest)
        return snapshots

    def _take(self, topic: Topic) -> list[Any]:
        """The messages that wait, but no more than the queue's depth: a fast flight keeps adding to them."""
        subscription = self.subscriptions[topic]
        taken = iter(lambda: subscription.handle.take_message(subscription.msg_type, topic.raw), None)
        return [message for message, _ in islice(taken, subscription.qos_profile.depth)]

    def _snapshot(self, state: Any) -> Snapshot:
        # A reset restarts the steps while the ticks run on. A bag played in a loop takes both back.
        before = self.latest.state if self.latest else state
        looped = state.tick < before.tick
        restarted = looped or state.tick - state.step != before.tick - before.step
        if looped:
            self._schedule = None
        return Snapshot(state, dict(self._newest), self._faults_at(state), restarted)

    def _faults_at(self, state: Any) -> tuple[Fault, ...]:
        """Each intervention is applied once and forgotten, so past ones cost nothing."""
        if self.info is None:
            return ()
        if self._schedule is None:
            self._schedule = FaultSchedule(self.info.scenario.faults)
        while self._interventions and self._interventions[0].tick <= state.tick:
            intervention = self._interventions.popleft()
            if intervention.kind == "reset":
                self._schedule = FaultSchedule(self.info.scenario.faults)
            intervention.apply_to_faults(self._schedule)
        return self._schedule.active(state.step)


class SamplingNode(FlightNode):
    """A node that follows the flight through a Sampler."""

    def __init__(self, role: str, topics: Sequence[Topic] = (), depth: int = 1, **options: Any) -> None:
        super().__init__(role, **options)
        self.sampler = Sampler(self, topics, depth)

    @property
    def subscriptions(self) -> Iterator[Any]:
        """Those that the executor serves. Waking it for the sampler's at each step would slow the flight."""
        return (each for each in super().subscriptions if each not in self.sampler.subscriptions.values())
