"""Flight records: a folder with a CSV or ``.npz`` file for each run, and perhaps a ``manifest.csv``."""

import math
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from citation_sim import _core, checks
from citation_sim.checks import Floats
from citation_sim.conditions import Damage, core_damage
from citation_sim.errors import InputError
from citation_sim.identification.exported import read_exported
from citation_sim.identification.tables import number, read_table

MAX_MANIFEST_BYTES = 1_000_000
MAX_RECORD_BYTES = 100_000_000
LARGEST_COMMAND = 1.2  # rad, nearly twice any surface's travel
MANIFEST_COLUMNS = ("file", "variant", "fault_onset_s")
VARIANTS = {
    "nominal": Damage(),
    "cg_shift": Damage(cg_shift=0.25),
    "ht_reduce": Damage(tail_loss=0.7),
    "icing": Damage(icing=1.0),
}


@dataclass(frozen=True, eq=False)
class Record:
    """One run at 100 Hz. ``states`` (N + 1, 12) starts with the initial state; ``commands`` is (N, 3).

    ``damage`` is set just before the command of row ``onset``.
    """

    name: str
    states: Floats
    commands: Floats
    damage: Damage
    onset: int

    def replay(self, model: _core.Model, horizon: int | None = None) -> Floats:
        """Fly the commands and return the states (N, 12), going back to the record every ``horizon``."""
        steps = horizon or len(self.commands)
        return model.replay(self.states, self.commands, core_damage(self.damage), self.onset, steps)


def load_records(folder: Path) -> list[Record]:
    """Read every run that the folder's manifest lists or, without one, every CSV file in it."""
    manifest = folder / "manifest.csv"
    if not folder.is_dir():
        raise InputError(f"{folder}: not a folder; give the one that holds the records")
    if manifest.exists():
        rows = _read_manifest(manifest)
    else:
        tables = (path.name for path in folder.iterdir() if path.suffix.lower() == ".csv")
        rows = [{"file": name, "variant": "nominal"} for name in sorted(tables) if not name.startswith(".")]
    records: dict[str, Record] = {}
    for row in rows:
        if row["file"] in records:
            raise InputError(f"{manifest}: {row['file']!r} is listed twice")
        records[row["file"]] = _load_record(manifest, row)
    if not records:
        raise InputError(f"{folder}: holds no records; it needs CSV files, or a manifest.csv that lists them")
    return list(records.values())


def _read_manifest(path: Path) -> list[dict[str, str]]:
    header, rows = read_table(path, MAX_MANIFEST_BYTES)
    for column in MANIFEST_COLUMNS:
        if header.count(column) != 1:
            raise InputError(f"{path}: the first line must name the column {column!r} once")
    return [dict(zip(header, row, strict=True)) for row in rows]


def _load_record(manifest: Path, row: dict[str, str]) -> Record:
    """The damage that a CSV file has in its own columns holds over the manifest's."""
    path, damage, onset = manifest.parent / row["file"], None, 0
    if path.suffix.lower() == ".csv":
        states, commands, damage, onset = read_exported(path, MAX_RECORD_BYTES)
    else:
        states, commands = _read_arrays(path)
    try:
        _check_flight(states, commands)
    except InputError as error:
        raise InputError(f"record {path}: {error}") from None
    if damage is None:
        damage, onset = _listed_damage(f"{manifest}: {row['file']}", row, len(commands))
    return Record(path.stem, states, commands, damage, onset)


def _listed_damage(where: str, row: dict[str, str], steps: int) -> tuple[Damage, int]:
    damage = VARIANTS.get(row["variant"].lower())
    if damage is None:
        raise InputError(f"{where}: variant {row['variant']!r} is not one of {', '.join(VARIANTS)}")
    if damage == Damage():
        return damage, 0
    try:
        onset = number(row["fault_onset_s"]) / _core.TIME_STEP
    except ValueError:
        onset = math.nan
    if not 0 <= onset < steps:
        raise InputError(
            f"{where}: fault_onset_s must be a time within the run, not {row['fault_onset_s']!r}"
        )
    return damage, round(onset)


def _check_flight(states: Floats, commands: Floats) -> None:
    if np.abs(states - states[0])[:, :10].max() < 1e-3:
        raise InputError("the state never leaves its first value, so it holds no flight")
    checks.AIRSPEED.one(states[0, 3])
    checks.ALTITUDE.one(states[0, 9])
    past_the_stops = np.abs(commands) > 1.1 * np.maximum(np.negative(_core.SURFACE_MIN), _core.SURFACE_MAX)
    if (largest := np.abs(commands).max()) > LARGEST_COMMAND or past_the_stops.mean(axis=0).max() > 0.5:
        raise InputError(f"the commands reach {largest:.3g}, so they are in degrees; give them in radians")


def _read_arrays(path: Path) -> tuple[Floats, Floats]:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_RECORD_BYTES:
                raise InputError(f"holds more than {MAX_RECORD_BYTES:,} bytes")
        with np.load(path, allow_pickle=False) as file:
            return _checked_arrays(dict(file))
    except OSError as error:
        raise InputError(f"record {path}: {error.strerror or error}") from error
    except InputError as error:
        raise InputError(f"record {path}: {error}") from None
    except (ValueError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(f"record {path}: not a readable .npz file ({error})") from error


def _checked_arrays(arrays: dict[str, Floats]) -> tuple[Floats, Floats]:
    steps = np.size(arrays.get("t", []))
    shapes = {"t": (steps,), "initial_state": (12,), "command": (steps, 3), "state": (steps, 12)}
    for name, shape in shapes.items():
        if not isinstance(array := arrays.get(name), np.ndarray):
            raise InputError(f"has no array {name!r}")
        if array.shape != shape:
            raise InputError(f"{name!r} must have shape {shape}, not {array.shape}")
        if array.dtype.kind not in "fiu" or not np.isfinite(array).all():
            raise InputError(f"{name!r} must hold finite numbers only")
    if steps == 0 or not np.allclose(arrays["t"], _core.TIME_STEP * np.arange(1, steps + 1), atol=1e-4):
        raise InputError("'t' must be 0.01, 0.02, ... s")
    states = np.vstack([arrays["initial_state"], arrays["state"]])
    return np.ascontiguousarray(states, np.float64), np.ascontiguousarray(arrays["command"], np.float64)
