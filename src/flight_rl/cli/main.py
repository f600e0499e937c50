"""The `flight-rl` entry point, which turns errors and interruptions into exit statuses.

It imports next to nothing, so that it is in place before a user can press Ctrl-C.
"""

import atexit
import gc
import os
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from flight_rl.errors import FlightRlError

_TYPER_INTERRUPTED = 130  # the status with which typer answers KeyboardInterrupt
_RETRY_S = 0.05
# By default the collector takes a tenth of an export. These make it rarer for young objects only.
_COLLECTOR_THRESHOLDS = (20_000, 2, 2)


def main() -> None:
    """Run the command line."""
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # the matrices are too small to gain from threads
    gc.set_threshold(*_COLLECTOR_THRESHOLDS)
    atexit.register(gc.freeze)  # or the last collection walks all of numba, for 0.4 s
    try:
        with _interruptible():
            from flight_rl.cli.app import app

            app(prog_name="flight-rl")
    except Exception as error:
        status = _exit_status(error)
        if status is None:
            raise
        print(f"flight-rl: {error}", file=sys.stderr)
        sys.exit(status)


@contextmanager
def _interruptible() -> Iterator[None]:
    """SIGTERM and a closed terminal unwind the command as Ctrl-C does, so that it tidies up after itself."""
    received: list[int] = []
    report_unraisable = sys.unraisablehook

    def interrupt(number: int, _: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    def retry_if_swallowed(unraisable: Any) -> None:
        """Python drops an exception that is raised in a finaliser, and imports run many."""
        if unraisable.exc_type is KeyboardInterrupt and received:
            threading.Timer(_RETRY_S, os.kill, (os.getpid(), received[-1])).start()
        else:
            report_unraisable(unraisable)

    before = {
        number: signal.signal(number, interrupt)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        if signal.getsignal(number) != signal.SIG_IGN
    }
    sys.unraisablehook = retry_if_swallowed
    try:
        yield
    except FlightRlError:
        raise
    except SystemExit as end:
        if end.code == _TYPER_INTERRUPTED:
            raise FlightRlError("interrupted") from None
        raise
    except BaseException:
        if received:  # an import that is interrupted may raise anything
            raise FlightRlError("interrupted") from None
        raise
    finally:
        sys.unraisablehook = report_unraisable
        for number, handler in before.items():
            signal.signal(number, handler)


def _exit_status(error: Exception) -> int | None:
    """The status for an error that users can act on; None for a bug, which keeps its traceback."""
    if isinstance(error, FlightRlError):
        return error.exit_status
    from citation_sim import CitationError

    if isinstance(error, CitationError):
        return 2 if isinstance(error, ValueError) else 1
    return 1 if isinstance(error, OSError) else None
