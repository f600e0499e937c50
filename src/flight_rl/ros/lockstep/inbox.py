"""The topics of the lock-step, as a subscriber takes them: each step once, whole, and in order."""

from collections import defaultdict
from collections.abc import Mapping

from flight_rl.errors import FlightRlError
from flight_rl.recording import messages
from flight_rl.recording.cdr import tick_of
from flight_rl.recording.messages import Step, Topic

BACKLOG = 3000
"""Messages that may queue on a topic. `ros2 bag play` sends that many while a controller compiles."""


class StepInbox:
    """Topics, each under its full name. A step is whole once the companions that it announces are here too.

    Repeats, stale messages and those that skip a step never get in.
    """

    def __init__(self, names: Mapping[Topic, str]) -> None:
        self.tick = 0
        """That of the next step to be taken."""
        self.whole: Step | None = None
        """That step, once it is whole."""
        self._names = names
        self._next_ticks = {topic: 0 for topic in names if topic in messages.EVERY_STEP}
        self._announcing = [t for t in self._next_ticks if names.keys() & messages.COMPANIONS.get(t, ())]
        self._parts: defaultdict[int, Step] = defaultdict(dict)
        self._companions: defaultdict[int, Step] = defaultdict(dict)
        self._last: Step = {}
        self._skipped_to: dict[Topic, int] = {}

    def offer(self, topic: Topic, data: bytes) -> bool:
        """Take a message, and say whether it is news."""
        tick, expected = tick_of(data), self._next_ticks.get(topic)
        if tick == expected:
            self._next_ticks[topic] = tick + 1
            self._parts[tick][topic] = self._last[topic] = data
        elif expected is not None:
            self._check_unexpected(topic, data, tick, expected)
            return False
        elif self.tick <= tick < self.tick + BACKLOG:
            self._companions[tick][topic] = data
        else:
            return False
        if self.whole is None and len(self._parts[self.tick]) == len(self._next_ticks):
            self._assemble()
        return True

    def advance(self) -> None:
        """Drop the whole step."""
        del self._parts[self.tick]
        self._companions.pop(self.tick, None)
        self.tick += 1
        self.whole = None
        if len(self._parts[self.tick]) == len(self._next_ticks):
            self._assemble()

    def awaited(self) -> str:
        """A message that the next step lacks; empty if it is whole."""
        for topic in self._next_ticks:
            if topic not in self._parts[self.tick]:
                awaited = f"step {self.tick} on {self._names[topic]}"
                if self._skipped_to.get(topic, 0) <= self.tick:
                    return awaited
                return (
                    f"{awaited}, where step {self._skipped_to[topic]} came in its place; "
                    "play a bag from its start, with --delay 3 so that this node can subscribe"
                )
        lacking = self._assemble()
        return f"step {self.tick} on {self._names[lacking]}" if lacking else ""

    def _assemble(self) -> Topic | None:
        """Add the announced companions to the next step. Returns one that has not come, if any."""
        step = self._parts[self.tick]
        for topic in self._announcing:
            for companion in messages.announced(topic, step[topic]):
                if companion in self._companions[self.tick]:
                    step = step | {companion: self._companions[self.tick][companion]}
                elif companion in self._names:
                    return companion
        self.whole = step
        return None

    def _check_unexpected(self, topic: Topic, data: bytes, tick: int, expected: int) -> None:
        """Two different messages for a step would leave the result to chance."""
        if tick > expected >= self._skipped_to.get(topic, 0):
            self._skipped_to[topic] = tick
        elif 0 < tick == expected - 1:
            first, second = (topic.codec.decode(message) for message in (self._last[topic], data))
            if repr(first) != repr(second):
                raise FlightRlError(
                    f"two different messages came on {self._names[topic]} for step {first[0]}: more than "
                    "one node publishes there; stop the other, or give it a namespace of its own"
                )
