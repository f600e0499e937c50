"""This repository under the src/ of a user's own colcon workspace, installed by copying.

The messages take longest to build and ./run builds them the same way, so they come from the underlay.
"""

import os
from pathlib import Path

import pytest

pytestmark = [pytest.mark.installation, pytest.mark.ros]

SOURCED = ("bash", "-c", '. install/local_setup.bash && exec "$@"', "-")


@pytest.fixture(scope="module")
def built(copy_checkout, shell):
    copy_checkout(shell.folder / "src" / "flight_rl")
    shell.environ = dict(os.environ)
    shell("colcon", "build", "--packages-ignore", "flight_rl_msgs")
    return shell


def test_colcon_builds_the_packages_and_not_our_tf2_msgs(built):
    installed = [path.name for path in (built.folder / "install").iterdir() if path.is_dir()]
    assert sorted(installed) == ["citation_sim", "flight_rl"]


def test_the_installed_copy_is_the_one_that_runs(built):
    code = (
        "import citation_sim, flight_rl.files, shutil\n"
        "for path in citation_sim.__file__, flight_rl.files.CONFIG, shutil.which('flight-rl'): print(path)"
    )
    for path in built(*SOURCED, "python", "-c", code).stdout.splitlines():
        assert built.folder / "install" in Path(path).resolve().parents


def test_the_weights_and_all_the_data_are_installed(built):
    source = built.folder / "src" / "flight_rl"
    (package,) = built.folder.glob("install/flight_rl/lib/*/*/flight_rl")
    weights = source.glob("src/flight_rl/control/shipped/*/*")
    data = [*(path.relative_to(source / "src" / "flight_rl") for path in weights)]
    data += [path.relative_to(source) for path in source.glob("config/**/*.*")]
    assert [path for path in data if not (package / path).is_file()] == []


def test_nodes_and_launch_files_are_where_ros2_looks(built):
    prefix = built.folder / "install" / "flight_rl"
    assert os.access(prefix / "lib" / "flight_rl" / "simulator", os.X_OK)
    assert (prefix / "share" / "flight_rl" / "launch" / "hybrid_altitude.launch.py").is_file()


def test_it_flies_through_the_graph(built):
    result, _ = built.fly(*SOURCED, "flight-rl", "fly", "--controller", "pid")
    assert result["graph"] == "composed"


def test_colcon_test_runs_the_tests(built):
    others = (path.name for path in built.folder.glob("src/flight_rl/tests/*") if path.name != "viewing")
    built.environ["PYTEST_ADDOPTS"] = " ".join(
        ["-k test_frames", *(f"--ignore=tests/{name}" for name in others)]
    )
    built("colcon", "test", "--packages-ignore", "flight_rl_msgs", "--return-code-on-test-failure")
    report = (built.folder / "build/flight_rl/test_results/flight_rl/tests.xunit.xml").read_text()
    assert "test_a_right_bank_raises_the_left_wing" in report
