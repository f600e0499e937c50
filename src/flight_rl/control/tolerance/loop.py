"""The hybrid attitude loop with fault identification and a safety monitor."""

import numpy as np

from flight_rl.control.estimation.sensor_screen import SensorScreen
from flight_rl.control.idhp.loop import IdhpAttitudeLoop
from flight_rl.control.interface import DT, LearnerStatus, Reference, Vector
from flight_rl.control.signals import Record
from flight_rl.control.tolerance.allocation import Allocator
from flight_rl.kernels import kernel

_CHECK_INTERVAL = 20
_LARGEST_WEIGHT_CHANGE = 0.6
_LARGEST_CRITIC_WEIGHT = 10.0
_RECOVERY_S = 120.0


class FaultTolerantAttitudeLoop(IdhpAttitudeLoop):
    """IDHP adapts the policy as if the surfaces were healthy, and the allocator makes them seem so.

    Sound adaptation stays near the frozen policy, whereas an oscillation pumps the adaptive layers away from
    it. When they get too far, or the critic does, the monitor returns to the frozen policy and restarts
    learning at a third of the rate, which then recovers over minutes. It keeps the identified effectiveness,
    since without that an inverted surface would be lost.
    """

    def reset(self) -> None:
        super().reset()
        self._allocator = Allocator(self._start["model"], self._settings.identify_servos)
        self._screen = SensorScreen()
        self._rate_share = 1.0

    def revert(self) -> None:
        super().revert()
        self._allocator = Allocator(self._start["model"], self._settings.identify_servos)

    def status(self) -> LearnerStatus:
        return self._allocator.status(self.actor.weight_change(), self.learning, self._reversions)

    def _command(self, reading: Vector, reference: Reference, pitch: float) -> Vector:
        if self._steps % _CHECK_INTERVAL == 0:
            self._monitor()
        allocator, reading = self._allocator, self._screen(reading)
        allocator.identify(reading, self._last_command, self.learning)
        command = self._learn_and_act(reading, reference)
        allocator.allocate(command, self._last_command, pace=True)
        _report_limits(self._wiring.memory, allocator.surfaces)
        return command

    def _adapt(self, action_gradient: Vector) -> None:
        _restrain(action_gradient, self._step_matrix, self._rate_share, self._wiring.memory)
        self.actor.adapt(action_gradient)

    def _monitor(self) -> None:
        self._rate_share += (1.0 - self._rate_share) * _CHECK_INTERVAL * DT / _RECOVERY_S
        if not self._allocator.is_sound():
            self.revert()
        elif not (
            self.actor.weight_change() < _LARGEST_WEIGHT_CHANGE
            and np.abs(self.critic.weights).max() < _LARGEST_CRITIC_WEIGHT
        ):
            super().revert()
            self._rate_share /= 3.0


@kernel
def _report_limits(memory: Record, surfaces: Record) -> None:
    """Tell the wiring what the surfaces can do, so that it does not wind up."""
    kept = memory[0]
    for axis in range(3):
        kept["deflections"][axis] -= surfaces[axis]["beyond_travel"]
        kept["exhausted"][axis] = surfaces[axis]["exhausted"]
        kept["slowness"][axis] = surfaces[axis]["slowness"]


@kernel
def _restrain(gradient: Vector, step_matrix: Vector, share: float, memory: Record) -> None:
    """Turn the gradient into a share of the actor's step, in place, or none where a surface cannot follow."""
    kept, (first, second, third) = memory[0], gradient
    for axis in range(3):
        step = step_matrix[axis, 0] * first + step_matrix[axis, 1] * second + step_matrix[axis, 2] * third
        is_limited = step * kept["held_back"][axis] > 0.0
        gradient[axis] = 0.0 if is_limited else step * share * (1.0 - kept["exhausted"][axis])
