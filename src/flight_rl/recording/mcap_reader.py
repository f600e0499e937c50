"""Reading an MCAP file in one pass from its start, and checking each checksum that it has.

Indexes and the summary are optional in the format, and absent after a kill, so nothing relies on them.
Damage raises ValueError, or whatever the bytes provoke.
"""

import struct
from collections.abc import Iterator
from io import BytesIO
from typing import IO
from zlib import crc32

import lz4.frame
import numpy as np
import zstandard

from flight_rl.recording.batches import Batch, Channel, Integers, gather
from flight_rl.recording.mcap_format import CHUNK, CRC, FOOTER, MAGIC, MESSAGE_HEAD, RECORD, Opcode

BATCH_BYTES = 2**21
_READ_BYTES = 2**24  # at a time, since a damaged length may be any number
_DATA_RECORDS = (Opcode.SCHEMA, Opcode.CHANNEL, Opcode.MESSAGE)


def unzstd(stream: IO[bytes]) -> IO[bytes]:
    """The stream, decompressed."""
    return zstandard.ZstdDecompressor().stream_reader(stream, read_across_frames=True)


class McapReader:
    """The messages of a stream. Once they are read, `cut_short` says whether it ended before its footer."""

    def __init__(self, stream: IO[bytes]) -> None:
        self.cut_short = True
        self._stream = stream
        self._position = self._crc = 0
        self._last_bytes = b""
        self._type_names = {0: ""}  # by schema; 0 stands for none
        self._channels: dict[int, Channel] = {}

    def batches(self) -> Iterator[Batch]:
        """All messages, in the order of the file."""
        parts: list[bytes] = []
        indexed: list[Integers] = []  # where the indexes say that messages start
        size = 0
        for opcode, content in self._data():
            if opcode == Opcode.MESSAGE_INDEX and parts:
                offsets = np.frombuffer(content, "<i8", (len(content) - 6) // 8, offset=6)[1::2]
                indexed.append(offsets + (size - len(parts[-1])))
            elif opcode != Opcode.MESSAGE_INDEX:
                if size >= BATCH_BYTES:
                    yield self._parse(b"".join(parts), indexed)
                    parts, indexed, size = [], [], 0
                parts.append(content)
                size += len(content)
        yield self._parse(b"".join(parts), indexed)

    def _data(self) -> Iterator[tuple[int, bytes]]:
        """The records in each chunk, those between chunks, and the content of each message index."""
        if not MAGIC.startswith(self._read(len(MAGIC))):
            raise ValueError("it is no MCAP file")
        in_summary = False
        while True:
            start, crc_before = self._position, self._crc
            head = self._read(RECORD.size)
            opcode, length = RECORD.unpack(head) if len(head) == RECORD.size else (0, 0)
            content = self._read(length) if opcode else b""
            if not opcode or len(content) < length:  # the end, or the zeros that a power cut leaves
                while self._read(_READ_BYTES):
                    pass
                if self._last_bytes == MAGIC and self._position > len(MAGIC):
                    raise ValueError(f"the record at byte {start} is broken")
                return
            if opcode == Opcode.CHUNK:
                yield opcode, _unpack_chunk(content, start)
            elif opcode == Opcode.MESSAGE_INDEX:
                yield opcode, content
            elif opcode in _DATA_RECORDS and not in_summary:
                yield opcode, head + content
            elif opcode == Opcode.DATA_END:
                _check(CRC.unpack_from(content)[0], crc_before, "the data section")
                in_summary, self._crc = True, 0
            elif opcode == Opcode.FOOTER:
                found = crc32(head + content[: FOOTER.size - CRC.size], crc_before)
                _check(FOOTER.unpack(content)[-1], found, "the summary")
                # Reading past the end also has a compressed stream check its own checksum.
                self.cut_short = self._read(len(MAGIC) + 1)[: len(MAGIC)] != MAGIC
                return

    def _read(self, size: int) -> bytes:
        """That many bytes, or all that are left."""
        pieces = []
        while size and (piece := self._stream.read(min(size, _READ_BYTES))):
            pieces.append(piece)
            size -= len(piece)
        data = b"".join(pieces)
        self._position += len(data)
        self._crc = crc32(data, self._crc)
        self._last_bytes = (self._last_bytes + data[-len(MAGIC) :])[-len(MAGIC) :]
        return data

    def _parse(self, records: bytes, indexed: list[Integers]) -> Batch:
        edges = np.sort(np.concatenate([*indexed, [len(records)]]), kind="stable")
        if not _are_edges(edges, records):
            edges = _find_edges(records)
        starts, ends = edges[:-1], edges[1:]
        is_message = np.frombuffer(records, np.uint8)[starts] == Opcode.MESSAGE
        for start, end in zip(starts[~is_message].tolist(), ends[~is_message].tolist(), strict=True):
            self._declare(records[start], records[start + RECORD.size : end])
        starts, ends = starts[is_message], ends[is_message]
        heads = gather(records, starts, MESSAGE_HEAD)
        ids, times = heads["channel"].astype(np.int64), heads["log_time"].astype(np.int64)
        return Batch(records, dict(self._channels), ids, times, starts + MESSAGE_HEAD.itemsize, ends)

    def _declare(self, opcode: int, content: bytes) -> None:
        if opcode == Opcode.SCHEMA:
            (schema,) = struct.unpack_from("<H", content)
            self._type_names[schema] = _text(content, 2)[0]
        elif opcode == Opcode.CHANNEL:
            channel, schema = struct.unpack_from("<HH", content)
            self._channels[channel] = Channel(_text(content, 4)[0], self._type_names.get(schema, ""))


def _are_edges(edges: Integers, records: bytes) -> bool:
    """Whether these offsets, in order, are the start of every record and the end of the last."""
    if edges[0] != 0 or np.any(np.diff(edges) < MESSAGE_HEAD.itemsize) or edges[-1] != len(records):
        return False
    lengths = gather(records, edges[:-1], MESSAGE_HEAD)["length"].astype(np.int64)
    return np.array_equal(lengths + RECORD.size, np.diff(edges))


def _find_edges(records: bytes) -> Integers:
    """Those offsets, from one record to the next."""
    found, position, size, length_at = [], 0, len(records), struct.Struct("<xQ").unpack_from
    while position < size:
        found.append(position)
        position += length_at(records, position)[0] + RECORD.size
    if position > size:
        raise ValueError("a record runs past the end of its chunk")
    return np.array([*found, size], np.int64)


def _text(content: bytes, offset: int) -> tuple[str, int]:
    """A string, and the offset after it."""
    end = offset + 4 + struct.unpack_from("<I", content, offset)[0]
    return content[offset + 4 : end].decode(errors="replace"), end


def _unpack_chunk(content: bytes, position: int) -> bytes:
    *_, size, crc = CHUNK.unpack_from(content)
    compression, offset = _text(content, CHUNK.size)
    (stored_size,) = struct.unpack_from("<Q", content, offset)
    records = content[offset + 8 : offset + 8 + stored_size]
    if compression == "zstd":
        records = unzstd(BytesIO(records)).read(size + 1)
    elif compression == "lz4":
        records = lz4.frame.open(BytesIO(records)).read(size + 1)
    elif compression:
        raise ValueError(f"the chunk at byte {position} has the unknown compression {compression!r:.20}")
    if len(records) != size:
        raise ValueError(f"the chunk at byte {position} has the wrong size")
    _check(crc, crc32(records), f"the chunk at byte {position}")
    return records


def _check(stored: int, found: int, part: str) -> None:
    if stored not in (0, found):  # 0: the writer computed none
        raise ValueError(f"the checksum of {part} is wrong")
