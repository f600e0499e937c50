"""The launch files, under the real `ros2 launch`, wherever it is installed."""

import shutil
import signal

import pytest

import flight_rl
from tests.ros.harness import Onlooker, eventually, finish

pytestmark = [pytest.mark.ros, pytest.mark.skipif(not shutil.which("ros2"), reason="needs the ros2 command")]

LAUNCH = ("ros2", "launch", "flight_rl")
FLIGHT = (*LAUNCH, "hybrid_altitude.launch.py")
INCLUDING = """
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, GroupAction, IncludeLaunchDescription, LogInfo
from launch.launch_description_sources import PythonLaunchDescriptionSource
from launch.substitutions import LaunchConfiguration
from launch_ros.actions import PushRosNamespace
from launch_ros.substitutions import FindPackageShare

SOURCE = PythonLaunchDescriptionSource([FindPackageShare("flight_rl"), "/launch/hybrid_altitude.launch.py"])

def flight(**arguments):
    return IncludeLaunchDescription(SOURCE, launch_arguments=(arguments | {"controller": "pid"}).items())

def generate_launch_description():
    return LaunchDescription([
        GroupAction([PushRosNamespace("fleet"), flight(scenario="endless.yaml", namespace="jet")]),
        DeclareLaunchArgument("scenario", default_value="short.yaml"),
        flight(scenario="missing.yaml", namespace="broken", seed="7"),
        flight(),
        DeclareLaunchArgument("seed", default_value="mine"),
        LogInfo(msg=["the seed is ", LaunchConfiguration("seed")]),
    ])
"""


@pytest.mark.parametrize("composed", ["true", "false"])
def test_a_launch_flies_records_replays_and_ends(composed, processes):
    scenario = (processes.folder / "short.yaml").rename(processes.folder / "123E5")
    settings = (f"composed:={composed}", "speed:=5")
    output = finish(processes.start(*FLIGHT, "scenario:=123E5", "seed:=1", "bag:=1e3", *settings))
    assert "123E5, hybrid, seed 1: completed" in output and "ERROR" not in output
    assert flight_rl.fly(scenario, "hybrid", 1).trajectory_sha256 in output
    output = finish(processes.start(*LAUNCH, "replay.launch.py", "bag:=1e3", *settings))
    assert "Every command equals the recorded one" in output


def test_two_launches_never_mix(processes):
    arguments = ("scenario:=short.yaml", "controller:=pid", "speed:=1.0")
    launches = {seed: processes.start(*FLIGHT, *arguments, f"seed:={seed}") for seed in (1, 2)}
    for seed, launch in launches.items():
        assert flight_rl.fly(processes.folder / "short.yaml", "pid", seed).trajectory_sha256 in finish(launch)


@pytest.mark.parametrize(
    ("composed", "victim", "blow", "complaint"),
    [
        ("false", "sensors", signal.SIGSTOP, "the sensors node"),
        ("false", "altitude_loop", signal.SIGKILL, "failed: altitude_loop"),
        ("true", "composed", signal.SIGSTOP, "the simulator node"),
    ],
)
def test_a_dead_or_frozen_node_fails_the_launch(composed, victim, blow, complaint, processes, onlooker):
    launch = processes.start(*FLIGHT, "controller:=pid", f"composed:={composed}")
    onlooker.status("flying", step=100)
    processes.playing(victim).send_signal(blow)
    assert complaint in finish(launch, 1)
    eventually(lambda: not processes.alive())


def test_included_flights_end_only_themselves_and_keep_their_arguments(processes):
    (processes.folder / "fleet.launch.py").write_text(INCLUDING)
    launch = processes.start("ros2", "launch", "fleet.launch.py")
    onlooker = Onlooker("/fleet/jet")
    onlooker.status("flying", step=650)  # well after the short flight's end
    assert onlooker.call("stop").success
    onlooker.close()
    output = finish(launch, 1)
    assert "short, pid, seed 0: completed" in output and "endless, pid, seed 0: completed" in output
    assert "the flight has failed: composed" in output and "the seed is mine" in output


def test_a_bad_argument_is_named(processes):
    assert "seed:= must be a whole number" in finish(processes.start(*FLIGHT, "seed:=one"), 1)
    assert "did you mean 'nominal'" in finish(processes.start(*FLIGHT, "scenario:=nomnal"), 1)
    assert "did you mean 'scenario'" in finish(processes.start(*FLIGHT, "senario:=fc1"), 1)
    (processes.folder / "mine.yaml").write_text("simulator: {ros__parameters: {speed: 0}}")
    assert "give speed:=" in finish(processes.start(*FLIGHT, "params_file:=mine.yaml"), 1)


def test_a_missing_viewer_is_refused_before_the_flight(processes):
    from ament_index_python import has_resource

    if has_resource("packages", "rviz2"):
        pytest.skip("rviz2 is installed")
    output = finish(processes.start(*FLIGHT, "rviz:=true"), 1)
    assert "needs the ROS package rviz2" in output and "process started" not in output
