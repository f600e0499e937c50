"""A bare aircraft, without servos, weather or auto-throttle, and the kinematics of its twelve states."""

import math
from collections.abc import Sequence
from typing import Protocol

import numpy as np

from citation_sim.checks import Floats


class Dynamics(Protocol):
    """Deflections are in rad, with the model's own signs. Throttles go from the left engine to the right."""

    engines: int
    travel: Floats  # (3, 2): the least and the greatest deflection of each surface

    @property
    def grounded(self) -> bool:
        """Whether it touches the ground."""

    def accelerations(self, state: Floats, surfaces: Floats, throttle: Floats) -> Floats:
        """The rates of p, q, r, airspeed, alpha and beta, once the engines have settled."""

    def backlash(self, state: Floats) -> Floats:
        """How far each surface's command must move either way before the surface follows."""

    def start(self, state: Floats, surfaces: Floats, throttle: Floats, wind: Sequence[float]) -> None:
        """Begin a flight, as if these inputs had always been held. `wind` is the air's velocity (NED)."""

    def step(
        self, surfaces: Sequence[float], throttle: Sequence[float], wind: Sequence[float]
    ) -> list[float]:
        """Fly 0.01 s and give the states. Deflections and throttles act from the next step on."""

    def motion(self) -> list[float]:
        """As `Plant.motion`."""


def body_to_earth(state: Floats) -> Floats:
    """The rotation from forward, right, down to north, east, down."""
    (sr, sp, sh), (cr, cp, ch) = np.sin(state[6:9]).tolist(), np.cos(state[6:9]).tolist()
    return np.array(
        (
            (cp * ch, sr * sp * ch - cr * sh, cr * sp * ch + sr * sh),
            (cp * sh, sr * sp * sh + cr * ch, cr * sp * sh - sr * ch),
            (-sp, sr * cp, cr * cp),
        )
    )


def air_velocity(state: Floats) -> Floats:
    """The velocity through the air, in body axes."""
    airspeed, alpha, beta = state[3:6].tolist()
    level = airspeed * math.cos(beta)
    return np.array((level * math.cos(alpha), airspeed * math.sin(beta), level * math.sin(alpha)))


def flow_jacobian(state: Floats) -> Floats:
    """The derivatives of `air_velocity` by airspeed, alpha and beta."""
    airspeed, alpha, beta = state[3:6].tolist()
    sa, ca, sb, cb = math.sin(alpha), math.cos(alpha), math.sin(beta), math.cos(beta)
    return np.array(
        (
            (ca * cb, -airspeed * sa * cb, -airspeed * ca * sb),
            (sb, 0.0, airspeed * cb),
            (sa * cb, airspeed * ca * cb, -airspeed * sa * sb),
        )
    )


def euler_rates(state: Floats) -> tuple[float, float, float]:
    """The rates of roll, pitch and heading."""
    p, q, r, _, _, _, roll, pitch = state[:8].tolist()
    turning = (q * math.sin(roll) + r * math.cos(roll)) / math.cos(pitch)
    return p + turning * math.sin(pitch), q * math.cos(roll) - r * math.sin(roll), turning
