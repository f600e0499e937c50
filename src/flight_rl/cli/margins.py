"""`flight-rl margins`."""

import json
import sys
import textwrap
from pathlib import Path
from typing import Annotated

import typer

from flight_rl.cli.fly import AircraftName, ControllerName
from flight_rl.cli.output import NewFolder, results_folder, users_code

_WIDTH = 100  # characters


def margins(
    scenario: Annotated[str, typer.Argument(help="A built-in name or a YAML file.")] = "nominal",
    controller: ControllerName = "hybrid",
    aircraft: AircraftName = None,
    out: NewFolder = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print only the margins, as JSON.")] = False,
) -> None:
    """Find each surface's gain and delay margins by flying, and write margins.json and margins.png."""
    from flight_rl.analysis.margins import find_margins
    from flight_rl.analysis.margins_report import describe, draw
    from flight_rl.analysis.style import render
    from flight_rl.control.spec import ControllerSpec
    from flight_rl.flight.scenario import load_scenario
    from flight_rl.outputs import write_atomically
    from flight_rl.ros.roles import LOST_CONTROL_STATUS

    with users_code():
        conditions, spec = load_scenario(scenario, aircraft), ControllerSpec.parse(controller)
        with results_folder(out, f"margins-{conditions.name}-{Path(spec.name).name}") as folder:
            found = find_margins(conditions, spec, conditions.aircraft, progress=True, parallel=True)
            text = json.dumps(found.as_dict(), indent=2)
            write_atomically(folder / "margins.json", f"{text}\n".encode())
            write_atomically(folder / "margins.png", render(draw(found)))
    print(text if as_json else f"{describe(found)}\n\n{textwrap.fill(found.criterion, _WIDTH)}")
    print(f"Saved in {folder}", file=sys.stderr)
    if not all(surface.stable for surface in found.surfaces.values()):
        raise typer.Exit(LOST_CONTROL_STATUS)
