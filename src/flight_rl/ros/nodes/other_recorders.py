"""Letting a `ros2 bag record` that is already running subscribe before step 0 is gone."""

import os
import time
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from flight_rl.recording.messages import EVERY_STEP, Topic
from flight_rl.ros.namespaces import domain_of
from flight_rl.ros.nodes.base import BaseNode

_RECORDER_NAME = "rosbag2_recorder"
_PATIENCE_S = 7.0  # Twice the 3 s that discovery may take. A recorder may want other topics only.


class OtherRecorders:
    """The rosbag2 recorders beside a node. DDS may tell of one seconds late, so their processes count too."""

    def __init__(self, node: BaseNode) -> None:
        self._node = node

    def have_subscribed(self) -> bool:
        """Whether the flight need wait no longer. Ask only once all the topics have publishers."""
        is_overdue = time.monotonic() > self._give_up_at
        recorders = {name for name in self._node.get_node_names() if name.startswith(_RECORDER_NAME)}
        if not recorders or is_overdue:
            return is_overdue or not self._is_one_running
        return all(recorders <= self._subscribers_of(t) for t in EVERY_STEP if self._node.publishers_of(t))

    @cached_property
    def _give_up_at(self) -> float:
        return time.monotonic() + _PATIENCE_S

    @cached_property
    def _is_one_running(self) -> bool:
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                if b"\0bag\0record\0" in (process / "cmdline").read_bytes():
                    entries = os.fsdecode((process / "environ").read_bytes()).split("\0")
                    if domain_of(dict(entry.partition("=")[::2] for entry in entries)) == domain_of(
                        os.environ
                    ):
                        return True
        return False

    def _subscribers_of(self, topic: Topic) -> set[str]:
        endpoints = self._node.get_subscriptions_info_by_topic(self._node.resolve_topic_name(topic.name))
        return {endpoint.node_name for endpoint in endpoints}
