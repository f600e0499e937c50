"""Late, slow, coarse and noisy sensors, for one aircraft or a batch that differ from each other."""

import math

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flight_rl.control.interface import DT, STATES, Vector
from flight_rl.errors import InputError
from flight_rl.flight.sensor_suite import MAX_DELAY_S, Hardware
from flight_rl.kernels import kernel

_MEMORY = round(MAX_DELAY_S / DT) + 1  # steps
_LAG, _SAMPLES_PER_STEP, _RESOLUTION, _BIAS, _NOISE = range(len(Hardware._fields))
_ROUNDING = 1e-9  # samples; keeps 25 steps of 0.12 samples from falling just short of 3


class SensorBank:
    """The sensors of `count` aircraft. At each of its sampling instants, a sensor's reading becomes

        round((truth(t - delay) + bias + noise * draw) / resolution) * resolution,

    and it is held until the next. Delays are rounded to whole steps.
    """

    def __init__(self, count: int, channels: int = len(STATES)) -> None:
        self._parameters = np.zeros((count, channels, len(Hardware._fields)))
        self._parameters[..., _SAMPLES_PER_STEP] = 1.0
        self._history = np.zeros((count, _MEMORY, channels))
        self._held = np.zeros((count, channels))
        self._steps = np.zeros(count, np.int64)

    def reset(self, mask: ArrayLike | None, states: Vector, hardware: Hardware) -> None:
        """Restart the aircraft where `mask` is true, or all, as if they had been in `states` for ever.

        `states` and the arrays of `hardware` broadcast to (count, channels), whatever the mask.
        """
        rows = slice(None) if mask is None else np.asarray(mask, dtype=bool)
        delay, rate, *errors = (np.broadcast_to(values, self._held.shape)[rows] for values in hardware)
        if not np.all((delay >= 0) & (delay <= MAX_DELAY_S) & (rate > 0)):
            raise InputError(f"a sensor needs a delay from 0 to {MAX_DELAY_S:g} s, and a rate above 0")
        self._parameters[rows] = np.stack((np.round(delay / DT), np.minimum(rate * DT, 1.0), *errors), -1)
        self._history[rows] = np.broadcast_to(states, self._held.shape)[rows][:, None]
        self._steps[rows] = 0

    def step(self, states: Vector, draws: Vector) -> Vector:
        """The readings of this step's `states`. `draws` are standard normal; all are (count, channels)."""
        if not states.shape == draws.shape == self._held.shape:
            raise InputError(f"states and draws need the shape {self._held.shape}")
        _measure(self._parameters, self._history, self._steps, states, draws, self._held)
        return self._held.copy()


@kernel
def _measure(
    parameters: Vector, history: Vector, steps: NDArray[np.int64], states: Vector, draws: Vector, held: Vector
) -> None:
    for row in range(states.shape[0]):
        step = steps[row]
        steps[row] += 1
        now = step % _MEMORY
        for channel in range(states.shape[1]):
            history[row, now, channel] = states[row, channel]
            sensor = parameters[row, channel]
            samples = step * sensor[_SAMPLES_PER_STEP] + _ROUNDING
            if math.floor(samples) == math.floor(samples - sensor[_SAMPLES_PER_STEP]):
                continue
            value = history[row, now - int(sensor[_LAG]), channel]  # A negative index wraps round.
            value += sensor[_BIAS] + sensor[_NOISE] * draws[row, channel]
            if sensor[_RESOLUTION] > 0.0:
                value = np.rint(value / sensor[_RESOLUTION]) * sensor[_RESOLUTION]
            held[row, channel] = value
