"""What steers in the place of a lost surface: the rudder for the ailerons, and thrust for the elevator."""

import math

import numpy as np

from flight_rl.airframe import Airframe
from flight_rl.control.aircraft_model import RUDDER, acceleration_per_throttle
from flight_rl.control.estimation.estimates import CLIMB_RATE, PRESSURE
from flight_rl.control.interface import (
    AIRSPEED,
    ALTITUDE,
    BETA,
    DT,
    GRAVITY,
    PITCH,
    ROLL,
    P,
    R,
    Vector,
    within,
)
from flight_rl.control.signals import DEG

_ROLL_RATE = 8 * DEG  # rad/s, the fastest that the bank reference is followed
_LARGEST_BANK = 30 * DEG
_LARGEST_BANK_ERROR = 15 * DEG
_BANK_GAIN = 1.1  # 1/s
_BANK_INTEGRAL_GAIN = 0.25  # 1/s^2
_ROLL_DAMPING = 0.65  # wanted roll rate per roll rate
_LEAST_ROLLING = 0.3  # rad/s of steady roll per rad of rudder, that is divided by

_ALTITUDE_GAIN = 0.04  # 1/s
_STEEPEST_PATH = 0.09  # rad
_PATH_GAIN = 2.5  # m/s^2 per rad
_SPEED_DAMPING = 0.16  # 1/s
_LEVEL_THROTTLE_LAG = 10.0  # s
_TRIM_SPEED_LAG = 6.0  # s
_PULL_UP_SHARE = 0.5  # of the excess speed that a pull-up implies; thrust pitches the aircraft too
_SPOOL_LAG = 2.0  # s
_RATE_LAG = 1.0  # s, of the rates of airspeed and pitch


class BankByRudder:
    """Rolls through the sideslip: a PID on the bank, divided by the steady roll rate per rad of rudder."""

    def __init__(self, airframe: Airframe, estimate: Vector, rudder: float) -> None:
        lateral = [P, R, BETA]
        derivatives = np.array(airframe.state_matrix)[np.ix_(lateral, lateral)]
        rolling = -(np.linalg.pinv(derivatives) @ np.array(airframe.input_matrix)[lateral, RUDDER]).item(0)
        self._rolling = math.copysign(max(abs(rolling), _LEAST_ROLLING), rolling)
        self._travel = airframe.command_high[RUDDER]
        self._wanted = within(estimate.item(ROLL), _LARGEST_BANK)
        self._integral = rudder

    def rudder(self, estimate: Vector, bank: float) -> float:
        """The deflection for this bank reference. Call it once a step."""
        self._wanted += within(within(bank, _LARGEST_BANK) - self._wanted, _ROLL_RATE * DT)
        error, rolling = (
            self._wanted - estimate.item(ROLL),
            self._rolling * math.sqrt(estimate.item(PRESSURE)),
        )
        growth = _BANK_INTEGRAL_GAIN * within(error, _LARGEST_BANK_ERROR) / rolling
        self._integral = within(self._integral + growth * DT, self._travel)
        return self._integral + (_BANK_GAIN * error - _ROLL_DAMPING * estimate.item(P)) / rolling


class LevelByThrust:
    """A jammed elevator fixes the airspeed of level flight, so thrust sets the flight path gamma:

        acceleration = g gamma_wanted + k (gamma_wanted - gamma) - d (V - V_trim).

    It is added to the throttle for level flight, which the energy balance gives. The last term damps the
    phugoid. V_trim is the recent mean of V, less the excess V^2 / 2g * dgamma/dt that a pull-up shows.
    """

    def __init__(self, airframe: Airframe, estimate: Vector) -> None:
        self._engines = len(airframe.thrust_matrix)
        self._acceleration = acceleration_per_throttle(airframe)
        self._least_airspeed = airframe.airspeed / 3
        self._level_throttle = self._spool = airframe.trim_throttle
        self._trim_speed = self._speed_trail = estimate.item(AIRSPEED)
        self._pitch_trail = estimate.item(PITCH)

    def throttle(self, estimate: Vector, altitude: float) -> tuple[float, ...]:
        """Each engine's throttle for this altitude reference. Call it once a step."""
        airspeed = max(estimate.item(AIRSPEED), self._least_airspeed)
        path = estimate.item(CLIMB_RATE) / airspeed
        speed_rate = (airspeed - self._speed_trail) / _RATE_LAG
        pitch_rate = (estimate.item(PITCH) - self._pitch_trail) / _RATE_LAG
        self._speed_trail += DT * speed_rate
        self._pitch_trail += DT * pitch_rate
        level_throttle = self._spool - (GRAVITY * path + speed_rate) / self._acceleration
        self._level_throttle += DT / _LEVEL_THROTTLE_LAG * (level_throttle - self._level_throttle)
        excess = _PULL_UP_SHARE * pitch_rate * airspeed**2 / (2 * GRAVITY)
        self._trim_speed += DT / _TRIM_SPEED_LAG * (airspeed - excess - self._trim_speed)

        wanted = within(_ALTITUDE_GAIN * (altitude - estimate.item(ALTITUDE)) / airspeed, _STEEPEST_PATH)
        acceleration = (
            GRAVITY * wanted + _PATH_GAIN * (wanted - path) - _SPEED_DAMPING * (airspeed - self._trim_speed)
        )
        throttle = min(max(self._level_throttle + acceleration / self._acceleration, 0.0), 1.0)
        self._spool += DT / _SPOOL_LAG * (throttle - self._spool)
        return (throttle,) * self._engines
