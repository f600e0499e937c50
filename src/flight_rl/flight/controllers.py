"""A controller for an aircraft that is named, since `control` knows airframes but no plants."""

from typing import Any

from flight_rl.airframe import Airframe
from flight_rl.control import registry
from flight_rl.control.interface import Controller
from flight_rl.plants.aircraft import DEFAULT_AIRCRAFT, AircraftLike, load_airframe


def load_controller(
    name: registry.ControllerLike = "hybrid",
    aircraft: AircraftLike | Airframe = DEFAULT_AIRCRAFT,
    *,
    low_pass_filter: bool = False,
    wiring: Any = None,
) -> Controller:
    """A controller, ready for its first step.

    Args:
        name: A built-in name, a folder that `flight-rl train` wrote, `FILE.py:Name`, or a class or object.
        aircraft: A built-in name, an aircraft file, `FILE.py:Name`, a plant or an airframe.
        low_pass_filter: Switches on the paper's filter against sensor noise, in the paper's controllers.
        wiring: The user's own, for a folder that was trained with one.
    """
    airframe = aircraft if isinstance(aircraft, Airframe) else load_airframe(aircraft)
    return registry.load_controller(name, airframe=airframe, low_pass_filter=low_pass_filter, wiring=wiring)
