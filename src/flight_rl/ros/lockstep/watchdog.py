"""What the node that leads a flight knows of the others, from their heartbeats."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from flight_rl.errors import FlightRlError, InputError
from flight_rl.recording.cdr import tick_at
from flight_rl.ros.lockstep.silence import Silence


class Watchdog:
    """The nodes that a flight cannot do without, in the order in which a step reaches them."""

    def __init__(self, roles: Sequence[str], find_pid: Callable[[str], int]) -> None:
        self.heartbeats: dict[str, Any] = {}
        self.awaited_tick = dict.fromkeys(roles, 0)
        self._silence = {role: Silence(partial(find_pid, role)) for role in roles}

    def hear(self, heartbeat: Any) -> None:
        """Note a heartbeat. Raises the failure that it reports."""
        role = heartbeat.node
        if role not in self.awaited_tick:
            return
        if heartbeat.failure:
            kind = InputError if heartbeat.exit_status == InputError.exit_status else FlightRlError
            raise kind(heartbeat.failure)
        self.heartbeats[role] = heartbeat
        self.awaited_tick[role] = tick_at(heartbeat.header.stamp.sec, heartbeat.header.stamp.nanosec)
        self._silence[role].end()

    def not_ready(self) -> list[str]:
        """Those that have not been heard, or are still setting up."""
        return [
            role
            for role in self.awaited_tick
            if role not in self.heartbeats or not self.heartbeats[role].ready
        ]

    def behind(self, tick: int) -> list[str]:
        """Those that are not through with a tick."""
        return [role for role, awaited in self.awaited_tick.items() if awaited <= tick]

    def let_pass(self, elapsed: float, is_starting: bool) -> float:
        """Let wall time pass. Returns how much of it no node has spent waiting for a processor."""
        return min((each.extend(elapsed, is_starting) for each in self._silence.values()), default=elapsed)

    def longest_silence(self) -> tuple[float, str]:
        """For how long a node has been silent, at most, and which."""
        return max(((each.seconds, role) for role, each in self._silence.items()), default=(0.0, ""))
