"""The simulator's services and set-point topics. A request is checked before any node hears of it."""

import math
from collections import deque
from typing import Any

from flight_rl_msgs.srv import ClearFault, InjectFault
from std_srvs.srv import SetBool, Trigger

from flight_rl.control.interface import DT, Reference
from flight_rl.errors import InputError
from flight_rl.files import validate
from flight_rl.flight.faults import Fault, FaultSchedule, step_at
from flight_rl.flight.simulator import Simulator, check_faults
from flight_rl.recording import messages
from flight_rl.recording.flight_log import Intervention
from flight_rl.ros.nodes.leader import LeaderNode

_LATERAL = {"heading_deg", "bank_deg"}
_SET_POINT_LABELS = {
    "altitude_m": "{:g} m",
    "airspeed_mps": "{:g} m/s",
    "heading_deg": "heading {:g} deg",
    "bank_deg": "{:g} deg of bank",
}


class Steering:
    """Turns requests into interventions. It holds the simulator, since a reset replaces that."""

    _logged: dict[str, float]

    def __init__(self, node: LeaderNode, simulator: Simulator) -> None:
        self._node = node
        self.interventions = 0
        self.restarting = self.stopping = False
        self._begin(simulator)
        node.serve("inject_fault", InjectFault, self._inject_fault)
        node.serve("clear_fault", ClearFault, self._clear_fault)
        node.serve("set_learning", SetBool, self._set_learning)
        node.serve("revert", Trigger, self._revert)
        node.serve("reset", Trigger, self._reset)
        node.serve("stop", Trigger, self._stop)
        node.listen(messages.SET_POINT, self._on_set_point)
        node.listen(messages.AUTOPILOT, self._on_set_point)

    def begin_step(self) -> Simulator:
        """The simulator, with the interventions that take effect now."""
        while self._due:
            self._due.popleft().apply_to_faults(self.simulator.faults)
        return self.simulator

    def log_set_point(self) -> None:
        """Make an intervention of the newest set-point, if it is a change. Called once a step."""
        if self._set_point != self._logged:
            self._logged = self._set_point
            held = (_SET_POINT_LABELS[key].format(value) for key, value in self._set_point.items())
            self._intervene("set_point", f"hold {' and '.join(held)}", **self._set_point)

    def _intervene(self, kind: str, label: str, /, **arguments: Any) -> Intervention:
        """Make something take effect at the next step, in every node."""
        self.interventions += 1
        node = self._node
        intervention = Intervention(
            node.tick + 1, node.next_step(), self.interventions, kind, arguments, label
        )
        node.announce(intervention)
        intervention.apply_to_faults(self._faults)
        self._due.append(intervention)
        self.simulator.steered = kind != "reset"
        return intervention

    def _begin(self, simulator: Simulator) -> None:
        self.simulator = simulator
        self._faults = FaultSchedule(simulator.scenario.faults)  # a step ahead of the simulator's own
        self._due: deque[Intervention] = deque()
        self._set_point: dict[str, float] = {}
        self._logged = {}

    def _on_set_point(self, message: Any) -> None:
        try:
            self._set_point = self._steer(_given(message))
            self._node.notice = ""
        except InputError as refusal:
            self._node.notice = f"set-point refused: {refusal}"
            self._node.get_logger().warning(self._node.notice, throttle_duration_sec=1.0)

    def _steer(self, given: dict[str, float]) -> dict[str, float]:
        """Hold what is given, and the rest as it is now. Returns all that is held."""
        if given.keys() >= _LATERAL:
            raise InputError("give heading_deg or bank_deg, not both")
        now = self._set_point or _as_set_point(self.simulator.reference)
        replaced = _LATERAL if given.keys() & _LATERAL else ()
        held = {key: value for key, value in now.items() if key not in replaced} | given
        heading = math.radians(held["heading_deg"]) if "heading_deg" in held else None
        bank = math.radians(held.get("bank_deg", 0.0))
        self.simulator.steer(held["altitude_m"], bank, held.get("airspeed_mps"), heading)
        return held

    def _inject_fault(self, request: Any) -> str:
        step, end = self._node.next_step(), self._node.info.scenario.steps
        fault = validate({"at_s": round(step * DT, 2)} | _given(request), Fault, "inject_fault")
        check_faults(self.simulator.plant, [fault])
        if step_at(fault.at_s) < step:
            raise InputError(
                f"at_s: {fault.at_s:g} has passed; leave it out, or give {step * DT:.2f} or more"
            )
        if end is not None and step_at(fault.at_s) >= end:
            raise InputError(f"at_s: {fault.at_s:g} is not before the flight's end at {end * DT:g} s")
        label = (
            fault.label if step_at(fault.at_s) == step else f"{fault.label} from {fault.at_s:g} s, scheduled"
        )
        intervention = self._intervene("inject_fault", label, **fault.model_dump(exclude_none=True))
        return self._done(intervention)

    def _clear_fault(self, request: Any) -> str:
        kind, target = request.kind.lower() or None, request.target.lower() or None
        active = self._faults.active(self._node.next_step())
        cleared = [f for f in active if kind in (None, f.kind) and target in (None, f.target)]
        if not cleared:
            raise InputError(
                f"no active fault matches; active: {', '.join(f.label for f in active) or 'none'}"
            )
        label = f"cleared {', '.join(fault.label for fault in cleared)}"
        intervention = self._intervene("clear_fault", label, kind=kind, target=target)
        return self._done(intervention)

    def _set_learning(self, request: Any) -> str:
        self._check_supported("set_learning", "does not learn online")
        return self._done(
            self._intervene("set_learning", f"learning {'on' if request.data else 'off'}", on=request.data)
        )

    def _revert(self, _: Any) -> str:
        self._check_supported("revert", "has no frozen policy to return to")
        return self._done(self._intervene("revert", "back to the frozen policy, learning off"))

    def _reset(self, _: Any) -> str:
        self._check_started()
        self.restarting = True
        self._node.gate.hurry()
        past = self.simulator
        self._begin(Simulator(past.scenario, past.seed, past.plant))
        return self._done(self._intervene("reset", "reset"))

    def _stop(self, _: Any) -> str:
        self._check_started()
        self.stopping = True
        self._node.gate.hurry()
        return f"stopping after step {self._node.step}"

    def _check_started(self) -> None:
        if self._node.started_at is None:
            raise InputError(f"the flight has not started: {self._node.notice}")

    def _check_supported(self, kind: str, otherwise: str) -> None:
        self._check_started()
        controller_node = self._node.watchdog.heartbeats.get("attitude_controller")
        if controller_node is None or kind not in controller_node.heeds:
            raise InputError(f"the {self._node.info.controller} controller {otherwise}")

    def _done(self, intervention: Intervention) -> str:
        report = f"{intervention.label} at step {intervention.step}"
        self._node.get_logger().info(report)
        return report


def _given(message: Any) -> dict[str, Any]:
    """The fields that were filled in."""
    left_out = ("", getattr(message, "UNSET", None))
    fields = {name: getattr(message, name) for name in message.get_fields_and_field_types()}
    return {name: value for name, value in fields.items() if value not in left_out}


def _as_set_point(reference: Reference) -> dict[str, float]:
    held = {"altitude_m": reference.altitude}
    if reference.airspeed is not None:
        held["airspeed_mps"] = reference.airspeed
    if reference.heading is None:
        return held | {"bank_deg": math.degrees(reference.roll)}
    return held | {"heading_deg": math.degrees(reference.heading) % 360}
