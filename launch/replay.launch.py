"""Feed a bag's measurements to the controller nodes, or play it back for viewers."""

from typing import Any

from flight_rl.ros.launching import GraphLaunch, describe
from flight_rl.ros.roles import CONTROLLER_ROLES


def generate_launch_description() -> Any:
    """The player, the viewer and, unless it is plain playback, both control loops."""
    return describe(
        _start,
        ("bag", None, "The bag's folder, or its .mcap or .db3 file."),
        ("controller", "", "The controller to replay to. Empty: the one that flew."),
        ("playback", "false", "Republish the flight as recorded, and run no controller."),
        ("bag_namespace", "", "Which flight, of a bag that holds several."),
    )


def _start(graph: GraphLaunch) -> list[Any]:
    playback = graph.switch("playback")
    parameters = {name: graph.text[name] for name in ("bag", "controller", "bag_namespace")}
    return graph.actions(
        ["player"] if playback else ["player", *CONTROLLER_ROLES], {**parameters, "playback": playback}
    )
