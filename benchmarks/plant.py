"""The plants beside JSBSim alone: the Citation, singly and in batches, and a JSBSim aircraft in flight."""

import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import psutil

from benchmarks.cli import command_cost, python_cost
from benchmarks.jsbsim_alone import COMMAND, global5000
from benchmarks.timing import Row, best_seconds
from citation_sim import TURBULENCE, Citation, CitationBatch, Servos, Wind, linearise, trim
from flight_rl import fly
from flight_rl.plants.aircraft import load_plant
from flight_rl.plants.interface import Conditions

PEER = "JSBSim global5000"
FLIGHT_STEPS = 2000
ROUGH = {"servos": Servos(0.05, (0.7, 0.7, 0.7), 0.03), "wind": Wind(turbulence=TURBULENCE["light"])}


def run(quick: bool) -> list[Row]:
    repeats = 3 if quick else 10
    peer = jsbsim_rate(repeats)

    def against_peer(what: str, rate: float) -> Row:
        return Row(what, rate, "steps/s", PEER, peer)

    rows = [
        against_peer("One aircraft", single_rate(Citation(), np.array(COMMAND), repeats)),
        against_peer("One aircraft, servos and turbulence", single_rate(Citation(**ROUGH), COMMAND, repeats)),
    ]
    for count in (10, 1000) if quick else (10, 1000, 100_000):
        rows.append(against_peer(f"Batch of {count:,}", batch_rate(CitationBatch(count), repeats)))
    rough = CitationBatch(1000, **ROUGH)
    rows.append(against_peer("Batch of 1,000, servos and turbulence", batch_rate(rough, repeats)))
    rows += [Row(f"Memory, batch of {n:,}", bytes_each(n), "bytes an aircraft") for n in (100_000, 1_000_000)]
    rows.append(Row("Trim, linearise and modes", 1e3 * best_seconds(lambda: linearise(trim()).modes()), "ms"))
    rows.append(Row("Surveying c172p", best_seconds(lambda: load_plant("c172p"), repeats=1), "s"))
    rows.append(against_peer("global5000 as a plant", plant_rate("global5000", repeats)))
    rows += [row for duration in ((3, 12) if quick else (3, 120, 1200)) for row in flights(duration, peer)]
    return rows


def flights(duration: float, peer: float) -> list[Row]:
    """`hybrid` on the global5000, against JSBSim alone for as long; the command also records and draws."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "flight.yaml")
        file.write_text(f"extends: nominal\naircraft: global5000\nduration_s: {duration}\n")
        result = min((fly(file) for _ in range(2)), key=lambda result: result.wall_seconds)
        command = command_cost("fly", file, "--graph", "none", "--out", Path(folder, "run"))
    alone = python_cost("-m", "benchmarks.jsbsim_alone", result.steps)
    what = f"hybrid on global5000, {duration} s"
    return [
        Row(f"{what}, Python", result.steps / result.wall_seconds, "steps/s", PEER, peer),
        Row(f"{what}, fly --graph none", command.seconds, "s", PEER, alone.seconds),
        Row(f"{what}, peak memory", command.megabytes, "MB"),
    ]


def plant_rate(aircraft: str, repeats: int) -> float:
    plant = load_plant(aircraft)
    airframe = plant.airframe
    cruise, command = Conditions(airframe.altitude, airframe.airspeed), np.array(airframe.trim_command)
    return steps_per_second(
        lambda: plant.reset(cruise), lambda: plant.step(command), FLIGHT_STEPS, 2 * repeats
    )


def steps_per_second(
    reset: Callable[[], object], step: Callable[[], object], steps: int, repeats: int
) -> float:
    """The best rate over some flights; resets are not timed."""

    def flight() -> None:
        for _ in range(steps):
            step()

    times = []
    for _ in range(repeats):
        reset()
        times.append(best_seconds(flight, repeats=1))
    return steps / min(times)


def single_rate(plant: Citation, command: object, repeats: int) -> float:
    rate = steps_per_second(plant.reset, lambda: plant.step(command), FLIGHT_STEPS, 5 * repeats)
    assert not plant.grounded
    return rate


def batch_rate(batch: CitationBatch, repeats: int) -> float:
    commands = np.tile(COMMAND, (len(batch), 1))
    steps = min(max(100_000 // len(batch), 3), FLIGHT_STEPS)
    return len(batch) * steps_per_second(batch.reset, lambda: batch.step(commands), steps, repeats)


def bytes_each(count: int) -> float:
    process = psutil.Process()
    before = process.memory_info().rss
    batch = CitationBatch(count)
    return (process.memory_info().rss - before) / len(batch)


def jsbsim_rate(repeats: int) -> float:
    with global5000() as (reset, step):
        return steps_per_second(reset, step, FLIGHT_STEPS, 2 * repeats)
