"""CDR, ROS 2's wire format, for our stamped messages, with layouts derived from the .msg files.

Most are a header followed by scalars, so one `struct` call converts each. The same bytes are published and
recorded, with or without ROS. Given an array of ticks, and for each field a column or one value, the
encoders give the messages of all those ticks, end to end.
"""

import re
import struct
from collections import namedtuple
from collections.abc import Sequence
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from flight_rl.recording.batches import Batch, gather

DEFINITIONS = Path(__file__).parents[1] / "msgs" / "msg"
TICKS_PER_SECOND = 100
TICK_NS = 10**9 // TICKS_PER_SECOND
STAMP = np.dtype([("preamble", "S4"), ("seconds", "<i4"), ("nanoseconds", "<u4")])
"""How a stamped message begins."""

_LITTLE_ENDIAN = b"\x00\x01\x00\x00"
_SCALARS = {"float64": "d", "uint8": "B", "uint32": "I", "uint64": "Q", "bool": "?"}
_MOST_PADDING = 4  # bytes: a message may be padded to a multiple of this
_TIME = struct.Struct("<4siI")
_HEADER_SIZE = _TIME.size + 4
_HEAD = np.dtype(
    {"names": ["byte_order", "frame_size"], "formats": ["u1", "<u4"], "offsets": [1, _TIME.size]}
)
_unpack_stamp = struct.Struct("<4xiI").unpack_from
_unpack_frame_size = struct.Struct("<12xI").unpack_from

Whole = TypeVar("Whole", int, NDArray[np.int64])


def stamp(tick: Whole) -> tuple[Whole, Whole]:
    """Simulated time in seconds and nanoseconds, after `tick` steps."""
    return tick // TICKS_PER_SECOND, tick % TICKS_PER_SECOND * TICK_NS


def tick_at(seconds: Whole, nanoseconds: Whole) -> Whole:
    """The inverse of `stamp`."""
    return seconds * TICKS_PER_SECOND + (nanoseconds + TICK_NS // 2) // TICK_NS


def tick_of(data: bytes) -> int:
    """The stamp, in steps, of a message that starts with one."""
    tick: int = tick_at(*_unpack_stamp(data))
    return tick


def encode_clock(tick: Whole) -> bytes:
    """A rosgraph_msgs/Clock."""
    return _pack(_TIME, tick, ())


def restamp(data: bytes, tick: int) -> bytes:
    """The same message with another stamp."""
    return encode_clock(tick) + data[_TIME.size :]


def frame_of(data: bytes) -> bytes:
    """The frame_id in a message's header."""
    (size,) = _unpack_frame_size(data)
    return data[_HEADER_SIZE : _HEADER_SIZE + size - 1]


def _padding(offset: int, code: str) -> int:
    """The bytes before a value, which CDR aligns to its size from the end of the preamble."""
    return (len(_LITTLE_ENDIAN) - offset) % struct.calcsize(code[-1])


def _layout(codes: tuple[str, ...] | str, offset: int) -> str:
    """`struct`'s format for values that follow `offset` bytes of a message."""
    layout = ""
    for code in codes:
        layout += "x" * _padding(offset + struct.calcsize(f"<{layout}"), code) + code
    return layout


@lru_cache(maxsize=256)
def _whole(codes: tuple[str, ...] | str, frame_size: int) -> struct.Struct:
    """A message: preamble, stamp, the frame_id's size, the frame_id, the fields."""
    return struct.Struct(f"<4siII{frame_size}s{_layout(codes, _HEADER_SIZE + frame_size)}")


@lru_cache(maxsize=256)
def _body(codes: str, frame_size: int) -> struct.Struct:
    """The same, with the header skipped."""
    return struct.Struct(f"<{_HEADER_SIZE + frame_size}x{_layout(codes, _HEADER_SIZE + frame_size)}")


@lru_cache(maxsize=256)
def _dtype(layout: str) -> np.dtype[np.void]:
    """A `struct` format as NumPy's."""
    formats, offsets, offset = [], [], 0
    for count, code in re.findall(r"(\d*)([^\d<])", layout):
        if code != "x":
            formats.append(f"S{count}" if code == "s" else f"<{code}")
            offsets.append(offset)
        offset += struct.calcsize(f"<{count}{code}")
    return np.dtype({"names": list(map(str, offsets)), "formats": formats, "offsets": offsets})


def _pack(layout: struct.Struct, tick: Whole, values: Sequence[Any]) -> bytes:
    """The preamble, the stamp and these values."""
    if not isinstance(tick, np.ndarray):
        return layout.pack(_LITTLE_ENDIAN, *stamp(tick), *values)
    rows = np.zeros(len(tick), _dtype(layout.format))
    for name, column in zip(rows.dtype.names or (), (_LITTLE_ENDIAN, *stamp(tick), *values), strict=True):
        rows[name] = column
    return rows.view(np.uint8).tobytes()


class Codec:
    """Converts a type whose fields are scalars. Values are its fields after the header."""

    def __init__(self, name: str, fields: dict[str, str]) -> None:
        self.name = name
        self.field_names = tuple(fields)
        self._kinds = tuple(fields.values())
        self._codes = "".join(_SCALARS.get(kind, "") for kind in self._kinds)

    def encode(self, tick: Whole, *values: Any, frame: bytes = b"") -> bytes:
        """The message, with `frame` as its frame_id."""
        size = len(frame) + 1
        return _pack(_whole(self._codes, size), tick, (size, frame, *values))

    def decode(self, data: bytes) -> tuple[Any, ...]:
        """The values of a message with any frame_id. Raises struct.error if it has another layout."""
        layout = _body(self._codes, *_unpack_frame_size(data))
        self._check(data, layout.size)
        return layout.unpack_from(data)

    def decode_columns(self, batch: Batch) -> list[NDArray[Any]]:
        """For each field, its values in these messages."""
        columns = [np.empty(len(batch.starts), code) for code in self._codes]
        heads = gather(batch.buffer, batch.starts, _HEAD)
        shapes = heads["frame_size"].astype(np.int64), heads["byte_order"], batch.ends - batch.starts
        is_left = np.ones(len(batch.starts), bool)
        while is_left.any():  # once for each layout
            first = is_left.argmax()
            self.decode(batch.buffer[batch.starts[first] : batch.ends[first]])  # which checks it
            is_alike = np.logical_and.reduce([shape == shape[first] for shape in shapes])
            layout = _dtype(_body(self._codes, int(shapes[0][first])).format)
            rows = gather(batch.buffer, batch.starts[is_alike], layout)
            for column, name in zip(columns, layout.names or (), strict=True):
                column[is_alike] = rows[name]
            is_left &= ~is_alike
        return columns

    def fields(self, data: bytes) -> Any:
        """The message as a named tuple, with its stamp as `tick`."""
        return self._named(tick_of(data), *self.decode(data))

    def encode_fields(self, tick: int, fields: dict[str, Any]) -> bytes:
        """The message with these fields; the others are zero or empty."""
        blanks = zip(self.field_names, (0 if kind in _SCALARS else "" for kind in self._kinds), strict=True)
        return self.encode(tick, *(dict(blanks) | fields).values())

    @cached_property
    def _named(self) -> Any:
        return namedtuple(self.name, ("tick", *self.field_names))

    def _check(self, data: bytes, size: int, spare: int = 0) -> None:
        if data[1] != _LITTLE_ENDIAN[1] or not size <= len(data) < size + spare + _MOST_PADDING:
            raise struct.error(f"not a little-endian {self.name} of this release")


class VariableCodec(Codec):
    """Converts a type that has strings or sequences of scalars too, a field at a time."""

    def encode(self, tick: Whole, *values: Any, frame: bytes = b"") -> bytes:
        codes: list[str] = []
        flat: list[Any] = [len(frame) + 1, frame]
        for kind, value in zip(self._kinds, values, strict=True):
            if kind == "string":
                text = value.encode(errors="backslashreplace") + b"\0"
                codes += "I", f"{len(text)}s"
                flat += len(text), text
            elif kind in _SCALARS:
                codes += _SCALARS[kind]
                flat.append(value)
            else:
                codes += "I" + _SCALARS[kind.removesuffix("[]")] * len(value)
                flat.append(len(value))
                flat.extend(value)
        return _pack(_whole(tuple(codes), len(frame) + 1), tick, flat)

    def decode(self, data: bytes) -> tuple[Any, ...]:
        offset = _HEADER_SIZE + _unpack_frame_size(data)[0]

        def take(code: str, count: int = 1) -> tuple[Any, ...]:
            nonlocal offset
            layout = struct.Struct(f"<{_padding(offset, code) if count else 0}x{count}{code}")
            offset += layout.size
            return layout.unpack_from(data, offset - layout.size)

        values = []
        for kind in self._kinds:
            if kind == "string":
                values.append(take("s", *take("I"))[0][:-1].decode())
            elif kind in _SCALARS:
                values.extend(take(_SCALARS[kind]))
            else:
                values.append(take(_SCALARS[kind.removesuffix("[]")], *take("I")))
        # rclpy reserves room to align the elements of a sequence that has none.
        self._check(data, offset, spare=_MOST_PADDING * values.count(()))
        return tuple(values)

    def decode_columns(self, batch: Batch) -> list[NDArray[Any]]:
        rows = list(map(self.decode, batch.payloads()))
        return [np.fromiter((row[index] for row in rows), object) for index in range(len(self._kinds))]


def codec_of(name: str) -> Codec:
    """The converter of one of flight_rl_msgs' stamped types."""
    lines = (DEFINITIONS / f"{name}.msg").read_text(encoding="utf-8").splitlines()
    declarations = (line.partition("#")[0].split() for line in lines)
    _header, *fields = (words for words in declarations if words and "=" not in words[1])
    kinds = {field: kind for kind, field in fields}
    return (Codec if _SCALARS.keys() >= set(kinds.values()) else VariableCodec)(name, kinds)
