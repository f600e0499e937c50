"""A sketch of an aeroplane as triangles, for rviz2 and the page alike.

Metres along the body's forward-left-up axes, at the Citation's size. It stands for any aircraft.
"""

from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from flight_rl.control.interface import SURFACES, Vector
from flight_rl.ros.viewing.frames import Triple

EXAGGERATION = 2.0
"""Surfaces are drawn at this many times their deflection, which is mostly too small to see."""

AIRFRAME_COLOUR = (0.93, 0.93, 0.95)
SURFACE_COLOUR = (0.1, 0.45, 0.9)
FAILED_COLOUR = (1.0, 0.0, 0.0)

# Each ring of a body is its station and the height of its centre, and its radius.
_FUSELAGE = ((6.6, -0.3, 0.05), (4.9, -0.15, 0.65), (3.4, 0.0, 0.95), (-2.4, 0.0, 0.95), (-7.0, 0.45, 0.15))
_NACELLE = ((1.2, 0.0, 0.0), (1.1, 0.0, 0.5), (-1.2, 0.0, 0.4), (-1.3, 0.0, 0.0))
_BODY_SIDES = 6
# The outlines of the wing, the tailplane and the fin.
_PANELS = (
    ((1.8, 0.0, -0.4), (0.4, 7.9, -0.4), (-0.8, 7.9, -0.4), (-0.8, -7.9, -0.4), (0.4, -7.9, -0.4)),
    ((-5.4, 0.0, 0.9), (-6.3, 2.9, 0.9), (-7.0, 2.9, 0.9), (-7.0, -2.9, 0.9), (-6.3, -2.9, 0.9)),
    ((-3.8, 0.0, 0.7), (-6.0, 0.0, 3.3), (-7.0, 0.0, 3.3), (-7.0, 0.0, 0.5)),
)


class Part(NamedTuple):
    """A rigid piece of the sketch. `target` is the surface or engine whose faults turn it red."""

    name: str
    triangles: Vector  # (count, 3 corners, 3), from `origin`
    origin: Triple = (0.0, 0.0, 0.0)
    target: str = ""
    hinge: Triple = (0.0, 0.0, 0.0)  # a positive deflection turns a surface about this axis

    def rotation(self, deflections: Sequence[float]) -> Triple:
        """The angles (rad) about x, y and z at these deflections of elevator, aileron and rudder."""
        angle = EXAGGERATION * deflections[SURFACES.index(self.target)] if self.target in SURFACES else 0.0
        x, y, z = self.hinge
        return angle * x, angle * y, angle * z

    def colour(self, failed: Collection[str | None]) -> Triple:
        """Red, green and blue, from 0 to 1."""
        if self.target in failed:
            return FAILED_COLOUR
        return SURFACE_COLOUR if self.target in SURFACES else AIRFRAME_COLOUR


def sketch() -> list[Part]:
    """The parts. Positive deflections lower the elevator and the right aileron, and swing the rudder left."""
    return [
        Part("airframe", np.concatenate([_body(_FUSELAGE), *map(_polygon, _PANELS)])),
        Part("left_engine", _body(_NACELLE), (-2.9, 1.35, 0.55), "left"),
        Part("right_engine", _body(_NACELLE), (-2.9, -1.35, 0.55), "right"),
        _surface("elevator", "elevator", (-7.0, 0.0, 0.9), (0.0, -1.0, 0.0), span=5.8, chord=0.8),
        _surface("left_aileron", "aileron", (-0.8, 6.2, -0.4), (0.0, 1.0, 0.0), span=3.4, chord=0.8),
        _surface("right_aileron", "aileron", (-0.8, -6.2, -0.4), (0.0, -1.0, 0.0), span=3.4, chord=0.8),
        _surface("rudder", "rudder", (-7.0, 0.0, 2.25), (0.0, 0.0, -1.0), span=2.1, chord=0.9),
    ]


def _surface(name: str, target: str, origin: Triple, hinge: Triple, span: float, chord: float) -> Part:
    """A rectangle behind a hinge whose middle is `origin`."""
    _, y, z = (part * span / 2 for part in hinge)
    outline = [(0.0, y, z), (-chord, y, z), (-chord, -y, -z), (0.0, -y, -z)]
    return Part(name, _polygon(outline), origin, target, hinge)


def _polygon(outline: Sequence[Triple]) -> Vector:
    """A flat convex outline, as a fan of triangles."""
    return np.array([(outline[0], *edge) for edge in pairwise(outline[1:])])


def _body(rings: Sequence[Triple]) -> Vector:
    """The skin over rings about the forward axis."""
    angles = np.linspace(0.0, 2 * np.pi, _BODY_SIDES + 1)
    corners = [[(x, r * np.cos(angle), z + r * np.sin(angle)) for angle in angles] for x, z, r in rings]
    triangles = [
        triangle
        for fore, aft in pairwise(corners)
        for (a, d), (b, c) in zip(pairwise(fore), pairwise(aft), strict=True)
        for triangle in ((a, b, c), (a, c, d))
    ]
    return np.array([triangle for triangle in triangles if len(set(triangle)) == 3])
