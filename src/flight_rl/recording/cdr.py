"""CDR, ROS 2's wire format, for the messages of every step.

They are a header followed by scalars, so one `struct` call, derived from the .msg file, converts each.
The same bytes are published and recorded, with or without ROS.
"""

import struct
from collections import namedtuple
from functools import cached_property
from pathlib import Path
from typing import Any

DEFINITIONS = Path(__file__).parents[1] / "msgs" / "msg"
TICKS_PER_SECOND = 100
TICK_NS = 10**9 // TICKS_PER_SECOND

_LITTLE_ENDIAN = b"\x00\x01\x00\x00"
_SCALARS = {"float64": "d", "uint32": "I", "bool": "?"}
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


class Codec:
    """Converts one of flight_rl_msgs' types. Values are its fields after the header, `step` first."""

    def __init__(self, name: str) -> None:
        lines = (DEFINITIONS / f"{name}.msg").read_text(encoding="utf-8").splitlines()
        _header, *fields = filter(None, (line.partition("#")[0].split() for line in lines))
        self.name = name
        self.field_names = tuple(field for _, field in fields)
        self._codes = [_SCALARS[kind] for kind, _ in fields]
        self._pack = struct.Struct("<4siII" + self._body(frame_size=1)).pack
        self._layouts: dict[int, struct.Struct] = {}

    def _body(self, frame_size: int) -> str:
        """The frame's name, skipped, then each field aligned to its size from the end of the preamble."""
        layout, offset = f"{frame_size}x", _HEADER_SIZE - len(_LITTLE_ENDIAN) + frame_size
        for code in self._codes:
            size = struct.calcsize(code)
            padding = -offset % size
            layout += "x" * padding + code
            offset += padding + size
        return layout

    def encode(self, tick: int, *values: float) -> bytes:
        """The message, with an empty frame_id."""
        seconds, rest = divmod(tick, TICKS_PER_SECOND)
        return self._pack(_LITTLE_ENDIAN, seconds, rest * TICK_NS, 1, *values)

    def decode(self, data: bytes) -> tuple[Any, ...]:
        """The values of a message with any frame_id. Raises struct.error if it has another layout."""
        (frame_size,) = _unpack_frame_size(data)
        layout = self._layouts.get(frame_size)
        if layout is None:
            layout = self._layouts[frame_size] = struct.Struct(f"<{_HEADER_SIZE}x" + self._body(frame_size))
        if data[1] != _LITTLE_ENDIAN[1] or len(data) >= layout.size + 4:
            raise struct.error(f"not a little-endian {self.name} of this release")
        return layout.unpack_from(data)

    def fields(self, data: bytes) -> Any:
        """The message as a named tuple, with its stamp as `tick`."""
        return self._named(tick_of(data), *self.decode(data))

    @cached_property
    def _named(self) -> Any:
        return namedtuple(self.name, ("tick", *self.field_names))
