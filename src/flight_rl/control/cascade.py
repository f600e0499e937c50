"""Builds the altitude and attitude loops of a SAC or hybrid controller from its settings and arrays.

The arrays' groups are `altitude` and `attitude` (the SAC actors) and `idhp` (what the online phase learned).
"""

from typing import Any

import numpy as np

from flight_rl.airframe import Airframe
from flight_rl.control.estimation.in_flight import SharedEstimator
from flight_rl.control.idhp.actor import AdaptiveActor, HybridActor
from flight_rl.control.idhp.learner import Learner
from flight_rl.control.idhp.loop import IdhpAttitudeLoop
from flight_rl.control.idhp.standalone_actor import StandaloneActor
from flight_rl.control.interface import AltitudeLoop, AttitudeLoop
from flight_rl.control.sac.loops import SacAltitudeLoop, SacAttitudeLoop
from flight_rl.control.sac.policy import Actor
from flight_rl.control.sac.wiring import WiringName, wirings
from flight_rl.control.sac.wiring.base import AttitudeWiring
from flight_rl.control.settings import AdaptationSettings, ControllerSettings
from flight_rl.control.tolerance.loop import LEARNING_INTERVAL, PITCH_LEAD, FaultTolerantAttitudeLoop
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
    estimator = None
    if altitude_wiring.estimated or attitude_wiring.estimated:
        estimator = SharedEstimator(airframe, adaptation is None or adaptation.identify_servos)
    is_tolerant = adaptation is not None and adaptation.fault_tolerant
    altitude_loop = SacAltitudeLoop(
        altitude_wiring(1, airframe),
        weights.group("altitude"),
        filtered and adaptation is None,
        estimator,
        PITCH_LEAD * is_tolerant,
    )
    inner, policy, learned = attitude_wiring(1, airframe), weights.group("attitude"), weights.group("idhp")
    if adaptation is None:
        return altitude_loop, SacAttitudeLoop(inner, policy, estimator)
    if is_tolerant and estimator is not None:
        adaptation = adaptation.every(LEARNING_INTERVAL)
        actor = _adaptive_actor(inner, adaptation, policy, learned)
        learner = Learner(inner, actor, adaptation, learned, interval=LEARNING_INTERVAL)
        return altitude_loop, FaultTolerantAttitudeLoop(learner, estimator)
    actor = _adaptive_actor(inner, adaptation, policy, learned)
    filtered &= adaptation.standalone_actor is None
    return altitude_loop, IdhpAttitudeLoop(
        inner, actor, adaptation, learned, low_pass_filter=filtered, estimator=estimator
    )


def build_hybrid(
    wiring_name: WiringName,
    adaptation: AdaptationSettings,
    policy: Arrays,
    *,
    seed: int = 0,
    airframe: Airframe | None = None,
) -> IdhpAttitudeLoop:
    """The hybrid attitude loop on SAC's `policy`, for its online phase."""
    _, attitude_wiring = wirings(wiring_name)
    wiring = attitude_wiring(1, airframe)
    return IdhpAttitudeLoop(
        wiring, _adaptive_actor(wiring, adaptation, policy, None, seed), adaptation, seed=seed
    )


def _adaptive_actor(
    wiring: AttitudeWiring,
    adaptation: AdaptationSettings,
    policy: Arrays,
    learned: Arrays | None,
    seed: int = 0,
) -> AdaptiveActor:
    if (alone := adaptation.standalone_actor) is None:
        frozen = Actor(policy, wiring.observation_size, wiring.action_size)
        return HybridActor(frozen, adaptation.normalised_step, adaptation.leak)
    shape = (wiring.observation_size + wiring.action_size, alone.hidden)
    drawn = np.random.default_rng([seed, 1]).normal(0.0, alone.deviation, shape)
    return StandaloneActor(
        drawn if learned is None else take(learned, "actor", *shape), wiring.observation_size
    )
