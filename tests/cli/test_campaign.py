import csv
import json
import os
import re
import shutil
import signal
import socket
import subprocess
from contextlib import suppress

import psutil
import pytest

from flight_rl.control.registry import weights_path


def table(folder):
    with (folder / "flights.csv").open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def journalled(folder):
    """How many flights a running campaign has stored. Its journal is locked, so search the bytes."""
    stored = b""
    for path in folder.glob("journal.sqlite*"):
        with suppress(FileNotFoundError):
            stored += path.read_bytes()
    return len(set(re.findall(rb'"trajectory_sha256": "\w{64}"', stored)))


def write_campaign(folder, controllers="[pid]", duration=2, draws=3):
    (folder / "study.yaml").write_text(
        f"controllers: {controllers}\nscenarios: [free_flight]\ndraws: {draws}\n"
        f"vary:\n  duration_s: {duration}\n  turbulence: light\n  sensor_noise: true\n"
        "  airspeed_mps: {uniform: [90, 140]}\n"
    )


def write_law(folder, trim=-0.03):
    """A user's controller in two files."""
    (folder / "trims.py").write_text(f"ELEVATOR = {trim}")
    (folder / "law.py").write_text(
        "from trims import ELEVATOR\n"
        "class Law:\n"
        "    def __init__(self, gain=1): self.gain = gain\n"
        "    def reset(self): pass\n"
        "    def step(self, state, reference):\n"
        "        return [ELEVATOR + state[1] / self.gain, state[6], 0]\n"
    )


def test_a_sweep_of_gains_is_a_campaign_that_notices_an_edit(cli, tmp_path):
    write_law(tmp_path)
    write_campaign(tmp_path, "[{controller: 'law.py:Law', arguments: {gain: {grid: [2, 4]}}}]", draws=2)
    assert cli("campaign", "study.yaml", "--workers", 1, "--out", "out").status == 0
    rows = table(tmp_path / "out")
    assert [(row["controller"], row["arguments.gain"]) for row in rows[:2]] == [
        ("law.py:Law(gain=2)", "2.0"),
        ("law.py:Law(gain=4)", "4.0"),
    ]
    assert len({row["trajectory_sha256"] for row in rows}) == 4
    alone = json.loads(cli("campaign", "study.yaml", "--row", 4, "--json").out)
    for key in ("controller", "trajectory_sha256", "controller_sha256"):
        assert alone[key] == rows[3][key]
    assert (tmp_path / "out/figures/sweep-arguments_gain.pdf").exists()
    write_law(tmp_path, trim=-0.04)
    assert "differs in: controllers" in cli("campaign", "study.yaml", "--out", "out").err


def test_each_aircraft_is_flown_and_an_edit_of_its_file_is_noticed(cli, tmp_path):
    (tmp_path / "plans").mkdir()
    (tmp_path / "plans/high.yaml").write_text("coefficients: shipped\naltitude_m: 4000\nairspeed_mps: 120")
    (tmp_path / "plans/study.yaml").write_text(
        "controllers: pid\nscenarios: nominal\naircraft: [citation, high.yaml]\nvary: {duration_s: 1}"
    )
    assert cli("campaign", "plans/study.yaml", "--workers", 1, "--out", "out").status == 0
    flown = [(row["aircraft"], round(float(row["airspeed_max_mps"]))) for row in table(tmp_path / "out")]
    assert flown == [("citation", 90), ("high.yaml", 120)]
    (tmp_path / "plans/high.yaml").write_text("coefficients: shipped\naltitude_m: 4000\nairspeed_mps: 110")
    assert "differs in: aircraft" in cli("campaign", "plans/study.yaml", "--out", "out").err


def test_a_row_flown_alone_equals_its_row_and_names_stay_text(cli, tmp_path):
    name = "=1+1 <i>$x$"
    shutil.copytree(weights_path("paper-hybrid").parent, tmp_path / name)
    write_campaign(tmp_path, f"[pid, '{name}']")
    assert cli("campaign", "study.yaml", "--workers", 1).status == 0
    folder = tmp_path / "runs/study-001"
    rows = table(folder)
    assert [row["controller"] for row in rows] == ["pid", f"'{name}"] * 3
    assert len({row["trajectory_sha256"] for row in rows}) == 6
    alone = json.loads(cli("campaign", "study.yaml", "--row", 4, "--json").out)
    assert alone["trajectory_sha256"] == rows[3]["trajectory_sha256"]
    assert alone["nmae_percent"] == float(rows[3]["nmae_percent"])
    report = (folder / "report.html").read_text(encoding="utf-8")
    assert "&lt;i&gt;$x$" in report
    assert "<i>" not in report

    write_campaign(tmp_path, f"[pid, '{name}']", duration=3)
    refused = cli("campaign", "study.yaml", "--out", folder)
    assert (refused.status, table(folder)) == (2, rows)
    assert "differs in: vary" in refused.err


def test_a_flight_that_cannot_be_flown_does_not_lose_the_rest(cli, tmp_path):
    (tmp_path / "study.yaml").write_text(
        "controllers: pid\nscenarios: free_flight\n"
        "vary: {duration_s: {grid: [3, 1]}, faults: [{kind: icing, fraction: 1, at_s: {grid: [0, 2]}}]}"
    )
    run = cli("campaign", "study.yaml", "--workers", 1, "--out", "out")
    assert run.status == 1
    assert "1 of 4 flights failed to run, first row 4" in run.err
    assert [row["outcome"] for row in table(tmp_path / "out")] == ["completed"] * 3 + ["failed"]
    assert "not before the flight&#x27;s end" in (tmp_path / "out/report.html").read_text(encoding="utf-8")


def test_it_resumes_after_ctrl_c_and_after_a_kill(cli, start, wait_until, tmp_path):
    write_campaign(tmp_path, duration=20, draws=30)
    for interrupt in (lambda pid: os.killpg(pid, signal.SIGINT), lambda pid: os.kill(pid, signal.SIGKILL)):
        before = journalled(tmp_path / "resumed")
        process = start("flight_rl", "campaign", "study.yaml", "--out", "resumed", "--workers", 1)
        wait_until(lambda n=before: journalled(tmp_path / "resumed") > n + 2)
        children = psutil.Process(process.pid).children()
        interrupt(process.pid)
        _, err = process.communicate(timeout=120)
        assert "Traceback" not in err
        assert process.returncode == -signal.SIGKILL or "--out resumed" in err
        wait_until(lambda children=children: not any(map(is_alive, children)))
    assert cli("campaign", "study.yaml", "--out", "resumed", "--workers", 1).status == 0
    assert cli("campaign", "study.yaml", "--out", "straight", "--workers", 2).status == 0
    assert table(tmp_path / "resumed") == table(tmp_path / "straight")


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_cluster_that_loses_a_worker_gives_the_local_table(cli, start, wait_until, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    trained = shutil.copytree(weights_path("paper-hybrid").parent, tmp_path / "trained")
    write_campaign(tmp_path, "[pid, trained, law.py:Law]", duration=15, draws=8)
    write_law(tmp_path)
    assert cli("campaign", "study.yaml", "--out", "local").status == 0

    # The scheduler waits this long for a result that the killed worker held; 30 s by default.
    monkeypatch.setenv("DASK_DISTRIBUTED__COMM__TIMEOUTS__CONNECT", "3s")
    loopback = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    contact = tmp_path / "scheduler.json"
    start("dask", "scheduler", *loopback, "--port", 0, "--scheduler-file", contact, **quiet)
    wait_until(lambda: contact.exists() and contact.read_text().rstrip().endswith("}"))
    address = json.loads(contact.read_text())["address"]
    options = (*loopback, "--nthreads", 1, "--no-nanny", "--local-directory", tmp_path / "scratch")
    workers = {name: start("dask", "worker", address, *options, "--name", name, **quiet) for name in "ab"}
    with distributed.Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)
        victim = next(a for a, worker in client.scheduler_info()["workers"].items() if worker["name"] == "a")
        process = start("flight_rl", "campaign", "study.yaml", "--out", "remote", "--scheduler", address)
        wait_until((tmp_path / "remote/journal.sqlite").exists)
        shutil.rmtree(trained)
        (tmp_path / "law.py").unlink()
        (tmp_path / "trims.py").unlink()
        wait_until(lambda: journalled(tmp_path / "remote") > 2 and client.processing()[victim])
        workers["a"].kill()
        _, err = process.communicate(timeout=240)
    assert process.returncode == 0, err
    assert (tmp_path / "remote/flights.csv").read_bytes() == (tmp_path / "local/flights.csv").read_bytes()


def test_a_scheduler_that_is_not_there_is_named(cli, tmp_path, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("flight_rl.jobs.cluster.CONNECT_SECONDS", 0.2)
    write_campaign(tmp_path)
    assert cli("campaign", "study.yaml", "--scheduler", "no-protocol://").status == 2
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        run = cli("campaign", "study.yaml", "--scheduler", f"127.0.0.1:{deaf.getsockname()[1]}")
    assert run.status == 1
    assert "no Dask scheduler answers" in run.err


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["envelop"], "envelope"),
        (["study.yaml", "--row", 4], "rows 1 to 3"),
        (["study.yaml", "--json"], "--row"),
        (["study.yaml", "--draws", 2_000_000], "limit"),
        (["study.yaml", "--controller", "pdi"], "'pid'"),
        (["study.yaml", "--out", "."], "already holds"),
        (["study.yaml", "--workers", 1, "--scheduler", "no-protocol://"], "not both"),
    ],
)
def test_bad_input_has_status_2_and_flies_nothing(cli, tmp_path, arguments, named):
    write_campaign(tmp_path)
    run = cli("campaign", *arguments)
    assert run.status == 2
    assert named in run.err
    assert not list(tmp_path.glob("**/*.sqlite"))
