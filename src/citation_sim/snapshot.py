"""The whole state of a simulator, saved so that a flight can go on from it bit for bit."""

import zlib
from dataclasses import dataclass, field

from citation_sim import _core
from citation_sim.coefficients import Coefficients
from citation_sim.errors import InputError

FORMAT_VERSION = _core.SNAPSHOT_VERSION


@dataclass(frozen=True)
class Snapshot:
    """Visible and hidden states, pending commands, damage, servos, wind and the random generator.

    It can be pickled, and restored into any simulator with the same coefficients and number of aircraft.
    """

    version: int
    coefficients_sha256: str
    aircraft: int
    checksum: int
    data: bytes = field(repr=False)


def take_snapshot(fleet: _core.Fleet, coefficients: Coefficients, aircraft: int) -> Snapshot:
    """Save a fleet."""
    data = fleet.snapshot()
    return Snapshot(FORMAT_VERSION, coefficients.sha256, aircraft, zlib.crc32(data), data)


def restore_snapshot(
    fleet: _core.Fleet, coefficients: Coefficients, aircraft: int, snapshot: Snapshot
) -> None:
    """Load a snapshot into a fleet, or refuse it and change nothing."""
    if not isinstance(snapshot, Snapshot):
        raise InputError(f"snapshot must come from snapshot(), not be a {type(snapshot).__name__}")
    if snapshot.version not in range(1, FORMAT_VERSION + 1):
        raise InputError(f"the snapshot has version {snapshot.version}; this reads up to {FORMAT_VERSION}")
    if snapshot.coefficients_sha256 != coefficients.sha256:
        raise InputError("the snapshot was taken with other coefficients")
    if snapshot.aircraft != aircraft:
        raise InputError(f"the snapshot holds {snapshot.aircraft} aircraft, not {aircraft}")
    if snapshot.checksum != zlib.crc32(snapshot.data):
        raise InputError("the snapshot is damaged: its checksum does not match")
    fleet.restore(snapshot.data, snapshot.version)
