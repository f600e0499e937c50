"""One flight with its folder of results, for `fly` and for `campaign --row`."""

import json
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import typer

from flight_rl.airframe import Airframe
from flight_rl.cli.output import results_folder, users_code
from flight_rl.control.interface import DT
from flight_rl.control.registry import load_controller
from flight_rl.control.spec import ControllerSpec
from flight_rl.errors import FlightRlError, InputError, require_extra
from flight_rl.flight.loop import Flight, Observer, Sample
from flight_rl.flight.scenario import Scenario
from flight_rl.flight.score import Result
from flight_rl.flight.trace import Trace
from flight_rl.jobs.progress import progress_bar
from flight_rl.outputs import write_atomically
from flight_rl.plants.aircraft import load_plant
from flight_rl.plants.interface import Plant
from flight_rl.recording.bag_writer import record
from flight_rl.ros.graph import choose_graph, fly_graph, why_unavailable
from flight_rl.ros.lockstep.pacing import check_speed
from flight_rl.ros.processes.signals import noting_signals
from flight_rl.ros.roles import LOST_CONTROL_STATUS

_STEPS_PER_UPDATE = 20


def fly_and_report(
    scenario: Scenario,
    controller: ControllerSpec,
    seed: int,
    *,
    graph: str | None,
    out: Path | None,
    as_json: bool,
    speed: float = 0.0,
    namespace: str | None = None,
    external: Sequence[str] = (),
    watch: bool = False,
) -> None:
    """Fly, write the folder, print the result, and exit with status 3 if control was lost.

    The scenario's aircraft is loaded even if it is code, so it must be one that the user gave.
    """
    check_speed(speed)
    graph = _choose_graph(
        graph, {"--namespace": namespace is not None, "--external": bool(external), "--watch": watch}
    )
    if watch:
        require_extra("viser", "watch")
    with users_code(), results_folder(out, f"{scenario.name}-{Path(controller.name).name}") as folder:
        plant, bag, trace = load_plant(scenario.aircraft), folder / "bag", Trace()
        with progress_bar(scenario.name, scenario.steps, not watch) as advance, _naming_what_is_kept(bag):

            def show_progress(sample: Sample) -> None:
                if (sample.step + 1) % _STEPS_PER_UPDATE == 0:
                    advance(_STEPS_PER_UPDATE)

            if graph == "none":
                result = _fly_directly(scenario, controller, plant, seed, speed, bag, (trace, show_progress))
            else:
                result = fly_graph(
                    scenario,
                    controller,
                    aircraft=scenario.aircraft,
                    seed=seed,
                    speed=speed,
                    graph=graph,
                    bag=bag,
                    observers=(trace, show_progress),
                    namespace=namespace,
                    external=external,
                    watch=watch,
                )
        text = json.dumps(result.as_dict(), indent=2)
        write_atomically(folder / "result.json", f"{text}\n".encode())
    try:
        print(text if as_json else _describe(result), flush=True)
    finally:  # also when a pipe's reader has gone
        if len(trace):
            _draw(folder, result, trace, scenario, plant.airframe)
    print(f"Saved in {folder}", file=sys.stderr)
    if result.outcome == "lost_control":
        raise typer.Exit(LOST_CONTROL_STATUS)


@contextmanager
def _naming_what_is_kept(bag: Path) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        kept = f"; what was flown is in {bag}" if bag.exists() else " before the flight began"
        raise FlightRlError(f"interrupted{kept}") from None


def _choose_graph(wanted: str | None, options: dict[str, bool]) -> str:
    """The graph to fly on. `options` says which of those that need one were given."""
    for option in filter(options.get, options):
        if wanted == "none":
            raise InputError(f"{option} needs the ROS 2 graph; leave it or --graph none out")
        if reason := why_unavailable():
            raise FlightRlError(f"{option} needs the ROS 2 graph, and {reason}")
    return choose_graph(wanted)


def _fly_directly(
    scenario: Scenario,
    spec: ControllerSpec,
    plant: Plant,
    seed: int,
    speed: float,
    bag: Path,
    observers: Sequence[Observer],
) -> Result:
    """Ctrl-C and SIGTERM act between steps, so the bag is whole. They complete an open-ended flight."""
    controller = load_controller(spec, airframe=plant.airframe, low_pass_filter=scenario.low_pass_filter)
    flight = Flight(scenario, controller, seed, plant)
    with noting_signals() as signals, record(bag, flight, spec) as recorder:

        def stop_if_signalled(sample: Sample) -> None:
            if signals and sample.step:  # a bag without a step could not be read
                raise KeyboardInterrupt

        started = time.perf_counter()
        try:
            result = flight.run((stop_if_signalled, recorder, *observers), speed)
        except KeyboardInterrupt:
            seconds = time.perf_counter() - started
            result = flight.simulator.result(controller.name, "none", seconds, controller.source_sha256)
        recorder.conclude(result)
    if result.outcome == "stopped":
        raise KeyboardInterrupt
    return result


def _describe(result: Result) -> str:
    errors = "  ".join(f"{name} {value:.3f}" for name, value in result.channel_nmae_percent.items())
    activity = "  ".join(f"{name} {value:.4f}" for name, value in result.activity_deg_per_step.items())
    lost = result.outcome == "lost_control"
    outcome = f"lost control ({result.reason})" if lost else result.outcome
    steered = ", steered" if result.steered else ""
    passed = ", ".join(result.limits_exceeded)
    times = {"identified": result.time_to_identify_s, "recovered": result.time_to_recover_s}
    lines = {
        "flight": f"{result.scenario}, {result.controller} on {result.aircraft}, seed {result.seed}, "
        f"graph {result.graph}",
        "outcome": f"{outcome} after {result.steps * DT:g} s{steered}, flown in {result.wall_seconds:.2f} s",
        "limits": f"exceeded: {passed}" if passed else "kept",
        "nMAE, %": f"{result.nmae_percent:.3f}  ({errors})" + (", up to the loss" if lost else ""),
        "activity, deg/step": activity,
        "extremes": _describe_extremes(result.extremes),
        "after the fault": ", ".join(f"{what} in {s:g} s" for what, s in times.items() if s is not None),
        "sensors blamed": ", ".join(result.blamed_sensors),
    }
    return "\n".join(f"{name:<20}{text}" for name, text in lines.items() if text)


def _describe_extremes(extremes: dict[str, float]) -> str:
    parts = (
        "{load_factor_min:.2f} to {load_factor_max:.2f} g",
        "alpha {alpha_min_deg:.1f} to {alpha_max_deg:.1f} deg",
        "{airspeed_min_mps:.1f} to {airspeed_max_mps:.1f} m/s",
        *(["altitude error {altitude_error_max_m:.1f} m"] if "altitude_error_max_m" in extremes else []),
    )
    return ", ".join(parts).format_map(extremes) if extremes else ""


def _draw(folder: Path, result: Result, trace: Trace, scenario: Scenario, airframe: Airframe) -> None:
    from flight_rl.analysis.bag_reader import Bag
    from flight_rl.analysis.flight_figure import DrawnFlight, draw_flights
    from flight_rl.analysis.overlay import with_interventions
    from flight_rl.analysis.style import render

    lost = result.outcome == "lost_control"
    score = f"nMAE {result.nmae_percent:.2f} %" + (", stopped early" if result.outcome == "stopped" else "")
    flight = DrawnFlight(result.controller, trace, scenario, lost, airframe=airframe)
    if result.steered:
        with Bag(folder / "bag") as bag:
            flight = with_interventions(flight, bag)
    title = f"{result.scenario}: {'control lost' if lost else score}"
    write_atomically(folder / "flight.png", render(draw_flights([flight], title)))
