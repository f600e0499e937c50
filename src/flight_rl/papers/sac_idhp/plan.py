"""What a reproduction trains and flies."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from flight_rl import __version__
from flight_rl.control.registry import load_controller
from flight_rl.files import validate
from flight_rl.flight.scenario import Scenario, load_scenario
from flight_rl.learning.presets import Preset, load_preset
from flight_rl.papers.sac_idhp import paper

_QUICK_TRAINING = {"updates": 40, "evaluation_interval": 40, "shortlist": 1}
_QUICK_SECONDS = 2.0


@dataclass(frozen=True)
class Plan:
    """The presets by controller, the altitude flights by name, and how often each is repeated."""

    quick: bool
    seeds: int
    critic_runs: int
    presets: dict[str, Preset]
    scenarios: dict[str, Scenario]

    @property
    def online_scenario(self) -> Scenario:
        """The attitude task of the online phase."""
        return self.presets[paper.HYBRID].online_phase.scenario

    def identity(self) -> dict[str, Any]:
        """All that decides the results, by which a resumed run knows that it is the same."""
        return {
            "flight_rl version": __version__,
            "--quick": self.quick,
            "--seeds": self.seeds,
            **_stored(self.presets, self.scenarios.values()),
            "shipped weights": [load_controller(name).weights_sha256 for name in paper.LEARNED],
        }


def upgrade_identity(earlier: dict[str, Any]) -> dict[str, Any]:
    """An earlier release's `Plan.identity`, with the keys that presets and scenarios have gained since."""
    if not {"presets", "scenarios"} <= earlier.keys():
        return earlier  # another command's journal
    presets = {name: validate(keys, Preset, name, stored=True) for name, keys in earlier["presets"].items()}
    return earlier | _stored(
        presets, (validate(keys, Scenario, "", stored=True) for keys in earlier["scenarios"])
    )


def _stored(presets: dict[str, Preset], scenarios: Iterable[Scenario]) -> dict[str, Any]:
    fitting = {"__all__": {"within_power"}}
    no_effect: Any = {"description": True, "reference": {"altitude": fitting, "roll": fitting}}
    return {
        "presets": {name: preset.model_dump(mode="json") for name, preset in presets.items()},
        "scenarios": [scenario.model_dump(mode="json", exclude=no_effect) for scenario in scenarios],
    }


def make_plan(quick: bool, seeds: int | None) -> Plan:
    """The built-in presets with one SAC agent a loop, so that the spread is that of single trainings.

    `quick` cuts every training and flight to a token length.
    """
    presets = {name: _one_agent_a_loop(load_preset(name)) for name in paper.LEARNED}
    names = [e.name for e in paper.EXPERIMENTS if e.name not in (paper.ONLINE, paper.NOISE_MEASURED)]
    scenarios = {name: load_scenario(name) for name in names}
    if not quick:
        return Plan(quick, seeds or paper.SEEDS, paper.CRITIC_RUNS, presets, scenarios)
    presets = {name: _token_training(preset) for name, preset in presets.items()}
    return Plan(quick, seeds or 2, 2, presets, {name: _token_flight(s) for name, s in scenarios.items()})


def _one_agent_a_loop(preset: Preset) -> Preset:
    return _with_loops(preset, {"candidates": 1})


def _with_loops(preset: Preset, changes: dict[str, int]) -> Preset:
    loops = {loop: getattr(preset, loop).model_copy(update=changes) for loop in ("attitude", "altitude")}
    return preset.model_copy(update=loops)


def _token_training(preset: Preset) -> Preset:
    scenario = _token_flight(preset.online_phase.scenario)
    phase = preset.online_phase.model_copy(update={"candidates": 1, "scenario": scenario})
    validation = tuple(map(_token_flight, preset.validation))
    return _with_loops(preset, _QUICK_TRAINING).model_copy(
        update={"online_phase": phase, "validation": validation}
    )


def _token_flight(scenario: Scenario) -> Scenario:
    faults = tuple(fault.model_copy(update={"at_s": _QUICK_SECONDS / 2}) for fault in scenario.faults)
    return scenario.model_copy(update={"duration_s": _QUICK_SECONDS, "faults": faults, "gusts": ()})
