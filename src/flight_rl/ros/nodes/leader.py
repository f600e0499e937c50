"""Leading the lock-step: what the simulator and the player share.

A step goes out when the one before has come back, the recorder is near enough, and the wall clock allows.
The first is repeated until the second goes out, so that nothing is lost to slow discovery.
"""

import json
import time
from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

from flight_rl_msgs.msg import FlightInfo as FlightInfoMessage
from flight_rl_msgs.msg import FlightStatus
from flight_rl_msgs.msg import Intervention as InterventionMessage
from rclpy.duration import Duration

from flight_rl.errors import FlightRlError, InputError
from flight_rl.recording import messages
from flight_rl.recording.cdr import encode_clock
from flight_rl.recording.flight_log import EXTERNAL, FlightInfo, Intervention
from flight_rl.recording.messages import Step, Topic
from flight_rl.ros.lockstep.watchdog import Watchdog
from flight_rl.ros.nodes.base import WATCH_PERIOD_S, BaseNode, silent, stamped
from flight_rl.ros.nodes.other_recorders import OtherRecorders
from flight_rl.ros.nodes.time_controls import TimeControls
from flight_rl.ros.roles import SENSES, parse_external

RECORDER_LEAD = 40
"""Steps that may be on their way to the recorder. Topics keep more than that, so it loses none."""

_START_PERIOD_S = 0.05
_REMINDER_S = 5.0
_RESULT_ACK_S = 2.0  # for the last status to reach everyone; only a dead or frozen subscriber takes it all
_FAILURE_ACK_S = 0.3
_OUTPUTS = {"altitude_loop": messages.ATTITUDE_REFERENCE, "attitude_controller": messages.COMMAND}


class LeaderNode(BaseNode):
    """Sends the steps that a subclass makes, and watches over the nodes that answer them."""

    def __init__(self, role: str, **options: Any) -> None:
        super().__init__(role, claims="simulator", **options)
        self.external = parse_external(
            self.declare(
                "external", "", "Roles played by your own nodes: altitude_loop, attitude_controller or both."
            )
        )
        self._start_timeout = self.declare(
            "start_timeout", 300.0, "Wall seconds to wait for the other nodes."
        )
        self.tick = 0
        self.step = 0
        self.started_at: float | None = None
        self.finished_at: float | None = None
        self.notice = ""
        self._other_recorders = OtherRecorders(self)
        self.gate = TimeControls(self, self).gate
        self._waited = self._stalled = 0.0
        self._watched_tick = 0
        self._is_connected = False

    def lead(
        self, info: FlightInfo, roles: Sequence[str], sent: Sequence[Topic], answers: Sequence[Topic]
    ) -> None:
        """Wait for `roles`. Each step is `sent` on some topics, and comes back on those of `answers`."""
        self.info = info
        self.watchdog = Watchdog([role for role in roles if role not in self.external], self.pid_of)
        others = (messages.CLOCK, messages.FLIGHT, messages.INTERVENTION, messages.STATUS)
        self._outputs = self.advertise_steps((*sent, *others))
        self._first_step: Step | None = None
        self._answers = self.listen_to_steps(answers, self._on_answer)
        self.listen(messages.HEARTBEAT, self._on_heartbeat)
        self._start_timer = self.every(_START_PERIOD_S, self._await_start)
        self.every(WATCH_PERIOD_S, self._watch)
        self.every(1.0, self._publish_info)
        self._publish_info()

    @abstractmethod
    def make_step(self) -> Step:
        """The messages of the present tick. Sets `step`."""

    @abstractmethod
    def take_answer(self, answer: Step) -> bool:
        """Use the answer to the present tick. Returns whether there is another step."""

    @abstractmethod
    def conclude(self) -> None:
        """Set `result`, `report` and `exit_status`."""

    def stored_result(self) -> dict[str, Any] | None:
        """What the last status carries."""
        return None if self.result is None else self.result.as_dict()

    def serve(self, name: str, kind: Any, handler: Callable[[Any], str]) -> None:
        """Offer a service. The handler says what it did, or refuses with an InputError."""

        def respond(request: Any, response: Any) -> Any:
            try:
                if self.finished_at is not None:
                    raise InputError("the flight has ended")
                if hasattr(response, "step"):
                    response.step = self.next_step()
                response.message, response.success = handler(request), True
            except InputError as refusal:
                response.message = str(refusal)
            return response

        self.create_service(kind, name, respond)

    def next_step(self) -> int:
        """The number of the step that goes out next."""
        return self.step + 1

    def announce(self, intervention: Intervention) -> None:
        """Publish an intervention, which must precede the reference that counts it."""
        message = InterventionMessage(**intervention.message_fields())
        self._outputs[messages.INTERVENTION].publish(stamped(message, intervention.tick))

    def interrupt(self) -> None:
        self.notice, self.report = "interrupted", f"Interrupted at step {self.step}."
        self.publish_status(FlightStatus.FAILED)
        self.done = True

    def leave(self, error: Exception | None) -> None:
        """Tell the other nodes of an error, and let the last status reach them."""
        if error is not None:
            self.notice = str(error)
            self.publish_status(FlightStatus.FAILED)
        patience = Duration(seconds=_RESULT_ACK_S if error is None else _FAILURE_ACK_S)
        self._outputs[messages.STATUS].wait_for_all_acked(patience)

    def _await_start(self) -> None:
        self._waited += _START_PERIOD_S
        awaited = self.watchdog.not_ready()
        if not awaited:
            if self._is_connected:
                self._start()
                return
            self._is_connected = self._check_connections()  # if so, this repeat reaches everyone
            self._send_first_step()
            if self._is_connected:
                return
            awaited = [self._holding_up()]
        self.notice = f"waiting for {', '.join(awaited)}"
        if self._waited > self._start_timeout:
            raise FlightRlError(f"gave up {self.notice} after {self._start_timeout:g} s")
        if self._waited % _REMINDER_S < _START_PERIOD_S < self._waited - _START_PERIOD_S:
            self.get_logger().info(self.notice)
        self.publish_status()

    def _send_first_step(self) -> None:
        if self._first_step is None:
            self._complete_info()
            self._first_step = self.make_step()
        self._send(self._first_step)

    def _complete_info(self) -> None:
        """Add what is known once the controller has loaded. A user's node is offered all the sensors."""
        heartbeats = self.watchdog.heartbeats
        if (loaded := heartbeats.get("attitude_controller")) is not None:
            self.info = self.info._replace(controller=loaded.controller, weights_sha256=loaded.weights_sha256)
        if self.external:
            self.info = self.info._replace(controller=EXTERNAL)
        if self.external or any(SENSES in heartbeat.heeds for heartbeat in heartbeats.values()):
            self.info = self.info._replace(senses=True)
        self._publish_info()

    def _send(self, step: Step) -> None:
        self._outputs[messages.CLOCK].publish(encode_clock(self.tick))
        for topic, data in step.items():
            self._outputs[topic].publish(data)

    def _on_heartbeat(self, heartbeat: Any) -> None:
        self.watchdog.hear(heartbeat)
        self.proceed()

    def _on_answer(self, topic: Topic, data: bytes) -> None:
        if self._first_step is not None and self._answers.offer(topic, data) and self._answers.whole:
            if self.tick:
                self.gate.pacer.answered(time.monotonic())
            self.proceed()

    def proceed(self) -> None:
        """Send the next step, or end the flight, if nothing stands in the way."""
        recorded = self.watchdog.awaited_tick.get("recorder", self.tick + 1)
        if self.finished_at is not None:
            if recorded > self.tick:
                self.end()
            return
        if self.started_at is None or (answer := self._answers.whole) is None:
            return
        if self.tick - recorded >= RECORDER_LEAD or not self.gate.allows_step():
            return
        if not self.tick:
            self.started_at = time.monotonic()  # A pause before the first step is no part of the flight.
        self._answers.advance()
        if self.take_answer(answer):
            self.tick += 1
            self._send(self.make_step())
        else:
            self.finished_at = time.monotonic()
            self.publish_status()
            self.proceed()

    def _check_connections(self) -> bool:
        has_answers = not self.watchdog.behind(0) and self._answers.whole is not None
        return has_answers and self._other_recorders.have_subscribed()

    def _start(self) -> None:
        self._start_timer.cancel()
        self.notice = ""
        self.started_at = time.monotonic()
        self.gate.pacer.restart(self.started_at)
        self.publish_status()
        self.proceed()

    def end(self) -> None:
        """Publish the result, which releases the other nodes."""
        self.conclude()
        self.publish_status(FlightStatus.ENDED)
        self.done = True

    def _watch(self) -> None:
        # Counting calls, not time, forgives a pause that this process shares, such as Ctrl-Z.
        elapsed = self.watchdog.let_pass(WATCH_PERIOD_S, self.started_at is None)
        silence, role = self.watchdog.longest_silence()
        if silence >= self.timeout:
            raise FlightRlError(silent(role, self.timeout))
        if self.started_at is None:
            return
        if not self.tick and self.finished_at is None:
            self._send_first_step()
        lead = self.tick - self.watchdog.awaited_tick.get("recorder", self.tick)
        held_up = not self._answers.whole or lead >= RECORDER_LEAD
        self._stalled = self._stalled + elapsed if held_up and self.tick == self._watched_tick else 0.0
        self._watched_tick = self.tick
        if self._stalled > self.timeout:
            raise FlightRlError(f"step {self.step} has waited {self.timeout:g} s for {self._holding_up()}")
        self.publish_status()

    def _holding_up(self) -> str:
        """The node that the present step waits for. The user's own give no heartbeat."""
        behind = self.watchdog.behind(self.tick)
        silence, role = self.watchdog.longest_silence()
        if silence > self.timeout / 2:
            return f"the {role} node"
        if self.external and (not self._answers.whole or behind):
            return " or ".join(
                f"your {role} node ({', '.join(self.publishers_of(_OUTPUTS[role])) or 'not running'}) to "
                f"publish on {self.resolve_topic_name(_OUTPUTS[role].name)} with the reading's header"
                for role in self.external
            )
        return f"the {behind[0]} node" if behind else self._answers.awaited() or "ros2 bag record"

    def _publish_info(self) -> None:
        self._outputs[messages.FLIGHT].publish(FlightInfoMessage(**self.info.message_fields()))

    def publish_status(self, phase: str | None = None) -> None:
        """Say how the flight stands. The other nodes answer with a heartbeat."""
        if phase is None:
            flying = FlightStatus.PAUSED if self.gate.paused else FlightStatus.FLYING
            phase = FlightStatus.WAITING if self.started_at is None else flying
        status = FlightStatus(
            step=self.step,
            phase=phase,
            message=self.notice,
            result=json.dumps(result) if (result := self.stored_result()) else "",
            latency_mean=self.gate.pacer.latency_mean(),
            latency_p99=self.gate.pacer.latency_p99(),
            latency_max=self.gate.pacer.latency_max,
            missed_deadlines=self.gate.pacer.missed_deadlines,
        )
        self._outputs[messages.STATUS].publish(stamped(status, self.tick))
