"""Who may use the page's server."""

import socket
from http.client import HTTPConnection

import psutil
import pytest
import viser
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from flight_rl.ros.viewing.page.server import PrivateServer


@pytest.fixture(scope="module")
def server():
    server = PrivateServer(0)
    yield server
    server.stop()


def fetch(server, path="/", **headers):
    connection = HTTPConnection("127.0.0.1", server.get_port())
    connection.request("GET", path, headers=headers)
    with connection.getresponse() as response:
        return response


def join(server, origin, host="127.0.0.1"):
    """Connect to the server as a page of that origin would, had it found the server under that name."""
    own = socket.create_connection(("127.0.0.1", server.get_port()))
    protocols = [f"viser-v{viser.__version__}"]
    return connect(f"ws://{host}:{server.get_port()}", sock=own, origin=origin, subprotocols=protocols)


def test_it_listens_on_loopback_only(server):
    sockets = psutil.Process().net_connections("tcp")
    assert {each.laddr.ip for each in sockets if each.laddr.port == server.get_port()} == {"127.0.0.1"}


def test_only_its_own_page_may_connect(server):
    port = server.get_port()
    for origin, host in (
        ("http://elsewhere.test", "127.0.0.1"),
        (f"http://127.0.0.1:{port + 1}", "127.0.0.1"),
        ("null", "127.0.0.1"),
        (f"http://rebound.test:{port}", "rebound.test"),
    ):
        with pytest.raises(InvalidStatus, match="403"):
            join(server, origin, host)
    assert not server.visited
    for host in ("127.0.0.1", "localhost"):
        with join(server, f"http://{host}:{port}", host) as page:
            assert page.recv()
    assert server.visited


def test_the_page_may_not_be_framed_redirected_or_load_from_elsewhere(server):
    policy = fetch(server).headers["Content-Security-Policy"]
    assert "frame-ancestors 'none'" in policy and "connect-src 'self'" in policy
    assert "http" not in policy and "*" not in policy
    assert fetch(server, "/?websocket=ws://elsewhere.test").status == 403


def test_it_opens_no_tunnel(server, monkeypatch):
    monkeypatch.setattr("viser._viser.ViserTunnel", lambda *_: pytest.fail("a tunnel was opened"))
    assert server.request_share_url() is None


def test_a_taken_port_gives_way_and_nothing_is_printed(server, capfd):
    second = PrivateServer(server.get_port())
    assert second.address != server.address and fetch(second).status == 200
    second.stop()
    assert capfd.readouterr() == ("", "")
