"""The folder of one training: what was asked for, and the record of how it went."""

import json
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from flight_rl.errors import InputError
from flight_rl.files import Settings, validate, write_atomically
from flight_rl.learning.presets import overlay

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


def claim(folder: Path, request: Request) -> Request:
    """Start a training in `folder`, or return the request of the same training that was started there."""
    if (folder / REQUEST_FILE).exists():
        earlier = read_request(folder)
        with_newer_keys = overlay(request.preset, earlier.preset, folder / REQUEST_FILE)
        if (earlier.seed, with_newer_keys) != (request.seed, request.preset):
            raise InputError(f"{folder} holds a training with another preset or seed; choose a new folder")
        return earlier
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder} already holds something; choose a new or empty folder")
    folder.mkdir(parents=True, exist_ok=True)
    write(folder / REQUEST_FILE, request)
    return request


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
