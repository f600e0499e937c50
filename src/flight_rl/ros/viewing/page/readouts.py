"""The page's text, as HTML. Whatever comes from the flight is escaped here; viser's Markdown would run it."""

import json
import math
from collections.abc import Mapping
from html import escape
from statistics import fmean
from typing import Any, get_args

from flight_rl_msgs.msg import FlightStatus

from flight_rl.control.interface import DT
from flight_rl.flight.faults import Sensor
from flight_rl.recording.flight_log import FlightInfo
from flight_rl.recording.messages import READING
from flight_rl.ros.viewing.sampler import Snapshot

_GOOD, _WARNING, _BAD, _QUIET = "#2b8a3e", "#d9480f", "#e03131", "#6c757d"
_MOST_LISTED_FAULTS = 6
_SENSOR_UNITS = {"p": "deg/s", "q": "deg/s", "r": "deg/s", "airspeed": "m/s", "altitude": "m"}


def ending(status: Any) -> tuple[str, str, bool]:
    """A headline and the details of a last FlightStatus, as plain text, and whether the flight ended well."""
    if status.phase == FlightStatus.FAILED:
        return "The flight has ended early", status.message, False
    result = json.loads(status.result or "{}")
    if "outcome" not in result:
        return "The playback has ended", "", True
    lost = result["outcome"] == "lost_control"
    headline = "Control lost" if lost else f"Flight {result['outcome']}"
    details = [result["reason"], _errors(result["channel_nmae_percent"])]
    for key, label in (("limits_exceeded", "limits exceeded"), ("blamed_sensors", "blamed sensors")):
        details += [f"{label}: {', '.join(result[key])}"] if result.get(key) else []
    return f"{headline} after {result['steps'] * DT:g} s", "; ".join(filter(None, details)), not lost


def flight(info: FlightInfo | None, status: Any, errors: Mapping[str, float]) -> str:
    """What flies, how it stands, and the score so far or the result."""
    names = (
        f"{info.scenario.name}: {info.controller or 'the controller'} flies {info.airframe.name}"
        if info
        else ""
    )
    if status.phase in (FlightStatus.ENDED, FlightStatus.FAILED):
        headline, details, well = ending(status)
        colour = _GOOD if well else _BAD
    elif status.phase == FlightStatus.WAITING:
        headline, colour = "Starting", "inherit"
        details = f"A controller is compiled before its first flight. Now {status.message or 'connecting'}."
    else:
        headline, colour = f"{status.phase.capitalize()}, {status.step * DT:.2f} s", "inherit"
        details = f"So far {_errors(errors)}" if errors else ""
    large, two_lines = "font-size:17px;font-weight:600", "min-height:3.1em;white-space:pre-wrap"
    return _block(_text(names), _text(headline, colour, large), _text(details, style=two_lines))


def hint(text: str) -> str:
    """A line of guidance."""
    return _block(_text(text, _QUIET))


def reply(text: str, accepted: bool) -> str:
    """The answer to the last request."""
    return _block(_text(text, _GOOD if accepted else _BAD, "min-height:1.5em"))


def faults(snapshot: Snapshot) -> str:
    """The faults that act now."""
    lines = [f"{fault.label}, since {fault.at_s:g} s" for fault in snapshot.faults[-_MOST_LISTED_FAULTS:]]
    if unlisted := len(snapshot.faults) - len(lines):
        lines.append(f"and {unlisted} more")
    return _block(*(_text(line, _BAD) for line in lines) if lines else [_text("none", _QUIET)])


def learner(snapshot: Snapshot) -> str:
    """Whether the controller adapts."""
    status = snapshot.learner
    if status is None:
        return hint("This controller does not learn in flight.")
    return _block(
        _text(f"Learning is {'on' if status.learning else 'off'}."),
        _text(f"Weights are {status.weight_change:.3g} from the frozen policy's."),
        _text(f"Returns to the frozen policy: {status.reversions}"),
    )


def sensors(snapshot: Snapshot) -> str:
    """Each sensor's reading, whether it has a fault, and whether the controller blames it."""
    reading, blamed, failed = snapshot.fields(READING), snapshot.blamed, snapshot.failed
    cells = []
    for name in get_args(Sensor):
        unit, value = _SENSOR_UNITS.get(name, "deg"), getattr(reading, name, math.nan)
        value = round(math.degrees(value) if "deg" in unit else value, 1)
        value = value % 360 if name == "heading" else value + 0  # never 360.0 or -0.0
        marks = [mark for mark, holds in (("faulty", name in failed), ("blamed", name in blamed)) if holds]
        colour = _BAD if name in failed else _WARNING if marks else _GOOD
        cells += [
            _text(name),
            _text("none" if math.isnan(value) else f"{value:.1f}", style="text-align:right"),
            _text(unit, _QUIET),
            _text(", ".join(marks) or "ok", colour),
        ]
    return _block(*cells, style="display:grid;grid-template-columns:5.5em 5em 4em auto;column-gap:.5em")


def _errors(channels: Mapping[str, float]) -> str:
    each = ", ".join(f"{name} {error:.2f}" for name, error in channels.items())
    return f"nMAE {fmean(channels.values()):.3f} % ({each})"


def _text(text: str, colour: str = "inherit", style: str = "") -> str:
    return f'<div style="color:{colour};{style}">{escape(text)}</div>'


def _block(*parts: str, style: str = "") -> str:
    shared = "padding:0 .9em .5em;font-size:12px;font-variant-numeric:tabular-nums;overflow-wrap:anywhere"
    return f'<div style="{shared};{style}">{"".join(parts)}</div>'
