"""Among rosbag2's nodes. Plain rclpy nodes do here what those do: subscribe late, and publish unasked."""

import sys
import time

import pytest
from flight_rl_msgs.msg import AircraftState, FlightInfo, SurfaceCommand

from flight_rl.analysis.bag_reader import Bag
from flight_rl.recording import messages
from flight_rl.ros.graph import fly_graph
from flight_rl.ros.nodes.base import message_class
from flight_rl.ros.roles import CONTROLLER_ROLES
from tests.ros.harness import Onlooker, eventually

pytestmark = pytest.mark.ros


def test_a_recorder_that_was_started_first_gets_step_0_though_it_subscribes_late(processes, onlooker):
    processes.start(sys.executable, "-c", "import time; time.sleep(600)", "bag", "record", "-a")
    processes.node("composed", scenario="endless.yaml", controller="pid")
    onlooker.until(lambda: "bag record" in onlooker.status("waiting").message)
    with Onlooker(name="rosbag2_recorder") as recorder:
        time.sleep(0.5)
        received = [recorder.collect(message_class(topic), topic.name, 1000) for topic in messages.EVERY_STEP]
        recorder.until(lambda: all(received) and received[0][-1].step)
    assert [each[0].step for each in received] == [0] * len(received)


def test_step_0_is_repeated_in_a_pause(processes, onlooker):
    processes.node("composed", scenario="short.yaml", controller="pid", paused=True)
    onlooker.status("paused")
    received = [onlooker.collect(AircraftState, "state"), onlooker.collect(SurfaceCommand, "command")]
    onlooker.until(lambda: all(received))
    assert [each[0].step for each in received] == [0, 0]


@pytest.mark.parametrize("first", [0, 30])
def test_controller_nodes_answer_a_played_bag_or_say_what_they_lack(first, processes, onlooker):
    from rclpy.qos import DurabilityPolicy, QoSProfile

    fly_graph(processes.folder / "short.yaml", "pid", bag=processes.folder / "bag")
    with Bag(processes.folder / "bag") as bag:
        info, steps = bag.info, [step for _, step in bag.steps(messages.EVERY_STEP)]
    log = processes.folder / "nodes.log"
    with log.open("w") as file:
        processes.node("composed", roles=CONTROLLER_ROLES, stdout=file)
    commands = onlooker.collect(SurfaceCommand, "command", 1000)
    played = {
        t: onlooker.node.create_publisher(message_class(t), t.name, 1000)
        for t in (messages.REFERENCE, messages.READING)
    }
    onlooker.until(lambda: all(publisher.get_subscription_count() == 2 for publisher in played.values()))
    eventually(lambda: "waiting for a message on /flight" in log.read_text())
    for step in steps[first:]:
        for topic, publisher in played.items():
            publisher.publish(step[topic])
    latched = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    onlooker.node.create_publisher(FlightInfo, "flight", latched).publish(FlightInfo(**info.message_fields()))
    if first:
        eventually(lambda: "step 0 on /reading, where step 30 came" in log.read_text())
    else:
        onlooker.until(lambda: commands and commands[-1].step == 199)
        assert commands[-1].elevator == messages.decode_command(steps[-1][messages.COMMAND])[0]
