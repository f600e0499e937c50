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
_BASE = "base"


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
    ros = " and ROS 2 Jazzy" if workspace.ros == EMBEDDED else ""
    say(f"installing Python packages ({', '.join(extras)})" if extras else f"installing Python packages{ros}")
    stamps = [_stamp(workspace, name) for name in (_BASE, *extras)]
    with pip.running():
        call(
            _pip_command(workspace, extras),
            workspace.underlay(os.environ),
            "pip failed; its output is above.",
        )
        if workspace.ros == EMBEDDED:
            _forget_build_machine(workspace.venv)
    for stamp in stamps:
        stamp.record()


def _requirement_files(workspace: Workspace) -> list[Path]:
    folder = workspace.root / "bootstrap"
    tools = [] if workspace.ros == NO_ROS else [folder / "requirements.txt"]
    return [*tools, folder / "embedded" / "requirements.txt"] if workspace.ros == EMBEDDED else tools


def _stamp(workspace: Workspace, name: str) -> Stamp:
    project = (workspace.root / "pyproject.toml").read_text(encoding="utf-8").partition("\n[tool.")[0]
    return Stamp(workspace.venv / "stamps" / name, _requirement_files(workspace), [project])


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


def _pip_command(workspace: Workspace, extras: Collection[str]) -> list[str | Path]:
    """Install the project's dependencies and its command, but not its modules, which run from src/."""
    command: list[str | Path] = [workspace.python, "-m", "pip", "install", "--no-compile"]
    command += [f"{workspace.root}[{','.join(extras)}]" if extras else workspace.root]
    command += ["--config-settings=wheel.cmake=false", "--config-settings=wheel.exclude=flight_rl/"]
    for file in _requirement_files(workspace):
        command += ["--requirement", file]
    if workspace.ros in SYSTEM_DISTRIBUTIONS:
        from importlib.metadata import version

        # A system's messages are compiled against its NumPy.
        command.append(f"numpy=={version('numpy')}")
    return command


def _forget_build_machine(venv: Path) -> None:
    """The wheels' CMake files name include folders of the machine that built them, which CMake refuses."""
    for file in venv.glob("share/*/cmake/export_*__rosidl_generator_pyExport.cmake"):
        file.write_text(re.sub(r'(INTERFACE_INCLUDE_DIRECTORIES) "[^"]*"', r'\1 ""', file.read_text()))
