"""`ros2 launch` runs under the system's Python, where none of pip's packages are."""

import ast
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

LAUNCH_FILES = sorted((Path(__file__).parents[2] / "launch").glob("*.py"))
COME_WITH_ROS = {"ament_index_python", "launch", "launch_ros", "rclpy", "yaml"}


def imports_in(node):
    """The modules that this code may import when it runs."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield node.module
        if node.module.startswith("flight_rl") and find_spec(node.module).submodule_search_locations:
            yield from filter(find_spec, (f"{node.module}.{alias.name}" for alias in node.names))
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imports_in(child)


@pytest.mark.parametrize("launch_file", LAUNCH_FILES, ids=lambda path: path.name)
def test_a_launch_file_needs_only_the_standard_library_and_ros(launch_file):
    seen, files = set(), [launch_file]
    for file in files:
        for name in imports_in(ast.parse(file.read_bytes())):
            while name and name not in seen:
                seen.add(name)
                if name.partition(".")[0] == "flight_rl":
                    files.append(Path(find_spec(name).origin))
                name = name.rpartition(".")[0]
    assert "flight_rl.ros.namespaces" in seen
    assert {name for name in seen if "." not in name} - sys.stdlib_module_names <= {
        "flight_rl",
        *COME_WITH_ROS,
    }
