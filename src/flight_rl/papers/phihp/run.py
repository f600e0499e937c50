"""`flight-rl reproduce phihp`: runs the study and writes its report."""

from pathlib import Path

from flight_rl.analysis.style import render
from flight_rl.analysis.tables import write_csv
from flight_rl.files import write_atomically
from flight_rl.jobs.runner import JobRunner
from flight_rl.papers.phihp.citation_runs import plan_citation_runs, run_citation
from flight_rl.papers.phihp.figures import ablation_figure, sample_figure
from flight_rl.papers.phihp.page import build_report
from flight_rl.papers.phihp.task_runs import plan_task_runs, run_task

SEEDS = 3

_TASK_COLUMNS = ("task", "variant", "seed", "real_steps", "learning_seconds", "action_milliseconds")
_CITATION_COLUMNS = ("method", "seed", "real_steps", "lost_in_training")


def reproduce(
    folder: Path, *, quick: bool = False, seeds: int | None = None, workers: int | None = None
) -> Path:
    """Run whatever `folder` does not hold yet, and return the report's path."""
    seeds = seeds or (1 if quick else SEEDS)
    with JobRunner(folder, {"paper": "phihp", "seeds": seeds, "quick": quick}, workers=workers) as runner:
        tasks = runner.map("published tasks", run_task, plan_task_runs(seeds, quick))
        citation = runner.map("Citation", run_citation, plan_citation_runs(seeds, quick))
    write_csv(
        folder / "tasks.csv",
        (*_TASK_COLUMNS, "episode_return"),
        ((*map(run.get, _TASK_COLUMNS), value) for run in tasks for value in run["returns"]),
    )
    write_csv(
        folder / "citation.csv",
        (*_CITATION_COLUMNS, "flight", "nmae_percent"),
        (
            (*map(run.get, _CITATION_COLUMNS), *flight)
            for run in citation
            for flight in run["nmae_percent"].items()
        ),
    )
    write_atomically(folder / "ablations.png", render(ablation_figure(tasks)))
    write_atomically(folder / "samples.png", render(sample_figure(citation)))
    build_report(tasks, citation, quick).write(folder / "report.html")
    return folder / "report.html"
