"""The `scenarios` of a campaign."""

from collections.abc import Sequence
from pathlib import Path

from flight_rl.errors import InputError
from flight_rl.files import CONFIG, built_in_names, suggest, warn_if_hidden
from flight_rl.flight.scenario import Scenario, load_scenario
from flight_rl.flight.simulator import check_faults
from flight_rl.paths import written_path
from flight_rl.plants.aircraft import DEFAULT_AIRCRAFT, load_plant

_BUILT_IN = CONFIG / "scenarios"


def load_scenarios(names: Sequence[str], folder: Path, aircraft: Sequence[str]) -> dict[str, Scenario]:
    """The scenarios by their labels, for the campaign's `aircraft` if it has any. Paths start at `folder`."""
    built_in = built_in_names("scenarios")
    if [name.lower() for name in names] == ["all"]:
        every = {name: load_scenario(_BUILT_IN / f"{name}.yaml") for name in built_in}
        return {n: s for n, s in every.items() if s.duration_s and all(_suits(s, each) for each in aircraft)}
    found = {}
    for name in names:
        path = folder / written_path(name)
        if name.lower() in built_in:
            warn_if_hidden(name, folder)
            name, path = name.lower(), _BUILT_IN / f"{name.lower()}.yaml"
        elif not path.is_file():
            remedy = suggest(name.lower(), built_in)
            raise InputError(f"{name!r} is not built in, nor a path from {folder.absolute()}; {remedy}")
        if name in found:
            raise InputError(f"{name!r} stands twice; keep one")
        found[name] = load_scenario(path, aircraft[0] if aircraft else None)
    return found


def _suits(scenario: Scenario, aircraft: str) -> bool:
    """Whether a built-in scenario needs neither the Citation's airspeeds nor damage that this one lacks."""
    plant = load_plant(aircraft)
    try:
        check_faults(plant, scenario.faults)
    except InputError:
        return False
    return aircraft == DEFAULT_AIRCRAFT or "airspeed_mps" not in scenario.model_fields_set
