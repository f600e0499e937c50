"""Who can reach a flight: this machine alone, unless the user has chosen otherwise.

ROS's own LOCALHOST range listens on every interface, stops at 32 participants, and uses shared memory, in
which a dying subscriber can block its publishers. So a flight brings a Fast DDS profile with one transport,
UDP on 127.0.0.1, and tells ROS to add nothing to it.
"""

import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from flight_rl.errors import InputError

CONFIG = Path(__file__).parents[1] / "config"

_RANGE = "ROS_AUTOMATIC_DISCOVERY_RANGE"
_CHOSEN_RANGE = "FLIGHT_RL_DISCOVERY_RANGE"  # Sourcing ROS 2 sets its own to SUBNET, so that is no choice.
_RANGES = ("LOCALHOST", "SUBNET", "OFF", "SYSTEM_DEFAULT")
_PEERS = ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER")


class FastDds(NamedTuple):
    """A major version of Fast DDS. Each refuses the other's profiles."""

    library: str
    variable: str  # which names its profile
    open_profile: str
    loopback_profile: str


FAST_DDS_2 = FastDds(
    "libfastrtps.so",
    "FASTRTPS_DEFAULT_PROFILES_FILE",
    f"{CONFIG}/fastdds.xml",
    f"{CONFIG}/fastdds-loopback.xml",
)
FAST_DDS_3 = FastDds(
    "libfastdds.so",
    "FASTDDS_DEFAULT_PROFILES_FILE",
    f"{CONFIG}/fastdds3.xml",
    f"{CONFIG}/fastdds3-loopback.xml",
)
_VERSIONS = (FAST_DDS_3, FAST_DDS_2)


def keep_private() -> str:
    """Bind the ROS nodes of this process and its children to loopback. Call it before making the first.

    Returns what stood in the way, if anything did. Opting in to other machines is no obstacle.
    """
    is_too_late = not _has_loopback_profile(os.environ) and _has_dds_threads()  # a profile is read once
    settings, obstacle = dds_settings(os.environ, fast_dds_in_use(), is_too_late)
    os.environ.update(settings)
    return obstacle


def fast_dds_in_use() -> FastDds | None:
    """The version that ROS loads here; None under another middleware."""
    from rclpy.utilities import get_rmw_implementation_identifier

    if "fastrtps" not in get_rmw_implementation_identifier():
        return None
    loaded = os.fsdecode(Path("/proc/self/maps").read_bytes())
    return next((version for version in _VERSIONS if f"/{version.library}" in loaded), None)


def dds_settings(
    environ: Mapping[str, str], dds: FastDds | None, is_too_late: bool = False
) -> tuple[dict[str, str], str]:
    """The variables to set for a flight's process, and what keeps it off loopback against the user's wish."""
    wanted = _wanted_range(environ)
    is_private = wanted in ("LOCALHOST", "OFF") and not any(map(environ.get, _PEERS))
    own = [
        v.variable
        for v in _VERSIONS
        if environ.get(v.variable, "") not in ("", v.open_profile, v.loopback_profile)
    ]
    if dds is None:
        obstacle = "the middleware is not Fast DDS"
    elif own:
        obstacle = f"{own[0]} names a profile of your own"
    elif is_too_late:
        obstacle = "this program made a ROS node before calling flight_rl.ros.network.keep_private()"
    elif not is_private:
        return {_RANGE: wanted, dds.variable: dds.open_profile}, ""
    else:
        return {
            _RANGE: "OFF" if wanted == "OFF" else "SYSTEM_DEFAULT",
            dds.variable: dds.loopback_profile,
            "ROS_LOCALHOST_ONLY": "",  # which would bring the LOCALHOST range back
            "SKIP_DEFAULT_XML_FILE": "1",  # a profile in the working directory
        }, ""
    return {_RANGE: wanted}, obstacle if is_private else ""


def _wanted_range(environ: Mapping[str, str]) -> str:
    if chosen := environ.get(_CHOSEN_RANGE, "").strip():
        if chosen.upper() not in _RANGES:
            raise InputError(f"{_CHOSEN_RANGE} is {chosen!r}; use one of {', '.join(_RANGES)}, or unset it")
        return chosen.upper()
    inherited = environ.get(_RANGE, "")
    # A profile of ours that is still named shows that we set SYSTEM_DEFAULT, in this process or its parent.
    is_chosen = inherited == "OFF" or (inherited == "SYSTEM_DEFAULT" and not _has_loopback_profile(environ))
    return inherited if is_chosen else "LOCALHOST"


def _has_loopback_profile(environ: Mapping[str, str]) -> bool:
    return any(environ.get(version.variable) == version.loopback_profile for version in _VERSIONS)


def _has_dds_threads() -> bool:
    """Fast DDS names its threads, and one of them outlives the last node."""
    for name in Path("/proc/self/task").glob("*/comm"):
        with suppress(OSError):
            if name.read_bytes().startswith(b"dds."):
                return True
    return False
