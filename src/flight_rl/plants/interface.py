"""What a flight needs of an aircraft. States and commands are those of `flight_rl.control.interface`."""

import math
from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol

from citation_sim import Servos, Wind
from citation_sim.checks import Floats
from flight_rl.airframe import Airframe

DEFLECTIONS, SPECIFIC_FORCE, GROUND_VELOCITY = slice(0, 3), slice(3, 6), slice(6, 9)
"""The parts of `Plant.motion`."""

SLOWEST_SERVO_RATES = (math.radians(20.0), math.radians(40.0), math.radians(20.0))
"""An airframe's `servo_rates`, unless its file gives them."""


class Conditions(NamedTuple):
    """Where a flight starts, heading north, and what it flies with."""

    altitude: float  # m
    airspeed: float  # m/s, true
    servos: Servos = Servos()
    wind: Wind = Wind()
    seed: int = 0  # of the turbulence


class Damage(NamedTuple):
    """Damage to the airframe, by the kind of fault that does it."""

    cg_shift: float = 0.0  # m aft
    tail_loss: float = 0.0  # fraction of the horizontal tail
    icing: float = 0.0  # 0 clean, 1 fully iced


class Plant(Protocol):
    """An aircraft with its servos, weather and auto-throttle. The same calls give the same flight."""

    name: str
    airframe: Airframe
    damage_kinds: Collection[str]  # those of cg_shift, tail_loss, icing and engine_failure that it models

    @property
    def grounded(self) -> bool:
        """Whether it has reached the ground."""

    def reset(self, conditions: Conditions) -> Floats:
        """Start a new flight, undamaged, and give the twelve states."""

    def step(self, surfaces: Floats, throttle: Sequence[float] | None = None) -> Floats:
        """Fly 0.01 s and give the states, in a new array. The inputs act from the next step on.

        `throttle` is from 0 to 1 for each engine from left to right, or None for the auto-throttle.
        """

    def motion(self) -> Floats:
        """The deflections (rad), the specific force (body axes, m/s^2) and the ground velocity (NED, m/s)."""

    def hold_airspeed(self, airspeed: float) -> None:
        """Have the auto-throttle aim for this, instead of the airspeed at the start."""

    def damage(self, damage: Damage, engine_health: Sequence[float] = ()) -> None:
        """Set the damage, and the share of each engine's thrust that is left. Empty is all of it."""
