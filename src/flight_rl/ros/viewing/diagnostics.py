"""The health of the loop, the aircraft, the sensors and the learner, as entries for the diagnostics topic."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from diagnostic_msgs.msg import DiagnosticStatus, KeyValue
from flight_rl_msgs.msg import FlightStatus

from flight_rl.control.interface import DT, SURFACES, LearnerStatus
from flight_rl.flight.faults import Fault


def of_flight(status: Any) -> DiagnosticStatus:
    """An error if the flight failed or control was lost. `status` is a FlightStatus."""
    loss = json.loads(status.result).get("reason") if status.result else None
    detail = f"control lost, {loss}" if loss else status.message
    return _entry(
        "flight",
        DiagnosticStatus.ERROR if loss or status.phase == FlightStatus.FAILED else DiagnosticStatus.OK,
        f"{status.phase}: {detail}" if detail else status.phase,
        {
            "time_s": f"{status.step * DT:.2f}",
            "latency_p99_ms": f"{status.latency_p99 * 1e3:.3f}",
            "missed_deadlines": status.missed_deadlines,
        },
    )


def of_faults(faults: Sequence[Fault]) -> DiagnosticStatus:
    """A warning while any surface, engine, sensor or part of the airframe has a fault."""
    return _entry(
        "faults",
        DiagnosticStatus.WARN if faults else DiagnosticStatus.OK,
        ", ".join(fault.label for fault in faults) or "none",
        {fault.label: f"since {fault.at_s:g} s" for fault in faults},
    )


def of_sensors(blamed: Sequence[str]) -> DiagnosticStatus:
    """A warning, with their names, while the controller distrusts any sensors."""
    return _entry(
        "sensors",
        DiagnosticStatus.WARN if blamed else DiagnosticStatus.OK,
        f"blamed: {', '.join(blamed)}" if blamed else "none blamed",
        dict.fromkeys(blamed, "blamed"),
    )


def of_learner(learner: LearnerStatus) -> DiagnosticStatus:
    """A warning once the controller has gone back to its frozen policy."""
    summary = "learning" if learner.learning else "not learning"
    if learner.reversions:
        summary += f"; reversions to the frozen policy: {learner.reversions}"
    figures = {"innovation": learner.innovation, "weight_change": learner.weight_change}
    figures |= {f"{name}_effectiveness": learner.effectiveness[index] for index, name in enumerate(SURFACES)}
    return _entry(
        "learner",
        DiagnosticStatus.WARN if learner.reversions else DiagnosticStatus.OK,
        summary,
        {"reversions": learner.reversions} | {name: f"{value:.3g}" for name, value in figures.items()},
    )


def _entry(name: str, level: bytes, message: str, values: Mapping[str, object]) -> DiagnosticStatus:
    return DiagnosticStatus(
        name=f"flight_rl: {name}",
        level=level,
        message=message,
        values=[KeyValue(key=key, value=str(value)) for key, value in values.items()],
    )
