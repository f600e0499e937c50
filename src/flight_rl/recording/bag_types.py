"""The message types that bags embed, from the same .msg files that ROS builds."""

from functools import cache
from typing import Any

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from flight_rl.recording.cdr import DEFINITIONS, stamp
from flight_rl.recording.messages import Topic


@cache
def typestore() -> Typestore:
    """ROS 2 Jazzy's types and ours."""
    store = get_typestore(Stores.ROS2_JAZZY)
    types = {}
    for path in DEFINITIONS.glob("*.msg"):
        types.update(get_types_from_msg(path.read_text(encoding="utf-8"), f"flight_rl_msgs/msg/{path.stem}"))
    store.register(types)
    return store


def serialize(topic: Topic, tick: int, fields: dict[str, Any]) -> bytes:
    """A message of any of our stamped types, without ROS."""
    types: dict[str, Any] = typestore().types
    header = types["std_msgs/msg/Header"](types["builtin_interfaces/msg/Time"](*stamp(tick)), "")
    return bytes(typestore().serialize_cdr(types[topic.type](header=header, **fields), topic.type))


def deserialize(topic: Topic, data: bytes) -> Any:
    """A message of any of our types, without ROS."""
    return typestore().deserialize_cdr(data, topic.type)
