"""The whole page: charts on the left, the aircraft in the middle, state and controls on the right."""

from collections.abc import Mapping
from typing import Any

from flight_rl.recording.flight_log import FlightInfo
from flight_rl.ros.viewing.history import History
from flight_rl.ros.viewing.page import controls, readouts
from flight_rl.ros.viewing.page.charts import Charts
from flight_rl.ros.viewing.page.remote import Remote
from flight_rl.ros.viewing.page.scene import Scene
from flight_rl.ros.viewing.page.server import PrivateServer
from flight_rl.ros.viewing.sampler import Snapshot

_PANEL_PIXELS = 340
_NOTICE_S = 10.0  # after which it goes, or it would stand over the next flight


class Page:
    """One page, which all tabs share. It is built once and then only updated, so its memory stays flat."""

    def __init__(self, port: int, remote: Remote) -> None:
        self.server = PrivateServer(port)
        self._remote = remote
        self._charted: Snapshot | None = None
        gui = self.server.gui
        gui.configure_theme(show_logo=False, show_share_button=False)
        gui.set_panel_label("flight_rl")
        gui.main_panel.dock_right()
        gui.main_panel.set_width(_PANEL_PIXELS)
        self._scene = Scene(self.server)
        self._charts = Charts(gui)
        self._flight = gui.add_html("")
        controls.add_time_controls(gui, remote)
        self._flight_controls = controls.add_flight_controls(gui, remote)
        self._steering = gui.add_tab_group()
        with self._steering.add_tab("Faults"):
            gui.add_html(readouts.hint("Break something, and see what the controller makes of it."))
            controls.FaultForm(gui, remote)
        with self._steering.add_tab("Steer"):
            gui.add_html(readouts.hint("A set-point replaces the scenario's manoeuvre until a reset."))
            controls.add_set_point_controls(gui, remote)
        with self._steering.add_tab("Learning"):
            controls.add_learning_controls(gui, remote)
            self._learner = gui.add_html("")
        self._reply = gui.add_html("")
        with gui.add_folder("Active faults"):
            self._faults = gui.add_html("")
        with gui.add_folder("Sensors"):
            self._sensors = gui.add_html("")

    def show_motion(self, snapshot: Snapshot, history: History) -> None:
        """Move the scene."""
        columns = history.columns()
        with self.server.atomic():
            self._scene.show(snapshot, columns)

    def show_flight(self, info: FlightInfo | None, status: Any, errors: Mapping[str, float]) -> None:
        """Say how the flight stands, and offer what can be done to it."""
        self._flight.content = readouts.flight(info, status, errors)
        self._reply.content = readouts.reply(*self._remote.reply)
        self._steering.visible = self._flight_controls.visible = self._remote.offers("inject_fault")

    def show_signals(self, snapshot: Snapshot, history: History) -> None:
        """Bring the charts, the faults and the sensors up to the newest snapshot."""
        if snapshot is self._charted:
            return
        self._charted, columns = snapshot, history.columns()
        with self.server.atomic():
            self._charts.show(columns)
            self._faults.content = readouts.faults(snapshot)
            self._sensors.content = readouts.sensors(snapshot)
            self._learner.content = readouts.learner(snapshot)

    def close(self, status: Any) -> None:
        """Announce the end. An open tab keeps what it shows, and connects again to the next flight."""
        headline, details, well = readouts.ending(status)
        for client in self.server.get_clients().values():
            client.add_notification(
                headline,
                details.partition("\n")[0],  # The panel has a traceback's other lines.
                color="green" if well else "red",
                auto_close_seconds=_NOTICE_S,
            )
        self.server.drain()
        self.server.stop()
