"""The folder of one training: what was asked for, and the record of how it went."""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from flight_rl.airframe import Airframe, default_airframe
from flight_rl.errors import InputError
from flight_rl.files import Settings, validate
from flight_rl.learning.presets import named_code
from flight_rl.outputs import locked, write_atomically

REQUEST_FILE = "request.json"
RECORD_FILE = "training.json"
FIGURE_FILE = "learning_curves.png"
SAC_ALONE = "sac"
CHECKPOINTS = "checkpoints"
TENSORBOARD = "tensorboard"
STAGES = ("attitude", "altitude", "online_phase")


class Request(Settings):
    """All that decides a training's result. It is written first, and is what `--resume` reads."""

    format_version: int = 1
    command: str
    seed: int
    preset: dict[str, Any]  # with `extends` resolved
    inputs_sha256: str = ""  # of the user's code and aircraft, if the preset names any


class Curve(Settings):
    """One agent's evaluation returns against updates and simulated steps of 0.01 s."""

    updates: list[int]
    steps: list[int]
    returns: list[float]


class Choice(Settings):
    """A candidate at a checkpoint. The validation figures are absent if there was nothing to choose from."""

    candidate: int
    updates: int | None = None
    validation_flights_lost: int | None = None
    validation_nmae_percent: float | None = None


class TrainingRecord(Settings):
    """How a finished training went, for each of the `STAGES` that ran."""

    format_version: int = 1
    curves: dict[str, list[Curve]]  # one for each candidate
    validated: dict[str, list[Choice]]  # all that were chosen from
    choices: dict[str, Choice]


Stored = TypeVar("Stored", Request, TrainingRecord)


def candidate_seed(seed: int, stage: str, candidate: int) -> int:
    """The seed of one candidate of one stage, in the training with this `seed`."""
    return int(np.random.SeedSequence([seed, STAGES.index(stage), candidate]).generate_state(1)[0])


@contextmanager
def claim(folder: Path, preset: Settings, seed: int, command: str, airframe: Airframe) -> Iterator[Request]:
    """Hold `folder` for a new training, or for the same one that was started there, and give its request."""
    keys = preset.model_dump(mode="json")
    inputs = [code.sha256() for code in named_code(keys).values()]
    inputs += [airframe.model_dump_json()] * (airframe != default_airframe())
    digest = hashlib.sha256("".join(inputs).encode()).hexdigest() if inputs else ""
    folder.mkdir(parents=True, exist_ok=True)
    with locked(folder):
        if not (folder / REQUEST_FILE).exists():
            if any(folder.iterdir()):
                raise InputError(f"{folder} already holds something; choose a new or empty folder")
            write(
                folder / REQUEST_FILE, Request(command=command, seed=seed, preset=keys, inputs_sha256=digest)
            )
        request = read_request(folder)
        earlier = validate(request.preset, type(preset), folder / REQUEST_FILE, stored=True)
        if (request.seed, earlier.model_dump(mode="json")) != (seed, keys):
            raise InputError(f"{folder} holds a training with another preset or seed; choose a new folder")
        if request.inputs_sha256 != digest:
            raise InputError(
                f"{folder} holds a training whose aircraft or code has been edited since; undo that, or "
                "choose a new folder"
            )
        yield request


def write(path: Path, content: Request | TrainingRecord) -> None:
    """Store a request or a record."""
    write_atomically(path, content.model_dump_json(indent=1).encode())


def read_request(folder: Path) -> Request:
    """What the training in `folder` was asked to do."""
    return _read(folder / REQUEST_FILE, Request)


def read_record(folder: Path) -> TrainingRecord:
    """The learning curves and choices of the finished training in `folder`."""
    return _read(folder / RECORD_FILE, TrainingRecord)


def _read(path: Path, model: type[Stored]) -> Stored:
    try:
        return validate(json.loads(path.read_bytes()), model, path)
    except (OSError, UnicodeError, json.JSONDecodeError, RecursionError):
        raise InputError(f"{path}: missing or damaged; give a folder that `flight-rl train` wrote") from None
