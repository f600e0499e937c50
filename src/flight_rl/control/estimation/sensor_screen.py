"""Keeps spikes and stale gyros away from the hybrid's attitude loop."""

import math

import numpy as np

from flight_rl.control.interface import DT, HEADING, PITCH, ROLL, STATES, Vector
from flight_rl.kernels import kernel

# The most that each state can change in a step, with a wide margin: rad/s, m/s, rad and m.
_LARGEST_CHANGES = np.array([0.5, 0.3, 0.3, 10.0, 0.1, 0.1, 0.1, 0.1, np.inf, 50.0, np.inf, np.inf])
_LONGEST_SPIKE = 3
_LARGEST_DISAGREEMENT = 0.1  # rad/s from the last rate; beyond it, the attitude is what is wrong


class SensorScreen:
    """Holds a reading through an impossible jump of up to three steps, and stands in for a stale gyro.

    A rate that repeats to the last bit is taken from the attitude's change instead. In truly steady flight
    the two agree.
    """

    def __init__(self) -> None:
        self._kept = np.full((3, len(STATES)), np.nan)
        self._passed: Vector = self._kept[1]

    def __call__(self, reading: Vector) -> Vector:
        """The reading to fly on, in an array that the next call overwrites."""
        _screen(self._kept, reading)
        return self._passed


@kernel
def _body_rates(reading: Vector, last: Vector) -> tuple[float, float, float]:
    roll_rate, pitch_rate = (reading[ROLL] - last[ROLL]) / DT, (reading[PITCH] - last[PITCH]) / DT
    heading_rate = ((reading[HEADING] - last[HEADING] + math.pi) % math.tau - math.pi) / DT
    sine, cosine = math.sin(reading[ROLL]), math.cos(reading[ROLL])
    turning = heading_rate * math.cos(reading[PITCH])
    return (
        roll_rate - heading_rate * math.sin(reading[PITCH]),
        pitch_rate * cosine + turning * sine,
        turning * cosine - pitch_rate * sine,
    )


@kernel
def _screen(kept: Vector, reading: Vector) -> None:
    """`kept` holds the last reading as it came and as it was passed on, and how long each value was held."""
    came, passed, held, result = kept[0], kept[1], kept[2], reading.copy()
    for gyro in range(3):
        if reading[gyro] == came[gyro]:
            rate = _body_rates(reading, came)[gyro]
            result[gyro] = rate if abs(rate - passed[gyro]) < _LARGEST_DISAGREEMENT else passed[gyro]
    for i in range(len(reading)):
        is_spike = abs(result[i] - passed[i]) > _LARGEST_CHANGES[i] and held[i] < _LONGEST_SPIKE
        result[i], held[i] = (passed[i], held[i] + 1.0) if is_spike else (result[i], 0.0)
        came[i], passed[i] = reading[i], result[i]
