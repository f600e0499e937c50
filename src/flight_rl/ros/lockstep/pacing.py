"""Keeping simulated time in step with the wall clock, and measuring how well that goes."""

import math

from flight_rl.control.interface import DT
from flight_rl.errors import InputError

MIN_SPEED = 0.001

_MAX_BACKLOG_S = 0.1
_SHORTEST_S = 1e-6
_BIN_RATIO = 1.05
_BINS = 400


def check_speed(speed: float) -> float:
    """The speed, if it is one."""
    if speed != 0 and not MIN_SPEED <= speed < math.inf:
        raise InputError(
            f"speed must be 0, for as fast as possible, or at least {MIN_SPEED:g}, not {speed:g}"
        )
    return speed


class Pacer:
    """Says when the next step is due. All times are wall seconds on one monotonic clock."""

    def __init__(self, speed: float) -> None:
        self.missed_deadlines = 0
        self.latency_max = 0.0
        self._latency_sum = 0.0
        self._histogram = [0] * _BINS
        self._sent = 0.0
        self.set_speed(speed, 0.0)

    def set_speed(self, speed: float, now: float) -> None:
        """Go on at `speed` simulated seconds a second, or as fast as possible if that is 0."""
        self._period = DT / speed if check_speed(speed) else 0.0
        self.restart(now)

    def restart(self, now: float) -> None:
        """Make the next step due now, and forget any backlog."""
        self.due = now

    def sent(self, now: float) -> None:
        """A step has gone out. A short delay is caught up; a long one is not."""
        self._sent = now
        self.due = max(self.due, now - _MAX_BACKLOG_S) + self._period

    def answered(self, now: float) -> None:
        """The step has come back."""
        latency = max(now - self._sent, _SHORTEST_S)
        self._latency_sum += latency
        self.latency_max = max(self.latency_max, latency)
        self._histogram[min(int(math.log(latency / _SHORTEST_S, _BIN_RATIO)), _BINS - 1)] += 1
        if self._period and now > self.due:
            self.missed_deadlines += 1

    def latency_mean(self) -> float:
        """The mean time from sending a step to its answer."""
        return self._latency_sum / max(sum(self._histogram), 1)

    def latency_p99(self) -> float:
        """A latency that 99 % of the steps kept to, at most 5 % above the true percentile."""
        left = 0.99 * sum(self._histogram)
        for index, count in enumerate(self._histogram):
            left -= count
            if left <= 0:
                return min(_SHORTEST_S * _BIN_RATIO ** (index + 1), self.latency_max)
        return self.latency_max
