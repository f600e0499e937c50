"""Keeping flights apart: each holds its namespace, and each node its role there."""

import errno
import hashlib
import os
import re
import socket
import struct
import sys
from collections.abc import Mapping
from contextlib import ExitStack, suppress

from flight_rl.errors import FlightRlError, InputError
from flight_rl.ros.roles import FLIGHT_ROLES

WHOLE_FLIGHT = "flight"
"""The role of a command or launch that starts all of a flight's nodes."""

_CREDENTIALS = struct.Struct("3i")  # process, user, group


class NameTakenError(FlightRlError):
    """Another flight on this machine has that namespace."""


def domain_of(environ: Mapping[str, str]) -> str:
    """The ROS domain, spelt alike however it was given."""
    return environ.get("ROS_DOMAIN_ID", "").lstrip("0")


def claim(namespace: str, role: str) -> socket.socket:
    """Hold a role in a namespace of this ROS domain, until the returned object is closed or the process dies.

    DDS lets two nodes share a name and tells them late. An abstract socket is atomic and leaves no file.
    """
    holder = socket.socket(socket.AF_UNIX)
    try:
        holder.bind(_address(namespace, role))
        holder.listen()  # for holder_pid
    except OSError as error:
        holder.close()
        if error.errno != errno.EADDRINUSE:
            raise
        raise NameTakenError(
            f"another {role} is running in the namespace {namespace}; let it end, or choose another"
        ) from None
    return holder


def holder_pid(namespace: str, role: str) -> int:
    """The process that holds a role, or 0 if that is none of this machine's."""
    with suppress(OSError), socket.socket(socket.AF_UNIX) as probe:
        probe.setblocking(False)
        probe.connect(_address(namespace, role))
        return int(
            _CREDENTIALS.unpack(probe.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, _CREDENTIALS.size))[0]
        )
    return 0


def claim_namespace(wanted: str | None) -> tuple[str, socket.socket]:
    """Hold a namespace for a whole flight: the one wanted, or the first free of /, /flight_2 and so on."""
    if wanted:
        if not re.fullmatch(r"/|/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*/?", wanted, re.ASCII) or len(wanted) > 100:
            raise InputError(
                f"{wanted!r} is not a ROS namespace; use up to 100 letters, digits, _ and /, as in /jet_1"
            )
        return _claim_whole(f"/{wanted.strip('/')}")
    number = 1
    while True:
        with suppress(NameTakenError):
            namespace, holder = _claim_whole("/" if number == 1 else f"/flight_{number}")
            if number > 1:
                print(
                    f"Another flight is running, so this one's topics are under {namespace}.", file=sys.stderr
                )
            return namespace, holder
        number += 1


def _address(namespace: str, role: str) -> str:
    key = f"{domain_of(os.environ)} {namespace} {role}"
    return f"\0flight_rl-{hashlib.sha256(key.encode()).hexdigest()}"


def _claim_whole(namespace: str) -> tuple[str, socket.socket]:
    with ExitStack() as held:
        holder = held.enter_context(claim(namespace, WHOLE_FLIGHT))
        for role in FLIGHT_ROLES:
            claim(namespace, role).close()
        held.pop_all()
    return namespace, holder
