"""All that a preset names outside itself, loaded and checked before the training starts."""

from typing import Any, NamedTuple

from flight_rl.control.registry import weights_path
from flight_rl.control.sac.wiring import WiringChoice, wirings
from flight_rl.control.weights import Weights, load_weights
from flight_rl.errors import InputError
from flight_rl.flight.simulator import Simulator
from flight_rl.learning.presets import LOOPS, LOSSES, Preset
from flight_rl.plants.aircraft import aircraft_source, load_plant
from flight_rl.plants.interface import Plant
from flight_rl.user_code import CodeName


class Setup(NamedTuple):
    """`preset` has its flights on the aircraft, and `source` is what `sac_from` or `start_from` names."""

    preset: Preset
    plant: Plant
    own_wiring: WiringChoice | None
    losses: dict[str, dict[str, Any]]  # for each loop, keywords of `train_sac`
    source: Weights | None

    @property
    def wiring(self) -> WiringChoice:
        """The user's classes, or the built-in name."""
        return self.own_wiring or self.preset.controller.wiring


def load_setup(preset: Preset) -> Setup:
    """Import the user's code, build the aircraft, and refuse now what would fail after minutes."""
    preset = preset.model_copy(update={"aircraft": aircraft_source(preset.aircraft)})
    plant = load_plant(preset.aircraft)
    preset = preset.placed(plant)
    for flight in preset.scenarios:
        Simulator(flight, plant=plant)
    losses = {
        loop: {
            key: _load(f"{loop}.{key}", name)
            for key in LOSSES
            if (name := getattr(getattr(preset, loop), key))
        }
        for loop in LOOPS
    }
    return Setup(preset, plant, _own_wiring(preset), losses, _source(preset))


def _load(key: str, name: str) -> Any:
    code = CodeName.parse(name)
    if code is None:
        raise InputError(f"{key}: {name!r} names no code; write FILE.py:Name or package.module:Name")
    return code.load()


def _own_wiring(preset: Preset) -> WiringChoice | None:
    settings = preset.controller
    if ":" not in settings.wiring:
        return None
    _, attitude = pair = wirings(_load("controller.wiring", settings.wiring))
    if settings.adaptation is not None:
        attitude.check_adaptable(settings.adaptation.normalised_step)
        if settings.adaptation.fault_tolerant and not issubclass(attitude, wirings("tuned")[1]):
            raise InputError(
                f"controller.adaptation.fault_tolerant needs a subclass of TunedAttitudeWiring, which "
                f"{attitude.__name__} is not; set it to false"
            )
    return pair


def _source(preset: Preset) -> Weights | None:
    key, name = ("sac_from", preset.sac_from) if preset.sac_from else ("start_from", preset.start_from)
    if name is None:
        return None
    path = weights_path(name)
    weights = None if path is None else load_weights(path)
    if (
        weights is None
        or weights.settings.get("wiring") != preset.controller.wiring
        or not weights.group("attitude")
    ):
        raise InputError(
            f"{key}: {name!r} has no SAC actors for the {preset.controller.wiring!r} wiring; "
            "name a controller that has, or remove the key"
        )
    for loop in LOOPS if key == "start_from" else ():
        if (units := len(weights.group(loop)["b1"])) != getattr(preset, loop).hidden_units:
            raise InputError(f"{loop}.hidden_units: must be {units}, as in the actor that start_from names")
    return weights
