"""Gives up altitude before airspeed, when the engines cannot keep both."""

import math

from flight_rl.airframe import Airframe
from flight_rl.control.aircraft_model import aircraft_model, load_factor
from flight_rl.control.estimation.estimates import PRESSURE
from flight_rl.control.interface import AIRSPEED, ALTITUDE, DT, Reference, Vector

_CLIMBING_FLOOR = 0.87  # share of the wanted airspeed, or of the cruise airspeed if that is less
_STALL_MARGIN = 1.2  # in stall speeds
_PATH_GAIN = 2.0  # rad of flight path, per cruise airspeed above a floor
_FREE_PATH = 0.1  # rad; a steeper climb than this needs no limit
_STEEPEST_DESCENT = 0.12  # rad
_AIRSPEED_LAG = 1.5  # s
_LARGEST_LEAD = 0.05  # s of flight, by which the limited reference may lie above the aircraft


class ClimbLimit:
    """Lets the altitude reference rise no faster than at a flight path of gain * (airspeed - floor).

    Below the first floor the aircraft stops climbing, and below the second, near the stall, it descends.
    """

    def __init__(self, airframe: Airframe) -> None:
        self._cruise = airframe.airspeed
        self._stall_load = load_factor(aircraft_model(airframe)[0], 1.0, airframe.stall_alpha)
        self._first_airspeed = self._airspeed = self._altitude = math.nan

    def __call__(self, estimate: Vector, reference: Reference) -> float:
        """The altitude to track. Without a reference for it, the airspeed at the start is the wanted one."""
        airspeed = estimate.item(AIRSPEED)
        if math.isnan(self._airspeed):
            self._first_airspeed, self._airspeed, self._altitude = airspeed, airspeed, reference.altitude
        self._airspeed += DT / _AIRSPEED_LAG * (airspeed - self._airspeed)
        floor = _CLIMBING_FLOOR * min(reference.airspeed or self._first_airspeed, self._cruise)
        stall_speed = abs(airspeed) / math.sqrt(self._stall_load * estimate.item(PRESSURE))
        spare = min(max(self._airspeed - floor, 0.0), self._airspeed - _STALL_MARGIN * stall_speed)
        path = max(_PATH_GAIN * spare / self._cruise, -_STEEPEST_DESCENT)
        if path > _FREE_PATH:
            self._altitude = reference.altitude
        else:
            highest = min(self._altitude, estimate.item(ALTITUDE) + _LARGEST_LEAD * self._cruise)
            self._altitude = min(reference.altitude, highest + DT * self._airspeed * path)
        return self._altitude
