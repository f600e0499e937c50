"""The sampler and the history, fed through real topics."""

import math

import numpy as np
import pytest
from flight_rl_msgs.msg import FlightInfo as FlightInfoMessage
from flight_rl_msgs.msg import Intervention as InterventionMessage
from rclpy.qos import DurabilityPolicy, QoSProfile

from flight_rl import Scenario
from flight_rl.control.interface import STATES, Reference
from flight_rl.recording import messages
from flight_rl.recording.flight_log import FlightInfo, Intervention
from flight_rl.recording.messages import FLIGHT, GUIDANCE, INTERVENTION, REFERENCE, SENSOR_HEALTH, STATE
from flight_rl.ros.nodes.base import message_class, stamped
from flight_rl.ros.viewing import diagnostics, history
from flight_rl.ros.viewing.chart_figure import ChartFigure
from flight_rl.ros.viewing.page import readouts
from flight_rl.ros.viewing.running_score import RunningScore
from flight_rl.ros.viewing.sampler import Sampler
from tests.ros.harness import Onlooker, eventually

pytestmark = pytest.mark.ros

ICING = {"kind": "icing", "fraction": 0.5, "at_s": 50}


class Feed:
    """Publishes as a flight does, to a sampler on the same node."""

    def __init__(self, node):
        self.sampler, self.history, self.count = Sampler(node, depth=10), history.History(), 0
        qos = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)
        topics = (FLIGHT, INTERVENTION, REFERENCE, GUIDANCE, SENSOR_HEALTH, STATE)
        self.out = {topic: node.create_publisher(message_class(topic), topic.name, qos) for topic in topics}
        eventually(lambda: all(each.get_subscription_count() for each in self.out.values()))
        info = FlightInfo(Scenario(faults=[ICING]), 0, "pid", "pid")
        self.out[FLIGHT].publish(FlightInfoMessage(**info.message_fields()))

    def intervene(self, tick, step, kind, /, **arguments):
        self.count += 1
        fields = Intervention(tick, step, self.count, kind, arguments, "").message_fields()
        self.out[INTERVENTION].publish(stamped(InterventionMessage(**fields), tick))

    def step(self, tick, step=None, heading=None, blamed=None):
        step = tick if step is None else step
        reference = Reference(2000.0, heading=heading)
        for topic, data in messages.reference_messages(tick, step, reference, self.count).items():
            self.out[topic].publish(data)
        if blamed:
            health = SENSOR_HEALTH.codec.encode(tick, step, *(name == blamed for name in STATES))
            self.out[SENSOR_HEALTH].publish(health)
        state = dict.fromkeys(STATE.codec.field_names, 0.0) | {"step": step, "altitude": float(step)}
        self.out[STATE].publish(STATE.codec.encode(tick, *state.values()))
        (snapshot,) = eventually(self.sampler.poll)
        self.history.add(snapshot)
        return snapshot


@pytest.fixture
def feed():
    with Onlooker("/sampled") as onlooker:
        yield Feed(onlooker.node)


def test_each_intervention_is_applied_once_and_a_reset_undoes_them(feed, monkeypatch):
    applied, apply = [], Intervention.apply_to_faults
    monkeypatch.setattr(Intervention, "apply_to_faults", lambda *both: applied.append(apply(*both)))
    for tick in range(0, 200, 2):
        feed.intervene(tick, tick, "inject_fault", kind="stuck", surface="rudder", at_s=tick / 100)
        assert feed.step(tick).failed == {"rudder"}
        feed.intervene(tick + 1, tick + 1, "clear_fault", kind=None, target="rudder")
        assert not feed.step(tick + 1).faults
    assert len(applied) == 200

    feed.intervene(200, 200, "inject_fault", kind="stuck", surface="rudder", at_s=2)
    assert len(feed.step(6000).faults) == 2
    feed.intervene(6001, 0, "reset")
    assert not feed.step(6001, 0).faults
    assert feed.history.columns()["time"].tolist() == [0]


def test_a_sensor_is_blamed_only_while_the_controller_says_so(feed):
    snapshot = feed.step(100, blamed="alpha")
    assert diagnostics.of_sensors(snapshot.blamed).message == "blamed: alpha"
    assert readouts.sensors(snapshot).count("blamed") == 1
    assert feed.step(200).blamed == []


def test_the_score_so_far_is_the_mean_error_since_the_reset(feed):
    def altitude_nmae(*snapshots):
        score = RunningScore()
        for snapshot in snapshots:
            score.add(snapshot)
        return score.channel_nmae_percent().get("altitude")

    at_1990, at_1992, at_1996 = (feed.step(tick) for tick in (1990, 1992, 1996))  # each is at `step` metres
    eight_metres = altitude_nmae(at_1990, at_1992)
    assert eight_metres > 0
    assert altitude_nmae(at_1990, at_1992, at_1992, at_1996) == pytest.approx(eight_metres * 6 / 8)
    assert altitude_nmae(at_1990, at_1992, feed.step(1997, 0)) is None


def test_the_charts_show_the_last_40_s_with_faults_marked_and_headings_across_north(feed):
    for tick in range(0, 7001, 50):
        feed.step(tick, heading=math.radians(350))
    columns = feed.history.columns()
    assert columns["time"][[0, -1]].tolist() == [30, 70]
    np.testing.assert_array_equal(columns["fault"], columns["time"] > 50)
    np.testing.assert_allclose(columns["wanted_heading"], -10)

    charts = ChartFigure()
    charts.show(columns)
    altitude = charts.figure.axes[0]
    assert altitude.get_xlim() == (30, 70)
    assert [line.get_ydata()[-1] for line in altitude.lines] == [7000, 2000]
    assert altitude.get_ylim()[0] < 2000 and altitude.get_ylim()[1] > 7000
