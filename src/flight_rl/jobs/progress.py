"""The progress bar of flights, jobs and training."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress, TextColumn


class Advance(Protocol):
    """Moves a bar on by `steps`, and shows `note` beside it."""

    def __call__(self, steps: int, note: str = "", /) -> None: ...


@contextmanager
def progress_bar(label: str, total: int | None, shown: bool = True) -> Iterator[Advance]:
    """A function that advances a bar on stderr. The bar shows only on a terminal."""
    console = Console(stderr=True)
    with Progress(
        TextColumn("{task.description}", markup=False),
        *Progress.get_default_columns()[1:],
        MofNCompleteColumn(),
        TextColumn("{task.fields[note]}", markup=False),
        console=console,
        disable=not (shown and console.is_terminal),
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(label, total=total, note="")
        yield lambda steps, note="": bar.update(task, advance=steps, note=note)
