"""Node parameters, as they are passed on a command line and as they arrive."""

import json
from collections.abc import Mapping
from typing import Any, TypeVar

from flight_rl.errors import InputError

Value = TypeVar("Value", bool, int, float, str)

_WANTED = {bool: "true or false", int: "a whole number", float: "a number", str: "text (put it in quotes)"}


def parameter_arguments(parameters: Mapping[str, object]) -> list[str]:
    """ROS arguments that set parameters. Text is quoted, so that a name such as 123E5 stays a name."""
    rules = (f"{name}:={json.dumps(value, ensure_ascii=False)}" for name, value in parameters.items())
    return [argument for rule in rules for argument in ("-p", rule)]


def coerce(name: str, value: Any, kind: type[Value]) -> Value:
    """A parameter's value as `kind`, whichever type YAML took it for: 1 serves for 1.0, and 42 for "42"."""
    whole = type(value) is int or (type(value) is float and value.is_integer() and kind is int)
    if type(value) is kind or (whole and kind is not bool):
        converted: Value = kind(value)
        return converted
    raise InputError(f"the parameter {name} must be {_WANTED[kind]}, not {value!r}")
