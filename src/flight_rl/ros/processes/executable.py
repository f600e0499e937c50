"""What `ros2 run flight_rl NAME` runs: the node of that role or, as `composed`, several."""

import atexit
import gc
import itertools
import json
import os
import signal
import sys
import traceback

from flight_rl.errors import FlightRlError
from flight_rl.ros.parameters import check_names
from flight_rl.ros.processes.executor import run_nodes
from flight_rl.ros.processes.signals import noting_signals
from flight_rl.ros.roles import FLIGHT_ROLES

SUPERVISOR_VARIABLE = "FLIGHT_RL_SUPERVISOR"
"""The id of a parent that reads the result or the error from stdout, and with which the process ends."""


def main(executable: str) -> int:
    """Run until the flight ends. Returns the exit status, as `flight-rl` would."""
    roles = [executable]
    if executable == "composed":
        roles = list(itertools.takewhile("--ros-args".__ne__, sys.argv[1:])) or list(FLIGHT_ROLES)
    supervisor = os.environ.get(SUPERVISOR_VARIABLE)
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads would spin at every node's start.
    atexit.register(gc.freeze)  # The last collection, of objects that go anyway, would take half a second.
    # A signal that comes while the interpreter shuts down is then ignored.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    with noting_signals() as signals:
        try:
            check_names(sys.argv[1:])
            nodes = run_nodes(
                {role: {} for role in roles},
                sys.argv[1:],
                lambda: signals or (supervisor and str(os.getppid()) != supervisor),
            )
            first = nodes[roles[0]]
            if supervisor and signals and first.result is None:
                raise FlightRlError(f"the {roles[0]} node was stopped by {signals[0].name}")
        except (FlightRlError, OSError) as error:
            print(
                error if supervisor else f"error: {error}",
                file=sys.stdout if supervisor else sys.stderr,
                flush=True,
            )
            return error.exit_status if isinstance(error, FlightRlError) else 1
        except Exception:
            traceback.print_exc()
            return os.EX_SOFTWARE
    if supervisor:
        if first.result is not None:
            print(json.dumps(first.result.as_dict()), flush=True)
        return 0
    for node in nodes.values():
        if node.report:
            print(node.report, flush=True)
    return max(node.exit_status for node in nodes.values())
