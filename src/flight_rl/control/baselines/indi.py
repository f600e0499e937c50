"""`indi`: incremental nonlinear dynamic inversion, set up from an airframe and one set of gains."""

import json

import numpy as np

from flight_rl.airframe import Airframe
from flight_rl.control.baselines.indi_law import (
    GAINS,
    altitude_law,
    attitude_law,
    new_altitude_laws,
    new_attitude_laws,
)
from flight_rl.control.interface import AltitudeLoop, AttitudeLoop, R, Reference, Vector
from flight_rl.control.signals import Record
from flight_rl.control.speed import SpeedLoop
from flight_rl.files import CONFIG

GAINS_FILE = CONFIG / "controllers" / "indi.json"
YAW_GAINS = ("angle_gain", "rate_gain")
"""Those whose yaw entries depend on the yaw damper, which acts without the sensors' delay."""


def damper_damping(airframe: Airframe) -> float:
    """What the yaw damper adds to the damping of the yaw rate, in 1/s."""
    return -airframe.yaw_damper_gain * airframe.input_matrix[R][-1]


def tuned_gains(airframe: Airframe) -> Record:
    """The shipped gains, as an array of one element. Those in yaw lie between two tunings, by the damper."""
    stored = json.loads(GAINS_FILE.read_bytes())
    gains = np.array([tuple(stored["gains"][name] for name in GAINS.names or ())], GAINS)
    for name in YAW_GAINS:
        ends = stored["without_damper"][name], gains[name][0, R]
        gains[name][0, R] = np.interp(damper_damping(airframe), (0.0, stored["damper_damping"]), ends)
    return gains


class IndiAltitudeLoop(AltitudeLoop):
    """Turns the altitude error into a flight-path angle, and that into an increment of pitch."""

    def __init__(self, airframe: Airframe | None = None, gains: Record = None) -> None:
        super().__init__(airframe)
        self._gains = tuned_gains(self.airframe) if gains is None else gains
        self.reset()

    def reset(self) -> None:
        super().reset()
        self._law = new_altitude_laws(self.airframe, self._gains)

    def _pitch(self, reading: Vector, reference: Reference, last_command: Vector) -> float:
        return altitude_law(self._law, 0, reading, float(reference.altitude), float(reference.roll))


class IndiAttitudeLoop(AttitudeLoop):
    """Turns attitude errors into angular accelerations, and those into increments of deflection."""

    def __init__(self, airframe: Airframe | None = None, gains: Record = None) -> None:
        super().__init__(airframe)
        self._gains = tuned_gains(self.airframe) if gains is None else gains
        self.reset()

    def reset(self) -> None:
        super().reset()
        self._law = new_attitude_laws(self.airframe, self._gains)
        self._deflections: Vector = self._law["command"][0]
        self._speed_loop = SpeedLoop(self.airframe)

    def _command(self, reading: Vector, reference: Reference, pitch: float) -> Vector:
        attitude_law(self._law, 0, reading, float(reference.roll), float(pitch), float(reference.sideslip))
        wanted = reference.airspeed
        self.throttle = None if wanted is None else self._speed_loop.throttle(reading, wanted)
        return self._deflections
