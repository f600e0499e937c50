"""CDR, ROS 2's wire format, for the messages of every step.

They are a header followed by numbers, so one `struct` call, derived from the .msg file, converts each.
The same bytes are published and recorded, with or without ROS.
"""

import struct
from collections import namedtuple
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

DEFINITIONS = Path(__file__).parents[1] / "msgs" / "msg"
TICKS_PER_SECOND = 100
TICK_NS = 10**9 // TICKS_PER_SECOND

_LITTLE_ENDIAN = b"\x00\x01\x00\x00"
_SCALARS = {"float64": "d", "uint32": "I", "bool": "?"}
_SEQUENCE = "float64[]"
_MOST_PADDING = 4  # bytes: a message may be padded to a multiple of this
_TIME = struct.Struct("<4siI")
_HEADER_SIZE = _TIME.size + 4
_unpack_stamp = struct.Struct("<4xiI").unpack_from
_unpack_frame_size = struct.Struct("<12xI").unpack_from


def stamp(tick: int) -> tuple[int, int]:
    """Simulated time in seconds and nanoseconds, after `tick` steps."""
    seconds, rest = divmod(tick, TICKS_PER_SECOND)
    return seconds, rest * TICK_NS


def tick_at(seconds: int, nanoseconds: int) -> int:
    """The inverse of `stamp`."""
    return seconds * TICKS_PER_SECOND + (nanoseconds + TICK_NS // 2) // TICK_NS


def tick_of(data: bytes) -> int:
    """The stamp, in steps, of a message that starts with one."""
    return tick_at(*_unpack_stamp(data))


def encode_clock(tick: int) -> bytes:
    """A rosgraph_msgs/Clock."""
    return _TIME.pack(_LITTLE_ENDIAN, *stamp(tick))


def restamp(data: bytes, tick: int) -> bytes:
    """The same message with another stamp."""
    return encode_clock(tick) + data[_TIME.size :]


def frame_of(data: bytes) -> bytes:
    """The frame_id in a message's header."""
    (size,) = _unpack_frame_size(data)
    return data[_HEADER_SIZE : _HEADER_SIZE + size - 1]


def _layout(codes: str, frame_size: int) -> str:
    """`struct`'s format for the fields after a frame_id, each aligned to its size, as CDR has them."""
    layout, offset = "", _HEADER_SIZE - len(_LITTLE_ENDIAN) + frame_size
    for code in codes:
        size = struct.calcsize(code)
        padding = -offset % size
        layout += "x" * padding + code
        offset += padding + size
    return layout


@lru_cache(maxsize=256)
def _message(codes: str, frame_size: int) -> struct.Struct:
    """A whole message: preamble, stamp, the frame_id's size, the frame_id, the fields."""
    return struct.Struct(f"<4siII{frame_size}s{_layout(codes, frame_size)}")


@lru_cache(maxsize=256)
def _fields(codes: str, frame_size: int) -> struct.Struct:
    """A message with its header skipped."""
    return struct.Struct(f"<{_HEADER_SIZE + frame_size}x{_layout(codes, frame_size)}")


class Codec:
    """Converts one of flight_rl_msgs' types. Values are its fields after the header, `step` first."""

    def __init__(self, name: str) -> None:
        lines = (DEFINITIONS / f"{name}.msg").read_text(encoding="utf-8").splitlines()
        _header, *fields = filter(None, (line.partition("#")[0].split() for line in lines))
        self.name = name
        self.field_names = tuple(field for _, field in fields)
        self._codes = "".join(_SCALARS[kind] for kind, _ in fields if kind != _SEQUENCE)

    def encode(self, tick: int, *values: Any, frame: bytes = b"") -> bytes:
        """The message, with `frame` as its frame_id."""
        return self._pack(self._codes, tick, frame, values)

    def decode(self, data: bytes) -> tuple[Any, ...]:
        """The values of a message with any frame_id. Raises struct.error if it has another layout."""
        layout = _fields(self._codes, *_unpack_frame_size(data))
        if data[1] != _LITTLE_ENDIAN[1] or len(data) >= layout.size + _MOST_PADDING:
            raise struct.error(f"not a little-endian {self.name} of this release")
        return layout.unpack_from(data)

    def fields(self, data: bytes) -> Any:
        """The message as a named tuple, with its stamp as `tick`."""
        return self._named(tick_of(data), *self.decode(data))

    @cached_property
    def _named(self) -> Any:
        return namedtuple(self.name, ("tick", *self.field_names))

    @staticmethod
    def _pack(codes: str, tick: int, frame: bytes, values: Sequence[Any]) -> bytes:
        seconds, rest = divmod(tick, TICKS_PER_SECOND)
        size = len(frame) + 1
        return _message(codes, size).pack(_LITTLE_ENDIAN, seconds, rest * TICK_NS, size, frame, *values)


class SequenceCodec(Codec):
    """Converts a type whose fields after `step` are sequences of float64."""

    def encode(self, tick: int, *values: Any, frame: bytes = b"") -> bytes:
        step, *sequences = values
        codes = self._codes + "".join("I" + "d" * len(sequence) for sequence in sequences)
        flat = (value for sequence in sequences for value in (len(sequence), *sequence))
        return self._pack(codes, tick, frame, (step, *flat))

    def decode(self, data: bytes) -> tuple[Any, ...]:
        (frame_size,) = _unpack_frame_size(data)
        codes = self._codes
        values = list(_fields(codes, frame_size).unpack_from(data))
        for _ in self.field_names[1:]:
            *before, length = _fields(codes + "I", frame_size).unpack_from(data)
            if length > len(data):
                raise struct.error(f"not a little-endian {self.name} of this release")
            codes += "I" + "d" * length
            values.append(_fields(codes, frame_size).unpack_from(data)[len(before) + 1 :])
        return tuple(values)
