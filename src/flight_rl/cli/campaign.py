"""`flight-rl campaign`."""

import logging
import shlex
from typing import TYPE_CHECKING, Annotated

import typer

from flight_rl.cli.long_runs import Out, Workers, resumable_folder
from flight_rl.cli.output import users_code
from flight_rl.errors import FlightRlError, InputError

if TYPE_CHECKING:
    from flight_rl.analysis.campaigns.summary import Summary


def campaign(
    file: Annotated[str, typer.Argument(help="A YAML file or a built-in name.")],
    out: Out = None,
    workers: Workers = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Fly on the workers of this Dask scheduler.")
    ] = None,
    controllers: Annotated[
        list[str] | None,
        typer.Option(
            "--controller", metavar="NAME", help="Fly this in place of the file's; may be repeated."
        ),
    ] = None,
    aircraft: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Fly this in place of the file's; may be repeated."),
    ] = None,
    draws: Annotated[int | None, typer.Option(metavar="N", min=1, help="In place of the file's.")] = None,
    row: Annotated[int | None, typer.Option(metavar="N", help="Fly this row alone, as `fly` would.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="With --row: print the result as JSON.")] = False,
) -> None:
    """Fly controllers x scenarios x seeds, and write flights.csv and report.html."""
    from flight_rl.analysis.campaigns.plan import load_campaign

    if row is None and as_json:
        raise InputError("--json goes with --row; a whole campaign's results are in flights.csv")
    if row is not None and (workers or scheduler):
        raise InputError("--row flies one flight here; leave out --workers and --scheduler")
    with users_code():
        plan = load_campaign(file, controllers or (), draws, aircraft or ())
    if row is not None:
        from flight_rl.cli.single_flight import fly_and_report

        flight = plan.flight(row)
        with users_code():
            scenario = plan.scenario(flight)
        fly_and_report(
            scenario,
            plan.controller(flight).spec,
            flight.seed,
            graph="none",
            out=out,
            as_json=as_json,
        )
        return

    from flight_rl.analysis.campaigns.run import REPORT, TABLE, run_campaign

    # Dask would log a traceback before our own message about a lost scheduler.
    logging.getLogger("distributed.client").disabled = True
    options = [word for name in controllers or () for word in ("--controller", name)]
    options += [word for name in aircraft or () for word in ("--aircraft", name)]
    command = shlex.join(
        ["flight-rl", "campaign", file, *options, *(("--draws", str(draws)) if draws else ())]
    )
    with resumable_folder(out, plan.settings.name) as folder, users_code():
        summary = run_campaign(plan, folder, command, workers=workers, scheduler=scheduler)
    _print_summary(summary, list(plan.controllers))
    print(folder / TABLE, folder / REPORT, sep="\n")
    if first := next((flight for flight in summary.unfinished if flight.result is None), None):
        failed = sum(summary.tally(name).failed for name in plan.controllers)
        raise FlightRlError(
            f"{failed} of {plan.size} flights failed to run, first row {first.plan.row}: {first.error}\n"
            f"To try those again, repeat the command with --out {shlex.quote(str(folder))}"
        )


def _print_summary(summary: "Summary", controllers: list[str]) -> None:
    from flight_rl.analysis.report import format_cell

    width = max(map(len, ["controller", *controllers]))
    print(f"{'controller':<{width}}  completed  within limits     lost   failed  mean nMAE, %")
    for name in controllers:
        tally = summary.tally(name)
        nmae = format_cell(tally.mean_nmae_percent)
        within = format_cell(None if tally.unjudged else tally.within_limits)
        counts = f"{tally.completed:>9}  {within:>13}  {tally.lost:>7}  {tally.failed:>7}"
        print(f"{name:<{width}}  {counts}  {nmae:>12}")
