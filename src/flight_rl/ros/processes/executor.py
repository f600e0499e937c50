"""Running nodes in this process, until they are done or one fails."""

import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from flight_rl.errors import InputError
from flight_rl.ros.network import keep_private
from flight_rl.ros.roles import LEADER_ROLES, node_class

if TYPE_CHECKING:
    from flight_rl.ros.nodes.base import FlightNode

POLL_S = 0.02


def run_nodes(
    roles: Mapping[str, Mapping[str, Any]],
    arguments: Sequence[str],
    must_stop: Callable[[], object],
    watch: Callable[[], None] = lambda: None,
) -> dict[str, "FlightNode"]:
    """Run a node for each role, with its keyword arguments, until all are done. `must_stop` interrupts them.

    Raises the first error of any node, or of `watch`, which is called every POLL_S.
    """
    if (obstacle := keep_private()) and roles.keys() & LEADER_ROLES:
        print(f"Other machines may reach this flight, since {obstacle}.", file=sys.stderr)
    import rclpy
    from rclpy.experimental import EventsExecutor
    from rclpy.signals import SignalHandlerOptions

    classes = {role: node_class(role) for role in roles}
    context, nodes, error = rclpy.Context(), {}, None
    try:
        rclpy.init(
            args=["flight_rl", *arguments], context=context, signal_handler_options=SignalHandlerOptions.NO
        )
    except RuntimeError as refusal:
        raise InputError(f"ROS 2 cannot start: {refusal}") from None
    with ExitStack() as resources:
        resources.callback(context.try_shutdown)
        executor = EventsExecutor(context=context)
        try:
            for role, options in roles.items():
                nodes[role] = node = classes[role](context=context, resources=resources, **options)
                executor.add_node(node)
            never, is_interrupted = rclpy.Future(), False
            while not all(node.done for node in nodes.values()):
                watch()
                if not is_interrupted and (is_interrupted := bool(must_stop())):
                    for node in nodes.values():
                        if not node.done:
                            node.interrupt()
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
