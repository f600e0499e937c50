"""The ROS 2 graph, recording and replay, beside a bare ring of five nodes that do no work."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import psutil
from rosbags.rosbag2 import Reader

from benchmarks.timing import Row, best_seconds
from flight_rl.analysis.bag_reader import Bag
from flight_rl.analysis.replay import replay
from flight_rl.control.registry import load_controller
from flight_rl.flight.loop import Flight
from flight_rl.flight.scenario import Scenario, load_scenario
from flight_rl.flight.trace import Trace
from flight_rl.recording import messages
from flight_rl.recording.bag_writer import record
from flight_rl.ros.graph import fly_graph, replay_graph, why_unavailable
from flight_rl.ros.network import keep_private

CONTROLLER = "hybrid"
RING = "bare ring, default executor"


def run(quick: bool) -> list[Row]:
    """Every row; those of the graph only where there is ROS."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        rows = _bag_rows(folder, _flight(12 if quick else 120))
        if reason := why_unavailable():
            print(f"graph: {reason}", file=sys.stderr)
            return rows
        return (
            rows
            + _graph_rows(folder, quick)
            + _real_time_rows(folder, 2 if quick else 8)
            + _process_rows(folder)
            + _steering_rows(folder, 100 if quick else 3000)
        )


def _flight(seconds: float) -> Scenario:
    return load_scenario("sensor_noise").model_copy(update={"duration_s": seconds})


def _bag_rows(folder: Path, scenario: Scenario) -> list[Row]:
    path, controller = folder / "direct", load_controller(CONTROLLER)
    Flight(_flight(1), controller).run()
    bare = Flight(scenario, controller).run()
    flight = Flight(scenario, controller)
    with record(path, flight, CONTROLLER) as recorder:
        recorded = flight.run([recorder])

    def read() -> None:
        with Bag(path) as bag:
            for _ in bag.samples():
                pass

    def replay_directly() -> None:
        with Bag(path) as bag:
            replay(bag)

    per_step = 1e6 / bare.steps
    return [
        Row(
            "recording without the graph, added cost",
            (recorded.wall_seconds - bare.wall_seconds) * per_step,
            "us/step",
        ),
        Row("bag size", (path / "direct_0.mcap").stat().st_size / bare.steps, "bytes/step"),
        Row("reading a bag as samples", best_seconds(read, 2) * per_step, "us/step"),
        Row("replay without the graph", best_seconds(replay_directly, 2) * per_step, "us/step"),
    ]


def _graph_rows(folder: Path, quick: bool) -> list[Row]:
    ring = min(_bare_ring(300 if quick else 1500) for _ in range(2))
    rows = []
    for graph, seconds in (
        ("composed", 12),
        ("composed", 30 if quick else 120),
        ("processes", 3 if quick else 30),
    ):
        bag = folder / f"{graph}-{seconds}"
        result = fly_graph(_flight(seconds), CONTROLLER, graph=graph, bag=bag, observers=[Trace()])
        cost = 1e6 * result.wall_seconds / result.steps
        peer = (RING, ring) if graph == "composed" else ()
        rows.append(Row(f"{graph} flight with recording, {seconds} s", cost, "us/step", *peer))
    started = time.perf_counter()
    steps = replay_graph(folder / "direct").steps
    return [
        *rows,
        Row("composed replay", 1e6 * (time.perf_counter() - started) / steps, "us/step", RING, ring),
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


def _steering_rows(folder: Path, faults: int) -> list[Row]:
    """A step's processor time after many faults have been injected and cleared, against that before."""
    from flight_rl_msgs.srv import ClearFault, InjectFault

    from tests.ros.harness import Onlooker, Processes

    processes, onlooker = Processes(folder), Onlooker()
    arguments = ("fly", "free_flight", "--controller", "pid", "--speed", 0)
    flight = psutil.Process(processes.cli(*arguments, stdout=subprocess.DEVNULL).pid)

    def step_cost() -> float:
        first, before = onlooker.status("flying").step, sum(flight.cpu_times()[:2])
        last = onlooker.status("flying", first + 3000).step
        return 1e6 * (sum(flight.cpu_times()[:2]) - before) / (last - first)

    try:
        fresh = step_cost()
        onlooker.call("pause")
        for _ in range(faults):
            onlooker.call("inject_fault", InjectFault, kind="effectiveness", surface="rudder", factor=0.9)
            onlooker.call("clear_fault", ClearFault)
        onlooker.call("resume")
        steered = step_cost()
    finally:
        onlooker.close()
        processes.end()
    return [
        Row(f"composed step after {faults} faults have come and gone", steered, "us/step", "before", fresh)
    ]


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
