"""Reading a flight from a bag: ours, or one that `ros2 bag record` wrote."""

import os
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from functools import cached_property
from pathlib import Path
from typing import Any

from flight_rl.control.interface import DT
from flight_rl.errors import InputError
from flight_rl.flight.loop import Sample
from flight_rl.recording import messages
from flight_rl.recording.bag_steps import SAMPLE_TOPICS, Joiner, Step, to_sample
from flight_rl.recording.bag_storage import Storage
from flight_rl.recording.bag_types import deserialize
from flight_rl.recording.cdr import tick_of
from flight_rl.recording.flight_log import FlightInfo, Intervention
from flight_rl.recording.messages import Topic

_FLIGHT_TOPICS = (*messages.STEP_TOPICS, messages.FLIGHT, messages.INTERVENTION)


class Bag:
    """One recorded flight. Steps are matched by their stamps, so the times of reception do not matter.

    `namespace` chooses among several flights in one bag. `notes` gathers, as the steps are read, what a
    user should know about them.
    """

    def __init__(self, path: str | os.PathLike[str], namespace: str | None = None) -> None:
        self.path = Path(path).expanduser()
        self.notes: list[str] = []
        with ExitStack() as resources:
            self._storage = Storage(self.path, resources)
            self.names = self._find_topics(namespace)
            self.info = self._read_info()
            self._resources = resources.pop_all()
        if self._storage.cut_short:
            self.note("the bag was not closed; it is read up to its last whole step")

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
            for message in self._read(messages.INTERVENTION):
                found.setdefault(message.number, Intervention.from_message(message))
        return [found[number] for number in sorted(found)]

    def samples(self) -> Iterator[Sample]:
        """The flight as its observers saw it."""
        learner = (messages.COMMAND, messages.LEARNER) if messages.LEARNER in self.names else ()
        for tick, step in self.steps(SAMPLE_TOPICS, optional=learner):
            yield to_sample(tick, step)

    def steps(
        self, needed: Collection[Topic], optional: Collection[Topic] = ()
    ) -> Iterator[tuple[int, Step]]:
        """Each tick for which all these topics have a message, with the messages."""
        self.require(needed)
        topics = {self.names[topic]: topic for topic in (*needed, *optional) if topic in self.names}
        joiner, last, missing = Joiner(topics.values()), None, 0
        newest = dict.fromkeys(topics, 0)
        with self._storage.reading():
            for name, data in self._storage.messages(topics):
                topic, tick = topics[name], tick_of(data)
                values = topic.codec.decode(data)
                if tick < newest[name] and topic is messages.READING:
                    self.note("the bag goes on with another flight; only the first is read")
                    break
                newest[name] = tick
                if (step := joiner.add(topic, tick, data)) is None:
                    continue
                if last is None and values[0]:
                    self.note(f"the bag starts in mid-flight, at {tick * DT:.2f} s")
                elif last is not None:
                    missing += tick - last - 1
                    if values[0] == 0:
                        self.note(f"the flight was reset at {tick * DT:.2f} s")
                last = tick
                yield tick, step
        if last is None:
            raise InputError(f"{self.path} holds no whole step of a flight; record for longer")
        if missing:
            self.note(f"{missing} steps are missing from the bag")

    def require(self, topics: Collection[Topic]) -> None:
        """Name the topics, of these, that the bag lacks."""
        if lacking := [f"{self._namespace}/{t.name} ({t.type})" for t in topics if t not in self.names]:
            raise InputError(
                f"{self.path} has no messages on {', '.join(lacking)}; record with `ros2 bag record -a`"
            )

    def _find_topics(self, wanted: str | None) -> dict[Topic, str]:
        """Each topic's full name: its usual one or, if it was remapped, the only other of its type."""
        types = self._storage.types
        usual = {(topic.name, topic.type) for topic in _FLIGHT_TOPICS}
        homes = {
            name: name.rpartition("/")[0]
            for name, kind in types.items()
            if (name.rpartition("/")[2], kind) in usual
        }
        namespaces = sorted(set(homes.values())) or [""]
        self._namespace = namespaces[0] if wanted is None else f"/{wanted.strip('/')}".rstrip("/")
        if self._namespace not in namespaces or (wanted is None and len(namespaces) > 1):
            listed = ", ".join(namespace or "/" for namespace in namespaces)
            raise InputError(
                f"{self.path} holds flights in these namespaces: {listed}; choose one with --namespace"
            )
        names, others = {}, {name: kind for name, kind in types.items() if name not in homes}
        for topic in _FLIGHT_TOPICS:
            if (name := f"{self._namespace}/{topic.name}") in homes:
                names[topic] = name
        lacking = [topic for topic in _FLIGHT_TOPICS if topic not in names]
        for topic in lacking:
            candidates = [name for name, kind in others.items() if kind == topic.type]
            if len(candidates) == len(namespaces) == sum(other.type == topic.type for other in lacking) == 1:
                names[topic] = candidates[0]
        return names

    def _read(self, topic: Topic) -> Iterator[Any]:
        if topic in self.names:
            for _, data in self._storage.messages([self.names[topic]]):
                yield deserialize(topic, data)

    def _read_info(self) -> FlightInfo | None:
        with self._storage.reading():
            loaded = next((message for message in self._read(messages.FLIGHT) if message.controller), None)
            return None if loaded is None else FlightInfo.from_message(loaded, self.path)
