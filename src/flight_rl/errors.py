"""The errors that users are shown as one message, without a traceback."""

import importlib
import os
import subprocess
import sys
from importlib.util import find_spec


class FlightRlError(Exception):
    """Something failed although the input was sound."""

    exit_status = 1


class InputError(FlightRlError, ValueError):
    """A file, name or value is wrong. The message says which, and what to do."""

    exit_status = 2


def require_extra(module: str, extra: str) -> None:
    """Have `./run` install the extra that holds `module`, if that is missing; without it, name the extra."""
    if find_spec(module) is None and (run := os.environ.get("FLIGHT_RL_RUN")):
        subprocess.run([sys.executable, run, "setup", extra], stdin=subprocess.DEVNULL, check=False)
        importlib.invalidate_caches()
    if find_spec(module) is None:
        raise FlightRlError(
            f"this needs {module}, which comes with the '{extra}' extra: in the flight_rl checkout, "
            f"run `pip install '.[{extra}]'`, or `./run setup {extra}` if you use ./run"
        )
