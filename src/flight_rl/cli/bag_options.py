"""What the commands that read a bag share."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from flight_rl.analysis.bag_reader import Bag

BAG_HELP = "A bag's folder or file, or a folder that `fly` wrote."

Namespace = Annotated[str | None, typer.Option(metavar="NAME", help="Which flight, if a bag holds several.")]


def print_notes(bag: "Bag") -> None:
    """Say what was unusual about a bag that has been read."""
    for note in bag.notes:
        print(f"{bag.path}: {note}", file=sys.stderr)
