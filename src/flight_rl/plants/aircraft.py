"""From an aircraft's name to its plant. So far there is only the Citation."""

import os
from pathlib import Path
from typing import TypeAlias

from flight_rl.airframe import Airframe, default_airframe
from flight_rl.errors import InputError
from flight_rl.plants.citation import CitationPlant
from flight_rl.plants.interface import Plant
from flight_rl.user_code import CodeName

DEFAULT_AIRCRAFT = "citation"
AIRSPEEDS = (10.0, 300.0)  # m/s

AircraftLike: TypeAlias = str | os.PathLike[str] | Plant


def aircraft_source(name: str | os.PathLike[str], folder: Path = Path()) -> str:
    """The name as it is found from any working directory. It imports nothing."""
    if str(name).lower() != DEFAULT_AIRCRAFT:
        raise InputError(f"unknown aircraft {str(name)!r}")
    return DEFAULT_AIRCRAFT


def refuse_code(name: str, where: object) -> None:
    """Refuse an aircraft that is Python, where the name did not come from the user."""
    if CodeName.parse(name):
        raise InputError(f"{where}: aircraft: {name!r} would run code; give it with --aircraft instead")


def cruise_of(name: str) -> tuple[float, float]:
    """The altitude and airspeed at which an aircraft's flights start by default."""
    airframe = load_airframe(name)
    return airframe.altitude, airframe.airspeed


def load_plant(aircraft: AircraftLike = DEFAULT_AIRCRAFT) -> Plant:
    """A new plant."""
    if not isinstance(aircraft, str | os.PathLike):
        return aircraft
    return CitationPlant(aircraft_source(aircraft), default_airframe())


def load_airframe(aircraft: AircraftLike = DEFAULT_AIRCRAFT) -> Airframe:
    """What a controller may know of that aircraft."""
    return load_plant(aircraft).airframe
