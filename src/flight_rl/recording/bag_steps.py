"""Between a step's messages and its `Sample`."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, compress
from operator import attrgetter
from typing import Any

import numpy as np

from flight_rl.control.interface import Reference, Vector
from flight_rl.flight.loop import Sample
from flight_rl.recording import messages
from flight_rl.recording.cdr import encode_clock, encode_clocks
from flight_rl.recording.messages import LEARNER, Step, Topic

TopicMessages = tuple[Topic, Sequence[int], Sequence[bytes]]  # with the tick of each

SAMPLE_TOPICS = (messages.STATE, messages.READING, messages.ATTITUDE_REFERENCE, messages.ACTUATOR_INPUT)
SAMPLE_COMPANIONS = tuple(
    t for t in messages.STEP_TOPICS if t not in (*messages.EVERY_STEP, messages.THROTTLE)
)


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
    is_plain = list(map(_is_plain, samples, references))
    others: dict[Topic, dict[int, bytes]] = defaultdict(dict)
    for sample, reference, plain in zip(samples, references, is_plain, strict=True):
        if not plain:
            for topic, data in to_step(sample, reference).items():
                others[topic][sample.step] = data
    for topic, by_tick in others.items():
        yield topic, list(by_tick), list(by_tick.values())
    if any(is_plain):
        yield from _encode_columns(list(compress(samples, is_plain)), list(compress(references, is_plain)))


def _is_plain(sample: Sample, reference: Reference) -> bool:
    return (
        sample.step > 0
        and reference.airspeed is reference.heading is None
        and sample.auxiliary is None
        and sample.actuation.throttle is None
        and not sample.actuation.engine_health
        and True not in (sample.sensor_health or ())
    )


def _encode_columns(samples: list[Sample], references: list[Reference]) -> Iterator[TopicMessages]:
    steps, inputs = [sample.step for sample in samples], [sample.actuation for sample in samples]
    commands = _vector_columns(inputs, "command")
    reports = {sample.step: sample.learner for sample in samples if sample.learner is not None}
    columns = {
        messages.STATE: (*_vector_columns(samples, "state"), *_vector_columns(samples, "motion")),
        messages.REFERENCE: _reference_columns(references),
        messages.READING: _vector_columns(samples, "reading"),
        messages.ATTITUDE_REFERENCE: _reference_columns([sample.reference for sample in samples]),
        messages.COMMAND: (*commands, [step in reports for step in steps]),
        messages.ACTUATOR_INPUT: (
            *commands,
            *_vector_columns(inputs, "surfaces"),
            *_tuple_columns(inputs, "damage"),
            *_tuple_columns(inputs, "effectiveness"),
            *_tuple_columns(inputs, "failed"),
        ),
    }
    ticks = np.array(steps)
    yield messages.CLOCK, steps, encode_clocks(ticks)
    if reports:
        yield LEARNER, list(reports), list(map(messages.encode_learner, reports, reports, reports.values()))
    for topic, values in columns.items():
        yield topic, steps, topic.codec.encode_columns(ticks, ticks, *values)


def _reference_columns(references: list[Reference]) -> tuple[Any, ...]:
    pitches = np.array([reference.pitch for reference in references], float)  # NaN for None
    given = (list(map(attrgetter(name), references)) for name in ("altitude", "roll", "sideslip"))
    return *given, np.nan_to_num(pitches), ~np.isnan(pitches), 0


def _vector_columns(rows: Sequence[object], field: str) -> Vector:
    return np.array(list(map(attrgetter(field), rows))).T


def _tuple_columns(rows: Sequence[object], field: str) -> Vector:
    values = chain.from_iterable(map(attrgetter(field), rows))
    return np.fromiter(values, float).reshape(len(rows), -1).T
