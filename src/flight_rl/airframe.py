"""What a controller may know of an aircraft, as data: the healthy aircraft, without servos or sensors."""

from functools import cache
from typing import Annotated

from pydantic import Field

from flight_rl.files import CONFIG, Settings

LINEAR_STATES = ("p", "q", "r", "airspeed", "alpha", "beta", "roll", "pitch")
"""The states of an airframe's derivatives: the first eight of a reading."""

PerSurface = tuple[float, float, float]  # elevator, aileron, rudder
_PerState = Annotated[tuple[float, ...], Field(min_length=len(LINEAR_STATES), max_length=len(LINEAR_STATES))]
_Rows = Field(min_length=len(LINEAR_STATES), max_length=len(LINEAR_STATES))


class Airframe(Settings):
    """Limits, and the linear model of level flight at the cruise condition. SI units and radians.

    With x the `LINEAR_STATES` and u the deflections, both less their trim, and thrust held,

        dx/dt = state_matrix x + input_matrix u.

    That is the bare airframe. A yaw damper adds gain * washout s / (washout s + 1) * r to the rudder.
    Positive deflections pitch down, roll left and yaw left.
    """

    name: str
    command_low: PerSurface  # the most that a controller may command
    command_high: PerSurface
    servo_rates: PerSurface  # rad/s that even the slowest servo of this aircraft is taken to reach
    backlash: PerSurface = (0.0, 0.0, 0.0)  # by which a command may lead its surface, either way
    stall_alpha: float = Field(gt=0)  # of the greatest lift
    load_limits: tuple[float, float] = (0.0, 2.5)  # g

    altitude: float  # the cruise condition
    airspeed: float = Field(gt=0)
    trim_alpha: float
    trim_command: PerSurface
    trim_throttle: float  # from 0 at idle to 1 at full thrust
    initial_command: PerSurface = (0.0, 0.0, 0.0)  # where the surfaces stand when a flight starts there

    state_matrix: Annotated[tuple[_PerState, ...], _Rows]
    input_matrix: Annotated[tuple[PerSurface, ...], _Rows]
    thrust_matrix: tuple[_PerState, ...]  # for each engine from left to right: settled dx/dt per throttle
    yaw_damper_gain: float = 0.0  # s
    yaw_damper_washout: float = Field(default=1.0, gt=0)  # s


@cache
def default_airframe() -> Airframe:
    """The Citation's, which a controller flies unless it is given another."""
    return Airframe.model_validate_json((CONFIG / "airframes" / "citation.json").read_bytes())
