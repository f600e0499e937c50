"""The watch node: it serves the page, shows it what the flight publishes, and calls the services for it."""

import subprocess
import sys
from typing import Any

from flight_rl_msgs.msg import FlightStatus

from flight_rl.errors import InputError, require_extra
from flight_rl.recording.messages import READING
from flight_rl.ros.viewing.history import CHARTED_TOPICS, History
from flight_rl.ros.viewing.page.remote import Remote
from flight_rl.ros.viewing.running_score import RunningScore
from flight_rl.ros.viewing.sampler import SamplingNode

DEFAULT_PORT = 8642
_LAST_PORT = 64_535  # viser may try the thousand that follow
_FRAME_PERIOD_S = 0.04
_PANEL_PERIOD_S = 0.2
_STEPS_PER_FRAME = 64  # at most, which is every step up to a speed of 16


class WatchNode(SamplingNode):
    """Runs in a process of its own, which no step waits for."""

    awaits_last_status = True

    def __init__(self, **options: Any) -> None:
        require_extra("viser", "watch")
        from flight_rl.ros.viewing.page.layout import Page

        super().__init__("watch", (*CHARTED_TOPICS, READING), _STEPS_PER_FRAME, **options)
        port = self.declare("port", DEFAULT_PORT, "Of the page. If it is taken, the next free one serves.")
        if not 0 <= port <= _LAST_PORT:
            raise InputError(f"the parameter port must be from 0 to {_LAST_PORT}, not {port}")
        self._resumes = self.declare("resume_on_visit", False, "Resume the flight for the first visitor.")
        opens = self.declare("open_browser", True, "Open the page in the default browser.")
        self._status = FlightStatus(phase=FlightStatus.WAITING)
        self._history = History()
        self._score = RunningScore()
        self._remote = Remote(self)
        self._page = Page(port, self._remote)
        self.every(_FRAME_PERIOD_S, self._show_frame)
        self.every(_PANEL_PERIOD_S, self._show_panels)
        invitation = "The flight waits for you at" if self._resumes else "Watch the flight at"
        print(invitation, self._page.server.address, file=sys.stderr, flush=True)
        if opens:
            _open_in_browser(self._page.server.address)

    def on_status(self, status: FlightStatus) -> None:
        self._status = status
        self._remote.on_status(status)
        super().on_status(status)

    def leave(self, error: Exception | None) -> None:
        """Leave the page with the result, or with the reason why there is none."""
        super().leave(error)
        if self._status.phase not in (FlightStatus.ENDED, FlightStatus.FAILED):
            self._status = FlightStatus(phase=FlightStatus.FAILED, message=str(error or "interrupted"))
        self._show_frame()
        self._show_panels()
        self._page.close(self._status)

    def _show_frame(self) -> None:
        awaited = self._resumes and self._page.server.visited and self._status.phase == FlightStatus.PAUSED
        if awaited and self._remote.offers("resume"):
            self._resumes = False
            self._remote.start()
        self._remote.serve()
        snapshots = self.sampler.poll()
        for snapshot in snapshots:
            self._history.add(snapshot)
            self._score.add(snapshot)
        if snapshots:
            self._page.show_motion(snapshots[-1], self._history)

    def _show_panels(self) -> None:
        self._page.show_flight(self.sampler.info, self._status, self._score.channel_nmae_percent())
        if self.sampler.latest:
            self._page.show_signals(self.sampler.latest, self._history)


def _open_in_browser(address: str) -> None:
    """In a session of its own: the browser outlives Ctrl-C, and holds neither our terminal nor our pipes."""
    nowhere = subprocess.DEVNULL
    command = [sys.executable, "-I", "-m", "webbrowser", "-t", address]
    subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere, start_new_session=True)
