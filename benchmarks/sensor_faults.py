"""`python -m benchmarks.sensor_faults TABLE [FLIGHTS] [SEED]`: a table of docs/sensor-faults.md.

TABLE is `faults` (FLIGHTS for each cell), `drifts`, or `healthy` (FLIGHTS in all).
"""

import sys
from collections.abc import Iterator
from functools import cache
from typing import Any

import numpy as np

from flight_rl import Controller, fly, load_controller, load_scenario
from flight_rl.control.interface import SURFACES
from flight_rl.flight.score import Result

# For each sensor: its size's key, the smallest and largest jump, and a slow drift in 100 s.
SENSORS = {
    "p": ("size_dps", 0.5, 100, 2),
    "q": ("size_dps", 0.5, 50, 2),
    "r": ("size_dps", 0.5, 50, 2),
    "airspeed": ("size_mps", 1, 80, 30),
    "alpha": ("size_deg", 0.3, 30, 8),
    "beta": ("size_deg", 0.3, 30, 8),
    "roll": ("size_deg", 0.3, 90, 15),
    "pitch": ("size_deg", 0.3, 45, 15),
    "heading": ("size_deg", 1, 170, 40),
    "altitude": ("size_m", 2, 1000, 50),
}
CONDITIONS: dict[str, tuple[str, dict[str, Any]]] = {
    "Ideal": ("nominal", {}),
    "Noise": ("sensor_noise", {}),
    "Flight test": ("flight_test", {}),
    "Flight test, moderate turbulence": ("flight_test", {"turbulence": "moderate"}),
}


@cache
def pilot(aircraft: str) -> Controller:
    return load_controller("hybrid", aircraft=aircraft)


def flight(base: str, changes: dict[str, Any], seed: int, aircraft: str = "citation") -> Result:
    return fly(load_scenario(base, aircraft).changed(changes), pilot(aircraft), seed)


def sensor_fault(rng: np.random.Generator, kind: str, sensor: str) -> dict[str, Any]:
    """At any moment from 1 to 90 s; half of them end."""
    key, least, most, _ = SENSORS[sensor]
    fault: dict[str, Any] = {"kind": f"sensor_{kind}", "sensor": sensor, "at_s": rng.uniform(1, 90)}
    if rng.random() < 0.5:
        fault["until_s"] = fault["at_s"] + rng.uniform(1, 60)
    if kind == "bias":
        fault[key] = float(rng.choice([-1, 1]) * least * (most / least) ** rng.random())
    elif kind == "dropout" and rng.random() < 0.3:
        fault["probability"] = rng.uniform(0.05, 0.95)
    return fault


def faults(flights: int, rng: np.random.Generator) -> Iterator[list[object]]:
    yield ["Hardware, air", "Fault", "Lost", "Named", "Others blamed", "Worst nMAE, %", "Of the altimeter"]
    for condition, (base, changes) in CONDITIONS.items():
        yield [condition, "none", "", "", "", f"{flight(base, changes, 0).nmae_percent:.2f}", ""]
        for kind, label in (("bias", "jump"), ("freeze", "freeze"), ("dropout", "dropout")):
            flown = []
            for seed, sensor in enumerate(np.resize(list(SENSORS), flights).tolist()):
                fault = sensor_fault(rng, kind, sensor)
                flown.append((sensor, flight(base, changes | {"faults": [fault]}, seed)))
            lost = sum(result.outcome != "completed" for _, result in flown)
            named = sum(sensor in result.blamed_sensors for sensor, result in flown)
            others = sum(bool(set(result.blamed_sensors) - {sensor}) for sensor, result in flown)
            worst = (
                max(result.nmae_percent for sensor, result in flown if (sensor == "altitude") == is_altimeter)
                for is_altimeter in (False, True)
            )
            yield ["", label, lost, named, others, *(f"{nmae:.2f}" for nmae in worst)]


def drifts(_: int, rng: np.random.Generator) -> Iterator[list[object]]:
    yield ["Sensor", "Drift in 100 s", "Blamed after", "nMAE, %", "Ten times as fast", "nMAE, %"]
    for sensor, (key, _, _, size) in SENSORS.items():
        row: list[object] = [sensor, f"{size} {key.removeprefix('size_')}"]
        for every in (100, 10):
            fault = {"kind": "sensor_drift", "sensor": sensor, "at_s": 20, "every_s": every}
            pair = [flight("sensor_noise", {"faults": [fault | {key: sign * size}]}, 0) for sign in (1, -1)]
            times = [result.time_to_identify_s for result in pair]
            row.append("never" if None in times else f"{max(filter(None, times)):.0f} s")
            is_lost = any(result.outcome != "completed" for result in pair)
            row.append("lost" if is_lost else f"{max(result.nmae_percent for result in pair):.2f}")
        yield row


def rough_flight(rng: np.random.Generator, is_citation: bool) -> dict[str, Any]:
    """A minute of turns and a climb, with weather and faults of anything but a sensor."""
    between = rng.uniform

    def air(most: float, vertical: float) -> dict[str, float]:
        north, east, down = (between(-1, 1, 3) * (most, most, vertical)).tolist()
        return {"north_mps": north, "east_mps": east, "down_mps": down}

    possible = [
        *((0.2, {"kind": "inverted", "surface": surface}) for surface in SURFACES[:2]),
        *((0.1, {"kind": "effectiveness", "surface": s, "factor": between(0.1, 1)}) for s in SURFACES),
        (0.1, {"kind": "stuck", "surface": "rudder", "angle_deg": between(-15, 15)}),
        (0.05, {"kind": "stuck", "surface": "elevator", "angle_deg": between(-8, 0)}),
        (0.05, {"kind": "stuck", "surface": "aileron", "angle_deg": between(-2, 2)}),
        (0.35 * is_citation, {"kind": "icing", "fraction": between(0.5, 1)}),
        (0.1 * is_citation, {"kind": "cg_shift", "aft_m": between(-0.25, 0.25)}),
        (0.1 * is_citation, {"kind": "engine_failure", "engine": "left"}),
    ]
    climb = {"at_s": between(0, 30), "over_s": 25, "by_m": between(-125, 125), "within_power": True}
    turns = [{"at_s": start + between(0, 8), "to_deg": between(-40, 40)} for start in (1, 15, 30, 45)]
    gusts = [{"at_s": between(0, 55), "over_s": 0.5 * 40 ** rng.random(), **air(15, 15)} for _ in range(3)]
    start = {"altitude_m": between(1000, 5000), "airspeed_mps": between(90, 140)} if is_citation else {}
    return start | {
        "duration_s": 60,
        "reference": {"altitude": [climb], "roll": turns},
        "faults": [fault | {"at_s": between(0, 50)} for chance, fault in possible if rng.random() < chance],
        "sensor_noise": bool(rng.random() < 0.5),
        "turbulence": str(rng.choice(["none", "none", "light", "moderate", "severe"])),
        "wind": air(20, 2) if rng.random() < 0.5 else {},
        "gusts": gusts if rng.random() < 0.5 else [],
    }


def healthy(flights: int, rng: np.random.Generator) -> Iterator[list[object]]:
    yield ["Aircraft", "Flights", "With a stall", "With a sensor blamed"]
    for aircraft, share in (("citation", 0.85), ("c172p", 0.05), ("j3cub", 0.05), ("global5000", 0.05)):
        results = [
            flight(
                ("nominal", "flight_test")[seed % 2],
                rough_flight(rng, aircraft == "citation"),
                seed,
                aircraft,
            )
            for seed in range(round(share * flights))
        ]
        stalled = sum("stall" in result.limits_exceeded for result in results)
        yield [aircraft, len(results), stalled, sum(bool(result.blamed_sensors) for result in results)]


def main(table: str, flights: str = "50", seed: str = "0") -> None:
    tables = {"faults": faults, "drifts": drifts, "healthy": healthy}
    for index, row in enumerate(tables[table](int(flights), np.random.default_rng(int(seed)))):
        print(f"| {' | '.join(map(str, row))} |", flush=True)
        if index == 0:
            print("|---" * len(row) + "|")


if __name__ == "__main__":
    main(*sys.argv[1:])
