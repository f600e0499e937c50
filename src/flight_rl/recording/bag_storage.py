"""A bag's files as one stream of our messages: MCAP or SQLite, split, compressed, or left open by a kill.

Each file's kind and compression are told from its content, so metadata.yaml is needed for nothing.
"""

import re
import shutil
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from io import BytesIO
from pathlib import Path
from typing import IO

import numpy as np
import yaml

from flight_rl.errors import FlightRlError, InputError
from flight_rl.recording.batches import Batch, Channel
from flight_rl.recording.mcap_format import MAGIC
from flight_rl.recording.mcap_reader import McapReader, unzstd

METADATA_FILE = "metadata.yaml"

_OUR_TYPES = "flight_rl_msgs/"
_STORAGE_NAME = re.compile(r"[^.].*\.(mcap|db3)(\.zstd?)?", re.IGNORECASE | re.DOTALL)
_PART_NUMBER = re.compile(r"_\d+(?=\.\w+$)")
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"
_SQLITE_MAGIC = b"SQLite format 3\0"
_SQLITE_JOURNALS = ("-wal", "-journal")
_ROWS_PER_BATCH = 10_000


class Storage:
    """A bag's folder, its metadata.yaml, one of its files, or a run folder that holds it as `bag/`."""

    def __init__(self, path: Path, resources: ExitStack) -> None:
        self.path = path
        self.cut_short = False  # known once the batches have been read
        self._resources = resources
        self._copies: dict[Path, Path] = {}
        if not path.exists():
            raise InputError(f"{path} does not exist; give a bag's folder, or its .mcap or .db3 file")
        if path.name == METADATA_FILE:
            path = path.parent
        with self.reading():
            if path.is_dir() and not _storage_files(path) and (path / "bag").is_dir():
                path /= "bag"
            self._files, self.missing_files = _listed_files(path) if path.is_dir() else ([path], [])
            self.is_part = not path.is_dir() and _has_other_parts(path)
        if not self._files:
            raise _no_bag(path)

    def batches(self) -> Iterator[Batch]:
        """The messages of flight_rl_msgs' types, in the order of the files."""
        with self.reading():
            for file in self._files:
                for batch in self._read(file):
                    ours = {n: c for n, c in batch.channels.items() if c.type.startswith(_OUR_TYPES)}
                    batch = batch._replace(channels=ours).take(np.isin(batch.ids, list(ours)))
                    if len(batch.ids):
                        yield _with_plain_payloads(batch)

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Blame the bag for what goes wrong inside, since damaged bytes raise errors of all kinds."""
        try:
            yield
        except FlightRlError:
            raise
        except OSError as error:
            raise InputError(f"cannot read {error.filename or self.path}: {error.strerror}") from None
        except Exception as error:
            cause = str(error) or type(error).__name__
            raise InputError(
                f"{self.path} is damaged, or not a bag of this release ({cause}); copy or record it again"
            ) from None

    def _read(self, file: Path) -> Iterator[Batch]:
        with _opened(file) as stream:
            start = stream.read(len(_SQLITE_MAGIC))
        if start == _SQLITE_MAGIC:
            yield from _read_database(self._plain_database(file))
            return
        if not (start.startswith(MAGIC) or _STORAGE_NAME.fullmatch(file.name)):
            raise _no_bag(file)
        with _opened(file) as stream:
            reader = McapReader(stream)
            yield from reader.batches()
            self.cut_short |= reader.cut_short

    def _plain_database(self, file: Path) -> Path:
        """The database, or a temporary copy if it is compressed or its journal must be played back."""
        journals = [ending for ending in _SQLITE_JOURNALS if Path(f"{file}{ending}").exists()]
        if not journals and not _is_compressed(file):
            return file
        if file not in self._copies:
            with _opened(file) as source:
                try:
                    copy = Path(self._resources.enter_context(tempfile.TemporaryDirectory()), "bag.db3")
                    with copy.open("wb") as target:
                        shutil.copyfileobj(source, target)
                    for ending in journals:
                        shutil.copyfile(f"{file}{ending}", f"{copy}{ending}")
                    with closing(sqlite3.connect(copy)) as database:
                        database.execute("PRAGMA journal_mode = DELETE")
                except (OSError, sqlite3.OperationalError) as error:
                    raise FlightRlError(
                        f"cannot unpack {file} in the temporary folder: {getattr(error, 'strerror', error)}; "
                        "make room there, or set TMPDIR to another folder"
                    ) from None
            self._copies[file] = copy
        return self._copies[file]


def _no_bag(path: Path) -> InputError:
    return InputError(f"{path} is not a bag; give a folder with .mcap or .db3 files, or one such file")


def _listed_files(folder: Path) -> tuple[list[Path], list[str]]:
    """The files that metadata.yaml lists, or else all that are there; and the names of any that are gone."""
    found = _storage_files(folder)
    by_name = {_plain_name(file): file for file in found}
    with suppress(OSError, yaml.YAMLError, LookupError, TypeError):
        metadata = yaml.load((folder / METADATA_FILE).read_bytes(), yaml.CBaseLoader)
        listed = [Path(name) for name in metadata["rosbag2_bagfile_information"]["relative_file_paths"]]
        files = {path: by_name.get(_plain_name(path), folder / path) for path in listed}
        missing = [path.name for path, file in files.items() if not file.is_file()]
        if not missing and files:
            return list(files.values()), []
        if len(found) < len(listed):  # otherwise the files were renamed
            return found, missing
    return found, []


def _storage_files(folder: Path) -> list[Path]:
    """In recording order, bag_2 before bag_10. Of a file and its compressed copy, the plain one."""
    names = sorted((file for file in folder.iterdir() if _STORAGE_NAME.fullmatch(file.name)), reverse=True)
    files = {_plain_name(file): file for file in names if file.is_file()}
    return [files[name] for name in sorted(files, key=lambda name: (len(name), name))]


def _has_other_parts(file: Path) -> bool:
    """Whether it is named as one of a split bag, and another is beside it."""
    name = _plain_name(file)
    with suppress(OSError):
        others = {_plain_name(other) for other in _storage_files(file.parent)} - {name}
        return any(_PART_NUMBER.sub("_0", other) == _PART_NUMBER.sub("_0", name) for other in others)
    return False


def _plain_name(file: Path) -> str:
    return re.sub(r"\.zstd?$", "", file.name)


def _is_compressed(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(len(_ZSTD_MAGIC)) == _ZSTD_MAGIC


@contextmanager
def _opened(file: Path) -> Iterator[IO[bytes]]:
    with file.open("rb") as stream:
        yield unzstd(stream) if _is_compressed(file) else stream


def _read_database(file: Path) -> Iterator[Batch]:
    with closing(sqlite3.connect(f"{file.resolve().as_uri()}?immutable=1", uri=True)) as database:
        topics = database.execute("SELECT id, name, type FROM topics")
        channels = {number: Channel(name, kind) for number, name, kind in topics}
        rows = database.execute(
            "SELECT topic_id, timestamp, data FROM messages WHERE topic_id IN "
            "(SELECT id FROM topics WHERE instr(type, ?) = 1) ORDER BY id",
            (_OUR_TYPES,),
        )
        while some := rows.fetchmany(_ROWS_PER_BATCH):
            yield Batch.of(channels, *zip(*some, strict=True))


def _with_plain_payloads(batch: Batch) -> Batch:
    """Undo rosbag2's compression of each message. Plain CDR begins with a zero."""
    if not np.frombuffer(batch.buffer, np.uint8)[batch.starts].any():
        return batch
    payloads = [
        unzstd(BytesIO(data)).read() if data.startswith(_ZSTD_MAGIC) else data for data in batch.payloads()
    ]
    return Batch.of(batch.channels, batch.ids, batch.times, payloads)
