"""The viewer node: it samples the flight on the wall clock and publishes ROS's standard topics."""

from collections.abc import Iterator
from typing import Any

from diagnostic_msgs.msg import DiagnosticArray
from rclpy.qos import QoSProfile, ReliabilityPolicy

from flight_rl.flight.faults import Fault, FaultSchedule
from flight_rl.recording import messages
from flight_rl.recording.flight_log import FlightInfo, Intervention, InterventionQueue
from flight_rl.recording.messages import LEARNER, REFERENCE, STATE, Topic
from flight_rl.ros.nodes.base import FlightNode, message_class
from flight_rl.ros.viewing import diagnostics
from flight_rl.ros.viewing.aircraft import Aircraft
from flight_rl.ros.viewing.motion import Motion, Trail, flown_pose, header, reference_pose
from flight_rl.ros.viewing.topics import BODY_FRAME, TOPICS

POSE_PERIOD_S = 0.05
SLOW_PERIOD_S = 0.5
_NEWEST_ONLY = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


class ViewerNode(FlightNode):
    """Only listens: no step waits for it, and it publishes no more often in a faster flight."""

    def __init__(self, **options: Any) -> None:
        super().__init__("viewer", **options)
        self._outputs = {name: self.advertise(Topic(name, kind)) for name, kind in TOPICS.items()}
        self._newest: dict[Topic, bytes] = {}
        self._status: Any = None
        self._scheduled: tuple[Fault, ...] = ()
        self._interventions: dict[int, Intervention] = {}
        self._faults: tuple[Fault, ...] = ()
        self._state: Any = None
        self._motion = Motion()
        self._aircraft = Aircraft(BODY_FRAME)
        self._flown, self._wanted = Trail(), Trail()
        self._polled = {
            topic: self.create_subscription(message_class(topic), topic.name, lambda _: None, _NEWEST_ONLY)
            for topic in (STATE, REFERENCE, LEARNER)
        }
        self.listen(messages.FLIGHT, self._on_flight)
        self.listen(messages.INTERVENTION, self._on_intervention)
        self.every(POSE_PERIOD_S, self._show_new_state)
        self.every(SLOW_PERIOD_S, self._show_all)

    @property
    def subscriptions(self) -> Iterator[Any]:
        """Those that the executor serves. Waking it for the others at each step would slow the flight."""
        return (each for each in super().subscriptions if each not in self._polled.values())

    def on_status(self, status: Any) -> None:
        self._status = status
        super().on_status(status)
        if self.done:
            self._show_all()

    def _on_flight(self, message: Any) -> None:
        source = self.resolve_topic_name(messages.FLIGHT.name)
        self._scheduled = tuple(FlightInfo.from_message(message, source).scenario.faults)

    def _on_intervention(self, message: Any) -> None:
        if message.kind != "set_point":
            self._interventions[message.number] = Intervention.from_message(message)

    def _show_new_state(self) -> None:
        if self._sample():
            self._show_aircraft()

    def _show_all(self) -> None:
        """Also repeats a paused flight's last state, for a viewer that opens meanwhile."""
        self._sample()
        if self._state is not None:
            self._show_aircraft()
            self._outputs["flown_path"].publish(self._flown.path())
            self._outputs["reference_path"].publish(self._wanted.path())
        entries = [diagnostics.of_faults(self._faults)]
        if self._status is not None:
            entries.append(diagnostics.of_flight(self._status))
        if LEARNER in self._newest:
            entries.append(diagnostics.of_learner(messages.decode_learner(self._newest[LEARNER])))
        tick = self._state.tick if self._state else 0
        self._outputs["diagnostics"].publish(DiagnosticArray(header=header(tick), status=entries))

    def _show_aircraft(self) -> None:
        self._outputs["tf"].publish(self._motion.transforms)
        self._outputs["odom"].publish(self._motion.odometry)
        self._outputs["imu"].publish(self._motion.imu)
        deflections = (self._state.elevator, self._state.aileron, self._state.rudder)
        failed = {fault.surface for fault in self._faults if fault.surface}
        self._outputs["markers"].publish(self._aircraft.markers(deflections, failed))

    def _sample(self) -> bool:
        """Take in the newest state, and say whether there was one."""
        for topic, subscription in self._polled.items():
            if taken := subscription.handle.take_message(subscription.msg_type, True):
                self._newest[topic] = taken[0]
        if STATE not in self._newest or REFERENCE not in self._newest:
            return False
        before, state = self._state, STATE.codec.fields(self._newest.pop(STATE))
        reference = REFERENCE.codec.fields(self._newest[REFERENCE])
        # A reset restarts the steps while the ticks run on. A bag played in a loop takes both back.
        if before and (state.tick - state.step != before.tick - before.step or state.tick < before.tick):
            self._flown, self._wanted = Trail(), Trail()
        self._state, pose = state, flown_pose(state)
        self._motion.update(state, pose)
        self._flown.add(state.tick, pose)
        self._wanted.add(state.tick, reference_pose(state, reference))
        self._faults = self._faults_at(reference.step, reference.interventions)
        return True

    def _faults_at(self, step: int, interventions: int) -> tuple[Fault, ...]:
        """Worked out from the flight's start each time, since samples skip steps and resets."""
        schedule = FaultSchedule(self._scheduled)
        known = (self._interventions[number] for number in sorted(self._interventions))
        for intervention in InterventionQueue(known).due(interventions):
            intervention.apply_to_faults(schedule)
        return schedule.active(step)
