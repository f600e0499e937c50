"""Running many independent jobs in parallel, so that an interrupted run resumes."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from flight_rl.errors import FlightRlError, InputError
from flight_rl.jobs.cluster import ClusterWorkers
from flight_rl.jobs.journal import JobResult, Journal, Upgrade
from flight_rl.jobs.progress import progress_bar
from flight_rl.jobs.workers import LocalWorkers, Pending, Value, Workers, available_cores
from flight_rl.outputs import new_folder

JOURNAL = "journal.sqlite"

Job = TypeVar("Job")


class JobRunner:
    """Runs stages of jobs and keeps their results in a folder. Use it in a `with` block.

    A job is known by its stage and its position there. Opened again on the same folder, the runner skips
    the jobs that succeeded and tries the others again.

    Args:
        folder: Where the journal goes. It must be new, empty, or hold a run with the same settings.
        settings: Whatever decides the list of jobs and their results, as JSON data.
        workers: How many local processes; one a core by default. They serve all stages.
        scheduler: The address of a Dask scheduler whose workers are used instead.
        upgrade: Takes the settings that an earlier release stored to their present form.
    """

    def __init__(
        self,
        folder: Path,
        settings: Mapping[str, Any],
        *,
        workers: int | None = None,
        scheduler: str | None = None,
        upgrade: Upgrade = dict,
    ) -> None:
        if workers is not None and scheduler is not None:
            raise InputError("--workers counts local processes; give it or --scheduler, not both")
        if workers is not None and workers < 1:
            raise InputError(f"--workers must be at least 1, not {workers}")
        if not (folder / JOURNAL).exists():
            new_folder(folder, label="")
        self._workers: Workers = (
            LocalWorkers(workers or available_cores()) if scheduler is None else ClusterWorkers(scheduler)
        )
        try:
            self._journal = Journal(folder / JOURNAL, settings, upgrade)
        except BaseException:
            self._workers.close()
            raise

    def __enter__(self) -> "JobRunner":
        return self

    def __exit__(self, *exception: object) -> None:
        self._workers.close()
        self._journal.close()

    def run(self, stage: str, work: Callable[[Job], Any], jobs: Iterable[Job], total: int) -> None:
        """Call `work(job)` for each job that has not yet succeeded, with a progress bar on a terminal.

        `work` is a function at the top of a module, or a partial of one, and returns JSON data. Jobs are
        pickled, and are drawn from `jobs` only as workers fall free. A job that raises, or that kills its
        worker, is recorded as failed and the others go on.
        """
        with progress_bar(stage, total) as advance:

            def pending() -> Pending:
                for position, job in enumerate(jobs):
                    if self._journal.succeeded(stage, position):
                        advance(1)
                    else:
                        yield position, job

            for result in self._workers.run(work, pending()):
                self._journal.add(stage, result)
                advance(1)

    def compute(self, tasks: Sequence[Callable[[], Value]]) -> list[Value]:
        """The values of some tasks, from the local workers if there are any. Nothing is stored."""
        if isinstance(self._workers, LocalWorkers):
            return self._workers.compute(tasks)
        return [task() for task in tasks]

    def results(self, stage: str) -> Iterator[JobResult]:
        """Read the results of a stage one at a time, in the order of its jobs."""
        return self._journal.results(stage)

    def map(self, stage: str, work: Callable[[Job], Any], jobs: Iterable[Job]) -> list[Any]:
        """Run a stage whose every value is needed, and return the values in order.

        Raises:
            FlightRlError: If a job failed, once all the others have ended and are stored.
        """
        listed = list(jobs)
        self.run(stage, work, listed, len(listed))
        results = list(self.results(stage))
        failed = [result for result in results if result.error is not None]
        if failed:
            raise FlightRlError(
                f"{stage}: {len(failed)} of {len(listed)} jobs failed, and the rest are kept; "
                f"job {failed[0].position}: {failed[0].error}"
            )
        return [result.value for result in results]
