"""What the node that leads a flight knows of the others, from their heartbeats."""

from collections.abc import Sequence
from typing import Any

from flight_rl.errors import FlightRlError, InputError
from flight_rl.recording.cdr import tick_at


class Watchdog:
    """The nodes that a flight cannot do without, in the order in which a step reaches them."""

    def __init__(self, roles: Sequence[str]) -> None:
        self.heartbeats: dict[str, Any] = {}
        self.awaited_tick = dict.fromkeys(roles, 0)
        self._silence = dict.fromkeys(roles, 0.0)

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
        self._silence[role] = 0.0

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

    def longest_silence(self, elapsed: float) -> tuple[float, str]:
        """Let time pass, and say who has been silent longest, and for how long."""
        for role in self._silence:
            self._silence[role] += elapsed
        return max(((seconds, role) for role, seconds in self._silence.items()), default=(0.0, ""))
