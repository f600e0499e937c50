"""The topics of the lock-step, as a subscriber takes them: each step once, whole, and in order."""

from collections import deque
from collections.abc import Mapping

from flight_rl.errors import FlightRlError
from flight_rl.recording import messages
from flight_rl.recording.cdr import tick_of
from flight_rl.recording.messages import Step, Topic

BACKLOG = 3000
"""Messages that may queue on a topic. `ros2 bag play` sends that many while a controller compiles."""


class Inbox(deque[bytes]):
    """One topic's messages not yet used. Repeats, stale messages and those from the future never get in."""

    def __init__(self, topic: Topic, full_name: str) -> None:
        super().__init__()
        self.next_tick = 0
        self._topic = topic
        self._full_name = full_name
        self._last = b""
        self._first_ahead = 0

    def offer(self, data: bytes) -> bool:
        """Take the next message. Two different ones for a step would leave the result to chance."""
        tick = tick_of(data)
        if tick == self.next_tick:
            self.next_tick += 1
            self._last = data
            self.append(data)
            return True
        if tick > self.next_tick >= self._first_ahead:
            self._first_ahead = tick
        elif 0 < tick == self.next_tick - 1:
            first, second = (self._topic.codec.decode(message) for message in (self._last, data))
            if repr(first) != repr(second):
                raise FlightRlError(
                    f"two different messages came on {self._full_name} for step {first[0]}: more than "
                    "one node publishes there; stop the other, or give it a namespace of its own"
                )
        return False

    def awaited(self) -> str:
        """The message that must come next."""
        awaited = f"step {self.next_tick} on {self._full_name}"
        if self._first_ahead <= self.next_tick:
            return awaited
        return (
            f"{awaited}, where step {self._first_ahead} came in its place; "
            "play a bag from its start, with --delay 3 so that this node can subscribe"
        )


class StepInbox:
    """Several topics, each under its full name. A step is whole once its announced companions are here."""

    def __init__(self, names: Mapping[Topic, str]) -> None:
        self.tick = 0
        """That of the next step to be taken."""
        self._names = names
        self._inboxes = {t: Inbox(t, name) for t, name in names.items() if t in messages.EVERY_STEP}
        self._companions: dict[Topic, dict[int, bytes]] = {t: {} for t in names if t not in self._inboxes}
        self._accompanied = [t for t in self._inboxes if names.keys() & messages.COMPANIONS.get(t, ())]
        self._step: Step | None = None
        self._lacking: Topic | None = None

    def offer(self, topic: Topic, data: bytes) -> bool:
        """Take a message, and say whether it is news."""
        if (inbox := self._inboxes.get(topic)) is not None:
            return inbox.offer(data)
        tick = tick_of(data)
        if is_news := self.tick <= tick < self.tick + BACKLOG:
            self._companions[topic][tick] = data
        return is_news

    def peek(self) -> Step | None:
        """The next step, if it is whole."""
        if self._step is None and all(self._inboxes.values()):
            step = {topic: inbox[0] for topic, inbox in self._inboxes.items()}
            for topic in self._accompanied:
                for companion in messages.announced(topic, step[topic]):
                    if (waiting := self._companions.get(companion)) is not None:
                        if self.tick not in waiting:
                            self._lacking = companion
                            return None
                        step[companion] = waiting[self.tick]
            self._step = step
        return self._step

    def advance(self) -> None:
        """Drop the step that `peek` gave."""
        for inbox in self._inboxes.values():
            inbox.popleft()
        for waiting in self._companions.values():
            waiting.pop(self.tick, None)
        self._step = None
        self.tick += 1

    def awaited(self) -> str:
        """A message that the next step lacks; empty if it is whole."""
        for inbox in self._inboxes.values():
            if not inbox:
                return inbox.awaited()
        return "" if self.peek() or not self._lacking else f"step {self.tick} on {self._names[self._lacking]}"
