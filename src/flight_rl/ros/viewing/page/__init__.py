"""The browser page in which a flight is watched and steered, built on viser."""
