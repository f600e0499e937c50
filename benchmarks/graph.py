"""Flights through the ROS 2 graph, beside the direct loop and a bare ring of five nodes that do no work."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import Any

import psutil
from rosbags.rosbag2 import Reader

from benchmarks.cli import USERS_PID, Cost, command_cost, quickest
from benchmarks.timing import Row
from flight_rl.flight.scenario import Scenario, load_scenario
from flight_rl.recording import messages
from flight_rl.ros.graph import fly_graph, replay_graph, why_unavailable
from flight_rl.ros.network import keep_private

CONTROLLER = "hybrid"
RING = "bare ring, default executor"
DIRECT = "--graph none"


def run(quick: bool) -> list[Row]:
    """The short flights are mostly start-up. The long ones are ten times the usual length."""
    if reason := why_unavailable():
        print(f"graph: {reason}", file=sys.stderr)
        return []
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        return [
            *_start_rows(folder, 1 if quick else 3),
            *(row for seconds in (3, 60 if quick else 1200) for row in _command_rows(folder, seconds)),
            *_step_rows(folder, quick),
            *_real_time_rows(folder, 2 if quick else 8),
            *_process_rows(folder),
        ]


def _flight(seconds: float) -> Scenario:
    return load_scenario("sensor_noise").model_copy(update={"duration_s": seconds})


def _fly(folder: Path, seconds: int, *options: object) -> tuple[Cost, float]:
    """What `fly` takes, with its bag and figure, and the microseconds of a step."""
    scenario, out = folder / "flight.yaml", Path(tempfile.mkdtemp(dir=folder))
    scenario.write_text(f"extends: nominal\nduration_s: {seconds}\n")
    cost = command_cost("fly", scenario, "--out", out, *options)
    result = json.loads((out / "result.json").read_text())
    return cost, 1e6 * result["wall_seconds"] / result["steps"]


def _start_rows(folder: Path, repeats: int) -> list[Row]:
    def fly(graph: str, _: int) -> Cost:
        return _fly(folder, 1, "--graph", graph)[0]

    graphs = ("composed", "processes")
    direct, *others = quickest(repeats, *(partial(fly, graph) for graph in ("none", *graphs)))
    return [
        Row(f"fly --graph {graph}, 1 s", cost.seconds, "s", DIRECT, direct.seconds)
        for graph, cost in zip(graphs, others, strict=True)
    ]


def _command_rows(folder: Path, seconds: int) -> list[Row]:
    (folder / "law.py").write_text(USERS_PID)
    rows = []
    for what, options in {
        "hybrid": (),
        "hybrid on c172p": ("--aircraft", "c172p"),
        "pid": ("--controller", "pid"),
        "pid as a user's controller": ("--controller", folder / "law.py:Law"),
    }.items():
        direct, direct_step = _fly(folder, seconds, *options, "--graph", "none")
        composed, step = _fly(folder, seconds, *options)
        label = f"composed fly, {what}, {seconds} s"
        rows += [
            Row(label, composed.seconds, "s", DIRECT, direct.seconds),
            Row(f"{label}: a step", step, "us", DIRECT, direct_step),
            Row(f"{label}: peak memory", composed.megabytes, "MB", DIRECT, direct.megabytes),
        ]
    return rows


def _step_rows(folder: Path, quick: bool) -> list[Row]:
    ring = min(_bare_ring(300 if quick else 1500) for _ in range(2))
    rows = []
    for graph in ("composed", "processes"):
        result = fly_graph(_flight(6 if quick else 60), CONTROLLER, graph=graph, bag=folder / graph)
        peer = (RING, ring) if graph == "composed" else ()
        rows.append(Row(f"fly_graph, {graph}: a step", 1e6 * result.wall_seconds / result.steps, "us", *peer))
    started = time.perf_counter()
    steps = replay_graph(folder / "composed").steps
    return [
        *rows,
        Row("replay_graph: a step", 1e6 * (time.perf_counter() - started) / steps, "us", RING, ring),
    ]


def _bare_ring(trips: int) -> float:
    """Microseconds for a small message to go round five nodes in one process."""
    import rclpy
    from rclpy.executors import SingleThreadedExecutor
    from std_msgs.msg import Float64

    keep_private()
    context = rclpy.Context()
    rclpy.init(context=context, signal_handler_options=rclpy.SignalHandlerOptions.NO)
    executor = SingleThreadedExecutor(context=context)
    nodes = [rclpy.create_node(f"n{i}", namespace=f"ring_{os.getpid()}", context=context) for i in range(5)]
    publishers = [node.create_publisher(Float64, f"t{(i + 1) % 5}", 10) for i, node in enumerate(nodes)]
    for i, node in enumerate(nodes):
        node.create_subscription(Float64, f"t{i}", publishers[i].publish, 10)
        executor.add_node(node)
    publishers[0].publish(Float64())
    executor.spin_once()
    started = time.perf_counter()
    for _ in range(5 * trips):
        executor.spin_once()
    elapsed = time.perf_counter() - started
    executor.shutdown()
    for node in nodes:
        node.destroy_node()
    context.try_shutdown()
    return 1e6 * elapsed / trips


def _real_time_rows(folder: Path, seconds: float) -> list[Row]:
    rows = []
    for graph in ("composed", "processes"):
        bag = folder / f"real-time-{graph}"
        steps = fly_graph(_flight(seconds), CONTROLLER, speed=1.0, graph=graph, bag=bag).steps
        status = _last_status(bag)
        rows += [
            Row(f"{graph} at 100 Hz: mean latency", 1e3 * status.latency_mean, "ms"),
            Row(f"{graph} at 100 Hz: 99th percentile", 1e3 * status.latency_p99, "ms"),
            Row(f"{graph} at 100 Hz: missed deadlines", status.missed_deadlines, f"of {steps}"),
        ]
    return rows


def _last_status(bag: Path) -> Any:
    with Reader(bag) as reader:
        *_, (_, _, data) = reader.messages(
            [c for c in reader.connections if c.msgtype == messages.STATUS.type]
        )
    return messages.STATUS.codec.fields(bytes(data))


def _process_rows(folder: Path) -> list[Row]:
    """The memory of `fly`'s processes in flight, and the time from freezing one to the end of them all."""
    out = folder / "frozen"
    arguments = ["fly", "--controller", CONTROLLER, "--graph", "processes", "--speed", "1", "--out", str(out)]
    with subprocess.Popen([sys.executable, "-m", "flight_rl", *arguments], stderr=subprocess.DEVNULL) as fly:
        bag = out / "bag" / "bag_0.mcap"
        while not (bag.exists() and bag.stat().st_size > 100_000):
            if fly.poll() is not None:
                raise RuntimeError("the flight ended before a node could be frozen")
            time.sleep(0.1)
        parent = psutil.Process(fly.pid)
        largest = max(process.memory_info().rss for process in (parent, *parent.children()))
        parent.children()[-1].send_signal(signal.SIGSTOP)
        frozen = time.perf_counter()
    return [
        Row("largest node process", largest / 1e6, "MB"),
        Row("from a frozen node to the flight's end", time.perf_counter() - frozen, "s"),
    ]
