"""Scoring candidates on validation flights, which are not the flights that results are given for."""

import math
from collections.abc import Sequence
from functools import partial
from statistics import geometric_mean
from typing import NamedTuple

import numpy as np

from flight_rl.control.baselines.pid import PidAltitudeLoop
from flight_rl.control.interface import Controller
from flight_rl.control.registry import build_controller
from flight_rl.control.sac.loops import SacAttitudeLoop
from flight_rl.control.sac.wiring import WiringChoice, wirings
from flight_rl.control.weights import Arrays, Weights
from flight_rl.flight.loop import Flight
from flight_rl.flight.scenario import Scenario
from flight_rl.flight.score import Result
from flight_rl.plants.interface import Plant


class Verdict(NamedTuple):
    """Smaller is better: first by flights lost, then by the geometric mean of the flights' nMAE."""

    lost: int
    nmae_percent: float


def judge(results: Sequence[Result]) -> Verdict:
    """The verdict on one or more flights."""
    lost = sum(result.outcome != "completed" for result in results)
    return Verdict(lost, geometric_mean(max(result.nmae_percent, math.ulp(0)) for result in results))


def fly_frozen_attitude(
    wiring: WiringChoice, policy: Arrays, flights: Sequence[Scenario], plant: Plant
) -> list[Result]:
    """Attitude flights of SAC's policy alone."""
    loop = SacAttitudeLoop(wirings(wiring)[1](1, plant.airframe), policy)
    controller = Controller("candidate", PidAltitudeLoop(plant.airframe), loop)
    return [Flight(flight, controller, plant=plant).run() for flight in flights]


def fly_weights(
    weights: Weights,
    flights: Sequence[Scenario],
    *,
    frozen: bool = False,
    plant: Plant | None = None,
    wiring: WiringChoice | None = None,
) -> list[Result]:
    """Flights of a whole controller; with `frozen`, of its SAC loops alone. `wiring` is a user's."""
    build = partial(
        build_controller,
        "candidate",
        weights,
        airframe=plant.airframe if plant else None,
        frozen=frozen,
        wiring=wiring,
    )
    with np.errstate(all="ignore"):
        return [
            Flight(flight, build(low_pass_filter=flight.low_pass_filter), plant=plant).run()
            for flight in flights
        ]
