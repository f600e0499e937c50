"""The PID with the hybrid's fault identification: the rival that a learning controller has to beat."""

import numpy as np

from flight_rl.airframe import Airframe
from flight_rl.control.baselines.pid import PidAttitudeLoop
from flight_rl.control.interface import (
    COMMAND_HIGH,
    COMMAND_LOW,
    MODEL_STATES,
    SURFACES,
    LearnerStatus,
    Reference,
    Vector,
)
from flight_rl.control.signals import pressure_ratio
from flight_rl.control.tolerance.allocation import Allocator
from flight_rl.control.weights import Arrays, take


class AdaptivePidAttitudeLoop(PidAttitudeLoop):
    """Divides the PID's command by the dynamic pressure and by each surface's identified effectiveness."""

    def __init__(self, learned: Arrays, airframe: Airframe | None = None) -> None:
        self._model = take(learned, "model", len(MODEL_STATES) + len(SURFACES), len(MODEL_STATES))
        super().__init__(airframe)

    def reset(self) -> None:
        super().reset()
        self._allocator = Allocator(self._model)
        self.learning = True
        self._reversions = 0

    def revert(self) -> None:
        self._allocator = Allocator(self._model)
        self._reversions += 1

    def status(self) -> LearnerStatus:
        return self._allocator.status(0.0, self.learning, self._reversions)

    def _command(self, reading: Vector, reference: Reference, pitch: float) -> Vector:
        self._allocator.identify(reading, self._last_command, self.learning)
        if not self._allocator.is_sound():
            self.revert()
        pressure = pressure_ratio(reading)
        gains = pressure * self._allocator.surfaces["divisor"]
        ends = gains * COMMAND_LOW, gains * COMMAND_HIGH
        errors = self._rate_errors(reading, reference, pitch)
        command = self._track_rates(errors, np.minimum(*ends), np.maximum(*ends)) / pressure
        # A rate limit ahead of the servo's own would only add lag, which this fixed gain set does not bear.
        self._allocator.allocate(command, self._last_command, pace=False)
        return command
