"""Compiles the default controller while the packages build, which leaves a core idle much of the time."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from bootstrap.workspace import Workspace

COMPILE = "from flight_rl.control.registry import load_controller; load_controller()"
"""It needs nothing that is being built."""


@contextmanager
def compiling(workspace: Workspace) -> Iterator[None]:
    """Compile for as long as the block runs. The first flight does the rest, and reports any error."""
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
        finally:
            compiler.kill()
