"""The command line, from process start to exit: --help, fly, plot and export, on short and long flights; and
what recording adds to a step.

The peer of `export` and `plot` is the script that a user of rosbags would write: deserialise each message of
the same topics, then hand the values to `csv` or to pyplot.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.timing import Row

_PEER = """
import csv, dataclasses, pathlib, sys
from rosbags.highlevel import AnyReader

def numbers(message):
    for field in dataclasses.fields(message):
        value = getattr(message, field.name)
        if isinstance(value, float):
            yield value
        elif dataclasses.is_dataclass(value) and field.name != "header":
            yield from numbers(value)

task, bag, out, *topics = sys.argv[1:]
rows = {}
with AnyReader([pathlib.Path(bag)]) as reader:
    for connection, stamp, data in reader.messages([c for c in reader.connections if c.topic in topics]):
        rows.setdefault(stamp, []).extend(numbers(reader.deserialize(data, connection.msgtype)))
if task == "export":
    with open(out, "w", newline="") as file:
        csv.writer(file).writerows(rows.values())
else:
    import matplotlib.pyplot as plt
    figure, grid = plt.subplots(4, 3, figsize=(10, 7.3), layout="constrained")
    for axes, column in zip(grid.flat, zip(*rows.values())):
        axes.plot(list(rows), column)
        axes.set_title("signal")
    figure.savefig(out, dpi=150)
"""

# A child's peak memory starts from its parent's, so a small process starts the one that is measured.
_METER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 1024)
"""


class Cost(NamedTuple):
    """What a process took: wall time, and the peak memory of it or of its largest child."""

    seconds: float
    megabytes: float


def python_cost(*arguments: object) -> Cost:
    """Run Python with these arguments, which must succeed."""
    command = [sys.executable, "-c", _METER, sys.executable, *map(str, arguments)]
    finished = subprocess.run(command, capture_output=True, text=True)
    if finished.returncode:
        raise RuntimeError(finished.stderr)
    return Cost(*map(float, finished.stdout.split()))


def command_cost(*arguments: object) -> Cost:
    """Run `flight-rl` with these arguments."""
    return python_cost("-m", "flight_rl", *arguments)


def _recording(controller: str, duration: float) -> Row:
    """What a bag adds to a step, in CPU time, from the quickest of three flights with and without it."""
    from flight_rl import load_controller, load_scenario
    from flight_rl.flight.loop import Flight
    from flight_rl.recording.bag_writer import record

    scenario = load_scenario("nominal").model_copy(update={"duration_s": duration})
    pilot = load_controller(controller)

    def step_microseconds(recorded: bool) -> float:
        flight = Flight(scenario, pilot)
        with (
            tempfile.TemporaryDirectory() as folder,
            record(Path(folder, "bag"), flight, controller) as recorder,
        ):
            started = time.process_time()
            result = flight.run([recorder] if recorded else [])
            recorder.flush()
            return 1e6 * (time.process_time() - started) / result.steps

    bare, recorded = map(
        min, zip(*((step_microseconds(False), step_microseconds(True)) for _ in range(3)), strict=True)
    )
    return Row(
        f"what recording adds to a step of {controller}", recorded - bare, "us", "the step itself", bare
    )


def run(quick: bool) -> list[Row]:
    """Time each command on the nominal flight, on its first seconds, and on one five times as long."""
    from flight_rl.recording.messages import SAMPLE_TOPICS

    topics = [f"/{topic.name}" for topic in SAMPLE_TOPICS]
    rows = [Row("flight-rl --help", min(command_cost("--help").seconds for _ in range(3)), "s")]
    rows += [_recording(controller, 2 if quick else 120) for controller in ("hybrid", "pid")]
    for duration in (2, 10) if quick else (3, 120, 600):
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            (folder / "flight.yaml").write_text(f"extends: nominal\nduration_s: {duration}\n")
            flown = command_cost("fly", folder / "flight.yaml", "--graph", "none", "--out", folder / "run")
            rows.append(Row(f"fly --graph none, {duration} s, with bag and figure", flown.seconds, "s"))
            rows.append(Row(f"fly --graph none, {duration} s, peak memory", flown.megabytes, "MB"))
            for task, suffix in (("plot", "png"), ("export", "csv")):
                ours = command_cost(task, folder / "run", "--out", folder / f"ours.{suffix}")
                peer = python_cost("-c", _PEER, task, folder / "run/bag", folder / f"peer.{suffix}", *topics)
                what = f"{task}, {duration} s"
                rows.append(Row(what, ours.seconds, "s", "rosbags script", peer.seconds))
                rows.append(
                    Row(f"{what}, peak memory", ours.megabytes, "MB", "rosbags script", peer.megabytes)
                )
    return rows
