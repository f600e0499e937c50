"""The command line, from process start to exit, on short and long flights; and what recording adds to a step.

The peer of `export` and `plot` is the script that a user of rosbags would write: deserialise each message of
the same topics, then hand the values to `csv` or to pyplot.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.timing import Row

USERS_PID = """
import flight_rl

class Law:
    def __init__(self):
        pid = flight_rl.load_controller("pid")
        self.reset, self.step = pid.reset, pid.step
"""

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


def quickest(repeats: int, *commands: Callable[[int], Cost]) -> list[Cost]:
    """Each command's least cost. They take turns, and are told which turn it is."""
    turns = [[command(turn) for command in commands] for turn in range(repeats)]
    return [min(costs) for costs in zip(*turns, strict=True)]


def _recording(controller: str, name: str, repeats: int) -> Row:
    """What a bag adds to a step, in CPU time, from the quickest flights with and without it."""
    from flight_rl import load_controller, load_scenario
    from flight_rl.flight.loop import Flight
    from flight_rl.recording.bag_writer import record

    scenario, pilot = load_scenario(name), load_controller(controller)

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

    pairs = [(step_microseconds(False), step_microseconds(True)) for _ in range(repeats)]
    bare, recorded = map(min, zip(*pairs, strict=True))
    what = f"what recording adds to a step of {controller} on {name}"
    return Row(what, recorded - bare, "us", "the step itself", bare)


def _against_script(task: str, suffix: str, flight: Path, duration: int, repeats: int) -> list[Row]:
    from flight_rl.recording.messages import SAMPLE_TOPICS

    topics = [f"/{topic.name}" for topic in SAMPLE_TOPICS]
    ours, peer = quickest(
        repeats,
        lambda turn: command_cost(task, flight, "--out", flight / f"ours-{turn}.{suffix}"),
        lambda _: python_cost("-c", _PEER, task, flight / "bag", flight / f"peer.{suffix}", *topics),
    )
    return [
        Row(f"{task}, {duration} s", ours.seconds, "s", "rosbags script", peer.seconds),
        Row(f"{task}, {duration} s, peak memory", ours.megabytes, "MB", "rosbags script", peer.megabytes),
    ]


def _flights(folder: Path, duration: int, repeats: int) -> list[Row]:
    """Every command on one flight. Noise and turbulence keep its signals from being cheap to draw."""
    scenario, flight = folder / f"{duration}.yaml", folder / str(duration)
    scenario.write_text(f"extends: nominal\nduration_s: {duration}\nsensor_noise: true\nturbulence: light\n")

    def fly(controller: object, out: Path) -> Cost:
        return command_cost("fly", scenario, "--controller", controller, "--graph", "none", "--out", out)

    flown, replayed = fly("hybrid", flight), command_cost("replay", flight, "--graph", "none")
    users, built_in = fly(folder / "law.py:Law", flight / "users"), fly("pid", flight / "pid")
    rows = [
        Row(f"fly --graph none, {duration} s, with bag and figure", flown.seconds, "s"),
        Row(f"fly --graph none, {duration} s, peak memory", flown.megabytes, "MB"),
        Row(
            f"fly, {duration} s, `pid` as a user's controller",
            users.seconds,
            "s",
            "built in",
            built_in.seconds,
        ),
        Row(f"replay --graph none, {duration} s", replayed.seconds, "s"),
    ]
    for task, suffix in (("plot", "png"), ("export", "csv")):
        rows += _against_script(task, suffix, flight, duration, repeats)
    return rows


def _margins(folder: Path, controllers: Sequence[str]) -> list[Row]:
    rows = []
    for number, name in enumerate(controllers):
        out = folder / f"margins-{number}"
        cost = command_cost("margins", "--controller", folder / name if ":" in name else name, "--out", out)
        rows.append(Row(f"margins of {name}", cost.seconds, "s"))
    return rows


def run(quick: bool) -> list[Row]:
    """Time each command on the first seconds of a flight, on the usual two minutes, and on ten minutes."""
    rows = [Row("flight-rl --help", min(command_cost("--help").seconds for _ in range(3)), "s")]
    for controller, scenario in (("hybrid", "nominal"), ("hybrid", "engine_failure"), ("pid", "nominal")):
        rows.append(_recording(controller, scenario, 1 if quick else 7))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "law.py").write_text(USERS_PID)
        for duration, repeats in ((3, 1),) if quick else ((3, 5), (120, 2), (600, 2)):
            rows += _flights(folder, duration, repeats)
        return rows + _margins(folder, ["pid"] if quick else ["pid", "law.py:Law", "hybrid"])
