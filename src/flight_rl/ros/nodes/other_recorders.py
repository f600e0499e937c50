"""Letting a `ros2 bag record` that is already running subscribe before step 0 is gone."""

import time

from flight_rl.recording.messages import EVERY_STEP, Topic
from flight_rl.ros.nodes.base import BaseNode

_RECORDER_NAME = "rosbag2_recorder"
_DISCOVERY_S = 0.5  # from making a node until it knows the names of those already running
_PATIENCE_S = 2.0  # for a recorder that does not subscribe, since it may want other topics only


class OtherRecorders:
    """The rosbag2 recorders that a node can see."""

    def __init__(self, node: BaseNode) -> None:
        self._node = node
        self._discovered_at = time.monotonic() + _DISCOVERY_S
        self._give_up_at: float | None = None

    def have_subscribed(self) -> bool:
        """Whether the flight need wait no longer. Ask only once all the topics have publishers."""
        now = time.monotonic()
        self._give_up_at = self._give_up_at or now + _PATIENCE_S
        if now < self._discovered_at:
            return False
        recorders = {name for name in self._node.get_node_names() if name.startswith(_RECORDER_NAME)}
        if not recorders or now > self._give_up_at:
            return True
        return all(recorders <= self._subscribers_of(t) for t in EVERY_STEP if self._node.publishers_of(t))

    def _subscribers_of(self, topic: Topic) -> set[str]:
        endpoints = self._node.get_subscriptions_info_by_topic(self._node.resolve_topic_name(topic.name))
        return {endpoint.node_name for endpoint in endpoints}
