"""Running jobs in processes on this machine."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, Pipe, wait
from typing import Any, Protocol, TypeVar

from flight_rl.errors import FlightRlError
from flight_rl.jobs.journal import JobResult

Value = TypeVar("Value")
Work = Callable[[Any], Any]
Pending = Iterator[tuple[int, Any]]

ATTEMPTS = 2
_WAKE_SECONDS = 5.0
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")
_STDERR = 2
_WORKER = f"""
import sys; sys.path[:] = sys.argv[3:]
from {__name__} import _serve; _serve(int(sys.argv[1]), int(sys.argv[2]))
"""


class Workers(Protocol):
    """Something that runs jobs, taking only as many from `pending` as it is about to start."""

    def run(self, work: Work, pending: Pending) -> Iterator[JobResult]:
        """Yield a result for every (position, job), as each ends."""

    def close(self) -> None:
        """Abandon whatever still runs."""


def attempt(work: Work, position: int, job: Any) -> JobResult:
    """Run one job, so that its failure is a result and costs no other job."""
    try:
        return JobResult(position, value=work(job))
    except FlightRlError as error:
        return JobResult(position, error=str(error))
    except Exception as error:
        return JobResult(position, error=f"{type(error).__name__}: {error}")


def _call(task: Callable[[], Value]) -> Value:
    return task()


def available_cores() -> int:
    """The cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class LocalWorkers:
    """Single-threaded processes, started when needed and given one job at a time.

    The standard library's pools cannot tell which job a dead process held, and give up on all of them. Here
    that one job is tried again in a new process, and is reported as failed if it kills that one too. They
    also run the user's main script again in each process, which these do not.
    """

    def __init__(self, count: int) -> None:
        self._count = count
        self._idle: list[_Worker] = []
        self._busy: dict[Connection, _Worker] = {}

    def run(self, work: Work, pending: Pending) -> Iterator[JobResult]:
        """Yield a result for every (position, job), as each ends."""
        for position, job in pending:
            finished = self._collect() if len(self._busy) == self._count else None
            self._assign((work, position, job), attempts=1)
            if finished is not None:
                yield finished
        while self._busy:
            yield self._collect()

    def compute(
        self, tasks: Sequence[Callable[[], Value]], advance: Callable[[int], object] = lambda steps: None
    ) -> list[Value]:
        """The tasks' values, in order. The first to fail raises, after which the workers must be closed."""
        values = {}
        for result in self.run(_call, enumerate(tasks)):
            if result.error is not None:
                raise FlightRlError(result.error)
            values[result.position] = result.value
            advance(1)
        return [values[position] for position in range(len(tasks))]

    def close(self) -> None:
        """End every process."""
        for worker in (*self._idle, *self._busy.values()):
            worker.stop()
        self._idle, self._busy = [], {}

    def _assign(self, task: tuple[Work, int, Any], attempts: int) -> None:
        worker = self._idle.pop() if self._idle else _Worker()
        worker.task, worker.attempts = task, attempts
        self._busy[worker.connection] = worker
        with suppress(ConnectionError):  # A dead worker is noticed when its result is awaited.
            worker.connection.send(task)

    def _collect(self) -> JobResult:
        while True:
            while not (ready := wait(list(self._busy), timeout=_WAKE_SECONDS)):
                for worker in self._busy.values():
                    worker.wake()
            worker = self._busy.pop(next(connection for connection in self._busy if connection in ready))
            try:
                result: JobResult = worker.connection.recv()
            except (EOFError, OSError):
                status = worker.stop()
                if worker.attempts == ATTEMPTS:
                    error = f"its worker process died {ATTEMPTS} times, last with status {status}"
                    return JobResult(worker.task[1], error=error)
                self._assign(worker.task, worker.attempts + 1)
            else:
                self._idle.append(worker)
                return result


class _Worker:
    task: tuple[Work, int, Any]
    attempts: int

    def __init__(self) -> None:
        self.connection, far_end = Pipe()
        lifeline, self._lifeline = Pipe(duplex=False)  # which closes when this process ends, however it does
        with far_end, lifeline, _deaf_children():
            descriptors = far_end.fileno(), lifeline.fileno()
            self._process = subprocess.Popen(
                [sys.executable, "-c", _WORKER, *map(str, (*descriptors, *sys.path))],
                stdin=subprocess.DEVNULL,
                stdout=_STDERR,  # What a job prints must stay out of a command's results.
                pass_fds=descriptors,
                env=os.environ | dict.fromkeys(_THREAD_VARIABLES, "1") | {"PYTHONUNBUFFERED": "1"},
            )

    def wake(self) -> None:
        """Continue the process, should something have stopped it."""
        self._process.send_signal(signal.SIGCONT)

    def stop(self) -> int:
        self._process.kill()
        self.connection.close()
        self._lifeline.close()
        return self._process.wait()


@contextmanager
def _deaf_children() -> Iterator[None]:
    """Ctrl-C reaches the whole group, and only the parent is to answer it. A child inherits the mask."""
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _serve(jobs: int, lifeline: int) -> None:
    def exit_with_parent() -> None:
        wait([lifeline])
        os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()
    os.set_inheritable(jobs, False)  # or a job's own child would hide this process's death
    with suppress(EOFError, ConnectionError), Connection(jobs) as connection:
        while True:
            connection.send(attempt(*connection.recv()))
