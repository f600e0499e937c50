"""Signals at awkward moments, and commands that run at once."""

import os
import signal
import time

import pytest

from flight_rl import Scenario, load_controller
from flight_rl.analysis import export
from flight_rl.flight.loop import Flight
from flight_rl.recording.bag_writer import record


@pytest.fixture
def during_export(tmp_path, monkeypatch):
    """Records `bag`, and has a function called once when `export` has written its file but not named it."""
    flight = Flight(Scenario(duration_s=0.1), load_controller("pid"))
    with record(tmp_path / "bag", flight, "pid") as recorder:
        flight.run([recorder])
    write = export.export_flight

    def arrange(event):
        def write_then(*arguments):
            monkeypatch.setattr(export, "export_flight", write)
            write(*arguments)
            event()

        monkeypatch.setattr(export, "export_flight", write_then)

    return arrange


def test_two_exports_at_once_get_a_name_each(cli, during_export, tmp_path):
    names = []
    during_export(lambda: names.append(cli("export", "bag").out))
    names.append(cli("export", "bag").out)
    assert names == ["flight.csv\n", "flight-2.csv\n"]
    assert (tmp_path / "flight.csv").read_bytes() == (tmp_path / "flight-2.csv").read_bytes()


def test_a_chosen_name_that_is_taken_meanwhile_is_not_overwritten(cli, during_export, tmp_path):
    during_export(lambda: (tmp_path / "a.csv").write_text("precious"))
    assert cli("export", "bag", "--out", "a.csv").status == 2
    assert (tmp_path / "a.csv").read_text() == "precious"


def in_an_import():
    try:
        signal.raise_signal(signal.SIGINT)
    except KeyboardInterrupt:
        raise ImportError("initialization failed") from None


def in_a_finaliser():
    type("Dying", (), {"__del__": lambda _: signal.raise_signal(signal.SIGINT)})()
    time.sleep(60)


@pytest.mark.parametrize(
    "event", [lambda: os.kill(os.getpid(), signal.SIGTERM), in_an_import, in_a_finaliser]
)
def test_an_interruption_has_status_1_and_leaves_no_file(event, cli, during_export, tmp_path):
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    during_export(event)
    run = cli("export", "bag")
    signal.signal(signal.SIGINT, before)
    assert (run.status, run.err) == (1, "flight-rl: interrupted\n")
    assert [path.name for path in tmp_path.iterdir()] == ["bag"]
