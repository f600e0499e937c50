"""A bag's files as one stream of messages, also where the recorder was killed before it could close them."""

import re
import shutil
import struct
import tempfile
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import cast

from rosbags.rosbag2 import Reader
from rosbags.rosbag2.storage_mcap import McapReader

from flight_rl.errors import InputError

_SUFFIXES = (".mcap", ".db3")
_MCAP_MAGIC = b"\x89MCAP0\r\n"
_RECORD = struct.Struct("<BQ")  # opcode, length
_FOOTER, _DATA_END = 0x02, 0x0F
_FOOTER_WITHOUT_INDEX = _RECORD.pack(_FOOTER, 20) + bytes(20) + _MCAP_MAGIC


class Storage:
    """The messages of a bag folder, of a run folder that holds one as `bag/`, or of one storage file."""

    def __init__(self, path: Path, resources: ExitStack) -> None:
        self.path = path
        self._resources = resources
        if (path / "bag").is_dir():
            path = path / "bag"
        files = _storage_files(path)
        unfinished = [file for file in files if _is_unfinished(file)]
        self.cut_short = bool(unfinished)
        sources = [path] if (path / "metadata.yaml").is_file() and not unfinished else files
        if not sources:
            raise InputError(f"{path} is not a bag; give a folder with .mcap or .db3 files, or one such file")
        with self.reading():
            self._readers = [
                (
                    resources.enter_context(Reader(self._openable(source, source in unfinished))),
                    source in unfinished,
                )
                for source in sources
            ]
        self.types = {
            connection.topic: connection.msgtype
            for reader, _ in self._readers
            for connection in reader.connections
            if connection.msgcount
        }

    def messages(self, topics: Collection[str]) -> Iterator[tuple[str, bytes]]:
        """Each message of these topics with the topic's name, as received."""
        with self.reading():
            for reader, unfinished in self._readers:
                if connections := [c for c in reader.connections if c.topic in topics]:
                    read = cast(McapReader, reader.storage).messages_scan if unfinished else reader.messages
                    for connection, _, data in read(connections):
                        yield connection.topic, data

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Blame the bag for what goes wrong inside: damaged bytes raise errors of all kinds."""
        try:
            yield
        except InputError:
            raise
        except Exception as error:
            raise InputError(
                f"{self.path} is damaged, or not a bag of this release ({error or type(error).__name__}); "
                "copy or record it again"
            ) from None

    def _openable(self, source: Path, unfinished: bool) -> Path:
        """The source, or a stand-in for one that rosbags cannot open as it is."""
        # rosbags puts a database's path into a URI unescaped.
        if not unfinished and not re.search("[?#%]", str(source)):
            return source
        stand_in = Path(self._resources.enter_context(tempfile.TemporaryDirectory()), "bag")
        if source.is_file():
            stand_in = stand_in.with_suffix(source.suffix)
        if unfinished:
            shutil.copyfile(source, stand_in)
            _finish(stand_in)
        else:
            stand_in.symlink_to(source.resolve())
        return stand_in


def _storage_files(path: Path) -> list[Path]:
    """The storage files in recording order: bag_2 comes before bag_10."""
    if not path.exists():
        raise InputError(f"{path} does not exist; give a bag's folder, or its .mcap or .db3 file")
    files = [file for file in (path.iterdir() if path.is_dir() else [path]) if file.suffix in _SUFFIXES]
    return sorted(files, key=lambda file: (len(file.name), file.name))


def _is_unfinished(file: Path) -> bool:
    with file.open("rb") as stream:
        if stream.read(len(_MCAP_MAGIC)) != _MCAP_MAGIC:
            return False
        stream.seek(-len(_MCAP_MAGIC), 2)
        return stream.read() != _MCAP_MAGIC


def _finish(file: Path) -> None:
    """Cut an MCAP file after its last whole record, and give it a footer."""
    size, end = file.stat().st_size, len(_MCAP_MAGIC)
    with file.open("r+b") as stream:
        while end + _RECORD.size <= size:
            stream.seek(end)
            opcode, length = _RECORD.unpack(stream.read(_RECORD.size))
            if opcode in (0, _FOOTER, _DATA_END) or end + _RECORD.size + length > size:
                break
            end += _RECORD.size + length
        stream.truncate(end)
        stream.seek(end)
        stream.write(_FOOTER_WITHOUT_INDEX)
