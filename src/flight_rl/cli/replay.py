"""`flight-rl replay`."""

import json
from pathlib import Path
from typing import Annotated

import typer

from flight_rl.cli.bag_options import BAG_HELP, Namespace
from flight_rl.cli.fly import Graph
from flight_rl.cli.output import users_code
from flight_rl.errors import InputError


def replay(
    bag: Annotated[Path, typer.Argument(help=BAG_HELP)],
    controller: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="A built-in name, a trained folder, or FILE.py:Name. [default: the one that flew]",
        ),
    ] = None,
    graph: Annotated[
        Graph | None,
        typer.Option(
            case_sensitive=False,
            help="The controller's ROS 2 nodes in one process, in a process each, or no ROS. "
            "[default: composed where ROS 2 is found]",
        ),
    ] = None,
    playback: Annotated[
        bool, typer.Option("--playback", help="Republish the flight for viewers, and run no controller.")
    ] = False,
    watch: Annotated[bool, typer.Option("--watch", help="Show the playback in the browser.")] = False,
    speed: Annotated[
        float | None,
        typer.Option(
            metavar="X",
            help="Simulated seconds a second; 0 is as fast as possible. [default: 0; playback: 1]",
        ),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print only the result, as JSON.")] = False,
    namespace: Namespace = None,
) -> None:
    """Feed a bag's measurements to a controller, and compare its commands with the recorded ones."""
    from flight_rl.analysis import replay as offline
    from flight_rl.analysis.bag_reader import Bag
    from flight_rl.jobs.progress import progress_bar
    from flight_rl.ros.graph import choose_graph, play_back, replay_graph

    if playback and (controller or as_json or graph not in (None, Graph.composed)):
        raise InputError("--playback runs no controller; leave out --controller, --json and --graph")
    if watch and not playback:
        raise InputError("--watch shows a playback; add --playback")
    if speed and graph is Graph.none:
        raise InputError("--speed paces a graph for its viewers, and --graph none has none; leave one out")
    with progress_bar("steps", None, shown=not watch) as advance, users_code():
        if playback:
            report = play_back(
                bag,
                speed=1.0 if speed is None else speed,
                bag_namespace=namespace,
                advance=advance,
                watch=watch,
            )
        else:
            chosen = choose_graph(graph and graph.value, needed=bool(speed))
            if chosen == "none":
                with Bag(bag, namespace) as opened:
                    result = offline.replay(opened, controller, advance)
            else:
                result = replay_graph(
                    bag,
                    controller,
                    speed=speed or 0.0,
                    graph=chosen,
                    bag_namespace=namespace,
                    advance=advance,
                )
            report = json.dumps(result.as_dict(), indent=2) if as_json else result.summary()
    print(report)
