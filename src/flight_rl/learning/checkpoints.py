"""Checkpoints of a training in progress: named tensors and JSON in one safetensors file, never pickle."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import safetensors
import safetensors.torch
from torch import Tensor

from flight_rl.errors import InputError
from flight_rl.outputs import write_atomically

FORMAT = "flight_rl checkpoint"
VERSION = 1


class Checkpoint(NamedTuple):
    """The tensors of a training, and whatever else it needs to go on, as JSON values."""

    tensors: dict[str, Tensor]
    progress: dict[str, Any]


def save_checkpoint(path: Path, checkpoint: Checkpoint, identity: Mapping[str, Any]) -> None:
    """Replace `path` atomically. `identity` holds the JSON values that define the run: settings and seed."""
    metadata = {
        "format": FORMAT,
        "version": str(VERSION),
        "identity": json.dumps(identity),
        "progress": json.dumps(checkpoint.progress),
    }
    write_atomically(path, safetensors.torch.save(checkpoint.tensors, metadata))


def load_checkpoint(path: Path, identity: Mapping[str, Any]) -> Checkpoint:
    """Read a checkpoint, refusing one that is damaged, newer, or from a run with another `identity`."""
    remedy = "Delete it to train this stage from its start."
    try:
        with safetensors.safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            if (metadata.get("format"), metadata.get("version")) != (FORMAT, str(VERSION)):
                raise InputError(f"{path} is not a {FORMAT} of version {VERSION}. {remedy}")
            stored = json.loads(metadata["identity"])
            checkpoint = Checkpoint(
                {name: file.get_tensor(name).clone() for name in file.keys()},  # noqa: SIM118
                json.loads(metadata["progress"]),
            )
    except (safetensors.SafetensorError, KeyError, json.JSONDecodeError) as error:
        raise InputError(f"{path} is damaged ({error}). {remedy}") from error
    # A setting that the checkpoint does not name is newer than it.
    changed = [
        key for key, value in json.loads(json.dumps(identity)).items() if stored.get(key, value) != value
    ]
    if changed:
        raise InputError(
            f"{path} is from a run with another {', '.join(changed)}. Restore that. Or: {remedy}"
        )
    return checkpoint


def prefixed(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The same tensors, named `prefix/name`."""
    return {f"{prefix}/{name}": tensor for name, tensor in tensors.items()}


def section(prefix: str, tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """The inverse of `prefixed`, leaving out all other tensors."""
    start = f"{prefix}/"
    return {name.removeprefix(start): tensor for name, tensor in tensors.items() if name.startswith(start)}


def copy_into(live: Mapping[str, Tensor], stored: Mapping[str, Tensor]) -> None:
    """Overwrite each live tensor with the stored one of its name."""
    for name, tensor in live.items():
        tensor.copy_(stored[name])
