"""Reading a flight from a bag: ours, or one that `ros2 bag record` wrote."""

import json
import os
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, ExitStack
from functools import cached_property
from itertools import cycle
from pathlib import Path
from typing import Any, NamedTuple

from flight_rl.control.interface import DT
from flight_rl.errors import InputError
from flight_rl.flight.loop import Sample
from flight_rl.flight.trace import Trace
from flight_rl.recording import messages
from flight_rl.recording.bag_steps import SAMPLE_COMPANIONS, SAMPLE_TOPICS, to_sample
from flight_rl.recording.bag_storage import Storage
from flight_rl.recording.bag_survey import Survey, ticks_of, up_to_reading
from flight_rl.recording.batches import Batch, Channel
from flight_rl.recording.flight_log import FlightInfo, Intervention
from flight_rl.recording.messages import EVERY_STEP, READING, Step, Topic

_FLIGHT_TOPICS = (*messages.STEP_TOPICS, messages.FLIGHT, messages.INTERVENTION, messages.STATUS)
_TRACE_CAPACITY = 16_384  # steps; a longer flight is thinned to about half as many


class Block(NamedTuple):
    """Whole steps in order, with each topic's messages by tick. Only a companion topic lacks some of them."""

    ticks: list[int]
    messages: dict[Topic, dict[int, bytes]]

    def step(self, tick: int) -> Step:
        """The messages of one step."""
        return {topic: found[tick] for topic, found in self.messages.items() if tick in found}

    def flight_start(self, tick: int) -> int:
        """The tick of the last reset before a step; 0 if there was none."""
        topic, data = next(iter(self.step(tick).items()))
        return tick - int(topic.codec.decode(data)[0])


class Bag:
    """One recorded flight. Steps are matched by their stamps, so neither receive times nor order matter.

    Opening it checks its checksums. `namespace` chooses among several flights in one bag. `notes` gathers, as
    the steps are read, what a user should know about them.
    """

    def __init__(self, path: str | os.PathLike[str], namespace: str | None = None) -> None:
        self.path = Path(path).expanduser()
        self.notes: list[str] = []
        self._readings_kept: int | None = None
        with ExitStack() as resources:
            self._storage = Storage(self.path, resources)
            with self._storage.reading():
                self._survey_first_flight(namespace)
                self.info = self._read_info()
            self._resources = resources.pop_all()
        if self._storage.cut_short:
            self.note("the bag was not closed; it is read up to its last whole step")
        if self._storage.missing_files:
            self.note(f"the bag lacks its files {', '.join(self._storage.missing_files)}")

    def __enter__(self) -> "Bag":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the files."""
        self._resources.close()

    def note(self, sentence: str) -> None:
        """Add to `notes`, once."""
        if sentence not in self.notes:
            self.notes.append(sentence)

    @cached_property
    def interventions(self) -> list[Intervention]:
        """What was done to the flight from outside, in order."""
        found: dict[int, Intervention] = {}
        with self._storage.reading():
            for intervention in map(Intervention.from_bytes, self._logged(messages.INTERVENTION)):
                found.setdefault(intervention.number, intervention)
        return [found[number] for number in sorted(found)]

    @cached_property
    def result(self) -> dict[str, Any] | None:
        """The flight's result, with the keys of result.json; None if the recording ended first."""
        with self._storage.reading():
            results = (
                json.loads(messages.STATUS.codec.fields(s).result) for s in self._logged(messages.STATUS)
            )
            return next((result for result in results if "outcome" in result), None)  # a replay's has none

    def samples(self) -> Iterator[Sample]:
        """The flight as its observers saw it."""
        with self.reading():
            for tick, step in self.steps(SAMPLE_TOPICS, SAMPLE_COMPANIONS):
                yield to_sample(tick, step)

    def trace(self) -> Trace:
        """The flight for a figure. Of a long one, only the steps that are kept are decoded."""
        self.require(SAMPLE_TOPICS)
        stride = 2 * self._survey.count(self._channel(READING)) // _TRACE_CAPACITY or 1
        trace, is_kept = Trace(_TRACE_CAPACITY), cycle([True] + [False] * (stride - 1))
        report: Step = {}  # the learner's latest since the last step that was kept
        with self.reading():
            for block in self.blocks(SAMPLE_TOPICS, SAMPLE_COMPANIONS):
                reports = block.messages.get(messages.LEARNER, {})
                for tick in block.ticks:
                    if tick in reports:
                        report = {messages.LEARNER: reports[tick]}
                    if next(is_kept):
                        trace(to_sample(tick, block.step(tick) | report))
                        report = {}
        return trace

    def steps(
        self, needed: Collection[Topic], optional: Collection[Topic] = ()
    ) -> Iterator[tuple[int, Step]]:
        """Each tick that has all the messages of `blocks`, with them."""
        for block in self.blocks(needed, optional):
            for tick in block.ticks:
                yield tick, block.step(tick)

    def blocks(self, needed: Collection[Topic], optional: Collection[Topic] = ()) -> Iterator[Block]:
        """The steps that have a message on each of these topics, but for companions and unrecorded ones."""
        self.require([topic for topic in needed if topic in EVERY_STEP])
        topics = [topic for topic in dict.fromkeys((*needed, *optional)) if topic in self.names]
        first, last, count, start = None, 0, 0, 0
        with self.reading():
            for block in self._join(topics):
                if first is None:
                    first, start = block.ticks[0], block.flight_start(block.ticks[0])
                    if first != start:
                        self.note(f"the bag starts in mid-flight, at {first * DT:.2f} s")
                last, count = block.ticks[-1], count + len(block.ticks)
                if block.flight_start(last) != start:
                    for reset in sorted(set(map(block.flight_start, block.ticks)) - {start}):
                        self.note(f"the flight was reset at {reset * DT:.2f} s")
                    start = block.flight_start(last)
                yield block
        if first is None:
            raise InputError(f"{self.path} holds no whole step of a flight; record for longer")
        if missing := last - first + 1 - count:
            self.note(f"{missing} steps are missing from the bag")

    def reading(self) -> AbstractContextManager[None]:
        """A context for decoding its messages, in which an error is reported as damage to the bag."""
        return self._storage.reading()

    def require(self, topics: Collection[Topic]) -> None:
        """Name the topics, of these, that the bag lacks."""
        if lacking := [f"{self._namespace}/{t.name} ({t.type})" for t in topics if t not in self.names]:
            raise InputError(
                f"{self.path} has no messages on {', '.join(lacking)}; record with `ros2 bag record -a`"
            )

    def _join(self, topics: list[Topic]) -> Iterator[Block]:
        """After each batch, the steps of which no message is still to come. Of repeats, the first counts."""
        channels = {topic: self._channel(topic) for topic in topics}
        waiting: dict[Topic, dict[int, bytes]] = {topic: {} for topic in topics}
        for batch, horizon in zip(self._batches(), self._survey.horizons(channels.values()), strict=False):
            for topic, channel in channels.items():
                own = batch.on(channel).take(slice(None, None, -1))
                arrived = dict(zip(ticks_of(own).tolist(), own.payloads(), strict=True))
                waiting[topic] = arrived | waiting[topic]
            first, *others = (waiting[topic].keys() for topic in topics if topic in EVERY_STEP)
            if ticks := sorted(tick for tick in set(first).intersection(*others) if tick < horizon):
                yield Block(ticks, waiting)
                waiting = {
                    topic: {tick: data for tick, data in found.items() if tick >= horizon}
                    for topic, found in waiting.items()
                }

    def _survey_first_flight(self, namespace: str | None) -> None:
        self._survey = Survey(self._batches())
        self._namespace, self.names = _find_topics(self._survey.channels, namespace, self.path)
        if READING in self.names and (kept := self._survey.second_flight(self._channel(READING))):
            self.note("the bag goes on with another flight; only the first is read")
            self._readings_kept = kept
            self._survey_first_flight(self._namespace)

    def _batches(self) -> Iterator[Batch]:
        if self._readings_kept is None:
            return self._storage.batches()
        return up_to_reading(self._storage.batches(), self._channel(READING), self._readings_kept)

    def _channel(self, topic: Topic) -> Channel:
        return Channel(self.names[topic], topic.type)

    def _logged(self, topic: Topic) -> Collection[bytes]:
        return self._survey.log[self._channel(topic)] if topic in self.names else ()

    def _read_info(self) -> FlightInfo | None:
        sent = map(messages.FLIGHT.codec.fields, self._logged(messages.FLIGHT))
        loaded = next((message for message in sent if message.controller), None)
        return None if loaded is None else FlightInfo.from_message(loaded, self.path)


def _find_topics(channels: set[Channel], wanted: str | None, path: Path) -> tuple[str, dict[Topic, str]]:
    """The namespace, and each topic's full name: the usual one, or the only other of its type."""
    usual = {(topic.name, topic.type) for topic in _FLIGHT_TOPICS}
    homes = {c: c.name.rpartition("/")[0] for c in channels if (c.name.rpartition("/")[2], c.type) in usual}
    # A simulator that never got to fly has sent its status and no step.
    flown = {home for channel, home in homes.items() if channel.type != messages.STATUS.type}
    namespaces = sorted(flown) or [""]
    namespace = namespaces[0] if wanted is None else f"/{wanted.strip('/')}".rstrip("/")
    if namespace not in namespaces or (wanted is None and len(namespaces) > 1):
        listed = ", ".join(namespace or "/" for namespace in namespaces)
        raise InputError(f"{path} holds flights in these namespaces: {listed}; choose one with --namespace")
    names = {t: name for t in _FLIGHT_TOPICS if Channel(name := f"{namespace}/{t.name}", t.type) in homes}
    lacking = [topic for topic in _FLIGHT_TOPICS if topic not in names]
    for topic in lacking:
        candidates = [channel.name for channel in channels - homes.keys() if channel.type == topic.type]
        if len(candidates) == len(namespaces) == sum(other.type == topic.type for other in lacking) == 1:
            names[topic] = candidates[0]
    return namespace, names
