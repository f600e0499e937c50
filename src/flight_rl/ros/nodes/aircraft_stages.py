"""The sensors and the fault injector: the stages on the aircraft's side."""

import math
from typing import Any

from flight_rl.control.interface import Reference
from flight_rl.flight.injector import FaultInjector
from flight_rl.flight.sensors import Sensors
from flight_rl.recording import messages
from flight_rl.recording.flight_log import Intervention
from flight_rl.recording.messages import COMMAND, STATE, THROTTLE, Step
from flight_rl.ros.nodes.stage import StageNode


class SensorsNode(StageNode):
    """state -> reading, and the further sensors' if the controller wants them."""

    def __init__(self, **options: Any) -> None:
        super().__init__("sensors", (STATE,), messages.READING, **options)

    def restart(self) -> None:
        self._sensors = Sensors.of(self.info.scenario, self.info.seed)

    def intervene(self, intervention: Intervention) -> None:
        intervention.apply_to_faults(self._sensors.faults)

    def also_awaited(self) -> str:
        return "" if self.info.controller else "a flight message that names the controller"

    def answer(self, step: int, reference: Reference, interventions: int, inputs: Step) -> Step:
        reading, auxiliary = self._sensors.step(step, messages.decode_state(inputs[STATE])), None
        if self.info.senses:
            auxiliary = self._sensors.auxiliary(step, messages.decode_motion(inputs[STATE]))
        return messages.reading_messages(self.tick, step, reading, auxiliary)


class FaultInjectorNode(StageNode):
    """command -> actuator_input."""

    def __init__(self, **options: Any) -> None:
        super().__init__("fault_injector", (COMMAND, THROTTLE), messages.ACTUATOR_INPUT, **options)

    def restart(self) -> None:
        self._injector = FaultInjector(self.info.scenario.faults, self.info.airframe)

    def intervene(self, intervention: Intervention) -> None:
        intervention.apply_to_faults(self._injector.faults)

    def answer(self, step: int, reference: Reference, interventions: int, inputs: Step) -> Step:
        command = messages.decode_command(inputs[COMMAND])
        if not math.isfinite(sum(command.tolist())):
            raise self.refusal(COMMAND, step, "is not finite")
        throttle, engines = (
            messages.decode_throttle(inputs.get(THROTTLE)),
            len(self.info.airframe.thrust_matrix),
        )
        if throttle is not None and not (
            len(throttle) == engines and all(0 <= lever <= 1 for lever in throttle)
        ):
            raise self.refusal(THROTTLE, step, f"needs a value from 0 to 1 for each of {engines} engines")
        return messages.actuation_messages(self.tick, step, self._injector.step(step, command, throttle))
