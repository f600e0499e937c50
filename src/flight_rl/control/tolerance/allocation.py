"""From the deflections that a healthy aircraft would need to the commands that this one needs.

A deflection is divided by its surface's believed effectiveness, and kept to the travel and the servo's rate.
A surface that the estimator wants tested is rocked by two sines instead, since one would not tell a reversal
from a delay. A dead surface is kept near its trim and rocked gently, so that a jam which comes free neither throws
the aircraft nor goes unnoticed.
"""

import math

import numpy as np

from flight_rl.control.aircraft_model import AT_STOP, ELEVATOR, aircraft_model, lift_slope
from flight_rl.control.estimation.belief import CHECKED, DOUBTED, TRUSTED, WEAKEST
from flight_rl.control.estimation.estimator import Estimator
from flight_rl.control.estimation.hardware import reachable_commands
from flight_rl.control.interface import ALPHA, DT, Q, Vector
from flight_rl.control.signals import Record, clip
from flight_rl.kernels import kernel

_STRONGEST = 4.0  # effectiveness
_LONGEST_DOUBT = 1.5  # s, after which a surface counts as dead
_LOST_AFTER = 0.6  # s for which it has been dead
_FASTEST_FALL = 0.85  # factor on the divisor, a step
_RATE_MARGIN = 1.05  # over the identified rate limit, which is thereby put to the test again
_TEST_RATE = 4.0  # in the airframe's servo rates; a jump that outran the servo would look like weakness
_EXHAUSTION_LAG = 0.1  # s
_REST_LAG = 1.0  # s
_REST_RATE = 0.2  # rad/s^3; a command that runs away leaves the rest position behind
_DEAD_ROOM = 0.3  # rad/s^2, by which a dead surface's command may leave its rest
_TEST_PROBE, _DEAD_PROBE = 0.5, 0.12  # rad/s^2 of a healthy surface
_PROBE_GROWTH = 1.0  # rad/s^3, while a test shows nothing
_LARGEST_PROBE = 0.15  # share of the travel
_PROBE_SINES = ((0.65, 7.0), (0.35, 17.0))  # share, and rad/s

_SURFACE = np.dtype(
    [
        ("belief", "f8"),  # the estimator's, as of the last step of learning
        ("divisor", "f8"),
        ("lost", "?"),
        ("unmet", "f8"),  # rad of the wanted deflection, in the latest step
        ("exhausted", "f8"),  # rises to 1 while the surface is rocked or at its stop
        ("fastest_jerk", "f8"),  # rad/s^3 at the cruise condition
        ("rate_margin", "f8"),
        ("rest", "f8"),  # rad, the recent mean of the deflection that was given
        ("given", "f8"),  # rad of the wanted deflection, in the latest step
        ("is_returning", "?"),  # to or from its rest
        ("dead_for", "f8"),  # s
        ("probed_for", "f8"),  # s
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
        """Turn deflections of healthy surfaces into commands, in place. Unless `learning`, beliefs stay."""
        _allocate(*self._records, wanted, last_command, pressure, learning)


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
        standing = beliefs[axis]["standing"] if learning else TRUSTED
        if learning:
            surface["belief"] = beliefs[axis]["effectiveness"]
        is_unresolved = standing == DOUBTED and beliefs[axis]["tested_for"] > _LONGEST_DOUBT
        is_dead = surface["belief"] == 0.0 or is_unresolved
        surface["dead_for"] = surface["dead_for"] + DT if is_dead else 0.0
        surface["lost"] = surface["dead_for"] > _LOST_AFTER

        if is_dead or standing != TRUSTED:
            if is_dead:
                trim = _trim(model, axis, pressure) * surface["divisor"]
                surface["rest"] += DT / _REST_LAG * (trim - surface["rest"])
            if standing != CHECKED:
                room = (standing == TRUSTED) * _DEAD_ROOM / (pressure * power) * abs(surface["divisor"])
                surface["given"] = surface["rest"] + clip(wanted[axis] - surface["rest"], room)
            probe = (
                _DEAD_PROBE
                if standing == TRUSTED
                else _TEST_PROBE + _PROBE_GROWTH * beliefs[axis]["tested_for"]
            )
            reachable = _rock(
                surface, min(probe / (pressure * power), _LARGEST_PROBE * (high - low)), low, high
            )
        else:
            size = max(abs(surface["belief"]), WEAKEST, _FASTEST_FALL * abs(surface["divisor"]))
            is_reversed = surface["belief"] * surface["divisor"] < 0.0
            surface["divisor"], surface["probed_for"] = (
                math.copysign(min(size, _STRONGEST), surface["belief"]),
                0.0,
            )
            deflection = surface["rest"] if is_reversed else wanted[axis]  # which wound up meanwhile
            reachable = min(max(deflection / surface["divisor"], low), high)
            nearest, furthest = reachable_commands(hardware[axis], surface["rate_margin"])
            surface["given"] = min(max(reachable, nearest), furthest) * surface["divisor"]
            surface["rest"] += DT * clip((surface["given"] - surface["rest"]) / _REST_LAG, _REST_RATE / power)

        surface["unmet"] = wanted[axis] - surface["given"]
        wanted[axis] = reachable if surface["probed_for"] > 0.0 else surface["given"] / surface["divisor"]
        surface["is_returning"] |= surface["probed_for"] > 0.0
        if surface["is_returning"]:
            move, reach = wanted[axis] - last_command[axis], DT * _TEST_RATE * model["servo_rates"][axis]
            wanted[axis], surface["is_returning"] = last_command[axis] + clip(move, reach), abs(move) > reach
        is_exhausted = surface["probed_for"] > 0.0 or not AT_STOP * low < reachable < AT_STOP * high
        surface["exhausted"] += DT / _EXHAUSTION_LAG * (is_exhausted - surface["exhausted"])
        surface["fastest_jerk"] = (
            surface["rate_margin"] * hardware[axis]["rate_limit"] * abs(surface["divisor"]) * power
        )


@kernel(error_model="numpy")
def _trim(model: Record, axis: int, pressure: float) -> float:
    """The healthy aircraft's deflection in level flight at this dynamic pressure."""
    alpha = (axis == ELEVATOR) * (1.0 - pressure) / lift_slope(model, pressure)
    trim: float = (
        model["trim_command"][axis] - alpha * model["state_matrix"][Q, ALPHA] / model["control_power"][axis]
    )
    return trim


@kernel(error_model="numpy")
def _rock(surface: Record, size: float, low: float, high: float) -> float:
    """The command for the given deflection, with the probe added."""
    surface["probed_for"] += DT
    wave = 0.0
    for share, frequency in _PROBE_SINES:
        wave += share * math.sin(frequency * surface["probed_for"])
    command: float = min(max(surface["given"] / surface["divisor"], low + size), high - size) + size * wave
    return command
