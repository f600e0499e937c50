"""What a user sees of a training in progress: a progress bar, and a TensorBoard log."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from torch.utils.tensorboard import SummaryWriter

from flight_rl.jobs.progress import progress_bar
from flight_rl.learning.trainer import CurvePoint


@contextmanager
def watch_training(
    title: str, updates: int, log: Path, shown: bool
) -> Iterator[Callable[[CurvePoint], None]]:
    """Yields the `report` function of one agent's training."""
    with progress_bar(title, updates, shown) as advance, SummaryWriter(log, purge_step=0) as writer:
        reported = 0

        def report(point: CurvePoint) -> None:
            nonlocal reported
            advance(point.updates - reported, f"return {point.score:.1f}")
            reported = point.updates
            writer.add_scalar("evaluation/return", point.score, point.updates)
            for name, value in point.losses._asdict().items():
                writer.add_scalar(f"train/{name}", value, point.updates)

        yield report
