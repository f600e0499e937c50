"""The `vary` part of a campaign: scenario settings in which any value may be a grid or a random draw."""

import math
import random
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import Field, model_validator

from flight_rl.errors import InputError
from flight_rl.files import Settings, validate

MAX_VARIABLES = 200
MAX_OPTIONS = 1000

Picks = Mapping[str, float]
"""For each variable by name: the number drawn, or the index of the option taken."""

_ABSENT = object()
_KEYWORDS = ("grid", "choice", "uniform", "either_sign", "chance")


class _Drawn:
    """Stands for a value that has not been drawn yet."""

    def __repr__(self) -> str:
        return "drawn"


class _Values(Settings):
    grid: tuple[Any, ...] | None = Field(default=None, min_length=1, max_length=MAX_OPTIONS)
    choice: tuple[Any, ...] | None = Field(default=None, min_length=1, max_length=MAX_OPTIONS)
    uniform: tuple[float, float] | None = None
    either_sign: bool = False

    @model_validator(mode="after")
    def _check(self) -> "_Values":
        if [self.grid, self.choice, self.uniform].count(None) != 2:
            raise ValueError("give exactly one of grid, choice and uniform")
        numbers = [label for label in map(_label, self.grid or ()) if isinstance(label, float)]
        if len(set(numbers)) < len(numbers):
            raise ValueError("grid: a number stands twice; write decimals with a point, not a comma")
        if self.uniform is not None and self.uniform[0] >= self.uniform[1]:
            raise ValueError("uniform: write it as [low, high], with low below high")
        if self.either_sign and (self.uniform is None or self.uniform[0] < 0):
            raise ValueError("either_sign goes with a uniform range of magnitudes, such as [0.1, 1]")
        return self


class _Chance(Settings):
    chance: float = Field(ge=0, le=1)


@dataclass
class Variable:
    """One thing that differs between flights, and a column of the table.

    It is either a range, or options with the `labels` that the table shows for them. Options without
    `weights` are a grid.
    """

    name: str
    needs: Picks  # the options of enclosing variables without which this one has no effect
    options: list[Any] = field(default_factory=list)
    labels: list[Any] = field(default_factory=list)
    weights: list[float] | None = None
    range: tuple[float, float] | None = None
    either_sign: bool = False

    @property
    def is_grid(self) -> bool:
        """Whether every option is flown, rather than one drawn."""
        return self.range is None and self.weights is None

    def draw(self, stream: str) -> float:
        """A random pick. Each variable has a generator of its own, so adding one leaves the others' draws."""
        generator = random.Random(f"{stream}/{self.name}")
        if self.range is None:
            return generator.choices(range(len(self.options)), self.weights)[0]
        low, high = self.range
        value = min(max(float(f"{generator.uniform(low, high):.5g}"), low), high)
        return -value if self.either_sign and generator.random() < 0.5 else value

    def extremes(self) -> list[float]:
        """Every option, or the ends of the range."""
        if self.range is None:
            return list(range(len(self.options)))
        return [*self.range, *(-end for end in self.range if self.either_sign)]

    def shown(self, picks: Picks) -> Any:
        """The cell of the table, which is None where the variable had no effect."""
        if any(picks[name] != option for name, option in self.needs.items()):
            return None
        return picks[self.name] if self.range else self.labels[int(picks[self.name])]


class Variation:
    """The variables in `vary`, and the scenario settings that each combination of them gives.

    Messages name the file `source` and the key `root`. Keys match in any case, unless `keep_case`.
    """

    def __init__(
        self, vary: Mapping[str, Any], source: object, root: str = "vary", keep_case: bool = False
    ) -> None:
        self.variables: dict[str, Variable] = {}
        self._where = f"{source}: {root}{root and '.'}"
        self._keep_case = keep_case
        self.written = vary
        self._template = self._parse_mapping(self._fold_case(vary, ""), "", {})
        self._grids = [variable for variable in self.variables.values() if variable.is_grid]
        self.grid_size = math.prod(len(grid.options) for grid in self._grids)
        self.is_random = len(self._grids) < len(self.variables)

    def picks(self, grid_point: int, stream: str) -> Picks:
        """The picks at one point of the grid, with the random draws that `stream` seeds."""
        drawn = {name: v.draw(stream) for name, v in self.variables.items() if not v.is_grid}
        return {**drawn, **self.grid_picks(grid_point)}

    def grid_picks(self, grid_point: int) -> Picks:
        """The picks of the grids alone."""
        picks = {}
        for grid in reversed(self._grids):
            grid_point, picks[grid.name] = divmod(grid_point, len(grid.options))
        return picks

    def extremes(self) -> Iterator[Picks]:
        """Picks that try every option and both ends of every range, one variable at a time."""
        first = {name: variable.extremes()[0] for name, variable in self.variables.items()}
        yield first
        for name, variable in self.variables.items():
            for pick in variable.extremes()[1:]:
                yield {**first, **variable.needs, name: pick}

    def fill(self, picks: Picks) -> dict[str, Any]:
        """The varied settings for these picks."""
        varied: dict[str, Any] = _fill(self._template, picks)
        return varied

    def changes(self, faults: Sequence[Mapping[str, Any]], picks: Picks) -> dict[str, Any]:
        """What to lay over a scenario that has these `faults`.

        Varied faults join those, and displace only one of the same kind on the same part.
        """
        varied = self.fill(picks)
        if isinstance(varied.get("faults"), list):
            displaced = {_fault_name(fault) for fault in varied["faults"]}
            varied["faults"] += [fault for fault in faults if _fault_name(fault) not in displaced]
        return varied

    def _parse(self, node: Any, name: str, needs: Picks) -> Any:
        if isinstance(node, list):
            names = [_fault_name(item) if name == "faults" else None for item in node]
            return [
                self._parse(item, own if own and names.count(own) == 1 else f"{name}[{index}]", needs)
                for index, (item, own) in enumerate(zip(node, names, strict=True))
            ]
        if not isinstance(node, dict):
            return node
        node = self._fold_case(node, name)
        where = self._where + name
        if "chance" in node:
            chance = validate({"chance": node.pop("chance")}, _Chance, where).chance
            variable = self._add(Variable(name, needs, labels=[True, False], weights=[chance, 1 - chance]))
            if node.keys() & _Values.model_fields.keys():
                raise InputError(f"{where}: chance goes on a group of settings; for one value, use choice")
            variable.options = [self._parse_mapping(node, f"{name}.", {**needs, name: 0}), _ABSENT]
            return variable
        if node.keys() & _Values.model_fields.keys():
            return self._parse_values(validate(node, _Values, where), name, needs)
        return self._parse_mapping(node, f"{name}.", needs)

    def _parse_mapping(self, node: Mapping[str, Any], prefix: str, needs: Picks) -> dict[str, Any]:
        return {key: self._parse(value, prefix + key, needs) for key, value in node.items()}

    def _parse_values(self, values: _Values, name: str, needs: Picks) -> Variable:
        variable = self._add(Variable(name, needs, range=values.uniform, either_sign=values.either_sign))
        for index, option in enumerate(values.grid or values.choice or ()):
            label = f"#{index + 1}" if isinstance(option, dict | list) else _label(option)
            prefix = f"{name}#{index + 1}"
            if isinstance(option, dict) and not self._keep_case:
                option = self._fold_case(option, prefix)
                if "label" in option:
                    label = prefix = str(option.pop("label")).lower()
            variable.options.append(self._parse(option, prefix, {**needs, name: index}))
            variable.labels.append(label)
        if values.choice:
            variable.weights = [1.0] * len(values.choice)
        return variable

    def _add(self, variable: Variable) -> Variable:
        if len(self.variables) == MAX_VARIABLES:
            raise InputError(f"{self._where}{variable.name}: past the limit of {MAX_VARIABLES} variables")
        if variable.name in self.variables:
            raise InputError(f"{self._where}{variable.name}: two variables have this name; change a label")
        self.variables[variable.name] = variable
        return variable

    def _fold_case(self, node: Mapping[str, Any], name: str) -> dict[str, Any]:
        folded = {
            key if self._keep_case and key.lower() not in _KEYWORDS else key.lower(): value
            for key, value in node.items()
        }
        if len(folded) < len(node):
            raise InputError(f"{self._where}{name}: a key stands twice, in two letter cases; keep one")
        return folded


def _label(option: object) -> object:
    """An option as the table shows it, however it was typed: `1e-1` and `0.1` are one number."""
    text = str(option).lower()
    try:
        return float(text)
    except ValueError:
        return {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}.get(
            text, text
        )


def _fault_name(fault: Any) -> str | None:
    """Such as `elevator_effectiveness` or `icing`; None if that is itself varied."""
    if not isinstance(fault, dict):
        return None
    folded = {key.lower(): value for key, value in fault.items()}
    parts = [folded[key] for key in ("surface", "sensor", "engine", "kind") if folded.get(key) is not None]
    return "_".join(parts).lower() if parts and all(isinstance(part, str) for part in parts) else None


def _fill(node: Any, picks: Picks) -> Any:
    if isinstance(node, Variable):
        if node.name not in picks:
            return _Drawn()
        return picks[node.name] if node.range else _fill(node.options[int(picks[node.name])], picks)
    if isinstance(node, list):
        return [filled for item in node if (filled := _fill(item, picks)) is not _ABSENT]
    if isinstance(node, dict):
        return {key: filled for key, item in node.items() if (filled := _fill(item, picks)) is not _ABSENT}
    return node
