"""Parsing YAML as users type it: within limits, scalars left as text, errors that name a remedy.

YAML's own typing would take `1e-3` for text, `010` for eight and the name `no` for false.
"""

import itertools
import re
from collections.abc import Iterator
from typing import Any

import yaml

from flight_rl.errors import InputError

MAX_YAML_DEPTH = 16
MAX_YAML_VALUES = 100_000

_REMEDIES = {  # for a syntax error in a file that holds these bytes
    b"```": "remove the lines with ```",
    "\xa0".encode(): "replace the no-break spaces by plain ones",
    b"\t": "replace the tabs by spaces",
}
_MERGE_KEY = "<<"
_SPLIT_NUMBER = re.compile(r"(?:.*; *)?([-+]?\d+),(\d+(?:[eE][-+]?\d+)?)(;.*)?")


class Quoted(str):
    """Text that stood in quotes, for values whose type no model gives."""


def parse_yaml(content: bytes, source: object) -> dict[str, Any]:
    """A YAML mapping, with every scalar but `null` as text."""
    try:
        root = yaml.compose(content, Loader=yaml.SafeLoader)
        data = None if root is None else _unpack(root, 0, itertools.count())
    except yaml.reader.ReaderError as error:
        raise InputError(f"{source}: not text at byte {error.position}; save it as UTF-8") from None
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        likely = (remedy for sign, remedy in _REMEDIES.items() if sign in content)
        remedy = error.note or next(likely, "correct the YAML")
        raise InputError(f"{source}, line {line}: {error.problem}; {remedy}") from None
    except RecursionError:
        raise InputError(f"{source}: nested deeper than the limit of {MAX_YAML_DEPTH} levels") from None
    if not isinstance(data, dict) or not data:
        raise InputError(f"{source}: holds no settings; write one `key: value` a line")
    return data


def _refusal(problem: str, node: yaml.Node, remedy: str | None = None) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark, note=remedy)


def _unpack(node: yaml.Node, depth: int, count: Iterator[int]) -> Any:
    if depth > MAX_YAML_DEPTH:
        raise _refusal(f"nested deeper than the limit of {MAX_YAML_DEPTH} levels", node)
    if next(count) > MAX_YAML_VALUES:
        raise _refusal(f"aliases expand past the limit of {MAX_YAML_VALUES} values", node)
    if node.tag not in yaml.SafeLoader.yaml_constructors:
        raise _refusal(f"the tag {node.tag!r} is not allowed", node)
    if isinstance(node, yaml.ScalarNode):
        if node.tag.endswith(":null") and node.value:
            return None
        return Quoted(node.value) if node.style else node.value
    if isinstance(node, yaml.SequenceNode):
        _refuse_decimal_commas(node.value)
        return [_unpack(item, depth + 1, count) for item in node.value]
    _refuse_decimal_commas([part for pair in node.value for part in pair if part.value])
    merged: dict[str, Any] = {}
    own: dict[str, Any] = {}
    for key, value in node.value:
        if not isinstance(key, yaml.ScalarNode):
            raise _refusal("a key must be a plain name", key)
        if key.value in own:
            raise _refusal(f"duplicate key {key.value!r}", key)
        unpacked = _unpack(value, depth + 1, count)
        if key.value != _MERGE_KEY:
            own[key.value] = unpacked
            continue
        for mapping in reversed(unpacked) if isinstance(unpacked, list) else [unpacked]:  # the first wins
            if not isinstance(mapping, dict):
                raise _refusal(f"{_MERGE_KEY} takes a mapping, or a list of them", key)
            merged |= mapping
    return merged | own


def _refuse_decimal_commas(items: list[yaml.Node]) -> None:
    """In brackets YAML splits `0,1` in two. Accept `[0,1]` and `[0,1,2]`, not `[0,1, 0,2]` or `[0,05]`."""
    groups: list[list[yaml.Node]] = []  # of items with only a comma between them
    for item in items:
        if groups and _follows_closely(groups[-1][-1], item):
            groups[-1].append(item)
        else:
            groups.append([item])
    for group in groups:
        for first, second in itertools.pairwise(group):
            if not (match := _SPLIT_NUMBER.fullmatch(f"{first.value},{second.value}")):
                continue
            whole, decimals, semicolon = match.groups()
            if (len(group) == 2 and len(groups) > 1) or semicolon or re.match(r"0\d", decimals):
                raise _refusal(
                    f"{whole},{decimals} looks like a number with a decimal comma",
                    first,
                    f"write {whole}.{decimals}, or put a space after each comma between values",
                )


def _follows_closely(first: yaml.Node, second: yaml.Node) -> bool:
    plain = all(isinstance(node, yaml.ScalarNode) and not node.style for node in (first, second))
    return plain and first.end_mark.index + 1 == second.start_mark.index
