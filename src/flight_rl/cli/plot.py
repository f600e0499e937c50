"""`flight-rl plot`."""

from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from flight_rl.cli.bag_options import BAG_HELP, Namespace, print_notes
from flight_rl.errors import InputError

MAX_BAGS = 24
_FORMATS = (".png", ".pdf", ".svg")


def plot(
    bags: Annotated[list[Path], typer.Argument(metavar="BAG...", help=BAG_HELP)],
    out: Annotated[
        Path | None, typer.Option(metavar="FILE", help="A new .png, .pdf or .svg file. [default: flight.png]")
    ] = None,
    compact: Annotated[bool, typer.Option("--compact", help="Four panels, on the axis that fails.")] = False,
    labels: Annotated[
        list[str] | None, typer.Option("--label", metavar="TEXT", help="For the legend; once a bag.")
    ] = None,
    title: Annotated[
        str | None, typer.Option(metavar="TEXT", help="[default: what the flights share]")
    ] = None,
    namespace: Namespace = None,
) -> None:
    """Draw a recorded flight, or lay several over each other."""
    if len(bags) > MAX_BAGS:
        raise InputError(f"{len(bags)} bags are past the limit of {MAX_BAGS}; compare more with `campaign`")
    if labels and len(labels) != len(bags):
        raise InputError(f"--label is given {len(labels)} times for {len(bags)} bags; give it once for each")
    if out is not None and out.suffix.lower() not in _FORMATS:
        raise InputError(f"--out {out}: end the name with one of {', '.join(_FORMATS)}")
    from flight_rl.analysis.bag_reader import Bag
    from flight_rl.analysis.flight_figure import draw_flights
    from flight_rl.analysis.overlay import read_flights
    from flight_rl.analysis.style import render
    from flight_rl.outputs import new_file

    with ExitStack() as stack:
        opened = [stack.enter_context(Bag(path, namespace)) for path in bags]
        file = stack.enter_context(new_file(out, "flight.png"))
        flights, shared = read_flights(opened)
        for bag in opened:
            print_notes(bag)
        if labels:
            flights = [replace(flight, label=label) for flight, label in zip(flights, labels, strict=True)]
        figure = draw_flights(flights, shared if title is None else title, compact)
        file.partial.write_bytes(render(figure, file.path.suffix[1:].lower(), dpi=200 if compact else 150))
    print(file.path)
