"""From a controller's name, or a user's object, to the `Controller` that flies."""

import hashlib
import inspect
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

from flight_rl.airframe import Airframe, default_airframe
from flight_rl.control.adapters import PassThroughLoop, PlainController, WholeControllerLoop
from flight_rl.control.interface import AltitudeLoop, AttitudeLoop, Controller, ControllerError
from flight_rl.control.spec import BUILT_IN, ControllerSpec
from flight_rl.control.weights import WEIGHTS_FILE, Weights, load_weights
from flight_rl.errors import InputError
from flight_rl.user_code import users_traceback

SHIPPED = Path(__file__).parent / "shipped"
CONTROLLERS = tuple(BUILT_IN)

# Whose other loop flies with a user's single loop, unless that names a `partner`. The hybrid's altitude
# policy relies on its own attitude loop, whereas the PID's integrates out the errors of any.
_PARTNER_OF_ALTITUDE_LOOP = ControllerSpec("hybrid", built_in="hybrid")
_PARTNER_OF_ATTITUDE_LOOP = ControllerSpec("pid", built_in="pid")

_FUNCTION_HINT = (
    "A function must make the controller: put a control law in a class with reset() and "
    "step(state, reference), and a policy in a PolicyAttitudeLoop or PolicyAltitudeLoop"
)

UsersController: TypeAlias = Controller | AltitudeLoop | AttitudeLoop | PlainController
ControllerLike: TypeAlias = (
    ControllerSpec | str | os.PathLike[str] | UsersController | Callable[..., UsersController]
)


def weights_path(controller: ControllerSpec | str | os.PathLike[str]) -> Path | None:
    """The weights file that a controller flies, if it has one."""
    spec = controller if isinstance(controller, ControllerSpec) else ControllerSpec.parse(controller)
    if spec.built_in:
        preset = BUILT_IN[spec.built_in].preset
        return None if preset is None else SHIPPED / preset / WEIGHTS_FILE
    return spec.weights / WEIGHTS_FILE if spec.weights and spec.weights.is_dir() else spec.weights


def load_controller(
    controller: ControllerLike = "hybrid",
    *,
    airframe: Airframe | None = None,
    low_pass_filter: bool = False,
    wiring: Any = None,
) -> Controller:
    """The controller for `airframe`, which is the Citation's unless given.

    `low_pass_filter` switches on the paper's filter against sensor noise; only the paper's controllers have
    it. `wiring` is the user's own, for a folder that was trained with one.
    """
    airframe = airframe or default_airframe()
    if isinstance(controller, str | os.PathLike):
        controller = ControllerSpec.parse(controller)
    if not isinstance(controller, ControllerSpec):
        name = getattr(controller, "__name__", type(controller).__name__)
        loaded = _adopt(_instance(controller, name, {}, airframe), name, airframe, low_pass_filter)
        loaded.source_sha256 = loaded.source_sha256 or _source_sha256(controller)
        return loaded
    spec, code = controller, controller.code
    if code and not spec.weights:
        made = _instance(code.load(), spec.name, dict(spec.arguments), airframe)
        loaded = _adopt(made, spec.name, airframe, low_pass_filter)
        loaded = Controller(spec.name, loaded.altitude_loop, loaded.attitude_loop, loaded.weights_sha256)
    else:
        loaded = _load_ours(spec, airframe, low_pass_filter, code.load() if code else wiring)
    loaded.source_sha256 = code.sha256() if code else ""
    return loaded


def build_controller(
    name: str,
    weights: Weights,
    *,
    airframe: Airframe | None = None,
    frozen: bool = False,
    low_pass_filter: bool = False,
    wiring: Any = None,
) -> Controller:
    """The controller that these weights describe; with `frozen`, a hybrid's SAC loops alone."""
    if wiring is not None and ":" not in str(weights.settings.get("wiring")):
        raise InputError("these weights were not trained with a wiring of yours; name none with them")
    loops: tuple[AltitudeLoop, AttitudeLoop]
    if weights.kind == "sac":
        from flight_rl.control.cascade import build_cascade

        loops = build_cascade(weights, frozen, low_pass_filter, airframe=airframe, wiring=wiring)
    elif weights.kind == "phihp":
        from flight_rl.control.phihp.controller import build_loops

        loops = build_loops(weights, airframe=airframe)
    else:
        raise InputError(
            f"kind: {weights.kind!r} is not a controller that this release flies; upgrade flight_rl"
        )
    return Controller(name, *loops, weights.sha256())


def _load_ours(spec: ControllerSpec, airframe: Airframe, low_pass_filter: bool, wiring: Any) -> Controller:
    """A built-in or trained controller. Each family is imported on need, since most need numba."""
    law, _, frozen = BUILT_IN[spec.built_in] if spec.built_in else ("trained", None, False)
    if law == "pid":
        from flight_rl.control.baselines.pid import PidAltitudeLoop, PidAttitudeLoop

        return Controller(spec.name, PidAltitudeLoop(airframe), PidAttitudeLoop(airframe))
    if law == "adaptive-pid":
        from flight_rl.control.baselines.adaptive_pid import build_adaptive_pid

        return Controller(spec.name, *build_adaptive_pid(airframe)).warm_up()
    if law == "indi":
        from flight_rl.control.baselines.indi import IndiAltitudeLoop, IndiAttitudeLoop

        return Controller(spec.name, IndiAltitudeLoop(airframe), IndiAttitudeLoop(airframe)).warm_up()
    path = weights_path(spec)
    assert path is not None
    weights = load_weights(path)
    try:
        return build_controller(
            spec.name,
            weights,
            airframe=airframe,
            frozen=frozen,
            low_pass_filter=low_pass_filter,
            wiring=wiring,
        ).warm_up()
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _instance(given: Any, name: str, arguments: dict[str, Any], airframe: Airframe) -> Any:
    """What a user's class or function gives; it gets the `airframe` if it has that parameter."""
    if not inspect.isclass(given) and (hasattr(given, "step") or not callable(given)):
        if arguments:
            raise InputError(f"{name} is an object, which takes no arguments; name its class")
        return given
    with suppress(ValueError):  # a compiled callable may have no signature
        if "airframe" in inspect.signature(given).parameters:
            arguments = {"airframe": airframe, **arguments}
    try:
        return given(**arguments)
    except (Exception, SystemExit) as error:
        if isinstance(error, TypeError) and error.__traceback__ and not error.__traceback__.tb_next:
            hint = "" if inspect.isclass(given) else f". {_FUNCTION_HINT}"
            raise InputError(f"{name} cannot be called with these arguments: {error}{hint}") from None
        raise ControllerError(f"{name} raised an exception when made:\n{users_traceback(error)}") from error


def _adopt(given: Any, name: str, airframe: Airframe, low_pass_filter: bool) -> Controller:
    """A user's object as a `Controller` for this airframe."""
    if isinstance(given, Controller):
        name = given.name
        if isinstance(given.altitude_loop, AttitudeLoop) or isinstance(given.attitude_loop, AltitudeLoop):
            raise InputError(f"{name}: a Controller takes its altitude loop first, then its attitude loop")
        for loop in (given.altitude_loop, given.attitude_loop):
            _fit(loop, name, airframe)
        if type(given).step is Controller.step:
            given.reset()
            return given
    if isinstance(given, AltitudeLoop | AttitudeLoop):
        _fit(given, name, airframe)
        usual = _PARTNER_OF_ALTITUDE_LOOP if isinstance(given, AltitudeLoop) else _PARTNER_OF_ATTITUDE_LOOP
        partner = getattr(given, "partner", usual)
        ours = load_controller(partner, airframe=airframe, low_pass_filter=low_pass_filter)
        if isinstance(given, AltitudeLoop):
            return Controller(name, given, ours.attitude_loop, ours.weights_sha256)
        return Controller(name, ours.altitude_loop, given, ours.weights_sha256)
    if missing := [method for method in ("reset", "step") if not callable(getattr(given, method, None))]:
        raise InputError(
            f"{name} gives {given!r:.60}, which has no {missing[0]}(); a controller needs reset() and "
            "step(state, reference), or is an AltitudeLoop or AttitudeLoop"
        )
    return Controller(name, PassThroughLoop(airframe), WholeControllerLoop(given, airframe))


def users_definitions(given: Any) -> list[Any]:
    """The user's own classes or function behind a controller that is given as an object."""
    parts = (given, given.attitude_loop, given.altitude_loop) if isinstance(given, Controller) else (given,)
    definitions = (
        part if inspect.isclass(part) or inspect.isfunction(part) else type(part) for part in parts
    )
    return [each for each in definitions if not each.__module__.startswith("flight_rl.")]


def _source_sha256(given: Any) -> str:
    """The hash of the file that defines a user's object; empty if there is none, as in a notebook."""
    for definition in users_definitions(given):
        with suppress(OSError, TypeError):
            return hashlib.sha256(Path(inspect.getfile(definition)).read_bytes()).hexdigest()
    return ""


def _fit(loop: AltitudeLoop | AttitudeLoop, name: str, airframe: Airframe) -> None:
    """Give a loop the airframe if it has none of its own, and refuse one that was built for another."""
    if loop.is_users:
        loop.airframe = airframe
    elif loop.airframe != airframe:
        raise InputError(
            f"{name} has a loop that was made for the {loop.airframe.name}, and the aircraft is the "
            f"{airframe.name}; give load_controller that aircraft"
        )
