"""A viser server that only its own page, on this machine, can use.

viser by itself listens on every interface, lets any web page connect, and opens a public tunnel on request.
"""

import asyncio
import io
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from http import HTTPStatus
from typing import Any
from urllib.parse import urlsplit

import viser
import websockets.asyncio.server
from websockets.asyncio.server import ServerConnection
from websockets.http11 import Request, Response

HOST = "127.0.0.1"
_OWN_NAMES = (HOST, "localhost")
# The page is one file that unpacks its own scripts. It may reach nothing but its server, and not be framed.
_POLICY = (
    "default-src 'unsafe-inline' 'unsafe-eval' blob: data:; connect-src 'self' blob: data:; "
    "frame-ancestors 'none'"
)
_SENDING_TURN_S = 1 / 60  # viser sends a window of messages this often
_LAST_SENDING_TURNS = 12
_Responder = Callable[[ServerConnection, Request], Response | None]


class PrivateServer(viser.ViserServer):
    """Listens on `port` of the loopback address, or on the next free one."""

    def __init__(self, port: int) -> None:
        self.visited = False
        serve = websockets.asyncio.server.serve

        def serve_guarded(*arguments: Any, process_request: _Responder, **options: Any) -> Any:
            return serve(*arguments, process_request=partial(self._respond, process_request), **options)

        # viser has no hook for requests, so its one call to websockets is wrapped while it starts.
        websockets.asyncio.server.serve = serve_guarded  # type: ignore[assignment, misc]
        try:
            with redirect_stdout(io.StringIO()):  # its banner
                super().__init__(HOST, port, verbose=False)
        finally:
            websockets.asyncio.server.serve = serve  # type: ignore[misc]

    @property
    def address(self) -> str:
        """Where the page is."""
        return f"http://{HOST}:{self.get_port()}"

    def drain(self) -> None:
        """Let what is queued go out. The wait is in turns of viser's thread, however busy the machine is."""
        self.flush()
        for _ in range(_LAST_SENDING_TURNS):
            asyncio.run_coroutine_threadsafe(asyncio.sleep(_SENDING_TURN_S), self.get_event_loop()).result()

    def stop(self) -> None:
        """Close every connection."""
        with redirect_stdout(io.StringIO()):
            super().stop()

    def request_share_url(self, verbose: bool = True) -> None:
        """Open no tunnel, whoever asks."""

    def _respond(
        self, respond: _Responder, connection: ServerConnection, request: Request
    ) -> Response | None:
        """The page, a refusal, or None to let a page's websocket in."""
        if not _is_own(request):
            return connection.respond(HTTPStatus.FORBIDDEN, "Open the address that flight-rl printed.\n")
        response = respond(connection, request)
        if response is None:
            self.visited = True
        else:
            response.headers["Content-Security-Policy"] = _POLICY
        return response


def _is_own(request: Request) -> bool:
    """A browser names the page behind a request in Origin, and the name that led it here in Host.

    Any port will do, for `ssh -L`. A query could point viser's page at another server, so none is allowed.
    """
    host = request.headers["Host"]
    from_here = all(origin == f"http://{host}" for origin in request.headers.get_all("Origin"))
    return from_here and urlsplit(f"//{host}").hostname in _OWN_NAMES and request.path == "/"
