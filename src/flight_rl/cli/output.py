"""Where a command's results go: its folder, and stdout."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from pathlib import Path
from typing import Annotated

import typer

NewFolder = Annotated[
    Path | None, typer.Option(metavar="DIR", help="A new or empty folder. [default: a new one under runs/]")
]


@contextmanager
def results_folder(chosen: Path | None, label: str) -> Iterator[Path]:
    """An empty folder that no other command can take. One under `runs/` goes again if it stays empty."""
    from flight_rl.outputs import claimed_folder

    with claimed_folder(chosen, label) as folder:
        try:
            yield folder
        finally:
            if chosen is None:
                with suppress(OSError):
                    folder.rmdir()


@contextmanager
def users_code() -> Iterator[None]:
    """What a user's controller or plant prints goes to stderr, and so stays out of the results."""
    with redirect_stdout(sys.stderr):
        yield
