"""Flying and replaying through the ROS 2 graph, from Python. This module imports without ROS."""

import json
import os
import signal
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from flight_rl.errors import FlightRlError, InputError, require_extra
from flight_rl.ros.namespaces import claim_namespace
from flight_rl.ros.parameters import parameter_arguments, watch_parameters
from flight_rl.ros.processes.executor import run_nodes
from flight_rl.ros.processes.signals import noting_signals
from flight_rl.ros.processes.supervisor import Children
from flight_rl.ros.roles import CONTROLLER_ROLES, FLIGHT_ROLES, parse_external

if TYPE_CHECKING:
    from flight_rl.analysis.replay import ReplayResult
    from flight_rl.control.registry import ControllerLike
    from flight_rl.flight.loop import Observer
    from flight_rl.flight.scenario import Scenario
    from flight_rl.flight.score import Result
    from flight_rl.plants.aircraft import AircraftLike

StrPath = str | os.PathLike[str]
Nodes = dict[str, dict[str, Any]]
"""The keyword arguments of each role's node."""


def why_unavailable() -> str | None:
    """Why the graph cannot run here, or None if it can."""
    if sys.platform != "linux":
        return "the ROS 2 graph runs on Linux only"
    for module, remedy in (
        ("rclpy", "use ./run in the flight_rl checkout, or source ROS 2 Jazzy or Kilted"),
        ("rclpy.experimental", "update ROS 2, whose rclpy has no EventsExecutor yet"),
        ("flight_rl_msgs.msg", "build the workspace with ./run or colcon, and source it"),
    ):
        try:
            import_module(module)
        except ImportError as error:
            return f"ROS 2 is not available ({str(error).splitlines()[0]}); {remedy}"
    return None


def choose_graph(wanted: str | None, needed: bool = False) -> str:
    """An explicit choice is obeyed or refused. The default gives way to none, unless a graph is `needed`."""
    reason = None if wanted == "none" else why_unavailable()
    if reason is None:
        return wanted or "composed"
    if wanted or needed:
        raise FlightRlError(f"{reason}; or use --graph none")
    print(f"Running without the graph: {reason}.", file=sys.stderr)
    return "none"


def fly_graph(
    scenario: "Scenario | StrPath" = "nominal",
    controller: "ControllerLike" = "hybrid",
    *,
    aircraft: "AircraftLike | None" = None,
    seed: int = 0,
    speed: float = 0.0,
    graph: str = "composed",
    bag: Path | None = None,
    observers: Sequence["Observer"] = (),
    namespace: str | None = None,
    external: Sequence[str] = (),
    watch: bool = False,
) -> "Result":
    """Fly with the five nodes in this process ("composed"), or each in its own ("processes").

    The recorder and the viewer run here in both cases, and the user's nodes play the `external` roles. On
    SIGINT or SIGTERM the bag is closed and KeyboardInterrupt raised, but an open-ended flight returns its
    result. Call it from the main thread.
    """
    from flight_rl.control.registry import load_controller
    from flight_rl.flight.scenario import Scenario, load_scenario
    from flight_rl.flight.score import Result
    from flight_rl.flight.simulator import plant_of
    from flight_rl.plants.aircraft import load_plant

    external = parse_external(external if isinstance(external, str) else ",".join(external))
    if not isinstance(scenario, Scenario):
        scenario = load_scenario(scenario, aircraft)
    parameters = {"seed": seed, "record": True, "bag": str(bag or ""), "external": ",".join(external)}
    nodes: Nodes = {role: {} for role in FLIGHT_ROLES if role not in external}
    nodes["simulator"]["graph"] = graph
    if isinstance(aircraft, str | os.PathLike):
        parameters["aircraft"] = _as_typed(aircraft)
    elif aircraft is not None:
        _require_composed(graph, "an aircraft")
        nodes["simulator"]["plant"] = aircraft
    if (name := _controller_parameter(controller, graph)) is not None:
        parameters["controller"] = name
    else:
        airframe = (plant_of(scenario) if aircraft is None else load_plant(aircraft)).airframe
        loaded = load_controller(controller, airframe=airframe, low_pass_filter=scenario.low_pass_filter)
        for role in nodes.keys() & {"simulator", *CONTROLLER_ROLES}:
            nodes[role]["controller"] = loaded
    away = list(nodes) if graph == "processes" else []
    nodes |= {"recorder": {"observers": observers, "writes": bag is not None}, "viewer": {}}
    # Nodes of the user's own would not follow the graph to another namespace.
    namespace = namespace or ("/" if external else None)
    with tempfile.TemporaryFile() as file:  # which has no name, so it is gone however this process ends
        settings = scenario.model_dump(mode="json", exclude_unset=True) | {"name": scenario.name}
        file.write(json.dumps(settings, ensure_ascii=False, separators=(",", ":")).encode())
        file.flush()
        parameters |= {"scenario": f"/dev/fd/{file.fileno()}", "speed": speed}
        with _run(nodes, away, parameters, namespace, watch, [file.fileno()]) as (here, children, signals):
            if away:
                text = children.result_of("simulator")
                result = Result(**json.loads(text) | {"graph": graph}) if text else None
            else:
                result = here["simulator"].result
    if result is None or (signals and result.outcome == "stopped"):
        raise KeyboardInterrupt
    return result


def replay_graph(
    bag: StrPath,
    controller: "ControllerLike | None" = None,
    *,
    speed: float = 0.0,
    graph: str = "composed",
    bag_namespace: str | None = None,
    advance: Callable[[int], object] | None = None,
) -> "ReplayResult":
    """Feed a bag's measurements to the two controller nodes, which run here or in processes of their own."""
    name = "" if controller is None else _controller_parameter(controller, graph)
    given = {"controller": controller} if name is None else {}
    nodes: Nodes = {
        "player": {"graph": graph, "advance": advance, **given},
        **dict.fromkeys(CONTROLLER_ROLES, given),
    }
    away = CONTROLLER_ROLES if graph == "processes" else ()
    parameters = {"controller": name or "", "speed": speed}
    result: ReplayResult = _play(bag, bag_namespace, nodes, away, parameters).result
    return result


def play_back(
    bag: StrPath,
    *,
    speed: float = 1.0,
    bag_namespace: str | None = None,
    advance: Callable[[int], object] | None = None,
    watch: bool = False,
) -> str:
    """Republish a recorded flight, with the clock and the viewer's topics. Returns a report."""
    nodes: Nodes = {"player": {"advance": advance}, "viewer": {}}
    return str(_play(bag, bag_namespace, nodes, (), {"playback": True, "speed": speed}, watch).report)


def _play(
    bag: StrPath,
    bag_namespace: str | None,
    nodes: Nodes,
    away: Sequence[str],
    parameters: Mapping[str, Any],
    watch: bool = False,
) -> Any:
    parameters = {**parameters, "bag": os.fspath(bag), "bag_namespace": bag_namespace or ""}
    with _run(nodes, away, parameters, None, watch) as (here, _, signals):
        if signals:
            raise KeyboardInterrupt
        return here["player"]


@contextmanager
def _run(
    nodes: Nodes,
    away: Sequence[str],
    parameters: Mapping[str, Any],
    namespace: str | None,
    watch: bool,
    shared_files: Sequence[int] = (),
) -> Iterator[tuple[Mapping[str, Any], Children, Sequence[signal.Signals]]]:
    """Run the nodes, those that are `away` as children, until the ones here are done."""
    from flight_rl.ros.lockstep.pacing import check_speed

    check_speed(parameters["speed"])
    if reason := why_unavailable():
        raise FlightRlError(reason)
    if watch:
        require_extra("viser", "watch")
        away, parameters = [*away, "watch"], {**parameters, **watch_parameters()}
    chosen, claim = claim_namespace(namespace)
    arguments = [
        "--ros-args",
        "--disable-external-lib-logs",
        "-r",
        f"__ns:={chosen}",
        *parameter_arguments(parameters),
    ]
    with claim, noting_signals() as signals, Children(away, arguments, signals, shared_files) as children:
        here = {role: options for role, options in nodes.items() if role not in away}
        yield run_nodes(here, arguments, lambda: signals, children.check), children, signals


def _controller_parameter(controller: "ControllerLike", graph: str) -> str | None:
    """The text that names a controller to the nodes; None for an object."""
    from flight_rl.control.spec import ControllerSpec

    if isinstance(controller, ControllerSpec):
        with suppress(InputError):  # Its name is shorter, but may be relative to another folder.
            if ControllerSpec.parse(controller.name).source == controller.source:
                return controller.name
        return controller.source
    if isinstance(controller, str | os.PathLike):
        return _as_typed(controller)
    _require_composed(graph, "a controller")
    return None


def _require_composed(graph: str, what: str) -> None:
    if graph != "composed":
        raise InputError(f"{what} that is an object cannot go to another process; name it as FILE.py:Name")


def _as_typed(name: StrPath) -> str:
    """A Path is a file or folder even where it is spelt like a built-in name."""
    return name if isinstance(name, str) else os.fspath(Path(name).absolute())
