"""Writing an MCAP file: zstd chunks, indexes, a summary, and every checksum that the format has."""

import struct
from collections import Counter, defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from zlib import crc32

import numpy as np
import zstandard
from numpy.typing import ArrayLike, NDArray

from flight_rl import __version__
from flight_rl.recording.batches import Integers, windows
from flight_rl.recording.mcap_format import CHUNK, CRC, FOOTER, MAGIC, MESSAGE_HEAD, RECORD, Opcode

_ZSTD_LEVEL = -1  # measurements hardly compress, so a higher level only costs time


def _record(opcode: Opcode, *fields: bytes) -> bytes:
    return b"".join((RECORD.pack(opcode, sum(map(len, fields))), *fields))


def _sized(content: str | bytes) -> bytes:
    """A string, map or array, after its length in bytes."""
    data = content.encode() if isinstance(content, str) else content
    return struct.pack("<I", len(data)) + data


def _text_map(entries: Mapping[str, str]) -> bytes:
    return _sized(b"".join(_sized(key) + _sized(value) for key, value in entries.items()))


def _channel_map(entries: Mapping[int, int]) -> bytes:
    return _sized(b"".join(struct.pack("<HQ", *entry) for entry in entries.items()))


def _scatter(pieces: bytes, buffer: bytearray, starts: Integers) -> None:
    """Copy pieces of one size to these offsets."""
    places = windows(buffer, len(pieces) // len(starts))
    places[starts] = np.frombuffer(pieces, places.dtype)


class _Batch(NamedTuple):
    """Messages of one size, with their payloads end to end."""

    arrivals: Integers  # the place of each among the waiting messages
    channels: ArrayLike
    times: ArrayLike
    payloads: bytes


class McapWriter:
    """A new file with ROS 2's profile. Messages wait in memory until `write_chunk`.

    Between calls the file ends with a whole record, so that it can be read if the process is killed.
    """

    def __init__(self, path: Path) -> None:
        self.counts: Counter[int] = Counter()  # of the messages written on each channel
        self.span: tuple[int, int] | None = None  # their first and last log time, ns
        self.waiting = 0  # messages not yet written
        self._file = path.open("xb", buffering=0)
        self._size = self._crc = 0
        self._compressor = zstandard.ZstdCompressor(level=_ZSTD_LEVEL)
        self._schema_ids: dict[str, int] = {}
        self._summary: dict[Opcode, list[bytes]] = {
            opcode: [] for opcode in (Opcode.SCHEMA, Opcode.CHANNEL, Opcode.CHUNK_INDEX)
        }
        self._singles: defaultdict[int, list[tuple[int, int, int, bytes]]] = defaultdict(list)  # by size
        self._batches: list[_Batch] = []
        self._append(MAGIC + _record(Opcode.HEADER, _sized("ros2"), _sized(f"flight_rl {__version__}")))

    @property
    def closed(self) -> bool:
        """Whether it was closed, or gave up after an error."""
        return self._file.closed

    def add_channel(self, topic: str, type_name: str, definition: str, metadata: Mapping[str, str]) -> int:
        """The id of a new channel of CDR messages."""
        if type_name not in self._schema_ids:
            self._schema_ids[type_name] = len(self._schema_ids) + 1
            texts = map(_sized, (type_name, "ros2msg", definition))
            self._declare(Opcode.SCHEMA, struct.pack("<H", self._schema_ids[type_name]), *texts)
        channel = len(self._summary[Opcode.CHANNEL]) + 1
        ids = struct.pack("<HH", channel, self._schema_ids[type_name])
        self._declare(Opcode.CHANNEL, ids, _sized(topic), _sized("cdr"), _text_map(metadata))
        return channel

    def add(self, channel: int, time: int, payload: bytes) -> None:
        """Add a message with this log time, in ns."""
        self._singles[len(payload)].append((self.waiting, channel, time, payload))
        self.waiting += 1

    def add_many(self, channel: int, times: Integers, payloads: bytes) -> None:
        """Add a message for each time, from payloads of one size that stand end to end."""
        self._batches.append(_Batch(self.waiting + np.arange(len(times)), channel, times, payloads))
        self.waiting += len(times)

    def write_chunk(self) -> None:
        """Write the waiting messages in the order of their times, with an index for each channel."""
        if not self.waiting:
            return
        records, channels, entries = self._take_records()
        first, last = entries[[0, -1], 0].tolist()
        compressed = self._compressor.compress(records)
        storage = _sized("zstd") + struct.pack("<Q", len(compressed))
        chunk = _record(
            Opcode.CHUNK, CHUNK.pack(first, last, len(records), crc32(records)), storage, compressed
        )

        indexes, index_starts, counts = b"", {}, {}
        for channel in np.flatnonzero(np.bincount(channels)).tolist():
            own = entries.compress(channels == channel, axis=0)
            index_starts[channel], counts[channel] = self._size + len(chunk) + len(indexes), len(own)
            indexes += _record(Opcode.MESSAGE_INDEX, struct.pack("<H", channel), _sized(own.tobytes()))

        place = struct.pack("<QQQQ", first, last, self._size, len(chunk))
        self._append(chunk + indexes)
        self._summary[Opcode.CHUNK_INDEX].append(
            _record(
                Opcode.CHUNK_INDEX,
                place,
                _channel_map(index_starts),
                struct.pack("<Q", len(indexes)),
                storage,
                struct.pack("<Q", len(records)),
            )
        )
        self.counts.update(counts)
        earlier_first, earlier_last = self.span or (first, last)
        self.span = min(earlier_first, first), max(earlier_last, last)

    def close(self, metadata_name: str, metadata: Mapping[str, str]) -> None:
        """Write the waiting messages, one metadata record, the summary and the footer."""
        self.write_chunk()
        described = _record(Opcode.METADATA, _sized(metadata_name), _text_map(metadata))
        place = struct.pack("<QQ", self._size, len(described))
        self._append(described)
        self._append(_record(Opcode.DATA_END, CRC.pack(self._crc)))

        schemas, channels, chunks = map(len, self._summary.values())
        totals = struct.pack(
            "<QHIIIIQQ", self.counts.total(), schemas, channels, 0, 1, chunks, *self.span or (0, 0)
        )
        groups = {opcode: b"".join(records) for opcode, records in self._summary.items() if records}
        groups[Opcode.METADATA_INDEX] = _record(Opcode.METADATA_INDEX, place, _sized(metadata_name))
        groups[Opcode.STATISTICS] = _record(Opcode.STATISTICS, totals, _channel_map(self.counts))
        summary = offsets = b""
        for opcode, group in groups.items():
            where = struct.pack("<BQQ", opcode, self._size + len(summary), len(group))
            offsets += _record(Opcode.SUMMARY_OFFSET, where)
            summary += group
        footer = _record(Opcode.FOOTER, FOOTER.pack(self._size, self._size + len(summary), 0))
        covered = summary + offsets + footer[: -CRC.size]
        self._append(covered + CRC.pack(crc32(covered)) + MAGIC)
        self._file.close()

    def _take_records(self) -> tuple[bytearray, Integers, NDArray[np.uint64]]:
        """The waiting messages as records; the channel of each; and a row of its time and its offset."""
        for singles in self._singles.values():
            *numbers, payloads = zip(*singles, strict=True)
            self._batches.append(_Batch._make((*np.array(numbers), b"".join(payloads))))
        channels, times, lengths, starts = np.empty((4, self.waiting), np.int64)
        for batch in self._batches:
            channels[batch.arrivals], times[batch.arrivals] = batch.channels, batch.times
            lengths[batch.arrivals] = MESSAGE_HEAD.itemsize + len(batch.payloads) // len(batch.arrivals)
        order = np.argsort(times, kind="stable")
        starts[order] = np.cumsum(lengths[order]) - lengths[order]

        heads = np.zeros(self.waiting, MESSAGE_HEAD)
        heads["opcode"], heads["length"], heads["channel"] = Opcode.MESSAGE, lengths - RECORD.size, channels
        heads["log_time"] = heads["publish_time"] = times
        records = bytearray(int(lengths.sum()))
        _scatter(heads.view(np.uint8).tobytes(), records, starts)
        for batch in self._batches:
            _scatter(batch.payloads, records, starts[batch.arrivals] + MESSAGE_HEAD.itemsize)
        self._singles.clear()
        self._batches.clear()
        self.waiting = 0
        return records, channels[order], np.column_stack((times[order], starts[order])).astype("<u8")

    def _declare(self, opcode: Opcode, *fields: bytes) -> None:
        self._summary[opcode].append(record := _record(opcode, *fields))
        self._append(record)

    def _append(self, records: bytes) -> None:
        """Write all of the records or, on a full disk, none."""
        rest = memoryview(records)
        try:
            while rest:
                rest = rest[self._file.write(rest) :]
        except OSError:
            with self._file, suppress(OSError):
                self._file.truncate(self._size)
            raise
        self._size += len(records)
        self._crc = crc32(records, self._crc)
