"""Many stored messages at once, whatever file they came from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Integers = NDArray[np.int64]


class Channel(NamedTuple):
    """A topic in a bag."""

    name: str
    type: str


class Batch(NamedTuple):
    """Messages in file order. Message i is on `channels[ids[i]]`, at `buffer[starts[i]:ends[i]]`."""

    buffer: bytes
    channels: dict[int, Channel]
    ids: Integers
    times: Integers  # of reception, ns
    starts: Integers
    ends: Integers

    @classmethod
    def of(
        cls, channels: dict[int, Channel], ids: ArrayLike, times: ArrayLike, payloads: Sequence[bytes]
    ) -> "Batch":
        """From separate messages."""
        edges = np.cumsum([0, *map(len, payloads)])
        return cls(b"".join(payloads), channels, np.array(ids), np.array(times), edges[:-1], edges[1:])

    @classmethod
    def joined(cls, batches: Sequence["Batch"]) -> "Batch":
        """From batches that number their channels alike."""
        offsets = np.cumsum([0, *(len(batch.buffer) for batch in batches[:-1])])
        parts = ((b.ids, b.times, b.starts + at, b.ends + at) for b, at in zip(batches, offsets, strict=True))
        buffer = b"".join(batch.buffer for batch in batches)
        return cls(buffer, batches[0].channels, *map(np.concatenate, zip(*parts, strict=True)))

    def take(self, rows: slice | Integers | NDArray[np.bool_]) -> "Batch":
        """Some of the messages."""
        if isinstance(rows, np.ndarray) and rows.dtype == bool:
            rows = np.flatnonzero(rows)  # once, and not for each array
        return self._replace(
            ids=self.ids[rows], times=self.times[rows], starts=self.starts[rows], ends=self.ends[rows]
        )

    def is_on(self, channel: Channel) -> NDArray[np.bool_]:
        """For each message, whether it is on this channel. A file may give one channel several ids."""
        found = np.zeros(len(self.ids), bool)
        for number, other in self.channels.items():
            if other == channel:
                found |= self.ids == number
        return found

    def on(self, channel: Channel) -> "Batch":
        """The messages of one channel."""
        return self.take(self.is_on(channel))

    def only(self, channels: Sequence[Channel]) -> "Batch":
        """The messages of these channels, which get their places in the sequence as their ids."""
        ids = np.full(len(self.ids), -1)
        for number, channel in enumerate(channels):
            ids[self.is_on(channel)] = number
        return self._replace(channels=dict(enumerate(channels)), ids=ids).take(ids >= 0)

    def compacted(self) -> "Batch":
        """The same, without what else its buffer holds."""
        return Batch.of(self.channels, self.ids, self.times, self.payloads())

    def payloads(self) -> list[bytes]:
        """Each message's bytes."""
        buffer = self.buffer
        return [
            buffer[start:end] for start, end in zip(self.starts.tolist(), self.ends.tolist(), strict=True)
        ]


def windows(buffer: bytes | bytearray, size: int) -> NDArray[np.void]:
    """A view of the `size` bytes that begin at each offset."""
    return np.ndarray(max(len(buffer) - size + 1, 0), f"V{size}", buffer, strides=1)


def gather(buffer: bytes, starts: Integers, layout: np.dtype[np.void]) -> NDArray[np.void]:
    """The structure that begins at each of these offsets."""
    return windows(buffer, layout.itemsize)[starts].view(layout)
