"""Compiles the default controller while ROS 2 is installed and the packages build."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from bootstrap.workspace import Workspace

COMPILE = (
    "from flight_rl.control.registry import load_controller; load_controller(); import matplotlib.figure"
)
"""It needs nothing that is being built. matplotlib's first import lists the fonts."""


@contextmanager
def compiling(workspace: Workspace) -> Iterator[None]:
    """Compile beside the block, and wait for that unless the block fails. The first flight reports errors."""
    with subprocess.Popen(
        [workspace.python, "-c", COMPILE],
        cwd=workspace.folder,
        env=workspace.overlay(os.environ),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    ) as compiler:
        try:
            yield
            compiler.wait()
        finally:
            compiler.kill()
