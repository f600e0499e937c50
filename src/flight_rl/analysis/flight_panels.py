"""Which panels the figure of a flight has, and what each shows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from flight_rl.airframe import Airframe, default_airframe
from flight_rl.control.interface import STATES, SURFACES, Reference, Vector
from flight_rl.flight.scenario import Scenario
from flight_rl.flight.trace import Trace

DEGREES = math.degrees(1.0)


@dataclass(frozen=True)
class DrawnFlight:
    """A flight as the figure needs it.

    `events` (time in s, label) and `broken_sensors` are those from outside, besides the scenario's faults.
    """

    label: str
    trace: Trace
    scenario: Scenario | None = None
    lost: bool = False
    events: Sequence[tuple[float, str]] = ()
    airframe: Airframe = field(default_factory=default_airframe)
    broken_sensors: Sequence[str] = ()

    @property
    def tracks_pitch(self) -> bool:
        """Whether the pitch reference was the task, and the altitude free."""
        return self.scenario is not None and self.scenario.reference.tracks_pitch

    def onsets(self) -> list[tuple[float, str]]:
        """The faults and events that the flight lasted long enough to meet."""
        faults = [(fault.at_s, fault.label) for fault in self.scenario.faults] if self.scenario else []
        start, end = self.trace["time"][[0, -1]]
        return [onset for onset in (*faults, *self.events) if start <= onset[0] <= end]

    def blamed_sensors(self) -> list[str]:
        """Those that the controller distrusted at any time."""
        return [STATES[index] for index in np.flatnonzero(self.trace["blamed"].any(axis=0))]

    def suspect_sensors(self) -> set[str]:
        """Those that had a fault or were blamed."""
        scheduled = (fault.sensor for fault in self.scenario.faults) if self.scenario else ()
        return {*filter(None, scheduled), *self.broken_sensors, *self.blamed_sensors()}


_Signal = Callable[[DrawnFlight], Vector | None]


@dataclass(frozen=True)
class Panel:
    """One quantity against time."""

    title: str
    least_span: float  # so that a signal that hardly moves is not blown up into drama
    value: Callable[[DrawnFlight], Vector]
    target: _Signal = lambda flight: None  # common to all flights of a scenario, and drawn in black
    commanded: _Signal = lambda flight: None  # each flight's own, and drawn only if it is alone
    limits: Callable[[Airframe], Sequence[float]] = lambda airframe: ()  # drawn where they are in view
    sensor: str = ""  # which measures it
    scale: float = 1.0  # of that sensor's readings


def _column(name: str, index: int, scale: float = 1.0) -> Callable[[DrawnFlight], Vector]:
    return lambda flight: scale * flight.trace[name][:, index]


def _reference(flight: DrawnFlight, name: str) -> Vector:
    return flight.trace["reference"][:, Reference._fields.index(name)]


def _is_given(flight: DrawnFlight, name: str) -> bool:
    return bool(np.isfinite(_reference(flight, name)).any())


def _wanted(name: str, scale: float = 1.0, when: Callable[[DrawnFlight], bool] = lambda _: True) -> _Signal:
    return lambda flight: (
        scale * _reference(flight, name) if _is_given(flight, name) and when(flight) else None
    )


def _wanted_heading(flight: DrawnFlight) -> Vector | None:
    """The heading is not wrapped, so its reference is drawn on the nearest turn."""
    wanted = DEGREES * _reference(flight, "heading")
    turns = np.round((_STATES["heading"].value(flight) - wanted) / 360)
    return wanted + 360 * turns if _is_given(flight, "heading") else None


def _state(sensor: str, title: str, least_span: float, **signals: Any) -> Panel:
    scale = DEGREES if "deg" in title else 1.0
    value = _column("state", STATES.index(sensor), scale)
    return Panel(title, least_span, value, sensor=sensor, scale=scale, **signals)


# Pitch and roll are either the task, or what an outer loop commands to hold the altitude and the heading.
_STATES = {
    panel.sensor: panel
    for panel in (
        _state("p", "Roll rate, deg/s", 1.0),
        _state("q", "Pitch rate, deg/s", 1.0),
        _state("r", "Yaw rate, deg/s", 1.0),
        _state("airspeed", "Airspeed, m/s", 4.0, target=_wanted("airspeed")),
        _state(
            "alpha", "Angle of attack, deg", 1.0, limits=lambda airframe: [DEGREES * airframe.stall_alpha]
        ),
        _state("beta", "Sideslip, deg", 0.5, target=_wanted("sideslip", DEGREES)),
        _state(
            "roll",
            "Roll, deg",
            1.0,
            target=_wanted("roll", DEGREES, lambda flight: not _is_given(flight, "heading")),
            commanded=_wanted("roll", DEGREES, lambda flight: _is_given(flight, "heading")),
        ),
        _state(
            "pitch",
            "Pitch, deg",
            1.0,
            target=_wanted("pitch", DEGREES, lambda flight: flight.tracks_pitch),
            commanded=_wanted("pitch", DEGREES, lambda flight: not flight.tracks_pitch),
        ),
        _state("heading", "Heading, deg", 4.0, target=_wanted_heading),
        _state(
            "altitude", "Altitude, m", 10.0, target=_wanted("altitude", when=lambda f: not f.tracks_pitch)
        ),
        _state("north", "North, m", 10.0),
        _state("east", "East, m", 10.0),
    )
}
_ANGLES = [_STATES[name] for name in ("pitch", "roll", "beta")]
_ALTITUDE_ERROR = Panel(
    "Altitude error, m",
    1.0,
    lambda flight: _STATES["altitude"].value(flight) - _reference(flight, "altitude"),
)
_LOAD_FACTOR = Panel(
    "Load factor, g",
    0.2,
    lambda flight: flight.trace["load_factor"],
    limits=lambda airframe: airframe.load_limits,
)
_THROTTLE = Panel("Throttle, mean of the engines", 0.1, lambda flight: flight.trace["throttle"])
_DEFLECTIONS = [
    Panel(
        f"{name.capitalize()}, deg",
        1.0,
        _column("deflections", index, DEGREES),
        commanded=_column("command", index, DEGREES),
    )
    for index, name in enumerate(SURFACES)
]
_EFFECTIVENESS = [
    Panel(
        f"{name.capitalize()} effectiveness, identified",
        1.0,
        _column("identified", index),
        _column("effectiveness", index),
    )
    for index, name in enumerate(SURFACES)
]


def all_panels(flights: Sequence[DrawnFlight]) -> list[Panel]:
    """For rows of three, a column for each axis of the aircraft. Throttle and rates only where of use."""
    second = _STATES["heading"] if any(flight.tracks_pitch for flight in flights) else _ALTITUDE_ERROR
    panels = [_STATES["altitude"], second, _STATES["airspeed"], *_ANGLES, *_DEFLECTIONS]
    panels += _EFFECTIVENESS if any_has(flights, "identified") else []
    panels += [_STATES["alpha"], _LOAD_FACTOR, _STATES["heading"]]
    panels += [_THROTTLE] if any_has(flights, "throttle") else []
    return list(dict.fromkeys(panels + _suspect_panels(flights)))


def compact_panels(flights: Sequence[DrawnFlight]) -> list[Panel]:
    """Four, on the axis of the first surface to fail. Without one, the last shows a suspect sensor."""
    faults = [
        fault for flight in flights if flight.scenario for fault in flight.scenario.faults if fault.surface
    ]
    axis = SURFACES.index(min(faults, key=lambda fault: fault.at_s).surface) if faults else 0
    panels = [_STATES["altitude"], _ANGLES[axis], _DEFLECTIONS[axis]]
    panels += [] if faults else _suspect_panels(flights)
    panels.append(_EFFECTIVENESS[axis] if any_has(flights, "identified") else _ANGLES[0 if axis else 1])
    return list(dict.fromkeys(panels))[:4]


def any_has(flights: Sequence[DrawnFlight], column: str) -> bool:
    """Whether any flight has values in a column of its trace."""
    return any(np.isfinite(flight.trace[column]).any() for flight in flights)


def _suspect_panels(flights: Sequence[DrawnFlight]) -> list[Panel]:
    suspects = {sensor for flight in flights for sensor in flight.suspect_sensors()}
    return [panel for sensor, panel in _STATES.items() if sensor in suspects]
