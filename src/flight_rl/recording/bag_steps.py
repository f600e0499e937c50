"""Between a step's messages and its `Sample`."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import numpy as np

from flight_rl.control.interface import Reference
from flight_rl.flight.loop import Sample
from flight_rl.recording import messages
from flight_rl.recording.cdr import encode_clock, encode_clocks
from flight_rl.recording.messages import COMPANIONS, LEARNER, Step, Topic

TopicMessages = tuple[Topic, Sequence[int], Sequence[bytes]]  # with the tick of each

SAMPLE_TOPICS = (messages.STATE, messages.READING, messages.ATTITUDE_REFERENCE, messages.ACTUATOR_INPUT)
SAMPLE_COMPANIONS = tuple(
    t for t in messages.STEP_TOPICS if t not in (*messages.EVERY_STEP, messages.THROTTLE)
)
_MAX_PENDING = 20_000


class Joiner:
    """Collects live messages by stamp. Each topic's come in order; the topics may interleave in any way."""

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
    state = np.array(messages.STATE.codec.decode(step[messages.STATE]))
    return Sample(
        tick,
        state[1:13],
        messages.decode_reading(step[messages.READING]),
        messages.decode_reference(step[messages.ATTITUDE_REFERENCE], step.get(messages.GUIDANCE))[1],
        messages.decode_actuation(step[messages.ACTUATOR_INPUT], step.get(messages.ENGINE_INPUT)),
        messages.decode_learner(step[LEARNER]) if LEARNER in step else None,
        state[13:],
        messages.decode_auxiliary(step.get(messages.AUXILIARY_READING)),
        messages.decode_sensor_health(step.get(messages.SENSOR_HEALTH)),
    )


def to_step(sample: Sample, reference: Reference) -> Step:
    """The messages that the graph sends for a sample, in which the simulator gave `reference`."""
    tick, actuation = sample.step, sample.actuation
    assert sample.motion is not None
    return {
        messages.CLOCK: encode_clock(tick),
        messages.STATE: messages.STATE.codec.encode(
            tick, tick, *sample.state.tolist(), *sample.motion.tolist()
        ),
        **messages.reference_messages(tick, tick, reference, 0),
        **messages.reading_messages(tick, tick, sample.reading, sample.auxiliary),
        messages.ATTITUDE_REFERENCE: messages.encode_reference(tick, tick, sample.reference, 0),
        **messages.command_messages(
            tick, tick, actuation.command, sample.learner, actuation.throttle, sample.sensor_health
        ),
        **messages.actuation_messages(tick, tick, actuation),
    }


def encode_samples(samples: Sequence[Sample], references: Sequence[Reference]) -> Iterator[TopicMessages]:
    """The messages of `to_step` for many samples. Those that announce no companion are encoded in columns."""
    plain: list[tuple[Sample, Reference]] = []
    others: dict[Topic, dict[int, bytes]] = defaultdict(dict)
    for sample, reference in zip(samples, references, strict=True):
        actuation = sample.actuation
        if (
            sample.step
            and reference.airspeed is reference.heading is None
            and sample.auxiliary is None
            and actuation.throttle is None
            and not actuation.engine_health
            and not (sample.sensor_health and any(sample.sensor_health))
        ):
            plain.append((sample, reference))
        else:
            for topic, data in to_step(sample, reference).items():
                others[topic][sample.step] = data
    for topic, by_tick in others.items():
        yield topic, list(by_tick), list(by_tick.values())
    if plain:
        yield from _encode_columns(*zip(*plain, strict=True))


def _encode_columns(samples: Sequence[Sample], references: Sequence[Reference]) -> Iterator[TopicMessages]:
    given, inputs = _transposed(samples), _transposed([sample.actuation for sample in samples])
    ticks, commands = np.array(given.step), np.array(inputs.command).T
    reports = {sample.step: sample.learner for sample in samples if sample.learner is not None}
    columns = {
        messages.STATE: (*np.array(given.state).T, *np.array(given.motion).T),
        messages.REFERENCE: _reference_columns(references),
        messages.READING: np.array(given.reading).T,
        messages.ATTITUDE_REFERENCE: _reference_columns(given.reference),
        messages.COMMAND: (*commands, np.isin(ticks, list(reports))),
        messages.ACTUATOR_INPUT: (
            *commands,
            *np.array(inputs.surfaces).T,
            *zip(*inputs.damage, strict=True),
            *zip(*inputs.effectiveness, strict=True),
            *zip(*inputs.failed, strict=True),
        ),
    }
    yield messages.CLOCK, given.step, encode_clocks(ticks)
    if reports:
        yield (
            LEARNER,
            list(reports),
            [messages.encode_learner(at, at, report) for at, report in reports.items()],
        )
    for topic, values in columns.items():
        yield topic, given.step, topic.codec.encode_columns(ticks, ticks, *values)


def _reference_columns(references: Sequence[Reference]) -> tuple[Any, ...]:
    given = _transposed(references)
    has_pitch = [pitch is not None for pitch in given.pitch]
    pitches = [0.0 if pitch is None else pitch for pitch in given.pitch]
    return given.altitude, given.roll, given.sideslip, pitches, has_pitch, 0


def _transposed(rows: Sequence[Any]) -> Any:
    """Named tuples as one, whose fields are columns."""
    return rows[0]._make(zip(*rows, strict=True))
