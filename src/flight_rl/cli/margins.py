"""`flight-rl margins`."""

import json
import sys
import textwrap
from contextlib import redirect_stdout, suppress
from pathlib import Path
from typing import Annotated

import typer

from flight_rl.cli.fly import AircraftName, ControllerName

_WIDTH = 100  # characters


def margins(
    scenario: Annotated[str, typer.Argument(help="A built-in name or a YAML file.")] = "nominal",
    controller: ControllerName = "hybrid",
    aircraft: AircraftName = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="A new or empty folder. [default: a new one under runs/]"),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print only the margins, as JSON.")] = False,
) -> None:
    """Find each surface's gain and delay margins by flying, and write margins.json and margins.png."""
    from flight_rl.analysis.margins import find_margins
    from flight_rl.analysis.margins_report import describe, draw
    from flight_rl.analysis.style import render
    from flight_rl.control.spec import ControllerSpec
    from flight_rl.flight.scenario import load_scenario
    from flight_rl.outputs import new_folder, write_atomically
    from flight_rl.ros.roles import LOST_CONTROL_STATUS

    conditions, spec = load_scenario(scenario, aircraft), ControllerSpec.parse(controller)
    folder = new_folder(out, f"margins-{conditions.name}-{Path(spec.name).name}")
    try:
        with redirect_stdout(sys.stderr):  # What a user's controller prints must stay out of the result.
            found = find_margins(conditions, spec, conditions.aircraft, progress=True)
        text = json.dumps(found.as_dict(), indent=2)
        write_atomically(folder / "margins.json", f"{text}\n".encode())
    finally:
        if out is None:
            with suppress(OSError):
                folder.rmdir()  # which only goes if nothing was found
    print(text if as_json else f"{describe(found)}\n\n{textwrap.fill(found.criterion, _WIDTH)}", flush=True)
    write_atomically(folder / "margins.png", render(draw(found)))
    print(f"Saved in {folder}", file=sys.stderr)
    if not all(surface.stable for surface in found.surfaces.values()):
        raise typer.Exit(LOST_CONTROL_STATUS)
