"""From the deflections that a healthy aircraft would need to the commands that this one needs.

A deflection is divided by its surface's believed effectiveness, and kept to the travel and the servo's rate.
A surface that the estimator wants tested is rocked by two sines, since one would not tell a reversal
from a delay. A dead surface is kept near its trim and rocked gently, so that a jam which comes free neither
throws the aircraft nor goes unnoticed.
"""

import math

import numpy as np

from flight_rl.control.aircraft_model import AT_STOP, ELEVATOR, aircraft_model, lift_slope
from flight_rl.control.estimation.belief import DOUBTED, TRUSTED, WEAKEST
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
_FASTEST_REST = 0.05  # share of the travel a second, likewise for a weak surface
_DEAD_ROOM = 0.05  # share of the travel at cruise, by which a dead surface's command may leave its rest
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
        ("exhausted", "f8"),  # rises to 1 while the surface rests or is at its stop
        ("stop", "f8"),  # the sign of the deflection that it cannot follow, or 0 for both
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
        self._model, self._estimated = aircraft_model(estimator.airframe), estimator.records

    def allocate(self, wanted: Vector, last_command: Vector, pressure: float, learning: bool) -> None:
        """Turn deflections of healthy surfaces into commands, in place. Unless `learning`, beliefs stay."""
        _allocate(self._model, self.surfaces, self._estimated, wanted, last_command, pressure, learning)


@kernel
def _allocate(
    models: Record,
    surfaces: Record,
    estimated: Record,
    wanted: Vector,
    last_command: Vector,
    pressure: float,
    learning: bool,
) -> None:
    model, beliefs, hardware = models[0], estimated[0]["beliefs"], estimated[0]["hardware"]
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

        is_resting = is_dead or standing == DOUBTED
        if is_resting:
            _rest(model, surface, axis, wanted[axis], pressure, is_dead, standing == TRUSTED)
        else:
            _divide(model, surface, hardware[axis], axis, wanted[axis])
        command = surface["given"] / surface["divisor"]
        is_exhausted = is_resting or not AT_STOP * low < command < AT_STOP * high
        if is_exhausted:
            surface["stop"] = 0.0 if is_resting else math.copysign(1.0, surface["given"])

        if is_dead or standing != TRUSTED:
            probe = (
                _DEAD_PROBE
                if standing == TRUSTED
                else _TEST_PROBE + _PROBE_GROWTH * beliefs[axis]["tested_for"]
            )
            size = min(probe / (pressure * power), _LARGEST_PROBE * (high - low))
            surface["probed_for"] += DT
            command = min(max(command, low + size), high - size) + size * _probe(surface["probed_for"])
        else:
            surface["probed_for"] = 0.0
        if is_resting or surface["is_returning"]:
            move, reach = command - last_command[axis], DT * _TEST_RATE * model["servo_rates"][axis]
            command, surface["is_returning"] = (
                last_command[axis] + clip(move, reach),
                is_resting or abs(move) > reach,
            )

        surface["unmet"], wanted[axis] = wanted[axis] - surface["given"], command
        surface["exhausted"] += DT / _EXHAUSTION_LAG * (is_exhausted - surface["exhausted"])
        surface["fastest_jerk"] = (
            surface["rate_margin"] * hardware[axis]["rate_limit"] * abs(surface["divisor"]) * power
        )


@kernel
def _divide(model: Record, surface: Record, hardware: Record, axis: int, wanted: float) -> None:
    """Give as much of the deflection as the travel and the servo allow."""
    if surface["belief"] * surface["divisor"] < 0.0:
        surface["is_returning"] = True
    if surface["is_returning"]:
        wanted = surface["rest"]  # or it would wind up while the surface works against it
    size = max(abs(surface["belief"]), WEAKEST, _FASTEST_FALL * abs(surface["divisor"]))
    surface["divisor"] = divisor = math.copysign(min(size, _STRONGEST), surface["belief"])
    lowest, highest = reachable_commands(hardware, surface["rate_margin"])
    command = min(max(wanted / divisor, lowest), highest)
    surface["given"] = divisor * min(max(command, model["command_low"][axis]), model["command_high"][axis])
    travel = model["command_high"][axis] - model["command_low"][axis]
    fastest = min(_REST_RATE / abs(model["control_power"][axis]), _FASTEST_REST * travel)
    surface["rest"] += DT * clip((surface["given"] - surface["rest"]) / _REST_LAG, fastest)


@kernel
def _rest(
    model: Record, surface: Record, axis: int, wanted: float, pressure: float, is_dead: bool, has_room: bool
) -> None:
    """Give the deflection of before the fault. A dead surface's drifts to the trim of level flight."""
    power = model["control_power"][axis]
    if is_dead:
        alpha = (axis == ELEVATOR) * (1.0 - pressure) / lift_slope(model, pressure)
        trim = model["trim_command"][axis] - alpha * model["state_matrix"][Q, ALPHA] / power
        surface["rest"] += DT / _REST_LAG * (trim * surface["divisor"] - surface["rest"])
    room = (
        has_room
        * _DEAD_ROOM
        * (model["command_high"][axis] - model["command_low"][axis])
        * abs(surface["divisor"])
        / pressure
    )
    surface["given"] = surface["rest"] + clip(wanted - surface["rest"], room)


@kernel
def _probe(time: float) -> float:
    wave = 0.0
    for share, frequency in _PROBE_SINES:
        wave += share * math.sin(frequency * time)
    return wave
