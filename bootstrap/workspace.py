"""Which ROS 2 is used, where the workspace's files are, and the environment that commands get."""

import hashlib
import os
import platform
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

SYSTEM_DISTRIBUTIONS = ("jazzy", "kilted")
EMBEDDED = "embedded"
NO_ROS = "none"
PYTHON = f"python{sys.version_info.major}.{sys.version_info.minor}"


class SetupError(Exception):
    """The workspace cannot be made ready. The message says why and what to do."""


def choose_ros(environ: Mapping[str, str]) -> str:
    """Return the sourced distribution's name, else EMBEDDED where its wheels exist, else NO_ROS."""
    wanted = environ.get("FLIGHT_RL_ROS", "")
    if wanted.lower() == NO_ROS:
        return NO_ROS
    if wanted:
        raise SetupError(
            f"FLIGHT_RL_ROS is {wanted!r}. Set it to {NO_ROS!r} to work without ROS 2, or unset it."
        )
    sourced = environ.get("ROS_DISTRO")
    if sourced and environ.get("AMENT_PREFIX_PATH"):
        if sourced not in SYSTEM_DISTRIBUTIONS:
            raise SetupError(
                f"ROS {sourced} is sourced, but Jazzy or Kilted is needed. "
                "Source one of those, or use a shell with no ROS sourced."
            )
        return sourced
    has_wheels = (sys.platform, platform.machine()) == ("linux", "x86_64") and sys.version_info < (3, 15)
    return EMBEDDED if has_wheels else NO_ROS


class Workspace(NamedTuple):
    """A checkout and the ROS 2 it is built against. Each ROS 2 and Python gets a folder of its own."""

    root: Path
    ros: str

    @property
    def folder(self) -> Path:
        """Under the checkout, or in the user's cache if rosidl could not build under the checkout's path."""
        home = self.root
        if not str(home).isascii():
            cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
            home = cache / "flight_rl" / hashlib.sha256(bytes(self.root)).hexdigest()[:12]
        if not str(home).isascii() and self.ros != NO_ROS:
            raise SetupError(
                f"ROS 2 cannot build messages under {home}, whose path is not ASCII. "
                "Set XDG_CACHE_HOME to a folder whose path is."
            )
        return home / ".workspace" / f"{self.ros}-{PYTHON}"

    @property
    def venv(self) -> Path:
        return self.folder / "venv"

    @property
    def python(self) -> Path:
        return self.venv / "bin" / "python"

    @property
    def build(self) -> Path:
        return self.folder / "build"

    @property
    def install(self) -> Path:
        return self.folder / "install"

    def underlay(self, environ: Mapping[str, str]) -> dict[str, str]:
        """Return `environ` with the virtual environment and its ROS 2 active, but none of our packages."""
        result = {**environ, "VIRTUAL_ENV": str(self.venv)}
        # Modules are compiled at their first import, not by pip, so that must be allowed to keep the result.
        result.pop("PYTHONDONTWRITEBYTECODE", None)
        packages = site_packages(self.venv)
        _prepend(result, "PATH", self.venv / "bin")
        _prepend(result, "CMAKE_PREFIX_PATH", packages / "pybind11")
        if self.ros == EMBEDDED:
            _prepend(result, "AMENT_PREFIX_PATH", self.venv)
            _prepend(result, "CMAKE_PREFIX_PATH", self.venv)
            # Without this flag the wheels start every Python twice, to set the same library path.
            _prepend(result, "LD_LIBRARY_PATH", self.venv / "lib", *sorted(packages.glob("ros_*.libs")))
            result["_ROS_WHEELS_BOOTSTRAP_COMPLETE"] = "1"
        return result

    def overlay(self, environ: Mapping[str, str]) -> dict[str, str]:
        """Return the environment that commands run in. Python modules come straight from the checkout."""
        result = self.underlay(environ)
        if self.ros != NO_ROS:
            _prepend(result, "AMENT_PREFIX_PATH", self.install)
            _prepend(result, "CMAKE_PREFIX_PATH", self.install)
            _prepend(result, "LD_LIBRARY_PATH", self.install / "lib")
            _prepend(result, "PYTHONPATH", site_packages(self.install))
            result.setdefault("ROS_AUTOMATIC_DISCOVERY_RANGE", "LOCALHOST")
        _prepend(result, "PYTHONPATH", self.root / "src")
        result["FLIGHT_RL_RUN"] = str(
            self.root / "run"
        )  # with which a command installs an extra that it needs
        return result


def site_packages(prefix: Path) -> Path:
    """Return the folder of Python packages under an installation prefix."""
    return prefix / "lib" / PYTHON / "site-packages"


def _prepend(environ: dict[str, str], name: str, *paths: Path) -> None:
    entries = [*map(str, paths), *environ.get(name, "").split(os.pathsep)]
    environ[name] = os.pathsep.join(dict.fromkeys(filter(None, entries)))
