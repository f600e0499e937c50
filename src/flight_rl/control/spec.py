"""The one value that names a controller, for the command line, campaigns, bags and nodes."""

import ast
import json
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal, NamedTuple

from flight_rl.errors import InputError
from flight_rl.files import suggest, warn_if_hidden
from flight_rl.paths import typed_path, written_path
from flight_rl.user_code import CodeName


class BuiltIn(NamedTuple):
    """What a built-in name stands for."""

    law: Literal["trained", "pid", "adaptive-pid", "indi"]  # "trained": whatever the weights describe
    preset: str | None = None  # whose shipped weights it flies
    frozen: bool = False  # the SAC loops alone


BUILT_IN = {
    "hybrid": BuiltIn("trained", "hybrid"),
    "sac": BuiltIn("trained", "hybrid", frozen=True),
    "paper-hybrid": BuiltIn("trained", "paper-hybrid"),
    "paper-sac": BuiltIn("trained", "paper-hybrid", frozen=True),
    "idhp": BuiltIn("trained", "idhp"),
    "pid": BuiltIn("pid"),
    "adaptive-pid": BuiltIn("adaptive-pid"),
    "indi": BuiltIn("indi"),
    "phihp": BuiltIn("trained", "phihp"),
}

_warn_once = cache(warn_if_hidden)  # since each node of a graph parses the name again
_CALL = re.compile(r"(?P<code>.+?:\s*\w+)\s*(?P<arguments>\(.*\))", re.DOTALL)


@dataclass(frozen=True)
class ControllerSpec:
    """A built-in controller, trained weights or a user's code. Its stored form is the string `source`.

    Making one runs no code, and `registry.load_controller` gives the controller.
    """

    name: str  # what results call it
    built_in: str | None = None
    weights: Path | None = None  # a trained folder, or its weights file
    code: CodeName | None = None  # the controller itself, or beside `weights` their wiring
    arguments: Mapping[str, Any] = field(default_factory=dict)  # keywords for the code, as JSON could hold

    @classmethod
    def parse(cls, typed: str | os.PathLike[str], folder: Path = Path()) -> "ControllerSpec":
        """What the user named, with paths from `folder`. A built-in name wins over a path that is a string.

        The forms are `hybrid`, `runs/trained`, `my_law.py:Name`, `package.module:Name`,
        `my_law.py:Name(gain=2.0)` and `runs/trained@my_wiring.py:Name`.
        """
        text = os.fspath(typed)
        if isinstance(typed, str) and text.lower() in BUILT_IN:
            _warn_once(text, folder.absolute())
            return cls(text.lower(), built_in=text.lower())
        if weights := _existing(text, folder):
            if weights.suffix.lower() == ".py":
                raise InputError(f"{text!r} is a Python file; name the controller in it, as {text}:Name")
            return cls(text, weights=weights)
        for at in re.finditer("@", text):
            weights = _existing(text[: at.start()], folder)
            if weights and (wiring := CodeName.parse(text[at.end() :], folder)):
                return cls(text, weights=weights, code=wiring)
        call = _CALL.fullmatch(text.strip())
        if code := CodeName.parse(call["code"] if call else text, folder):
            spec = cls(call["code"] if call else text, code=code)
            return spec.with_arguments(_keywords(call["arguments"], text)) if call else spec
        raise InputError(
            f"{text!r} is neither a trained folder nor a built-in controller; "
            f"{suggest(text.lower(), list(BUILT_IN))}. Name your own code as FILE.py:Name"
        )

    @classmethod
    def stored(cls, source: str, where: object) -> "ControllerSpec":
        """The controller that a bag or a message names. Users' code is refused, since nobody asked for it."""
        if source in BUILT_IN:
            return cls(source, built_in=source)
        if weights := _existing(source, Path()):
            return cls(source, weights=weights)
        reason = "code that runs only if you name it" if ":" in source else "which is not there"
        raise InputError(f"{where} was flown by {source}, {reason}; give it with --controller")

    @property
    def source(self) -> str:
        """The text that `parse` takes to this controller from any working directory."""
        parts = (self.built_in, self.weights, self.code)
        return "@".join(str(part) for part in parts if part) + _call_text(self.arguments)

    @property
    def runs_code(self) -> bool:
        """Whether loading it imports a user's code."""
        return self.code is not None

    def with_arguments(self, arguments: Mapping[str, Any]) -> "ControllerSpec":
        """The user's controller with these keyword arguments too."""
        if arguments and (self.code is None or self.weights):
            raise InputError(f"{self.name} takes no arguments; only a controller named as FILE.py:Name does")
        merged = {**self.arguments, **arguments}
        name = self.name.removesuffix(_call_text(self.arguments)) + _call_text(merged)
        return replace(self, name=name, arguments=merged)


def folder_text(folder: Path) -> str:
    """What to type after `--controller` for a trained folder, even one that has a built-in name."""
    return f"./{folder}" if str(folder).lower() in BUILT_IN or str(folder).startswith("-") else str(folder)


def _existing(text: str, folder: Path) -> Path | None:
    """The path, also as Windows spells it. `Path` would raise for too long a name."""
    paths = (folder / typed_path(text), folder / written_path(text))
    return next((path.resolve() for path in paths if text and os.path.exists(path)), None)  # noqa: PTH110


def _call_text(arguments: Mapping[str, Any]) -> str:
    return f"({', '.join(f'{key}={value!r}' for key, value in arguments.items())})" if arguments else ""


def _keywords(text: str, source: str) -> dict[str, Any]:
    """The arguments in `(gain=2.0, mode='fast')`."""
    try:
        call = ast.parse(f"call{text}", mode="eval").body
        if isinstance(call, ast.Call) and not call.args and all(keyword.arg for keyword in call.keywords):
            keywords = {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords}
            return dict(json.loads(json.dumps(keywords, allow_nan=False)))
    except (SyntaxError, ValueError, TypeError):
        pass
    raise InputError(
        f"{source!r}: write the arguments as (name=value, ...), with numbers, quoted text, True, False, "
        "None and lists of those"
    )
