"""Controllers by name: the built-in ones, and those in folders that `flight-rl train` wrote."""

import os
from pathlib import Path

from flight_rl.control.baselines.pid import PidAltitudeLoop, PidAttitudeLoop
from flight_rl.control.interface import Controller
from flight_rl.control.weights import WEIGHTS_FILE, Weights, load_weights
from flight_rl.errors import InputError
from flight_rl.files import suggest

SHIPPED = Path(__file__).parent / "shipped"

# The preset whose shipped weights each controller flies. `adaptive-pid` takes the hybrid's incremental model.
_PRESETS = {
    "hybrid": "hybrid",
    "sac": "hybrid",
    "paper-hybrid": "paper-hybrid",
    "paper-sac": "paper-hybrid",
    "idhp": "idhp",
    "pid": None,
    "adaptive-pid": "hybrid",
    "phihp": "phihp",
}
CONTROLLERS = tuple(_PRESETS)


def weights_path(name: str | os.PathLike[str]) -> Path | None:
    """The file that a controller flies; None for `pid`. A built-in name wins over a folder's."""
    if isinstance(name, str) and name.lower() in _PRESETS:
        preset = _PRESETS[name.lower()]
        return None if preset is None else SHIPPED / preset / WEIGHTS_FILE
    path = Path(name).expanduser()
    if not str(name) or not path.exists():
        remedy = suggest(str(name).lower(), list(CONTROLLERS))
        raise InputError(f"{str(name)!r} is neither a trained folder nor a built-in controller; {remedy}")
    return path / WEIGHTS_FILE if path.is_dir() else path


def load_controller(name: str | os.PathLike[str] = "hybrid", *, low_pass_filter: bool = False) -> Controller:
    """A built-in controller, or the one in a folder that `flight-rl train` wrote.

    `low_pass_filter` switches on the paper's filter against sensor noise; only the paper's controllers have
    it.
    """
    path = weights_path(name)
    if path is None:
        return Controller("pid", PidAltitudeLoop(), PidAttitudeLoop())
    weights = load_weights(path)
    label = name.lower() if isinstance(name, str) and name.lower() in _PRESETS else os.fspath(name)
    try:
        if label == "adaptive-pid" and isinstance(name, str):
            from flight_rl.control.baselines.adaptive_pid import AdaptivePidAttitudeLoop

            attitude_loop = AdaptivePidAttitudeLoop(weights.group("idhp"))
            return Controller(label, PidAltitudeLoop(), attitude_loop, weights.sha256()).warm_up()
        frozen = label in ("sac", "paper-sac") and isinstance(name, str)
        return build_controller(label, weights, frozen=frozen, low_pass_filter=low_pass_filter).warm_up()
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def build_controller(
    name: str, weights: Weights, *, frozen: bool = False, low_pass_filter: bool = False
) -> Controller:
    """The controller that these weights describe; with `frozen`, a hybrid's SAC loops alone."""
    if weights.kind == "sac":
        from flight_rl.control.cascade import build_cascade

        return Controller(name, *build_cascade(weights, frozen, low_pass_filter), weights.sha256())
    if weights.kind == "phihp":
        from flight_rl.control.phihp.controller import build_loops

        return Controller(name, *build_loops(weights), weights.sha256())
    raise InputError(f"kind: {weights.kind!r} is not a controller that this release flies; upgrade flight_rl")
