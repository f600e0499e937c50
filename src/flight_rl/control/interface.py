"""What every controller sees and returns.

A state or reading is `p q r V alpha beta phi theta psi h x y`, a command is `elevator aileron rudder`,
all in SI units and radians. Positive deflections pitch down, roll left and yaw left.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import dataclass
from functools import cached_property, partial, wraps
from types import FunctionType
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flight_rl.airframe import Airframe, default_airframe
from flight_rl.errors import FlightRlError, InputError
from flight_rl.user_code import users_traceback

if TYPE_CHECKING:
    from flight_rl.control.heading import HeadingLoop

Vector = NDArray[np.float64]
Triple = tuple[float, float, float]

DT = 0.01
GRAVITY = 9.80665
STATES = ("p", "q", "r", "airspeed", "alpha", "beta", "roll", "pitch", "heading", "altitude", "north", "east")
P, Q, R, AIRSPEED, ALPHA, BETA, ROLL, PITCH, HEADING, ALTITUDE, NORTH, EAST = range(len(STATES))
MODEL_STATES = np.array([P, Q, R, ALPHA, PITCH, ROLL, BETA])  # the state x of IDHP's incremental model
SURFACES = ("elevator", "aileron", "rudder")
PITCH_REFERENCE_LIMIT = math.radians(30.0)

_LARGEST_READING = 1e9  # in any unit; a larger reading counts as missing, as NaN does
_WARM_UP_STEPS = 20


class ControllerError(FlightRlError):
    """A user's controller raised, or gave what cannot be flown. The message names the step."""


class Reference(NamedTuple):
    """What to track now, in m, rad and m/s.

    A given pitch takes the place of the altitude, and a given heading that of the roll.
    """

    altitude: float
    roll: float = 0.0
    sideslip: float = 0.0
    pitch: float | None = None
    airspeed: float | None = None
    heading: float | None = None


as_reference: Callable[[tuple[float | None, ...]], Reference] = partial(tuple.__new__, Reference)
"""From a tuple of all six, in half the constructor's time."""


class ExtraReadings(NamedTuple):
    """The sensors beyond the twelve, for a controller that has a `sense` method."""

    specific_force: Vector  # m/s^2, in body axes: forward, right, down
    ground_velocity: Vector  # m/s: north, east, down
    deflections: Vector  # rad, as measured at the surfaces

    @classmethod
    def of(cls, auxiliary: Vector) -> "ExtraReadings":
        """From the nine values in the order of the sensors stage: deflections, force, velocity."""
        deflections, specific_force, ground_velocity = auxiliary.reshape(3, 3).copy()
        return cls(specific_force, ground_velocity, deflections)


class LearnerStatus(NamedTuple):
    """The insides of an adaptive attitude loop. The model's state is `p q r alpha theta phi beta`."""

    state_matrix: Vector  # F, 7 x 7, per step
    input_matrix: Vector  # G, 7 x 3, per step and rad
    effectiveness: Vector  # of each surface; 1 is healthy
    innovation: float  # norm of the model's latest prediction error
    weight_change: float  # distance of the adaptive weights from those of the frozen policy
    learning: bool
    reversions: int  # returns to the frozen policy so far


class Loop:
    """What both loops have. A subclass need not call `__init__`, but one that has a `reset` extends ours."""

    holds_readings = True
    """Whether a missing reading is replaced by that sensor's last. If not, the loop sees the NaN."""

    is_users = False
    """Whether it runs a user's code, whose errors and unusable outputs end the flight."""

    senses = False
    """Whether it has a `sense` of its own, which is then called before each step."""

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if not cls.__module__.startswith("flight_rl."):
            cls.is_users = True
            for name in ("reset", "sense", "status", "sensor_health"):
                if isinstance(method := vars(cls).get(name), FunctionType):
                    setattr(cls, name, _naming_the_step(method))
        cls.senses = cls.senses or "sense" in vars(cls)

    def __init__(self, airframe: Airframe | None = None) -> None:
        if airframe is not None:
            self.airframe = airframe

    @cached_property
    def airframe(self) -> Airframe:
        """The aircraft that it flies."""
        return default_airframe()

    def reset(self) -> None:
        """Start a new flight, forgetting what was learned in the last."""
        self._steps_flown = 0
        self._held_reading = [0.0] * len(STATES)
        self._held_reading[AIRSPEED] = self.airframe.airspeed

    def sense(self, extra: ExtraReadings) -> None:
        """Take the further sensors' readings for the step that follows."""

    def _hold_missing(self, reading: Vector) -> Vector:
        """The reading itself, or a copy with each missing value replaced by that sensor's last."""
        values = reading.tolist()
        if not math.hypot(*values) < _LARGEST_READING:
            reading = np.where(np.abs(reading) < _LARGEST_READING, reading, self._held_reading)
            values = reading.tolist()
        self._held_reading = values
        return reading


class AltitudeLoop(Loop, ABC):
    """The outer loop: turns an altitude into a pitch reference, and a heading into a bank reference."""

    gives_pitch = True
    """False before a whole controller, which takes the altitude reference itself."""

    def reset(self) -> None:
        super().reset()
        self._heading_loop: HeadingLoop | None = None

    def step(self, reading: Vector, reference: Reference, last_command: Vector) -> Reference:
        """The reference for the attitude loop. `last_command` is the command of the step before."""
        if self.holds_readings:
            reading = self._hold_missing(reading)
        altitude, roll, sideslip, pitch, airspeed, heading = reference
        if heading is None:
            self._heading_loop = None
        else:
            roll = (
                self._users_angle(self._bank, reading, reference)
                if self.is_users
                else self._bank(reading, reference)
            )
            reference = as_reference((altitude, roll, sideslip, pitch, airspeed, heading))
        if pitch is None and self.gives_pitch:
            if self.is_users:
                pitch = self._users_angle(self._pitch, reading, reference, last_command)
            else:
                pitch = self._pitch(reading, reference, last_command)
            if not -PITCH_REFERENCE_LIMIT <= pitch <= PITCH_REFERENCE_LIMIT:
                pitch = math.copysign(PITCH_REFERENCE_LIMIT, pitch) if math.isfinite(pitch) else 0.0
        self._steps_flown += 1
        return as_reference((altitude, roll, sideslip, pitch, airspeed, heading))

    def _users_angle(self, hook: Callable[..., float], *arguments: Any) -> float:
        """What a user's `_pitch` or `_bank` gives, if that is a finite number."""
        given = call_users(self._steps_flown, hook, *map(copy, arguments))
        return users_numbers(self._steps_flown, given, 1, f"{hook.__name__}: one angle, in rad")[0]

    def _bank(self, reading: Vector, reference: Reference) -> float:
        """The bank reference, while the reference has a heading. It is asked for before the pitch."""
        assert reference.heading is not None
        if self._heading_loop is None:
            from flight_rl.control.heading import HeadingLoop  # which needs this module's constants

            self._heading_loop = HeadingLoop(self.airframe)
        return self._heading_loop.bank(self._hold_missing(reading), reference.heading)

    @abstractmethod
    def _pitch(self, reading: Vector, reference: Reference, last_command: Vector) -> float:
        """The pitch reference, before its limit."""


class AttitudeLoop(Loop, ABC):
    """The inner loop: moves the surfaces to track pitch, roll and sideslip."""

    learning = False
    """Whether it adapts online. Changing it has an effect only where `status` is not None."""

    throttle: tuple[float, ...] | None = None
    """After a step: from 0 to 1 for each engine, from left to right, or None for the auto-throttle."""

    needs_pitch = True
    """False for a whole controller in this loop's place, which takes the altitude reference itself."""

    def reset(self) -> None:
        super().reset()
        self._last_command = np.zeros(len(SURFACES))
        self._command_limits = (*self.airframe.command_low, *self.airframe.command_high)

    def step(self, reading: Vector, reference: Reference) -> Vector:
        """The command: finite and within the surfaces' travel, whatever was measured. Do not change it."""
        pitch = reference.pitch
        if pitch is None:
            if self.needs_pitch:
                raise InputError("an attitude loop needs a reference with a pitch")
            pitch = math.nan
        if self.holds_readings:
            reading = self._hold_missing(reading)
        if self.is_users:
            elevator, aileron, rudder = self._users_command(reading.copy(), reference, pitch)
        else:
            command = self._command(reading, reference, pitch)
            elevator, aileron, rudder = command if isinstance(command, tuple) else command.tolist()
        self._steps_flown += 1
        if math.isfinite(elevator + aileron + rudder):
            self._last_command = last = np.empty(3)  # in half the time of np.array
            last[0], last[1], last[2] = within_travel(elevator, aileron, rudder, self._command_limits)
        return self._last_command

    @abstractmethod
    def _command(self, reading: Vector, reference: Reference, pitch: float) -> Vector | Triple:
        """The command, before limits; `pitch` is the reference's."""

    def revert(self) -> None:
        """Drop what was learned online and return to the frozen policy."""
        raise InputError("this controller learns nothing online, so it has nothing to revert")

    def status(self) -> LearnerStatus | None:
        """The learner's insides, or None for a loop that does not adapt."""
        return None

    def sensor_health(self) -> tuple[bool, ...] | None:
        """For each of `STATES`, whether its sensor is blamed for a fault; None if the loop checks none."""
        return None

    def _users_command(self, reading: Vector, reference: Reference, pitch: float) -> list[float]:
        given = call_users(self._steps_flown, self._command, reading, reference, pitch)
        if (throttle := self.throttle) is not None:
            engines = len(self.airframe.thrust_matrix)
            each = users_numbers(
                self._steps_flown,
                [throttle] * engines if np.isscalar(throttle) else throttle,
                engines,
                f"the throttle: one number, or {engines} for the engines, from 0 to 1",
            )
            self.throttle = tuple(min(max(lever, 0.0), 1.0) for lever in each)
        return users_numbers(
            self._steps_flown, given, len(SURFACES), "the command: elevator, aileron and rudder, in rad"
        )


@dataclass
class Controller:
    """Both loops, stepped together. It sees measurements and the present reference, and nothing else."""

    name: str
    altitude_loop: AltitudeLoop
    attitude_loop: AttitudeLoop
    weights_sha256: str = ""
    source_sha256: str = ""  # of a user's code

    def __post_init__(self) -> None:
        self.reset()
        for loop in (self.altitude_loop, self.attitude_loop):
            if isinstance(loop, Loop) and not hasattr(loop, "_steps_flown"):
                raise InputError(f"{type(loop).__name__}.reset must call super().reset(); add that line")

    @property
    def airframe(self) -> Airframe:
        """The aircraft that it flies."""
        return self.attitude_loop.airframe

    @property
    def throttle(self) -> tuple[float, ...] | None:
        """After a step: from 0 to 1 for each engine, from left to right, or None for the auto-throttle."""
        return self.attitude_loop.throttle

    @property
    def senses(self) -> bool:
        """Whether it uses the further sensors."""
        return self.altitude_loop.senses or self.attitude_loop.senses

    def reset(self) -> None:
        """Start a new flight, forgetting what was learned in the last."""
        self.altitude_loop.reset()
        self.attitude_loop.reset()
        self._last_command = np.zeros(len(SURFACES))

    def warm_up(self) -> "Controller":
        """Have the kernels compiled or loaded now, so that a flight's first step does not wait for it."""
        cruise = self.airframe
        level = np.zeros(len(STATES))
        level[[AIRSPEED, ALTITUDE]] = cruise.airspeed, cruise.altitude
        for _ in range(_WARM_UP_STEPS):
            self.step(level, Reference(cruise.altitude))
        self.attitude_loop.status()
        self.reset()
        return self

    def sense(self, extra: ExtraReadings) -> None:
        """Take the further sensors' readings for the step that follows."""
        self.altitude_loop.sense(extra)
        self.attitude_loop.sense(extra)

    def step(self, state: ArrayLike, reference: Reference) -> Vector:
        """The command for one step of 0.01 s."""
        reading = np.asarray(state, dtype=np.float64)
        if reading.shape != (len(STATES),):
            raise InputError(f"state has shape {reading.shape}; it needs 12 values: {' '.join(STATES)}")
        if not math.isfinite(sum(filter(None, reference))):
            raise InputError(f"the reference must be finite, not {reference}")
        target = self.altitude_loop.step(reading, reference, self._last_command)
        self._last_command = self.attitude_loop.step(reading, target)
        return self._last_command.copy()


def within(value: float, limit: float) -> float:
    """`value`, or the nearer of plus and minus `limit`. In Python, much quicker than `min` and `max`."""
    return -limit if value < -limit else limit if value > limit else value


def within_travel(elevator: float, aileron: float, rudder: float, travel: Sequence[float]) -> Triple:
    """`travel` has the three lowest deflections, then the highest."""
    low_e, low_a, low_r, high_e, high_a, high_r = travel
    return (
        low_e if elevator < low_e else high_e if elevator > high_e else elevator,
        low_a if aileron < low_a else high_a if aileron > high_a else aileron,
        low_r if rudder < low_r else high_r if rudder > high_r else rudder,
    )


def call_users(step: int, function: Callable[..., Any], *arguments: Any) -> Any:
    """Call the user's code, and name the step in any exception from it."""
    try:
        return function(*arguments)
    except ControllerError:
        raise
    except (Exception, SystemExit) as error:
        raise _error(step, f"raised an exception:\n{users_traceback(error)}") from error


def _naming_the_step(method: Callable[..., Any]) -> Callable[..., Any]:
    """A method of a user's loop that the stages call directly, as `call_users` would call it."""

    @wraps(method)
    def call(loop: Loop, *arguments: Any, **keywords: Any) -> Any:
        step = 0 if method.__name__ == "reset" else getattr(loop, "_steps_flown", 0)
        given = call_users(step, partial(method, **keywords), loop, *arguments)
        check = {"sensor_health": users_health, "status": _users_status}.get(method.__name__)
        return given if given is None or check is None else check(step, given)

    return call


def users_health(step: int, given: object) -> tuple[bool, ...]:
    """What a user's `sensor_health` gave, if that is a boolean for each reading."""
    meaning = "sensor_health: a boolean for each of the twelve readings"
    return tuple(map(bool, users_numbers(step, given, len(STATES), meaning)))


def _users_status(step: int, given: Any) -> LearnerStatus:
    states, surfaces = len(MODEL_STATES), len(SURFACES)
    shapes = ((states, states), (states, surfaces), (surfaces,), (), (), (), ())
    with suppress(TypeError, ValueError):
        *arrays, innovation, change, learning, reversions = fields = [np.array(f, np.float64) for f in given]
        if tuple(field.shape for field in fields) == shapes:
            status = *arrays, float(innovation), float(change), bool(learning), int(reversions)
            return LearnerStatus._make(status)
    raise _error(step, f"gave no LearnerStatus for status, or one without the shapes {shapes[:3]}")


def users_numbers(step: int, given: object, count: int, meaning: str) -> list[float]:
    """What the user's code gave, if that is `count` finite numbers."""
    try:
        array = np.asarray(given, dtype=np.float64)
    except (TypeError, ValueError, RuntimeError):
        array = np.empty(0)
    numbers: list[float] = array.ravel().tolist()
    if array.shape != (count,) and not (count == 1 and array.ndim == 0):
        shape = f", of shape {array.shape}," if array.size > 1 else ""
        raise _error(step, f"gave {given!r:.80}{shape} for {meaning}")
    if not math.isfinite(sum(numbers)):
        raise _error(step, f"gave {given!r:.80}, which is not finite, for {meaning}")
    return numbers


def _error(step: int, problem: str) -> ControllerError:
    return ControllerError(f"at step {step} ({step * DT:.2f} s), the controller {problem}")
