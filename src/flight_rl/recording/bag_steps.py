"""Putting the messages of several topics back together as steps, whether they come live or from a bag."""

from collections.abc import Collection

from flight_rl.flight.loop import Sample
from flight_rl.recording import messages
from flight_rl.recording.messages import COMPANIONS, LEARNER, Step, Topic

__all__ = ["Step"]

SAMPLE_TOPICS = (messages.STATE, messages.READING, messages.ATTITUDE_REFERENCE, messages.ACTUATOR_INPUT)
_MAX_PENDING = 20_000


class Joiner:
    """Collects messages by stamp. Each topic's must come in order; the topics may interleave in any way."""

    def __init__(self, topics: Collection[Topic]) -> None:
        self._needed = frozenset(topics).intersection(messages.EVERY_STEP)
        self._companions = frozenset(topics) - self._needed
        self._leaders = [t for t in self._needed if not self._companions.isdisjoint(COMPANIONS.get(t, ()))]
        self._pending: dict[int, Step] = {}
        self.next_tick = 0

    def add(self, topic: Topic, tick: int, data: bytes) -> Step | None:
        """The step that this message completes, if it does. Repeats and stale messages are ignored."""
        if tick < self.next_tick:
            return None
        step = self._pending.get(tick)
        if step is None:
            step = self._pending[tick] = {}
            if len(self._pending) > _MAX_PENDING:
                del self._pending[next(iter(self._pending))]
        step.setdefault(topic, data)
        if len(step) < len(self._needed) or not self._needed <= step.keys():
            return None
        for leader in self._leaders:
            for companion in messages.announced(leader, step[leader]):
                if companion not in step and companion in self._companions:
                    return None
        self.next_tick = tick + 1
        return self._pending.pop(tick)


def to_sample(tick: int, step: Step) -> Sample:
    """A step as observers take it. Its number is the tick, so that time runs on through a reset."""
    return Sample(
        tick,
        messages.decode_state(step[messages.STATE]),
        messages.decode_reading(step[messages.READING]),
        messages.decode_reference(step[messages.ATTITUDE_REFERENCE])[1],
        messages.decode_actuation(step[messages.ACTUATOR_INPUT]),
        messages.decode_learner(step[LEARNER]) if LEARNER in step else None,
    )
