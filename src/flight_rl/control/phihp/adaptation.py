"""Updating the attitude model in flight: an offset on each derivative, and each surface's effectiveness.

Each of p, q, r, alpha and beta has an extended Kalman filter for

    x' = model(x, u) + offset,    offset' = drift,    u = effectiveness (slow + promptness (command - slow)),

where `slow` is the command through a lag. Promptness is 1 for an ideal servo and 0 for a slow one; without it
a slow servo would pass for a weak surface. A new effectiveness applies to the surface's moves from then on,
and the offset takes up the rest, so only a moving surface changes the estimate.
"""

import math

import numpy as np
from numpy.typing import NDArray

from flight_rl.control.interface import DT, Vector
from flight_rl.kernels import kernel

CHANNELS = 5
VALUE, OFFSET, DRIFT, EFFECTIVENESS, PROMPTNESS = range(5)
CHANNEL_OF_SURFACE = SURFACE_OF_CHANNEL = (1, 0, 2)  # elevator and q, aileron and p, rudder and r

SERVO_LAG = 0.1  # s
DRIFT_TIME = 0.5  # s
SURPRISE_TIME = 1.0  # s
MEASUREMENT_VARIANCE = 1e-6
# Variances that grow in one step, for a body rate and for an angle of the flow.
OFFSET_VARIANCE = (4e-6, 1e-8)
DRIFT_VARIANCE = (1e-3, 0.0)
EFFECTIVENESS_VARIANCE = 1e-3
PROMPTNESS_VARIANCE = 1e-6
LARGEST_EFFECTIVENESS = 1.5
LARGEST_VALUE = 3.0  # rad/s, or rad


class Adaptation:
    """The five filters. `estimates` has a row a channel, with the columns named above."""

    def __init__(self) -> None:
        self.estimates = np.zeros((CHANNELS, 5))
        self.estimates[:, EFFECTIVENESS:] = 1.0
        self.innovation = 0.0
        self._covariances = np.tile(np.diag([1.0, 0.1, 0.0, 0.01, 0.2]), (CHANNELS, 1, 1))
        self._surprises = np.ones(CHANNELS)
        self._servos = np.zeros((2, 3))
        self._last_measured = np.full(CHANNELS, np.nan)

    @property
    def effectiveness(self) -> Vector:
        """Of elevator, aileron and rudder; 1 is as trained."""
        return self.estimates[:, EFFECTIVENESS].take(CHANNEL_OF_SURFACE)

    def correct(self, measured: Vector, sensitivity: Vector, learning: bool) -> Vector:
        """Take in a measurement of the five. `sensitivity` is the model's, to the three deflections.

        A value that repeats exactly comes from a sensor that is frozen or absent. It teaches nothing, and
        the measurement is returned with the prediction in its place.
        """
        stale, self._last_measured = measured == self._last_measured, measured.copy()
        self.innovation = _correct(
            self.estimates,
            self._covariances,
            self._surprises,
            self._servos,
            measured,
            stale,
            sensitivity,
            learning,
        )
        return np.where(stale, self.estimates[:, VALUE], measured)

    def predict(self, derivatives: Vector, sensitivity: Vector, command: Vector) -> None:
        """Go one step on. `derivatives` are the model's at effectiveness x command."""
        _predict(
            self.estimates,
            self._covariances,
            self._surprises,
            self._servos,
            derivatives,
            sensitivity,
            command,
        )

    def revert(self, sensitivity: Vector) -> None:
        """Return to the trained effectiveness, without a jump in the predicted derivatives."""
        self.estimates[:, OFFSET] += sensitivity @ ((self.effectiveness - 1.0) * self._servos[0])
        self.estimates[:, EFFECTIVENESS] = 1.0


@kernel(error_model="numpy")
def _correct(
    estimates: Vector,
    covariances: Vector,
    surprises: Vector,
    servos: Vector,
    measured: Vector,
    stale: NDArray[np.bool_],
    sensitivity: Vector,
    learning: bool,
) -> float:
    """`servos` holds the last command, then `slow`. `surprises` are mean squares of scaled innovations."""
    squared = 0.0
    for channel in range(CHANNELS):
        estimate, covariance = estimates[channel], covariances[channel]
        if not learning:
            covariance[EFFECTIVENESS:], covariance[:, EFFECTIVENESS:] = 0.0, 0.0
        if stale[channel]:
            continue
        innovation = measured[channel] - estimate[VALUE]
        squared += innovation**2
        variance = covariance[VALUE, VALUE] + MEASUREMENT_VARIANCE
        surprises[channel] += DT / SURPRISE_TIME * (min(innovation**2 / variance, 1e4) - surprises[channel])
        spread, before = covariance[VALUE].copy(), estimate[EFFECTIVENESS]
        for i in range(5):
            estimate[i] += spread[i] * innovation / variance
            for j in range(5):
                covariance[i, j] -= spread[i] * spread[j] / variance
        estimate[EFFECTIVENESS] = min(
            max(estimate[EFFECTIVENESS], -LARGEST_EFFECTIVENESS), LARGEST_EFFECTIVENESS
        )
        estimate[PROMPTNESS] = min(max(estimate[PROMPTNESS], -0.3), 1.0)
        if channel < 3:
            surface = SURFACE_OF_CHANNEL[channel]
            for other in range(CHANNELS):
                change = (estimate[EFFECTIVENESS] - before) * servos[0, surface]
                estimates[other, OFFSET] -= sensitivity[other, surface] * change
    return math.sqrt(squared)


@kernel(error_model="numpy")
def _predict(
    estimates: Vector,
    covariances: Vector,
    surprises: Vector,
    servos: Vector,
    derivatives: Vector,
    sensitivity: Vector,
    command: Vector,
) -> None:
    move = command - servos[0]
    servos[0] = command
    slow_move = DT / (SERVO_LAG + DT) * (command - servos[1])
    servos[1] += slow_move
    behind = command - servos[1]
    for channel in range(CHANNELS):
        estimate, covariance = estimates[channel], covariances[channel]
        derivative = derivatives[channel] + estimate[OFFSET]
        for surface in range(3):
            own = estimates[CHANNEL_OF_SURFACE[surface]]
            derivative -= (
                sensitivity[channel, surface] * own[EFFECTIVENESS] * (1 - own[PROMPTNESS]) * behind[surface]
            )
        estimate[VALUE] = min(max(estimate[VALUE] + DT * derivative, -LARGEST_VALUE), LARGEST_VALUE)
        estimate[OFFSET] += DT * estimate[DRIFT]
        estimate[DRIFT] *= 1 - DT / DRIFT_TIME

        transition = np.eye(5)
        transition[VALUE, OFFSET] = transition[OFFSET, DRIFT] = DT
        transition[DRIFT, DRIFT] -= DT / DRIFT_TIME
        if channel < 3:
            surface = SURFACE_OF_CHANNEL[channel]
            power = sensitivity[channel, surface]
            transition[OFFSET, EFFECTIVENESS] = power * move[surface]
            lagging = (1 - estimate[PROMPTNESS]) * behind[surface]
            transition[VALUE, EFFECTIVENESS] = DT * power * (move[surface] - lagging)
            transition[VALUE, PROMPTNESS] = DT * power * estimate[EFFECTIVENESS] * behind[surface]
        _transform(covariance, transition)
        kind = 0 if channel < 3 else 1
        # In turbulence, or after a jump, the offset takes the blame rather than the effectiveness.
        roughness = max(surprises[channel], 1.0) ** 2 if channel < 3 else 1.0
        covariance[OFFSET, OFFSET] += OFFSET_VARIANCE[kind] * roughness
        covariance[DRIFT, DRIFT] += DRIFT_VARIANCE[kind]
        if covariance[EFFECTIVENESS, EFFECTIVENESS] < 0.1:
            covariance[EFFECTIVENESS, EFFECTIVENESS] += EFFECTIVENESS_VARIANCE * (
                estimate[EFFECTIVENESS] ** 2 + 0.02
            )
        if covariance[PROMPTNESS, PROMPTNESS] < 0.2:
            covariance[PROMPTNESS, PROMPTNESS] += PROMPTNESS_VARIANCE


@kernel
def _transform(covariance: Vector, transition: Vector) -> None:
    """P <- F P F', kept exactly symmetric."""
    product = np.zeros((5, 5))
    for i in range(5):
        for j in range(5):
            for k in range(5):
                product[i, j] += transition[i, k] * covariance[k, j]
    for i in range(5):
        for j in range(i + 1):
            total = 0.0
            for k in range(5):
                total += product[i, k] * transition[j, k]
            covariance[i, j] = covariance[j, i] = total
