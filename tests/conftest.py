"""What every test shares: skips that give their reason, and a ROS domain that nobody else is on."""

import os
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
HAS_ROS = all(map(find_spec, ("rclpy", "flight_rl_msgs")))
NO_ROS = "needs ROS 2 and the built flight_rl_msgs, which ./run sets up where a ROS 2 is to be had"
NO_EXTRA = "needs {}, which `./run test` installs"
OPTIONAL_MODULES = {
    name: NO_EXTRA.format(name)
    for name in (
        "torch",
        "tensorboard",
        "dask",
        "distributed",
        "jsbsim",
        "stable_baselines3",
        "sbx",
        "viser",
        "selenium",
        "websockets",
        "psutil",
    )
}


def pytest_addoption(parser):
    parser.addoption("--require-ros", action="store_true", help="fail instead of skipping the graph's tests")
    parser.addoption("--installation", action="store_true", help="also build and install the project afresh")


def pytest_configure(config):
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    for name in ("ROS_STATIC_PEERS", "FLIGHT_RL_DISCOVERY_RANGE", "FLIGHT_RL_RUN"):
        os.environ.pop(name, None)
    if HAS_ROS:
        import domain_coordinator

        from flight_rl.ros.network import keep_private

        keep_private()
        reservation = domain_coordinator.domain_id()
        os.environ["ROS_DOMAIN_ID"] = str(reservation.__enter__())
        config.add_cleanup(lambda: reservation.__exit__(None, None, None))
    elif config.getoption("--require-ros"):
        raise pytest.UsageError(f"--require-ros: every test of the graph {NO_ROS}")


def pytest_collection_modifyitems(items):
    """The longest tests go first, so that no worker is left alone with one at the end."""
    items.sort(key=lambda item: not item.get_closest_marker("installation"))


def pytest_runtest_setup(item):
    if item.get_closest_marker("ros") and not HAS_ROS:
        pytest.skip(NO_ROS)
    if item.get_closest_marker("torch") and not find_spec("torch"):
        pytest.skip(OPTIONAL_MODULES["torch"])
    if item.get_closest_marker("installation") and not item.config.getoption("--installation"):
        pytest.skip("builds and installs the project afresh; pass --installation")


class SkippableModule(pytest.Module):
    """A test module that is skipped whole if it imports an optional dependency that is missing."""

    def collect(self):
        try:
            return super().collect()
        except self.CollectError as error:
            missing = error.__cause__.name if isinstance(error.__cause__, ModuleNotFoundError) else ""
            if missing in OPTIONAL_MODULES:
                pytest.skip(OPTIONAL_MODULES[missing], allow_module_level=True)
            if not HAS_ROS and (missing == "rclpy" or missing.endswith(("_msgs", "_srvs", "_interfaces"))):
                pytest.skip(NO_ROS, allow_module_level=True)
            raise


def pytest_pycollect_makemodule(module_path, parent):
    return SkippableModule.from_parent(parent, path=module_path)


@pytest.fixture(scope="session")
def copy_checkout():
    """A function that copies this checkout to a new folder, less what .gitignore names."""
    lines = (ROOT / ".gitignore").read_text().splitlines()
    ignore = shutil.ignore_patterns(".git", *(line.strip("/") for line in lines))
    return lambda folder: shutil.copytree(ROOT, folder, symlinks=True, ignore=ignore)


@pytest.fixture
def checkout(copy_checkout, tmp_path):
    """A copy of this checkout in which nothing has been set up."""
    return copy_checkout(tmp_path / "flight_rl")
