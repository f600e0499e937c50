import numpy as np
import pytest

from flight_rl.ros.viewing.geometry import sketch
from flight_rl.ros.viewing.marker import AircraftMarker

pytestmark = pytest.mark.ros


def drawn(deflections=(0.0, 0.0, 0.0), failed=()):
    """For each part, a row a corner: forward, left, up, red, green, blue."""
    aircraft = AircraftMarker("base_link")
    aircraft.message((0.3, 0.2, 0.1), {"rudder"})
    (marker,) = aircraft.message(deflections, failed).markers
    rows = [(p.x, p.y, p.z, c.r, c.g, c.b) for p, c in zip(marker.points, marker.colors, strict=True)]
    ends = np.cumsum([3 * len(part.triangles) for part in sketch()])
    return dict(zip((part.name for part in sketch()), np.split(np.array(rows), ends[:-1]), strict=True))


@pytest.mark.parametrize(
    ("deflections", "moves"),
    [
        pytest.param((0.1, 0.0, 0.0), {"elevator": (0, -1)}, id="pitch down"),
        pytest.param((0.0, 0.1, 0.0), {"left_aileron": (0, 1), "right_aileron": (0, -1)}, id="roll left"),
        pytest.param((0.0, 0.0, 0.1), {"rudder": (1, 0)}, id="yaw left"),
    ],
)
def test_a_positive_deflection_moves_the_trailing_edge_as_on_the_aircraft(deflections, moves):
    neutral = drawn()
    for name, corners in drawn(deflections).items():
        left_and_up = (corners - neutral[name])[:, 1:3].mean(axis=0)
        assert tuple(np.sign(left_and_up.round(9))) == moves.get(name, (0, 0))
    assert neutral["left_aileron"][:, 1].min() > 0


def test_only_what_has_failed_is_red_and_nothing_is_dark():
    parts = drawn(failed={"aileron", "airspeed", "left", None})
    red = {name for name, corners in parts.items() if not corners[:, 4:].any()}
    assert red == {"left_aileron", "right_aileron", "left_engine"}
    assert (parts["left_aileron"][:, 3] == 1).all()
    assert min(corners[:, 3:].max(axis=1).min() for corners in parts.values()) > 0.5


def test_the_aircraft_is_one_marker_that_rviz_neither_tears_nor_lights():
    (marker,) = AircraftMarker("base_link").message((0.1, 0.2, 0.3), ()).markers
    assert marker.type == marker.TRIANGLE_LIST and marker.frame_locked
    assert len(marker.colors) == len(marker.points) and len(marker.points) % 3 == 0
    assert min(marker.color.a, marker.scale.x, marker.scale.y, marker.scale.z) == 1
