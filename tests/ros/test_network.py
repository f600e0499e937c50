"""A flight is on loopback alone, unless the user opts in."""

import os
import socket
import sys
from contextlib import ExitStack, suppress

import pytest

from flight_rl.errors import InputError
from flight_rl.ros.network import CONFIG, FAST_DDS_2, FAST_DDS_3, dds_settings
from tests.ros.harness import finish

RANGE, CHOSEN = "ROS_AUTOMATIC_DISCOVERY_RANGE", "FLIGHT_RL_DISCOVERY_RANGE"
PROFILE = "FASTRTPS_DEFAULT_PROFILES_FILE"
PRIVATE, _ = dds_settings({}, FAST_DDS_2)


def unconfigured(**variables):
    """The environment without what conftest.py has set for the tests' own nodes."""
    ours = (*PRIVATE, FAST_DDS_3.variable)
    return {name: value for name, value in os.environ.items() if name not in ours} | variables


@pytest.mark.parametrize(
    ("environment", "discovery", "profile"),
    [
        ({RANGE: "SUBNET"}, "SYSTEM_DEFAULT", "fastdds-loopback.xml"),
        ({RANGE: "OFF"}, "OFF", "fastdds-loopback.xml"),
        (PRIVATE, "SYSTEM_DEFAULT", "fastdds-loopback.xml"),
        (PRIVATE | {CHOSEN: "subnet"}, "SUBNET", "fastdds.xml"),
        (PRIVATE | {"ROS_STATIC_PEERS": "127.0.0.2"}, "LOCALHOST", "fastdds.xml"),
        ({PROFILE: "mine.xml"}, "LOCALHOST", "mine.xml"),
    ],
)
def test_only_a_choice_opens_a_flight(environment, discovery, profile):
    settings, obstacle = dds_settings(environment, FAST_DDS_2)
    assert settings[RANGE] == discovery and (environment | settings)[PROFILE].endswith(profile)
    assert bool(obstacle) == (profile == "mine.xml")


def test_each_middleware_gets_only_what_it_can_read():
    settings, _ = dds_settings({}, FAST_DDS_3)
    assert PROFILE not in settings and settings["FASTDDS_DEFAULT_PROFILES_FILE"].endswith("3-loopback.xml")
    assert dds_settings({RANGE: "SUBNET"}, None)[0] == {RANGE: "LOCALHOST"}


def test_a_misspelt_range_is_refused():
    with pytest.raises(InputError, match="SUBNET"):
        dds_settings({CHOSEN: "subnett"}, FAST_DDS_2)


@pytest.mark.parametrize("kind", ["", "-loopback"])
def test_fast_dds_3_gets_the_same_profile_under_its_own_names(kind):
    two, three = (
        (CONFIG / f"{name}{kind}.xml").read_text().partition("<dds")[2] for name in ("fastdds", "fastdds3")
    )
    assert "heartbeatPeriod" in two and three == two.replace("heartbeatPeriod", "heartbeat_period")


@pytest.mark.ros
def test_a_default_flight_is_on_loopback_alone_and_starts_beside_forty_participants(processes, onlooker):
    first_port = 7410 + 250 * int(os.environ["ROS_DOMAIN_ID"])
    with ExitStack() as taken:
        for port in range(first_port, first_port + 2 * 40):
            with suppress(OSError):
                taken.enter_context(socket.socket(type=socket.SOCK_DGRAM)).bind(("127.0.0.1", port))
        sourced = unconfigured(**{RANGE: "LOCALHOST", "ROS_LOCALHOST_ONLY": "1"})
        arguments = ("fly", "endless.yaml", "--controller", "pid", "--graph", "processes", "--speed", 1)
        processes.cli(*arguments, environment=sourced)
        onlooker.status("flying", step=5)
    assert len(processes.alive()) == 6
    for process in processes.alive():
        assert {connection.laddr.ip for connection in process.net_connections()} == {"127.0.0.1"}
        assert not [part for part in process.memory_maps() if "/dev/shm/fast" in part.path]


@pytest.mark.ros
def test_a_program_that_started_ros_itself_is_told_and_keeps_to_localhost(processes):
    code = (
        "import os, rclpy; rclpy.init(); rclpy.create_node('mine').destroy_node(); rclpy.shutdown()\n"
        "from flight_rl.ros.graph import fly_graph\n"
        f"fly_graph('short.yaml', 'pid'); print(os.environ['{RANGE}'])"
    )
    program = processes.start(sys.executable, "-c", code, environment=unconfigured(**{RANGE: "LOCALHOST"}))
    output = finish(program)
    assert "keep_private()" in output and output.endswith("LOCALHOST\n")
