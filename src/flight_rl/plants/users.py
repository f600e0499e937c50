"""A user's aircraft in Python: their equations of motion, or a whole `Plant`."""

import inspect
from collections.abc import Sequence
from typing import Any

import numpy as np

from citation_sim.checks import Floats
from flight_rl.airframe import Airframe
from flight_rl.errors import FlightRlError, InputError
from flight_rl.files import validate
from flight_rl.plants.aircraft_file import Cruise
from flight_rl.plants.citation import CitationPlant
from flight_rl.plants.equations import EquationDynamics
from flight_rl.plants.equipped import EquippedPlant, SurveyedAircraft
from flight_rl.plants.interface import Conditions, Damage, Plant
from flight_rl.user_code import users_traceback

_METHODS = ("reset", "step", "motion")


def users_plant(given: Any, name: str) -> Plant:
    """The plant for a user's object, or for what their class or function gives without arguments."""
    if isinstance(given, CitationPlant | EquippedPlant | _CheckedPlant):
        return given
    if inspect.isclass(given) or inspect.isfunction(given):
        given = _call(name, given)
    if hasattr(given, "accelerations"):
        cruise = validate(
            {key: getattr(given, key) for key in Cruise.model_fields if _has_value(given, key)}, Cruise, ""
        )
        if not all(surface.travel_deg for surface in cruise.surfaces):
            raise InputError('give each surface its travel, as in elevator = {"travel_deg": (-20, 15)}')
        return EquippedPlant(name, SurveyedAircraft(name, lambda: EquationDynamics(given), cruise))
    if not (
        isinstance(getattr(given, "airframe", None), Airframe) and all(hasattr(given, m) for m in _METHODS)
    ):
        raise InputError(
            "an aircraft needs accelerations(state, surfaces, throttle), or else an Airframe as `airframe` "
            "with reset(conditions), step(surfaces, throttle) and motion()"
        )
    return _CheckedPlant(given, name)


class _CheckedPlant:
    """Checks what a user's plant gives, and stands in for the parts of the protocol that it leaves out."""

    def __init__(self, plant: Any, name: str) -> None:
        self.name = name
        self.airframe: Airframe = plant.airframe
        self.damage_kinds = getattr(plant, "damage_kinds", ())
        self._plant = plant

    @property
    def grounded(self) -> bool:
        return bool(getattr(self._plant, "grounded", self._state.item(9) <= 0))

    def reset(self, conditions: Conditions) -> Floats:
        self._state = self._numbers(12, "reset", conditions)
        return self._state

    def step(self, surfaces: Floats, throttle: Sequence[float] | None = None) -> Floats:
        self._state = self._numbers(12, "step", surfaces.copy(), throttle)
        return self._state

    def motion(self) -> Floats:
        return self._numbers(9, "motion")

    def hold_airspeed(self, airspeed: float) -> None:
        if hasattr(self._plant, "hold_airspeed"):
            _call(self.name, self._plant.hold_airspeed, airspeed)

    def damage(self, damage: Damage, engine_health: Sequence[float] = ()) -> None:
        _call(self.name, lambda: self._plant.damage(damage, engine_health))

    def _numbers(self, count: int, method: str, *arguments: Any) -> Floats:
        values: Floats = _call(
            self.name, lambda: np.array(getattr(self._plant, method)(*arguments), np.float64)
        )
        if values.shape != (count,) or not np.isfinite(values).all():
            raise FlightRlError(
                f"{self.name}: {method}() gave {values.tolist()!r:.200}, not {count} finite numbers"
            )
        return values


def _has_value(given: Any, key: str) -> bool:
    return hasattr(given, key) and not callable(getattr(given, key))


def _call(name: str, function: Any, *arguments: Any) -> Any:
    try:
        return function(*arguments)
    except FlightRlError:
        raise
    except Exception as error:
        raise FlightRlError(f"the aircraft {name} raised an exception:\n{users_traceback(error)}") from error
