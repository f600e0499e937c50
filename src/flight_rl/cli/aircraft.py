"""`flight-rl aircraft`."""

import math
from typing import Annotated

import typer

from flight_rl.cli.output import users_code


def aircraft(
    name: Annotated[
        str,
        typer.Argument(metavar="AIRCRAFT", help="A built-in aircraft, an aircraft file, or FILE.py:Name."),
    ] = "citation",
    as_json: Annotated[bool, typer.Option("--json", help="Print the whole airframe, in SI units.")] = False,
) -> None:
    """Trim an aircraft at its cruise, and show what controllers are told of it."""
    from flight_rl.control.interface import SURFACES, P, Q, R
    from flight_rl.plants.aircraft import survey_airframe

    with users_code():
        airframe = survey_airframe(name)
    if as_json:
        print(airframe.model_dump_json(indent=1))
        return
    print(
        f"{airframe.name} at {airframe.altitude:g} m and {airframe.airspeed:g} m/s\n"
        f"alpha {math.degrees(airframe.trim_alpha):.1f} deg, "
        f"stall at {math.degrees(airframe.stall_alpha):.1f} deg; "
        f"throttle {airframe.trim_throttle:.2f}, engines {len(airframe.thrust_matrix)}\n\n"
        "surface       travel, deg   trim, deg   effect, 1/s^2"
    )
    for index, (surface, rate) in enumerate(zip(SURFACES, (Q, P, R), strict=True)):
        angles = (airframe.command_low, airframe.command_high, airframe.trim_command)
        low, high, trim = (round(math.degrees(values[index]), 1) + 0.0 for values in angles)
        print(f"{surface:<10}{low:7.1f} to {high:4.1f}{trim:12.1f}{airframe.input_matrix[rate][index]:16.2f}")
