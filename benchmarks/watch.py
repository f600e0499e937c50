"""What the page costs, and whether a long or much steered flight costs more."""

import json
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import psutil

from benchmarks.cli import command_cost
from benchmarks.timing import Row
from flight_rl.ros.graph import why_unavailable
from flight_rl.ros.network import keep_private

NAMESPACE = "/watched"
OPTIONS = ("--controller", "pid", "--speed", "0", "--namespace", NAMESPACE)
MEASURED_STEPS = 10_000


def run(quick: bool) -> list[Row]:
    """Flights of `pid` as fast as possible, with a tab that reads. The steered one has a frozen tab too."""
    if reason := why_unavailable():
        print(f"watch: {reason}", file=sys.stderr)
        return []
    from tests.ros.harness import Onlooker

    keep_private()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = [row for seconds in (3, 60 if quick else 1200) for row in _length_rows(folder, seconds)]
        with _watched("free_flight", folder / "steered", 1) as flight, Onlooker(NAMESPACE) as onlooker:
            rows += _steering_rows(flight, onlooker, quick)
            onlooker.call("stop")
        plotted = command_cost("plot", folder / "steered", "--out", folder / "steered.png")
        return [*rows, Row("`plot` of that flight", plotted.seconds, "s")]


@contextmanager
def _watched(scenario: Path | str, out: Path, frozen_tabs: int = 0) -> Iterator[psutil.Process]:
    """A watched flight, whose end is awaited on leaving."""
    from tests.viewing.browser import address_in, bare_tab

    with subprocess.Popen(
        [sys.executable, "-m", "flight_rl", "fly", scenario, *OPTIONS, "--watch", "--out", out],
        env=os.environ | {"BROWSER": "true"},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        try:
            address = address_in(process.stderr)
            with ExitStack() as tabs:
                tab, *_ = (tabs.enter_context(bare_tab(address)) for _ in range(1 + frozen_tabs))
                for stream in (tab, process.stderr):
                    threading.Thread(target=deque, args=(stream, 0), daemon=True).start()
                yield psutil.Process(process.pid)
                process.wait()
        finally:
            process.terminate()


def _length_rows(folder: Path, seconds: int) -> list[Row]:
    scenario, watched, unwatched = (folder / f"{seconds}{end}" for end in (".yaml", "-watched", "-unwatched"))
    scenario.write_text(f"extends: nominal\nduration_s: {seconds}\n")
    without = command_cost("fly", scenario, *OPTIONS, "--out", unwatched).seconds
    started = time.perf_counter()
    with _watched(scenario, watched):
        pass
    label = f"fly --watch, {seconds} s"
    return [
        Row(label, time.perf_counter() - started, "s", "unwatched", without),
        Row(
            f"{label}: a step", _step_microseconds(watched), "us", "unwatched", _step_microseconds(unwatched)
        ),
    ]


def _step_microseconds(out: Path) -> float:
    result = json.loads((out / "result.json").read_text())
    return float(1e6 * result["wall_seconds"] / result["steps"])


def _steering_rows(flight: psutil.Process, onlooker: Any, quick: bool) -> list[Row]:
    from flight_rl_msgs.msg import SetPoint
    from flight_rl_msgs.srv import ClearFault, InjectFault
    from rcl_interfaces.srv import SetParameters
    from rclpy.parameter import Parameter

    (page,) = (child for child in flight.children() if child.net_connections("tcp"))
    faults, set_points, seconds = (300, 150, 360) if quick else (3000, 1500, 3600)

    def set_speed(speed: float) -> None:
        parameters = [Parameter("speed", value=speed).to_parameter_msg()]
        onlooker.call("simulator/set_parameters", SetParameters, parameters=parameters)

    def step_cpu_us() -> float:
        first, cpu = onlooker.status("flying").step, _cpu(flight)
        steps = onlooker.status("flying", first + MEASURED_STEPS).step - first
        return 1e6 * (_cpu(flight) - cpu) / steps

    fresh_step = step_cpu_us()
    set_speed(1.0)
    cpu, started = _cpu(page), time.monotonic()
    time.sleep(5)
    page_load = 100 * (_cpu(page) - cpu) / (time.monotonic() - started)
    early_memory = page.memory_info().rss
    for _ in range(faults):
        onlooker.call("inject_fault", InjectFault, kind="effectiveness", surface="rudder", factor=0.9)
        onlooker.call("clear_fault", ClearFault)
    joystick = onlooker.publisher(SetPoint, "set_point")
    for count in range(set_points):
        joystick.publish(SetPoint(altitude_m=2000.0, bank_deg=count / set_points))
        time.sleep(0.015)
    set_speed(0.0)
    steered_step = step_cpu_us()
    while onlooker.status("flying").step < 100 * seconds:
        pass
    return [
        Row("The page's process in real time, of a core", page_load, "%"),
        Row(f"Its memory after {seconds} s", page.memory_info().rss / 1e6, "MB", "early", early_memory / 1e6),
        Row(
            f"A step's CPU after {faults} faults and {set_points} set-points",
            steered_step,
            "us",
            "before",
            fresh_step,
        ),
    ]


def _cpu(process: psutil.Process) -> float:
    times = process.cpu_times()
    return float(times.user + times.system)
