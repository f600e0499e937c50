"""What all the nodes share: parameters, topics, wall timers, signs of life, and ending with the flight."""

from collections.abc import Callable, Collection, Iterable
from contextlib import ExitStack
from functools import partial
from importlib import import_module
from typing import Any

from flight_rl_msgs.msg import FlightStatus, Heartbeat
from rcl_interfaces.msg import ParameterDescriptor
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

from citation_sim import CitationError
from flight_rl.errors import FlightRlError, InputError
from flight_rl.recording import messages
from flight_rl.recording.cdr import stamp
from flight_rl.recording.messages import Topic
from flight_rl.ros.lockstep.inbox import BACKLOG, StepInbox
from flight_rl.ros.lockstep.silence import Silence
from flight_rl.ros.namespaces import claim, holder_pid
from flight_rl.ros.parameters import Value, coerce
from flight_rl.ros.roles import DEFAULT_TIMEOUT_S

WATCH_PERIOD_S = 0.25
_LAST_STATUS_WAIT_S = 1.0  # of the leader's statuses or its silence, so a busy machine does not shorten it


def message_class(topic: Topic) -> Any:
    """The class that rosidl generated for a topic's type."""
    package, _, name = topic.type.split("/")
    return getattr(import_module(f"{package}.msg"), name)


def stamped(message: Any, tick: int) -> Any:
    """The message, with its header set to that simulated time."""
    message.header.stamp.sec, message.header.stamp.nanosec = stamp(tick)
    return message


class BaseNode(Node):
    """A node that holds its role alone, and stops at the first error in any of its callbacks.

    Closing `resources` destroys it and then frees its role, also where its constructor did not finish.
    """

    def __init__(self, role: str, resources: ExitStack, claims: str | None = None, **options: Any) -> None:
        super().__init__(role, **options)
        self.resources = resources.enter_context(ExitStack())
        resources.callback(self.destroy_node)
        self.resources.enter_context(claim(self.get_namespace(), claims or role))
        self.role = role
        self.done = False
        self.error: Exception | None = None
        self.result: Any = None
        self.report = ""
        self.exit_status = 0
        self._wall_clock = Clock(clock_type=ClockType.STEADY_TIME)
        self.timeout = self.declare(
            "timeout", DEFAULT_TIMEOUT_S, "Wall seconds after which a silent node is dead."
        )
        if not self.timeout >= 1:
            raise InputError(f"the parameter timeout must be at least 1 s, not {self.timeout:g}")

    def declare(self, name: str, default: Value, description: str, *, read_only: bool = True) -> Value:
        """Declare a parameter and return its value."""
        descriptor = ParameterDescriptor(description=description, read_only=read_only, dynamic_typing=True)
        return coerce(name, self.declare_parameter(name, default, descriptor).value, type(default))

    def advertise(self, topic: Topic) -> Any:
        """A publisher, which takes bytes as well as messages."""
        return self.create_publisher(message_class(topic), topic.name, _qos(topic, topic.depth))

    def listen(self, topic: Topic, callback: Callable[[Any], object], *, raw: bool = False) -> None:
        """Subscribe. The callback gets bytes from a raw topic, and messages from any other."""
        guarded = self._guarded(callback)
        qos = _qos(topic, BACKLOG if topic.raw else topic.depth)
        self.create_subscription(message_class(topic), topic.name, guarded, qos, raw=raw or topic.raw)

    def advertise_steps(self, topics: Collection[Topic]) -> dict[Topic, Any]:
        """Publishers for these topics and their companions."""
        companions = (companion for topic in topics for companion in messages.COMPANIONS.get(topic, ()))
        return {topic: self.advertise(topic) for topic in _companions_first({*topics, *companions})}

    def listen_to_steps(
        self, topics: Iterable[Topic], callback: Callable[[Topic, bytes], object]
    ) -> StepInbox:
        """Subscribe to parts of each step. The callback should offer each to the inbox that is returned."""
        names = {topic: self.resolve_topic_name(topic.name) for topic in _companions_first(topics)}
        for topic in names:
            self.listen(topic, partial(callback, topic))
        return StepInbox(names)

    def every(self, seconds: float, callback: Callable[[], object]) -> Any:
        """A timer on the wall clock, whatever `use_sim_time` says."""
        guarded = self._guarded(lambda _: callback())
        # Kilted passes a TimerInfo to a callback that can take an argument.
        return self.create_timer(seconds, lambda: guarded(None), clock=self._wall_clock)

    def publishers_of(self, topic: Topic) -> list[str]:
        """The names of the nodes that publish on a topic."""
        endpoints = self.get_publishers_info_by_topic(self.resolve_topic_name(topic.name))
        return sorted(endpoint.node_name for endpoint in endpoints)

    def leader(self) -> str:
        """The role of the node that sends the steps."""
        return "player" if "player" in self.publishers_of(messages.STATUS) else "simulator"

    def pid_of(self, role: str) -> int:
        """The process of a node of this flight, or 0 if it is on another machine."""
        return holder_pid(self.get_namespace(), role)

    def interrupt(self) -> None:
        """Called once on Ctrl-C or the like. The node is served until it is done."""
        self.done = True

    def leave(self, error: Exception | None) -> None:
        """Called once before the node is destroyed, with the error that ends the process, if any."""

    def _guarded(self, callback: Callable[[Any], object]) -> Callable[[Any], None]:
        # The events executor would log an exception with its traceback before passing it on.
        def guarded(message: Any) -> None:
            if self.done:
                return
            try:
                callback(message)
            except CitationError as error:
                self.done, self.error = True, FlightRlError(f"the {self.role} node failed: {error}")
            except Exception as error:
                self.done, self.error = True, error

        return guarded


class FlightNode(BaseNode):
    """A node that follows the simulator or the player: it answers each status, and ends with the flight."""

    awaits_last_status = False
    """Whether, when interrupted, it stays a moment for the status that holds the result."""

    def __init__(self, role: str, **options: Any) -> None:
        super().__init__(role, **options)
        self.heartbeat = Heartbeat(node=role)
        self._heartbeats = self.advertise(messages.HEARTBEAT)
        self._silence = Silence(partial(self.pid_of, "simulator"))
        self._is_starting = True
        self._is_interrupted = False
        self._statuses_left = round(_LAST_STATUS_WAIT_S / WATCH_PERIOD_S)
        self.listen(messages.STATUS, self.on_status)
        self.every(WATCH_PERIOD_S, self._watch)

    def awaited_tick(self) -> int:
        """The first tick that the node is not through with."""
        return 0

    def beat(self) -> None:
        """Publish a heartbeat."""
        self._heartbeats.publish(stamped(self.heartbeat, self.awaited_tick()))

    def on_status(self, status: FlightStatus) -> None:
        """Answer the sign of life of the node that leads."""
        self._statuses_left -= self._is_interrupted
        self.done = status.phase in (FlightStatus.ENDED, FlightStatus.FAILED) or not self._statuses_left
        self._is_starting = status.phase == FlightStatus.WAITING
        self._silence.end()
        if not self.done:
            self.beat()

    def interrupt(self) -> None:
        self._is_interrupted = True
        self.done = self._is_starting or not self.awaits_last_status

    def leave(self, error: Exception | None) -> None:
        """Tell the node that leads why this one has failed."""
        if error is not None and error is self.error:
            self.heartbeat.failure = str(error)
            self.heartbeat.exit_status = getattr(error, "exit_status", 1)
            self.beat()

    def _watch(self) -> None:
        # Counting calls, not time, forgives a pause that this process shares, such as Ctrl-Z.
        self._silence.extend(WATCH_PERIOD_S, self._is_starting)
        if self._is_interrupted:
            self.done = self._silence.seconds >= _LAST_STATUS_WAIT_S
        elif self._silence.seconds >= self.timeout:
            raise FlightRlError(silent(self.leader(), self.timeout))


def silent(role: str, timeout: float) -> str:
    """The message for a node that gives no sign of life."""
    return f"the {role} node has not answered for {timeout:g} s: it has died or is frozen"


def _companions_first(topics: Iterable[Topic]) -> list[Topic]:
    """DDS connects in order, so once step 0 has arrived, a companion first sent later cannot be lost."""
    return sorted(topics, key=lambda topic: (topic in messages.EVERY_STEP, topic.name))


def _qos(topic: Topic, depth: int) -> QoSProfile:
    durability = DurabilityPolicy.TRANSIENT_LOCAL if topic.latched else DurabilityPolicy.VOLATILE
    return QoSProfile(depth=depth, durability=durability)
