"""What steers in the place of a lost surface: the rudder for the ailerons, and thrust for the elevator."""

import math

import numpy as np

from flight_rl.airframe import Airframe
from flight_rl.control.aircraft_model import RUDDER
from flight_rl.control.estimation.estimates import CLIMB_RATE, PRESSURE
from flight_rl.control.interface import AIRSPEED, ALTITUDE, BETA, DT, ROLL, P, R, Vector
from flight_rl.control.signals import DEG

_ROLL_RATE = 8 * DEG  # rad/s, the fastest that the bank reference is followed
_LARGEST_BANK = 30 * DEG
_LARGEST_BANK_ERROR = 15 * DEG
_BANK_GAIN = 1.1  # 1/s
_BANK_INTEGRAL_GAIN = 0.25  # 1/s^2
_ROLL_DAMPING = 0.65  # wanted roll rate per roll rate
_LEAST_ROLLING = 0.3  # rad/s of steady roll per rad of rudder, that is divided by

_ALTITUDE_GAIN = 0.05  # 1/s
_STEEPEST_PATH = 0.05  # rad
_PATH_GAIN = 4.5  # m/s^2 per rad
_PATH_INTEGRAL_GAIN = 0.25  # m/s^3 per rad
_SPEED_DAMPING = 0.12  # 1/s
_SPEED_LAG = 15.0  # s, of the mean from which the airspeed's swing is measured
_LEAST_ACCELERATION = 0.1  # m/s^2 per unit of throttle, that is divided by


class BankByRudder:
    """Rolls through the sideslip that the rudder makes: a PID on the bank, over the steady roll rate per rudder."""

    def __init__(self, airframe: Airframe, estimate: Vector, rudder: float) -> None:
        lateral = [P, R, BETA]
        derivatives = np.array(airframe.state_matrix)[np.ix_(lateral, lateral)]
        rolling = -(np.linalg.pinv(derivatives) @ np.array(airframe.input_matrix)[lateral, RUDDER]).item(0)
        self._rolling = math.copysign(max(abs(rolling), _LEAST_ROLLING), rolling)
        self._travel = airframe.command_high[RUDDER]
        self._wanted = _within(estimate.item(ROLL), _LARGEST_BANK)
        self._integral = rudder

    def rudder(self, estimate: Vector, bank: float) -> float:
        """The deflection for this bank reference. Call it once a step."""
        self._wanted += _within(_within(bank, _LARGEST_BANK) - self._wanted, _ROLL_RATE * DT)
        error, rolling = (
            self._wanted - estimate.item(ROLL),
            self._rolling * math.sqrt(estimate.item(PRESSURE)),
        )
        growth = _BANK_INTEGRAL_GAIN * _within(error, _LARGEST_BANK_ERROR) / rolling
        self._integral = _within(self._integral + growth * DT, self._travel)
        return self._integral + (_BANK_GAIN * error - _ROLL_DAMPING * estimate.item(P)) / rolling


class LevelByThrust:
    """A jammed elevator fixes the airspeed, so thrust sets the flight path: a PI on that, with the phugoid damped."""

    def __init__(self, airframe: Airframe, estimate: Vector) -> None:
        self._engines = len(airframe.thrust_matrix)
        self._acceleration = max(sum(row[AIRSPEED] for row in airframe.thrust_matrix), _LEAST_ACCELERATION)
        self._least_airspeed = airframe.airspeed / 3
        self._integral, self._mean_airspeed = airframe.trim_throttle, estimate.item(AIRSPEED)

    def throttle(self, estimate: Vector, altitude: float) -> tuple[float, ...]:
        """Each engine's throttle for this altitude reference. Call it once a step."""
        airspeed = max(estimate.item(AIRSPEED), self._least_airspeed)
        wanted = _within(_ALTITUDE_GAIN * (altitude - estimate.item(ALTITUDE)) / airspeed, _STEEPEST_PATH)
        error = wanted - estimate.item(CLIMB_RATE) / airspeed
        self._mean_airspeed += DT / _SPEED_LAG * (airspeed - self._mean_airspeed)
        self._integral = min(
            max(self._integral + _PATH_INTEGRAL_GAIN * error * DT / self._acceleration, 0.0), 1.0
        )
        wanted_acceleration = _PATH_GAIN * error - _SPEED_DAMPING * (airspeed - self._mean_airspeed)
        return (
            min(max(self._integral + wanted_acceleration / self._acceleration, 0.0), 1.0),
        ) * self._engines


def _within(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)
