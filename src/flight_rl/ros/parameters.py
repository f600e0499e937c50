"""Node parameters, as they are passed on a command line and as they arrive."""

import difflib
import itertools
import json
from collections.abc import Collection, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

import yaml

from flight_rl.errors import InputError
from flight_rl.ros.roles import NODE_CLASSES

Value = TypeVar("Value", bool, int, float, str)

NAMES = (
    *("scenario", "controller", "aircraft", "seed", "record", "speed", "paused", "external"),
    *("start_timeout", "timeout", "bag", "bag_namespace", "playback"),
    *("port", "open_browser", "resume_on_visit"),
)
"""Those of all our nodes. Each node is given them all, and takes its own."""

_ROS_NAMES = ("use_sim_time", "start_type_description_service", "qos_overrides")
_MISSPELT_SIMILARITY = 0.75  # difflib's ratio
_WANTED = {bool: "true or false", int: "a whole number", float: "a number", str: "text (put it in quotes)"}


def parameter_arguments(parameters: Mapping[str, object]) -> list[str]:
    """ROS arguments that set parameters. Text is quoted, so that a name such as 123E5 stays a name."""
    rules = (f"{name}:={json.dumps(value, ensure_ascii=False)}" for name, value in parameters.items())
    return [argument for rule in rules for argument in ("-p", rule)]


def watch_parameters(paused: bool = False) -> dict[str, object]:
    """Those of a watched flight, which waits for its first visitor unless the user has paused it."""
    return {"paused": True, "resume_on_visit": not paused}


def check_names(arguments: Sequence[str]) -> None:
    """Refuse a misspelt parameter in these ROS arguments, or in the files that they name. ROS ignores it."""
    for option, value in itertools.pairwise(arguments):
        if option == "--params-file":
            read_parameter_file(Path(value))
        elif option in ("-p", "--param"):
            check_spelling(value.partition(":=")[0].rpartition(":")[2], (*NAMES, *_ROS_NAMES), option)


def read_parameter_file(path: Path) -> list[tuple[str, Any]]:
    """What a ROS parameter file sets for any of our nodes. Other nodes' pass; misspelt ones do not."""
    try:
        content = yaml.safe_load(path.read_bytes()) or {}
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"cannot read the parameter file {path}: {error}") from None
    settings = []
    for node, parameters in _sections(content, "", path):
        for_all = "*" in node
        if not for_all and parameters.keys() <= set(NAMES):
            check_spelling(node, NODE_CLASSES, path)
        for name, value in parameters.items() if for_all or node in NODE_CLASSES else ():
            known = check_spelling(str(name).partition(".")[0], (*NAMES, *_ROS_NAMES), path)
            if not (known or for_all):
                raise InputError(f"{path}: the {node} node has no parameter {name!r}")
            settings.append((name, value))
    return settings


def _sections(content: object, key: str, path: Path) -> Iterator[tuple[str, dict[Any, Any]]]:
    """Each node's name without its namespace, and its parameters."""
    if not isinstance(content, dict):
        raise InputError(f"{path}: parameters must stand under a node's name or /**, then ros__parameters")
    for inner, value in content.items():
        if inner == "ros__parameters" and key and isinstance(value, dict):
            yield key.rpartition("/")[2], value
        else:
            yield from _sections(value, str(inner), path)


def check_spelling(name: str, known: Collection[str], source: object) -> bool:
    """Whether a name is ours. One that is like ours is refused, and any other is the user's own."""
    if name in known:
        return True
    if close := difflib.get_close_matches(name.lower(), known, 1, _MISSPELT_SIMILARITY):
        raise InputError(f"{source}: {name!r} is unknown; did you mean {close[0]!r}?")
    return False


def coerce(name: str, value: Any, kind: type[Value]) -> Value:
    """A parameter's value as `kind`, whichever type YAML took it for: 1 serves for 1.0, and 42 for "42"."""
    whole = type(value) is int or (type(value) is float and value.is_integer() and kind is int)
    if type(value) is kind or (whole and kind is not bool):
        converted: Value = kind(value)
        return converted
    raise InputError(f"the parameter {name} must be {_WANTED[kind]}, not {value!r}")
