"""The subcommands of `flight-rl`."""

from typing import Annotated

import typer

from flight_rl import __version__
from flight_rl.cli.aircraft import aircraft
from flight_rl.cli.campaign import campaign
from flight_rl.cli.export import export
from flight_rl.cli.fly import fly
from flight_rl.cli.identify import identify
from flight_rl.cli.margins import margins
from flight_rl.cli.plot import plot
from flight_rl.cli.replay import replay
from flight_rl.cli.reproduce import reproduce
from flight_rl.cli.train import train

app = typer.Typer(
    name="flight-rl",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for _command in (fly, replay, plot, export, train, identify, campaign, margins, aircraft, reproduce):
    app.command()(_command)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(__version__)
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Fault-tolerant, learning flight control.

    Exit status: 0 completed, 1 failed or interrupted, 2 bad input, 3 control lost.
    """
