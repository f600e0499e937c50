"""A recorded flight as CSV: a row a step, in SI units and radians, with the unit in each column's name."""

import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from pydantic_core import to_json

from flight_rl.airframe import default_airframe
from flight_rl.analysis.bag_reader import Bag
from flight_rl.control.interface import STATES, SURFACES
from flight_rl.recording import messages
from flight_rl.recording.bag_steps import SAMPLE_TOPICS
from flight_rl.recording.cdr import TICKS_PER_SECOND
from flight_rl.recording.messages import Topic

EXPORT_FORMAT_VERSION = 1
"""A new column goes after the others, and needs no new version."""

_UNITS = ("radps", "radps", "radps", "mps", "rad", "rad", "rad", "rad", "rad", "m", "m", "m")
_STATES = [f"{state}_{unit}" for state, unit in zip(STATES, _UNITS, strict=True)]
_MOTION = (
    *(f"{surface}_deflection_rad" for surface in SURFACES),
    *(f"specific_force_{axis}_mps2" for axis in "xyz"),
    *(f"velocity_{direction}_mps" for direction in ("north", "east", "down")),
)
COLUMNS = (
    *("step", "time_s", *_STATES, *(f"measured_{state}" for state in _STATES)),
    *(f"reference_{name}" for name in ("altitude_m", "roll_rad", "sideslip_rad", "pitch_rad")),
    *(f"{surface}_{what}" for what in ("command_rad", "rad", "effectiveness") for surface in SURFACES),
    *(f"{surface}_identified_effectiveness" for surface in SURFACES),
    *("cg_shift_m", "tail_loss", "icing", "format_version", *_MOTION),
)
_EMPTY = ""

Cells = tuple[Any, ...]


class _Group(NamedTuple):
    """The columns of a companion topic, which only a flight that has the topic gets."""

    names: Sequence[str]
    cells: Callable[..., Cells]  # from the message's values
    otherwise: Cells  # in a step without the message


def _groups(bag: Bag) -> dict[Topic, _Group]:
    count = len((default_airframe() if bag.info is None else bag.info.airframe).thrust_matrix)
    automatic, healthy = (_EMPTY,) * count, (1.0,) * count
    groups = {
        messages.GUIDANCE: _Group(
            ("reference_airspeed_mps", "reference_heading_rad"),
            lambda *held: tuple(_EMPTY if math.isnan(value) else value for value in held),
            (_EMPTY, _EMPTY),
        ),
        messages.ENGINE_INPUT: _Group(
            [f"engine_{number + 1}_{what}" for what in ("throttle", "health") for number in range(count)],
            lambda throttle, health: (*(throttle + automatic)[:count], *(health + healthy)[:count]),
            automatic + healthy,
        ),
        messages.AUXILIARY_READING: _Group(
            [f"measured_{name}" for name in _MOTION], lambda *values: values, (_EMPTY,) * len(_MOTION)
        ),
        messages.SENSOR_HEALTH: _Group(
            [f"{state}_blamed" for state in STATES], lambda *flags: tuple(map(int, flags)), (0,) * len(STATES)
        ),
    }
    return {topic: group for topic, group in groups.items() if topic in bag.names}


def export_flight(path: Path, bag: Bag) -> None:
    """Write every step, in flat memory. What a step does not have is an empty cell."""
    groups = _groups(bag)
    header = (*COLUMNS, *(name for group in groups.values() for name in group.names))
    with path.open("wb") as file:
        file.write(",".join(header).encode() + b"\n")
        for rows in _rows(bag, groups):
            # A JSON array of numbers is a CSV row in brackets, and is written several times faster.
            file.write(to_json(rows)[2:-2].replace(b"],[", b"\n").replace(b'""', b"") + b"\n")


def _rows(bag: Bag, groups: dict[Topic, _Group]) -> Iterator[list[Cells]]:
    identified: Cells = (_EMPTY,) * len(SURFACES)  # held between the learner's reports
    with bag.reading():
        for block in bag.blocks(SAMPLE_TOPICS, (messages.LEARNER, *groups)):
            rows, reports = [], block.messages.get(messages.LEARNER, {})
            decoded = (
                t.codec.decode_all([block.messages[t][at] for at in block.ticks]) for t in SAMPLE_TOPICS
            )
            for tick, state, reading, reference, inputs in zip(block.ticks, *decoded, strict=True):
                if tick in reports:
                    identified = messages.LEARNER.codec.decode(reports[tick])[1:4]
                _, altitude, roll, sideslip, pitch, has_pitch, _ = reference
                row = (
                    *(tick, tick / TICKS_PER_SECOND, *state[1:13], *reading[1:]),
                    *(altitude, roll, sideslip, pitch if has_pitch else _EMPTY),
                    *(*inputs[1:7], *inputs[10:13], *identified, *inputs[7:10]),
                    *(EXPORT_FORMAT_VERSION, *state[13:]),
                )
                for topic, group in groups.items():
                    data = block.messages[topic].get(tick)
                    row += group.otherwise if data is None else group.cells(*topic.codec.decode(data)[1:])
                rows.append(row)
            yield rows
