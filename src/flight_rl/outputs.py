"""Files and folders for results: each appears whole, and none replaces or shares another run's."""

import fcntl
import itertools
import os
import re
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from flight_rl.errors import FlightRlError, InputError
from flight_rl.paths import typed_path


@dataclass
class NewFile:
    """A result that is written to `partial`, and then stands at `path`."""

    path: Path
    partial: Path


@contextmanager
def new_file(chosen: Path | None, default: str) -> Iterator[NewFile]:
    """A file that replaces none: the user's choice, or else the first free name like `default`.

    It appears whole or not at all. Its name is taken last, so that commands which run at once get one each.
    """
    first = Path(default) if chosen is None else typed_path(chosen)
    exists = InputError(f"{first} already exists; choose a new file name")
    if chosen is not None and os.path.lexists(first):
        raise exists
    first.parent.mkdir(parents=True, exist_ok=True)
    numbered = (first.with_stem(f"{first.stem}-{number}") for number in itertools.count(2))
    with _partial(first) as partial:
        yield (file := NewFile(first, partial))
        _sync(partial)
        for file.path in itertools.chain([first], numbered if chosen is None else ()):
            with suppress(FileExistsError):
                file.path.touch(exist_ok=False)
                partial.replace(file.path)
                return
        raise exists


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A temporary file to write, which then replaces `path` in one step: a crash leaves what was there."""
    with _partial(path) as partial:
        yield partial
        _sync(partial)
        partial.replace(path)


def _sync(path: Path) -> None:
    with path.open("rb") as file:
        os.fsync(file.fileno())


@contextmanager
def _partial(path: Path) -> Iterator[Path]:
    """A temporary name beside `path`, for which errors name `path`."""
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield partial
    except OSError as error:
        if error.filename not in (None, str(partial)):
            raise
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, content: bytes) -> None:
    """Write the whole of `content` to `path`, or nothing."""
    with replacing(path) as partial:
        partial.write_bytes(content)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other runs out of a folder. The lock ends with the process, however that ends."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"{folder} is in use by another run; wait for it to end") from None
        yield
    finally:
        os.close(descriptor)


def new_folder(chosen: Path | None, label: str) -> Path:
    """An empty folder for results: the user's choice, or else a new one under `runs/` named after `label`."""
    try:
        return _numbered_folder(label) if chosen is None else _empty_folder(typed_path(chosen))
    except OSError as error:
        raise FlightRlError(
            f"cannot make the folder {error.filename}: {error.strerror}; choose another"
        ) from None


@contextmanager
def claimed_folder(chosen: Path | None, label: str) -> Iterator[Path]:
    """`new_folder`, locked, since two runs that start at once would both find it empty."""
    with locked(folder := new_folder(chosen, label)):
        yield _empty_folder(folder)


def _empty_folder(folder: Path) -> Path:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} already holds something; choose a new or empty folder")
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def _numbered_folder(label: str) -> Path:
    stem = re.sub(r"[^\w-]+", "_", label)[:60]
    for number in itertools.count(1):
        folder = Path("runs", f"{stem}-{number:03d}")
        folder.parent.mkdir(exist_ok=True)
        try:
            folder.mkdir()
        except FileExistsError:
            continue
        break
    return folder
