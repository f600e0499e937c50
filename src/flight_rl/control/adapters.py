"""A user's whole controller, any object with `reset()` and `step(state, reference)`, as the two loops."""

from typing import Any, Protocol

from numpy.typing import ArrayLike

from flight_rl.airframe import Airframe
from flight_rl.control.interface import (
    AltitudeLoop,
    AttitudeLoop,
    ExtraReadings,
    Reference,
    Vector,
    call_users,
    users_health,
)


class PlainController(Protocol):
    """The least that flies. It may also have `throttle`, `sense`, `holds_readings` and `sensor_health`."""

    def reset(self) -> object:
        """Start a new flight."""

    def step(self, state: Vector, reference: Reference, /) -> ArrayLike:
        """Elevator, aileron and rudder, in rad."""


class PassThroughLoop(AltitudeLoop):
    """Turns a heading into a bank, and leaves the altitude to the next stage."""

    gives_pitch = False

    def _pitch(self, reading: Vector, reference: Reference, last_command: Vector) -> float:
        raise NotImplementedError


class WholeControllerLoop(AttitudeLoop):
    """Flies the whole controller in the attitude stage, so that it stays one object on every graph."""

    is_users = True
    needs_pitch = False

    def __init__(self, controller: PlainController, airframe: Airframe) -> None:
        super().__init__(airframe)
        self.controller: Any = controller
        self.senses = callable(getattr(controller, "sense", None)) and getattr(controller, "senses", True)
        self.holds_readings = getattr(controller, "holds_readings", True)

    def reset(self) -> None:
        super().reset()
        call_users(self._steps_flown, self.controller.reset)

    def sense(self, extra: ExtraReadings) -> None:
        if self.senses:
            call_users(self._steps_flown, self.controller.sense, extra)

    def sensor_health(self) -> tuple[bool, ...] | None:
        if not hasattr(self.controller, "sensor_health"):
            return None
        blamed = call_users(self._steps_flown, self.controller.sensor_health)
        return None if blamed is None else users_health(self._steps_flown, blamed)

    def _command(self, reading: Vector, reference: Reference, pitch: float) -> Vector:
        command: Vector = self.controller.step(reading, reference)
        self.throttle = getattr(self.controller, "throttle", None)
        return command
