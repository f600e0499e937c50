"""The aircraft's true motion as ROS's standard messages, by REP 103, 105 and 145.

`state` is an AircraftState message as `Codec.fields` gives it.
"""

from collections import deque
from typing import Any

from builtin_interfaces.msg import Time
from geometry_msgs.msg import Point, Pose, PoseStamped, Quaternion, Transform, TransformStamped, Vector3
from nav_msgs.msg import Odometry, Path
from sensor_msgs.msg import Imu
from std_msgs.msg import Header
from tf2_msgs.msg import TFMessage

from flight_rl.control.interface import Reference
from flight_rl.recording.cdr import stamp
from flight_rl.ros.viewing import frames
from flight_rl.ros.viewing.frames import BODY_FRAME, MAP_FRAME, ODOM_FRAME

PATH_POINTS = 150
PATH_SPACING_TICKS = 100


def header(tick: int, frame: str = "") -> Header:
    """A header stamped with simulated time."""
    seconds, nanoseconds = stamp(tick)
    return Header(stamp=Time(sec=seconds, nanosec=nanoseconds), frame_id=frame)


def flown_pose(state: Any) -> PoseStamped:
    """Where the aircraft is, from the point on the ground below its start."""
    return _pose(state, state.altitude, state.roll, state.pitch)


def reference_pose(state: Any, reference: Reference) -> PoseStamped:
    """Where it should be. A reference has no ground track, so that is the aircraft's own."""
    if reference.pitch is not None:
        return _pose(state, state.altitude, reference.roll, reference.pitch)
    return _pose(state, reference.altitude, reference.roll, state.pitch)


class Motion:
    """The messages of one state. They are filled in afresh, since building one costs more than sending it."""

    def __init__(self) -> None:
        self._drift = TransformStamped(header=header(0, MAP_FRAME), child_frame_id=ODOM_FRAME)
        self._body = TransformStamped(child_frame_id=BODY_FRAME, transform=Transform())
        self.transforms = TFMessage(transforms=[self._drift, self._body])
        self.odometry = Odometry(child_frame_id=BODY_FRAME)
        self.imu = Imu(header=header(0, BODY_FRAME))

    def update(self, state: Any, flown: PoseStamped) -> None:
        """Show `state`, whose pose is `flown`. The odometry is exact, so `odom` coincides with `map`."""
        position, turn = flown.pose.position, flown.pose.orientation
        rates = _vector(frames.flu_from_frd(state.p, state.q, state.r))
        velocity = frames.enu_from_ned(state.velocity_north, state.velocity_east, state.velocity_down)
        force = frames.flu_from_frd(state.specific_force_x, state.specific_force_y, state.specific_force_z)

        self._drift.header.stamp = self.imu.header.stamp = flown.header.stamp
        self._body.header = self.odometry.header = Header(stamp=flown.header.stamp, frame_id=ODOM_FRAME)
        self._body.transform.translation = _vector((position.x, position.y, position.z))
        self._body.transform.rotation = self.imu.orientation = turn
        self.odometry.pose.pose = flown.pose
        self.odometry.twist.twist.linear = _vector(
            frames.flu_from_enu(velocity, (turn.x, turn.y, turn.z, turn.w))
        )
        self.odometry.twist.twist.angular = self.imu.angular_velocity = rates
        self.imu.linear_acceleration = _vector(force)


class Trail:
    """A path of at most PATH_POINTS poses, at least PATH_SPACING_TICKS apart, that ends at the newest."""

    def __init__(self) -> None:
        self._kept: deque[PoseStamped] = deque(maxlen=PATH_POINTS - 1)
        self._newest: list[PoseStamped] = []
        self._next_tick = 0

    def add(self, tick: int, pose: PoseStamped) -> None:
        """Move the end of the path to `pose`."""
        self._newest = [pose]
        if tick >= self._next_tick:
            self._kept.append(self._newest.pop())
            self._next_tick = tick + PATH_SPACING_TICKS

    def path(self) -> Path:
        """The message, once a pose has been added."""
        poses = [*self._kept, *self._newest]
        return Path(header=poses[-1].header, poses=poses)


def _pose(state: Any, altitude: float, roll: float, pitch: float) -> PoseStamped:
    east, north, up = frames.enu_from_ned(state.north, state.east, -altitude)
    x, y, z, w = frames.orientation(roll, pitch, state.heading)
    pose = Pose(position=Point(x=east, y=north, z=up), orientation=Quaternion(x=x, y=y, z=z, w=w))
    return PoseStamped(header=header(state.tick, MAP_FRAME), pose=pose)


def _vector(values: frames.Triple) -> Vector3:
    return Vector3(x=values[0], y=values[1], z=values[2])
