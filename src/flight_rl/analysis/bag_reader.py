"""Reading a flight from a bag: ours, or one that `ros2 bag record` wrote."""

import json
import os
from collections.abc import Collection, Iterator
from contextlib import AbstractContextManager, ExitStack
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from flight_rl.control.interface import DT
from flight_rl.errors import InputError
from flight_rl.files import check_version
from flight_rl.paths import typed_path
from flight_rl.recording import messages
from flight_rl.recording.bag_blocks import Block, join_steps
from flight_rl.recording.bag_storage import Storage
from flight_rl.recording.bag_survey import Survey, up_to_reading
from flight_rl.recording.batches import Batch, Channel
from flight_rl.recording.messages import EVERY_STEP, READING, SAMPLE_COMPANIONS, SAMPLE_TOPICS, Step, Topic

if TYPE_CHECKING:  # These load all that a flight needs, which would be a quarter of a short export.
    from flight_rl.flight.loop import Sample
    from flight_rl.flight.trace import Trace
    from flight_rl.recording.flight_log import FlightInfo, Intervention

_FLIGHT_TOPICS = (*messages.STEP_TOPICS, messages.FLIGHT, messages.INTERVENTION, messages.STATUS)
_TRACE_CAPACITY = 16_384  # steps; a longer flight is thinned to about half as many


class Bag:
    """One recorded flight. Steps are matched by their stamps, so neither receive times nor order matter.

    Opening it checks its checksums. `namespace` chooses among several flights in one bag. `notes` gathers, as
    the steps are read, what a user should know about them.
    """

    def __init__(self, path: str | os.PathLike[str], namespace: str | None = None) -> None:
        self.path = typed_path(path)
        self.notes: list[str] = []
        self._readings_kept: int | None = None
        with ExitStack() as resources:
            self._storage = Storage(self.path, resources)
            with self._storage.reading():
                self._survey_first_flight(namespace)
                sent = map(messages.FLIGHT.codec.fields, self._logged(messages.FLIGHT))
                self._setup = next((message for message in sent if message.controller), None)
            if self._setup is not None:
                check_version(self._setup.format_version, messages.BAG_FORMAT_VERSION, self.path)
            self._resources = resources.pop_all()
        if self._storage.cut_short:
            self.note("the bag was not closed; it is read up to its last whole step")
        if self._storage.is_part:
            self.note("only this file is read; if the bag was split, give its folder for the whole flight")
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
    def info(self) -> "FlightInfo | None":
        """How the flight was set up; None if that was not recorded."""
        from flight_rl.recording.flight_log import FlightInfo

        with self._storage.reading():
            return None if self._setup is None else FlightInfo.from_message(self._setup, self.path)

    @cached_property
    def interventions(self) -> list["Intervention"]:
        """What was done to the flight from outside, in order."""
        from flight_rl.recording.flight_log import Intervention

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

    def samples(self) -> Iterator["Sample"]:
        """The flight as its observers saw it."""
        from flight_rl.recording.bag_steps import to_sample

        with self.reading():
            for tick, step in self.steps(SAMPLE_TOPICS, SAMPLE_COMPANIONS):
                yield to_sample(tick, step)

    def trace(self) -> "Trace":
        """The flight for a figure. Of a long one, only the steps that are kept are decoded."""
        from flight_rl.flight.trace import Trace
        from flight_rl.recording.bag_steps import to_sample

        self.require(SAMPLE_TOPICS)
        stride = 2 * self._survey.count(self._channel(READING)) // _TRACE_CAPACITY or 1
        trace, count = Trace(_TRACE_CAPACITY), 0
        with self.reading():
            for block in self.blocks(SAMPLE_TOPICS, SAMPLE_COMPANIONS):
                kept = np.arange(-count % stride, len(block.ticks), stride)
                count += len(block.ticks)
                for tick, step in block.thinned(kept, held=messages.LEARNER).steps():
                    trace(to_sample(tick, step))
        return trace

    def steps(
        self, needed: Collection[Topic], optional: Collection[Topic] = ()
    ) -> Iterator[tuple[int, Step]]:
        """Each tick that has all the messages of `blocks`, with them."""
        for block in self.blocks(needed, optional):
            yield from block.steps()

    def blocks(self, needed: Collection[Topic], optional: Collection[Topic] = ()) -> Iterator[Block]:
        """The steps that have a message on each of these topics, but for companions and unrecorded ones."""
        self.require([topic for topic in needed if topic in EVERY_STEP])
        channels = {topic: self._channel(topic) for topic in (*needed, *optional) if topic in self.names}
        first, last, count, start = None, 0, 0, 0
        with self.reading():
            for block in join_steps(self._batches(), self._survey.horizons(channels.values()), channels):
                starts = block.flight_starts()
                if first is None:
                    first, start = int(block.ticks[0]), starts[0]
                    if first != start:
                        self.note(f"the bag starts in mid-flight, at {first * DT:.2f} s")
                for reset in starts[np.diff(starts, prepend=start) != 0]:
                    self.note(f"the flight was reset at {reset * DT:.2f} s")
                last, count, start = int(block.ticks[-1]), count + len(block.ticks), starts[-1]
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
        if self._setup is not None and not self.names.keys() & set(EVERY_STEP):
            raise InputError(f"{self.path} holds no whole step of a flight; record for longer")
        if lacking := [f"{self._namespace}/{t.name} ({t.type})" for t in topics if t not in self.names]:
            raise InputError(
                f"{self.path} has no messages on {', '.join(lacking)}; record with `ros2 bag record -a`"
            )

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
