import sysconfig

import pytest

from bootstrap import packages
from bootstrap.workspace import EMBEDDED, Workspace

EXTENSION = "src/citation_sim/_core" + sysconfig.get_config_var("EXT_SUFFIX")


@pytest.fixture
def built(checkout):
    """A checkout whose stamps say that everything has been built."""
    workspace = Workspace(checkout, EMBEDDED)
    (checkout / EXTENSION).touch()
    for stamp in packages.outdated(workspace).values():
        stamp.record()
    return workspace


@pytest.mark.parametrize(
    ("edited", "rebuilt"),
    [
        ("src/flight_rl/flight/loop.py", []),
        ("src/flight_rl/control/new_module.py", []),
        ("src/citation_sim/__init__.py", []),
        ("config/scenarios/new.yaml", []),
        ("launch/hybrid_altitude.launch.py", []),
        ("src/citation_sim/cpp/binding.cpp", ["citation_sim"]),
        ("msgs/msg/New.msg", ["flight_rl_msgs"]),
        ("src/flight_rl/ros/roles.py", ["flight_rl"]),
        ("launch/new.launch.py", ["flight_rl"]),
    ],
)
def test_only_the_package_that_changed_is_rebuilt(built, edited, rebuilt):
    with (built.root / edited).open("a") as file:
        file.write("\n")
    assert list(packages.outdated(built)) == rebuilt


def test_a_deleted_extension_is_rebuilt(built):
    (built.root / EXTENSION).unlink()
    assert list(packages.outdated(built)) == ["citation_sim"]


def test_our_tf2_msgs_is_built_for_the_embedded_ros_only(checkout):
    assert "tf2_msgs" in packages.outdated(Workspace(checkout, EMBEDDED))
    assert "tf2_msgs" not in packages.outdated(Workspace(checkout, "jazzy"))
