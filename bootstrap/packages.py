"""Builds the packages whose sources changed: with colcon, or with pip where there is no ROS 2."""

import os
import shutil
import sysconfig
from contextlib import ExitStack
from pathlib import Path

from bootstrap.stamps import Stamp, call, say
from bootstrap.workspace import EMBEDDED, NO_ROS, SetupError, Workspace, site_packages

_PLANT = "citation_sim"
_FOLDERS = {
    _PLANT: "src/citation_sim",
    "flight_rl_msgs": "msgs",
    "flight_rl": "src/flight_rl",
    "tf2_msgs": "bootstrap/embedded/tf2_msgs",
}
_BUILD_INPUTS = {".cpp", ".hpp", ".msg", ".srv", ".in", ".txt", ".xml"}
_BEHIND_THE_KERNELS = ("nice", "-n", "5")  # whose compiler uses one core, and would otherwise finish last
_EXTENSIONS = "*" + sysconfig.get_config_var("EXT_SUFFIX")


def check_compiler() -> None:
    """Refuse before anything is downloaded if the plant could not be compiled."""
    for variable, default in (("CXX", "c++"), ("CC", "cc")):
        compiler = (os.environ.get(variable) or default).split()[0]
        if not shutil.which(compiler):
            raise SetupError(
                f"the compiler {compiler!r} was not found. Install a C and C++ compiler "
                f"(Ubuntu: apt install g++; macOS: xcode-select --install) or name one in {variable}."
            )
    if not Path(sysconfig.get_config_var("INCLUDEPY"), "Python.h").exists():
        raise SetupError("Python's headers were not found. On Ubuntu: apt install python3-dev")


def outdated(workspace: Workspace) -> dict[str, Stamp]:
    """Return the packages that need building. Python modules are never a reason: they run from src/."""
    stamps = {name: _stamp(workspace, name) for name in _folders(workspace)}
    has_extension = any((workspace.root / _FOLDERS[_PLANT]).glob(_EXTENSIONS))
    return {
        name: stamp
        for name, stamp in stamps.items()
        if not stamp.current or (name == _PLANT and not has_extension)
    }


def build(workspace: Workspace, packages: dict[str, Stamp]) -> None:
    """Build `packages`, from nothing if their last build was interrupted."""
    say(f"building {', '.join(packages)}")
    with ExitStack() as stack:
        for name, stamp in packages.items():
            if stamp.interrupted:
                shutil.rmtree(workspace.build / name, ignore_errors=True)
            stack.enter_context(stamp.running())
        command = (
            _pip_command(workspace) if workspace.ros == NO_ROS else _colcon_command(workspace, list(packages))
        )
        # Without a number of jobs, colcon would start none while the load average is near that of the cores.
        jobs = str(os.cpu_count() or 1)
        environ = {"MAKEFLAGS": f"-j{jobs}", "CMAKE_BUILD_PARALLEL_LEVEL": jobs} | workspace.underlay(
            os.environ
        )
        call([*_BEHIND_THE_KERNELS, *command], environ, "the build failed; its output is above.")
        if _PLANT in packages:
            _place_extension(workspace)


def _folders(workspace: Workspace) -> dict[str, Path]:
    names = [_PLANT] if workspace.ros == NO_ROS else [_PLANT, "flight_rl_msgs", "flight_rl"]
    if workspace.ros == EMBEDDED:
        names.append("tf2_msgs")
    return {name: workspace.root / _FOLDERS[name] for name in names}


def _stamp(workspace: Workspace, name: str) -> Stamp:
    root = workspace.root
    files = [root / "colcon.meta"]
    for folder, subfolders, filenames in os.walk(root / _FOLDERS[name]):
        subfolders[:] = set(subfolders) - {"__pycache__"}
        files += [path for filename in filenames if (path := Path(folder, filename)).suffix in _BUILD_INPUTS]
    facts = []
    if name == "flight_rl":
        files.append(root / "src/flight_rl/ros/roles.py")  # which names the executables
        facts = sorted(root.glob("launch/*.py"))
    return Stamp(workspace.install / "stamps" / name, files, facts)


def _colcon_command(workspace: Workspace, names: list[str]) -> list[str | Path]:
    command: list[str | Path] = [workspace.python, "-m", "colcon", "--log-base", os.devnull, "build"]
    command += ["--paths", *_folders(workspace).values(), "--packages-select", *names]
    command += ["--metas", workspace.root / "colcon.meta"]
    command += ["--event-handlers", "console_cohesion+", "console_stderr-"]
    command += ["--build-base", workspace.build, "--install-base", workspace.install]
    command += ["--merge-install", "--symlink-install", "--cmake-force-configure"]
    command += ["--cmake-args", "-GNinja", "-DBUILD_TESTING=OFF", f"-DPython3_EXECUTABLE={workspace.python}"]
    return [*command, f"-DFLIGHT_RL_QUICK_BUILD={workspace.ros == EMBEDDED}"]


def _pip_command(workspace: Workspace) -> list[str | Path]:
    return [
        *(workspace.python, "-m", "pip", "install", "--no-deps", "--no-compile", "--upgrade"),
        *("--target", site_packages(workspace.install), workspace.root),
    ]


def _place_extension(workspace: Workspace) -> None:
    """Put the compiled plant beside its Python modules. Renaming leaves running flights their old copy."""
    for built in (site_packages(workspace.install) / _PLANT).glob(_EXTENSIONS):
        staged = Path(shutil.copy(built, workspace.folder))
        staged.replace(workspace.root / _FOLDERS[_PLANT] / built.name)
