"""Campaigns: throughput against the number of workers, the runner's own cost, and memory against size."""

import tempfile
import time
from pathlib import Path

from benchmarks.cli import USERS_PID, command_cost
from benchmarks.timing import Row

_TINY_FLIGHTS = """
controllers: pid
scenarios: free_flight
draws: 1
vary: {duration_s: 0.05, altitude_m: {uniform: [1000, 5000]}, airspeed_mps: {uniform: [90, 140]}}
"""


def run(quick: bool) -> list[Row]:
    """Time the command on real flights, and on flights so short that only its own cost is left."""
    from flight_rl.jobs.workers import available_cores

    rows = []
    with tempfile.TemporaryDirectory() as name:
        folder, draws, cores = Path(name), 2 if quick else 200, available_cores()

        def seconds(controller: str, workers: int) -> float:
            options = ("--controller", controller, "--draws", draws, "--workers", workers)
            return command_cost(
                "campaign", "envelope", *options, "--out", tempfile.mkdtemp(dir=folder)
            ).seconds

        warm_up = ("--controller", "hybrid", "--draws", 4, "--out", folder / "warm")
        command_cost("campaign", "envelope", *warm_up)  # so that no timed run compiles
        for controller in ("hybrid", "pid"):
            what = f"campaign, {draws} flights of {controller}, {cores} workers"
            rows.append(Row(what, seconds(controller, cores), "s", "one worker", seconds(controller, 1)))
        (folder / "law.py").write_text(USERS_PID)
        (folder / "healthy.yaml").write_text(
            f"controllers: pid\nscenarios: nominal\nseeds: {max(draws // 10, 1)}"
        )
        ours, users = (
            command_cost(
                "campaign", folder / "healthy.yaml", "--controller", each, "--out", folder / out
            ).seconds
            for each, out in (("pid", "ours"), (folder / "law.py:Law", "users"))
        )
        rows.append(Row("campaign, `pid` as a user's controller", users, "s", "`pid` built in", ours))
        (folder / "tiny.yaml").write_text(_TINY_FLIGHTS)
        for size in (10, 100) if quick else (100, 10_000):
            cost = command_cost(
                "campaign", folder / "tiny.yaml", "--draws", size, "--out", folder / str(size)
            )
            rows.append(Row(f"campaign, {size:,} flights of 0.05 s", cost.seconds, "s"))
            rows.append(Row(f"campaign, {size:,} flights, peak memory", cost.megabytes, "MB"))
        jobs = 100 if quick else 2000
        ours, peer = _our_rate(folder / "jobs", jobs), _dask_rate(jobs)
        rows.append(
            Row("empty jobs, journalled, from a cold start", ours, "jobs/s", "Dask LocalCluster", peer)
        )
    return rows


def _our_rate(folder: Path, jobs: int) -> float:
    from flight_rl.jobs.runner import JobRunner

    started = time.perf_counter()
    with JobRunner(folder, {}) as runner:
        runner.map("empty", abs, range(jobs))
        return jobs / (time.perf_counter() - started)


def _dask_rate(jobs: int) -> float:
    from distributed import Client, LocalCluster

    started = time.perf_counter()
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        client.gather(client.map(abs, range(jobs)))
        return jobs / (time.perf_counter() - started)
