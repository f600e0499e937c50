"""The message types that bags embed, from the same .msg files that ROS builds."""

from functools import cache

from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from flight_rl.recording.cdr import DEFINITIONS


@cache
def typestore() -> Typestore:
    """ROS 2 Jazzy's types and ours."""
    store = get_typestore(Stores.ROS2_JAZZY)
    types = {}
    for path in DEFINITIONS.glob("*.msg"):
        types.update(get_types_from_msg(path.read_text(encoding="utf-8"), f"flight_rl_msgs/msg/{path.stem}"))
    store.register(types)
    return store


@cache
def describe(type_name: str) -> tuple[str, str]:
    """A type's definition, with those of its parts, and its hash."""
    return typestore().generate_msgdef(type_name, ros_version=2)[0], typestore().hash_rihs01(type_name)
