"""Fault-tolerant, learning flight control. docs/python.md lists the public names."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from flight_rl.airframe import Airframe
    from flight_rl.control.interface import AltitudeLoop, AttitudeLoop, Controller, ControllerError, Reference
    from flight_rl.control.policies import PolicyAltitudeLoop, PolicyAttitudeLoop
    from flight_rl.errors import FlightRlError, InputError
    from flight_rl.flight.controllers import load_controller
    from flight_rl.flight.loop import fly
    from flight_rl.flight.scenario import Scenario, load_scenario

__version__ = "0.1.0"
__all__ = [
    "Airframe",
    "AltitudeLoop",
    "AttitudeLoop",
    "Controller",
    "ControllerError",
    "FlightRlError",
    "InputError",
    "PolicyAltitudeLoop",
    "PolicyAttitudeLoop",
    "Reference",
    "Scenario",
    "fly",
    "load_controller",
    "load_scenario",
]

# Imported on first use, so that `flight-rl --help` loads neither NumPy nor numba.
_HOMES = {
    "Airframe": "airframe",
    "AltitudeLoop": "control.interface",
    "AttitudeLoop": "control.interface",
    "Controller": "control.interface",
    "ControllerError": "control.interface",
    "FlightRlError": "errors",
    "InputError": "errors",
    "PolicyAltitudeLoop": "control.policies",
    "PolicyAttitudeLoop": "control.policies",
    "Reference": "control.interface",
    "Scenario": "flight.scenario",
    "fly": "flight.loop",
    "load_controller": "flight.controllers",
    "load_scenario": "flight.scenario",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
