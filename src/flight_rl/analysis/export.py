"""A flight's samples as CSV: a row a step, in SI units and radians, with the unit in each column's name."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from pydantic_core import to_json

from flight_rl.control.interface import DT, STATES, SURFACES
from flight_rl.files import replacing
from flight_rl.flight.loop import Sample

EXPORT_FORMAT_VERSION = 1

_UNITS = ("radps", "radps", "radps", "mps", "rad", "rad", "rad", "rad", "rad", "m", "m", "m")
_STATES = [f"{state}_{unit}" for state, unit in zip(STATES, _UNITS, strict=True)]
COLUMNS = (
    *("step", "time_s", *_STATES, *(f"measured_{state}" for state in _STATES)),
    *(f"reference_{name}" for name in ("altitude_m", "roll_rad", "sideslip_rad", "pitch_rad")),
    *(f"{surface}_{what}" for what in ("command_rad", "rad", "effectiveness") for surface in SURFACES),
    *(f"{surface}_identified_effectiveness" for surface in SURFACES),
    *("cg_shift_m", "tail_loss", "icing", "format_version"),
)


def export_samples(path: Path, samples: Iterable[Sample]) -> None:
    """Write every sample, in flat memory. Identified effectiveness is held between the learner's reports."""
    with replacing(path) as partial, partial.open("wb") as file:
        file.write(",".join(COLUMNS).encode() + b"\n")
        # A JSON array of numbers is a CSV row in brackets, and is written several times faster.
        file.writelines(to_json(row)[1:-1].replace(b"null", b"") + b"\n" for row in _rows(samples))


def _rows(samples: Iterable[Sample]) -> Iterator[tuple[object, ...]]:
    identified = [None] * len(SURFACES)
    for step, state, reading, reference, actuation, learner, *_ in samples:
        if learner is not None:
            identified = learner.effectiveness.tolist()
        yield (
            *(step, round(step * DT, 2), *state.tolist(), *reading.tolist()),
            *(reference.altitude, reference.roll, reference.sideslip, reference.pitch),
            *(*actuation.command.tolist(), *actuation.surfaces.tolist(), *actuation.effectiveness),
            *(*identified, *actuation.damage, EXPORT_FORMAT_VERSION),
        )
