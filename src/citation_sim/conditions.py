"""What can be added to a flight: servos, wind and damage."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from citation_sim import _core, checks
from citation_sim.checks import Triple
from citation_sim.errors import InputError

TURBULENCE = {"light": 1.5, "moderate": 3.0, "severe": 6.0}
"""Named intensities for ``Wind.turbulence``, in m/s."""

MAX_GUSTS = 1000


@dataclass(frozen=True)
class Servos:
    """Surface servos: a transport ``delay`` (s), then a first-order ``lag`` (s) with a ``rate_limit``.

    ``rate_limit`` is in rad/s for elevator, aileron and rudder. The default servos are ideal.
    """

    lag: float = 0.0
    rate_limit: Triple = (math.inf, math.inf, math.inf)
    delay: float = 0.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "lag", checks.SERVO_LAG.one(self.lag))
        object.__setattr__(self, "rate_limit", checks.SERVO_RATE.three(self.rate_limit))
        object.__setattr__(self, "delay", checks.SERVO_DELAY.one(self.delay))


@dataclass(frozen=True)
class Gust:
    """A 1-cosine gust from ``start`` (s) for ``duration`` (s).

    ``velocity`` is that of the air at the gust's peak (north, east, down, m/s).
    """

    start: float
    duration: float
    velocity: Triple

    def __post_init__(self) -> None:
        object.__setattr__(self, "start", checks.GUST_START.one(self.start))
        object.__setattr__(self, "duration", checks.GUST_DURATION.one(self.duration))
        object.__setattr__(self, "velocity", checks.GUST_VELOCITY.three(self.velocity))


@dataclass(frozen=True)
class Wind:
    """Motion of the air.

    ``steady`` is the velocity of the air (north, east, down, m/s), so it points where the wind blows to.
    ``turbulence`` is the standard deviation (m/s) of each component of Dryden turbulence.
    """

    steady: Triple = (0.0, 0.0, 0.0)
    turbulence: float = 0.0
    gusts: tuple[Gust, ...] = ()

    def __post_init__(self) -> None:
        object.__setattr__(self, "steady", checks.STEADY_WIND.three(self.steady))
        object.__setattr__(self, "turbulence", checks.TURBULENCE_SIGMA.one(self.turbulence))
        if not isinstance(self.gusts, tuple | list) or not all(isinstance(g, Gust) for g in self.gusts):
            raise InputError(f"gusts must be a tuple or list of Gust, not {self.gusts!r:.80}")
        if len(self.gusts) > MAX_GUSTS:
            raise InputError(f"gusts must be at most {MAX_GUSTS}, not {len(self.gusts)}")
        object.__setattr__(self, "gusts", tuple(self.gusts))


@dataclass(frozen=True)
class Damage:
    """Centre of gravity moved aft (m); then, from 0 to 1, tail lost, icing and each engine's thrust lost."""

    cg_shift: float = 0.0
    tail_loss: float = 0.0
    icing: float = 0.0
    left_engine: float = 0.0
    right_engine: float = 0.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "cg_shift", checks.CG_SHIFT.one(self.cg_shift))
        object.__setattr__(self, "tail_loss", checks.TAIL_LOSS.one(self.tail_loss))
        object.__setattr__(self, "icing", checks.ICING.one(self.icing))
        object.__setattr__(self, "left_engine", checks.LEFT_ENGINE.one(self.left_engine))
        object.__setattr__(self, "right_engine", checks.RIGHT_ENGINE.one(self.right_engine))


def core_servos(servos: Servos) -> _core.Servos:
    """Convert for the C++ plant."""
    _require(servos, Servos, "servos")
    return _core.Servos(servos.lag, servos.rate_limit, servos.delay)


def core_wind(wind: Wind) -> _core.Wind:
    """Convert for the C++ plant."""
    _require(wind, Wind, "wind")
    gusts = [_core.Gust(gust.start, gust.duration, gust.velocity) for gust in wind.gusts]
    return _core.Wind(wind.steady, wind.turbulence, gusts)


def moving_servos(servos: Servos, held: Sequence[float]) -> _core.MovingServos:
    """These servos for any aircraft, at rest at ``held``. ``move(command)`` gives the next deflections."""
    return _core.MovingServos(core_servos(servos), held)


def moving_air(wind: Wind, seed: int) -> _core.MovingAir:
    """This wind for any aircraft. ``advance(airspeed, heading)`` gives the air's velocity a step later."""
    return _core.MovingAir(core_wind(wind), seed)


def core_damage(damage: Damage) -> _core.Damage:
    """Convert for the C++ plant."""
    _require(damage, Damage, "damage")
    return _core.Damage(
        damage.cg_shift, damage.tail_loss, damage.icing, (damage.left_engine, damage.right_engine)
    )


def _require(value: object, kind: type, name: str) -> None:
    if not isinstance(value, kind):
        raise InputError(f"{name} must be a citation_sim.{kind.__name__}, not {value!r:.80}")
