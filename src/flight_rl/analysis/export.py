"""A recorded flight as CSV: a row a step, in SI units and radians, with the unit in each column's name."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic_core import to_json

from flight_rl.airframe import default_airframe
from flight_rl.analysis.bag_reader import Bag
from flight_rl.control.interface import STATES, SURFACES
from flight_rl.recording import messages
from flight_rl.recording.cdr import TICKS_PER_SECOND
from flight_rl.recording.messages import SAMPLE_TOPICS, Topic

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

Column = NDArray[Any]


class _Group(NamedTuple):
    """The columns of a companion topic, which only a flight that has the topic gets."""

    names: Sequence[str]
    cells: Callable[..., Iterable[Any]]  # a column for each name, from a column for each field
    otherwise: Sequence[object]  # in a step without the message


def _groups(bag: Bag) -> dict[Topic, _Group]:
    groups = {
        messages.GUIDANCE: _Group(
            ("reference_airspeed_mps", "reference_heading_rad"),
            lambda *held: (_where(~np.isnan(column), column) for column in held),
            (_EMPTY, _EMPTY),
        ),
        **({messages.ENGINE_INPUT: _engines(bag)} if messages.ENGINE_INPUT in bag.names else {}),
        messages.AUXILIARY_READING: _Group(
            [f"measured_{name}" for name in _MOTION], lambda *values: values, (_EMPTY,) * len(_MOTION)
        ),
        messages.SENSOR_HEALTH: _Group(
            [f"{state}_blamed" for state in STATES],
            lambda *flags: (column.astype(int) for column in flags),
            (0,) * len(STATES),
        ),
    }
    return {topic: group for topic, group in groups.items() if topic in bag.names}


def _engines(bag: Bag) -> _Group:
    count = len((default_airframe() if bag.info is None else bag.info.airframe).thrust_matrix)
    automatic, healthy = (_EMPTY,) * count, (1.0,) * count

    def cells(throttles: Column, healths: Column) -> Column:
        rows = [
            (a + automatic)[:count] + (b + healthy)[:count] for a, b in zip(throttles, healths, strict=True)
        ]
        return np.array(rows, object).reshape(len(rows), 2 * count).T

    names = [f"engine_{number + 1}_{what}" for what in ("throttle", "health") for number in range(count)]
    return _Group(names, cells, automatic + healthy)


def export_flight(path: Path, bag: Bag) -> None:
    """Write every step, in flat memory. What a step does not have is an empty cell."""
    groups = _groups(bag)
    header = (*COLUMNS, *(name for group in groups.values() for name in group.names))
    with path.open("wb") as file:
        file.write(",".join(header).encode() + b"\n")
        for columns in _columns(bag, groups):
            # A JSON array of numbers is a CSV row in brackets, and is written several times faster.
            text = to_json(list(zip(*(column.tolist() for column in columns), strict=True)))
            file.write(b"\n".join([row[2:] for row in text.replace(b'"', b"").split(b"]")[:-1]]))


def _columns(bag: Bag, groups: dict[Topic, _Group]) -> Iterator[list[Column]]:
    """For each block of steps, the columns of the table."""
    identified = np.full((len(SURFACES), 1), _EMPTY, object)  # held between the learner's reports
    with bag.reading():
        for block in bag.blocks(SAMPLE_TOPICS, (messages.LEARNER, *groups)):
            ticks, (state, reading, reference, inputs) = block.ticks, map(block.columns, SAMPLE_TOPICS)
            _, altitude, roll, sideslip, pitch, has_pitch, _ = reference
            reported = block.rows.get(messages.LEARNER, ticks[:0])
            reports = block.columns(messages.LEARNER)[1:4] if len(reported) else identified[:, :0]
            latest = np.searchsorted(reported, np.arange(len(ticks)), side="right")
            identified = np.hstack((identified[:, -1:], reports))[:, latest]
            columns = [
                *(ticks, ticks / TICKS_PER_SECOND, *state[1:13], *reading[1:]),
                *(altitude, roll, sideslip, _where(has_pitch, pitch)),
                *(*inputs[1:7], *inputs[10:13], *identified, *inputs[7:10]),
                *(np.full(len(ticks), EXPORT_FORMAT_VERSION), *state[13:]),
            ]
            for topic, group in groups.items():
                for cells, blank in zip(group.cells(*block.columns(topic)[1:]), group.otherwise, strict=True):
                    columns.append(np.full(len(ticks), blank, object))
                    columns[-1][block.rows[topic]] = cells
            yield columns


def _where(is_given: Column, values: Column) -> Column:
    return np.where(is_given, values.astype(object), _EMPTY)
