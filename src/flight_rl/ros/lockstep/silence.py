"""How long a node has been silent by its own fault. Time spent waiting for a processor does not count."""

import os
from collections.abc import Callable
from pathlib import Path

_RUNNABLE = b"R"
_HALTED = (b"T", b"t", b"Z", b"X")  # stopped, in a debugger, or dead


class Silence:
    """One node's silence. `find_pid` gives its process, or 0 if that is on another machine."""

    def __init__(self, find_pid: Callable[[], int]) -> None:
        self.seconds = 0.0
        self._find_pid = find_pid
        self._pid: int | None = None  # until it is first heard
        self._is_gone = False
        self._cpu_seconds = 0.0

    def end(self) -> None:
        """The node has been heard."""
        self.seconds = 0.0
        if self._pid is None or self._is_gone:
            pid = self._find_pid()
            self._pid = pid if pid != os.getpid() and _process_state(pid) else 0
            self._is_gone = False

    def extend(self, elapsed: float, is_starting: bool) -> float:
        """Let wall time pass, and return how much of it counts.

        A node may take long to start, so then only a dead or stopped process counts as silent.
        """
        counted = 0.0 if is_starting else elapsed
        if self._pid and (found := _process_state(self._pid)):
            state, cpu_seconds = found
            if state in _HALTED:
                counted = elapsed
            elif state == _RUNNABLE:
                counted = min(counted, cpu_seconds - self._cpu_seconds)
            self._cpu_seconds = cpu_seconds
        elif self._pid:
            self._is_gone, counted = True, elapsed
        self.seconds += counted
        return counted


def _process_state(pid: int) -> tuple[bytes, float] | None:
    """The state of a process's main thread, and the processor time that the process has had; see proc(5)."""
    try:
        state, *fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b")")[2].split()
    except (OSError, ValueError):
        return None
    user, system = fields[10:12]
    return state, (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
