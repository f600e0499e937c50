"""One flight with its folder of results, for `fly` and for `campaign --row`."""

import json
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import typer

from flight_rl.control.interface import DT
from flight_rl.control.registry import load_controller, weights_path
from flight_rl.errors import FlightRlError, InputError
from flight_rl.files import new_folder, write_atomically
from flight_rl.flight.loop import Flight, Observer, Sample
from flight_rl.flight.scenario import Scenario
from flight_rl.flight.score import Result
from flight_rl.flight.trace import Trace
from flight_rl.jobs.progress import progress_bar
from flight_rl.recording.bag_writer import record
from flight_rl.ros.graph import choose_graph, fly_graph
from flight_rl.ros.lockstep.pacing import check_speed
from flight_rl.ros.processes.signals import noting_signals
from flight_rl.ros.roles import LOST_CONTROL_STATUS

_STEPS_PER_UPDATE = 20


def fly_and_report(
    scenario: Scenario,
    controller: str,
    seed: int,
    *,
    graph: str | None,
    out: Path | None,
    as_json: bool,
    speed: float = 0.0,
    namespace: str | None = None,
) -> None:
    """Fly, write the folder, print the result, and exit with status 3 if control was lost."""
    check_speed(speed)
    weights_path(controller)  # refuses an unknown name before a folder is made
    if graph == "none" and namespace is not None:
        raise InputError("--namespace names a ROS graph, and --graph none has none; leave one out")
    graph = choose_graph(graph, needed=namespace is not None)
    folder = new_folder(out, f"{scenario.name}-{Path(controller).name}")
    trace = Trace()
    try:
        with progress_bar(scenario.name, scenario.steps) as advance:

            def show_progress(sample: Sample) -> None:
                if (sample.step + 1) % _STEPS_PER_UPDATE == 0:
                    advance(_STEPS_PER_UPDATE)

            if graph == "none":
                result = _fly_directly(
                    scenario, controller, seed, speed, folder / "bag", (trace, show_progress)
                )
            else:
                result = fly_graph(
                    scenario,
                    controller,
                    seed=seed,
                    speed=speed,
                    graph=graph,
                    bag=folder / "bag",
                    observers=(trace, show_progress),
                    namespace=namespace,
                )
    except KeyboardInterrupt:
        raise FlightRlError(f"interrupted; what was flown is in {folder / 'bag'}") from None
    finally:
        if out is None:
            with suppress(OSError):
                folder.rmdir()  # which only goes if the flight never began
    text = json.dumps(result.as_dict(), indent=2)
    write_atomically(folder / "result.json", f"{text}\n".encode())
    print(text if as_json else _describe(result), flush=True)
    if len(trace):
        _draw(folder / "flight.png", result, trace, scenario)
    print(f"Saved in {folder}", file=sys.stderr)
    if result.outcome == "lost_control":
        raise typer.Exit(LOST_CONTROL_STATUS)


def _fly_directly(
    scenario: Scenario, controller: str, seed: int, speed: float, bag: Path, observers: Sequence[Observer]
) -> Result:
    """Ctrl-C and SIGTERM act between steps, so the bag is whole. They complete an open-ended flight."""
    flight = Flight(scenario, load_controller(controller, low_pass_filter=scenario.low_pass_filter), seed)
    with noting_signals() as signals, record(bag, flight, controller) as recorder:

        def stop_if_signalled(sample: Sample) -> None:
            if signals:
                raise KeyboardInterrupt

        started = time.perf_counter()
        try:
            return flight.run((stop_if_signalled, recorder, *observers), speed)
        except KeyboardInterrupt:
            if scenario.steps is not None:
                raise
            return flight.simulator.result(flight.controller.name, "none", time.perf_counter() - started)


def _describe(result: Result) -> str:
    errors = "  ".join(f"{name} {value:.3f}" for name, value in result.channel_nmae_percent.items())
    activity = "  ".join(f"{name} {value:.4f}" for name, value in result.activity_deg_per_step.items())
    outcome = f"lost control ({result.reason})" if result.reason else "completed"
    lines = {
        "flight": f"{result.scenario}, {result.controller}, seed {result.seed}, graph {result.graph}",
        "outcome": f"{outcome} after {result.steps * DT:g} s, flown in {result.wall_seconds:.2f} s",
        "nMAE, %": f"{result.nmae_percent:.3f}  ({errors})" + (", up to the loss" if result.reason else ""),
        "activity, deg/step": activity,
    }
    return "\n".join(f"{name:<20}{text}" for name, text in lines.items())


def _draw(path: Path, result: Result, trace: Trace, scenario: Scenario) -> None:
    from flight_rl.analysis.flight_figure import DrawnFlight, draw_flights
    from flight_rl.analysis.style import render

    lost = result.outcome == "lost_control"
    title = f"{result.scenario}: " + ("control lost" if lost else f"nMAE {result.nmae_percent:.2f} %")
    write_atomically(
        path, render(draw_flights([DrawnFlight(result.controller, trace, scenario, lost)], title))
    )
