"""The page's rolling charts, in a panel of their own."""

import math

import numpy as np
import viser
from viser import uplot

from flight_rl.control.interface import Vector
from flight_rl.ros.viewing import history
from flight_rl.ros.viewing.history import WINDOW_S, Chart

_TABS = {
    f"Last {WINDOW_S:g} s": (history.ALTITUDE, history.BANK, history.EFFECTIVENESS, *history.DEFLECTIONS),
    "More": (history.PITCH, history.SIDESLIP, history.AIRSPEED, history.HEADING),
}
_PANEL_PIXELS = 400
_CHART_PIXELS = 88
_AXIS_CREEP = 1e-6  # uPlot labels an axis when its range changes, and at first a chart may have no width.
_FAULT_SHADE: uplot.Series = {"scale": "fault", "stroke": "#e0313166", "fill": "#e031311c", "width": 1}


class Charts:
    """Each has a heading with the present values. Time in which a fault acts is shaded red."""

    def __init__(self, gui: viser.GuiApi) -> None:
        panel = gui.add_panel()
        panel.dock_left()
        panel.set_width(_PANEL_PIXELS)
        self._charts = []
        for name, charts in _TABS.items():
            with panel.add_tab(name):
                self._charts += [(chart, gui.add_html(""), _add_plot(gui, chart)) for chart in charts]

    def show(self, columns: dict[str, Vector]) -> None:
        """Draw the history's columns."""
        # Two rows without values end the shade, and hold the time axis at its full width from the start.
        now = columns["time"][-1]
        time = np.append(columns["time"], (now, max(now, WINDOW_S + _AXIS_CREEP * now)))
        shade = np.append(columns["fault"], (0.0, 0.0))
        for chart, heading, plot in self._charts:
            heading.content = _heading(chart, columns)
            curves = (np.append(columns[curve.column], (np.nan, np.nan)) for curve in chart.curves)
            plot.data = (time, np.resize(chart.limits(columns), len(time)), shade, *curves)


def _add_plot(gui: viser.GuiApi, chart: Chart) -> viser.GuiUplotHandle:
    """An unseen series sets the vertical axis: uPlot's own fails on NaN, and a fixed one cannot move."""
    no_points: uplot.Series = {"points": {"show": False}}
    curves: list[uplot.Series] = [
        {"stroke": curve.colour, "width": 1.5, "dash": (5, 4) if curve.dashed else (), "auto": False}
        for curve in chart.curves
    ]
    unseen: uplot.Series = {"width": 0}
    series: tuple[uplot.Series, ...] = ({}, *(each | no_points for each in (unseen, _FAULT_SHADE, *curves)))
    return gui.add_uplot(
        (np.array([0.0, WINDOW_S]), *(np.full(2, np.nan) for _ in series[1:])),
        series,
        scales={"x": {"time": False}, "fault": {"range": (0.02, 0.98)}},
        axes=({"size": 20, "gap": 1, "ticks": {"size": 3}}, {"size": 52, "space": 13, "ticks": {"size": 3}}),
        legend={"show": False},
        cursor={"show": False},
        height=_CHART_PIXELS,
        padding=(7, 14, 0, 0),
    )


def _heading(chart: Chart, columns: dict[str, Vector]) -> str:
    decimals = 2 if chart.least_span < 2 else 1
    values = "".join(
        f'<span style="color:{curve.colour};margin-left:.8em">{curve.label} {value + 0:.{decimals}f}</span>'
        for curve in chart.curves
        if curve.label and math.isfinite(value := round(columns[curve.column][-1], decimals))
    )
    return (
        '<div style="display:flex;flex-wrap:wrap;justify-content:space-between;padding:0 1.3em 0 .9em;'
        f'font-size:12px;font-variant-numeric:tabular-nums"><b>{chart.title}</b><span>{values}</span></div>'
    )
