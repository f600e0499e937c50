"""What the launch files share: reading their arguments, and starting nodes that end together.

`ros2 launch` runs under the system's Python, so this imports only the standard library and what ROS needs.
"""

import signal
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

from ament_index_python import has_resource
from launch import LaunchContext, LaunchDescription
from launch.actions import DeclareLaunchArgument, EmitEvent, GroupAction, OpaqueFunction, TimerAction
from launch.events import matches_action
from launch.events.process import ShutdownProcess, SignalProcess
from launch_ros.actions import Node
from launch_ros.utilities import prefix_namespace

from flight_rl.errors import FlightRlError, InputError
from flight_rl.paths import typed_path
from flight_rl.ros.namespaces import claim_namespace
from flight_rl.ros.network import CONFIG, dds_settings, fast_dds_in_use
from flight_rl.ros.parameters import (
    check_spelling,
    parameter_arguments,
    read_parameter_file,
    watch_parameters,
)
from flight_rl.ros.roles import LEADER_ROLES, LOST_CONTROL_STATUS, parse_external

Number = TypeVar("Number", int, float)
Argument = tuple[str, str | None, str]
"""A launch argument's name, default and description."""

_SHARED_ARGUMENTS = (
    ("speed", "1", "Simulated seconds a wall second; 0 is as fast as possible."),
    ("paused", "false", "Hold after the first step, until the resume or step service is called."),
    ("composed", "true", "Run the nodes in one process."),
    ("external", "", "Roles played by nodes of your own: altitude_loop, attitude_controller, or both."),
    ("namespace", "", "The graph's namespace. Empty: / or, while another flight has that, /flight_2."),
    ("rviz", "false", "Open rviz2, following the aircraft."),
    ("plot", "false", "Open rqt on tracking and surfaces."),
    ("watch", "false", "Serve a page that shows and steers the flight, and wait for its first visitor."),
    ("params_file", str(CONFIG / "nodes.yaml"), "A ROS parameter file for all the nodes."),
)
_NEEDED_PACKAGES = {"rviz": "rviz2", "plot": "rqt_gui_py"}
_SWITCHES = {"true": True, "1": True, "yes": True, "false": False, "0": False, "no": False}
_END_GRACE_S = 3.0  # for the other nodes to end by themselves, after the one that leads
_FAILURE_GRACE_S = 0.8  # before SIGKILL, which alone ends a frozen node


def describe(start: Callable[["GraphLaunch"], list[Any]], *own: Argument) -> Any:
    """A launch description with these arguments and the shared ones, which `start` turns into actions."""
    return _ScopedDescription(start, (*own, *_SHARED_ARGUMENTS))


class _ScopedDescription(LaunchDescription):
    """Leaves the launch configurations of a file that includes it as they were before the include.

    A group does that for our defaults. The arguments that an include passes are set outside any group of
    ours, and the one thing that it calls before is the method below, whose caller alone has the context.
    """

    def __init__(self, start: Callable[["GraphLaunch"], list[Any]], arguments: Sequence[Argument]) -> None:
        declarations = [
            DeclareLaunchArgument(name, default_value=default, description=description)
            for name, default, description in arguments
        ]
        nodes = OpaqueFunction(function=lambda context: start(GraphLaunch(context)))
        group = GroupAction([OpaqueFunction(function=self._check_passed), *declarations, nodes])
        super().__init__([group, OpaqueFunction(function=self._restore)])
        self._names = [name for name, _, _ in arguments]
        self._outer: dict[str, Any] | None = None

    def get_launch_arguments_with_include_launch_description_actions(self, *args: Any, **kwargs: Any) -> Any:
        """Note the configurations, if it is an include that asks."""
        if isinstance(context := sys._getframe(1).f_locals.get("context"), LaunchContext):
            self._outer = dict(context.launch_configurations)
        return super().get_launch_arguments_with_include_launch_description_actions(*args, **kwargs)

    def _check_passed(self, context: Any) -> None:
        """Launch would ignore a misspelt argument, and fly the default."""
        if self._outer is not None:
            for name in context.launch_configurations.keys() - self._outer.keys():
                check_spelling(name, self._names, "launch arguments")

    def _restore(self, context: Any) -> None:
        if self._outer is not None:
            context.launch_configurations.clear()
            context.launch_configurations.update(self._outer)


class GraphLaunch:
    """One launch of the graph. It ends its own processes and no others, so a launch with no others ends."""

    def __init__(self, context: Any) -> None:
        self.text: Mapping[str, str] = dict(context.launch_configurations)
        self._environment: Mapping[str, str] = context.environment
        self._running: dict[str, Any] = {}
        self._timers: list[Any] = []
        self._has_failed = False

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
        for name, package in _NEEDED_PACKAGES.items():
            if self.switch(name) and not has_resource("packages", package):
                raise InputError(f"{name}:=true needs the ROS package {package}, which is not installed")
        external = parse_external(self.text["external"])
        ros_arguments = self._ros_arguments({**parameters, "external": ",".join(external)})
        wanted = prefix_namespace(self.text.get("ros_namespace"), self.text["namespace"] or None)
        # Nodes of the user's own would not follow the graph to another namespace.
        self._namespace, self._claim = claim_namespace(wanted or ("/" if external else None))
        ours = [role for role in roles if role not in external]
        processes = {"composed": ours} if self.switch("composed") else {role: [] for role in ours}
        self._flying = list(processes)
        processes |= {name: [] for name in ("viewer", "watch") if name == "viewer" or self.switch(name)}
        for executable, arguments in processes.items():
            self._add("flight_rl", executable, arguments=arguments, ros_arguments=ros_arguments)
        self._add_programs()
        return list(self._running.values())

    def _ros_arguments(self, own: Mapping[str, object]) -> list[str]:
        parameters = {**own, "speed": self.number("speed", float), "paused": self.switch("paused")}
        path = typed_path(self.text["params_file"])
        for name, value in read_parameter_file(path):
            if parameters.get(name, value) != value:
                raise InputError(f"{path}: {name} is a launch argument; remove it here, and give {name}:=")
        if self.switch("watch"):
            parameters |= watch_parameters(self.switch("paused"))
        return ["--params-file", str(path), *parameter_arguments(parameters)]

    def _add_programs(self) -> None:
        private, _ = dds_settings(self._environment, fast_dds_in_use())
        if self.switch("rviz"):
            self._add(
                "rviz2",
                "rviz2",
                arguments=["-d", str(CONFIG / "rviz" / "flight.rviz")],
                parameters=[{"use_sim_time": True}],
                remappings=[(f"/{name}", name) for name in ("clock", "tf", "tf_static")],
                additional_env=private,
            )
        if self.switch("plot"):
            self._add("flight_rl", "plot", additional_env=private)

    def _add(self, package: str, executable: str, **options: Any) -> None:
        self._running[executable] = Node(
            package=package,
            executable=executable,
            namespace=self._namespace,
            output="screen",
            on_exit=partial(self._on_exit, executable),
            **options,
        )

    def _on_exit(self, executable: str, event: Any, context: Any) -> list[Any]:
        del self._running[executable]
        actions = [] if context.is_shutdown or self._has_failed else self._react(executable, event, context)
        if self._running:
            return actions
        for timer in self._timers:
            timer.cancel()
        self._claim.close()
        return []

    def _react(self, executable: str, event: Any, context: Any) -> list[Any]:
        if executable in self._flying:
            self._has_failed = event.returncode not in (0, LOST_CONTROL_STATUS)
        elif executable in ("viewer", "watch"):
            # They report a frozen composed process, or a page that cannot be served. Their death is harmless.
            self._has_failed = event.returncode in (FlightRlError.exit_status, InputError.exit_status)
        if self._has_failed:
            # This gives the launch a status of 1. An exception would too, but end everything else in it.
            failure = f"the flight has failed: {event.process_name} ended with status {event.returncode}"
            context.asyncio_loop.call_exception_handler({"message": failure})
            return [*self._shut_down(), self._after(_FAILURE_GRACE_S, self._kill)]
        if executable in ("composed", *LEADER_ROLES):
            return [self._after(_END_GRACE_S, self._shut_down)]
        return []

    def _after(self, seconds: float, actions: Callable[[], list[Any]]) -> Any:
        self._timers.append(
            TimerAction(period=seconds, actions=[OpaqueFunction(function=lambda _: actions())])
        )
        return self._timers[-1]

    def _shut_down(self) -> list[Any]:
        matchers = map(matches_action, self._running.values())
        return [EmitEvent(event=ShutdownProcess(process_matcher=matcher)) for matcher in matchers]

    def _kill(self) -> list[Any]:
        nodes = (node for name, node in self._running.items() if name in (*self._flying, "viewer"))
        return [
            EmitEvent(event=SignalProcess(signal_number=signal.SIGKILL, process_matcher=matches_action(node)))
            for node in nodes
        ]
