"""The `speed` and `paused` parameters, and the services that pause, resume and single-step."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from rcl_interfaces.msg import SetParametersResult
from std_srvs.srv import Trigger

from flight_rl.errors import InputError
from flight_rl.ros.lockstep.gate import StepGate
from flight_rl.ros.lockstep.pacing import check_speed
from flight_rl.ros.nodes.base import BaseNode
from flight_rl.ros.parameters import coerce

_SOONEST_NS = 1000


class Stepper(Protocol):
    """What sends the steps."""

    step: int

    def next_step(self) -> int: ...
    def proceed(self) -> None: ...
    def publish_status(self) -> None: ...
    def serve(self, name: str, kind: Any, handler: Callable[[Any], str]) -> None: ...


class TimeControls:
    """Puts a StepGate on a node."""

    def __init__(self, node: BaseNode, stepper: Stepper) -> None:
        self._stepper = stepper
        self.gate = StepGate(
            node.declare("speed", 1.0, "Simulated seconds a wall second; 0 is unlimited.", read_only=False),
            node.declare("paused", False, "Hold after the first step, until resume or step is called."),
            self._wake_in,
        )
        self._alarm = node.every(1.0, self._on_alarm)
        self._alarm.cancel()
        stepper.serve("pause", Trigger, self._pause)
        stepper.serve("resume", Trigger, self._resume)
        stepper.serve("step", Trigger, self._single_step)
        node.add_on_set_parameters_callback(self._on_parameters)

    def _wake_in(self, seconds: float) -> None:
        self._alarm.timer_period_ns = max(int(seconds * 1e9), _SOONEST_NS)
        self._alarm.reset()

    def _on_alarm(self) -> None:
        self._alarm.cancel()
        self._stepper.proceed()

    def _pause(self, _: Any) -> str:
        self.gate.paused = True
        self._stepper.publish_status()
        return f"paused at step {self._stepper.step}"

    def _resume(self, _: Any) -> str:
        self.gate.resume()
        self._stepper.publish_status()
        return f"resumed at step {self._stepper.next_step()}"

    def _single_step(self, _: Any) -> str:
        return f"going to step {self._stepper.next_step() + self.gate.add_single_step() - 1}"

    def _on_parameters(self, parameters: Sequence[Any]) -> SetParametersResult:
        try:
            speeds = [check_speed(coerce("speed", p.value, float)) for p in parameters if p.name == "speed"]
        except InputError as refusal:
            return SetParametersResult(successful=False, reason=str(refusal))
        for speed in speeds:
            self.gate.set_speed(speed)
        return SetParametersResult(successful=True)
