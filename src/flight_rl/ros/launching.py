"""What the launch files share: reading their arguments, and starting nodes that end together."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from launch.actions import DeclareLaunchArgument, EmitEvent, TimerAction
from launch.events import Shutdown
from launch_ros.actions import Node

from flight_rl.errors import FlightRlError, InputError
from flight_rl.files import CONFIG
from flight_rl.ros.discovery import claim_namespace, limit_to_localhost
from flight_rl.ros.parameters import parameter_arguments
from flight_rl.ros.roles import LOST_CONTROL_STATUS, parse_external
from flight_rl.ros.viewing.topics import plot_arguments

Number = TypeVar("Number", int, float)

_SHARED_ARGUMENTS = (
    ("speed", "1", "Simulated seconds a wall second; 0 is as fast as possible."),
    ("paused", "false", "Hold after the first step, until the resume or step service is called."),
    ("composed", "true", "Run the nodes in one process."),
    ("external", "", "Roles played by nodes of your own: altitude_loop, attitude_controller, or both."),
    ("namespace", "", "The graph's namespace. Empty: / or, while another flight has that, /flight_2."),
    ("rviz", "false", "Open rviz2, following the aircraft."),
    ("plot", "false", "Open rqt_plot on tracking and surfaces."),
    ("params_file", str(CONFIG / "nodes.yaml"), "A ROS parameter file for all the nodes."),
)
_HASTY_SHUTDOWN = {"sigterm_timeout": "0.5", "sigkill_timeout": "0.3"}  # only SIGKILL ends a frozen node
_LAST_NODE_S = 3.0
_PLOT_DELAY_S = 3.0  # rqt_plot drops the topics that do not exist when it starts
_SWITCHES = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}


def declare_arguments(*own: tuple[str, str | None, str]) -> list[Any]:
    """A launch file's own arguments, each as name, default and description, and the shared ones."""
    return [
        DeclareLaunchArgument(name, default_value=default, description=description)
        for name, default, description in (*own, *_SHARED_ARGUMENTS)
    ]


class GraphLaunch:
    """One launch of the graph."""

    def __init__(self, context: Any) -> None:
        self._context = context
        self.text: Mapping[str, str] = context.launch_configurations

    def switch(self, name: str) -> bool:
        """An argument that is true or false."""
        if self.text[name].lower() not in _SWITCHES:
            raise InputError(f"{name}:= must be true or false, not {self.text[name]!r}")
        return _SWITCHES[self.text[name].lower()]

    def number(self, name: str, kind: type[Number]) -> Number:
        """An argument that is a number."""
        try:
            return kind(self.text[name])
        except ValueError:
            whole = "whole " if kind is int else ""
            raise InputError(f"{name}:= must be a {whole}number, not {self.text[name]!r}") from None

    def actions(self, roles: Sequence[str], parameters: Mapping[str, object]) -> list[Any]:
        """The nodes of these roles, the viewer, and the programs asked for."""
        limit_to_localhost()
        external = parse_external(self.text["external"])
        # Nodes of the user's own would not follow the graph to another namespace.
        wanted = self.text["namespace"] or self.text.get("ros_namespace") or ("/" if external else None)
        self._namespace, holder = claim_namespace(wanted)
        self._context.extend_globals({f"flight_rl {self._namespace}": holder})
        params_file = Path(self.text["params_file"]).expanduser()
        if not params_file.is_file():
            raise InputError(f"params_file:= {params_file} is not a file")
        shared = {
            "speed": self.number("speed", float),
            "paused": self.switch("paused"),
            "external": ",".join(external),
        }
        self._arguments = ["--params-file", str(params_file), *parameter_arguments({**parameters, **shared})]
        ours = [role for role in roles if role not in external]
        processes = {"composed": ours} if self.switch("composed") else {role: [] for role in ours}
        nodes = [self._node(*process) for process in (*processes.items(), ("viewer", []))]
        self._running = len(nodes)
        return [*self._programs(), *nodes]

    def _node(self, executable: str, arguments: list[str]) -> Any:
        return Node(
            package="flight_rl",
            executable=executable,
            namespace=self._namespace,
            arguments=arguments,
            ros_arguments=self._arguments,
            output="screen",
            on_exit=partial(self._on_exit, executable),
        )

    def _programs(self) -> list[Any]:
        shared = {
            "namespace": self._namespace,
            "parameters": [{"use_sim_time": True}],
            "remappings": [(f"/{name}", name) for name in ("clock", "tf", "tf_static")],
        }
        programs = []
        if self.switch("rviz"):
            layout = ["-d", str(CONFIG / "rviz" / "flight.rviz")]
            programs.append(Node(package="rviz2", executable="rviz2", arguments=layout, **shared))
        if self.switch("plot"):
            fields = plot_arguments(self._namespace)
            plot = Node(package="rqt_plot", executable="rqt_plot", arguments=fields, **shared)
            programs.append(TimerAction(period=_PLOT_DELAY_S, actions=[plot]))
        return programs

    def _on_exit(self, executable: str, event: Any, context: Any) -> list[Any]:
        """End with the flight. An exception is the only way to give `ros2 launch` a status of 1."""
        leader = executable in ("composed", "simulator", "player")
        self._running -= 1
        if context.is_shutdown:
            return []
        if executable == "viewer":
            # It is the only witness when a composed process freezes. Its own death changes nothing.
            failed = event.returncode == FlightRlError.exit_status
        else:
            failed = event.returncode not in (0, LOST_CONTROL_STATUS)
        if failed:
            context.launch_configurations.update(_HASTY_SHUTDOWN)
            raise FlightRlError(
                f"the flight has failed: {event.process_name} ended with status {event.returncode}"
            )
        end = EmitEvent(event=Shutdown(reason="the flight has ended"))
        if not self._running:
            return [end]
        return [TimerAction(period=_LAST_NODE_S, actions=[end])] if leader else []
