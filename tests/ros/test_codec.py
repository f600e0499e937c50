"""Our CDR against rclpy's."""

from array import array

import pytest
from rclpy.serialization import deserialize_message, serialize_message

from flight_rl.recording import messages
from flight_rl.recording.cdr import encode_clock, tick_of
from flight_rl.ros.nodes.base import message_class, stamped

pytestmark = pytest.mark.ros


@pytest.mark.parametrize("topic", messages.STEP_TOPICS, ids=lambda topic: topic.name)
def test_both_read_what_the_other_wrote(topic):
    kind = message_class(topic)
    blank = {name: getattr(kind(), name) for name in topic.codec.field_names}
    fields = {
        name: (0.5,) * (4 - 2 * index) if isinstance(zero, array) else type(zero)(index + 1.25)
        for index, (name, zero) in enumerate(blank.items())
    }
    message = stamped(kind(**fields), 12_345)
    assert deserialize_message(topic.codec.encode(12_345, *fields.values()), kind) == message
    for length in range(10):
        message.header.frame_id = "x" * length
        data = serialize_message(message)
        assert (
            deserialize_message(topic.codec.encode(12_345, *fields.values(), frame=b"x" * length), kind)
            == message
        )
        assert (tick_of(data), topic.codec.decode(data)) == (12_345, tuple(fields.values()))


def test_clock():
    clock = deserialize_message(encode_clock(12_345), message_class(messages.CLOCK)).clock
    assert (clock.sec, clock.nanosec) == (123, 450_000_000)
