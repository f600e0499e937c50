"""When the next step may go out: at its time, unless the flight is paused."""

import time
from collections.abc import Callable

from flight_rl.errors import InputError
from flight_rl.ros.lockstep.pacing import Pacer


class StepGate:
    """Holds steps back. `wake_in(seconds)` must have `allows_step` asked again after that long."""

    def __init__(self, speed: float, paused: bool, wake_in: Callable[[float], None]) -> None:
        self.pacer = Pacer(speed)
        self.paused = paused
        self._single_steps = 0
        self._wake_in = wake_in

    def allows_step(self) -> bool:
        """Whether a step may go out now. If so, it counts as sent."""
        now = time.monotonic()
        if self.paused:
            if not self._single_steps:
                return False
            self._single_steps -= 1
            self.pacer.restart(now)
        elif now < self.pacer.due:
            self._wake_in(self.pacer.due - now)
            return False
        self.pacer.sent(now)
        return True

    def hurry(self) -> None:
        """Let the next step go out at once, even in a pause."""
        if self.paused:
            self._single_steps = max(self._single_steps, 1)
        self.pacer.restart(time.monotonic())
        self._wake_in(0.0)

    def resume(self) -> None:
        """End a pause."""
        if not self.paused:
            raise InputError("the flight is not paused")
        self.paused, self._single_steps = False, 0
        self.hurry()

    def add_single_step(self) -> int:
        """Let one more step through a pause. Returns how many may now go."""
        if not self.paused:
            raise InputError("the flight is not paused; call pause first")
        self._single_steps += 1
        self._wake_in(0.0)
        return self._single_steps

    def set_speed(self, speed: float) -> None:
        """Go on at another speed."""
        self.pacer.set_speed(speed, time.monotonic())
        self._wake_in(0.0)
