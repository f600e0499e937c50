"""Running jobs on an existing Dask cluster."""

from collections.abc import Iterator
from functools import partial
from itertools import islice
from queue import Empty, SimpleQueue
from typing import Any

import flight_rl
from flight_rl.errors import FlightRlError, InputError, require_extra
from flight_rl.jobs.journal import JobResult
from flight_rl.jobs.workers import Pending, Work, attempt

CONNECT_SECONDS = 10
WORKER_SECONDS = 60
JOBS_PER_THREAD = 3


class ClusterWorkers:
    """The workers of a Dask scheduler, which gives the jobs of a dead worker to the others.

    Only a few jobs a thread are submitted at a time, so neither end grows with the size of the run.
    """

    def __init__(self, address: str) -> None:
        require_extra("distributed", "cluster")
        import distributed

        self._distributed: Any = distributed
        self._address = address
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
        running: dict[Any, int] = {}
        finished: SimpleQueue[Any] = SimpleQueue()
        while True:
            room = max(JOBS_PER_THREAD * self._threads() - len(running), 0)
            for position, job in islice(pending, room):
                # Bound in a partial, since Dask would take a job's tuples and dataclasses apart.
                task = partial(_attempt_remotely, flight_rl.__version__, work, position, job)
                future = self._client.submit(task, pure=False)
                future.add_done_callback(finished.put)
                running[future] = position
            if not running:
                return
            try:
                future = finished.get(timeout=1)
            except Empty:
                continue
            yield self._result(future, running.pop(future))

    def close(self) -> None:
        """Leave the cluster, which cancels our jobs and goes on running."""
        self._client.close()

    def _threads(self) -> int:
        try:
            while not (threads := sum(self._client.nthreads().values())):
                self._client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except self._distributed.TimeoutError as error:
            raise FlightRlError(
                f"the scheduler at {self._address} has had no workers for {WORKER_SECONDS} s"
            ) from error
        except Exception as error:  # A client that has lost its scheduler raises several unrelated types.
            raise self._lost() from error
        return int(threads)

    def _result(self, future: Any, position: int) -> JobResult:
        try:
            result: JobResult = future.result()
        except Exception as error:
            if future.status != "error":
                raise self._lost() from error
            return JobResult(position, error=f"{type(error).__name__}: {error}")
        return result

    def _lost(self) -> FlightRlError:
        return FlightRlError(f"lost the scheduler at {self._address}; what had finished is kept")


def _attempt_remotely(version: str, work: Work, position: int, job: Any) -> JobResult:
    if flight_rl.__version__ != version:
        return JobResult(position, error=f"the worker has flight_rl {flight_rl.__version__}, not {version}")
    return attempt(work, position, job)
