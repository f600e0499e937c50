"""Campaigns: throughput against the number of workers, the runner's own cost, and memory against size."""

import tempfile
import time
from pathlib import Path

from benchmarks.cli import command_cost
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
        folder, draws = Path(name), 2 if quick else 16
        for workers in sorted({1, available_cores()}):
            options = ("--controller", "hybrid", "--draws", draws, "--workers", workers)
            cost = command_cost("campaign", "envelope", *options, "--out", folder / f"envelope-{workers}")
            rows.append(
                Row(f"campaign, {draws} hybrid flights of 120 s, --workers {workers}", cost.seconds, "s")
            )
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
