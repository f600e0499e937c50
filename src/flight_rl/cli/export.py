"""`flight-rl export`."""

from pathlib import Path
from typing import Annotated

import typer

from flight_rl.cli.bag_options import BAG_HELP, Namespace, print_notes


def export(
    bag: Annotated[Path, typer.Argument(help=BAG_HELP)],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A new file. [default: flight.csv]")
    ] = None,
    namespace: Namespace = None,
) -> None:
    """Write a recorded flight as CSV, with a row a step."""
    from flight_rl.analysis.bag_reader import Bag
    from flight_rl.analysis.export import export_flight
    from flight_rl.outputs import new_file

    with Bag(bag, namespace) as opened, new_file(out, "flight.csv") as file:
        export_flight(file.partial, opened)
    print_notes(opened)
    print(file.path)
