"""A first pass through a bag: what it holds, and where, so that a second can stream its steps in order."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import numpy as np

from flight_rl.recording import messages
from flight_rl.recording.batches import Batch, Channel, Integers, gather
from flight_rl.recording.cdr import STAMP, tick_at

_STEP_TYPES = {topic.type for topic in messages.STEP_TOPICS}
_LOG_TYPES = (messages.FLIGHT.type, messages.INTERVENTION.type, messages.STATUS.type)
_LEAST_FLIGHT_STEPS = 3  # fewer stray readings than this are repeats or latecomers, not another flight


def ticks_of(batch: Batch) -> Integers:
    """The stamp of each message, in steps."""
    if np.any(batch.ends - batch.starts < STAMP.itemsize):
        raise ValueError("a message is shorter than its header")
    stamps = gather(batch.buffer, batch.starts, STAMP)
    return tick_at(stamps["seconds"].astype(np.int64), stamps["nanoseconds"].astype(np.int64))


class Survey:
    """What one pass finds. Its memory grows by 16 bytes a step."""

    def __init__(self, batches: Iterable[Batch]) -> None:
        self.channels: set[Channel] = set()  # those with a message
        self.log: dict[Channel, dict[bytes, None]] = defaultdict(dict)  # all but the steps, once each
        self._earliest: list[dict[Channel, int]] = []  # for each batch, each channel's lowest tick
        self._readings: dict[Channel, list[Integers]] = defaultdict(list)  # rows of tick and receive time
        for batch in batches:
            self._earliest.append({})
            for channel in set(batch.channels.values()):
                if len((own := batch.on(channel)).ids):
                    self._add(channel, own)

    def _add(self, channel: Channel, own: Batch) -> None:
        self.channels.add(channel)
        if channel.type in _LOG_TYPES:
            payloads = own.payloads()
            if channel.type == messages.STATUS.type:
                payloads = [
                    data for data in payloads if b"{" in data and messages.STATUS.codec.fields(data).result
                ]
            self.log[channel].update(dict.fromkeys(payloads))
        elif channel.type in _STEP_TYPES:
            ticks = ticks_of(own)
            self._earliest[-1][channel] = int(ticks.min())
            if channel.type == messages.READING.type:
                self._readings[channel].append(np.column_stack((ticks, own.times)))

    def count(self, reading: Channel) -> int:
        """The number of steps that have a reading."""
        return len(np.unique(np.concatenate(self._readings[reading])[:, 0]))

    def horizons(self, channels: Iterable[Channel]) -> list[float]:
        """For each batch, the lowest tick that is still to come on these channels after it."""
        wanted = set(channels)
        lowest = [min((found[c] for c in wanted & found.keys()), default=np.inf) for found in self._earliest]
        return list(np.minimum.accumulate([np.inf, *lowest[:0:-1]])[::-1].tolist())

    def second_flight(self, reading: Channel) -> int | None:
        """The number of readings that come before another flight's, if there is one.

        Messages may come in any order, so a step back in the stamps alone proves nothing. Another flight
        shows as stamps that repeat, or as later messages whose stamps all lie well below the earlier ones.
        """
        ticks, times = np.concatenate(self._readings[reading]).T
        falls = ticks[:-1] - ticks[1:]
        if not np.any(falls > 0):
            return None
        is_repeat = ticks > 0  # the first step is repeated until every node has it
        is_repeat[np.unique(ticks, return_index=True)[1]] = False
        runs = np.convolve(is_repeat[1:] & (falls < 0), np.ones(_LEAST_FLIGHT_STEPS))
        if len(repeated := np.flatnonzero(runs == _LEAST_FLIGHT_STEPS)):
            return int(falls[: repeated[0] + 1].argmax()) + 1
        split = int(falls.argmax()) + 1
        is_apart = ticks[split:].max() + 1 < ticks[:split].min() and times[split:].min() > times[:split].max()
        return split if is_apart and min(split, len(ticks) - split) >= _LEAST_FLIGHT_STEPS else None


def up_to_reading(batches: Iterable[Batch], reading: Channel, count: int) -> Iterator[Batch]:
    """The messages that come before reading number `count`, counted from 0."""
    for batch in batches:
        rows = np.flatnonzero(batch.is_on(reading))
        if count < len(rows):
            yield batch.take(slice(rows[count]))
            return
        count -= len(rows)
        yield batch
