"""The rolling charts as a matplotlib figure, for rqt."""

from matplotlib.figure import Figure

from flight_rl.analysis.style import styled
from flight_rl.control.interface import Vector
from flight_rl.ros.viewing import history
from flight_rl.ros.viewing.history import WINDOW_S

_COLUMNS = ((history.ALTITUDE, history.PITCH, history.BANK), history.DEFLECTIONS)
_AXIS_MARGIN = 0.08  # of the span


class ChartFigure:
    """Tracking on the left and the surfaces on the right, against simulated time."""

    @styled()
    def __init__(self) -> None:
        self.figure = Figure()
        margins = {"left": 0.07, "right": 0.98, "top": 0.95, "bottom": 0.08, "hspace": 0.25, "wspace": 0.15}
        grid = self.figure.subplots(len(_COLUMNS[0]), len(_COLUMNS), sharex=True, gridspec_kw=margins)
        self._panels = []
        for charts, column in zip(_COLUMNS, grid.T, strict=True):
            for chart, axes in zip(charts, column, strict=True):
                axes.set_title(chart.title, loc="left")
                for curve in chart.curves:
                    axes.plot([], [], "--" if curve.dashed else "-", color=curve.colour, label=curve.label)
                self._panels.append((chart, axes))
            column[0].legend(loc="lower right", bbox_to_anchor=(1, 0.97), ncols=2)
            column[-1].set(xlabel="Simulated time, s", xlim=(0, WINDOW_S))

    def show(self, columns: dict[str, Vector]) -> None:
        """Put the history's columns in the figure."""
        end = max(columns["time"][-1], WINDOW_S)
        for chart, axes in self._panels:
            for curve, line in zip(chart.curves, axes.lines, strict=True):
                line.set_data(columns["time"], columns[curve.column])
            low, high = chart.limits(columns)
            margin = _AXIS_MARGIN * (high - low)
            axes.set(xlim=(end - WINDOW_S, end), ylim=(low - margin, high + margin))
