"""The virtual environment: the project's dependencies, the build tools and the embedded ROS 2."""

import os
import re
import shutil
import sys
from collections.abc import Collection
from pathlib import Path

from bootstrap.stamps import Stamp, call, say
from bootstrap.workspace import EMBEDDED, NO_ROS, SYSTEM_DISTRIBUTIONS, Workspace

EXTRAS = ("train", "cluster", "jsbsim", "watch", "test", "lint")
_BASE, _ROS = "base", "ros"
_QUICK_PIP = "pip>=25.3"  # which resolves in half the time of the one that comes with Python 3.11


def are_installed(workspace: Workspace, extras: Collection[str]) -> bool:
    """Whether the environment holds what the requirement files and these extras now ask for."""
    if _progress(workspace, "pip").interrupted or not workspace.python.exists():
        return False
    return all(_stamp(workspace, name).current for name in (_BASE, *extras))


def install(workspace: Workspace, extras: Collection[str]) -> None:
    """Bring the environment up to date. It is made anew if pip was interrupted or the checkout has moved."""
    created, pip = _progress(workspace, "created"), _progress(workspace, "pip")
    if not created.current:
        shutil.rmtree(workspace.folder, ignore_errors=True)
    if pip.interrupted or not workspace.python.exists():
        _create(workspace)
        created.record()
    say(f"installing Python packages ({', '.join(extras)})" if extras else "installing Python packages")
    stamps = [_stamp(workspace, name) for name in (_BASE, *extras)]
    with pip.running():
        _pip(workspace, _QUICK_PIP)
        _pip(workspace, *_project_arguments(workspace, extras))
    for stamp in stamps:
        stamp.record()


def lacks_ros(workspace: Workspace) -> bool:
    """Whether the embedded ROS 2 is wanted, and missing or outdated."""
    return workspace.ros == EMBEDDED and not _stamp(workspace, _ROS).current


def install_ros(workspace: Workspace) -> None:
    """Install the embedded ROS 2. Its list is complete, so pip is spared resolving it."""
    say("installing ROS 2 Jazzy")
    with _progress(workspace, "pip").running():
        _pip(workspace, "--no-deps", "--requirement", _ros_list(workspace))
        _forget_build_machine(workspace.venv)
    _stamp(workspace, _ROS).record()


def _pip(workspace: Workspace, *arguments: str | Path) -> None:
    command: list[str | Path] = [workspace.python, "-m", "pip", "install", "--no-compile", *arguments]
    call(command, workspace.underlay(os.environ), "pip failed; its output is above.")


def _tools_list(workspace: Workspace) -> Path:
    return workspace.root / "bootstrap" / "requirements.txt"


def _ros_list(workspace: Workspace) -> Path:
    return workspace.root / "bootstrap" / "embedded" / "requirements.txt"


def _stamp(workspace: Workspace, name: str) -> Stamp:
    project = (workspace.root / "pyproject.toml").read_text(encoding="utf-8").partition("\n[tool.")[0]
    return Stamp(workspace.venv / "stamps" / name, [_tools_list(workspace), _ros_list(workspace)], [project])


def _progress(workspace: Workspace, name: str) -> Stamp:
    """A stamp with no input but its own path."""
    return Stamp(workspace.venv / "stamps" / name)


def _create(workspace: Workspace) -> None:
    command = [sys.executable, "-m", "venv", "--clear", str(workspace.venv)]
    if workspace.ros in SYSTEM_DISTRIBUTIONS:
        call(
            [sys.executable, "-c", "import rclpy.node"],
            os.environ,
            f"{sys.executable} cannot import the sourced ROS 2's rclpy. "
            "Start ./run with the Python that ROS 2 was built for, such as `/usr/bin/python3 run ...`.",
        )
        command.append("--system-site-packages")
    call(command, os.environ, "could not make a virtual environment. On Ubuntu: apt install python3-venv")


def _project_arguments(workspace: Workspace, extras: Collection[str]) -> list[str | Path]:
    """For the project's dependencies and its command, but not its modules, which run from src/."""
    arguments: list[str | Path] = [f"{workspace.root}[{','.join(extras)}]" if extras else workspace.root]
    arguments += ["--config-settings=wheel.cmake=false", "--config-settings=wheel.exclude=flight_rl/"]
    if workspace.ros != NO_ROS:
        arguments += ["--requirement", _tools_list(workspace)]
    if workspace.ros == EMBEDDED:
        arguments += ["--constraint", _ros_list(workspace)]
    if workspace.ros in SYSTEM_DISTRIBUTIONS:
        from importlib.metadata import version

        # A system's messages are compiled against its NumPy.
        arguments.append(f"numpy=={version('numpy')}")
    return arguments


def _forget_build_machine(venv: Path) -> None:
    """The wheels' CMake files name include folders of the machine that built them, which CMake refuses."""
    for file in venv.glob("share/*/cmake/export_*__rosidl_generator_pyExport.cmake"):
        file.write_text(re.sub(r'(INTERFACE_INCLUDE_DIRECTORIES) "[^"]*"', r'\1 ""', file.read_text()))
