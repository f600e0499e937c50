"""The two loops as frozen SAC policies."""

import math

from flight_rl.control.estimation.in_flight import (
    EstimatingAltitudeLoop,
    EstimatingAttitudeLoop,
    SharedEstimator,
)
from flight_rl.control.interface import DT, PITCH_REFERENCE_LIMIT, Reference, Vector, within
from flight_rl.control.sac.policy import Actor
from flight_rl.control.sac.wiring.base import AttitudeWiring, Wiring, reference_row
from flight_rl.control.tolerance.climb_limit import ClimbLimit
from flight_rl.control.weights import Arrays

_FILTER_BANDWIDTH = 2 * math.pi * math.radians(40.0)  # the paper's "40 deg" is 0.698 Hz
_FILTER_GAIN = _FILTER_BANDWIDTH * DT / (1 + _FILTER_BANDWIDTH * DT)


class LowPassFilter:
    """The paper's first-order filter against sensor noise; passes readings unchanged unless `enabled`."""

    def __init__(self, enabled: bool) -> None:
        self._enabled = enabled
        self._output: Vector | None = None

    def __call__(self, reading: Vector) -> Vector:
        if not self._enabled:
            return reading
        last = self._output
        self._output = reading.copy() if last is None else last + _FILTER_GAIN * (reading - last)
        return self._output


def estimator_for(wiring: Wiring, shared: SharedEstimator | None = None) -> SharedEstimator | None:
    """The estimator that a wiring observes through, if it does: the other loop's, or a new one."""
    return (shared or SharedEstimator(wiring.airframe)) if wiring.estimated else None


class SacAltitudeLoop(EstimatingAltitudeLoop):
    """SAC's altitude policy, averaged with its mirror image so that it has no bias where up mirrors down.

    `pitch_lag`, in s, undoes the lead of an attitude loop that extrapolates the pitch reference.
    """

    def __init__(
        self,
        wiring: Wiring,
        arrays: Arrays,
        low_pass_filter: bool = False,
        estimator: SharedEstimator | None = None,
        pitch_lag: float = 0.0,
    ) -> None:
        super().__init__(wiring.airframe, estimator_for(wiring, estimator))
        self._wiring, self._low_pass_filter, self._pitch_lag = wiring, low_pass_filter, pitch_lag
        mirrors = wiring.observation_mirror, wiring.action_mirror
        self._actor = Actor(arrays, wiring.observation_size, wiring.action_size, mirrors)
        self.reset()

    def reset(self) -> None:
        super().reset()
        self._wiring.reset()
        self._filter = LowPassFilter(self._low_pass_filter)
        self._last_pitch: float | None = None
        self._climb_limit = ClimbLimit(self.airframe) if self._wiring.estimated else None

    def _pitch(self, reading: Vector, reference: Reference, last_command: Vector) -> float:
        references = reference_row(reference)
        if self._climb_limit is not None:
            self._climb_limit.limit(reading, references, reference.airspeed)
        observations = self._wiring.observe(self._filter(reading)[None], references)
        pitch: float = self._wiring.act(self._actor.act(observations)).item()
        if self._pitch_lag and self._last_pitch is not None:
            pitch += self._pitch_lag / (self._pitch_lag + DT) * (self._last_pitch - pitch)
        self._last_pitch = within(pitch, PITCH_REFERENCE_LIMIT)
        return pitch


class SacAttitudeLoop(EstimatingAttitudeLoop):
    """SAC's attitude policy."""

    def __init__(
        self, wiring: AttitudeWiring, arrays: Arrays, estimator: SharedEstimator | None = None
    ) -> None:
        super().__init__(wiring.airframe, estimator_for(wiring, estimator))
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
