"""What the four nodes share that a step passes through on its way back to the simulator."""

from abc import abstractmethod
from typing import Any

from flight_rl.control.interface import Reference
from flight_rl.errors import FlightRlError
from flight_rl.recording import messages
from flight_rl.recording.cdr import tick_of
from flight_rl.recording.flight_log import FlightInfo, Intervention, InterventionQueue
from flight_rl.recording.messages import GUIDANCE, REFERENCE, Step, Topic
from flight_rl.ros.namespaces import WHOLE_FLIGHT
from flight_rl.ros.nodes.base import FlightNode
from flight_rl.ros.roles import LEADER_ROLES

_IDLE_REPORT_S = 2.0


class StageNode(FlightNode):
    """Answers a step once it has the reference, the interventions that this counts, and the other inputs.

    The first input is the one from the node before it.
    """

    def __init__(self, role: str, inputs: tuple[Topic, ...], output: Topic, **options: Any) -> None:
        super().__init__(role, **options)
        self.info: FlightInfo
        self._upstream = inputs[0]
        self._outputs = self.advertise_steps([output])
        self._answer: Step = {}
        self._interventions = InterventionQueue()
        self._reported = (0, "")
        self.listen(messages.INTERVENTION, self._on_intervention)
        self.listen(messages.FLIGHT, self._on_flight)
        self._inputs = self.listen_to_steps((REFERENCE, *inputs), self._receive)
        if not self.pid_of(WHOLE_FLIGHT):
            self.every(_IDLE_REPORT_S, self._report_idleness)

    @property
    def tick(self) -> int:
        """That of the step to be answered next."""
        return self._inputs.tick

    def load(self) -> None:
        """Do the slow part of setting up for `self.info`."""

    @abstractmethod
    def restart(self) -> None:
        """Be as at the start of a flight."""

    def intervene(self, intervention: Intervention) -> None:
        """Carry out an intervention, if it concerns this stage."""

    def also_awaited(self) -> str:
        """What the next step needs besides its own messages; empty if nothing."""
        return ""

    @abstractmethod
    def answer(self, step: int, reference: Reference, interventions: int, inputs: Step) -> Step:
        """The stage's messages for a step."""

    def awaited_tick(self) -> int:
        return self.tick

    def work(self) -> None:
        """Answer every step that can be answered."""
        while self.heartbeat.ready and (inputs := self._inputs.whole) and not self.also_awaited():
            step, reference, count = messages.decode_reference(inputs[REFERENCE], inputs.get(GUIDANCE))
            if count > self._interventions.received:
                return
            if step == 0:
                self.restart()
            for intervention in self._interventions.due(count):
                self.intervene(intervention)
            self._answer = self.answer(step, reference, count, inputs)
            self._publish_answer()
            self._inputs.advance()

    def refusal(self, topic: Topic, step: int, problem: str) -> FlightRlError:
        """The error for an input that cannot be flown."""
        return FlightRlError(
            f"the message on {self.resolve_topic_name(topic.name)} for step {step} {problem} "
            f"(published by: {', '.join(self.publishers_of(topic))})"
        )

    def _publish_answer(self) -> None:
        for topic, data in self._answer.items():
            self._outputs[topic].publish(data)

    def _on_flight(self, message: Any) -> None:
        """It comes first without the controller's name, and again once that has loaded."""
        if self.heartbeat.ready and self.info.controller:
            return
        self.info = FlightInfo.from_message(message, self.resolve_topic_name(messages.FLIGHT.name))
        if not self.heartbeat.ready:
            self.load()
            self.restart()
            self.heartbeat.ready = True
        self.work()
        self.beat()

    def _on_intervention(self, message: Any) -> None:
        self._interventions.add(Intervention.from_message(message))
        self.work()

    def _receive(self, topic: Topic, data: bytes) -> None:
        if self._inputs.offer(topic, data):
            if self._inputs.whole:
                self.work()
            if self.tick == 1:
                self.beat()
        elif self.tick == 1 and topic is self._upstream and tick_of(data) == 0:
            self._publish_answer()  # for a subscriber that was not yet connected

    def _report_idleness(self) -> None:
        """A simulator or player says itself whom it waits for. `ros2 bag play` does not."""
        tick, reported = self._reported
        if tick != self.tick or set(LEADER_ROLES) & set(self.publishers_of(messages.STATUS)):
            self._reported = (self.tick, "")
        elif (awaited := self._awaited()) != reported:
            self._reported = (tick, awaited)
            self.get_logger().info(f"waiting for {awaited}")

    def _awaited(self) -> str:
        if not self.heartbeat.ready:
            return f"a message on {self.resolve_topic_name(messages.FLIGHT.name)}, which sets this node up"
        intervention = f"intervention {self._interventions.received + 1} on "
        return (
            self._inputs.awaited()
            or self.also_awaited()
            or intervention + self.resolve_topic_name(messages.INTERVENTION.name)
        )
