"""Between a step's messages and its `Sample`."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from flight_rl.control.interface import LearnerStatus, Reference
from flight_rl.flight.injector import Actuation
from flight_rl.flight.loop import Sample
from flight_rl.recording import messages
from flight_rl.recording.batches import Integers
from flight_rl.recording.cdr import encode_clock
from flight_rl.recording.messages import LEARNER, Step

# A held step is a row: the sample's plain fields, then those of its two tuples and of the simulator's one.
_PLAIN_FIELDS = len(Sample._fields) - 2
_TUPLES: tuple[Any, ...] = (Reference, Actuation, Reference)
_WIDTH = _PLAIN_FIELDS + sum(len(kind._fields) for kind in _TUPLES)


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
    """The messages that the graph sends for a sample, or stacked ones. The simulator gave `reference`."""
    tick, actuation = sample.step, sample.actuation
    assert sample.motion is not None
    return {
        messages.CLOCK: encode_clock(tick),
        messages.STATE: messages.STATE.codec.encode(tick, tick, *sample.state, *sample.motion),
        **messages.reference_messages(tick, tick, reference, 0),
        **messages.reading_messages(tick, tick, sample.reading, sample.auxiliary),
        messages.ATTITUDE_REFERENCE: messages.encode_reference(tick, tick, sample.reference, 0),
        **messages.command_messages(
            tick, tick, actuation.command, sample.learner, actuation.throttle, sample.sensor_health
        ),
        **messages.actuation_messages(tick, tick, actuation),
    }


class HeldSteps:
    """Steps that wait to be encoded together, which is several times quicker than one by one."""

    def __init__(self) -> None:
        # The steps' values stand in flat lists, since holding their tuples would busy the garbage collector.
        self._by_layout: defaultdict[Hashable, list[Any]] = defaultdict(list)

    def add(self, sample: Sample, reference: Reference) -> None:
        """Hold a sample, in which the simulator gave `reference`."""
        step, state, reading, attitude, actuation, learner, motion, auxiliary, health = sample
        throttle = actuation.throttle
        layout = (  # all that decides which messages a step has, and their sizes
            step == 0,
            learner is None,
            auxiliary is None,
            health and tuple(health),
            throttle and len(throttle),
            actuation.engine_health,
            attitude.pitch is None,
            reference.pitch is None,
            reference.airspeed is None,
            reference.heading is None,
        )
        plain = step, state, reading, learner, motion, auxiliary, health
        self._by_layout[layout].extend(plain + attitude + actuation + reference)

    def take(self) -> Iterator[tuple[Integers, Step]]:
        """For each layout, its ticks and their messages, which stand end to end."""
        while self._by_layout:
            _, values = self._by_layout.popitem()
            columns = (_stack(values[index::_WIDTH]) for index in range(_WIDTH))
            steps, state, reading, learner, *further = islice(columns, _PLAIN_FIELDS)
            ticks = steps.astype(np.int64)
            attitude, actuation, reference = (kind(*islice(columns, len(kind._fields))) for kind in _TUPLES)
            samples = Sample(ticks, state, reading, attitude, actuation, learner, *further)
            yield ticks, to_step(samples, reference)


def _stack(values: list[Any]) -> Any:
    """One value for many steps: each number or array in it gains a last axis, unless it never changes."""
    first = values[0]
    if isinstance(first, np.ndarray):
        return np.frombuffer(b"".join(values)).reshape(len(values), len(first)).T
    if isinstance(first, LearnerStatus):
        fields: list[Any] = [np.moveaxis(np.array(field), 0, -1) for field in zip(*values, strict=True)]
        return LearnerStatus(*fields)
    if not isinstance(first, tuple | None):
        return np.fromiter(values, float, len(values))
    return first if first is None or values.count(first) == len(values) else tuple(np.array(values).T)
