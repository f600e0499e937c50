"""What can go wrong with the aircraft, and when."""

import math
from collections.abc import Iterable
from typing import Literal

from pydantic import Field, model_validator

from flight_rl.control.interface import DT
from flight_rl.files import Settings

FaultKind = Literal[
    "effectiveness",
    "limit",
    "stuck",
    "inverted",
    "offset",
    "runaway",
    "oscillation",
    "engine_failure",
    "cg_shift",
    "tail_loss",
    "icing",
    "sensor_bias",
    "sensor_drift",
    "sensor_freeze",
    "sensor_dropout",
]
Surface = Literal["elevator", "aileron", "rudder"]
Engine = Literal["left", "right"]
Sensor = Literal["p", "q", "r", "airspeed", "alpha", "beta", "roll", "pitch", "heading", "altitude"]

# The keys that each kind needs, then those that it may have. "size" stands for the sensor's own size key.
_KEYS: dict[str, tuple[set[str], set[str]]] = {
    "effectiveness": ({"surface", "factor"}, set()),
    "limit": ({"surface", "limit_deg"}, set()),
    "stuck": ({"surface"}, {"angle_deg"}),
    "inverted": ({"surface"}, set()),
    "offset": ({"surface", "angle_deg"}, set()),
    "runaway": ({"surface", "rate_dps"}, {"angle_deg"}),
    "oscillation": ({"surface", "amplitude_deg", "frequency_hz"}, set()),
    "engine_failure": ({"engine"}, {"fraction"}),
    "cg_shift": ({"aft_m"}, set()),
    "tail_loss": ({"fraction"}, set()),
    "icing": ({"fraction"}, set()),
    "sensor_bias": ({"sensor", "size"}, set()),
    "sensor_drift": ({"sensor", "size", "every_s"}, set()),
    "sensor_freeze": ({"sensor"}, set()),
    "sensor_dropout": ({"sensor"}, {"probability"}),
}
_SIZE_KEYS = {"p": "size_dps", "q": "size_dps", "r": "size_dps", "airspeed": "size_mps", "altitude": "size_m"}
_LATEST_S = 1e9


def step_at(time: float) -> int:
    """The step that starts nearest to `time` seconds."""
    return round(time / DT)


def fault_keys(kind: str, sensor: str | None = None) -> tuple[set[str], set[str]]:
    """The keys that a fault of this kind needs, and those that it may have, beside its times."""
    needed, optional = _KEYS[kind]
    return {_size_key(sensor) if key == "size" else key for key in needed}, set(optional)


def _size_key(sensor: str | None) -> str:
    return _SIZE_KEYS.get(sensor or "", "size_deg")


class Fault(Settings):
    """One fault of a surface, an engine, the airframe or a sensor, from `at_s` to `until_s` or the end."""

    kind: FaultKind
    at_s: float = Field(default=0.0, ge=0, le=_LATEST_S)
    until_s: float | None = Field(default=None, gt=0, le=_LATEST_S)
    surface: Surface | None = None
    factor: float | None = Field(default=None, ge=-2, le=2)
    limit_deg: float | None = Field(default=None, ge=0, le=40)
    angle_deg: float | None = Field(default=None, ge=-40, le=40)
    aft_m: float | None = Field(default=None, ge=-1, le=1)
    fraction: float | None = Field(default=None, ge=0, le=1)
    sensor: Sensor | None = None
    size_deg: float | None = Field(default=None, ge=-360, le=360)
    size_dps: float | None = Field(default=None, ge=-360, le=360)
    size_m: float | None = Field(default=None, ge=-10_000, le=10_000)
    size_mps: float | None = Field(default=None, ge=-300, le=300)
    every_s: float | None = Field(default=None, ge=DT)
    probability: float | None = Field(default=None, ge=0, le=1)
    engine: Engine | None = None
    rate_dps: float | None = Field(default=None, ge=-1000, le=1000)
    amplitude_deg: float | None = Field(default=None, ge=0, le=40)
    frequency_hz: float | None = Field(default=None, gt=0, le=20)

    @model_validator(mode="after")
    def _check_keys(self) -> "Fault":
        needed, optional = fault_keys(self.kind, self.sensor)
        given = {key for key, value in self if value is not None} - {"kind", "at_s", "until_s"}
        takes = f"a fault of kind {self.kind} takes {', '.join(sorted(needed | optional))}"
        if missing := needed - given:
            raise ValueError(f"add the key {min(missing)}: {takes}")
        if extra := given - needed - optional:
            raise ValueError(f"remove the key {min(extra)}: {takes}")
        if self.until_s is not None and step_at(self.until_s) <= step_at(self.at_s):
            raise ValueError(f"until_s must come at least {DT} s after at_s ({self.at_s:g})")
        if self.rate_dps == 0:
            raise ValueError("rate_dps must not be 0; a surface that stands still is of kind stuck")
        return self

    @property
    def target(self) -> str | None:
        """The surface, sensor or engine that fails."""
        return self.surface or self.sensor or self.engine

    @property
    def size(self) -> float:
        """A sensor fault's size in SI units and radians."""
        key = _size_key(self.sensor)
        size: float = getattr(self, key) or 0.0
        return math.radians(size) if key in ("size_deg", "size_dps") else size

    @property
    def label(self) -> str:
        """A few words for a figure or a log, such as `elevator effectiveness 0.3`."""
        amounts = (
            f"{value:g} {key.partition('_')[2]}"
            for key, value in self
            if isinstance(value, float) and not key.endswith("_s")
        )
        kind = self.kind.replace("_", " ")
        return " ".join((self.target or "", kind, *amounts)).strip()


class FaultSchedule:
    """The faults of one flight: the scenario's, and those injected or cleared on the way."""

    def __init__(self, faults: Iterable[Fault] = ()) -> None:
        self._pending = list(faults)
        self._active: tuple[Fault, ...] = ()
        self.next_change = 0.0
        """The step before which `active` would give what it last gave."""

    def inject(self, fault: Fault) -> None:
        """Add a fault, which acts from its `at_s` or, if that has passed, from the next step asked for."""
        self._pending.append(fault)
        self.next_change = 0

    def clear(self, step: int, kind: str | None = None, target: str | None = None) -> None:
        """End the faults begun by `step`: all, or those of one kind, or of one target."""
        self._pending = [
            fault
            for fault in self._pending
            if step_at(fault.at_s) > step
            or kind not in (None, fault.kind)
            or target not in (None, fault.target)
        ]
        self.next_change = 0

    def active(self, step: int) -> tuple[Fault, ...]:
        """The faults that act at `step`, oldest first. Steps only advance."""
        if step >= self.next_change:
            self._pending = [f for f in self._pending if f.until_s is None or step_at(f.until_s) > step]
            begun = (fault for fault in self._pending if step_at(fault.at_s) <= step)
            self._active = tuple(sorted(begun, key=lambda fault: fault.at_s))
            edges = (step_at(time) for f in self._pending for time in (f.at_s, f.until_s) if time is not None)
            self.next_change = min((edge for edge in edges if edge > step), default=math.inf)
        return self._active
