"""How the SAC policies are wired to the aircraft: the paper's way, and this project's."""

from typing import Literal, get_args

from flight_rl.control.sac.wiring.base import AttitudeWiring, Wiring
from flight_rl.control.sac.wiring.paper import PaperAltitudeWiring, PaperAttitudeWiring
from flight_rl.errors import InputError
from flight_rl.files import suggest

WiringName = Literal["paper", "tuned"]


def wirings(name: str) -> tuple[type[Wiring], type[AttitudeWiring]]:
    """The altitude and the attitude wiring of that name."""
    if name == "paper":
        return PaperAltitudeWiring, PaperAttitudeWiring
    if name == "tuned":
        # These import numba, which the paper's attitude task starts faster without.
        from flight_rl.control.sac.wiring.tuned_altitude import TunedAltitudeWiring
        from flight_rl.control.sac.wiring.tuned_attitude import TunedAttitudeWiring

        return TunedAltitudeWiring, TunedAttitudeWiring
    raise InputError(f"unknown wiring {name!r}; {suggest(name, list(get_args(WiringName)))}")
