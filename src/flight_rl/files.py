"""Finding, reading and validating users' files."""

import difflib
import os
import re
import sys
from collections.abc import Collection, Mapping
from decimal import Decimal
from pathlib import Path
from typing import Any, Literal, TypeVar, get_args, get_origin

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from flight_rl.errors import InputError
from flight_rl.paths import typed_path, written_path
from flight_rl.yaml_text import parse_yaml

CONFIG = Path(__file__).parent / "config"
MAX_YAML_BYTES = 256 * 1024
MAX_EXTENDS = 16


class Settings(BaseModel):
    """Base of all that users configure. Keys and choices match in any case; unknown keys are errors.

    A `format_version` field defaults to the newest version that the model reads.
    """

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _normalise(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        fields = cls.model_fields
        if version := fields.get("format_version"):  # first, since a newer format has keys that are unknown
            for typed, value in data.items():
                if str(typed).lower() == "format_version" and (
                    problem := _version_problem(value, version.default)
                ):
                    raise ValueError(problem)
        normal = {}
        for typed, value in data.items():
            key = str(typed).lower()
            if key not in fields:
                raise ValueError(f"unknown key {typed!r}; {suggest(key, list(fields))}")
            if key in normal:
                raise ValueError(f"duplicate key {typed!r}; keep one")
            normal[key] = _normal_text(value, fields[key].annotation)
        return normal


def _normal_text(value: Any, annotation: Any) -> Any:
    """Choices in lower case, and whole numbers such as `1e6` in digits, also within a list."""
    if isinstance(value, list):
        return [_normal_text(item, annotation) for item in value]
    if not isinstance(value, str):
        return value
    leaves = _leaf_types(annotation)
    if Literal in leaves and str not in leaves:
        return value.lower()
    if int in leaves and str not in leaves and re.fullmatch(r"[-+]?\d{1,20}(\.\d*)?[eE][-+]?\d\d?", value):
        return f"{Decimal(value):f}"
    return value


def _leaf_types(annotation: Any) -> list[Any]:
    if get_origin(annotation) is Literal:
        return [Literal]
    return [leaf for part in get_args(annotation) for leaf in _leaf_types(part)] or [annotation]


SettingsT = TypeVar("SettingsT", bound=Settings)


def suggest(name: str, valid: list[str]) -> str:
    """The remedy for an unknown name: the nearest valid one, then all of them."""
    nearest = difflib.get_close_matches(name, valid, n=1)
    return (f"did you mean {nearest[0]!r}? Valid: " if nearest else "use one of: ") + ", ".join(valid)


def built_in_names(folder: str) -> list[str]:
    """The names of the YAML files in `config/<folder>`."""
    names = os.listdir(CONFIG / folder)  # noqa: PTH208 (asked for thrice a flight, and `glob` is slow)
    return sorted(name.removesuffix(".yaml") for name in names if name.endswith(".yaml"))


def locate(name: str | os.PathLike[str], folder: str) -> Path:
    """The user's file of that name, or else the built-in one in `config/<folder>`."""
    path = typed_path(name)
    if path.is_file():
        return path
    key, valid = str(name).lower(), built_in_names(folder)
    if key in valid:
        return CONFIG / folder / f"{key}.yaml"
    raise InputError(
        f"{str(name)!r} is neither a file nor one of the built-in {folder}; {suggest(key, valid)}"
    )


def warn_if_hidden(name: str, folder: Path = Path()) -> None:
    """Where `name` is taken as a built-in, say so if `folder` holds something of that name too."""
    if (folder / name).exists():
        print(
            f"flight-rl: {name!r} means the built-in one; for your own {(folder / name).absolute()}, "
            f"write ./{name}",
            file=sys.stderr,
        )


def read_yaml(path: Path) -> dict[str, Any]:
    """Read a user's YAML mapping, with every scalar but `null` left as text for `validate` to convert."""
    try:
        with path.open("rb") as file:
            content = file.read(MAX_YAML_BYTES + 1)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if len(content) > MAX_YAML_BYTES:
        raise InputError(f"{path}: larger than the limit of {MAX_YAML_BYTES // 1024} KiB")
    return parse_yaml(content, path)


def overlay(base: Any, changes: Any, source: object) -> Any:
    """`changes` over `base`: mappings merge key by key, and any other value replaces what was there.

    Keys are put in lower case, so that they meet whatever their spelling.
    """
    if not isinstance(changes, Mapping):
        return changes
    merged, seen = dict(base) if isinstance(base, Mapping) else {}, set()
    for typed, value in changes.items():
        if (key := str(typed).lower()) in seen:
            raise InputError(f"{source}: duplicate key {typed!r}; keep one")
        seen.add(key)
        merged[key] = overlay(merged.get(key), value, source)
    return merged


def read_extended(
    path: Path, folder: str, newest: int, *, paths: Collection[str] = (), not_inherited: Collection[str] = ()
) -> dict[str, Any]:
    """A file's keys, laid over those of the file that it `extends`, and so on up.

    Args:
        path: The file.
        folder: Where in `config/` the built-in files of its kind are.
        newest: The newest `format_version` that each of the files may have.
        paths: Keys, dotted if nested, whose value may be a path or `PATH:Name`. One that exists beside the
            file that gives it is made absolute.
        not_inherited: Keys that only the first file can give.
    """
    layers: dict[Path, dict[str, Any]] = {}
    while True:
        own = layers[path.resolve()] = overlay({}, read_yaml(path), path)
        check_version(own.get("format_version", newest), newest, path)
        for key in paths:
            _anchor(own, key, path.parent)
        if (parent := own.pop("extends", None)) is None:
            break
        if not isinstance(parent, str) or not parent:
            raise InputError(f"{path}: extends: give one file or built-in name, not {parent!r:.60}")
        beside = path.parent / written_path(parent)
        try:
            parent_path = locate(beside if beside.is_file() else parent, folder)
        except InputError as error:
            raise InputError(f"{path}: extends: {error}") from None
        if parent_path.resolve() in layers or len(layers) > MAX_EXTENDS:
            raise InputError(
                f"{path}: extends: comes back to this file, or is over {MAX_EXTENDS} deep; remove one"
            )
        path = parent_path
    merged: dict[str, Any] = {}
    for path, own in reversed(layers.items()):
        merged = overlay({key: merged[key] for key in merged if key not in not_inherited}, own, path)
    return merged


def _anchor(data: Any, dotted_key: str, folder: Path) -> None:
    *parents, key = dotted_key.split(".")
    for parent in parents:
        data = data.get(parent) if isinstance(data, dict) else None
    if isinstance(data, dict) and isinstance(value := data.get(key), str):
        file = value.partition(".py:")[0] + ".py" if ".py:" in value else value
        if value and (beside := folder / written_path(file)).exists():
            data[key] = f"{beside.resolve()}{value.removeprefix(file)}"


def validate(data: Any, model: type[SettingsT], source: object, *, stored: bool = False) -> SettingsT:
    """Convert `data` to `model`, or raise one message with the source, the key and the remedy.

    `stored` tells validators, through their context, that this has been flown already: what an earlier
    release accepted must still open.
    """
    try:
        return model.model_validate(data, context={"stored": stored})
    except ValidationError as errors:
        error = errors.errors()[0]
    key = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in error["loc"]).lstrip(".")
    if error["type"] == "value_error":
        problem = str(error["ctx"]["error"])
    elif error["type"] == "missing":
        problem = "missing; add this key"
    else:
        wanted = re.sub("^Input ", "", error["msg"].partition(", unable")[0].partition(" or instance of")[0])
        found = "empty" if error["input"] in (None, "") else f"{error['input']!r:.60}"
        problem = (
            f"{wanted.replace('valid tuple', 'list').replace('valid dictionary', 'mapping')}, not {found}"
        )
        if error["type"].endswith("_parsing") and re.fullmatch(r"[-+]?[\d.]+,[\d.,]+", str(error["input"])):
            problem += "; write decimals with a point, and no commas in a number"
    raise InputError(": ".join(part for part in (str(source), key, problem) if part))


def check_version(found: object, newest: int, source: object) -> None:
    """Refuse a format version that this release does not know."""
    if problem := _version_problem(found, newest):
        raise InputError(f"{source}: {problem}")


def _version_problem(found: object, newest: int) -> str:
    if str(found).removesuffix(".0") in map(str, range(1, newest + 1)):
        return ""
    return f"format_version: {found!r} is not one that this release reads (up to {newest}); upgrade flight_rl"
