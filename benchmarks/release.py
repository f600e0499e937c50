"""The first run and a whole training, each in a fresh clone, beside release 0.1.0. It needs git's history."""

import os
import subprocess
import tempfile
from pathlib import Path

from benchmarks.timing import Row, best_seconds

RELEASE = "fa59d23"
PEER = "0.1.0"

_ROOT = Path(__file__).parents[1]
_SET_BY_RUN = ("PYTHONPATH", "VIRTUAL_ENV", "AMENT_PREFIX_PATH", "CMAKE_PREFIX_PATH", "LD_LIBRARY_PATH")


def waits(commit: str, trains: bool) -> list[float]:
    """The wall seconds of the README's first command, and then of `train hybrid`."""
    environ = {name: value for name, value in os.environ.items() if name not in _SET_BY_RUN}
    path = environ["PATH"].split(os.pathsep)
    environ["PATH"] = os.pathsep.join(entry for entry in path if ".workspace" not in entry)
    with tempfile.TemporaryDirectory() as folder:
        environ["MPLCONFIGDIR"] = f"{folder}/.matplotlib"

        def seconds(*command: str | Path) -> float:
            return best_seconds(
                lambda: subprocess.run(command, cwd=folder, env=environ, capture_output=True, check=True), 1
            )

        seconds("git", "clone", _ROOT, ".")
        seconds("git", "checkout", commit)
        first = seconds("./run", "flight-rl", "fly", "elevator_inverted")
        if not trains:
            return [first]
        seconds("./run", "setup", "train")
        return [first, seconds("./run", "flight-rl", "train", "hybrid")]


def run(quick: bool) -> list[Row]:
    jobs = ("From a fresh clone to the first result", "`flight-rl train hybrid`")
    times = zip(jobs, waits("HEAD", not quick), waits(RELEASE, not quick), strict=False)
    return [Row(job, ours, "s", PEER, released) for job, ours, released in times]
