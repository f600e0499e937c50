"""The weights file: a trained controller's arrays, how to fly them, and how they were made."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import safetensors
import safetensors.numpy

from flight_rl.control.interface import Vector
from flight_rl.errors import InputError
from flight_rl.files import check_version
from flight_rl.outputs import write_atomically

WEIGHTS_FILE = "controller.safetensors"
FORMAT_VERSION = 1
MAX_WEIGHTS_BYTES = 256 * 2**20

Arrays = Mapping[str, np.ndarray]


@dataclass(frozen=True)
class Weights:
    """A safetensors file's content. All but the arrays is one JSON entry, `flight_rl`, of its metadata."""

    kind: str  # which code flies it: "sac" or "phihp"
    settings: dict[str, Any]  # what that code needs besides the arrays
    arrays: Arrays
    provenance: dict[str, Any] = field(default_factory=dict)  # training settings, seed and command

    def group(self, name: str) -> dict[str, np.ndarray]:
        """The arrays named `<name>.*`, without that prefix."""
        prefix = f"{name}."
        return {
            key.removeprefix(prefix): array for key, array in self.arrays.items() if key.startswith(prefix)
        }

    def sha256(self) -> str:
        """The hash of what decides how it flies: the same for two trainings that came out the same."""
        digest = hashlib.sha256(json.dumps([self.kind, self.settings], sort_keys=True).encode())
        for name in sorted(self.arrays):
            digest.update(name.encode() + self.arrays[name].tobytes())
        return digest.hexdigest()


def grouped(**groups: Arrays) -> dict[str, np.ndarray]:
    """The arrays of several groups under the names that `Weights.group` reads."""
    return {f"{name}.{key}": array for name, arrays in groups.items() for key, array in arrays.items()}


def take(arrays: Arrays, name: str, *shape: int | None) -> Vector:
    """A copy in doubles of the array `name`, which must have this shape; None allows any length."""
    if name not in arrays:
        raise InputError(f"the array {name!r} is missing")
    found = arrays[name].shape
    if len(found) != len(shape) or any(
        want not in (None, got) for want, got in zip(shape, found, strict=True)
    ):
        raise InputError(f"the array {name!r} has shape {found}, not {shape}")
    return np.array(arrays[name], dtype=np.float64, order="C")


def save_weights(folder: Path, weights: Weights) -> Path:
    """Write `folder/controller.safetensors` atomically."""
    header = {
        "format_version": FORMAT_VERSION,
        "kind": weights.kind,
        "settings": weights.settings,
        "provenance": weights.provenance,
    }
    arrays = {name: np.ascontiguousarray(array) for name, array in weights.arrays.items()}
    write_atomically(folder / WEIGHTS_FILE, safetensors.numpy.save(arrays, {"flight_rl": json.dumps(header)}))
    return folder / WEIGHTS_FILE


def load_weights(path: Path) -> Weights:
    """Read a weights file, or the one in a folder. Loading runs no code from the file."""
    if path.is_dir():
        path = path / WEIGHTS_FILE
    remedy = "give a folder that `flight-rl train` has finished writing"
    if not path.is_file():
        raise InputError(f"{path}: no such file; {remedy}")
    if path.stat().st_size > MAX_WEIGHTS_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_WEIGHTS_BYTES >> 20} MiB; {remedy}")
    try:
        with safetensors.safe_open(path, framework="numpy") as file:
            header = json.loads(file.metadata()["flight_rl"])
            check_version(header["format_version"], FORMAT_VERSION, path)
            arrays = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        weights = Weights(str(header["kind"]), dict(header["settings"]), arrays, dict(header["provenance"]))
    except InputError:
        raise
    except (safetensors.SafetensorError, KeyError, TypeError, ValueError, RecursionError):
        raise InputError(f"{path}: truncated, or not a flight_rl weights file; {remedy}") from None
    for name, array in arrays.items():
        if not np.isfinite(array).all():
            raise InputError(f"{path}: the array {name!r} is not finite; train again")
    return weights
