"""Services and set-points, on a flight in another process."""

import json
import math
import signal

import numpy as np
import pytest
from flight_rl_msgs.msg import AutopilotSetPoint, LearnerStatus, SetPoint
from flight_rl_msgs.srv import ClearFault, InjectFault
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter
from std_srvs.srv import SetBool

import flight_rl
from flight_rl.analysis.bag_reader import Bag
from flight_rl.analysis.replay import replay
from flight_rl.control.interface import ALTITUDE, ROLL, Q
from flight_rl.ros.graph import replay_graph
from flight_rl.ros.roles import FLIGHT_ROLES
from tests.ros.harness import finish

pytestmark = pytest.mark.ros

RECORDED = (*FLIGHT_ROLES, "recorder")


def set_speed(onlooker, value):
    wanted = [Parameter("speed", value=value).to_parameter_msg()]
    return onlooker.call("simulator/set_parameters", SetParameters, parameters=wanted).results[0]


def test_each_intervention_acts_at_its_step_and_replays_exactly(processes, onlooker):
    learner = onlooker.collect(LearnerStatus, "learner")
    flight = processes.cli("fly", "endless.yaml", "--graph", "processes", "--speed", 2, "--out", "run")
    onlooker.until(lambda: learner and learner[-1].step >= 20)
    onlooker.publisher(SetPoint, "set_point").publish(SetPoint(altitude_m=2030.0, bank_deg=15.0))
    weak = onlooker.call("inject_fault", InjectFault, kind="effectiveness", surface="Aileron", factor=0.5)
    biased = onlooker.call("inject_fault", InjectFault, kind="sensor_bias", sensor="altitude", size_m=5.0)
    onlooker.until(lambda: learner[-1].step >= biased.step + 60)
    assert onlooker.call("set_learning", SetBool, data=False).success
    onlooker.until(lambda: not learner[-1].learning)
    assert learner[-1].weight_change > 0
    assert onlooker.call("set_learning", SetBool, data=True).success
    cleared = onlooker.call("clear_fault", ClearFault, target="aileron")
    onlooker.until(lambda: learner[-1].learning)
    assert onlooker.call("revert").success
    onlooker.until(lambda: not learner[-1].learning)
    assert learner[-1].weight_change == 0
    onlooker.status("flying", weak.step + 250)  # time to bank
    assert onlooker.call("reset").success
    onlooker.until(lambda: learner[-1].learning and learner[-1].step >= 60)
    flight.send_signal(signal.SIGINT)
    finish(flight)

    with Bag(processes.folder / "run") as bag:
        samples = list(bag.samples())
        log = {intervention.kind: intervention for intervention in bag.interventions}
        offline = replay(bag)
    reset, held = log["reset"].tick, log["set_point"].step
    assert [s.step for s in samples if s.actuation.failed[1]] == list(range(weak.step, cleared.step))
    assert [s.step for s in samples if s.reading[ALTITUDE] - s.state[ALTITUDE] > 4] == list(
        range(biased.step, reset)
    )
    assert [s.step for s in samples if s.reference.roll == math.radians(15)] == list(range(held, reset))
    assert samples[reset - 1].state[ROLL] > math.radians(5)
    for first, again in zip(samples[:20], samples[reset:], strict=False):
        assert np.array_equal(first.reading, again.reading)
        assert np.array_equal(first.actuation.command, again.actuation.command)
    assert (offline.steps, offline.max_command_difference) == (len(samples), 0)
    assert replay_graph(processes.folder / "run").max_command_difference == 0
    result = json.loads((processes.folder / "run" / "result.json").read_text())
    assert result["outcome"] == "completed" and result["steps"] >= 60


def test_invalid_requests_and_a_long_pause_change_nothing(processes, onlooker):
    flight = processes.node("composed", scenario="short.yaml", controller="pid", paused=True, timeout=1)
    assert onlooker.status("paused").step == 0
    assert "step 1" in onlooker.call("step").message
    assert onlooker.status("paused", step=1).step == 1
    for service, kind, fields, reason in [
        ("inject_fault", InjectFault, {"kind": "gremlin"}, "kind: should be"),
        ("inject_fault", InjectFault, {"kind": "effectiveness", "surface": "rudder"}, "add the key factor"),
        ("inject_fault", InjectFault, {"kind": "icing", "fraction": math.nan}, "fraction"),
        ("inject_fault", InjectFault, {"kind": "icing", "fraction": 1.0, "at_s": 0.0}, "has passed"),
        ("inject_fault", InjectFault, {"kind": "icing", "fraction": 1.0, "at_s": 9.0}, "flight's end"),
        ("clear_fault", ClearFault, {"target": "rudder"}, "no active fault"),
        ("set_learning", SetBool, {"data": True}, "does not learn"),
        ("revert", None, {}, "no frozen policy"),
    ]:
        response = onlooker.call(service, kind, **fields)
        assert not response.success and reason in response.message
    onlooker.publisher(SetPoint, "set_point").publish(SetPoint(altitude_m=math.nan))
    onlooker.until(lambda: "set-point refused" in onlooker.status("paused").message)
    assert not set_speed(onlooker, -1.0).successful
    assert not set_speed(onlooker, "fast").successful
    assert set_speed(onlooker, 0).successful
    onlooker.statuses.clear()
    onlooker.until(lambda: len(onlooker.statuses) > 8)  # twice the timeout
    assert onlooker.statuses[-1].step == 1
    onlooker.call("resume")
    assert flight_rl.fly(processes.folder / "short.yaml", "pid").trajectory_sha256 in finish(flight)


def test_autopilot_and_engine_faults_steer_a_flight_that_is_then_stopped(processes, onlooker):
    flight = processes.node("composed", roles=RECORDED, controller="pid", record=True, bag="bag", paused=True)
    onlooker.status("paused")
    autopilot = onlooker.publisher(AutopilotSetPoint, "autopilot")
    autopilot.publish(AutopilotSetPoint(heading_deg=90.0, bank_deg=5.0))
    onlooker.until(lambda: "not both" in onlooker.status("paused").message)
    autopilot.publish(AutopilotSetPoint(heading_deg=90.0))
    autopilot.publish(AutopilotSetPoint(airspeed_mps=100.0))
    onlooker.until(lambda: not onlooker.status("paused").message)
    assert onlooker.call("inject_fault", InjectFault, kind="engine_failure", engine="left").step == 1
    onlooker.call("resume")
    onlooker.status("flying", step=20)
    cleared = onlooker.call("clear_fault", ClearFault, target="left")
    onlooker.status("flying", step=cleared.step + 5)
    onlooker.call("stop")
    assert "stopped after" in finish(flight)

    with Bag(processes.folder / "bag") as bag:
        samples, result = list(bag.samples()), bag.result
        assert replay(bag).max_command_difference == 0
    last = samples[-1].reference
    assert (last.altitude, last.airspeed, last.heading) == (2000, 100, math.radians(90)) and last.roll > 0
    assert [s.step for s in samples if s.actuation.engine_health] == list(range(1, cleared.step))
    assert (result["outcome"], result["steered"], result["steps"]) == ("stopped", True, len(samples))


def test_an_injected_fault_equals_a_scheduled_one_and_a_reset_forgets_the_past(processes, onlooker):
    settings = {"scenario": "endless.yaml", "controller": "pid", "record": True, "bag": "bag"}
    flight = processes.node("composed", roles=RECORDED, **settings)
    onlooker.status("flying", step=5)
    assert not onlooker.call("step").success
    onlooker.call("pause")
    onlooker.call("inject_fault", InjectFault, kind="sensor_freeze", sensor="q")
    damaged = onlooker.call("inject_fault", InjectFault, kind="tail_loss", fraction=0.5)
    for _ in range(3):
        onlooker.call("step")
    onlooker.status("paused", damaged.step + 2)
    onlooker.call("reset")
    onlooker.until(lambda: onlooker.status("paused").step == 0)
    assert onlooker.call("inject_fault", InjectFault, kind="icing", fraction=1.0).step == 1
    onlooker.call("inject_fault", InjectFault, kind="stuck", surface="rudder", at_s=0.1, until_s=0.2)
    onlooker.call("resume")
    onlooker.status("flying", step=30)
    onlooker.call("stop")
    output = finish(flight)

    with Bag(processes.folder / "bag") as bag:
        (reset,) = (intervention.tick for intervention in bag.interventions if intervention.kind == "reset")
        samples = list(bag.samples())
    assert samples[reset - 1].reading[Q] == samples[reset - 2].reading[Q]
    faults = [
        {"kind": "icing", "fraction": 1, "at_s": 0.01},
        {"kind": "stuck", "surface": "rudder", "at_s": 0.1, "until_s": 0.2},
    ]
    scheduled = flight_rl.Scenario(duration_s=(len(samples) - reset) / 100, sensor_noise=True, faults=faults)
    assert flight_rl.fly(scheduled, "pid").trajectory_sha256 in output
