"""A vector environment that steps in a process of its own, while the caller's updates go on."""

import multiprocessing
import signal
import traceback
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from gymnasium.vector import VectorEnv

from flight_rl.errors import FlightRlError


class BackgroundEnv:
    """A forked copy of `environment`, so that users' wirings and plants need not be pickled."""

    def __init__(self, environment: VectorEnv[Any, Any, Any]) -> None:
        context = multiprocessing.get_context("fork")
        self._connection, theirs = context.Pipe()
        self._process = context.Process(
            target=_serve, args=(environment, theirs, self._connection), daemon=True
        )
        self._process.start()
        theirs.close()

    def send(self, method: str, *arguments: Any, **keywords: Any) -> None:
        """Start a call of the environment's."""
        self._connection.send((method, arguments, keywords))

    def receive(self) -> Any:
        """Wait for that call's result."""
        try:
            result = self._connection.recv()
        except EOFError:
            raise FlightRlError("the process that simulates the training's flights has died") from None
        if isinstance(result, FlightRlError):
            raise result
        return result

    def close(self) -> None:
        """End the process."""
        self._connection.close()
        self._process.kill()
        self._process.join()


def _serve(environment: VectorEnv[Any, Any, Any], connection: Connection, parents_end: Connection) -> None:
    parents_end.close()  # or the parent's death would not end this process
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    with suppress(EOFError, ConnectionError):
        while True:
            method, arguments, keywords = connection.recv()
            try:
                result = getattr(environment, method)(*arguments, **keywords)
            except Exception:
                result = FlightRlError(f"the environment raised an exception:\n{traceback.format_exc()}")
            connection.send(result)
