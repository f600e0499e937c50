"""`python -m benchmarks.robustness` prints how far `hybrid` bears other hardware, aircraft and jams."""

from typing import Any

import numpy as np

from benchmarks.ablation import HARDWARE, cell, table
from flight_rl import fly, load_scenario
from flight_rl.control.interface import ALTITUDE, ROLL, SURFACES
from flight_rl.flight.trace import Trace

LEVEL_ELEVATOR_DEG = -1.72


def weakened(factor: float, *surfaces: str, at_s: float = 30.0) -> dict[str, Any]:
    return {
        "faults": [{"kind": "effectiveness", "surface": s, "factor": factor, "at_s": at_s} for s in surfaces]
    }


def hardware() -> None:
    real, ideal = load_scenario("nominal").changed(HARDWARE), load_scenario("nominal")
    scenarios = {
        "Flight-test hardware, exact": real,
        "with the elevator inverted, and noise": real.changed(
            weakened(-1, "elevator") | {"sensor_noise": True}
        ),
        "with twice the gain": real.changed(weakened(2, *SURFACES, at_s=0)),
        "with half the gain": real.changed(weakened(0.5, *SURFACES, at_s=0)),
        "with 80 ms more delay": real.changed({"servos": {"delay_s": 0.12}}),
        "in moderate turbulence": real.changed({"turbulence": "moderate"}),
        "`servos` in moderate turbulence": load_scenario("servos").changed({"turbulence": "moderate"}),
        "Servos 200 ms late, at 140 m/s": ideal.changed({"servos": {"delay_s": 0.2}, "airspeed_mps": 140}),
        "Sensors 200 ms late, at 5,000 m": ideal.changed(
            {"sensors": {"all": {"delay_s": 0.2}}, "altitude_m": 5000}
        ),
        "Readings at 25 Hz": ideal.changed({"sensors": {"all": {"rate_hz": 25}}}),
        "16-bit gyros": ideal.changed({"sensors": {"gyros": {"resolution_dps": 0.061}}}),
    }
    pilots = ("hybrid", "indi", "adaptive-pid", "pid")
    table(pilots, {name: [cell(fly(flown, pilot)) for pilot in pilots] for name, flown in scenarios.items()})


def aircraft() -> None:
    faults = {
        "healthy": {},
        "elevator inverted": weakened(-1, "elevator"),
        "elevator at 30 %": weakened(0.3, "elevator"),
        "ailerons inverted": weakened(-1, "aileron"),
        "flight-test hardware, exact": HARDWARE,
    }
    rows = {}
    for name in ("c172p", "global5000", "j3cub"):
        task = load_scenario("fc2", name)
        rows[name] = [
            *(cell(fly(task.changed(changes))) for changes in faults.values()),
            cell(fly(task, "indi")),
        ]
    table([*faults, "`indi`, healthy"], rows)


def jam(scenario: str, surface: str, angle_deg: float, duration_s: float) -> Trace | None:
    """A flight with a jam from 30 s on, or None if it is lost or stalls."""
    fault = {"kind": "stuck", "surface": surface, "angle_deg": angle_deg, "at_s": 30}
    trace = Trace()
    result = fly(
        load_scenario(scenario).changed({"duration_s": duration_s, "faults": [fault]}), observers=[trace]
    )
    return None if {"control", "stall"} & set(result.limits_exceeded) else trace


def jams() -> None:
    def bank_error(angle_deg: float) -> str:
        trace = jam("fc2", "aileron", angle_deg, 120)
        errors = None if trace is None else trace["state"][3000:, ROLL] - trace["reference"][3000:, 1]
        return "lost" if errors is None else f"{np.degrees(np.abs(errors).mean()):.1f}"

    def altitude_error(offset_deg: float) -> str:
        trace = jam("free_flight", "elevator", LEVEL_ELEVATOR_DEG + offset_deg, 160)
        errors = None if trace is None else trace["state"][-2000:, ALTITUDE] - trace["reference"][-2000:, 0]
        return "lost" if errors is None else f"{np.abs(errors).mean():.0f}"

    angles, offsets = (0, 1, 2, 2.5, 3, 4), (-4, -3, -2, -1, 1, 1.5, 2)
    table(angles, {"Ailerons: bank error, deg": map(bank_error, angles)})
    table(offsets, {"Elevator: altitude error, m": map(altitude_error, offsets)})


if __name__ == "__main__":
    hardware()
    aircraft()
    jams()
