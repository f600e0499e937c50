"""The parts of the MCAP container (https://mcap.dev/spec) that its reader and writer share."""

import struct
from enum import IntEnum

import numpy as np

MAGIC = b"\x89MCAP0\r\n"
RECORD = struct.Struct("<BQ")  # opcode, length of the content
CHUNK = struct.Struct("<QQQI")  # first and last log time, uncompressed size, CRC of the uncompressed records
FOOTER = struct.Struct("<QQI")  # start of the summary, start of its offsets, CRC of the summary
CRC = struct.Struct("<I")
MESSAGE_HEAD = np.dtype(
    [
        ("opcode", "u1"),
        ("length", "<u8"),
        ("channel", "<u2"),
        ("sequence", "<u4"),
        ("log_time", "<u8"),
        ("publish_time", "<u8"),
    ]
)
"""A message record up to its payload."""


class Opcode(IntEnum):
    """The kinds of record that we read or write."""

    HEADER = 0x01
    FOOTER = 0x02
    SCHEMA = 0x03
    CHANNEL = 0x04
    MESSAGE = 0x05
    CHUNK = 0x06
    MESSAGE_INDEX = 0x07
    CHUNK_INDEX = 0x08
    STATISTICS = 0x0B
    METADATA = 0x0C
    METADATA_INDEX = 0x0D
    SUMMARY_OFFSET = 0x0E
    DATA_END = 0x0F
