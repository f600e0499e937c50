"""The heading loop: the bank that turns the aircraft onto a heading, the short way round."""

import math

from flight_rl.airframe import Airframe
from flight_rl.control.interface import AIRSPEED, DT, GRAVITY, HEADING, Vector, within

_HEADING_GAIN = 0.25  # 1/s
_INTEGRAL_GAIN = 0.015  # 1/s^2
_CAPTURE_ERROR = math.radians(3.0)  # the integral rests beyond it
_LARGEST_INTEGRAL = math.radians(1.5)  # rad/s
_FASTEST_REFERENCE = math.radians(30.0)  # rad/s; a heading that moves faster has jumped
_LARGEST_BANK = math.radians(30.0)
_LARGEST_ROLL_RATE = math.radians(12.0)  # rad/s
_BANK_LAG = 0.25  # s, of each of two filters in a row, since the attitude loop differentiates the bank


class HeadingLoop:
    """Banks for a coordinated turn at the rate  d(wanted)/dt + k e + k_i integral of e.

    The integral takes out the bank that a steady sideslip or a biased sensor leaves.
    """

    def __init__(self, airframe: Airframe) -> None:
        self._least_airspeed = airframe.airspeed / 2
        self._last_heading: float | None = None
        self._integral = self._limited = self._bank = 0.0

    def bank(self, reading: Vector, heading: float) -> float:
        """The bank reference for a finite reading and the wanted heading, in rad. Call it once a step."""
        last, self._last_heading = self._last_heading, heading
        rate = 0.0 if last is None else math.remainder(heading - last, math.tau) / DT
        error = math.remainder(heading - reading.item(HEADING), math.tau)
        if abs(error) < _CAPTURE_ERROR:
            self._integral = within(self._integral + _INTEGRAL_GAIN * error * DT, _LARGEST_INTEGRAL)
        turn_rate = (rate if abs(rate) < _FASTEST_REFERENCE else 0.0) + _HEADING_GAIN * error + self._integral
        airspeed = max(reading.item(AIRSPEED), self._least_airspeed)
        wanted = within(math.atan(turn_rate * airspeed / GRAVITY), _LARGEST_BANK)
        self._limited += DT * within((wanted - self._limited) / _BANK_LAG, _LARGEST_ROLL_RATE)
        self._bank += DT * (self._limited - self._bank) / _BANK_LAG
        return self._bank
