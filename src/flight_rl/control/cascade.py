"""Builds the altitude and attitude loops of a SAC or hybrid controller from its settings and arrays.

The arrays' groups are `altitude` and `attitude` (the SAC actors) and `idhp` (what the online phase learned).
"""

from typing import Any

import numpy as np

from flight_rl.airframe import Airframe
from flight_rl.control.idhp.actor import HybridActor
from flight_rl.control.idhp.loop import IdhpAttitudeLoop
from flight_rl.control.idhp.standalone_actor import StandaloneActor
from flight_rl.control.interface import AltitudeLoop, AttitudeLoop
from flight_rl.control.sac.loops import SacAltitudeLoop, SacAttitudeLoop
from flight_rl.control.sac.policy import Actor
from flight_rl.control.sac.wiring import WiringName, wirings
from flight_rl.control.settings import AdaptationSettings, ControllerSettings
from flight_rl.control.tolerance.loop import FaultTolerantAttitudeLoop
from flight_rl.control.weights import Arrays, Weights, take
from flight_rl.files import validate


def build_cascade(
    weights: Weights,
    frozen: bool,
    low_pass_filter: bool,
    *,
    airframe: Airframe | None = None,
    wiring: Any = None,
) -> tuple[AltitudeLoop, AttitudeLoop]:
    """Both loops. As in the paper, the filter goes before the hybrid's inner loop, or else SAC's outer."""
    settings = validate(weights.settings, ControllerSettings, "settings")
    filtered = low_pass_filter and settings.wiring == "paper"
    adaptation = None if frozen else settings.adaptation
    altitude_wiring, attitude_wiring = wirings(wiring or settings.wiring)
    altitude_loop = SacAltitudeLoop(
        altitude_wiring(1, airframe), weights.group("altitude"), filtered and adaptation is None
    )
    if adaptation is None:
        return altitude_loop, SacAttitudeLoop(attitude_wiring(1, airframe), weights.group("attitude"))
    return altitude_loop, build_hybrid(
        wiring or settings.wiring,
        adaptation,
        weights.group("attitude"),
        weights.group("idhp"),
        low_pass_filter=filtered,
        airframe=airframe,
    )


def build_hybrid(
    wiring_name: WiringName,
    adaptation: AdaptationSettings,
    policy: Arrays,
    learned: Arrays | None = None,
    *,
    seed: int = 0,
    low_pass_filter: bool = False,
    airframe: Airframe | None = None,
) -> IdhpAttitudeLoop:
    """The hybrid attitude loop on SAC's `policy`; in its online phase if nothing is `learned` yet."""
    _, attitude_wiring = wirings(wiring_name)
    wiring = attitude_wiring(1, airframe)
    if (alone := adaptation.standalone_actor) is not None:
        shape = (wiring.observation_size + wiring.action_size, alone.hidden)
        weights = np.random.default_rng([seed, 1]).normal(0.0, alone.deviation, shape)
        start = weights if learned is None else take(learned, "actor", *shape)
        small = StandaloneActor(start, wiring.observation_size)
        return IdhpAttitudeLoop(wiring, small, adaptation, learned, seed=seed)
    frozen = Actor(policy, wiring.observation_size, wiring.action_size)
    actor = HybridActor(frozen, adaptation.normalised_step, adaptation.leak)
    if adaptation.fault_tolerant and learned is not None:
        return FaultTolerantAttitudeLoop(wiring, actor, adaptation, learned)
    return IdhpAttitudeLoop(wiring, actor, adaptation, learned, seed=seed, low_pass_filter=low_pass_filter)
