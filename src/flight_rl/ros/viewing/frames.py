"""The one place where aerospace axes become ROS's (REP 103).

The simulator's world is north-east-down (NED) and its body forward-right-down (FRD). ROS's are
east-north-up (ENU) and forward-left-up (FLU). Quaternions are in ROS's order, x y z w.
"""

import math

from transforms3d.euler import euler2quat
from transforms3d.quaternions import qinverse, rotate_vector

Triple = tuple[float, float, float]
Quaternion = tuple[float, float, float, float]

MAP_FRAME = "map"
ODOM_FRAME = "odom"
BODY_FRAME = "base_link"


def enu_from_ned(north: float, east: float, down: float) -> Triple:
    """A world vector or position in ENU."""
    return east, north, -down


def flu_from_frd(forward: float, right: float, down: float) -> Triple:
    """A body vector or angular rate in FLU."""
    return forward, -right, -down


def quaternion_from_euler(about_x: float, about_y: float, about_z: float) -> Quaternion:
    """Rotations (rad) about the fixed x, y and z axes, in that order."""
    w, x, y, z = euler2quat(about_x, about_y, about_z, axes="sxyz").tolist()
    return x, y, z, w


def orientation(roll: float, pitch: float, heading: float) -> Quaternion:
    """The FLU body's orientation in ENU, from aerospace Euler angles (rad).

    A right bank is positive in both. ROS pitches about the left wing, so nose up is negative there, and
    it yaws anticlockwise from east where a heading runs clockwise from north.
    """
    return quaternion_from_euler(roll, -pitch, math.pi / 2 - heading)


def flu_from_enu(vector: Triple, body: Quaternion) -> Triple:
    """An ENU vector along the axes of a body with that orientation."""
    x, y, z, w = body
    forward, left, up = rotate_vector(vector, qinverse((w, x, y, z))).tolist()
    return forward, left, up
