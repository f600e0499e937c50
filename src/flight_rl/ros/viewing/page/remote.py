"""The flight's services, as the page calls them: from viser's thread, without waiting for the answer."""

from collections.abc import Callable
from functools import partial
from queue import SimpleQueue
from typing import Any

from flight_rl_msgs.msg import AutopilotSetPoint
from flight_rl_msgs.srv import ClearFault, InjectFault
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from std_srvs.srv import SetBool, Trigger

from flight_rl.recording.messages import AUTOPILOT
from flight_rl.ros.nodes.base import BaseNode
from flight_rl.ros.roles import LEADER_ROLES

_SERVICES = {
    **dict.fromkeys(("pause", "resume", "step", "reset", "stop", "revert"), Trigger),
    "inject_fault": InjectFault,
    "clear_fault": ClearFault,
    "set_learning": SetBool,
}


class Remote:
    """Queues requests until the node serves them. `reply` is the last answer, and whether it was a yes."""

    def __init__(self, node: BaseNode) -> None:
        self.reply = ("", True)
        self._sent_set_point = ""
        self._node = node
        self._clients = {name: node.create_client(kind, name) for name, kind in _SERVICES.items()}
        self._speed_clients = {
            leader: node.create_client(SetParameters, f"{leader}/set_parameters") for leader in LEADER_ROLES
        }
        self._set_points = node.advertise(AUTOPILOT)
        self._requests: SimpleQueue[Callable[[], None]] = SimpleQueue()

    def offers(self, service: str) -> bool:
        """Whether the flight has that service. A playback has only pause, resume and step."""
        return bool(self._clients[service].service_is_ready())

    def call(self, service: str, /, **fields: Any) -> None:
        """Call a service with these fields of its request."""
        request = _SERVICES[service].Request(**fields)
        self._requests.put(partial(self._send, self._clients[service], request, self._on_answer))

    def start(self) -> None:
        """Resume a flight that waits for its first visitor. Nobody has asked, so there is no reply."""
        self._clients["resume"].call_async(Trigger.Request())

    def set_speed(self, speed: float) -> None:
        """Set the simulated seconds a second; 0 is as fast as possible."""
        request = SetParameters.Request(parameters=[Parameter("speed", value=speed).to_parameter_msg()])
        done = f"speed {speed:g}" if speed else "as fast as possible"

        def on_answer(answer: Any) -> None:
            (result,) = answer.result().results
            self.report(result.reason or done, result.successful)

        self._requests.put(lambda: self._send(self._speed_clients[self._node.leader()], request, on_answer))

    def hold(self, **set_point: float) -> None:
        """Publish the given fields of a set-point."""
        self._sent_set_point = ", ".join(f"{key} {value:g}" for key, value in set_point.items())
        self._requests.put(partial(self._set_points.publish, AutopilotSetPoint(**set_point)))

    def on_status(self, status: Any) -> None:
        """Take the answer to a set-point from a FlightStatus."""
        if self._sent_set_point:
            self.reply = (status.message or f"sent {self._sent_set_point}", not status.message)

    def report(self, text: str, accepted: bool) -> None:
        """Make this the reply."""
        self._sent_set_point, self.reply = "", (text, accepted)

    def serve(self) -> None:
        """Send what has been asked for, in order. Call it from the node's thread."""
        while not self._requests.empty():
            self._requests.get()()

    def _send(self, client: Any, request: Any, on_answer: Callable[[Any], None]) -> None:
        if client.service_is_ready():
            client.call_async(request).add_done_callback(on_answer)
        else:
            self.report(f"nothing answers {client.srv_name}", False)

    def _on_answer(self, answer: Any) -> None:
        response = answer.result()
        self.report(response.message, response.success)
