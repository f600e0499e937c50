"""A bag's messages, in whatever order they were stored, as blocks of whole steps in order."""

from collections.abc import Iterable, Iterator, Mapping
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from flight_rl.recording.bag_survey import ticks_of
from flight_rl.recording.batches import Batch, Channel, Integers
from flight_rl.recording.messages import EVERY_STEP, Step, Topic


class Block(NamedTuple):
    """Whole steps in order. Only a companion topic lacks a message for some of them."""

    ticks: Integers
    messages: dict[Topic, Batch]
    rows: dict[Topic, Integers]  # for each message, the index of its step in `ticks`

    def columns(self, topic: Topic) -> list[NDArray[Any]]:
        """For each of a topic's fields, its values in the messages."""
        return topic.codec.decode_columns(self.messages[topic])

    def steps(self) -> Iterator[tuple[int, Step]]:
        """Each tick with its messages."""
        steps: list[Step] = [{} for _ in self.ticks]
        for topic, batch in self.messages.items():
            for row, data in zip(self.rows[topic].tolist(), batch.payloads(), strict=True):
                steps[row][topic] = data
        return zip(self.ticks.tolist(), steps, strict=True)

    def thinned(self, kept: Integers, held: Topic) -> "Block":
        """The steps in these rows. Each has the latest message on `held` since the one before."""
        messages, rows = {}, {}
        for topic, own in self.rows.items():
            following = np.searchsorted(kept, own)
            is_latest = following < np.append(following[1:], len(kept))
            is_kept = is_latest if topic is held else np.isin(own, kept)
            messages[topic], rows[topic] = self.messages[topic].take(is_kept), following[is_kept]
        return Block(self.ticks[kept], messages, rows)

    def flight_starts(self) -> Integers:
        """For each step, the tick of the last reset before it; 0 if there was none."""
        steps: Integers = self.columns(next(topic for topic in self.messages if topic in EVERY_STEP))[0]
        return self.ticks - steps


def join_steps(
    batches: Iterable[Batch], horizons: Iterable[float], channels: Mapping[Topic, Channel]
) -> Iterator[Block]:
    """After each batch, the steps below its horizon, of which no message is still to come."""
    waiting: list[tuple[Batch, Integers]] = []  # with the tick of each message
    for batch, horizon in zip(batches, horizons, strict=False):
        batch = batch.only(list(channels.values()))
        ticks = ticks_of(batch)
        due = [held.take(at < horizon) for held, at in (*waiting, (batch, ticks)) if np.any(at < horizon)]
        waiting.append((batch.take(ticks >= horizon).compacted(), ticks[ticks >= horizon]))
        waiting = [
            (held.take(at >= horizon), at[at >= horizon]) for held, at in waiting if np.any(at >= horizon)
        ]
        if due and len((block := _whole_steps(Batch.joined(due), channels)).ticks):
            yield block


def _whole_steps(batch: Batch, channels: Mapping[Topic, Channel]) -> Block:
    """Of repeated messages, the first counts."""
    found, ticks = {}, {}
    for topic, channel in channels.items():
        own = batch.on(channel)
        ticks[topic], firsts = np.unique(ticks_of(own), return_index=True)
        found[topic] = own.take(firsts)
    whole = reduce(lambda a, b: a[np.isin(a, b)], (ticks[topic] for topic in ticks if topic in EVERY_STEP))
    block = Block(whole, {}, {})
    for topic, own_ticks in ticks.items():
        is_whole = np.isin(own_ticks, whole)
        block.messages[topic] = found[topic].take(is_whole)
        block.rows[topic] = np.searchsorted(whole, own_ticks[is_whole])
    return block
