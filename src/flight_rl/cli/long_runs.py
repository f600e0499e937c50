"""What `campaign` and `reproduce` share."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Annotated

import typer

from flight_rl.errors import FlightRlError
from flight_rl.paths import typed_path

Out = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="A new folder, or one to resume. [default: a new one under runs/]"),
]
Workers = Annotated[
    int | None, typer.Option(metavar="N", min=1, max=1024, help="Local processes. [default: one a core]")
]


@contextmanager
def resumable_folder(chosen: Path | None, label: str) -> Iterator[Path]:
    """The run's folder. Ctrl-C or SIGTERM ends the run with a message that says how to go on."""
    from flight_rl.outputs import new_folder

    folder = new_folder(None, label) if chosen is None else typed_path(chosen)
    print(f"Writing to {folder}", file=sys.stderr, flush=True)
    try:
        yield folder
    except KeyboardInterrupt:
        option = f"--out {shlex.quote(str(folder))}"
        raise FlightRlError(f"interrupted; to resume, repeat the command with {option}") from None
    finally:
        if chosen is None:
            with suppress(OSError):
                folder.rmdir()  # which only goes if the run never began
