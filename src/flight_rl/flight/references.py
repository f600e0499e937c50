"""The manoeuvre to fly, as references against time."""

import itertools
import math
from collections.abc import Iterator
from typing import Literal

import numpy as np
from pydantic import Field, model_validator

from flight_rl.airframe import Airframe
from flight_rl.control.interface import AIRSPEED, DT, GRAVITY, SURFACES, P, Reference, Vector, as_reference
from flight_rl.files import Settings

MAX_PITCH_DEG = 45.0
MAX_ROLL_DEG = 70.0
MAX_SIDESLIP_DEG = 20.0

_SHARE_OF_BEST_CLIMB = 0.5  # which leaves thrust for the turns
_SHARE_OF_AILERON = 0.75  # which leaves travel for corrections
_BLOCK = 1000


def ramp(time: Vector, start: float | Vector, width: float | Vector) -> Vector:
    """Rises linearly from 0 at `start` to 1 at `start + width`."""
    return np.clip((time - start) / width, 0.0, 1.0)


def ease(time: Vector, start: float | Vector, width: float | Vector) -> Vector:
    """Rises along half a cosine from 0 at `start` to 1 at `start + width`."""
    return 0.5 * (1.0 - np.cos(np.pi * ramp(time, start, width)))


class Climb(Settings):
    """A steady change of altitude; a negative one descends."""

    at_s: float = Field(ge=0)
    over_s: float = Field(ge=DT)
    by_m: float = Field(ge=-10_000, le=10_000)
    within_power: bool = False  # whether `by_m` shrinks for an aircraft that climbs too slowly for it


class _Move(Settings):
    at_s: float = Field(ge=0)
    over_s: float = Field(default=2.0, ge=DT)

    def progress(self, time: Vector) -> Vector | float:
        """From 0 to 1, at these rising times. Most blocks of steps lie wholly before or after a move."""
        if time.item(-1) <= self.at_s:
            return 0.0
        return 1.0 if time.item(0) - self.at_s >= self.over_s else ease(time, self.at_s, self.over_s)


class Turn(_Move):
    """A smooth move of one angle to a new value."""

    to_deg: float
    within_power: bool = False  # whether `over_s` grows for an aircraft that rolls too slowly for it


class SpeedChange(_Move):
    """A smooth move of the true airspeed to a new value."""

    over_s: float = Field(default=10.0, ge=DT)
    to_mps: float


class Sine(Settings):
    """amplitude * exp(-t / decay) * sin(2 pi frequency t + phase), added to one angle."""

    angle: Literal["pitch", "roll", "sideslip"]
    amplitude_deg: float
    frequency_hz: float = Field(gt=0, le=5)
    phase_deg: float = 0.0
    decay_s: float | None = Field(default=None, ge=DT)


class Manoeuvre(Settings):
    """Changes from straight and level flight. With a pitch it is an attitude flight, ignoring altitude."""

    altitude: tuple[Climb, ...] = ()
    pitch: tuple[Turn, ...] = ()
    roll: tuple[Turn, ...] = ()
    sideslip: tuple[Turn, ...] = ()
    sines: tuple[Sine, ...] = ()
    airspeed: tuple[SpeedChange, ...] = ()
    heading: tuple[Turn, ...] = ()

    @model_validator(mode="after")
    def _check(self) -> "Manoeuvre":
        if self.altitude and self.tracks_pitch:
            raise ValueError("pitch and altitude cannot both be tracked; remove one")
        if self.heading and (self.roll or any(sine.angle == "roll" for sine in self.sines)):
            raise ValueError("roll and heading cannot both be tracked; remove one, or set it to []")
        if any(turn.within_power for turn in (*self.pitch, *self.sideslip, *self.heading)):
            raise ValueError("within_power is for altitude and roll only; remove it from the others")
        for angle, limit in (
            ("pitch", MAX_PITCH_DEG),
            ("roll", MAX_ROLL_DEG),
            ("sideslip", MAX_SIDESLIP_DEG),
            ("heading", 360.0),
        ):
            peak = max((abs(turn.to_deg) for turn in getattr(self, angle)), default=0.0)
            peak += sum(abs(sine.amplitude_deg) for sine in self.sines if sine.angle == angle)
            if peak > limit:
                raise ValueError(
                    f"{angle} reaches {peak:g} deg; keep to_deg and amplitude_deg within {limit:g}"
                )
        return self

    @property
    def tracks_pitch(self) -> bool:
        """Whether this is an attitude flight."""
        return bool(self.pitch) or any(sine.angle == "pitch" for sine in self.sines)

    def fitted_to(self, airframe: Airframe) -> "Manoeuvre":
        """With each climb and bank that is `within_power` no quicker than the aircraft can fly it."""
        climbs = tuple(_fitted_climb(c, airframe) if c.within_power else c for c in self.altitude)
        banks, before = [], 0.0
        for bank in sorted(self.roll, key=lambda bank: bank.at_s):
            needed = _time_to_roll(math.radians(bank.to_deg - before), airframe) if bank.within_power else 0
            banks.append(bank.model_copy(update={"over_s": max(bank.over_s, needed)}))
            before = bank.to_deg
        return self.model_copy(update={"altitude": climbs, "roll": tuple(banks)})

    def climb_at(self, time: Vector) -> Vector:
        """The altitude reference above the initial altitude, in m."""
        return sum((c.by_m * ramp(time, c.at_s, c.over_s) for c in self.altitude), np.zeros_like(time))

    def angle_at(self, angle: str, time: Vector) -> Vector:
        """The reference of pitch, roll, sideslip or heading, in rad. A heading turns the short way round."""
        degrees = np.zeros_like(time)
        target = 0.0
        for turn in sorted(getattr(self, angle), key=lambda turn: turn.at_s):
            target = target + math.remainder(turn.to_deg - target, 360) if angle == "heading" else turn.to_deg
            degrees += (target - degrees) * turn.progress(time)
        for sine in self.sines:
            if sine.angle == angle:
                wave = np.sin(2 * np.pi * sine.frequency_hz * time + np.radians(sine.phase_deg))
                degrees += sine.amplitude_deg * np.exp(-time / (sine.decay_s or np.inf)) * wave
        return np.radians(degrees)

    def airspeed_at(self, initial_airspeed: float, time: Vector) -> Vector:
        """The airspeed reference, in m/s."""
        airspeed = np.full_like(time, initial_airspeed)
        for change in sorted(self.airspeed, key=lambda change: change.at_s):
            airspeed += (change.to_mps - airspeed) * change.progress(time)
        return airspeed

    def references(self, initial_altitude: float, initial_airspeed: float = math.nan) -> Iterator[Reference]:
        """The reference at each step, without end."""

        def block(first: int) -> Iterator[Reference]:
            time = np.arange(first, first + _BLOCK, dtype=np.float64) * DT
            untracked = [None] * _BLOCK
            columns = zip(
                (initial_altitude + self.climb_at(time)).tolist(),
                self.angle_at("roll", time).tolist(),
                self.angle_at("sideslip", time).tolist(),
                self.angle_at("pitch", time).tolist() if self.tracks_pitch else untracked,
                self.airspeed_at(initial_airspeed, time).tolist() if self.airspeed else untracked,
                self.angle_at("heading", time).tolist() if self.heading else untracked,
                strict=True,
            )
            return map(as_reference, columns)

        return itertools.chain.from_iterable(map(block, itertools.count(0, _BLOCK)))


def _fitted_climb(climb: Climb, airframe: Airframe) -> Climb:
    spare = (1 - airframe.trim_throttle) * sum(engine[AIRSPEED] for engine in airframe.thrust_matrix)
    steepest = _SHARE_OF_BEST_CLIMB * max(spare, 0.0) / GRAVITY * airframe.airspeed
    height = min(abs(climb.by_m), math.floor(steepest * climb.over_s))
    return climb.model_copy(update={"by_m": math.copysign(height, climb.by_m)})


def _time_to_roll(angle: float, airframe: Airframe) -> float:
    """The shortest half cosine through this angle, in s.

    At a frequency w, it takes a roll acceleration of angle / 2 * w * sqrt(w^2 + damping^2) from the aileron.
    """
    aileron = SURFACES.index("aileron")
    travel = min(-airframe.command_low[aileron], airframe.command_high[aileron])
    available = _SHARE_OF_AILERON * travel * abs(airframe.input_matrix[P][aileron])
    if not (angle and available):
        return 0.0
    squared_damping = airframe.state_matrix[P][P] ** 2
    return math.pi / math.sqrt((math.hypot(squared_damping, 4 * available / angle) - squared_damping) / 2)
