"""The stages of a reproduction, in order."""

from pathlib import Path

from flight_rl.analysis.style import render
from flight_rl.jobs.runner import JobRunner
from flight_rl.outputs import write_atomically
from flight_rl.papers.output import REPORT
from flight_rl.papers.phihp import experiments, figures
from flight_rl.papers.phihp.page import build_page
from flight_rl.papers.phihp.plan import make_plan
from flight_rl.papers.phihp.results import Results
from flight_rl.papers.phihp.tables import write_tables


def reproduce(
    folder: Path, *, quick: bool = False, seeds: int | None = None, workers: int | None = None
) -> Path:
    """Train and fly what `folder` does not yet hold, write the CSV files, and return the report's path."""
    plan = make_plan(quick, seeds)
    with JobRunner(folder, plan.identity(), workers=workers) as runner:
        results = Results(
            runner.map("published tasks", experiments.run_task, plan.task_runs()),
            runner.map("Citation", experiments.run_citation, plan.citation_runs()),
        )
        write_tables(folder, results)
        write_atomically(folder / "ablations.png", render(figures.draw_ablations(results.tasks)))
        write_atomically(folder / "samples.png", render(figures.draw_samples(results.citation)))
        build_page(plan, results).write(folder / REPORT)
    return folder / REPORT
