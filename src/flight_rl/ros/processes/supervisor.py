"""Nodes as child processes: starting them, noticing their end, and leaving none behind."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress

from flight_rl.errors import FlightRlError, InputError
from flight_rl.ros.processes.executor import POLL_S
from flight_rl.ros.processes.signals import STOP_SIGNALS
from flight_rl.ros.roles import DEFAULT_TIMEOUT_S

_DISPENSABLE = "watch"  # The flight goes on if it is killed or frozen.
_GRACE_S = 1.0
_PAGE_GRACE_S = 3.0  # in which it sends the result to its visitors
_STDERR = 2
# As the executables that colcon installs: the working directory is not on the path.
_MAIN = (
    "import sys; del sys.path[0]; from flight_rl.ros.processes.executable import supervised_main; "
    "sys.exit(supervised_main({!r}, {}, {}))"
)


class Children:
    """A process for each role. What they print goes to stderr.

    Once this process has noted `signals`, they are interrupted too, and that is no failure.
    """

    def __init__(
        self,
        roles: Sequence[str],
        arguments: Sequence[str],
        signals: Sequence[int],
        shared_files: Sequence[int],
    ) -> None:
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        self._channels = {role: tempfile.TemporaryFile() for role in roles}  # noqa: SIM115
        self._stopped_for = dict.fromkeys(roles, 0.0)
        self._signals = signals
        self._is_interrupted = False
        # A child lifts the block once it has its handlers, so an early Ctrl-C leaves no traceback.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, STOP_SIGNALS)
        try:
            for role, channel in self._channels.items():
                self._processes[role] = subprocess.Popen(
                    [sys.executable, "-c", _MAIN.format(role, os.getpid(), channel.fileno()), *arguments],
                    stdin=subprocess.DEVNULL,
                    stdout=_STDERR,
                    pass_fds=(*shared_files, channel.fileno()),
                )
        except OSError:
            self.__exit__()
            raise
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, mask)

    def __enter__(self) -> "Children":
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._processes.values():
            process.send_signal(signal.SIGKILL if _is_stopped(process) else signal.SIGTERM)
        asked = time.monotonic()
        for role, process in self._processes.items():
            grace = _PAGE_GRACE_S if role == _DISPENSABLE else _GRACE_S
            with suppress(subprocess.TimeoutExpired):
                process.wait(max(asked + grace - time.monotonic(), 0.0))
            process.kill()
            process.wait()
        for channel in self._channels.values():
            channel.close()

    def check(self) -> None:
        """Raise an error that names a child which has failed, died or frozen. Call it every POLL_S."""
        ended = {role: status for role, process in self._processes.items() if (status := process.poll())}
        if ended.get(_DISPENSABLE) not in (FlightRlError.exit_status, InputError.exit_status):
            ended.pop(_DISPENSABLE, None)
        if self._signals and not self._is_interrupted:
            self._is_interrupted = True
            for process in self._processes.values():
                process.send_signal(signal.SIGINT)
        if ended and not self._is_interrupted:
            role = min(ended, key=ended.__getitem__)
            if ended[role] < 0:
                raise FlightRlError(f"the {role} node was killed by {signal.Signals(-ended[role]).name}")
            kind = InputError if ended[role] == InputError.exit_status else FlightRlError
            raise kind(self._read(role) or f"the {role} node crashed")
        for role, process in self._processes.items():
            self._stopped_for[role] = self._stopped_for[role] + POLL_S if _is_stopped(process) else 0.0
            if self._stopped_for[role] > DEFAULT_TIMEOUT_S and role != _DISPENSABLE:
                raise FlightRlError(f"the {role} node is frozen: its process has been stopped")

    def result_of(self, role: str) -> str:
        """Wait for a child to end, watching them all. Returns its result as JSON, if it has one."""
        while self._processes[role].poll() is None:
            self.check()
            time.sleep(POLL_S)
        if self._processes[role].returncode:
            self.check()
            return ""
        return self._read(role)

    def _read(self, role: str) -> str:
        self._channels[role].seek(0)
        return self._channels[role].read().decode()


def _is_stopped(process: "subprocess.Popen[bytes]") -> bool:
    if process.poll() is not None:
        return False
    flags = os.WSTOPPED | os.WEXITED | os.WNOHANG | os.WNOWAIT
    state = os.waitid(os.P_PID, process.pid, flags)
    return state is not None and state.si_code == os.CLD_STOPPED
