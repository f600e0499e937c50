"""How the SAC policies are wired to the aircraft: the paper's way, this project's, or a user's."""

import shlex
from typing import Annotated

from pydantic import AfterValidator

from flight_rl.control.sac.wiring.base import AttitudeWiring, Wiring
from flight_rl.control.sac.wiring.paper import PaperAltitudeWiring, PaperAttitudeWiring
from flight_rl.errors import InputError
from flight_rl.files import suggest

SHIPPED_LOOPS = {"paper": "paper-sac", "tuned": "sac"}
"""For each built-in wiring, the built-in controller that flies its frozen policies."""

WiringPair = tuple[type[Wiring], type[AttitudeWiring]]
WiringChoice = str | type[Wiring] | WiringPair


def _checked_name(name: str) -> str:
    if ":" in name:
        return name
    if name.lower() not in SHIPPED_LOOPS:
        remedy = suggest(name, [*SHIPPED_LOOPS, "my_wiring.py:Name"])
        raise InputError(f"unknown wiring {name!r}; {remedy}")
    return name.lower()


WiringName = Annotated[str, AfterValidator(_checked_name)]
"""`paper`, `tuned`, or a user's `file.py:Name`. The name alone never imports anything."""


def wirings(choice: WiringChoice) -> WiringPair:
    """The altitude and the attitude wiring, by name or from a user's classes.

    One class alone is paired with the other loop's wiring of its `family`.
    """
    if not isinstance(choice, str):
        return _pair(choice)
    name = _checked_name(choice)
    if name == "paper":
        return PaperAltitudeWiring, PaperAttitudeWiring
    if name == "tuned":
        # These import numba, which the paper's attitude task starts faster without.
        from flight_rl.control.sac.wiring.tuned_altitude import TunedAltitudeWiring
        from flight_rl.control.sac.wiring.tuned_attitude import TunedAttitudeWiring

        return TunedAltitudeWiring, TunedAttitudeWiring
    raise InputError(
        f"the wiring {name!r} is your own code, which runs only where you name it; "
        f"give the controller as {shlex.quote(f'FOLDER@{name}')}, or in Python the class as `wiring`"
    )


def _pair(classes: object) -> WiringPair:
    given = classes if isinstance(classes, tuple) else (classes,)
    if not given or not all(isinstance(each, type) and issubclass(each, Wiring) for each in given):
        raise InputError(
            f"a wiring is a subclass of Wiring or AttitudeWiring, or one of each; not {classes!r}"
        )
    altitude, attitude = wirings(given[0].family)
    for each in given:
        each.check()
        if issubclass(each, AttitudeWiring):
            attitude = each
        else:
            altitude = each
    return altitude, attitude
