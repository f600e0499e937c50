"""Removing this process's Fast DDS files from /dev/shm, however it ends.

Localhost discovery always uses shared memory. Fast DDS leaves the files of a killed process behind, and
those of its peers too, so a shell that outlives the process removes them.
"""

import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

# Waits for a line from the process, or for its death. NAME_el is the owner's lock, which a dying process may
# hold a moment longer. If it stays held, another process has taken the name over.
_JANITOR = """
exec 3<&0
cd /dev/shm || exit
(
    read -r patience <&3
    for name; do flock -w "${patience:-1}" "${name}_el" rm -f "$name" "sem.${name}_mutex" "${name}_el"; done
) &
"""


@contextmanager
def cleaned_up() -> Iterator[None]:
    """Enter once the DDS participant exists, and leave once it is gone."""
    opened = (link.resolve() for link in Path("/proc/self/fd").iterdir())
    names = [
        file.name.removesuffix("_el")
        for file in opened
        if file.parent == Path("/dev/shm") and file.match("fast*_el")
    ]
    janitor = subprocess.Popen(
        ["/bin/sh", "-c", _JANITOR, "sh", *names],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    janitor.wait()
    try:
        yield
    finally:
        janitor.communicate(b"0\n")
