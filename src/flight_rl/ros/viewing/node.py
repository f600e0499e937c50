"""The viewer node: it samples the flight on the wall clock and publishes ROS's standard topics."""

from typing import Any

from diagnostic_msgs.msg import DiagnosticArray

from flight_rl.recording.messages import Topic
from flight_rl.ros.viewer_topics import VIEWER_TOPICS
from flight_rl.ros.viewing import diagnostics
from flight_rl.ros.viewing.frames import BODY_FRAME
from flight_rl.ros.viewing.marker import AircraftMarker
from flight_rl.ros.viewing.motion import Motion, Trail, flown_pose, header, reference_pose
from flight_rl.ros.viewing.sampler import SamplingNode, Snapshot

POSE_PERIOD_S = 0.05
SLOW_PERIOD_S = 0.5
_DRAWINGS = ("markers", "flown_path", "reference_path")


class ViewerNode(SamplingNode):
    """Only listens: no step waits for it, and it publishes no more often in a faster flight."""

    def __init__(self, **options: Any) -> None:
        super().__init__("viewer", **options)
        self._outputs = {name: self.advertise(Topic(name, kind)) for name, kind in VIEWER_TOPICS.items()}
        self._status: Any = None
        self._motion = Motion()
        self._aircraft = AircraftMarker(BODY_FRAME)
        self._flown, self._wanted = Trail(), Trail()
        self._drawings_shown = False
        self.every(POSE_PERIOD_S, self._show_new_state)
        self.every(SLOW_PERIOD_S, self._show_all)

    def on_status(self, status: Any) -> None:
        self._status = status
        super().on_status(status)
        if self.done:
            self._show_all()

    def _show_new_state(self) -> None:
        """The drawings are large, so they follow each pose only while they are shown."""
        if snapshot := self._sample():
            self._show_motion()
            if self._drawings_shown:
                self._show_drawings(snapshot)

    def _show_all(self) -> None:
        """Also repeats a paused flight's last state, for a viewer that opens meanwhile."""
        self._sample()
        if snapshot := self.sampler.latest:
            self._show_motion()
            self._show_drawings(snapshot)
        self._show_diagnostics(snapshot)
        self._drawings_shown = any(
            subscriber.node_name != "recorder"
            for name in _DRAWINGS
            for subscriber in self.get_subscriptions_info_by_topic(self.resolve_topic_name(name))
        )

    def _show_motion(self) -> None:
        self._outputs["tf"].publish(self._motion.transforms)
        self._outputs["odom"].publish(self._motion.odometry)
        self._outputs["imu"].publish(self._motion.imu)

    def _show_drawings(self, snapshot: Snapshot) -> None:
        self._outputs["markers"].publish(self._aircraft.message(snapshot.deflections, snapshot.failed))
        self._outputs["flown_path"].publish(self._flown.path())
        self._outputs["reference_path"].publish(self._wanted.path())

    def _show_diagnostics(self, snapshot: Snapshot | None) -> None:
        entries = [
            diagnostics.of_faults(snapshot.faults if snapshot else ()),
            diagnostics.of_sensors(snapshot.blamed if snapshot else ()),
        ]
        if self._status is not None:
            entries.append(diagnostics.of_flight(self._status))
        if snapshot and (learner := snapshot.learner):
            entries.append(diagnostics.of_learner(learner))
        for entry in entries:
            entry.hardware_id = self.sampler.info.airframe.name if self.sampler.info else ""
        tick = snapshot.state.tick if snapshot else 0
        self._outputs["diagnostics"].publish(DiagnosticArray(header=header(tick), status=entries))

    def _sample(self) -> Snapshot | None:
        """Take in the newest state, if there is one."""
        snapshot = next(iter(self.sampler.poll()), None)
        if snapshot is not None:
            if snapshot.restarted:
                self._flown, self._wanted = Trail(), Trail()
            state, pose = snapshot.state, flown_pose(snapshot.state)
            self._motion.update(state, pose)
            self._flown.add(state.tick, pose)
            self._wanted.add(state.tick, reference_pose(state, snapshot.reference))
        return snapshot
