"""From the deflections that a healthy aircraft would need to the commands that this one needs.

A deflection is divided by its surface's believed effectiveness, and kept to the travel and the servo's rate.
A surface with no effect is lost: its command returns to where the surface last answered and rocks gently there,
so that a jam which comes free neither throws the aircraft nor goes unnoticed.
"""

import math

import numpy as np

from flight_rl.control.aircraft_model import aircraft_model
from flight_rl.control.estimation.belief import WEAKEST
from flight_rl.control.estimation.estimator import Estimator
from flight_rl.control.interface import DT, Vector
from flight_rl.control.signals import Record, clip
from flight_rl.kernels import kernel

_STRONGEST = 4.0  # effectiveness
_LOST, _REGAINED = 0.035, 0.06  # effectiveness
_LOST_AFTER, _REGAINED_AFTER = 0.2, 0.15  # s
_FASTEST_FALL = (
    0.88  # factor a step; from 1 to -1 the belief passes values that it would be ruinous to divide by
)
_RATE_MARGIN = 1.05  # over the identified rate limit, which is thereby put to the test again
_AT_STOP = 0.999  # share of the travel
_EXHAUSTION_LAG = 0.1  # s
_REST_LAG = 1.0  # s
_REST_RATE = 0.2  # rad/s^3 of a healthy surface; a command that runs away leaves the rest position behind
_PROBE = 0.1  # rad/s^2 of a healthy surface
_PROBE_FREQUENCY = 8.0  # rad/s

_SURFACE = np.dtype(
    [
        ("belief", "f8"),  # the estimator's, as of the last step of learning
        ("divisor", "f8"),
        ("rate_margin", "f8"),
        ("lost", "?"),
        ("lost_for", "f8"),  # s
        ("disputed_for", "f8"),  # s for which the belief has spoken against `lost`
        ("rest", "f8"),  # rad, the command's recent mean while the surface answered
        ("unmet", "f8"),  # rad of the wanted deflection, in the latest step
        ("exhausted", "f8"),  # rises to 1 while the surface is lost or at its stop
        ("fastest_jerk", "f8"),  # rad/s^3 at the cruise condition
    ]
)


class Allocator:
    """`surfaces` has a record for each surface. Unless it `paces`, commands may outrun the servos."""

    def __init__(self, estimator: Estimator, paces: bool = True) -> None:
        self.surfaces = np.zeros(3, _SURFACE)
        self.surfaces["belief"] = self.surfaces["divisor"] = 1.0
        self.surfaces["rest"] = estimator.airframe.initial_command
        self.surfaces["rate_margin"] = _RATE_MARGIN if paces else math.inf
        self._records = (
            aircraft_model(estimator.airframe),
            self.surfaces,
            estimator.beliefs[0],
            estimator.hardware[0],
        )

    def allocate(self, wanted: Vector, last_command: Vector, pressure: float, learning: bool) -> None:
        """Turn deflections of healthy surfaces into commands, in place. Unless `learning`, the beliefs stay."""
        _allocate(*self._records, wanted, last_command, pressure, learning)


@kernel
def _follow_belief(surface: Record) -> None:
    belief, size = surface["belief"], abs(surface["belief"])
    is_disputed = size > _REGAINED if surface["lost"] else size < _LOST
    surface["disputed_for"] = surface["disputed_for"] + DT if is_disputed else 0.0
    if surface["disputed_for"] > (_REGAINED_AFTER if surface["lost"] else _LOST_AFTER):
        surface["lost"], surface["lost_for"], surface["disputed_for"] = not surface["lost"], 0.0, 0.0
        surface["divisor"] = math.copysign(1.0, surface["divisor"])
    if not surface["lost"]:
        sign = surface["divisor"] if size < WEAKEST / 2 else belief
        size = max(size, _FASTEST_FALL * abs(surface["divisor"]), WEAKEST)
        surface["divisor"] = math.copysign(min(size, _STRONGEST), sign)


@kernel(error_model="numpy")
def _allocate(
    models: Record,
    surfaces: Record,
    beliefs: Record,
    hardware: Record,
    wanted: Vector,
    last_command: Vector,
    pressure: float,
    learning: bool,
) -> None:
    model = models[0]
    for axis in range(3):
        surface, power = surfaces[axis], abs(model["control_power"][axis])
        low, high = model["command_low"][axis], model["command_high"][axis]
        if learning:
            surface["belief"] = beliefs[axis]["effectiveness"]
        _follow_belief(surface)
        if surface["lost"]:
            surface["lost_for"] += DT
            free = surface["rest"] + _PROBE / (pressure * power) * math.sin(
                _PROBE_FREQUENCY * surface["lost_for"]
            )
        else:
            free = wanted[axis] / surface["divisor"]
            if abs(surface["belief"]) > WEAKEST:
                surface["rest"] += DT * clip(
                    (last_command[axis] - surface["rest"]) / _REST_LAG, _REST_RATE / power
                )
        reachable, rate_limit = (
            min(max(free, low), high),
            surface["rate_margin"] * hardware[axis]["rate_limit"],
        )
        surface["unmet"] = wanted[axis] - reachable * surface["divisor"]
        wanted[axis] = last_command[axis] + clip(reachable - last_command[axis], rate_limit * DT)
        is_exhausted = surface["lost"] or not _AT_STOP * low < reachable < _AT_STOP * high
        surface["exhausted"] += DT / _EXHAUSTION_LAG * (is_exhausted - surface["exhausted"])
        surface["fastest_jerk"] = rate_limit * abs(surface["divisor"]) * power
