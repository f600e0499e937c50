"""The controller's two loops, each as a node."""

import math
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from flight_rl.control.interface import (
    SURFACES,
    AltitudeLoop,
    AttitudeLoop,
    Controller,
    ExtraReadings,
    Reference,
)
from flight_rl.control.registry import ControllerLike, load_controller
from flight_rl.control.spec import ControllerSpec
from flight_rl.errors import InputError
from flight_rl.flight.loop import STATUS_INTERVAL
from flight_rl.recording import messages
from flight_rl.recording.flight_log import Intervention, supported_interventions
from flight_rl.recording.messages import (
    ATTITUDE_REFERENCE,
    AUXILIARY_READING,
    COMMAND,
    GUIDANCE,
    READING,
    Step,
    Topic,
)
from flight_rl.ros.nodes.stage import StageNode
from flight_rl.ros.roles import SENSES

_LOADED: WeakKeyDictionary[Any, Controller] = WeakKeyDictionary()
"""By ROS context, so that two nodes in one process load their controller once."""


class ControllerNode(StageNode):
    """One loop of the flight's controller, or of one that is given. A message never makes it import code."""

    def __init__(
        self,
        role: str,
        inputs: tuple[Topic, ...],
        output: Topic,
        controller: ControllerLike | None = None,
        **options: Any,
    ) -> None:
        super().__init__(role, (*inputs, GUIDANCE, AUXILIARY_READING), output, **options)
        self._named = self.declare(
            "controller", "", "The flight's controller; needed only if it is your code."
        )
        self._given = controller

    def controller(self) -> Controller:
        """Load it, unless that has been done."""
        if self.context not in _LOADED:
            _LOADED[self.context] = load_controller(
                self._spec() if self._given is None else self._given,
                airframe=self.info.airframe,
                low_pass_filter=self.info.scenario.low_pass_filter,
            )
        return _LOADED[self.context]

    def sense(self, loop: AltitudeLoop | AttitudeLoop, step: int, inputs: Step) -> None:
        """Give a loop the further sensors' readings."""
        if (auxiliary := messages.decode_auxiliary(inputs.get(AUXILIARY_READING))) is None:
            raise self.refusal(READING, step, f"has no {AUXILIARY_READING.name}, which the controller needs")
        loop.sense(ExtraReadings.of(auxiliary))

    def _spec(self) -> ControllerSpec:
        flown = self.info.controller_source
        if self._named:
            if (spec := ControllerSpec.parse(self._named)).source == flown:
                return spec
            problem = f"but the {self.role} node was given {spec.source}; give both the same"
        else:
            try:
                return ControllerSpec.stored(flown, self.role)
            except InputError:
                problem = f"which the {self.role} node loads only if its parameter controller names it too"
        raise InputError(f"the flight's controller is {flown}, {problem}")


class AltitudeLoopNode(ControllerNode):
    """reading, reference and the command of the step before -> attitude_reference."""

    def __init__(self, **options: Any) -> None:
        super().__init__("altitude_loop", (READING,), ATTITUDE_REFERENCE, **options)
        self._commands = self.listen_to_steps([COMMAND], self._on_command)

    def load(self) -> None:
        self._loop = self.controller().altitude_loop
        self.heartbeat.heeds = [SENSES] * self._loop.senses

    def restart(self) -> None:
        self._loop.reset()

    def awaited_tick(self) -> int:
        """0 until a command has come, which shows that this input is connected too."""
        return self.tick if self._commands.tick or self._commands.whole else 0

    def also_awaited(self) -> str:
        return "" if self._commands.whole or not self.tick else self._commands.awaited()

    def answer(self, step: int, reference: Reference, interventions: int, inputs: Step) -> Step:
        last_command = np.zeros(len(SURFACES))
        if self.tick and (before := self._commands.whole):
            self._commands.advance()
            if step:
                last_command = messages.decode_command(before[COMMAND])
        if self._loop.senses:
            self.sense(self._loop, step, inputs)
        target = self._loop.step(messages.decode_reading(inputs[READING]), reference, last_command)
        return {ATTITUDE_REFERENCE: messages.encode_reference(self.tick, step, target, interventions)}

    def _on_command(self, topic: Topic, data: bytes) -> None:
        if self._commands.offer(topic, data):
            self.work()


class AttitudeControllerNode(ControllerNode):
    """attitude_reference and reading -> command, with the throttle, the sensors' health and the learner."""

    def __init__(self, **options: Any) -> None:
        super().__init__("attitude_controller", (ATTITUDE_REFERENCE, READING), COMMAND, **options)

    def load(self) -> None:
        controller = self.controller()
        self._loop = loop = controller.attitude_loop
        self._learns_at_first = loop.learning
        self.heartbeat.controller = controller.name
        self.heartbeat.weights_sha256 = controller.weights_sha256
        self.heartbeat.heeds = supported_interventions(loop) + [SENSES] * loop.senses

    def restart(self) -> None:
        self._loop.reset()
        self._loop.learning = self._learns_at_first

    def intervene(self, intervention: Intervention) -> None:
        intervention.apply_to_learner(self._loop)

    def answer(self, step: int, reference: Reference, interventions: int, inputs: Step) -> Step:
        loop = self._loop
        _, target, _ = messages.decode_reference(inputs[ATTITUDE_REFERENCE], inputs.get(GUIDANCE))
        lacks_pitch = target.pitch is None and loop.needs_pitch
        if lacks_pitch or not math.isfinite((target.pitch or 0.0) + target.roll + target.sideslip):
            raise self.refusal(ATTITUDE_REFERENCE, step, "needs has_pitch and finite angles")
        if loop.senses:
            self.sense(loop, step, inputs)
        command = loop.step(messages.decode_reading(inputs[READING]), target)
        learner = None if step % STATUS_INTERVAL else loop.status()
        return messages.command_messages(
            self.tick, step, command, learner, loop.throttle, loop.sensor_health()
        )
