"""What a user sees of a training in progress: a progress bar, and a TensorBoard log."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from rich.console import Console
from rich.progress import Progress, TextColumn
from torch.utils.tensorboard import SummaryWriter

from flight_rl.learning.trainer import CurvePoint


@contextmanager
def progress_bar(title: str, total: int, shown: bool) -> Iterator[Callable[[int, str], None]]:
    """Yields a function of the work done so far and a note. Off a terminal, only the end is printed."""
    columns = (TextColumn("{task.description:<24}"), *Progress.get_default_columns()[1:])
    with Progress(
        *columns, TextColumn("{task.fields[note]}"), console=Console(stderr=True), disable=not shown
    ) as bar:
        task = bar.add_task(title, total=total, note="")
        yield lambda done, note: bar.update(task, completed=done, note=note)


@contextmanager
def watch_training(
    title: str, updates: int, log: Path, shown: bool
) -> Iterator[Callable[[CurvePoint], None]]:
    """Yields the `report` function of one agent's training."""
    with progress_bar(title, updates, shown) as show, SummaryWriter(log, purge_step=0) as writer:

        def report(point: CurvePoint) -> None:
            show(point.updates, f"return {point.score:.1f}")
            writer.add_scalar("evaluation/return", point.score, point.updates)
            for name, value in point.losses._asdict().items():
                writer.add_scalar(f"train/{name}", value, point.updates)

        yield report
