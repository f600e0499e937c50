"""The attitude loop of `hybrid`."""

import math

from flight_rl.control.aircraft_model import RUDDER
from flight_rl.control.estimation.estimates import PRESSURE
from flight_rl.control.estimation.in_flight import EstimatingAttitudeLoop, SharedEstimator
from flight_rl.control.idhp.learner import Learner
from flight_rl.control.interface import DT, LearnerStatus, Reference, Vector, within
from flight_rl.control.sac.wiring.base import REFERENCE_PITCH, REFERENCE_ROLL, reference_row
from flight_rl.control.sac.wiring.tuned_attitude import USUAL_JERKS
from flight_rl.control.signals import DEG, Record
from flight_rl.control.speed import SpeedLoop
from flight_rl.control.tolerance.allocation import Allocator
from flight_rl.control.tolerance.envelope import Envelope
from flight_rl.control.tolerance.monitor import CHECK_INTERVAL, Monitor
from flight_rl.control.tolerance.status import healthy_model, learner_status
from flight_rl.control.tolerance.substitutes import BankByRudder, LevelByThrust
from flight_rl.kernels import kernel

PITCH_LEAD = 0.15
"""Seconds by which the pitch reference is extrapolated, since the policy follows it late."""

LEARNING_INTERVAL = 5
"""Steps between two of IDHP's. It adapts over seconds, so more would only cost time."""

_BANK_WITHOUT_ELEVATOR = 20 * DEG


class FaultTolerantAttitudeLoop(EstimatingAttitudeLoop):
    """IDHP adapts the policy as if the surfaces were healthy, and the allocator makes them seem so.

    The references pass the envelope's limits first. Where a surface is lost, a substitute steers.
    """

    def __init__(self, learner: Learner, estimator: SharedEstimator) -> None:
        super().__init__(estimator.airframe, estimator)
        self.estimator, self._learner = estimator, learner
        self._model = healthy_model(self.airframe)
        self._step_matrix = learner.step_matrix(self._model)
        self.reset()

    def reset(self) -> None:
        super().reset()
        self._learner.reset()
        self._monitor, self._envelope = Monitor(self._learner), Envelope(self.airframe)
        self._speed_loop = SpeedLoop(self.airframe)
        self._restart_allocation()
        self._bank_by_rudder: BankByRudder | None = None
        self._level_by_thrust: LevelByThrust | None = None
        self._last_pitch: float | None = None
        self.learning, self.throttle = True, None

    def revert(self) -> None:
        """The effectiveness is reverted too, but while it is `learning` the estimator's returns at once."""
        self._learner.revert()
        if not self.learning:
            self._restart_allocation()

    def status(self) -> LearnerStatus:
        beliefs, learner = self._allocator.surfaces["belief"], self._learner
        return learner_status(
            self.estimator,
            self._model,
            beliefs,
            learner.actor.weight_change(),
            self.learning,
            learner.reversions,
        )

    def _restart_allocation(self) -> None:
        self._allocator = Allocator(self.estimator)
        self._lost = self._allocator.surfaces["lost"]

    def _command(self, reading: Vector, reference: Reference, pitch: float) -> Vector:
        if self._steps_flown % CHECK_INTERVAL == 0:
            self._monitor.check()
        learner, (lost_elevator, lost_aileron, lost_rudder) = self._learner, self._lost.tolist()
        references, last_pitch, self._last_pitch = reference_row(reference), self._last_pitch, pitch
        if last_pitch is not None:
            references[0, REFERENCE_PITCH] = pitch + PITCH_LEAD / DT * (pitch - last_pitch)
        if lost_elevator:
            references[0, REFERENCE_ROLL] = within(reference.roll, _BANK_WITHOUT_ELEVATOR)
        self._envelope.limit(reading, references)

        gradient = learner.observe(reading, references, self._model, self.learning)
        if gradient is not None:
            _restrain(gradient, self._step_matrix, self._monitor.rate_share, learner.wiring.memory)
            learner.actor.adapt(gradient)
        command = learner.act()

        if lost_aileron and not lost_rudder:
            self._bank_by_rudder = self._bank_by_rudder or BankByRudder(
                self.airframe, reading, command.item(RUDDER)
            )
            rudder, memory = (
                self._bank_by_rudder.rudder(reading, references.item(REFERENCE_ROLL)),
                learner.wiring.memory[0],
            )
            memory["deflections"][RUDDER], command[RUDDER] = rudder, rudder + memory["augmentation"][RUDDER]
        else:
            self._bank_by_rudder = None
        self._allocator.allocate(command, self._last_command, reading.item(PRESSURE), self.learning)
        _report_limits(learner.wiring.memory, self._allocator.surfaces, self._bank_by_rudder is not None)

        if lost_elevator:
            self._level_by_thrust = self._level_by_thrust or LevelByThrust(self.airframe, reading)
            self.throttle = self._level_by_thrust.throttle(reading, reference.altitude)
        else:
            self._level_by_thrust = None
            self.throttle = (
                None if reference.airspeed is None else self._speed_loop.throttle(reading, reference.airspeed)
            )
        return command


@kernel
def _report_limits(memories: Record, surfaces: Record, rudder_banks: bool) -> None:
    """Tell the wiring what the surfaces can do, so that it does not wind up."""
    memory = memories[0]
    for axis in range(3):
        memory["deflections"][axis] -= surfaces[axis]["unmet"]
        is_taken = rudder_banks and axis == RUDDER
        memory["exhausted"][axis] = 1.0 if is_taken else surfaces[axis]["exhausted"]
        memory["stops"][axis] = 0.0 if is_taken else surfaces[axis]["stop"]
        slowness = math.log(USUAL_JERKS[axis] / surfaces[axis]["fastest_jerk"])
        memory["slowness"][axis] = max(slowness, 0.0)


@kernel
def _restrain(gradient: Vector, step_matrix: Vector, share: float, memories: Record) -> None:
    """Turn the gradient into a share of the actor's step, in place, or none where a surface cannot follow."""
    memory, (first, second, third) = memories[0], gradient
    for axis in range(3):
        step = step_matrix[axis, 0] * first + step_matrix[axis, 1] * second + step_matrix[axis, 2] * third
        is_limited = step * memory["held_back"][axis] > 0.0
        gradient[axis] = 0.0 if is_limited else step * share * (1.0 - memory["exhausted"][axis])
