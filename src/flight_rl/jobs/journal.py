"""The record of finished jobs that lets a long run resume."""

import json
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from flight_rl.errors import FlightRlError, InputError

FORMAT_VERSION = 1

Upgrade = Callable[[dict[str, Any]], dict[str, Any]]

# A write-ahead log commits without waiting for the disk, and needs no shared memory under an exclusive lock.
_OPEN = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
PRAGMA cache_size = -256;
BEGIN EXCLUSIVE;
COMMIT;
"""
_SCHEMA = f"""
BEGIN;
CREATE TABLE settings (settings TEXT NOT NULL);
CREATE TABLE jobs (stage TEXT, position INTEGER, value TEXT, error TEXT, PRIMARY KEY (stage, position));
PRAGMA user_version = {FORMAT_VERSION};
"""


@dataclass(frozen=True)
class JobResult:
    """What became of one job: the value that it returned, or why it failed."""

    position: int
    value: Any = None
    error: str | None = None


class Journal:
    """An SQLite file with a row a finished job, held by one process at a time.

    Each row is committed as it arrives, so a kill loses only the jobs that were still running.

    Args:
        path: The file, created if absent.
        settings: Whatever decides the results, as JSON data. A journal that was begun with other settings
            is refused, since its rows would be mixed with rows that mean something else.
        upgrade: Takes the stored settings, which an earlier release may have written, to today's form.
    """

    def __init__(self, path: Path, settings: Mapping[str, Any], upgrade: Upgrade = dict) -> None:
        self._path = path
        with self._explained():
            self._database = sqlite3.connect(path, timeout=0)
        try:
            with self._explained():
                self._begin_or_resume(json.loads(json.dumps(settings)), upgrade)
        except FlightRlError:
            self.close()
            raise

    def close(self) -> None:
        """Release the file."""
        self._database.close()

    def add(self, stage: str, result: JobResult) -> None:
        """Store a result, in place of an earlier failure of the same job."""
        with self._explained(), self._database:
            self._database.execute(
                "INSERT OR REPLACE INTO jobs VALUES (?, ?, ?, ?)",
                (stage, result.position, json.dumps(result.value), result.error),
            )

    def succeeded(self, stage: str, position: int) -> bool:
        """Whether that job has returned a value."""
        query = "SELECT 1 FROM jobs WHERE stage = ? AND position = ? AND error IS NULL"
        with self._explained():
            return self._database.execute(query, (stage, position)).fetchone() is not None

    def results(self, stage: str) -> Iterator[JobResult]:
        """Read the results of a stage one at a time, in the order of its jobs."""
        query = "SELECT position, value, error FROM jobs WHERE stage = ? ORDER BY position"
        with self._explained():
            for position, value, error in self._database.execute(query, (stage,)):
                yield JobResult(position, json.loads(value), error)

    def _begin_or_resume(self, settings: dict[str, Any], upgrade: Upgrade) -> None:
        self._database.executescript(_OPEN)
        (version,) = self._database.execute("PRAGMA user_version").fetchone()
        if version == 0:
            self._database.executescript(_SCHEMA)
            with self._database:
                self._database.execute("INSERT INTO settings VALUES (?)", (json.dumps(settings),))
        elif version > FORMAT_VERSION:
            raise InputError(
                f"{self._path}: format version {version} is newer than {FORMAT_VERSION}; upgrade flight_rl"
            )
        earlier = json.loads(self._database.execute("SELECT settings FROM settings").fetchone()[0])
        if earlier != settings:
            earlier = upgrade(earlier)
        changed = sorted(key for key in {*earlier, *settings} if earlier.get(key) != settings.get(key))
        if changed:
            raise InputError(
                f"{self._path.parent} holds a run that differs in: {', '.join(changed)}; "
                "resume it as it was begun, with the same files and release, or choose another folder"
            )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            if "locked" in str(error):
                raise InputError(
                    f"{self._path.parent} is in use by another run; wait for it to end"
                ) from error
            raise FlightRlError(f"cannot write {self._path}: {error}") from error
        except sqlite3.DatabaseError as error:
            raise InputError(f"{self._path}: {error}; choose another folder to start afresh") from error
