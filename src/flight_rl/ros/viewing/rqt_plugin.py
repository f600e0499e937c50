"""An rqt plugin with the flight's rolling charts, and the executable that opens it alone.

rqt_plot drops the topics that it has not discovered at its start, and shows one second of them.
"""

import sys
from typing import Any

import rclpy
from python_qt_binding.QtCore import QTimer
from rqt_gui.main import Main
from rqt_gui_py.plugin import Plugin

from flight_rl.ros.viewing.chart_figure import ChartFigure
from flight_rl.ros.viewing.history import CHARTED_TOPICS, History
from flight_rl.ros.viewing.sampler import Sampler

_PERIOD_MS = 250
_STEPS_PER_POLL = 400  # at most, which is every step up to a speed of 16
_LEAST_PIXELS = (900, 600)


class FlightPlot(Plugin):
    """Tracking and surfaces of the flight in rqt's namespace."""

    def __init__(self, context: Any) -> None:
        # matplotlib follows the Qt binding that rqt has loaded by now.
        from matplotlib.backends.backend_qtagg import FigureCanvasQTAgg

        super().__init__(context)
        self.setObjectName("FlightPlot")
        # rqt spins its own node, which would take the messages from the sampler.
        self._node = rclpy.create_node("plot", context=context.node.context)
        self._sampler = Sampler(self._node, CHARTED_TOPICS, _STEPS_PER_POLL)
        self._history = History()
        self._charts = ChartFigure()
        self._canvas = FigureCanvasQTAgg(self._charts.figure)  # type: ignore[no-untyped-call]
        self._canvas.setObjectName("FlightPlot")
        self._canvas.setWindowTitle("Flight")
        self._canvas.setMinimumSize(*_LEAST_PIXELS)
        context.add_widget(self._canvas)
        self._timer = QTimer(self)
        self._timer.timeout.connect(self._update)
        self._timer.start(_PERIOD_MS)

    def shutdown_plugin(self) -> None:
        """Called by rqt."""
        self._timer.stop()
        self._node.destroy_node()

    def _update(self) -> None:
        snapshots = self._sampler.poll() if self._node.context.ok() else []
        for snapshot in snapshots:
            self._history.add(snapshot)
        if snapshots:
            self._charts.show(self._history.columns())
            self._canvas.draw_idle()  # type: ignore[no-untyped-call]


def main() -> int:
    """Open rqt with this plugin alone. Its list of plugins may be a day old, so it looks afresh."""
    status: int = Main().main(
        [*sys.argv[:1], "--force-discover", *sys.argv[1:]], standalone="flight_rl/FlightPlot"
    )
    return status
