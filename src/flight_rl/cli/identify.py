"""`flight-rl identify`."""

import os
import shlex
from pathlib import Path
from typing import Annotated

import typer

from flight_rl.cli.output import NewFolder, results_folder
from flight_rl.errors import FlightRlError
from flight_rl.paths import typed_path

WORST_USABLE_TIC = 0.3


def identify(
    records: Annotated[
        Path, typer.Argument(help="A folder of CSV files from export, or with a manifest.csv.")
    ],
    out: NewFolder = None,
    workers: Annotated[
        int | None, typer.Option(metavar="N", min=1, max=1024, help="Threads. [default: one a core]")
    ] = None,
) -> None:
    """Fit the simulator's coefficients to flight records, and score them on records left out."""
    import numpy as np

    from citation_sim.identification import figure, fit, scoring
    from citation_sim.identification.records import load_records
    from flight_rl.control.interface import AIRSPEED, ALTITUDE
    from flight_rl.jobs.progress import progress_bar
    from flight_rl.outputs import write_atomically

    training, held_out = fit.split(load_records(typed_path(records)))
    with results_folder(out, "identify") as folder, progress_bar("Fitting", fit.Schedule().total) as advance:
        result = fit.identify(training, held_out, workers=workers or os.cpu_count() or 1, advance=advance)
        write_atomically(folder / "coefficients.json", result.coefficients.to_json().encode())
        write_atomically(folder / "validation.png", figure.comparison_png(held_out, result.validated.model))
    print(scoring.summary({"left out": result.validation, "all, final fit": result.fit}))
    print(f"Wrote coefficients.json and validation.png to {folder}")
    if not (error := max(result.validation.mean, result.fit.mean)) < WORST_USABLE_TIC:
        raise FlightRlError(
            f"the fit does not follow the records (mean TIC {error:.2f}), so do not fly it. The model has "
            "the Citation's engines, yaw damper and auto-throttle, in calm air; give records of such an "
            "aircraft, or fly yours as a JSBSim model or as equations in Python"
        )
    altitude, airspeed = np.median([record.states[0, [ALTITUDE, AIRSPEED]] for record in training], axis=0)
    aircraft = f"coefficients: coefficients.json\naltitude_m: {altitude:g}\nairspeed_mps: {airspeed:g}\n"
    write_atomically(folder / "aircraft.yaml", aircraft.encode())
    print(f"Fly them with --aircraft {shlex.quote(str(folder / 'aircraft.yaml'))}")
