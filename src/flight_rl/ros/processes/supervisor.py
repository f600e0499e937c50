"""Nodes as child processes: starting them, noticing their end, and leaving none behind."""

import os
import signal
import subprocess
import sys
import time
from collections.abc import Sequence

from flight_rl.errors import FlightRlError, InputError
from flight_rl.ros.processes.executable import SUPERVISOR_VARIABLE
from flight_rl.ros.processes.executor import POLL_S
from flight_rl.ros.processes.signals import STOP_SIGNALS
from flight_rl.ros.roles import DEFAULT_TIMEOUT_S

_GRACE_S = 1.0
_DDS_LOG_MARK = "\x1b["  # Without our profile, Fast DDS logs to stdout, in colour.
# As the executables that colcon installs: the working directory is not on the path.
_MAIN = (
    "import sys; del sys.path[0]; from flight_rl.ros.processes.executable import main; sys.exit(main({!r}))"
)


class Children:
    """A process for each role."""

    def __init__(
        self, roles: Sequence[str], arguments: Sequence[str], shared_files: Sequence[int] = ()
    ) -> None:
        self._processes: dict[str, subprocess.Popen[str]] = {}
        self._stopped_for = dict.fromkeys(roles, 0.0)
        self._said: dict[str, str] = {}
        environment = os.environ | {SUPERVISOR_VARIABLE: str(os.getpid())}
        # A child lifts the block once it has its handlers, so an early Ctrl-C leaves no traceback.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        try:
            for role in roles:
                self._processes[role] = subprocess.Popen(
                    [sys.executable, "-c", _MAIN.format(role), *arguments],
                    stdin=subprocess.DEVNULL,
                    stdout=subprocess.PIPE,
                    text=True,
                    env=environment,
                    pass_fds=shared_files,
                )
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def __enter__(self) -> "Children":
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._processes.values():
            process.send_signal(signal.SIGKILL if _is_stopped(process) else signal.SIGTERM)
        deadline = time.monotonic() + _GRACE_S
        for role, process in self._processes.items():
            try:
                process.wait(max(deadline - time.monotonic(), 0.0))
            except subprocess.TimeoutExpired:
                process.kill()
            self._read(role)

    def check(self) -> None:
        """Raise an error that names a child which has failed, died or frozen. Call it every POLL_S."""
        ended = {role: status for role, process in self._processes.items() if (status := process.poll())}
        if ended:
            role = min(ended, key=ended.__getitem__)
            if ended[role] < 0:
                raise FlightRlError(f"the {role} node was killed by {signal.Signals(-ended[role]).name}")
            kind = InputError if ended[role] == InputError.exit_status else FlightRlError
            raise kind(self._read(role) or f"the {role} node crashed")
        for role, process in self._processes.items():
            self._stopped_for[role] = self._stopped_for[role] + POLL_S if _is_stopped(process) else 0.0
            if self._stopped_for[role] > DEFAULT_TIMEOUT_S:
                raise FlightRlError(f"the {role} node is frozen: its process has been stopped")

    def interrupt(self, role: str) -> None:
        """Ask one child to stop."""
        self._processes[role].send_signal(signal.SIGINT)

    def wait_for(self, role: str) -> str:
        """Wait for a child to end, watching them all, and return what it printed."""
        while self._processes[role].poll() is None:
            self.check()
            time.sleep(POLL_S)
        if self._processes[role].returncode:
            self.check()
        return self._read(role)

    def _read(self, role: str) -> str:
        if role not in self._said:
            lines = self._processes[role].communicate()[0].splitlines()
            self._said[role] = "\n".join(line for line in lines if _DDS_LOG_MARK not in line).strip()
        return self._said[role]


def _is_stopped(process: "subprocess.Popen[str]") -> bool:
    if process.poll() is not None:
        return False
    flags = os.WSTOPPED | os.WEXITED | os.WNOHANG | os.WNOWAIT
    state = os.waitid(os.P_PID, process.pid, flags)
    return state is not None and state.si_code == os.CLD_STOPPED
