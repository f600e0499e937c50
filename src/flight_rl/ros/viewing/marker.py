"""The sketch of the aircraft as one rviz marker.

rviz2 looks up the transform of each marker by itself, so an aircraft of several would tear apart in flight.
It lights a triangle from one side only, unless the corners have colours, so the shading is done here.
"""

from collections.abc import Collection, Sequence

import numpy as np
from geometry_msgs.msg import Point, Vector3
from std_msgs.msg import ColorRGBA, Header
from transforms3d.euler import euler2mat
from visualization_msgs.msg import Marker, MarkerArray

from flight_rl.control.interface import SURFACES
from flight_rl.ros.viewing.frames import Triple
from flight_rl.ros.viewing.geometry import Part, sketch

_LIGHT = np.array([0.3, 0.4, 0.866])  # a unit vector in body axes
_DARKEST_SHADE = 0.55


class AircraftMarker:
    """Locked to `frame`, so it follows the aircraft between messages."""

    def __init__(self, frame: str) -> None:
        self._parts = sketch()
        self._points = [_points(part, (0.0, 0.0, 0.0)) for part in self._parts]
        self._failed: set[str | None] | None = None
        self._marker = Marker(
            header=Header(frame_id=frame),
            ns="aircraft",
            type=Marker.TRIANGLE_LIST,
            frame_locked=True,
            scale=Vector3(x=1.0, y=1.0, z=1.0),
            color=ColorRGBA(r=1.0, g=1.0, b=1.0, a=1.0),
        )

    def message(self, deflections: Sequence[float], failed: Collection[str | None]) -> MarkerArray:
        """Elevator, aileron and rudder are at `deflections` (rad). What `failed` names is red."""
        for index, part in enumerate(self._parts):
            if part.target in SURFACES:
                self._points[index] = _points(part, part.rotation(deflections))
        self._marker.points = [point for points in self._points for point in points]
        if set(failed) != self._failed:
            self._failed = set(failed)
            self._marker.colors = [colour for part in self._parts for colour in _colours(part, failed)]
        return MarkerArray(markers=[self._marker])


def _points(part: Part, rotation: Triple) -> list[Point]:
    corners = part.triangles.reshape(-1, 3) @ euler2mat(*rotation).T + part.origin
    return [Point(x=x, y=y, z=z) for x, y, z in corners.tolist()]


def _colours(part: Part, failed: Collection[str | None]) -> list[ColorRGBA]:
    """One for each corner. Both sides of a triangle look alike, and surfaces are not shaded."""
    first, second, third = part.triangles.swapaxes(0, 1)
    normals = np.cross(second - first, third - first)
    lit = np.abs(normals @ _LIGHT) / np.linalg.norm(normals, axis=1)
    shades = np.ones_like(lit) if part.target in SURFACES else _DARKEST_SHADE + (1 - _DARKEST_SHADE) * lit
    colours = np.outer(shades.repeat(3), part.colour(failed))
    return [ColorRGBA(r=red, g=green, b=blue, a=1.0) for red, green, blue in colours.tolist()]
