"""A reproduction's CSV files."""

from pathlib import Path

from flight_rl.papers.output import write_table
from flight_rl.papers.phihp.results import Results

_TASK_COLUMNS = ("task", "variant", "seed", "real_steps", "learning_seconds", "action_milliseconds")
_CITATION_COLUMNS = ("method", "seed", "real_steps", "lost_in_training")


def write_tables(folder: Path, results: Results) -> None:
    """Write tasks.csv and citation.csv."""
    write_table(
        folder / "tasks.csv",
        (*_TASK_COLUMNS, "episode_return"),
        ((*map(run.get, _TASK_COLUMNS), value) for run in results.tasks for value in run["returns"]),
    )
    write_table(
        folder / "citation.csv",
        (*_CITATION_COLUMNS, "flight", "nmae_percent"),
        (
            (*map(run.get, _CITATION_COLUMNS), *flight)
            for run in results.citation
            for flight in run["nmae_percent"].items()
        ),
    )
