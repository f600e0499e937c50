"""The project as pip installs it: with no ROS, no extras, and the NumPy and coverage of Ubuntu 24.04."""

import socket
import sys
import zipfile

import pytest

pytestmark = pytest.mark.installation

CORE_TESTS = ("tests/citation_sim", "tests/control", "tests/flight")


@pytest.fixture(scope="module")
def repository(copy_checkout, shell, tmp_path_factory):
    folder = copy_checkout(tmp_path_factory.mktemp("source") / "flight_rl")
    git = ("git", "-C", folder, "-c", "user.name=test", "-c", "user.email=test@example.org")
    shell(*git, "init")
    shell(*git, "add", ".")
    shell(*git, "commit", "--no-gpg-sign", "--message=The checkout under test")
    return folder


@pytest.fixture(scope="module")
def venv(repository, shell):
    """The bin folder of a new environment into which the repository was installed by its git address."""
    shell(sys.executable, "-m", "venv", "venv")
    shell("venv/bin/pip", "install", "--no-compile", "coverage==7.4.4")  # with which numba cannot import
    numpy = "numpy==1.26.*" if sys.version_info < (3, 13) else "numpy"
    tools = ("build", "hypothesis", "pytest")
    shell("venv/bin/pip", "install", "--no-compile", f"git+{repository.as_uri()}", numpy, *tools)
    return shell.folder / "venv" / "bin"


def test_it_flies_without_ros_and_says_so(venv, shell):
    result, said = shell.fly(venv / "flight-rl", "fly")
    assert (result["controller"], result["graph"]) == ("hybrid", "none")
    assert "without the graph" in said


def test_a_graph_that_was_asked_for_is_refused(venv, shell):
    refusal = shell(venv / "flight-rl", "fly", "--graph", "composed", status=1).stderr
    assert "ROS 2 is not available" in refusal


def test_a_missing_extra_is_named(venv, shell):
    assert "'train' extra" in shell(venv / "flight-rl", "train", status=1).stderr
    with socket.create_server(("127.0.0.1", 0)) as scheduler:
        campaign = ("campaign", "elevator", "--scheduler", f"tcp://127.0.0.1:{scheduler.getsockname()[1]}")
        assert "'cluster' extra" in shell(venv / "flight-rl", *campaign, status=1).stderr


def test_the_core_passes_its_tests_as_installed(venv, repository, shell):
    selected = "not an_hour"  # too long to fly twice
    shell(venv / "pytest", "--quiet", "-k", selected, *(repository / folder for folder in CORE_TESTS))


def test_a_wheel_built_from_the_sdist_holds_all_the_data_and_flies(venv, repository, shell):
    shell(venv / "python", "-m", "build", "--outdir", "dist", repository)
    (wheel,) = shell.folder.glob("dist/*.whl")
    data = [*repository.glob("config/**/*.*"), *repository.glob("msgs/*/*")]
    with zipfile.ZipFile(wheel) as archive:
        assert {f"flight_rl/{path.relative_to(repository)}" for path in data} <= set(archive.namelist())

    shell(venv / "pip", "install", "--no-compile", "--no-deps", "--force-reinstall", wheel)
    shell.fly(venv / "flight-rl", "fly", "elevator_70", "--controller", "pid")
