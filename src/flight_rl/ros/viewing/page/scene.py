"""The aircraft in 3D. It stays at the origin, nose along x, and the world moves, so every camera follows."""

import math

import numpy as np
import viser
from matplotlib.colors import to_rgb

from flight_rl.control.interface import Vector
from flight_rl.ros.viewing import frames
from flight_rl.ros.viewing.geometry import sketch
from flight_rl.ros.viewing.history import ALTITUDE
from flight_rl.ros.viewing.sampler import Snapshot

_CAMERA_M = (-22.0, 10.0, 9.0)  # forward, left and up from the aircraft
_CAMERA_FIELD_DEG = 55.0
_SUN = (-3.0, 4.0, 9.0)  # its direction
_SKY_COLOUR = (188, 214, 238)
_HAZE_COLOUR = (128, 171, 218)  # the same, in the linear light in which viser takes it
_HAZE_M = (0.0, 22_000.0)  # where it begins, and where it hides the ground
_FIELD_COLOURS = ((92, 132, 78), (112, 146, 84), (78, 116, 74), (150, 156, 100), (124, 128, 88))
_FIELD_M = 250.0
_FIELD_PIXELS = 9
_FIELDS_PER_TILE = 32
_TILES = 7  # along each side of the ground; less one, they reach past the haze
_TILE_M = _FIELD_M * _FIELDS_PER_TILE
_PATH_STRIDE = 10  # rows of the history
_PATH_PIXELS = 3.0
_PATH_GAP_M = 0.15  # The wanted path is drawn this much lower, so that both show where they coincide.


class Scene:
    """The aircraft, its flown and wanted paths, and the ground."""

    def __init__(self, server: viser.ViserServer) -> None:
        camera, scene = server.initial_camera, server.scene
        camera.position, camera.look_at = _CAMERA_M, (0.0, 0.0, 0.0)
        camera.fov, camera.near, camera.far = math.radians(_CAMERA_FIELD_DEG), 1.0, _TILES * _TILE_M
        scene.set_background_image(np.full((1, 1, 3), _SKY_COLOUR, np.uint8), "png")
        scene.configure_fog(*_HAZE_M, color=_HAZE_COLOUR)
        # viser's own lights would bleach a red surface to pink.
        scene.configure_default_lights(enabled=False)
        scene.configure_environment_map(None)
        scene.add_light_ambient("/sky", intensity=1.3)
        scene.add_light_directional("/sun", intensity=1.8, position=_SUN)
        self._world = scene.add_frame("/world", show_axes=False)
        side = _TILES * _TILE_M
        self._ground = scene.add_image(
            "/world/ground", _fields(), side, side, format="png", receive_shadow=False, visible=False
        )
        self._paths = {
            curve.column: scene.add_line_segments(
                f"/world/{curve.label}",
                np.zeros((1, 2, 3)),
                to_rgb(curve.colour),
                thickness=_PATH_PIXELS,
                thickness_units="screen",
                position=(0.0, 0.0, -_PATH_GAP_M * index),
            )
            for index, curve in enumerate(ALTITUDE.curves)
        }
        self._aircraft = scene.add_frame("/aircraft", show_axes=False)
        self._parts = [
            (
                part,
                scene.add_mesh_simple(
                    f"/aircraft/{part.name}",
                    part.triangles.reshape(-1, 3),
                    np.arange(3 * len(part.triangles)).reshape(-1, 3),
                    color=part.colour(()),
                    position=part.origin,
                    flat_shading=True,
                    side="double",
                ),
            )
            for part in sketch()
        ]

    def show(self, snapshot: Snapshot, columns: dict[str, Vector]) -> None:
        """Move everything to a snapshot. `columns` are those of the history."""
        state = snapshot.state
        self._aircraft.wxyz = _wxyz(frames.orientation(state.roll, state.pitch, math.pi / 2))
        self._world.wxyz = _wxyz(frames.quaternion_from_euler(0.0, 0.0, state.heading - math.pi / 2))
        east, north = (math.remainder(distance, _TILE_M) for distance in (state.east, state.north))
        self._ground.position, self._ground.visible = (-east, -north, -state.altitude), True
        for part, mesh in self._parts:
            mesh.wxyz = _wxyz(frames.quaternion_from_euler(*part.rotation(snapshot.deflections)))
            red, green, blue = (round(255 * value) for value in part.colour(snapshot.failed))
            mesh.color = red, green, blue
        here = np.array([state.east, state.north, state.altitude])
        for column, path in self._paths.items():
            past = np.column_stack((columns["east"], columns["north"], columns[column]))
            end = (0.0, 0.0, columns[column][-1] - columns["altitude"][-1])
            points = np.vstack((past[::_PATH_STRIDE] - here, end))
            path.visible = bool(np.isfinite(points).all())
            path.points = np.nan_to_num(np.stack((points[:-1], points[1:]), axis=1))


def _wxyz(quaternion: frames.Quaternion) -> frames.Quaternion:
    x, y, z, w = quaternion
    return w, x, y, z


def _fields() -> Vector:
    """A picture of farmland that repeats every _TILE_M, so that moving it back by a tile does not show."""
    tile = np.random.default_rng(0).choice(np.array(_FIELD_COLOURS, np.uint8), (_FIELDS_PER_TILE,) * 2)
    return np.tile(tile.repeat(_FIELD_PIXELS, axis=0).repeat(_FIELD_PIXELS, axis=1), (_TILES, _TILES, 1))
