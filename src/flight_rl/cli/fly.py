"""`flight-rl fly`."""

from enum import Enum
from typing import Annotated

import typer

from flight_rl.cli.output import NewFolder, users_code


class Graph(str, Enum):
    """How the five stages run."""

    composed = "composed"
    processes = "processes"
    none = "none"


ControllerName = Annotated[
    str,
    typer.Option(metavar="NAME", help="A built-in name, a folder that `train` wrote, or FILE.py:Name."),
]
AircraftName = Annotated[
    str | None,
    typer.Option(
        metavar="NAME", help="A built-in name, an aircraft file, or FILE.py:Name. [default: the scenario's]"
    ),
]


def fly(
    scenario: Annotated[str, typer.Argument(help="A built-in name or a YAML file.")] = "nominal",
    controller: ControllerName = "hybrid",
    aircraft: AircraftName = None,
    seed: Annotated[
        int, typer.Option(metavar="N", min=0, max=2**63 - 1, help="Of noise and turbulence.")
    ] = 0,
    graph: Annotated[
        Graph | None,
        typer.Option(
            case_sensitive=False,
            help="ROS 2 nodes in one process, in a process each, or no ROS. "
            "[default: composed where ROS 2 is found]",
        ),
    ] = None,
    speed: Annotated[
        float | None,
        typer.Option(
            metavar="X",
            help="Simulated seconds a second; 0 is as fast as possible. [default: 0; with --watch: 1]",
        ),
    ] = None,
    watch: Annotated[bool, typer.Option("--watch", help="Watch and steer the flight in a browser.")] = False,
    external: Annotated[
        list[str] | None,
        typer.Option(metavar="ROLE", help="Wait for your own node in this one's place; may be repeated."),
    ] = None,
    out: NewFolder = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print only the result, as JSON.")] = False,
    namespace: Annotated[str | None, typer.Option(metavar="NAME", help="The graph's ROS namespace.")] = None,
) -> None:
    """Fly one scenario, and write result.json, flight.png and bag/."""
    from flight_rl.cli.single_flight import fly_and_report
    from flight_rl.control.spec import ControllerSpec
    from flight_rl.flight.scenario import load_scenario
    from flight_rl.ros.roles import parse_external

    with users_code():
        conditions = load_scenario(scenario, aircraft)
    fly_and_report(
        conditions,
        ControllerSpec.parse(controller),
        seed,
        graph=None if graph is None else graph.value,
        out=out,
        as_json=as_json,
        speed=float(watch) if speed is None else speed,
        namespace=namespace,
        external=parse_external(",".join(external or ())),
        watch=watch,
    )
