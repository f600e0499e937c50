"""Running nodes in this process, until they are done or one fails."""

import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from flight_rl.errors import InputError
from flight_rl.ros.discovery import limit_to_localhost
from flight_rl.ros.roles import node_class

if TYPE_CHECKING:
    from flight_rl.ros.nodes.base import FlightNode

_DDS_PROFILE = Path(__file__).parents[2] / "config" / "fastdds.xml"

POLL_S = 0.02


def run_nodes(
    roles: Mapping[str, Mapping[str, Any]],
    arguments: Sequence[str],
    must_stop: Callable[[], object],
    watch: Callable[[], None] = lambda: None,
) -> dict[str, "FlightNode"]:
    """Run a node for each role, with its keyword arguments, until all are done or `must_stop`.

    Raises the first error of any node, or of `watch`, which is called every POLL_S.
    """
    limit_to_localhost()
    if os.environ.get("ROS_DISTRO", "jazzy") == "jazzy":  # Later releases have Fast DDS 3, with other names.
        os.environ.setdefault("FASTRTPS_DEFAULT_PROFILES_FILE", str(_DDS_PROFILE))
    import rclpy
    from rclpy.experimental import EventsExecutor
    from rclpy.signals import SignalHandlerOptions

    from flight_rl.ros.processes.shared_memory import cleaned_up

    classes = {role: node_class(role) for role in roles}
    context, nodes, error = rclpy.Context(), {}, None
    try:
        rclpy.init(
            args=["flight_rl", *arguments], context=context, signal_handler_options=SignalHandlerOptions.NO
        )
    except RuntimeError as refusal:
        raise InputError(f"ROS 2 cannot start: {refusal}") from None
    with ExitStack() as afterwards, ExitStack() as resources:
        resources.callback(context.try_shutdown)
        executor = EventsExecutor(context=context)
        try:
            for role, options in roles.items():
                nodes[role] = node = classes[role](context=context, **options)
                resources.callback(node.destroy_node)
                executor.add_node(node)
                if len(nodes) == 1:
                    afterwards.enter_context(cleaned_up())
            never = rclpy.Future()
            while not must_stop() and not all(node.done for node in nodes.values()):
                watch()
                executor.spin_until_future_complete(never, timeout_sec=POLL_S)
                for node in nodes.values():
                    if node.error is not None:
                        raise node.error
        except Exception as raised:
            error = raised
            raise
        finally:
            resources.callback(executor.shutdown)
            for node in nodes.values():
                resources.callback(node.leave, error)
    return nodes
