"""Flying and replaying through the ROS 2 graph, from Python. This module imports without ROS."""

import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from flight_rl.errors import FlightRlError
from flight_rl.ros.namespaces import claim_namespace
from flight_rl.ros.parameters import parameter_arguments
from flight_rl.ros.processes.executor import run_nodes
from flight_rl.ros.processes.signals import noting_signals
from flight_rl.ros.processes.supervisor import Children
from flight_rl.ros.roles import CONTROLLER_ROLES, FLIGHT_ROLES

if TYPE_CHECKING:
    from flight_rl.analysis.replay import ReplayResult
    from flight_rl.flight.loop import Observer
    from flight_rl.flight.scenario import Scenario
    from flight_rl.flight.score import Result

StrPath = str | os.PathLike[str]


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
    controller: StrPath = "hybrid",
    *,
    seed: int = 0,
    speed: float = 0.0,
    graph: str = "composed",
    bag: Path | None = None,
    observers: Sequence["Observer"] = (),
    namespace: str | None = None,
) -> "Result":
    """Fly with the five nodes in this process ("composed"), or each in its own ("processes").

    The recorder and the viewer run here in both cases. On SIGINT or SIGTERM the bag is closed and
    KeyboardInterrupt raised, but an open-ended flight returns its result. Call it from the main thread.
    """
    from flight_rl.flight.scenario import Scenario, load_scenario
    from flight_rl.flight.score import Result
    from flight_rl.ros.lockstep.pacing import check_speed

    check_speed(speed)
    with ExitStack() as resources:
        signals = resources.enter_context(noting_signals())
        if not isinstance(scenario, Scenario):
            scenario = load_scenario(scenario)
        # A file without a name is gone however this process ends.
        file = resources.enter_context(tempfile.TemporaryFile())
        settings = scenario.model_dump(mode="json", exclude_unset=True) | {"name": scenario.name}
        file.write(json.dumps(settings, ensure_ascii=False, separators=(",", ":")).encode())
        file.flush()
        parameters = {
            "scenario": f"/dev/fd/{file.fileno()}",
            "controller": _as_typed(controller),
            "seed": seed,
            "speed": speed,
            "record": True,
            "bag": str(bag or ""),
        }
        arguments = resources.enter_context(_arguments(namespace, parameters))
        here: dict[str, dict[str, Any]] = {
            "recorder": {"observers": observers, "writes": bag is not None},
            "viewer": {},
        }
        if graph == "composed":
            here = {role: {} for role in FLIGHT_ROLES} | {"simulator": {"graph": graph}} | here
            result: Result | None = run_nodes(here, arguments, lambda: signals)["simulator"].result
        else:
            children = resources.enter_context(Children(FLIGHT_ROLES, arguments, [file.fileno()]))
            run_nodes(here, arguments, lambda: signals, children.check)
            if signals and scenario.steps is not None:
                raise KeyboardInterrupt
            if signals:
                children.interrupt("simulator")
            try:
                result = Result(**json.loads(children.wait_for("simulator")) | {"graph": graph})
            except FlightRlError:
                if not signals:
                    raise
                result = None
    if result is None:
        raise KeyboardInterrupt
    return result


def replay_graph(
    bag: StrPath,
    controller: StrPath | None = None,
    *,
    speed: float = 0.0,
    graph: str = "composed",
    bag_namespace: str | None = None,
    advance: Callable[[int], object] | None = None,
) -> "ReplayResult":
    """Feed a bag's measurements to the two controller nodes, which run here or in processes of their own."""
    parameters = {"controller": _as_typed(controller or ""), "speed": speed}
    result: ReplayResult = _play(bag, bag_namespace, parameters, CONTROLLER_ROLES, graph, advance).result
    return result


def play_back(
    bag: StrPath,
    *,
    speed: float = 1.0,
    bag_namespace: str | None = None,
    advance: Callable[[int], object] | None = None,
) -> str:
    """Republish a recorded flight, with the clock and the viewer's topics. Returns a report."""
    player = _play(bag, bag_namespace, {"playback": True, "speed": speed}, ["viewer"], "composed", advance)
    return str(player.report)


def _play(
    bag: StrPath,
    bag_namespace: str | None,
    parameters: Mapping[str, object],
    roles: Sequence[str],
    graph: str,
    advance: Callable[[int], object] | None,
) -> Any:
    parameters = {**parameters, "bag": os.fspath(bag), "bag_namespace": bag_namespace or ""}
    here = {"player": {"graph": graph, "advance": advance}}
    away = roles if graph == "processes" else ()
    here |= {role: {} for role in roles if role not in away}
    with (
        noting_signals() as signals,
        _arguments(None, parameters) as arguments,
        Children(away, arguments) as children,
    ):
        player = run_nodes(here, arguments, lambda: signals, children.check)["player"]
    if signals:
        raise KeyboardInterrupt
    return player


def _as_typed(controller: StrPath) -> str:
    """A Path is a folder even where it is spelt like a built-in name."""
    return controller if isinstance(controller, str) else os.fspath(Path(controller).absolute())


@contextmanager
def _arguments(namespace: str | None, parameters: Mapping[str, object]) -> Iterator[list[str]]:
    """The ROS arguments of every node, in a namespace that is held meanwhile."""
    if reason := why_unavailable():
        raise FlightRlError(reason)
    chosen, holder = claim_namespace(namespace)
    with holder:
        yield [
            "--ros-args",
            "--disable-external-lib-logs",
            "-r",
            f"__ns:={chosen}",
            *parameter_arguments(parameters),
        ]
