"""The last seconds of a flight, and the rolling charts of them that rqt and the page both draw."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from flight_rl.analysis.style import COLOURS
from flight_rl.control.interface import DT, SURFACES, Vector
from flight_rl.recording.messages import ACTUATOR_INPUT, ATTITUDE_REFERENCE, LEARNER
from flight_rl.ros.viewing.sampler import Snapshot

WINDOW_S = 40.0
CHARTED_TOPICS = (ATTITUDE_REFERENCE, ACTUATOR_INPUT)
"""What a Sampler must follow for a History, besides its own topics."""

_ROW_STEPS = 5
_FLOWN, _WANTED = COLOURS[0], COLOURS[4]


class Curve(NamedTuple):
    """A column of the History. One without a label has no entry in the legend."""

    column: str
    label: str
    colour: str
    dashed: bool = False


class Chart(NamedTuple):
    """Curves on one vertical axis, which spans at least `least_span` so that a steady signal looks steady."""

    title: str
    least_span: float
    curves: tuple[Curve, ...]

    def limits(self, columns: dict[str, Vector]) -> tuple[float, float]:
        """The ends of the vertical axis."""
        values = np.concatenate([columns[curve.column] for curve in self.curves])
        values = values[np.isfinite(values)]
        low, high = (values.min(), values.max()) if len(values) else (0.0, 0.0)
        half = max(high - low, self.least_span) / 2
        return (low + high) / 2 - half, (low + high) / 2 + half


def _tracking(title: str, least_span: float, column: str, labels: tuple[str, str]) -> Chart:
    curves = Curve(column, labels[0], _FLOWN), Curve(f"wanted_{column}", labels[1], _WANTED, dashed=True)
    return Chart(title, least_span, curves)


ALTITUDE, BANK, PITCH, SIDESLIP, AIRSPEED, HEADING = (
    _tracking(title, least_span, column, ("flown", "wanted"))
    for title, least_span, column in (
        ("Altitude, m", 10.0, "altitude"),
        ("Bank, deg", 4.0, "roll"),
        ("Pitch, deg", 2.0, "pitch"),
        ("Sideslip, deg", 1.0, "sideslip"),
        ("Airspeed, m/s", 4.0, "airspeed"),
        ("Heading, deg", 10.0, "heading"),
    )
)
DEFLECTIONS = tuple(
    _tracking(f"{name.capitalize()}, deg", 2.0, name, ("actual", "commanded")) for name in SURFACES
)
EFFECTIVENESS = Chart(
    "Effectiveness, identified (true is dashed)",
    1.0,
    tuple(
        curve
        for name, colour in zip(SURFACES, (COLOURS[0], COLOURS[2], COLOURS[3]), strict=True)
        for curve in (Curve(f"identified_{name}", name, colour), Curve(f"true_{name}", "", colour, True))
    ),
)


class History:
    """WINDOW_S of simulated time, in the charts' units. What is unknown is NaN."""

    def __init__(self) -> None:
        self._rows: deque[Vector] = deque()
        self._names: list[str] = []
        self._last: Snapshot | None = None

    def __bool__(self) -> bool:
        return bool(self._rows)

    def add(self, snapshot: Snapshot) -> None:
        """Keep a snapshot, unless it follows the last too closely. A reset empties the history."""
        if snapshot.restarted:
            self._rows.clear()
            self._last = None
        if self._last and snapshot.state.step < self._last.state.step + _ROW_STEPS:
            return
        row = _row(snapshot)
        # The row at which the faults change is 0, which leaves a line between one shaded span and the next.
        row["fault"] = float(bool(self._last and self._last.faults == snapshot.faults and snapshot.faults))
        self._rows.append(np.array(list(row.values())))
        self._names, self._last = list(row), snapshot
        while self._rows[0][self._names.index("time")] < row["time"] - WINDOW_S:
            self._rows.popleft()

    def columns(self) -> dict[str, Vector]:
        """`time`, `north`, `east`, `fault` (1 while any acts) and those of the curves. It needs a row."""
        columns = dict(zip(self._names, np.array(self._rows).T, strict=True))
        turns = round(columns["heading"][-1], 1) // 360
        return columns | {name: columns[name] - 360 * turns for name in ("heading", "wanted_heading")}


def _row(snapshot: Snapshot) -> dict[str, float]:
    state, reference = snapshot.state, snapshot.reference
    attitude, actuation, learner = map(snapshot.fields, (ATTITUDE_REFERENCE, ACTUATOR_INPUT, LEARNER))
    # The heading is not wrapped, so that its curve does not jump at north. Its reference is drawn nearest.
    to_turn = math.nan if reference.heading is None else reference.heading - state.heading
    angles = {
        "roll": state.roll,
        "pitch": state.pitch,
        "sideslip": state.beta,
        "heading": state.heading,
        "wanted_roll": (attitude or reference).roll,
        "wanted_pitch": attitude.pitch if attitude and attitude.has_pitch else math.nan,
        "wanted_sideslip": reference.sideslip,
        "wanted_heading": state.heading + math.remainder(to_turn, math.tau),
    }
    row = {
        "time": state.step * DT,
        "north": state.north,
        "east": state.east,
        "altitude": state.altitude,
        "airspeed": state.airspeed,
        "wanted_altitude": reference.altitude if reference.pitch is None else math.nan,
        "wanted_airspeed": math.nan if reference.airspeed is None else reference.airspeed,
    }
    for name in SURFACES:
        angles[name] = getattr(state, name)
        angles[f"wanted_{name}"] = getattr(actuation, f"{name}_command", math.nan)
        row[f"true_{name}"] = getattr(actuation, f"{name}_effectiveness", math.nan)
        row[f"identified_{name}"] = getattr(learner, f"{name}_effectiveness", math.nan)
    return row | {name: math.degrees(angle) for name, angle in angles.items()}
