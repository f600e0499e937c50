"""A flight as arrays of bounded size, for figures."""

from statistics import fmean

import numpy as np

from flight_rl.control.interface import DT, GRAVITY, STATES, SURFACES, Reference
from flight_rl.flight.loop import Sample
from flight_rl.plants.interface import DEFLECTIONS, SPECIFIC_FORCE

_ROW = np.dtype(
    [
        ("time", "f8"),
        ("state", "f8", len(STATES)),
        ("reading", "f8", len(STATES)),
        ("reference", "f8", len(Reference._fields)),  # in its order; NaN where it has None
        ("command", "f8", len(SURFACES)),
        ("surfaces", "f8", len(SURFACES)),
        ("effectiveness", "f8", len(SURFACES)),
        ("identified", "f8", len(SURFACES)),  # the learner's estimate of it; NaN without a learner
        ("deflections", "f8", len(SURFACES)),  # the true ones, after the servos
        ("load_factor", "f8"),
        ("throttle", "f8"),  # the engines' mean; NaN under the auto-throttle
        ("blamed", "?", len(STATES)),
    ]
)


class Trace:
    """An observer that keeps a flight's samples, evenly thinned once there are more than `capacity`."""

    def __init__(self, capacity: int = 16_384) -> None:
        self._rows = np.empty(capacity + capacity % 2, _ROW)
        self._count = 0
        self._seen = 0
        self._stride = 1
        self._identified = np.full(len(SURFACES), np.nan)

    def __call__(self, sample: Sample) -> None:
        if sample.learner is not None:
            self._identified = sample.learner.effectiveness
        self._seen += 1
        if (self._seen - 1) % self._stride:
            return
        if self._count == len(self._rows):
            self._count //= 2
            self._stride *= 2
            self._rows[: self._count] = self._rows[::2].copy()
        actuation, motion = sample.actuation, sample.motion
        self._rows[self._count] = (
            sample.step * DT,
            sample.state,
            sample.reading,
            sample.reference,
            actuation.command,
            actuation.surfaces,
            actuation.effectiveness,
            self._identified,
            np.nan if motion is None else motion[DEFLECTIONS],
            np.nan if motion is None else -motion[SPECIFIC_FORCE][2] / GRAVITY,
            fmean(actuation.throttle) if actuation.throttle else np.nan,
            sample.sensor_health or False,
        )
        self._count += 1

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, column: str) -> np.ndarray:
        """One of the columns named at the top of this module, with a row a sample."""
        return self._rows[column][: self._count]
