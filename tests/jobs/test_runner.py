import os
import signal
import sqlite3
import subprocess
import sys
from functools import partial

import pytest

from flight_rl.errors import FlightRlError, InputError
from flight_rl.jobs.runner import JOURNAL, JobRunner


def square_unless_told(folder, number):
    """Leaves a mark for each call, and fails in the way that a file in the folder asks for."""
    with (folder / "calls").open("a") as calls:
        calls.write(f"{number} ")
    if (folder / f"raise-{number}").exists():
        raise ZeroDivisionError("as asked")
    if (folder / f"die-{number}").exists():
        os.kill(os.getpid(), signal.SIGKILL)
    if (once := folder / f"die-once-{number}").exists():
        once.unlink()
        os.kill(os.getpid(), signal.SIGKILL)
    return number**2


def test_failures_cost_only_their_own_job_and_only_they_are_run_again(tmp_path):
    work = partial(square_unless_told, tmp_path)
    for order in ("raise-1", "die-3", "die-once-4"):
        (tmp_path / order).touch()
    with JobRunner(tmp_path / "run", {}, workers=2) as runner:
        with pytest.raises(FlightRlError, match="2 of 6 jobs failed"):
            runner.map("squares", work, range(6))
        results = list(runner.results("squares"))
    assert [result.value for result in results] == [0, None, 4, None, 16, 25]
    assert results[1].error == "ZeroDivisionError: as asked"
    assert "died 2 times" in results[3].error

    for name in ("raise-1", "die-3", "calls"):
        (tmp_path / name).unlink()
    with JobRunner(tmp_path / "run", {}, workers=1) as runner:
        assert runner.map("squares", work, range(6)) == [0, 1, 4, 9, 16, 25]
        assert runner.map("another stage", work, [7]) == [49]
    assert (tmp_path / "calls").read_text() == "1 3 7 "


def test_jobs_are_drawn_only_as_workers_fall_free(tmp_path):
    ahead = []
    with JobRunner(tmp_path, {}, workers=2) as runner:

        def jobs():
            for number in range(30):
                ahead.append(number - len(list(runner.results("stage"))))
                yield number

        runner.run("stage", abs, jobs(), 30)
    assert max(ahead) == 2


def test_a_folder_serves_one_run_at_a_time_and_one_set_of_settings(tmp_path):
    with JobRunner(tmp_path, {"seeds": (1, 2), "size": 3}), pytest.raises(InputError, match="in use"):
        JobRunner(tmp_path, {"seeds": (1, 2), "size": 3})
    with pytest.raises(InputError, match="differs in: size;"):
        JobRunner(tmp_path, {"seeds": (1, 2), "size": 4})
    with JobRunner(tmp_path, {"seeds": (1, 2), "size": 4}, upgrade=lambda stored: stored | {"size": 4}):
        pass


def test_a_damaged_or_newer_journal_is_refused(tmp_path):
    database = sqlite3.connect(tmp_path / JOURNAL)
    database.execute("PRAGMA user_version = 99")
    database.close()
    with pytest.raises(InputError, match="version 99"):
        JobRunner(tmp_path, {})
    (tmp_path / JOURNAL).write_bytes(b"not a database" * 100)
    with pytest.raises(InputError, match=JOURNAL):
        JobRunner(tmp_path, {})


def test_a_stopped_worker_is_woken(tmp_path, monkeypatch):
    monkeypatch.setattr("flight_rl.jobs.workers._WAKE_SECONDS", 0.1)
    with JobRunner(tmp_path, {}, workers=1) as runner:
        assert runner.map("stage", signal.raise_signal, [signal.SIGSTOP]) == [None]


def test_tasks_are_computed_in_other_processes_and_in_order(tmp_path):
    with JobRunner(tmp_path, {}, workers=2) as runner:
        *powers, process = runner.compute([*(partial(pow, 2, n) for n in range(4)), os.getpid])
        assert powers == [1, 2, 4, 8] and process != os.getpid()
        with pytest.raises(FlightRlError, match="ZeroDivisionError"):
            runner.compute([partial(divmod, 1, 0)])


def test_workers_neither_run_the_script_again_nor_print_into_its_results(tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere" / "script.py").write_text(
        "from pathlib import Path\n"
        "from flight_rl.jobs.runner import JobRunner\n"
        "with JobRunner(Path('run'), {}, workers=1) as runner:\n"
        "    print(runner.map('stage', print, ['from the job']))\n"
    )
    (tmp_path / "signal.py").write_text("raise SystemExit('the working folder was imported from')")
    ran = subprocess.run(
        [sys.executable, "elsewhere/script.py"], cwd=tmp_path, capture_output=True, text=True
    )
    assert (ran.stdout, ran.stderr) == ("[None]\n", "from the job\n")
