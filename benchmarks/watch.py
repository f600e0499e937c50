"""What the page costs, and whether a long or much steered flight costs more."""

import os
import subprocess
import sys
import tempfile
import threading
import time
from collections import deque
from pathlib import Path
from typing import Any

import psutil

from benchmarks.timing import Row
from flight_rl.ros.graph import why_unavailable
from flight_rl.ros.network import keep_private

COMMAND = (sys.executable, "-m", "flight_rl")
MEASURED_STEPS = 10_000


def run(quick: bool) -> list[Row]:
    """One watched flight of `pid`, with a tab that reads and one that is frozen."""
    if reason := why_unavailable():
        print(f"watch: {reason}", file=sys.stderr)
        return []
    from tests.ros.harness import Onlooker
    from tests.viewing.browser import address_in, bare_tab

    keep_private()
    fly = [*COMMAND, "fly", "free_flight", "--controller", "pid", "--speed", "0", "--watch"]
    with tempfile.TemporaryDirectory() as folder:
        with subprocess.Popen(
            [*fly, "--namespace", "watched", "--out", "out"],
            cwd=folder,
            env=os.environ | {"BROWSER": "true"},
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        ) as process:
            try:
                address, onlooker = address_in(process.stderr), Onlooker("/watched")
                with bare_tab(address), bare_tab(address) as tab:
                    for stream in (tab, process.stderr):
                        threading.Thread(target=deque, args=(stream, 0), daemon=True).start()
                    rows = _measure(psutil.Process(process.pid), onlooker, quick)
                    onlooker.call("stop")
                    process.wait()
                onlooker.close()
            finally:
                process.terminate()
        before = os.times()
        subprocess.run([*COMMAND, "plot", Path(folder, "out")], cwd=folder, check=True, capture_output=True)
        return [
            *rows,
            Row("`plot` of that flight, CPU", os.times().children_user - before.children_user, "s"),
        ]


def _measure(flight: psutil.Process, onlooker: Any, quick: bool) -> list[Row]:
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
