"""Gives up altitude before airspeed, when the engines cannot keep both."""

import math

import numpy as np

from flight_rl.airframe import Airframe
from flight_rl.control.aircraft_model import aircraft_model, load_factor
from flight_rl.control.estimation.estimates import PRESSURE
from flight_rl.control.interface import AIRSPEED, ALTITUDE, DT, Vector
from flight_rl.control.sac.wiring.base import REFERENCE_ALTITUDE
from flight_rl.control.signals import Record
from flight_rl.kernels import kernel

_CLIMBING_FLOOR = 0.87  # share of the wanted airspeed, or of the cruise airspeed if that is less
_STALL_MARGIN = 1.2  # in stall speeds
_PATH_GAIN = 2.0  # rad of flight path, per cruise airspeed above a floor
_FREE_PATH = 0.1  # rad; a steeper climb than this needs no limit
_STEEPEST_DESCENT = 0.12  # rad
_AIRSPEED_LAG = 1.5  # s
_LARGEST_LEAD = 0.05  # s of flight, by which the limited reference may lie above the aircraft

_MEMORY = np.dtype([("started", "f8"), ("first_airspeed", "f8"), ("airspeed", "f8"), ("altitude", "f8")])


class ClimbLimit:
    """Lets the altitude reference rise no faster than at a flight path of gain * (airspeed - floor).

    Below the first floor the aircraft stops climbing, and below the second, near the stall, it descends.
    """

    def __init__(self, airframe: Airframe) -> None:
        self._model, self._memory = aircraft_model(airframe), np.zeros(1, _MEMORY)

    def limit(self, estimate: Vector, references: Vector, wanted_airspeed: float | None) -> None:
        """Change a wiring's row of references in place. The wanted airspeed defaults to that at the start."""
        _limit(self._model, self._memory, estimate, references, float(wanted_airspeed or 0.0))


@kernel
def _limit(
    models: Record, memories: Record, estimate: Vector, references: Vector, wanted_airspeed: float
) -> None:
    model, memory, airspeed = models[0], memories[0], estimate[AIRSPEED]
    cruise, altitude = model["airspeed"], references[0, REFERENCE_ALTITUDE]
    if not memory["started"]:
        memory["started"], memory["altitude"] = 1.0, altitude
        memory["first_airspeed"] = memory["airspeed"] = airspeed
    memory["airspeed"] += DT / _AIRSPEED_LAG * (airspeed - memory["airspeed"])
    floor = _CLIMBING_FLOOR * min(wanted_airspeed or memory["first_airspeed"], cruise)
    stall_load = load_factor(model, 1.0, model["stall_alpha"]) * estimate[PRESSURE]
    stall_speed = abs(airspeed) / math.sqrt(stall_load)
    spare = min(max(memory["airspeed"] - floor, 0.0), memory["airspeed"] - _STALL_MARGIN * stall_speed)
    path = max(_PATH_GAIN * spare / cruise, -_STEEPEST_DESCENT)
    if path <= _FREE_PATH:
        highest = min(memory["altitude"], estimate[ALTITUDE] + _LARGEST_LEAD * cruise)
        altitude = min(altitude, highest + DT * memory["airspeed"] * path)
    references[0, REFERENCE_ALTITUDE] = memory["altitude"] = altitude
