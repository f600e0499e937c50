"""`flight-rl reproduce`."""

from enum import Enum
from typing import Annotated

import typer

from flight_rl.cli.long_runs import Out, Workers, resumable_folder
from flight_rl.errors import require_extra

MAX_SEEDS = 30


class Paper(str, Enum):
    """The papers that can be reproduced."""

    sac_idhp = "sac-idhp"
    phihp = "phihp"


def reproduce(
    paper: Annotated[Paper, typer.Argument(case_sensitive=False, help="Which paper.")] = Paper.sac_idhp,
    out: Out = None,
    seeds: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=MAX_SEEDS, help="How many trainings of each kind.")
    ] = None,
    workers: Workers = None,
    quick: Annotated[
        bool, typer.Option("--quick", help="Token trainings and flights, to try the command.")
    ] = False,
) -> None:
    """Train from nothing, run a paper's experiments, and write a report with its numbers beside ours."""
    require_extra("torch", "train")
    if paper is Paper.phihp:
        from flight_rl.papers.phihp.run import reproduce as run
    else:
        from flight_rl.papers.sac_idhp.run import reproduce as run

    with resumable_folder(out, f"reproduce-{paper.value}") as folder:
        print(run(folder, quick=quick, seeds=seeds, workers=workers))
