"""What the viewers need installed. Only the standard library is imported here."""

from importlib.util import find_spec

from flight_rl.errors import FlightRlError


def require_page() -> None:
    """Refuse to start a watched flight whose page could not be served."""
    if find_spec("viser") is None:
        raise FlightRlError(
            "watching a flight needs viser: use ./run, which installs it, or pip install 'flight-rl[watch]'"
        )
