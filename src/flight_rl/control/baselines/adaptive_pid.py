"""The PID with the hybrid's estimator and allocator: the rival that a learning controller has to beat."""

import numpy as np

from flight_rl.airframe import Airframe
from flight_rl.control.baselines.pid import PidAltitudeLoop, RateLoop
from flight_rl.control.estimation.estimates import LEAD, PRESSURE
from flight_rl.control.estimation.in_flight import (
    EstimatingAltitudeLoop,
    EstimatingAttitudeLoop,
    SharedEstimator,
)
from flight_rl.control.interface import STATES, LearnerStatus, Reference, Vector
from flight_rl.control.tolerance.allocation import Allocator
from flight_rl.control.tolerance.status import healthy_model, learner_status

_HALVING_LEAD = 0.03  # s of the estimate's lead, at which the gains are halved


def build_adaptive_pid(
    airframe: Airframe | None = None,
) -> tuple["AdaptivePidAltitudeLoop", "AdaptivePidAttitudeLoop"]:
    """Both loops, on one estimator."""
    estimator = SharedEstimator(airframe)
    return AdaptivePidAltitudeLoop(estimator), AdaptivePidAttitudeLoop(estimator)


class AdaptivePidAltitudeLoop(EstimatingAltitudeLoop):
    """The PID's altitude loop, on the estimate."""

    def __init__(self, estimator: SharedEstimator) -> None:
        super().__init__(estimator.airframe, estimator)
        self.reset()

    def reset(self) -> None:
        super().reset()
        self._pid = PidAltitudeLoop(self.airframe)

    def _pitch(self, reading: Vector, reference: Reference, last_command: Vector) -> float:
        return self._pid.step(reading[: len(STATES)], reference, last_command).pitch or 0.0


class AdaptivePidAttitudeLoop(EstimatingAttitudeLoop):
    """Divides the PID's command by the dynamic pressure and by each surface's identified effectiveness.

    Its gains fall with the identified delay.
    """

    def __init__(self, estimator: SharedEstimator) -> None:
        super().__init__(estimator.airframe, estimator)
        self.estimator, self._model = estimator, healthy_model(self.airframe)
        self._travel = np.array((self.airframe.command_low, self.airframe.command_high))
        self.reset()

    def reset(self) -> None:
        super().reset()
        # A rate limit ahead of the servo's own would only add lag, which these gains do not bear.
        self._rate_loop, self._allocator = (
            RateLoop(self._command_limits),
            Allocator(self.estimator, paces=False),
        )
        self.learning = True
        self._reversions = 0

    def revert(self) -> None:
        if not self.learning:
            self._allocator = Allocator(self.estimator, paces=False)
        self._reversions += 1

    def status(self) -> LearnerStatus:
        beliefs = self._allocator.surfaces["belief"]
        return learner_status(self.estimator, self._model, beliefs, 0.0, self.learning, self._reversions)

    def _command(self, reading: Vector, reference: Reference, pitch: float) -> Vector:
        pressure: float = reading.item(PRESSURE)
        ends = pressure * self._allocator.surfaces["divisor"] * self._travel
        self._rate_loop.travel = np.sort(ends, axis=0).ravel().tolist()
        self._rate_loop.gain = 1.0 / (1.0 + max(reading[LEAD : LEAD + 3].tolist()) / _HALVING_LEAD)
        command: Vector = (
            np.array(self._rate_loop.command(reading[: len(STATES)].tolist(), reference, pitch)) / pressure
        )
        self._allocator.allocate(command, self._last_command, pressure, self.learning)
        return command
