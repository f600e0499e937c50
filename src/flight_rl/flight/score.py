"""How well a flight went: tracking errors, control activity and a fingerprint of the trajectory."""

import hashlib
import io
import math
from dataclasses import asdict, dataclass, field
from typing import Any, Literal

import numpy as np

from flight_rl.control.interface import STATES, SURFACES, Reference, Vector
from flight_rl.flight.safety import Extremes, Recovery

Outcome = Literal["completed", "lost_control", "stopped"]

RESULT_FORMAT_VERSION = 2

_SIDESLIP_RANGE = math.radians(10.0)
_LEAST_RANGES = {
    "altitude": 100.0,
    "pitch": math.radians(10.0),
    "roll": math.radians(40.0),
    "heading": math.radians(90.0),
    "airspeed": 20.0,
}
_BLOCK = 1000  # steps
_FIELDS = len(Reference._fields)
_HASHED = len(STATES) + len(SURFACES)  # columns
_UNKNOWN_MOTION = np.zeros(9)


@dataclass(frozen=True)
class Result:
    """One flight's summary, as `result.json` holds it. A result of version 1 has the defaults."""

    scenario: str
    controller: str
    seed: int
    graph: str
    steps: int
    outcome: Outcome
    reason: str  # why control was lost; empty otherwise
    nmae_percent: float
    channel_nmae_percent: dict[str, float]  # altitude or pitch, roll or heading, sideslip, and any airspeed
    activity_deg_per_step: dict[str, float]  # mean absolute change of each surface's command
    wall_seconds: float
    trajectory_sha256: str
    format_version: int = RESULT_FORMAT_VERSION
    aircraft: str = "citation"
    controller_sha256: str = ""  # of a user's source
    steered: bool = False
    within_limits: bool | None = None
    limits_exceeded: list[str] = field(default_factory=list)  # control, stall, load factor, altitude
    extremes: dict[str, float] = field(default_factory=dict)
    time_to_identify_s: float | None = None
    time_to_recover_s: float | None = None
    blamed_sensors: list[str] = field(default_factory=list)

    def as_dict(self) -> dict[str, Any]:
        """The result as plain values, for JSON."""
        return asdict(self)


@dataclass
class _Channel:
    """The sums of one tracked state."""

    steps: int = 0
    error: float = 0.0
    lowest: float = math.inf  # of its reference
    highest: float = -math.inf


class Score:
    """Sums up a flight in constant memory.

    A channel's nMAE is its mean absolute error over the range of its reference, which counts as at least
    `_LEAST_RANGES`; roll's is pitch's on an attitude flight. Sideslip's is always 10 deg.
    """

    def __init__(self, tracks_pitch: bool) -> None:
        self.extremes = Extremes()
        self.recovery = Recovery()
        self._folded_steps = 0
        self._least_ranges = _LEAST_RANGES | ({"roll": _LEAST_RANGES["pitch"]} if tracks_pitch else {})
        names = ("pitch" if tracks_pitch else "altitude", "roll", "heading", "sideslip", "airspeed")
        self._channels = {name: _Channel() for name in names}
        self._references: list[float | None] = []  # the fields of those not yet folded, in a row
        self._vectors = io.BytesIO()  # likewise their states, commands and motions
        self._last_command = np.empty((0, len(SURFACES)))
        self._travel = np.zeros(len(SURFACES))
        self._hash = hashlib.sha256()

    @property
    def steps(self) -> int:
        """How many have been added."""
        return self._folded_steps + len(self._references) // _FIELDS

    def add(
        self, reference: Reference, command: Vector, state: Vector, motion: Vector = _UNKNOWN_MOTION
    ) -> None:
        """Count a step's reference and command, and the state and motion after it: contiguous doubles."""
        self._references += reference
        self._vectors.writelines((state, command, motion))  # type: ignore[arg-type]
        if len(self._references) == _BLOCK * _FIELDS:
            self._fold()

    def channel_nmae_percent(self) -> dict[str, float]:
        """The nMAE of each tracked channel; a flight's nMAE is their mean."""
        self._fold()
        if not self.steps:
            return {name: 0.0 for name in self._channels if name not in ("heading", "airspeed")}
        return {
            name: 100 * channel.error / channel.steps / self._range(name)
            for name, channel in self._channels.items()
            if channel.steps
        }

    def activity_deg_per_step(self) -> dict[str, float]:
        """The mean absolute change of each surface's command from one step to the next."""
        self._fold()
        return dict(zip(SURFACES, np.degrees(self._travel / max(self.steps - 1, 1)).tolist(), strict=True))

    def trajectory_sha256(self) -> str:
        """The hash of every step's state and command, as little-endian doubles."""
        self._fold()
        return self._hash.hexdigest()

    def _range(self, name: str) -> float:
        channel = self._channels[name]
        if name == "sideslip":
            return _SIDESLIP_RANGE
        return max(channel.highest - channel.lowest, self._least_ranges[name])

    def _fold(self) -> None:
        steps = len(self._references) // _FIELDS
        if steps == 0:
            return
        rows = np.frombuffer(self._vectors.getvalue()).reshape(steps, _HASHED + len(_UNKNOWN_MOTION))
        states, commands, motions = rows[:, : len(STATES)], rows[:, len(STATES) : _HASHED], rows[:, _HASHED:]
        errors = self._count_errors(states)
        self.extremes.add(states, motions, errors)
        self.recovery.add(steps, errors)
        self._travel += np.abs(np.diff(np.vstack((self._last_command, commands)), axis=0)).sum(axis=0)
        self._last_command = commands[-1:].copy()
        self._hash.update(np.ascontiguousarray(rows[:, :_HASHED], "<f8").data)
        self._folded_steps += steps
        self._references.clear()
        self._vectors = io.BytesIO()

    def _count_errors(self, states: Vector) -> dict[str, Vector]:
        """Each channel's absolute errors in this block; 0 in the steps that do not track it."""
        wanted, nothing = {}, [None] * len(states)
        for place, name in enumerate(Reference._fields):
            if name in self._channels and (column := self._references[place::_FIELDS]) != nothing:
                wanted[name] = np.fromiter(column, np.float64, len(column))
        if "heading" in wanted:
            wanted["roll"][~np.isnan(wanted["heading"])] = np.nan
        errors = {}
        for name in wanted:
            error = states[:, STATES.index("beta" if name == "sideslip" else name)] - wanted[name]
            if name == "heading":
                error = (error + math.pi) % math.tau - math.pi
            untracked = np.isnan(wanted[name])
            errors[name] = np.where(untracked, 0.0, np.abs(error))
            channel = self._channels[name]
            channel.steps += len(states) - int(np.count_nonzero(untracked))
            channel.error += errors[name].cumsum().item(-1)  # In order, as stored results were summed.
            channel.lowest = np.fmin.reduce(wanted[name], initial=channel.lowest).item()
            channel.highest = np.fmax.reduce(wanted[name], initial=channel.highest).item()
        return errors
