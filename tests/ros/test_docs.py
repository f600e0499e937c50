"""docs/ros.md lists what a running graph has."""

import re
from pathlib import Path

import pytest
from rcl_interfaces.srv import DescribeParameters, ListParameters

from flight_rl.recording import messages
from flight_rl.ros.parameters import NAMES
from flight_rl.ros.roles import FLIGHT_ROLES

pytestmark = pytest.mark.ros

PAGE = (Path(__file__).parents[2] / "docs" / "ros.md").read_text(encoding="utf-8")


def table(heading):
    """Each name in the first column of the table with that heading, with the second column."""
    rows = PAGE.partition(f"\n| {heading} |")[2].partition("\n\n")[0].splitlines()[2:]
    cells = (row.split("|")[1:3] for row in rows)
    return [(name, second.strip(" `")) for first, second in cells for name in re.findall(r"`(\w+)`", first)]


def test_every_documented_parameter_is_known_to_the_check_for_misspelt_ones():
    assert {name for name, _ in table("Parameter")} == set(NAMES)


def test_the_tables_list_every_topic_service_and_parameter(processes, onlooker):
    roles = (*FLIGHT_ROLES, "recorder")
    processes.node("composed", roles=roles, controller="pid", paused=True, record=True)
    onlooker.status("paused")
    for role in roles:
        names = onlooker.call(f"{role}/list_parameters", ListParameters).result.names
        names = [name for name in names if name not in ("use_sim_time", "start_type_description_service")]
        assert set(names) == {name for name, nodes in table("Parameter") if role in nodes or nodes == "all"}
        described = onlooker.call(f"{role}/describe_parameters", DescribeParameters, names=names)
        assert all(descriptor.description for descriptor in described.descriptors)

    def services():
        offered = onlooker.node.get_service_names_and_types_by_node("simulator", "/")
        return {name[1:]: kind.replace("/srv/", "/") for name, (kind,) in offered if name.count("/") == 1}

    def has_every_topic():
        running = dict(onlooker.node.get_topic_names_and_types())
        return all(running.get(f"/{topic.name}") == [topic.type] for topic in messages.TOPICS)

    # Discovery tells of each a little apart.
    onlooker.until(lambda: "simulator" in onlooker.node.get_node_names())
    onlooker.until(lambda: services() == dict(table("Service")) and has_every_topic())
    short = {t.name: t.type.replace("flight_rl_msgs/msg/", "").replace("/msg/", "/") for t in messages.TOPICS}
    assert short == dict(table("Topic"))
