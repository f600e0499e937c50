"""The classical baseline: a fixed-gain cascade from altitude to body rates to surfaces.

It works on the held reading as plain floats, which are quicker than NumPy's for so few.
"""

from collections.abc import Sequence
from math import asin, copysign, cos, sin, sqrt, tan

from flight_rl.airframe import Airframe
from flight_rl.control.interface import (
    DT,
    GRAVITY,
    AltitudeLoop,
    AttitudeLoop,
    Reference,
    Triple,
    Vector,
    within_travel,
)

_CLIMB_RATE_LAG = 0.15  # s, of the filter on the reference's rate
_CLIMB_RATE_SHARE = DT / (_CLIMB_RATE_LAG + DT)  # a step
_ALTITUDE_GAIN = 0.5  # 1/s
_PATH_LIMIT = 0.2  # rad
_PATH_GAIN = 1.0  # rad of pitch per rad of flight path
_PATH_INTEGRAL_GAIN = 0.4  # 1/s
_PITCH_GAIN, _ROLL_GAIN, _SIDESLIP_GAIN = 2.0, 3.0, 4.0  # 1/s
_Q_GAIN, _P_GAIN, _R_GAIN = 0.7, 1.3, 2.5  # s: rad of deflection per rad/s
_Q_INTEGRAL_GAIN, _P_INTEGRAL_GAIN, _R_INTEGRAL_GAIN = 1.5, 2.0, 7.0  # rad of deflection per rad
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
        self._climb_rate = self._integral = 0.0
        self._elevator_travel = self.airframe.command_low[0], self.airframe.command_high[0]

    def _pitch(self, reading: Vector, reference: Reference, last_command: Vector) -> float:
        _, _, _, airspeed, alpha, beta, roll, pitch, _, altitude, _, _ = self._held_reading
        wanted = reference.altitude
        if self._last_altitude is None:
            self._last_altitude, self._integral = wanted, alpha
        self._climb_rate += _CLIMB_RATE_SHARE * ((wanted - self._last_altitude) / DT - self._climb_rate)
        self._last_altitude = wanted

        wanted_climb = self._climb_rate + _ALTITUDE_GAIN * (wanted - altitude)
        wanted_path = wanted_climb / (airspeed if airspeed > _LEAST_AIRSPEED else _LEAST_AIRSPEED)
        if not -_PATH_LIMIT < wanted_path < _PATH_LIMIT:
            wanted_path = copysign(_PATH_LIMIT, wanted_path)
        cos_beta = cos(beta)
        sine = cos(alpha) * cos_beta * sin(pitch) - cos(pitch) * (
            sin(beta) * sin(roll) + sin(alpha) * cos_beta * cos(roll)
        )
        error = wanted_path - asin(sine if -1.0 < sine < 1.0 else copysign(1.0, sine))
        low, high = self._elevator_travel
        if low < last_command.item(0) < high:
            self._integral += _PATH_INTEGRAL_GAIN * error * DT
        wanted_pitch: float = self._integral + wanted_path + _PATH_GAIN * error
        return wanted_pitch


class PidAttitudeLoop(AttitudeLoop):
    """The rate loop, within the surfaces' travel."""

    def __init__(self, airframe: Airframe | None = None) -> None:
        super().__init__(airframe)
        self.reset()

    def reset(self) -> None:
        super().reset()
        self._rate_loop = RateLoop(self._command_limits)

    def _command(self, reading: Vector, reference: Reference, pitch: float) -> Triple:
        return self._rate_loop.command(self._held_reading, reference, pitch)


class RateLoop:
    """Turns attitude errors into wanted body rates by the kinematics, and tracks those by PI.

    The deflections' integral part stays within `travel`. `gain` scales the rate loops' bandwidth,
    and its root that of the loops around them.
    """

    def __init__(self, travel: Sequence[float]) -> None:
        self.travel, self.gain = travel, 1.0
        self._last_angles: tuple[float, float] | None = None
        self._integrals = (0.0, 0.0, 0.0)

    def command(self, reading: list[float], reference: Reference, wanted_pitch: float) -> Triple:
        """The deflections. Call it once a step."""
        p, q, r, airspeed, alpha, beta, roll, pitch, _, _, _, _ = reading
        wanted_roll, wanted_beta = angles = reference.roll, reference.sideslip
        last_roll, last_beta = self._last_angles or angles
        self._last_angles = angles
        gain = self.gain
        outer = sqrt(gain)
        pitch_rate = outer * _PITCH_GAIN * (wanted_pitch - pitch)
        roll_rate = outer * _ROLL_GAIN * (wanted_roll - roll) + (wanted_roll - last_roll) / DT
        sideslip_rate = outer * _SIDESLIP_GAIN * (wanted_beta - beta) + (wanted_beta - last_beta) / DT

        sin_roll, cos_roll, cos_alpha = sin(roll), cos(roll), cos(alpha)
        turn = GRAVITY / (airspeed if airspeed > _LEAST_AIRSPEED else _LEAST_AIRSPEED) * sin_roll * cos(pitch)
        wanted_q = (pitch_rate + r * sin_roll) / (cos_roll if cos_roll > _LEAST_COSINE else _LEAST_COSINE)
        wanted_p = roll_rate - tan(pitch) * (q * sin_roll + r * cos_roll)
        wanted_r = p * sin(alpha) + turn - sideslip_rate
        wanted_r /= cos_alpha if cos_alpha > _LEAST_COSINE else _LEAST_COSINE
        q_error, p_error, r_error = (wanted_q - q) * gain, (wanted_p - p) * gain, (wanted_r - r) * gain

        elevator, aileron, rudder = self._integrals
        self._integrals = elevator, aileron, rudder = within_travel(
            elevator - outer * _Q_INTEGRAL_GAIN * DT * q_error,
            aileron - outer * _P_INTEGRAL_GAIN * DT * p_error,
            rudder - outer * _R_INTEGRAL_GAIN * DT * r_error,
            self.travel,
        )
        return elevator - _Q_GAIN * q_error, aileron - _P_GAIN * p_error, rudder - _R_GAIN * r_error
