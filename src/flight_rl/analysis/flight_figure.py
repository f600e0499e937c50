"""The figure of one flight, or of several laid over each other."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from flight_rl.analysis.flight_panels import DrawnFlight, Panel, all_panels, any_has, compact_panels
from flight_rl.analysis.style import COLOURS, shortened, styled
from flight_rl.control.interface import STATES

__all__ = ["DrawnFlight", "draw_flights"]

_MOST_NAMED_EVENTS = 4
_MOST_RULED_EVENTS = 12  # More get a tick each, since lines would hatch the panels.
_EVENT_TICK = 0.05  # of a panel's height
_TIME_LABEL_HEIGHT = -0.18  # likewise
_LONGEST_LABEL = 40
_TARGET: dict[str, Any] = {"color": "black", "linewidth": 0.7, "dashes": (4, 2), "zorder": 3}
_COMMANDED: dict[str, Any] = {"color": COLOURS[4], "linewidth": 0.8, "zorder": 2}
_EVENT: dict[str, Any] = {"color": "#666666", "linewidth": 0.8, "linestyle": (0, (1, 1.5)), "zorder": 1}
_LIMIT: dict[str, Any] = {"color": "#b00020", "linewidth": 0.8, "linestyle": "-.", "zorder": 1}
_READING: dict[str, Any] = {"linewidth": 0.8, "alpha": 0.8, "zorder": 1.9}
_BLAMED: dict[str, Any] = {"linewidth": 0, "alpha": 0.15, "zorder": 0.5}


@styled()
def draw_flights(flights: Sequence[DrawnFlight], title: str, compact: bool = False) -> Figure:
    """States against references, surfaces, identified against true effectiveness, and the faults' onsets.

    A sensor that had a fault or was blamed has its reading drawn beside the truth. The compact figure has
    four panels, on what fails.
    """
    panels, columns = (compact_panels(flights), 2) if compact else (all_panels(flights), 3)
    rows = math.ceil(len(panels) / columns)
    onsets = sorted({onset for flight in flights for onset in flight.onsets()})
    handles, labels = _legend(flights, panels, onsets)
    width = 7.6 if compact else 10.0
    per_line = _entries_per_line(labels, width)
    legend_height = 0.17 * math.ceil(len(labels) / per_line)
    top = 0.36 + legend_height + (0.28 if title else 0.0)
    height = top + 1.6 * rows + 0.1
    # Margins are set by hand, since matplotlib's layout engines would draw the whole figure twice.
    figure = Figure(figsize=(width, height))
    margins = {
        "left": 0.5 / width,
        "right": 1 - 0.15 / width,
        "top": 1 - top / height,
        "bottom": 0.42 / height,
    }
    grid = figure.add_gridspec(rows, columns, **margins, hspace=0.27, wspace=0.17)
    start, end = min(f.trace["time"][0] for f in flights), max(f.trace["time"][-1] for f in flights)
    for index, panel in enumerate(panels):
        axes = figure.add_subplot(grid[index])
        _draw_panel(axes, panel, flights)
        _mark_events(axes, sorted({time for time, _ in onsets}))
        axes.set_xlim(start, max(np.round(end, 1), end, start + 0.1))
        axes.xaxis.set_major_locator(MaxNLocator(6, steps=(1, 2, 3, 5, 10)))
        for axis in (axes.xaxis, axes.yaxis):  # or matplotlib lays the ticks out once more, to place a label
            axis.set_label_coords(0.5, _TIME_LABEL_HEIGHT)
        if index + columns >= len(panels):
            axes.set_xlabel("Time, s")
        else:
            axes.tick_params(labelbottom=False)
    if title:
        figure.suptitle(title, y=1 - 0.09 / height)
    anchor = (0.5, 1 - (0.27 if title else 0.0) / height)
    figure.legend(
        handles, labels, loc="upper center", bbox_to_anchor=anchor, ncols=per_line, columnspacing=1.5
    )
    return figure


def _draw_panel(axes: Axes, panel: Panel, flights: Sequence[DrawnFlight]) -> None:
    for index, flight in enumerate(flights):
        time, value, colour = flight.trace["time"], panel.value(flight), COLOURS[index % len(COLOURS)]
        axes.plot(time, value, color=colour, zorder=2.9 - index / len(flights) * 0.5)
        if flight.lost:
            axes.plot(time[-1], value[-1], "x", color=colour, markersize=5, zorder=4, clip_on=False)
        if (target := panel.target(flight)) is not None:
            axes.plot(time, target, **_TARGET)
        if len(flights) == 1 and (commanded := panel.commanded(flight)) is not None:
            axes.plot(time, commanded, **_COMMANDED)
        if panel.sensor in flight.suspect_sensors():
            _draw_sensor(axes, panel, flight, _sensor_colour(flights, colour))
    low, high = axes.get_ylim()
    margin = max(panel.least_span - (high - low), 0.0) / 2
    axes.set_ylim(low - margin, high + margin)
    for limit in {limit for flight in flights for limit in panel.limits(flight.airframe)}:
        if low - margin < limit < high + margin:
            axes.axhline(limit, **_LIMIT)
            place = axes.get_yaxis_transform()
            axes.text(0.01, limit, "limit", color=_LIMIT["color"], va="bottom", size=7, transform=place)
    axes.yaxis.set_major_locator(MaxNLocator(5, steps=(1, 2, 5, 10)))
    axes.set_title(panel.title, loc="left", y=1, pad=3, fontsize=8.5)


def _draw_sensor(axes: Axes, panel: Panel, flight: DrawnFlight, colour: str) -> None:
    """The reading, and a shade over the time in which the controller blamed it."""
    time, index = flight.trace["time"], STATES.index(panel.sensor)
    axes.plot(time, panel.scale * flight.trace["reading"][:, index], color=colour, **_READING)
    if (blamed := flight.trace["blamed"][:, index]).any():
        axes.fill_between(time, 0, 1, blamed, color=colour, transform=axes.get_xaxis_transform(), **_BLAMED)


def _sensor_colour(flights: Sequence[DrawnFlight], if_overlaid: str) -> str:
    return COLOURS[3] if len(flights) == 1 else if_overlaid


def _mark_events(axes: Axes, times: Sequence[float]) -> None:
    height = 1.0 if len(times) <= _MOST_RULED_EVENTS else _EVENT_TICK
    lines = [((time, 0.0), (time, height)) for time in times]
    axes.add_collection(LineCollection(lines, transform=axes.get_xaxis_transform(), **_EVENT), autolim=False)


def _legend(
    flights: Sequence[DrawnFlight], panels: Sequence[Panel], onsets: Sequence[tuple[float, str]]
) -> tuple[list[Artist], list[str]]:
    entries: list[tuple[Artist, str]] = []
    for index, flight in enumerate(flights):
        label = shortened(flight.label, _LONGEST_LABEL)
        if flight.lost:
            label += f", lost at {flight.trace['time'][-1]:.0f} s"
        entries.append((Line2D([], [], color=COLOURS[index % len(COLOURS)], linewidth=1.6), label))
    identifies = any_has(flights, "identified")
    entries.append((Line2D([], [], **_TARGET), "reference or true value" if identifies else "reference"))
    if len(flights) == 1:
        entries.append((Line2D([], [], **_COMMANDED), "commanded"))
    colour = _sensor_colour(flights, "gray")
    if any(panel.sensor in flight.suspect_sensors() for flight in flights for panel in panels):
        entries.append((Line2D([], [], color=colour, **_READING), "sensor reading"))
    if blamed := sorted({sensor for flight in flights for sensor in flight.blamed_sensors()}):
        entries.append((Patch(color=colour, **_BLAMED), f"blamed: {', '.join(blamed)}"))
    named = [f"{label} at {time:g} s" for time, label in onsets]
    for label in named if len(named) <= _MOST_NAMED_EVENTS else [f"{len(named)} faults and events"]:
        entries.append((Line2D([], [], **_EVENT), label))
    return [handle for handle, _ in entries], [label for _, label in entries]


def _entries_per_line(labels: Sequence[str], width: float) -> int:
    """How many columns of legend fit in `width` inches, from the labels' lengths."""
    widths = [0.62 + 0.058 * len(label) for label in labels]
    return len(labels) if sum(widths) < width else max(1, int(width / max(widths)))
