"""The simulator's services and its set-point topic. A request is checked before any node hears of it."""

import math
from typing import Any

from flight_rl_msgs.srv import ClearFault, InjectFault
from std_srvs.srv import SetBool, Trigger

from flight_rl.control.interface import DT
from flight_rl.errors import InputError
from flight_rl.files import validate
from flight_rl.flight.faults import Fault, FaultSchedule, step_at
from flight_rl.flight.simulator import Simulator
from flight_rl.recording import messages
from flight_rl.recording.flight_log import Intervention
from flight_rl.ros.nodes.leader import LeaderNode


class Steering:
    """Turns requests into interventions. It holds the simulator, since a reset replaces that."""

    _set_point: tuple[float, float] | None
    _logged: tuple[float, float] | None

    def __init__(self, node: LeaderNode) -> None:
        self._node = node
        self.interventions = 0
        self.restarting = self.stopping = False
        self._start_afresh()
        node.serve("inject_fault", InjectFault, self._inject_fault)
        node.serve("clear_fault", ClearFault, self._clear_fault)
        node.serve("set_learning", SetBool, self._set_learning)
        node.serve("revert", Trigger, self._revert)
        node.serve("reset", Trigger, self._reset)
        node.serve("stop", Trigger, self._stop)
        node.listen(messages.SET_POINT, self._on_set_point)

    def log_set_point(self) -> None:
        """Make an intervention of the newest set-point, if it is a change. Called once a step."""
        if self._set_point != self._logged and self._set_point is not None:
            self._logged = altitude, bank = self._set_point
            label = f"hold {altitude:g} m and {bank:g} deg of bank"
            self._intervene("set_point", label, altitude_m=altitude, bank_deg=bank)

    def _intervene(self, kind: str, label: str, /, **arguments: Any) -> Intervention:
        """Make something take effect at the next step, in every node."""
        self.interventions += 1
        node = self._node
        intervention = Intervention(
            node.tick + 1, node.next_step(), self.interventions, kind, arguments, label
        )
        node.announce(intervention)
        return intervention

    def _start_afresh(self) -> None:
        self.simulator = Simulator(self._node.info.scenario, self._node.info.seed)
        self._faults = FaultSchedule(self._node.info.scenario.faults)
        self._set_point = self._logged = None

    def _on_set_point(self, message: Any) -> None:
        try:
            self.simulator.steer(message.altitude_m, math.radians(message.bank_deg))
        except InputError as refusal:
            self._node.notice = f"set-point refused: {refusal}"
            self._node.get_logger().warning(self._node.notice, throttle_duration_sec=1.0)
            return
        self._node.notice = ""
        self._set_point = (message.altitude_m, message.bank_deg)

    def _inject_fault(self, request: Any) -> str:
        step, end = self._node.next_step(), self._node.info.scenario.steps
        fields = {name: getattr(request, name) for name in request.get_fields_and_field_types()}
        given = {name: value for name, value in fields.items() if value not in ("", request.UNSET)}
        fault = validate({"at_s": round(step * DT, 2)} | given, Fault, "inject_fault")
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
        intervention.apply_to_faults(self._faults)
        return self._done(intervention)

    def _clear_fault(self, request: Any) -> str:
        kind, target = request.kind.lower() or None, request.target.lower() or None
        active = self._faults.active(self._node.next_step())
        cleared = [f for f in active if kind in (None, f.kind) and target in (None, f.surface or f.sensor)]
        if not cleared:
            raise InputError(
                f"no active fault matches; active: {', '.join(f.label for f in active) or 'none'}"
            )
        label = f"cleared {', '.join(fault.label for fault in cleared)}"
        intervention = self._intervene("clear_fault", label, kind=kind, target=target)
        intervention.apply_to_faults(self._faults)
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
        self._start_afresh()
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
