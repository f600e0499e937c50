"""The two loops as frozen SAC policies."""

import math

import numpy as np

from flight_rl.control.interface import DT, AltitudeLoop, AttitudeLoop, Reference, Vector
from flight_rl.control.sac.policy import Actor
from flight_rl.control.sac.wiring.base import AttitudeWiring, Wiring, reference_row
from flight_rl.control.weights import Arrays

_FILTER_BANDWIDTH = 2 * math.pi * math.radians(40.0)  # the paper's "40 deg" is 0.698 Hz
_FILTER_GAIN = _FILTER_BANDWIDTH * DT / (1 + _FILTER_BANDWIDTH * DT)


class LowPassFilter:
    """The paper's first-order filter against sensor noise; passes readings unchanged unless `enabled`."""

    def __init__(self, enabled: bool) -> None:
        self._enabled = enabled
        self._output: Vector | None = None

    def __call__(self, reading: Vector) -> Vector:
        if self._enabled and self._output is not None:
            reading = self._output + _FILTER_GAIN * (reading - self._output)
        self._output = reading
        return reading


class SacAltitudeLoop(AltitudeLoop):
    """SAC's altitude policy, averaged with its mirror image so that it has no bias where up mirrors down."""

    def __init__(self, wiring: Wiring, arrays: Arrays, low_pass_filter: bool = False) -> None:
        self.airframe = wiring.airframe
        self._wiring, self._low_pass_filter = wiring, low_pass_filter
        self._actor = Actor(arrays, wiring.observation_size, wiring.action_size)
        self._mirrors = np.array(wiring.observation_mirror, float), np.array(wiring.action_mirror, float)
        self.reset()

    def reset(self) -> None:
        super().reset()
        self._wiring.reset()
        self._filter = LowPassFilter(self._low_pass_filter)

    def _pitch(self, reading: Vector, reference: Reference, last_command: Vector) -> float:
        observations = self._wiring.observe(self._filter(reading)[None], reference_row(reference))
        return self._wiring.act(self._actor.act_symmetrically(observations, *self._mirrors)).item()


class SacAttitudeLoop(AttitudeLoop):
    """SAC's attitude policy."""

    def __init__(self, wiring: AttitudeWiring, arrays: Arrays) -> None:
        self.airframe = wiring.airframe
        self._wiring = wiring
        self._actor = Actor(arrays, wiring.observation_size, wiring.action_size)
        self.reset()

    def reset(self) -> None:
        super().reset()
        self._wiring.reset()

    def _command(self, reading: Vector, reference: Reference, pitch: float) -> Vector:
        observations = self._wiring.observe(reading[None], reference_row(reference))
        command: Vector = self._wiring.act(self._actor.act(observations))[0]
        return command
