"""The outer loop's wiring in `sac` and `hybrid`. It too shows the policy nothing of the trim."""

import math

import numpy as np

from flight_rl.control.interface import ALPHA, ALTITUDE, BETA, PITCH, ROLL, Vector
from flight_rl.control.sac.wiring.base import REFERENCE_ALTITUDE, Wiring
from flight_rl.control.signals import (
    DEG,
    Record,
    airspeed_of,
    blend,
    clip,
    euler_rates,
    govern,
    pressure_ratio,
    recent_change,
)
from flight_rl.kernels import kernel

_SIZE = 10
_ALTITUDE_SCALE = 2.0
_CLIMB_SCALE = 1.5
_PITCH_STEP = 3 * DEG
_LARGEST_ALPHA = 10 * DEG
_PITCH_RATE_LAG = 0.12
_ACTION_LAG = 0.3

_SLOW_PITCH, _FAST_PITCH, _LOAD, _ACTION = range(4)
_MEMORY = np.dtype(
    [
        ("started", "f8"),
        ("pitch", "f8"),
        ("alpha", "f8"),
        ("reference", "f8", 2),
        ("altitude", "f8", 3),
        ("trails", "f8", 4),
    ]
)


class TunedAltitudeWiring(Wiring):
    """Steers the altitude by steps from the present pitch.

    It observes asinh of the errors of altitude and climb rate; the recent change of pitch, over two time
    scales, and of the turn's load factor, with its rate; its own recent action; and airspeed, dynamic
    pressure and load factor.

    An action is a step of up to 3 deg from the present pitch, cut short as alpha nears the stall. The reward
    counts asinh of the altitude error, asinh of how far that error is from closing in 1.25 s, and the action
    squared.
    """

    family = "tuned"
    observation_size = _SIZE
    action_size = 1
    observation_mirror = (-1,) * 7 + (1,) * 3
    action_mirror = (-1,)
    memory_type = _MEMORY

    def observe(self, readings: Vector, references: Vector) -> Vector:
        return _observe(self.memory, readings, references)

    def act(self, actions: Vector) -> Vector:
        return _step_pitch(self.memory, actions)

    def reward(self, observations: Vector, actions: Vector) -> Vector:
        error = _ALTITUDE_SCALE * np.sinh(observations[..., 0])
        closing = 0.8 * error + _CLIMB_SCALE * np.sinh(observations[..., 1])
        cost = np.arcsinh(2.0 * np.abs(error)) + 0.3 * np.arcsinh(np.abs(closing))
        reward: Vector = -cost / 4 - 0.1 * actions[..., 0] ** 2
        return reward


@kernel
def _climb_through_air(reading: Vector) -> float:
    alpha, beta, roll, pitch = reading[ALPHA], reading[BETA], reading[ROLL], reading[PITCH]
    forward = math.cos(alpha) * math.cos(beta)
    down = math.sin(beta) * math.sin(roll) + math.sin(alpha) * math.cos(beta) * math.cos(roll)
    return airspeed_of(reading) * (forward * math.sin(pitch) - down * math.cos(pitch))


@kernel
def _observe(memory: Record, readings: Vector, references: Vector) -> Vector:
    observations = np.empty((len(readings), _SIZE))
    for row in range(len(readings)):
        kept, reading, seen = memory[row], readings[row], observations[row]
        trails, wanted = kept["trails"], references[row, REFERENCE_ALTITUDE]
        airspeed, pressure, pitch = airspeed_of(reading), pressure_ratio(reading), clip(reading[PITCH], 2.0)
        load = 1.0 / max(math.cos(reading[ROLL]), 0.4)
        if not kept["started"]:
            kept["started"] = 1.0
            trails[_SLOW_PITCH], trails[_FAST_PITCH], trails[_LOAD] = pitch, pitch, load
            kept["reference"][0] = wanted
            kept["reference"][1] = kept["altitude"][0] = reading[ALTITUDE]
        kept["pitch"], kept["alpha"] = pitch, reading[ALPHA]
        altitude, climb = blend(kept["altitude"], reading[ALTITUDE], _climb_through_air(reading), 1.0, 20.0)
        error, wanted_climb = govern(kept["reference"], wanted, altitude, 40.0, 0.1 * airspeed, 2.0, 25.0)
        path_lag = airspeed / (117.0 * pressure)  # the flight path follows the pitch about this much later
        pitch_rate = recent_change(trails, _FAST_PITCH, pitch, _PITCH_RATE_LAG) / _PITCH_RATE_LAG
        load_rate = load**2 * math.sin(reading[ROLL]) * euler_rates(reading)[1]

        seen[0] = math.asinh(error / _ALTITUDE_SCALE)
        seen[1] = math.asinh(clip(wanted_climb - climb, 30.0) / _CLIMB_SCALE)
        seen[2] = clip(recent_change(trails, _SLOW_PITCH, pitch, path_lag) * pressure / (2 * DEG), 5.0)
        seen[3] = clip(pitch_rate / (5 * DEG), 5.0)
        seen[4] = recent_change(trails, _LOAD, load, path_lag) / 0.15
        seen[5] = clip(load_rate / 0.3, 4.0)
        seen[6] = 2.0 * trails[_ACTION]
        seen[7] = 2.0 * math.log(airspeed / 105.0)
        seen[8] = math.log(pressure / 1.3)
        seen[9] = (load - 1.0) / 0.3
    return observations


@kernel
def _step_pitch(memory: Record, actions: Vector) -> Vector:
    pitches = np.empty(len(actions))
    for row in range(len(actions)):
        kept = memory[row]
        recent_change(kept["trails"], _ACTION, actions[row, 0], _ACTION_LAG)
        pitches[row] = kept["pitch"] + min(
            _PITCH_STEP * actions[row, 0], 0.8 * (_LARGEST_ALPHA - kept["alpha"])
        )
    return pitches
