"""Usage:
  ./run flight-rl fly         fly the main scenario
  ./run test [PYTEST ARGS]    install what tests, training and benchmarks need, then run the tests
  ./run setup [EXTRA...]      only set up and build; the extras: train, cluster, jsbsim, watch, test, lint
  ./run COMMAND [ARGS]        run anything else in the workspace, such as python or ros2

A sourced ROS 2 Jazzy or Kilted is used if there is one. Otherwise an embedded ROS 2 is installed
under .workspace/, unless FLIGHT_RL_ROS=none. Delete .workspace/ to start again.
"""

import fcntl
import os
import shutil
import signal
from collections.abc import Collection
from pathlib import Path

from bootstrap import dependencies, kernels, packages
from bootstrap.stamps import say
from bootstrap.workspace import SetupError, Workspace, choose_ros

_NO_ROS2_COMMAND = (
    "the `ros2` command comes only with a system install of ROS 2, and none is sourced. "
    "`./run flight-rl fly` flies without it, and the Docker image has it (see docs/install.md)."
)


def main(arguments: list[str]) -> int:
    """Replace this process with the command in `arguments`. Return a status only if there is none to run."""
    if not arguments or arguments[0] in ("-h", "--help"):
        print(__doc__, end="")
        return 0 if arguments else 2
    extras, command = _interpret(arguments)
    if unknown := [extra for extra in extras if extra not in dependencies.EXTRAS]:
        say(f"there is no extra {unknown[0]!r}. The extras are {', '.join(dependencies.EXTRAS)}.")
        return 2
    try:
        workspace = Workspace(Path(__file__).resolve().parents[1], choose_ros(os.environ))
        if command[:1] == ["ros2"] and not shutil.which("ros2", path=workspace.overlay(os.environ)["PATH"]):
            say(_NO_ROS2_COMMAND)
            return 127
        prepare(workspace, extras)
    except (SetupError, OSError) as error:
        say(str(error))
        return 1
    except KeyboardInterrupt:
        say("interrupted. The next ./run carries on.")
        return 130
    if arguments[0] == "test":
        os.chdir(workspace.root)
    return _execute(command, workspace.overlay(os.environ)) if command else 0


def prepare(workspace: Workspace, extras: Collection[str]) -> None:
    """Install and build whatever is missing or outdated, one ./run at a time."""
    if dependencies.are_installed(workspace, extras) and not _needs_building(workspace):
        return
    packages.check_compiler()
    workspace.folder.parent.mkdir(parents=True, exist_ok=True)
    with (workspace.folder.parent / "lock").open("w") as lock:
        # pip or colcon then keeps the lock if it outlives this process.
        os.set_inheritable(lock.fileno(), True)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            say("waiting for another ./run to finish setting up")
            fcntl.flock(lock, fcntl.LOCK_EX)
        if not dependencies.are_installed(workspace, extras):
            dependencies.install(workspace, extras)
        if _needs_building(workspace):
            with kernels.compiling(workspace):
                if dependencies.lacks_ros(workspace):
                    dependencies.install_ros(workspace)
                if outdated := packages.outdated(workspace):
                    packages.build(workspace, outdated)


def _needs_building(workspace: Workspace) -> bool:
    return dependencies.lacks_ros(workspace) or bool(packages.outdated(workspace))


def _interpret(arguments: list[str]) -> tuple[list[str], list[str]]:
    """Return the extras to install and the command to run."""
    name, *rest = arguments
    if name == "setup":
        return rest, []
    if name == "test":
        return ["train", "cluster", "test"], ["pytest", *rest]
    if arguments[:2] in (["flight-rl", "train"], ["flight-rl", "reproduce"]) and "--help" not in rest:
        return ["train"], arguments
    return [], arguments


def _execute(command: list[str], environ: dict[str, str]) -> int:
    # Python ignores SIGPIPE, and the command would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    try:
        os.execvpe(command[0], command, environ)
    except OSError as error:
        say(f"cannot run {command[0]!r}: {error.strerror}. See ./run --help.")
        return 127
