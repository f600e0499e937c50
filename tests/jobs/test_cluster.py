import json
import os
import signal
import subprocess
import sys
import time
from functools import partial

import pytest

from flight_rl.errors import FlightRlError
from flight_rl.jobs import cluster

distributed = pytest.importorskip("distributed")


@pytest.fixture
def dask(tmp_path):
    """A scheduler's address, its process, and those of its two workers."""
    processes = []

    def start(*arguments):
        loopback = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
        command = [sys.executable, "-m", "dask", *map(str, arguments), *loopback]
        processes.append(subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL))

    contact = tmp_path / "scheduler.json"
    try:
        start("scheduler", "--port", 0, "--scheduler-file", contact)
        for _ in range(2):
            start(
                "worker",
                "--scheduler-file",
                contact,
                "--nthreads",
                1,
                "--no-nanny",
                "--local-directory",
                tmp_path,
            )
        with distributed.Client(scheduler_file=contact, set_as_default=False, timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        yield json.loads(contact.read_text())["address"], *processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_frozen_worker_costs_no_job_and_a_lost_scheduler_is_named(dask, monkeypatch):
    address, scheduler, frozen, _ = dask
    monkeypatch.setattr(cluster, "FROZEN_SECONDS", 2)
    workers, started, done = cluster.ClusterWorkers(address), time.monotonic(), []
    try:
        for result in workers.run(time.sleep, enumerate([0.02] * 30)):
            done.append((result.position, result.error))
            if len(done) == 5:
                os.kill(frozen.pid, signal.SIGSTOP)
        assert sorted(done) == [(position, None) for position in range(30)]
        assert time.monotonic() - started < 200  # Dask would give the worker up after 300 s
        with pytest.raises(FlightRlError, match="lost the scheduler"):
            list(workers.run(partial(os.kill, scheduler.pid), enumerate([signal.SIGKILL])))
    finally:
        workers.close()
