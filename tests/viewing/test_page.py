"""`--watch`, in a real browser."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager

import psutil
import pytest
from zstandard import ZstdDecompressor

import flight_rl
from flight_rl import Scenario
from flight_rl.analysis.bag_reader import Bag
from flight_rl.analysis.replay import replay
from flight_rl.flight.loop import Flight
from flight_rl.recording.bag_writer import record
from tests.ros.harness import SHORT, Onlooker, eventually
from tests.viewing.browser import DEADLINE_S, MISSING, address_in, bare_tab, chromium

pytestmark = pytest.mark.ros

NAME = "<img src=x onerror=document.title='run'> {1+1} **b**"


@contextmanager
def watched(folder, *arguments):
    """`flight-rl` with these arguments and --watch, and the page's address. Its browser only notes that."""
    browser = folder / "browser"
    browser.write_text(f'#!/bin/sh\necho "$1" > "{folder}/opened"\n')
    browser.chmod(0o755)
    with subprocess.Popen(
        [sys.executable, "-m", "flight_rl", *arguments, "--watch"],
        cwd=folder,
        env=os.environ | {"BROWSER": str(browser)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            yield process, address_in(process.stderr)
        finally:
            process.terminate()


def result_of(process):
    output, errors = process.communicate(timeout=DEADLINE_S)
    assert process.returncode == 0 and "Traceback" not in errors, errors
    return json.loads(output)


@pytest.mark.skipif(MISSING, reason=str(MISSING))
def test_the_elevator_is_inverted_from_the_page_and_identified(tmp_path):
    (tmp_path / "own.yaml").write_text(json.dumps({"name": NAME, "duration_s": None}))
    flight_rl.load_controller("hybrid")  # compiles it, which no deadline should include
    with chromium(1100, 700) as tab:
        with watched(tmp_path, "fly", "own.yaml", "--out", "out", "--json") as (process, address):
            tab.driver.get(address)
            tab.shows(r"Flying, [1-9]")
            tab.shows(r"elevator [01]\.\d\d")
            assert NAME in tab.text() and tab.driver.title != "run"

            tab.click("Inject fault")
            tab.shows(r"elevator inverted, since")
            tab.shows(r"elevator -(0\.[5-9]|1\.)")

            tab.click("Step")
            tab.shows("the flight is not paused")
            tab.choose("kind", "effectiveness")
            tab.fill("factor", "7")
            tab.click("Inject fault")
            tab.shows("factor: .* 2")
            tab.click("Steer")
            tab.fill("Altitude, m", "-5")
            tab.click("Hold")
            tab.shows("set-point refused: altitude must be above 0")
            tab.fill("Altitude, m", "2020")
            tab.click("Hold")
            tab.shows("wanted 2020.0")

            tab.click("Pause")
            tab.shows(r"Paused, .*\nSo far nMAE \d")
            tab.click("Stop")
            result = result_of(process)
        tab.shows(rf"Flight {result['outcome']} after .*\nnMAE {result['nmae_percent']:.3f} %")
        loaded = tab.driver.execute_script("return performance.getEntriesByType('resource').map(e => e.name)")
        assert not [name for name in loaded if name.startswith("http") and not name.startswith(address)]
    with Bag(tmp_path / "out" / "bag") as bag:
        assert [each.kind for each in bag.interventions] == ["inject_fault", "set_point"]
        assert replay(bag).first_different_step is None


def test_it_waits_for_a_visitor_and_no_tab_changes_the_flight(tmp_path):
    (tmp_path / "short.yaml").write_text(SHORT)
    options = ("--controller", "pid", "--json", "--namespace", "waiting")
    with watched(tmp_path, "fly", "short.yaml", *options) as (process, address):
        assert eventually(
            lambda: (tmp_path / "opened").exists() and (tmp_path / "opened").read_text()
        ).split() == [address]
        with Onlooker("/waiting") as onlooker:
            assert [onlooker.status("paused").step for _ in range(3)] == [0, 0, 0]
        family = [psutil.Process(process.pid), *psutil.Process(process.pid).children()]
        assert {each.laddr.ip for member in family for each in member.net_connections("tcp")} == {"127.0.0.1"}

        with bare_tab(address) as frozen, bare_tab(address) as closed:
            closed.close()
            assert frozen.recv()
            result = result_of(process)
    assert result["trajectory_sha256"] == flight_rl.fly(tmp_path / "short.yaml", "pid").trajectory_sha256
    assert result["wall_seconds"] > 1.9


def test_a_playback_is_watched_to_its_recorded_result(tmp_path):
    flight = Flight(Scenario(duration_s=1), flight_rl.load_controller("pid"))
    with record(tmp_path / "bag", flight, "pid") as recorder:
        recorder.conclude(flight.run([recorder]))
    with watched(tmp_path, "replay", "bag", "--playback") as (process, address), bare_tab(address) as tab:
        sent = b"".join(ZstdDecompressor().decompressobj().decompress(frame[16:]) for frame in tab)
        assert process.wait(DEADLINE_S) == 0
    assert b"Flight completed after 1 s" in sent
