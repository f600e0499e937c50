"""The signals that ask a flight to stop."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


@contextmanager
def noting_signals() -> Iterator[list[signal.Signals]]:
    """Collect the signals that ask us to stop, in place of an exception at an arbitrary line."""
    noted: list[signal.Signals] = []
    before = {
        number: signal.signal(number, lambda number, _: noted.append(signal.Signals(number)))
        for number in STOP_SIGNALS
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN
    }
    signal.pthread_sigmask(signal.SIG_UNBLOCK, STOP_SIGNALS)
    try:
        yield noted
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)
