"""Fly one scenario through the graph, print the result, and end."""

from typing import Any

from flight_rl.ros.launching import GraphLaunch, describe
from flight_rl.ros.roles import FLIGHT_ROLES


def generate_launch_description() -> Any:
    """The five nodes of a flight, the viewer and, if asked, the recorder."""
    return describe(
        _start,
        ("scenario", "nominal", "A built-in scenario, or a YAML file."),
        ("controller", "hybrid", "A built-in controller, a folder from `flight-rl train`, or FILE.py:Name."),
        ("aircraft", "", "A built-in aircraft, an aircraft file, or FILE.py:Name. Empty: the scenario's."),
        ("seed", "0", "Seed of the sensor noise and the turbulence."),
        ("record", "false", "Record a bag."),
        ("bag", "", "The new folder to record to; implies record:=true. Empty: a new one under runs/."),
    )


def _start(graph: GraphLaunch) -> list[Any]:
    record = graph.switch("record") or bool(graph.text["bag"])
    parameters = {name: graph.text[name] for name in ("scenario", "controller", "aircraft", "bag")}
    return graph.actions(
        [*FLIGHT_ROLES, "recorder"] if record else FLIGHT_ROLES,
        {**parameters, "seed": graph.number("seed", int), "record": record},
    )
