"""The speed loop: the throttle that holds an airspeed."""

import math

from flight_rl.airframe import Airframe
from flight_rl.control.aircraft_model import acceleration_per_throttle
from flight_rl.control.interface import AIRSPEED, ALPHA, DT, GRAVITY, PITCH, ROLL, Vector

_SPEED_GAIN = 0.35  # 1/s
_INTEGRAL_GAIN = 0.05  # 1/s^2
_FASTEST_REFERENCE = 10.0  # m/s^2; an airspeed that changes faster has jumped


class SpeedLoop:
    """Asks of the engines the acceleration  d(wanted)/dt + g sin(flight path) + k e + k_i integral of e."""

    def __init__(self, airframe: Airframe) -> None:
        self._engines = len(airframe.thrust_matrix)
        self._acceleration = acceleration_per_throttle(airframe)
        self._integral = airframe.trim_throttle
        self._last_airspeed: float | None = None

    def throttle(self, reading: Vector, airspeed: float) -> tuple[float, ...]:
        """Each engine's throttle for a finite reading and the wanted airspeed in m/s. Call it once a step."""
        last, self._last_airspeed = self._last_airspeed, airspeed
        rate = 0.0 if last is None else (airspeed - last) / DT
        error = airspeed - reading.item(AIRSPEED)
        path = reading.item(PITCH) - reading.item(ALPHA) * math.cos(reading.item(ROLL))
        wanted = (rate if abs(rate) < _FASTEST_REFERENCE else 0.0) + GRAVITY * math.sin(path)
        free = self._integral + (wanted + _SPEED_GAIN * error) / self._acceleration
        throttle = min(max(free, 0.0), 1.0)
        if (free - throttle) * error <= 0.0:
            self._integral += _INTEGRAL_GAIN * error * DT / self._acceleration
        return (throttle,) * self._engines
