"""Who can reach a flight: this machine alone, unless the user has chosen otherwise.

ROS's own LOCALHOST range listens on every interface, stops at 32 participants, and uses shared memory, in
which a dying subscriber can block its publishers. So a flight brings a Fast DDS profile with one transport,
UDP on 127.0.0.1, and tells ROS to add nothing to it.
"""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from flight_rl.errors import InputError

CONFIG = Path(__file__).parents[1] / "config"

_RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
_CHOSEN_RANGE = "FLIGHT_RL_DISCOVERY_RANGE"  # Sourcing ROS 2 sets its own to SUBNET, so that is no choice.
_RANGES = ("LOCALHOST", "SUBNET", "OFF", "SYSTEM_DEFAULT")
_PEERS = ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER")
_PROFILES = {"FASTRTPS_DEFAULT_PROFILES_FILE": "fastdds", "FASTDDS_DEFAULT_PROFILES_FILE": "fastdds3"}
_OPEN = {variable: str(CONFIG / f"{name}.xml") for variable, name in _PROFILES.items()}
_LOOPBACK = {variable: str(CONFIG / f"{name}-loopback.xml") for variable, name in _PROFILES.items()}


def dds_settings(environ: Mapping[str, str], obstacle: str = "") -> tuple[dict[str, str], str]:
    """The variables to set for a process of a flight, and what keeps it off loopback against the user's wish.

    With an `obstacle` to our profiles, ROS's own range is all that can be set.
    """
    wanted = _wanted_range(environ)
    is_private = wanted in ("LOCALHOST", "OFF") and not any(map(environ.get, _PEERS))
    for variable in _PROFILES:
        if environ.get(variable, "") not in ("", _OPEN[variable], _LOOPBACK[variable]):
            obstacle = f"{variable} names a profile of your own"
    if obstacle:
        return {_RANGE: wanted}, obstacle if is_private else ""
    if not is_private:
        return {_RANGE: wanted, **_OPEN}, ""
    overruled = {"ROS_LOCALHOST_ONLY": "", "SKIP_DEFAULT_XML_FILE": "1"}
    return {_RANGE: "OFF" if wanted == "OFF" else "SYSTEM_DEFAULT", **_LOOPBACK, **overruled}, ""


def middleware_obstacle() -> str:
    """Why the middleware in use takes no Fast DDS profile; empty if it does."""
    from rclpy.utilities import get_rmw_implementation_identifier

    middleware = get_rmw_implementation_identifier()
    return "" if "fastrtps" in middleware else f"the middleware is {middleware}"


def keep_private() -> str:
    """Bind the ROS nodes of this process and its children to loopback. Call it before making the first.

    Returns what stood in the way, if anything did. Opting in to other machines is no obstacle.
    """
    obstacle = middleware_obstacle()
    if not _has_loopback_profile(os.environ) and _has_dds_threads():
        # Fast DDS reads its profile once in a process.
        obstacle = "this program made a ROS node before calling flight_rl.ros.network.keep_private()"
    settings, obstacle = dds_settings(os.environ, obstacle)
    os.environ.update(settings)
    return obstacle


def _wanted_range(environ: Mapping[str, str]) -> str:
    if chosen := environ.get(_CHOSEN_RANGE, "").strip():
        if chosen.upper() not in _RANGES:
            raise InputError(f"{_CHOSEN_RANGE} is {chosen!r}; use one of {', '.join(_RANGES)}, or unset it")
        return chosen.upper()
    inherited = environ.get(_RANGE, "")
    # A profile of ours that is still named shows that we set SYSTEM_DEFAULT, in this process or its parent.
    is_ours = any(environ.get(variable) == path for variable, path in _LOOPBACK.items())
    is_chosen = inherited == "OFF" or (inherited == "SYSTEM_DEFAULT" and not is_ours)
    return inherited if is_chosen else "LOCALHOST"


def _has_loopback_profile(environ: Mapping[str, str]) -> bool:
    return _LOOPBACK.items() <= environ.items()


def _has_dds_threads() -> bool:
    """Fast DDS names its threads, and one of them outlives the last node."""
    for name in Path("/proc/self/task").glob("*/comm"):
        with suppress(OSError):
            if name.read_bytes().startswith(b"dds."):
                return True
    return False
