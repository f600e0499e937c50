"""Faults of the system itself, on real processes."""

import math
import os
import resource
import signal

import pytest
from flight_rl_msgs.msg import SensorReading, SurfaceCommand

from flight_rl.analysis.bag_reader import Bag
from flight_rl.analysis.replay import replay
from flight_rl.ros.roles import FLIGHT_ROLES
from tests.ros.harness import eventually, finish

pytestmark = pytest.mark.ros

FLY = ("fly", "nominal", "--controller", "pid", "--out", "run")
ALL_BUT_ATTITUDE = [role for role in FLIGHT_ROLES if role != "attitude_controller"]
STARVED = """
import os, subprocess, sys, time

class Looping:
    def reset(self):
        self.steps = 0

    def step(self, state, reference):
        self.steps += 1
        if self.steps == 1:
            time.sleep(1.5)  # A slow first step is part of the start.
        if self.steps == 199:
            self.work()
        return [0, 0, 0]

    def work(self):
        while True:
            pass

class Starved(Looping):
    def work(self):
        os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])
        with subprocess.Popen([sys.executable, "-c", "while True: pass"]) as busy:
            os.nice(19)
            until = time.monotonic() + 2.5
            while time.monotonic() < until:
                pass
            busy.kill()
"""


def replayed(processes):
    with Bag(processes.folder / "run") as bag:
        result = replay(bag)
    assert result.max_command_difference == 0
    return result


@pytest.mark.parametrize(
    ("role", "blow"),
    [
        ("sensors", signal.SIGKILL),
        ("simulator", signal.SIGKILL),
        ("fault_injector", signal.SIGTERM),
        ("attitude_controller", signal.SIGSTOP),
        ("simulator", signal.SIGSTOP),
    ],
)
def test_a_dead_or_frozen_node_is_named_and_nothing_is_left(role, blow, processes, onlooker):
    flight = processes.cli(*FLY, "--graph", "processes", "--speed", 1)
    onlooker.status("flying", step=10)
    processes.playing(role).send_signal(blow)
    assert f"the {role} node" in finish(flight, 1)
    assert not processes.alive()
    assert replayed(processes).notes == []


def test_a_starved_node_is_slow_and_not_dead(processes):
    """At nice 19 beside a busy loop, it spends more than twice the timeout on one step."""
    (processes.folder / "law.py").write_text(STARVED)
    settings = {"scenario": "short.yaml", "controller": "law.py:Starved", "speed": 0, "timeout": 1}
    flight = processes.node("composed", roles=ALL_BUT_ATTITUDE, **settings)
    processes.node("attitude_controller", **settings)
    assert "completed after 2 s" in finish(flight)


def test_a_node_that_loops_for_ever_is_frozen(processes):
    (processes.folder / "law.py").write_text(STARVED)
    settings = {"scenario": "short.yaml", "controller": "law.py:Looping", "speed": 0, "timeout": 1}
    flight = processes.node("composed", roles=ALL_BUT_ATTITUDE, **settings)
    looping = processes.node("attitude_controller", **settings)
    output = finish(flight, 1)
    looping.kill()
    assert "the attitude_controller node" in output


def test_a_frozen_recorder_is_named_without_a_supervisor(processes, onlooker):
    flight = processes.node("composed", scenario="nominal", controller="pid", record=True)
    recorder = processes.node("recorder")
    onlooker.status("flying", step=10)
    recorder.send_signal(signal.SIGSTOP)
    assert "the recorder node" in finish(flight, 1)


@pytest.mark.parametrize(("graph", "blow"), [("processes", signal.SIGINT), ("composed", signal.SIGTERM)])
def test_an_interrupt_leaves_a_whole_bag(graph, blow, processes, onlooker):
    flight = processes.cli(*FLY, "--graph", graph, "--speed", 1)
    onlooker.status("flying", step=50)
    os.killpg(flight.pid, blow)
    assert "interrupted" in finish(flight, 1)
    assert not processes.alive()
    assert (processes.folder / "run" / "bag" / "metadata.yaml").exists()
    assert replayed(processes).steps >= 10
    with Bag(processes.folder / "run") as bag:
        assert bag.result["outcome"] == "stopped"


def test_after_sigkill_the_bag_is_readable_and_the_nodes_leave(processes, onlooker):
    flight = processes.cli(*FLY, "--graph", "processes", "--speed", 1)
    onlooker.status("flying", step=250)
    flight.kill()
    finish(flight, -signal.SIGKILL)
    eventually(lambda: not processes.alive())
    result = replayed(processes)
    assert result.steps >= 100 and "not closed" in result.notes[0]


def test_a_full_disk_is_a_clear_error_and_what_was_written_stays(processes):
    limit = 1_000_000
    flight = processes.cli(*FLY, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)))
    assert "cannot write the bag run/bag: File too large" in finish(flight, 1)
    assert replayed(processes).steps > 100


@pytest.mark.parametrize(
    ("answers", "complaint"),
    [
        ([math.nan], "/command for step 5 is not finite (published by: "),
        ([0.01, 0.02], "two different messages came on /command for step 5"),
        ([], "step 5 has waited 2.5 s for your attitude_controller node (onlooker)"),
    ],
)
def test_a_misbehaving_controller_node_is_refused(answers, complaint, processes, onlooker):
    commands = onlooker.node.create_publisher(SurfaceCommand, "command", 10)

    def answer(reading):
        for elevator in answers if reading.step == 5 else [0.0]:
            commands.publish(SurfaceCommand(header=reading.header, step=reading.step, elevator=elevator))

    onlooker.node.create_subscription(SensorReading, "reading", answer, 10)
    flight = processes.node(
        "composed", roles=ALL_BUT_ATTITUDE, controller="pid", external="attitude_controller"
    )
    onlooker.until(lambda: flight.poll() is not None)
    assert complaint in finish(flight, 1)


def test_a_node_that_never_comes_is_named(processes):
    flight = processes.node("composed", roles=ALL_BUT_ATTITUDE, controller="pid", start_timeout=0.5)
    assert "gave up waiting for attitude_controller" in finish(flight, 1)


def test_a_bad_parameter_is_bad_input(processes):
    assert "seed must be a whole number, not 1.5" in finish(processes.node("simulator", seed=1.5), 2)
