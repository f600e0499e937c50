"""One topic of the lock-step, as its subscriber takes it: each step once, and in order."""

from collections import deque

from flight_rl.errors import FlightRlError
from flight_rl.recording.cdr import tick_of
from flight_rl.recording.messages import Topic


class Inbox(deque[bytes]):
    """The messages not yet used. Repeats, stale messages and those from the future never get in."""

    def __init__(self, topic: Topic, full_name: str) -> None:
        super().__init__()
        self.next_tick = 0
        self._topic = topic
        self._full_name = full_name
        self._last = b""

    def offer(self, data: bytes) -> bool:
        """Take the next message. Two different ones for a step would leave the result to chance."""
        tick = tick_of(data)
        if tick == self.next_tick:
            self.next_tick += 1
            self._last = data
            self.append(data)
            return True
        if 0 < tick == self.next_tick - 1:
            first, second = (self._topic.codec.decode(message) for message in (self._last, data))
            if repr(first) != repr(second):
                raise FlightRlError(
                    f"two different messages came on {self._full_name} for step {first[0]}: more than "
                    "one node publishes there; stop the other, or give it a namespace of its own"
                )
        return False
