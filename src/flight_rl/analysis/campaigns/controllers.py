"""The `controllers` of a campaign: each entry's controller, or one for each point of a grid of arguments."""

import math
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import Field, model_validator

from flight_rl.airframe import Airframe
from flight_rl.analysis.campaigns.portable import PortableController
from flight_rl.analysis.campaigns.variation import Picks, Variation
from flight_rl.control.registry import CONTROLLERS, ControllerLike
from flight_rl.control.spec import ControllerSpec
from flight_rl.errors import InputError
from flight_rl.files import Settings
from flight_rl.yaml_text import Quoted

MAX_CONTROLLERS = 500

_TRUTHS = {"true": True, "yes": True, "false": False, "no": False}


class ControllerEntry(Settings):
    """One item of `controllers`: a name alone, or a mapping with arguments for a user's code."""

    controller: str = Field(min_length=1)
    name: str | None = Field(default=None, min_length=1, max_length=200)  # in tables, in place of the above
    arguments: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="wrap")
    @classmethod
    def _from_name(cls, data: Any, read: Any) -> Any:
        if isinstance(data, dict) and "controller" not in map(str.lower, data):
            raise ValueError(
                "write a name, as in `my_law.py:Name` with no space after the colon, or "
                "`{controller: my_law.py:Name, arguments: {...}}`"
            )
        return read({"controller": data} if isinstance(data, str) else data)


@dataclass(frozen=True)
class Arguments:
    """A controller's keyword arguments: one point of its entry's grid, and values drawn for each flight."""

    variation: Variation
    grid_point: int

    def picks(self, stream: str) -> Picks:
        """The picks for the draw that `stream` seeds."""
        return self.variation.picks(self.grid_point, stream)

    def values(self, picks: Picks) -> dict[str, Any]:
        """The keywords, converted from a file's text."""
        values = _converted(self.variation.fill(picks).get("arguments", {}))
        if not isinstance(values, dict) or not all(key.isidentifier() for key in values):
            raise InputError(f"arguments: write each as `name: value`, not {values!r:.60}")
        return values


def load_controllers(
    entries: Sequence[ControllerEntry | ControllerLike], folder: Path, airframe: Airframe
) -> tuple[dict[str, PortableController], dict[str, Arguments]]:
    """The controllers by their labels, and the arguments of those that have any. Paths start at `folder`."""
    entries = [ControllerEntry(controller=e) if isinstance(e, str) else e for e in entries]
    if (
        len(entries) == 1
        and isinstance(entries[0], ControllerEntry)
        and entries[0].controller.lower() == "all"
    ):
        entries = [ControllerEntry(controller=name) for name in CONTROLLERS]
    controllers: dict[str, PortableController] = {}
    arguments: dict[str, Arguments] = {}
    for entry in entries:
        for label, packed, own in _expand(entry, folder, airframe):
            if label in controllers:
                raise InputError(f"{label!r} stands twice; keep one, or give each a name")
            if len(controllers) == MAX_CONTROLLERS:
                raise InputError(f"with the grids of arguments, past the limit of {MAX_CONTROLLERS}")
            controllers[label] = packed
            if own is not None:
                arguments[label] = own
    return controllers, arguments


def _expand(
    entry: ControllerEntry | ControllerLike, folder: Path, airframe: Airframe
) -> Iterator[tuple[str, PortableController, Arguments | None]]:
    if not isinstance(entry, ControllerEntry):
        packed = PortableController.pack(entry, airframe)
        yield os.fspath(entry) if isinstance(entry, os.PathLike) else packed.spec.name, packed, None
        return
    spec = ControllerSpec.parse(entry.controller, folder)
    if entry.name:
        spec = replace(spec, name=entry.name)
    if not entry.arguments:
        yield spec.name, PortableController.pack(spec, airframe), None
        return
    variation = Variation({"arguments": entry.arguments}, spec.name, root="", keep_case=True)
    if variation.grid_size > MAX_CONTROLLERS:
        raise InputError(
            f"{spec.name}: a grid of {variation.grid_size:,} is past the limit of {MAX_CONTROLLERS} "
            "controllers; use fewer values, or draw them with choice or uniform"
        )
    first = Arguments(variation, 0)
    packed = replace(
        PortableController.pack(spec.with_arguments(first.values(first.picks(""))), airframe), spec=spec
    )
    for point in range(variation.grid_size):
        arguments = Arguments(variation, point)
        yield spec.with_arguments(arguments.values(variation.grid_picks(point))).name, packed, arguments


def _converted(value: Any) -> Any:
    """A file's value, whose scalars are all text, with its unquoted numbers and truths as such."""
    if isinstance(value, Mapping):
        return {key: _converted(item) for key, item in value.items()}
    if isinstance(value, list):
        return [_converted(item) for item in value]
    if not isinstance(value, str):
        return value
    if isinstance(value, Quoted):
        return str(value)
    with suppress(ValueError):
        return int(value)
    try:
        number = float(value.lower().replace(".inf", "inf").replace(".nan", "nan"))
    except ValueError:
        return _TRUTHS.get(value.lower(), value)
    if not math.isfinite(number):
        raise InputError(f"arguments: {value} is not a finite number")
    return number
