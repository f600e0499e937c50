"""Presets: how a SAC or hybrid controller flies, and how it is trained."""

import os
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, model_validator

from flight_rl.control.settings import ControllerSettings
from flight_rl.errors import InputError
from flight_rl.files import Settings, check_version, locate, read_yaml, validate
from flight_rl.flight.scenario import Scenario, load_scenario
from flight_rl.learning.sac_settings import SacSettings
from flight_rl.learning.tasks import EPISODE_STEPS

FORMAT_VERSION = 1
MAX_EXTENDS = 16
MAX_EVALUATIONS = 10_000


class SacLoopSettings(SacSettings):
    """One loop's SAC, and how many of its actors the validation flights choose from."""

    candidates: int = Field(default=1, ge=1, le=100, description="Agents trained, each from its own seed.")
    shortlist: int = Field(default=1, ge=1, le=100, description="Checkpoints of each that are validated.")

    @model_validator(mode="after")
    def _fits_the_tasks(self) -> "SacLoopSettings":
        if EPISODE_STEPS % self.action_repeat:
            raise ValueError(
                f"action_repeat must divide an episode's {EPISODE_STEPS} steps, as 5, 10 or 20 do"
            )
        if self.updates > MAX_EVALUATIONS * self.evaluation_interval:
            raise ValueError(
                f"more than the limit of {MAX_EVALUATIONS} evaluations; raise evaluation_interval"
            )
        return self


class OnlinePhaseSettings(Settings):
    """IDHP's first flight, which gives later flights their actor, critic and model."""

    scenario: Scenario = Field(default_factory=lambda: load_scenario("online_training"))
    candidates: int = Field(
        default=1, ge=1, le=1000, description="Flights, each from its own random weights."
    )

    @model_validator(mode="after")
    def _is_an_attitude_flight(self) -> "OnlinePhaseSettings":
        if not self.scenario.reference.tracks_pitch or self.scenario.duration_s is None:
            raise ValueError("scenario needs a pitch reference and a duration_s, as online_training has")
        return self


class Preset(Settings):
    """A controller and its training. `sac_from` takes both SAC actors from a trained controller instead."""

    format_version: int = FORMAT_VERSION
    method: Literal["sac"] = "sac"
    description: str = ""
    controller: ControllerSettings = Field(default_factory=ControllerSettings)
    sac_from: str | None = None
    attitude: SacLoopSettings = Field(default_factory=SacLoopSettings)
    altitude: SacLoopSettings = Field(default_factory=SacLoopSettings)
    online_phase: OnlinePhaseSettings = Field(default_factory=OnlinePhaseSettings)
    validation: tuple[Scenario, ...] = Field(default=(), max_length=100)

    @property
    def attitude_flights(self) -> list[Scenario]:
        """The validation flights that need no altitude loop."""
        return [flight for flight in self.validation if flight.reference.tracks_pitch]

    @property
    def altitude_flights(self) -> list[Scenario]:
        """The validation flights of both loops together."""
        return [flight for flight in self.validation if not flight.reference.tracks_pitch]

    @model_validator(mode="after")
    def _every_choice_has_flights(self) -> "Preset":
        if any(flight.duration_s is None for flight in self.validation):
            raise ValueError("validation: a flight has no end; give each a duration_s")
        for key, choices, flights, kind in (
            ("attitude", self.attitude.candidates * self.attitude.shortlist, self.attitude_flights, "with"),
            (
                "altitude",
                self.altitude.candidates * self.altitude.shortlist,
                self.altitude_flights,
                "without",
            ),
        ):
            if choices > 1 and not flights and self.sac_from is None:
                raise ValueError(
                    f"{key}: nothing chooses among its {choices} actors; add a validation flight {kind} a "
                    "pitch reference, or set candidates and shortlist to 1"
                )
        return self


def load_preset(name: str | os.PathLike[str]) -> Preset:
    """Read a preset from a YAML file or by its built-in name."""
    path = locate(name, "controllers")
    return validate(read_preset(path), Preset, path)


def read_preset(path: Path, heirs: tuple[Path, ...] = ()) -> dict[str, Any]:
    """A preset's keys, laid over those of the preset that it `extends`.

    Mappings merge key by key; any other value replaces the parent's. Paths are relative to their own file.
    """
    if path.resolve() in heirs or len(heirs) > MAX_EXTENDS:
        raise InputError(
            f"{path}: extends: comes back to this file, or is over {MAX_EXTENDS} deep; remove one"
        )
    own: dict[str, Any] = overlay({}, read_yaml(path), path)
    check_version(own.get("format_version", FORMAT_VERSION), FORMAT_VERSION, path)
    if isinstance(source := own.get("sac_from"), str) and (beside := _beside(path, source)).exists():
        own["sac_from"] = str(beside.resolve())
    parent = own.pop("extends", None)
    if parent is None:
        return own
    beside = _beside(path, str(parent))
    try:
        parent_path = locate(beside if beside.is_file() else str(parent), "controllers")
    except InputError as error:
        raise InputError(f"{path}: extends: {error}") from None
    return dict(overlay(read_preset(parent_path, (*heirs, path.resolve())), own, path))


def _beside(path: Path, name: str) -> Path:
    return path.parent / Path(name).expanduser()


def overlay(base: Any, changes: Any, source: Path) -> Any:
    """`changes` over `base`, with keys in lower case so that they meet whatever their spelling."""
    if not isinstance(changes, dict):
        return changes
    merged, seen = dict(base) if isinstance(base, dict) else {}, set()
    for typed, value in changes.items():
        if (key := typed.lower()) in seen:
            raise InputError(f"{source}: duplicate key {typed!r}; keep one")
        seen.add(key)
        merged[key] = overlay(merged.get(key), value, source)
    return merged
