"""The nodes of the graph by role, and the classes that play them."""

from importlib import import_module
from typing import Any

from flight_rl.errors import InputError

CONTROLLER_ROLES = ("altitude_loop", "attitude_controller")
STAGE_ROLES = ("sensors", *CONTROLLER_ROLES, "fault_injector")
LEADER_ROLES = ("simulator", "player")
FLIGHT_ROLES = ("simulator", *STAGE_ROLES)

SENSES = "sense"
"""In a heartbeat's `heeds`: the node wants the further sensors."""

LOST_CONTROL_STATUS = 3
DEFAULT_TIMEOUT_S = 2.5
"""Wall time after which a silent node counts as dead."""

NODE_CLASSES = {
    "simulator": "nodes.simulator.SimulatorNode",
    "sensors": "nodes.aircraft_stages.SensorsNode",
    "altitude_loop": "nodes.controllers.AltitudeLoopNode",
    "attitude_controller": "nodes.controllers.AttitudeControllerNode",
    "fault_injector": "nodes.aircraft_stages.FaultInjectorNode",
    "recorder": "nodes.recorder.RecorderNode",
    "player": "nodes.player.PlayerNode",
    "viewer": "viewing.node.ViewerNode",
    "watch": "viewing.page.node.WatchNode",
}


def node_class(role: str) -> Any:
    """The class for a role, imported only now: a process loads no more than its own nodes need."""
    if role not in NODE_CLASSES:
        raise InputError(f"{role!r} is not a node; use any of: {', '.join(NODE_CLASSES)}")
    module, _, name = NODE_CLASSES[role].rpartition(".")
    return getattr(import_module(f"flight_rl.ros.{module}"), name)


def parse_external(text: str) -> list[str]:
    """The roles, from a list with commas, that nodes of the user's own play."""
    roles = text.lower().replace(",", " ").split()
    for role in roles:
        if role not in CONTROLLER_ROLES:
            raise InputError(
                f"external: {role!r} cannot be replaced; use {' or '.join(CONTROLLER_ROLES)}, or both"
            )
    return roles
