"""What `ros2 run flight_rl NAME` runs: the node of that role or, as `composed`, several."""

import atexit
import gc
import itertools
import json
import os
import signal
import sys
import traceback
from collections.abc import Callable, Sequence
from typing import Any

from flight_rl.errors import FlightRlError
from flight_rl.ros.parameters import check_names
from flight_rl.ros.processes.executor import run_nodes
from flight_rl.ros.processes.signals import noting_signals
from flight_rl.ros.roles import FLIGHT_ROLES


def main(executable: str) -> int:
    """Run until the flight ends, and print the nodes' reports. Returns the status that `flight-rl` would."""
    roles = [executable]
    if executable == "composed":
        roles = list(itertools.takewhile("--ros-args".__ne__, sys.argv[1:])) or list(FLIGHT_ROLES)

    def run(signals: Sequence[signal.Signals]) -> int:
        check_names(sys.argv[1:])
        nodes = run_nodes({role: {} for role in roles}, sys.argv[1:], lambda: signals).values()
        for node in nodes:
            if node.report:
                print(node.report, flush=True)
        return max(node.exit_status for node in nodes)

    return _as_process(run, lambda error: print(f"error: {error}", file=sys.stderr, flush=True))


def supervised_main(role: str, parent: int, channel: int) -> int:
    """Run as a child that ends with its `parent`, and write the result or the error to the file `channel`."""

    def run(signals: Sequence[signal.Signals]) -> int:
        node = run_nodes({role: {}}, sys.argv[1:], lambda: signals or os.getppid() != parent)[role]
        if signals and role in FLIGHT_ROLES and (node.result is None or node.result.outcome == "stopped"):
            raise FlightRlError(f"the {role} node was stopped by {signals[0].name}")
        if node.result is not None:
            tell(json.dumps(node.result.as_dict()))
        return 0

    def tell(text: object) -> None:
        os.write(channel, str(text).encode(errors="backslashreplace"))

    return _as_process(run, tell)


def _as_process(run: Callable[[Sequence[signal.Signals]], int], tell: Callable[[Any], None]) -> int:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # Its idle threads would spin at every node's start.
    atexit.register(gc.freeze)  # The last collection, of objects that go anyway, would take half a second.
    # A signal that comes while the interpreter shuts down is then ignored.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.SIG_IGN)
    with noting_signals() as signals:
        try:
            return run(signals)
        except (FlightRlError, OSError) as error:
            tell(error)
            return error.exit_status if isinstance(error, FlightRlError) else 1
        except Exception:
            traceback.print_exc()
            return os.EX_SOFTWARE
