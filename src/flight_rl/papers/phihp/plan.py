"""What a reproduction trains, and with which settings."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from flight_rl.files import CONFIG, locate, overlay, read_yaml, validate
from flight_rl.flight.scenario import load_scenario
from flight_rl.learning.phihp.aircraft import PhihpPreset
from flight_rl.learning.phihp.classic import TASKS
from flight_rl.learning.phihp.method import MethodSettings
from flight_rl.learning.presets import read_preset
from flight_rl.papers.phihp import paper

_QUICK = {
    "real_steps": 60,
    "rounds": 1,
    "fit": {"iterations": 2},
    "cem": {"decisions": 2, "hold_steps": 4, "replan_steps": 8, "population": 10},
}
_QUICK_LOOP = {"fit": {"iterations": 1}, "td3": {"updates": 10}}


class TaskRun(NamedTuple):
    """One training on a published task."""

    task: str
    variant: str
    seed: int
    quick: bool = False


class CitationRun(NamedTuple):
    """One training on the Citation."""

    method: str
    fraction: float
    seed: int
    quick: bool = False


@dataclass(frozen=True)
class Plan:
    """How often each training is repeated. `quick` cuts each to a token length."""

    quick: bool
    seeds: int

    def identity(self) -> dict[str, Any]:
        """What a resumed run must share with the one that it continues."""
        return {"paper": "phihp", "seeds": self.seeds, "quick": self.quick}

    def task_runs(self) -> list[TaskRun]:
        """PhIHP, its wrong prior and the oracle on every task, and the other variants on the ablated ones."""
        return [
            TaskRun(task, variant, seed, self.quick)
            for seed in range(self.seeds)
            for task in (paper.ABLATED_TASKS[:1] if self.quick else TASKS)
            for variant in paper.VARIANTS
            if task in paper.ABLATED_TASKS or variant in (paper.PHIHP, paper.WRONG_PRIOR, paper.ORACLE)
        ]

    def citation_runs(self) -> list[CitationRun]:
        """Every method at every size."""
        return [
            CitationRun(method, fraction, seed, self.quick)
            for method, fractions in paper.FRACTIONS.items()
            for seed in range(self.seeds)
            for fraction in (fractions[-1:] if self.quick else fractions)
        ]


def make_plan(quick: bool, seeds: int | None) -> Plan:
    """The plan for the command's options."""
    return Plan(quick, seeds or (1 if quick else paper.SEEDS))


def task_settings(task: str, variant: str = paper.PHIHP, quick: bool = False) -> MethodSettings:
    """The settings in `config/phihp/<task>.yaml`, as the variant changes them."""
    path = CONFIG / "phihp" / f"{task}.yaml"
    base = overlay(read_yaml(path), _QUICK if quick else {}, path)
    varied = overlay(base, paper.VARIANTS[variant], path)
    return validate(overlay(varied, {"td3": {"updates": 10}} if quick else {}, path), MethodSettings, path)


def phihp_settings(physics: bool = True, quick: bool = False) -> PhihpPreset:
    """The `phihp` preset, with or without the priors' physics.

    The networks do not see airspeed, so without physics all flights start where `nominal` does.
    """
    path = locate("phihp", "controllers")
    loop = overlay(_QUICK_LOOP if quick else {}, {"fit": {"physics": physics}}, path)
    changes: dict[str, Any] = {"attitude": loop, "altitude": loop} | ({"real_steps": 250} if quick else {})
    if not physics:
        changes["conditions"] = [
            load_scenario(paper.NOMINAL).model_dump(include={"altitude_m", "airspeed_mps"})
        ]
    return validate(overlay(read_preset(path), changes, path), PhihpPreset, path)
