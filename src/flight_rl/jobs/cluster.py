"""Running jobs on an existing Dask cluster."""

import time
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any, NamedTuple

import flight_rl
from flight_rl.errors import FlightRlError, InputError, require_extra
from flight_rl.jobs.journal import JobResult
from flight_rl.jobs.workers import Pending, Work, attempt

CONNECT_SECONDS = 10
WORKER_SECONDS = 60
FROZEN_SECONDS = 15  # without a heartbeat; Dask itself waits five minutes
JOBS_PER_THREAD = 3
_LOOK_SECONDS = 1.0


class _Job(NamedTuple):
    position: int
    task: Callable[[], JobResult]
    futures: list[Any]  # one for each time that it was submitted


class ClusterWorkers:
    """The workers of a Dask scheduler, which gives the jobs of a dead worker to the others.

    Only a few jobs a thread are submitted at a time, so neither end grows with the size of the run. The jobs
    of a worker that falls silent are submitted again, and the first copy to end counts.
    """

    def __init__(self, address: str) -> None:
        require_extra("distributed", "cluster")
        import distributed

        self._distributed: Any = distributed
        self._address = address
        self._heard: dict[tuple[str, float], float] = {}  # when we first saw each worker's latest heartbeat
        self._threads: dict[str, int] = {}  # of the workers that answer
        self._frozen: list[str] = []
        self._look_at = 0.0
        try:
            self._distributed.comm.get_address_host_port(address)
            self._client = self._distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (ValueError, NotImplementedError) as error:
            raise InputError(f"--scheduler {address}: {error}; write it as tcp://HOST:PORT") from error
        except OSError as error:
            raise FlightRlError(
                f"no Dask scheduler answers at {address} within {CONNECT_SECONDS} s"
            ) from error

    def run(self, work: Work, pending: Pending) -> Iterator[JobResult]:
        """Yield a result for every (position, job), as each ends."""
        running: dict[int, _Job] = {}
        finished: SimpleQueue[tuple[int, JobResult | None]] = SimpleQueue()

        def submit(job: _Job) -> None:
            preferred = {"workers": list(self._threads), "allow_other_workers": True} if self._frozen else {}
            job.futures.append(future := self._client.submit(job.task, pure=False, **preferred))
            # A thread of its own, since fetching a result from a frozen worker never ends.
            fetch = Thread(
                target=lambda: finished.put((job.position, self._result(future, job.position))), daemon=True
            )
            future.add_done_callback(lambda _: fetch.start())

        while True:
            if time.monotonic() >= self._look_at:
                held = self._look_at_workers()
                for job in running.values():
                    latest = job.futures[-1]
                    if latest.key in held or (self._frozen and latest.done() and finished.empty()):
                        submit(job)
            room = max(JOBS_PER_THREAD * sum(self._threads.values()) - len(running), 0)
            for position, given in islice(pending, room):
                # Bound in a partial, since Dask would take a job's tuples and dataclasses apart.
                task = partial(_attempt_remotely, flight_rl.__version__, work, position, given)
                running[position] = _Job(position, task, [])
                submit(running[position])
            if not running:
                return
            try:
                position, result = finished.get(timeout=_LOOK_SECONDS)
            except Empty:
                continue
            if running.pop(position, None):  # otherwise a second copy of the job has ended
                if result is None:
                    raise self._lost()
                yield result

    def close(self) -> None:
        """Leave the cluster, which cancels our jobs and goes on running."""
        self._client.close()

    def _look_at_workers(self) -> set[str]:
        """Wait for a worker that answers. Returns the keys of the tasks that frozen workers hold."""
        deadline = time.monotonic() + WORKER_SECONDS
        while (now := time.monotonic()) < deadline:
            try:
                workers = self._client.scheduler_info(n_workers=-1)["workers"]
                beats = ((address, worker["last_seen"]) for address, worker in workers.items())
                self._heard = {beat: self._heard.get(beat, now) for beat in beats}
                self._frozen = [a for (a, _), since in self._heard.items() if now - since > FROZEN_SECONDS]
                held = self._client.processing(self._frozen).values() if self._frozen else ()
            except Exception as error:  # A client that has lost its scheduler raises several unrelated types.
                raise self._lost() from error
            self._threads = {a: worker["nthreads"] for a, worker in workers.items() if a not in self._frozen}
            if self._threads:
                self._look_at = now + _LOOK_SECONDS
                return {key for keys in held for key in keys}
            time.sleep(_LOOK_SECONDS)
        raise FlightRlError(
            f"the scheduler at {self._address} has had no workers that answer for {WORKER_SECONDS} s"
        )

    def _result(self, future: Any, position: int) -> JobResult | None:
        """None if the job was cancelled, as all are when the scheduler is lost."""
        try:
            result: JobResult = future.result()
        except Exception as error:
            if future.status != "error":
                return None
            return JobResult(position, error=f"{type(error).__name__}: {error}")
        return result

    def _lost(self) -> FlightRlError:
        return FlightRlError(f"lost the scheduler at {self._address}; what had finished is kept")


def _attempt_remotely(version: str, work: Work, position: int, job: Any) -> JobResult:
    if flight_rl.__version__ != version:
        return JobResult(position, error=f"the worker has flight_rl {flight_rl.__version__}, not {version}")
    return attempt(work, position, job)
