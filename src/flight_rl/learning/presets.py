"""Presets: how a SAC or hybrid controller flies, and how it is trained."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, ValidationInfo, field_validator, model_validator

from flight_rl.control.settings import ControllerSettings
from flight_rl.files import CONFIG, Settings, built_in_names, locate, read_extended, validate
from flight_rl.flight.scenario import Scenario, load_scenario
from flight_rl.learning.sac_settings import SacSettings
from flight_rl.learning.tasks import EPISODE_STEPS
from flight_rl.plants.aircraft import DEFAULT_AIRCRAFT
from flight_rl.plants.interface import Plant
from flight_rl.user_code import CodeName

FORMAT_VERSION = 1
MAX_EVALUATIONS = 10_000
TUNING_PRESET = "tune"

LOOPS, LOSSES = ("attitude", "altitude"), ("actor_loss", "critic_loss")
CODE_KEYS = ("aircraft", "controller.wiring", *(f"{loop}.{loss}" for loop in LOOPS for loss in LOSSES))
"""The keys whose value may name a user's code."""

_PATHS = ("sac_from", "start_from", *CODE_KEYS)


class SacLoopSettings(SacSettings):
    """One loop's SAC, and how many of its actors the validation flights choose from."""

    candidates: int = Field(default=1, ge=1, le=100, description="Agents trained, each from its own seed.")
    shortlist: int = Field(default=1, ge=1, le=100, description="Checkpoints of each that are validated.")
    actor_loss: str | None = Field(default=None, description="A user's `file.py:function`, added to SAC's.")
    critic_loss: str | None = None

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
    """A controller and its training.

    `sac_from` takes both SAC actors from a trained controller as they are, and `start_from` trains them on.
    """

    format_version: int = FORMAT_VERSION
    method: Literal["sac"] = "sac"
    description: str = ""
    aircraft: str = Field(default=DEFAULT_AIRCRAFT, min_length=1)
    controller: ControllerSettings = Field(default_factory=ControllerSettings)
    sac_from: str | None = Field(default=None, min_length=1)
    start_from: str | None = Field(default=None, min_length=1)
    attitude: SacLoopSettings = Field(default_factory=SacLoopSettings)
    altitude: SacLoopSettings = Field(default_factory=SacLoopSettings)
    online_phase: OnlinePhaseSettings = Field(default_factory=OnlinePhaseSettings)
    validation: tuple[Scenario, ...] = Field(default=(), max_length=100)

    @property
    def scenarios(self) -> tuple[Scenario, ...]:
        """Every flight of the training."""
        return (self.online_phase.scenario, *self.validation)

    def placed(self, plant: Plant) -> "Preset":
        """With each flight on that aircraft, from its cruise condition unless the flight names another."""
        cruise = (self.aircraft, plant.airframe.altitude, plant.airframe.airspeed)
        online, *validation = (flight.placed(*cruise) for flight in self.scenarios)
        phase = self.online_phase.model_copy(update={"scenario": online})
        return self.model_copy(update={"online_phase": phase, "validation": tuple(validation)})

    @property
    def attitude_flights(self) -> list[Scenario]:
        """The validation flights that need no altitude loop."""
        return [flight for flight in self.validation if flight.reference.tracks_pitch]

    @property
    def altitude_flights(self) -> list[Scenario]:
        """The validation flights of both loops together."""
        return [flight for flight in self.validation if not flight.reference.tracks_pitch]

    @field_validator("validation", "online_phase", mode="before")
    @classmethod
    def _on_the_aircraft(cls, given: Any, info: ValidationInfo) -> Any:
        """A flight's airspeed is checked against its aircraft's range, so each must know the preset's."""

        def flown(flight: Any) -> Any:
            return {"aircraft": info.data["aircraft"]} | flight if isinstance(flight, dict) else flight

        if "aircraft" in info.data and isinstance(given, list):
            return list(map(flown, given))
        if "aircraft" in info.data and isinstance(given, dict) and "scenario" in given:
            return given | {"scenario": flown(given["scenario"])}
        return given

    @model_validator(mode="after")
    def _every_choice_has_flights(self) -> "Preset":
        if self.sac_from and self.start_from:
            raise ValueError("sac_from trains no actor, so it excludes start_from; set one of them to null")
        if any(flight.aircraft not in (DEFAULT_AIRCRAFT, self.aircraft) for flight in self.scenarios):
            raise ValueError("a flight names an aircraft; give `aircraft` once, at the top of the preset")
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


def load_preset(name: str | os.PathLike[str], aircraft: str | None = None) -> Preset:
    """Read a preset from a YAML file or by its built-in name. `aircraft` takes the place of the file's."""
    path = locate(name, "controllers")
    return validate(read_preset(path, aircraft), Preset, path)


def read_preset(path: Path, aircraft: str | None = None) -> dict[str, Any]:
    """The keys of a preset of any method, laid over those of the preset that it `extends`.

    The built-in presets' flights are the Citation's. On another aircraft, SAC's are replaced by those of
    `tune`, and PhIHP's start at the cruise condition.
    """
    keys = _read(path)
    if aircraft is not None:
        keys["aircraft"] = aircraft
    if str(keys.get("aircraft", DEFAULT_AIRCRAFT)).lower() != DEFAULT_AIRCRAFT:
        built_in = {
            name: _read(CONFIG / "controllers" / f"{name}.yaml") for name in built_in_names("controllers")
        }
        if any(keys.get("validation", ()) == other.get("validation") for other in built_in.values()):
            keys["validation"] = built_in[TUNING_PRESET]["validation"]
        if keys.get("conditions") == built_in["phihp"]["conditions"]:
            del keys["conditions"]
    return keys


def named_code(keys: Mapping[str, Any]) -> dict[str, CodeName]:
    """The user's code that a preset's keys name, by dotted key. It imports nothing."""
    found = {}
    for dotted in CODE_KEYS:
        value: Any = keys
        for key in dotted.split("."):
            value = value.get(key) if isinstance(value, Mapping) else None
        if isinstance(value, str) and (code := CodeName.parse(value)):
            found[dotted] = code
    return found


def _read(path: Path) -> dict[str, Any]:
    return read_extended(path, "controllers", FORMAT_VERSION, paths=_PATHS)
