"""Scenarios and variants of `hybrid` that several test files fly."""

import dataclasses

from flight_rl import fly, load_scenario
from flight_rl.control.registry import build_controller, weights_path
from flight_rl.control.weights import load_weights
from flight_rl.flight.trace import Trace

HARDWARE = load_scenario("flight_test").model_dump(include={"sensors", "servos"}, exclude_unset=True)


def scenario(name="free_flight", hardware=False, **changes):
    loaded = load_scenario(name)
    return (loaded.changed(HARDWARE) if hardware else loaded).changed(changes)


def weakened(surface, factor, at_s=30):
    return {"kind": "effectiveness", "surface": surface, "factor": factor, "at_s": at_s}


def jammed(surface, angle_deg=None, at_s=30, until_s=None):
    return {"kind": "stuck", "surface": surface, "angle_deg": angle_deg, "at_s": at_s, "until_s": until_s}


def traced(flown, pilot, seed=0):
    trace = Trace(32_768)
    result = fly(flown, pilot, seed, [trace])
    assert result.outcome == "completed"
    return result, trace


def adapted(**changes):
    """`hybrid` with other settings of its adaptation."""
    weights = load_weights(weights_path("hybrid"))
    settings = weights.settings | {"adaptation": weights.settings["adaptation"] | changes}
    return build_controller("variant", dataclasses.replace(weights, settings=settings))
