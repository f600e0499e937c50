"""`python -m benchmarks.ablation` prints what each part of `hybrid` contributes, as nMAE in per cent.

Every variant keeps the shipped SAC actors and what the online phase learned, and changes one thing in flight.
"""

import dataclasses
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from flight_rl import Controller, fly, load_controller, load_scenario
from flight_rl.control.baselines.pid import PidAltitudeLoop
from flight_rl.control.registry import SHIPPED, build_controller
from flight_rl.control.settings import ControllerSettings
from flight_rl.control.weights import load_weights
from flight_rl.flight.score import Result
from flight_rl.learning.online_phase import OnlinePhase

WEIGHTS = load_weights(SHIPPED / "hybrid")
HARDWARE = load_scenario("flight_test").model_dump(include={"sensors", "servos"}, exclude_unset=True)


def variant(actor_rate_factor: float = 1.0, **changes: Any) -> Controller:
    adaptation = WEIGHTS.settings["adaptation"] | changes
    rates = adaptation["flight_rates"]
    adaptation["flight_rates"] = rates | {"actor": [actor_rate_factor * rate for rate in rates["actor"]]}
    settings = WEIGHTS.settings | {"adaptation": adaptation}
    return build_controller("variant", dataclasses.replace(WEIGHTS, settings=settings))


def cell(result: Result) -> str:
    return f"{result.nmae_percent:.3f}" if result.outcome == "completed" else "lost"


def table(columns: Collection[object], rows: Mapping[str, Iterable[str]]) -> None:
    print("\n| |", " | ".join(map(str, columns)), "|\n|" + "---|" * (1 + len(columns)))
    for label, cells in rows.items():
        print(f"| {label} |", " | ".join(cells), "|", flush=True)


def online_successes(seeds: int) -> int:
    settings, scenario = ControllerSettings(**WEIGHTS.settings), load_scenario("online_training")
    phases = (OnlinePhase(settings, WEIGHTS.group("attitude"), scenario, seed) for seed in range(seeds))
    return sum(phase.run().successful for phase in phases)


def main() -> None:
    scenarios = {
        f"`{name}`": load_scenario(name)
        for name in ("nominal", "aileron_90", "elevator_inverted", "aileron_stuck")
    }
    scenarios |= {
        f"`{name}`, real": load_scenario(name).changed(HARDWARE)
        for name in ("nominal", "elevator_inverted", "turbulence")
    }
    controllers = {
        "`hybrid`": variant(),
        "no IDHP step": variant(0.0),
        "no critic (discount 0)": variant(discount=0.0),
        "no critic, three times the step": variant(3.0, discount=0.0),
        "no leak": variant(leak=0.0),
        "hardware taken for ideal": variant(identify_servos=False),
        "no allocator, limits or monitor": variant(fault_tolerant=False),
        "neither those nor IDHP (`sac`)": load_controller("sac"),
        "the PID's altitude loop": dataclasses.replace(variant(), altitude_loop=PidAltitudeLoop()),
    }
    table(
        scenarios,
        {
            label: [cell(fly(flown, pilot)) for flown in scenarios.values()]
            for label, pilot in controllers.items()
        },
    )
    print(f"\nThe online phase succeeds for {online_successes(50)} of 50 critic seeds.")


if __name__ == "__main__":
    main()
