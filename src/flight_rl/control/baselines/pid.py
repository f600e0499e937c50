"""The classical baseline: a fixed-gain cascade from altitude to body rates to surfaces."""

import math
from collections.abc import Sequence

import numpy as np

from flight_rl.airframe import Airframe
from flight_rl.control.interface import (
    ALPHA,
    DT,
    GRAVITY,
    AltitudeLoop,
    AttitudeLoop,
    Reference,
    Vector,
)

_CLIMB_RATE_LAG = 0.15  # s, of the filter on the reference's rate
_ALTITUDE_GAIN = 0.5  # 1/s
_PATH_LIMIT = 0.2  # rad
_PATH_GAIN = 1.0  # rad of pitch per rad of flight path
_PATH_INTEGRAL_GAIN = 0.4  # 1/s
_PITCH_GAIN, _ROLL_GAIN, _SIDESLIP_GAIN = 2.0, 3.0, 4.0  # 1/s
_RATE_GAINS = (0.7, 1.3, 2.5)  # s: rad of deflection per rad/s of q, p and r
_RATE_INTEGRAL_GAINS = (1.5, 2.0, 7.0)  # rad of deflection per rad
_LEAST_AIRSPEED = 30.0  # m/s, that is divided by
_LEAST_COSINE = 0.2  # that is divided by


class PidAltitudeLoop(AltitudeLoop):
    """Commands a flight-path angle from the altitude error and the reference's rate, and tracks it by PI."""

    def __init__(self, airframe: Airframe | None = None) -> None:
        super().__init__(airframe)
        self.reset()

    def reset(self) -> None:
        super().reset()
        self._last_altitude: float | None = None
        self._climb_rate = 0.0
        self._integral = 0.0

    def _pitch(self, reading: Vector, reference: Reference, last_command: Vector) -> float:
        _, _, _, airspeed, alpha, beta, roll, pitch, _, altitude, _, _ = reading.tolist()
        if self._last_altitude is None:
            self._last_altitude, self._integral = reference.altitude, reading.item(ALPHA)
        rate = (reference.altitude - self._last_altitude) / DT
        self._last_altitude = reference.altitude
        self._climb_rate += DT / (_CLIMB_RATE_LAG + DT) * (rate - self._climb_rate)

        wanted_climb = self._climb_rate + _ALTITUDE_GAIN * (reference.altitude - altitude)
        wanted_path = _clip(wanted_climb / max(airspeed, _LEAST_AIRSPEED), -_PATH_LIMIT, _PATH_LIMIT)
        sine = math.cos(alpha) * math.cos(beta) * math.sin(pitch) - math.cos(pitch) * (
            math.sin(beta) * math.sin(roll) + math.sin(alpha) * math.cos(beta) * math.cos(roll)
        )
        error = wanted_path - math.asin(_clip(sine, -1.0, 1.0))
        if self.airframe.command_low[0] < last_command.item(0) < self.airframe.command_high[0]:
            self._integral += _PATH_INTEGRAL_GAIN * error * DT
        return self._integral + wanted_path + _PATH_GAIN * error


class PidAttitudeLoop(AttitudeLoop):
    """The rate loop, within the surfaces' travel."""

    def __init__(self, airframe: Airframe | None = None) -> None:
        super().__init__(airframe)
        self.reset()

    def reset(self) -> None:
        super().reset()
        self._rate_loop = RateLoop()
        self._travel = self.airframe.command_low, self.airframe.command_high

    def _command(self, reading: Vector, reference: Reference, pitch: float) -> Vector:
        return self._rate_loop.command(reading, reference, pitch, *self._travel)


class RateLoop:
    """Turns attitude errors into wanted body rates by the kinematics, and tracks those by PI."""

    def __init__(self) -> None:
        self._last_reference: Reference | None = None
        self._integral = [0.0, 0.0, 0.0]

    def command(
        self,
        reading: Vector,
        reference: Reference,
        pitch: float,
        low: Sequence[float] | Vector,
        high: Sequence[float] | Vector,
        gain: float = 1.0,
    ) -> Vector:
        """The deflections, whose integral part stays between `low` and `high`. Call it once a step.

        `gain` scales the rate loops' bandwidth, and its root that of the loops around them.
        """
        outer = math.sqrt(gain)
        integrals, command = self._integral, []
        for axis, error in enumerate(self._rate_errors(reading, reference, pitch, outer)):
            error *= gain
            integral = integrals[axis] - outer * _RATE_INTEGRAL_GAINS[axis] * DT * error
            integrals[axis] = integral = _clip(integral, low[axis], high[axis])
            command.append(integral - _RATE_GAINS[axis] * error)
        return np.array(command)

    def _rate_errors(
        self, reading: Vector, reference: Reference, wanted_pitch: float, outer: float
    ) -> tuple[float, float, float]:
        """Wanted less measured q, p and r."""
        p, q, r, airspeed, alpha, beta, roll, pitch = reading.tolist()[:8]
        last = self._last_reference or reference
        self._last_reference = reference
        pitch_rate = outer * _PITCH_GAIN * (wanted_pitch - pitch)
        roll_rate = outer * _ROLL_GAIN * (reference.roll - roll) + (reference.roll - last.roll) / DT
        sideslip_rate = (
            outer * _SIDESLIP_GAIN * (reference.sideslip - beta) + (reference.sideslip - last.sideslip) / DT
        )

        sin_roll, cos_roll = math.sin(roll), math.cos(roll)
        turn = GRAVITY / max(airspeed, _LEAST_AIRSPEED) * sin_roll * math.cos(pitch)
        wanted_q = (pitch_rate + r * sin_roll) / max(cos_roll, _LEAST_COSINE)
        wanted_p = roll_rate - math.tan(pitch) * (q * sin_roll + r * cos_roll)
        wanted_r = (p * math.sin(alpha) + turn - sideslip_rate) / max(math.cos(alpha), _LEAST_COSINE)
        return wanted_q - q, wanted_p - p, wanted_r - r


def _clip(value: float, low: float, high: float) -> float:
    """Several times quicker than `min` and `max`, let alone NumPy."""
    return low if value < low else high if value > high else value
