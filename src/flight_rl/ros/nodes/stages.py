"""The four nodes that a step passes through on its way back to the simulator. Each wraps one stage."""

import math
from abc import abstractmethod
from functools import partial
from typing import Any

import numpy as np

from flight_rl.control.interface import SURFACES, Controller, Reference
from flight_rl.control.registry import load_controller
from flight_rl.errors import FlightRlError
from flight_rl.flight.injector import FaultInjector
from flight_rl.flight.loop import STATUS_INTERVAL
from flight_rl.flight.sensors import Sensors
from flight_rl.recording import messages
from flight_rl.recording.cdr import tick_of
from flight_rl.recording.flight_log import (
    FlightInfo,
    Intervention,
    InterventionQueue,
    supported_interventions,
)
from flight_rl.recording.messages import Topic
from flight_rl.ros.lockstep.inbox import Inbox
from flight_rl.ros.nodes.base import FlightNode


class StageNode(FlightNode):
    """Answers a step once it has the reference, the interventions that this counts, and the other inputs."""

    def __init__(self, role: str, inputs: tuple[Topic, ...], output: Topic, **options: Any) -> None:
        super().__init__(role, **options)
        self.tick = 0
        self.info: FlightInfo
        self.inboxes = [Inbox(t, self.resolve_topic_name(t.name)) for t in (messages.REFERENCE, *inputs)]
        self._output = self.advertise(output)
        self._answer = b""
        self._interventions = InterventionQueue()
        for topic, inbox in zip((messages.REFERENCE, *inputs), self.inboxes, strict=True):
            self.listen(topic, partial(self._receive, inbox))
        self.listen(messages.INTERVENTION, self._on_intervention)
        self.listen(messages.FLIGHT, self._on_flight)

    def load(self) -> None:
        """Do the slow part of setting up for `self.info`."""

    @abstractmethod
    def restart(self) -> None:
        """Be as at the start of a flight."""

    def intervene(self, intervention: Intervention) -> None:
        """Carry out an intervention, if it concerns this stage."""

    @abstractmethod
    def answer(self, step: int, reference: Reference, interventions: int, *inputs: bytes) -> bytes:
        """The stage's message for a step."""

    def repeat(self) -> None:
        """Publish the first step's answer again, for a subscriber that was not yet connected."""
        self._output.publish(self._answer)

    def awaited_tick(self) -> int:
        """0 until something has come on every input, which shows that all are connected."""
        return self.tick if all(inbox.next_tick for inbox in self.inboxes) else 0

    def _on_flight(self, message: Any) -> None:
        if not self.heartbeat.ready:
            self.info = FlightInfo.from_message(message, self.resolve_topic_name(messages.FLIGHT.name))
            self.load()
            self.restart()
            self.heartbeat.ready = True
            self.beat()

    def _on_intervention(self, message: Any) -> None:
        self._interventions.add(Intervention.from_message(message))
        self._work()

    def _receive(self, inbox: Inbox, data: bytes) -> None:
        if inbox.offer(data):
            self._work()
            if self.tick == 1:
                self.beat()
        elif self.tick == 1 and inbox is self.inboxes[1] and tick_of(data) == 0:
            self.repeat()

    def _work(self) -> None:
        inboxes = self.inboxes
        while all(inboxes) and self.heartbeat.ready:
            step, reference, count = messages.decode_reference(inboxes[0][0])
            if count > self._interventions.received:
                return
            if step == 0:
                self.restart()
            for intervention in self._interventions.due(count):
                self.intervene(intervention)
            _, *inputs = map(Inbox.popleft, inboxes)
            self._answer = self.answer(step, reference, count, *inputs)
            self._output.publish(self._answer)
            self.tick += 1

    def refusal(self, topic: Topic, step: int, problem: str) -> FlightRlError:
        """The error for an input that cannot be flown."""
        return FlightRlError(
            f"the message on {self.resolve_topic_name(topic.name)} for step {step} {problem} "
            f"(published by: {', '.join(self.publishers_of(topic))})"
        )


class SensorsNode(StageNode):
    """state -> reading."""

    def __init__(self, **options: Any) -> None:
        super().__init__("sensors", (messages.STATE,), messages.READING, **options)

    def restart(self) -> None:
        scenario = self.info.scenario
        self._sensors = Sensors(scenario.sensor_noise, scenario.faults, self.info.seed)

    def intervene(self, intervention: Intervention) -> None:
        intervention.apply_to_faults(self._sensors.faults)

    def answer(self, step: int, reference: Reference, interventions: int, *inputs: bytes) -> bytes:
        return messages.encode_reading(
            self.tick, step, self._sensors.step(step, messages.decode_state(*inputs))
        )


class AltitudeLoopNode(StageNode):
    """reading, reference and the command of the step before -> attitude_reference."""

    def __init__(self, **options: Any) -> None:
        inputs = (messages.READING, messages.COMMAND)
        super().__init__("altitude_loop", inputs, messages.ATTITUDE_REFERENCE, **options)
        self.inboxes[-1].append(b"")  # No command comes before the first step.

    def load(self) -> None:
        self._loop = _load_controller(self.info).altitude_loop

    def restart(self) -> None:
        self._loop.reset()

    def answer(self, step: int, reference: Reference, interventions: int, *inputs: bytes) -> bytes:
        reading, command = inputs
        last_command = messages.decode_command(command) if step and command else np.zeros(len(SURFACES))
        target = self._loop.step(messages.decode_reading(reading), reference, last_command)
        return messages.encode_reference(self.tick, step, target, interventions)


class AttitudeControllerNode(StageNode):
    """attitude_reference and reading -> command, and the learner's insides."""

    def __init__(self, **options: Any) -> None:
        inputs = (messages.ATTITUDE_REFERENCE, messages.READING)
        super().__init__("attitude_controller", inputs, messages.COMMAND, **options)
        self._learner = self.advertise(messages.LEARNER)
        self._report: bytes | None = None

    def load(self) -> None:
        controller = _load_controller(self.info)
        self._loop = controller.attitude_loop
        self._learns_at_first = self._loop.learning
        self.heartbeat.controller = controller.name
        self.heartbeat.weights_sha256 = controller.weights_sha256
        self.heartbeat.heeds = supported_interventions(self._loop)

    def restart(self) -> None:
        self._loop.reset()
        self._loop.learning = self._learns_at_first

    def intervene(self, intervention: Intervention) -> None:
        intervention.apply_to_learner(self._loop)

    def answer(self, step: int, reference: Reference, interventions: int, *inputs: bytes) -> bytes:
        _, target, _ = messages.decode_reference(inputs[0])
        if target.pitch is None or not math.isfinite(target.pitch + target.roll + target.sideslip):
            raise self.refusal(messages.ATTITUDE_REFERENCE, step, "needs has_pitch and finite angles")
        command = self._loop.step(messages.decode_reading(inputs[1]), target)
        status = None if step % STATUS_INTERVAL else self._loop.status()
        if status is not None:
            self._report = messages.encode_learner(self.tick, step, status)
            self._learner.publish(self._report)
        return messages.encode_command(self.tick, step, command, status is not None)

    def repeat(self) -> None:
        if self._report is not None:
            self._learner.publish(self._report)
        super().repeat()


class FaultInjectorNode(StageNode):
    """command -> actuator_input."""

    def __init__(self, **options: Any) -> None:
        super().__init__("fault_injector", (messages.COMMAND,), messages.ACTUATOR_INPUT, **options)

    def restart(self) -> None:
        self._injector = FaultInjector(self.info.scenario.faults)

    def intervene(self, intervention: Intervention) -> None:
        intervention.apply_to_faults(self._injector.faults)

    def answer(self, step: int, reference: Reference, interventions: int, *inputs: bytes) -> bytes:
        command = messages.decode_command(*inputs)
        if not math.isfinite(sum(command.tolist())):
            raise self.refusal(messages.COMMAND, step, "is not finite")
        return messages.encode_actuation(self.tick, step, self._injector.step(step, command))


def _load_controller(info: FlightInfo) -> Controller:
    return load_controller(info.controller_source, low_pass_filter=info.scenario.low_pass_filter)
