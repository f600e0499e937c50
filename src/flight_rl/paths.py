"""Paths as users type them."""

import os
from pathlib import Path


def typed_path(typed: str | os.PathLike[str]) -> Path:
    """The path with `~` expanded. `~old` stays a plain name, where `Path.expanduser` would raise."""
    return Path(os.path.expanduser(typed))  # noqa: PTH111


def written_path(written: str) -> Path:
    """A path from a file, which may have been written on Windows."""
    return typed_path(written.replace("\\", "/"))
