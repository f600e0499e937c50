"""Loops that fly on the estimator: their `_pitch` and `_command` are given an estimate for a reading."""

from flight_rl.airframe import Airframe
from flight_rl.control.estimation.cross_check import expect_altitude
from flight_rl.control.estimation.estimator import Estimator
from flight_rl.control.interface import AltitudeLoop, AttitudeLoop, Loop, Reference, Vector


class SharedEstimator(Estimator):
    """One aircraft's estimator. It takes one step for both loops, whether one or both run in this process."""

    def __init__(self, airframe: Airframe | None = None, identifies_hardware: bool = True) -> None:
        super().__init__(1, airframe, identifies_hardware)
        self._waiting: Vector | None = None
        self._has_started = False
        self._blamed = self.checks["blamed"][0].view(bool)
        self.innovations: Vector = self.trackers["innovation"][0]  # of the three gyros, rad/s

    @property
    def blamed(self) -> tuple[bool, ...]:
        """For each reading, whether the cross-check blames its sensor now."""
        return tuple(self._blamed.tolist())

    def restart(self) -> None:
        """Start a new flight."""
        self.reset()
        self._waiting, self._has_started = None, False

    def for_altitude_loop(self, reading: Vector, reference: Reference, last_command: Vector) -> Vector:
        """This step's estimate."""
        if not self._has_started:
            self._has_started = True
            expect_altitude(self.checks, reference.altitude)
        estimate: Vector = self.update(reading[None], last_command[None])[0]
        self._waiting = estimate
        return estimate

    def for_attitude_loop(self, reading: Vector, reference: Reference, last_command: Vector) -> Vector:
        """The estimate that the altitude loop was just given, or else a new one."""
        if self._waiting is None:
            self.for_altitude_loop(reading, reference, last_command)
        estimate, self._waiting = self._waiting, None
        assert estimate is not None
        return estimate


class _Estimating(Loop):
    """Without an estimator it flies on the readings, as any other loop does."""

    def __init__(self, airframe: Airframe, estimator: SharedEstimator | None) -> None:
        super().__init__(airframe)
        self._estimator, self.holds_readings = estimator, estimator is None

    def reset(self) -> None:
        super().reset()
        if self._estimator is not None:
            self._estimator.restart()


class EstimatingAltitudeLoop(_Estimating, AltitudeLoop):
    """It takes the estimator's step."""

    def step(self, reading: Vector, reference: Reference, last_command: Vector) -> Reference:
        if self._estimator is not None:
            reading = self._estimator.for_altitude_loop(reading, reference, last_command)
        return super().step(reading, reference, last_command)


class EstimatingAttitudeLoop(_Estimating, AttitudeLoop):
    """It takes the estimator's step, unless the altitude loop just has."""

    def step(self, reading: Vector, reference: Reference) -> Vector:
        if self._estimator is not None:
            reading = self._estimator.for_attitude_loop(reading, reference, self._last_command)
        return super().step(reading, reference)

    def sensor_health(self) -> tuple[bool, ...] | None:
        return None if self._estimator is None else self._estimator.blamed
