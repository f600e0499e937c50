"""The estimator: late, slow and noisy readings in, the state that the next command will meet out.

It is told nothing of the hardware. A step has four parts:

1. `cross_check` replaces a sensor that lies, and `sampling` sees which readings are new, and how noisy.
2. In `axes`, `hardware` identifies the servo and the delay, `effectiveness` tracks the rate and what the
   surface does to it, and `belief` settles on an effectiveness.
3. `alignment` brings the angles and the altitude into step with the gyros.
4. `predictor` carries that state over the delay.

It depends on the readings and the commands alone, so two loops in two processes get the same bits from
theirs.
"""

import math

import numpy as np
from numpy.typing import NDArray

from flight_rl.airframe import Airframe, default_airframe
from flight_rl.control.aircraft_model import AXIS_RATES, aircraft_model, climb_through_air, flow_rates, scales
from flight_rl.control.estimation import moments
from flight_rl.control.estimation.alignment import ALIGNMENT, Channel, align, start_alignment
from flight_rl.control.estimation.axes import OBSERVED, track_axes
from flight_rl.control.estimation.belief import BELIEF, WEAKEST
from flight_rl.control.estimation.cross_check import CROSS_CHECK, cross_check, new_cross_check
from flight_rl.control.estimation.effectiveness import RHO, SIZE, SLOPES, TRACKER, start_tracker
from flight_rl.control.estimation.estimates import (
    ALPHA_RATE,
    BETA_RATE,
    CLIMB_RATE,
    COLUMNS,
    JERK,
    LAG,
    LEAD,
    PRESSURE,
)
from flight_rl.control.estimation.hardware import HARDWARE, proven_rate, start_hardware
from flight_rl.control.estimation.predictor import PREDICTION, carry_forward
from flight_rl.control.estimation.sampling import SAMPLING, sample, start_sampling
from flight_rl.control.interface import ALPHA, ALTITUDE, BETA, DT, PITCH, ROLL, STATES, P, Q, R, Vector
from flight_rl.control.signals import Record, clip, euler_rates
from flight_rl.kernels import kernel

_ALIGNED = (ROLL, PITCH, ALPHA, BETA, ALTITUDE)
_CHANNELS = (
    Channel(offset_wander=2e-4, drift_wander=2e-5, drift=1e-3, lateness=0.05, largest_lateness=0.22),  # rad
    Channel(offset_wander=2e-4, drift_wander=2e-5, drift=1e-3, lateness=0.05, largest_lateness=0.22),
    Channel(offset_wander=2e-3, drift_wander=2e-3, drift=0.02, lateness=0.02, largest_lateness=0.22),
    Channel(offset_wander=1e-3, drift_wander=1e-3, drift=0.01, lateness=0.02, largest_lateness=0.22),
    Channel(offset_wander=0.003, drift_wander=0.008, drift=1.0, lateness=0.25, largest_lateness=0.6),  # m
)
_SAMPLED = (P, Q, R, *_ALIGNED)
_LEAST_DEVIATIONS = (2e-4, 2e-4, 2e-4, 1e-4, 1e-4, 1e-4, 1e-4, 0.02)  # rad/s, rad and m
_LONGEST_PERIODS = (5, 5, 5, 10, 10, 10, 10, 50)  # steps

_SERVO_SHARE_OF_DELAY = 0.35  # no reading tells a servo's delay from a sensor's, so their split is a guess
_JERK_LAG = 0.3  # s; gains follow the jerk, and must not jump
_LARGEST_ANGLE_CHANGE = 0.1  # rad a step

_AIRCRAFT = np.dtype(
    [
        ("hardware", HARDWARE, 3),
        ("trackers", TRACKER, 3),
        ("beliefs", BELIEF, 3),
        ("sensors", SAMPLING, len(_SAMPLED)),
        ("alignments", ALIGNMENT, len(_ALIGNED)),
        ("check", CROSS_CHECK),
        ("step", "i8"),
        ("state", "f8", COLUMNS),  # at the time of the gyros' readings
        ("accelerations", "f8", 3),  # rad/s^2, of each surface's body rate
        # These five have a row for each of the three filters in `axes`.
        ("changes", "f8", (3, COLUMNS)),  # in the latest step
        ("moves", "f8", (3, 3)),  # of the surfaces in the latest step, times their effectiveness
        ("washed_out", "f8", 3),  # the yaw rate that the yaw damper sees
        ("damper", "f8", 3),  # its latest move
        ("known", "f8", 3),  # one axis's change of acceleration that its surface does not cause
        ("pressure", "f8"),
        ("damping", "f8"),
        ("slownesses", "f8", 3),  # s^3/rad, one over each surface's jerk
        ("played", "f8", 3),  # rad, the commands behind the backlash
        ("spread", "f8", SIZE),
        ("prediction", PREDICTION),
    ],
    align=True,
)


class Estimator:
    """For `count` aircraft. `hardware`, `trackers` and `beliefs` have a row each, with a record a surface."""

    def __init__(
        self, count: int = 1, airframe: Airframe | None = None, identifies_hardware: bool = True
    ) -> None:
        self.airframe = airframe or default_airframe()
        self._model = aircraft_model(self.airframe)
        self._first = _before_flight(self.airframe, identifies_hardware)
        self.records = records = np.repeat(self._first, count)
        self.checks, self.hardware = records["check"], records["hardware"]
        self.trackers, self.beliefs = records["trackers"], records["beliefs"]
        self._everyone = np.ones(count, bool)
        self._estimates = np.zeros((count, COLUMNS))

    def reset(self, mask: NDArray[np.bool_] | slice = slice(None)) -> None:
        """Start a new flight for these aircraft."""
        self.records[mask] = self._first

    def update(
        self, readings: Vector, last_commands: Vector, mask: NDArray[np.bool_] | None = None
    ) -> Vector:
        """A row of `estimates` for each aircraft, in an array that the next call overwrites.

        `last_commands` are those of the step before. With a `mask`, only those aircraft take a step.
        """
        rows = self._everyone if mask is None else mask
        _update(self._model, self.records, readings, last_commands, rows, self._estimates)
        return self._estimates


def _before_flight(airframe: Airframe, identifies_hardware: bool) -> Record:
    """One aircraft's record, in an array, with healthy surfaces at their first position."""
    first = np.zeros(1, _AIRCRAFT)
    first["check"] = new_cross_check(airframe)
    hardware, trackers, beliefs = first["hardware"][0], first["trackers"][0], first["beliefs"][0]
    trackers["healthy"][:, RHO] = trackers["change_deviations"][:, RHO] = 1.0
    trackers["healthy"][:, SLOPES:], trackers["change_deviations"][:, SLOPES:] = moments.healthy_slopes(
        airframe
    )
    hardware["assumed_ideal"] = not identifies_hardware
    first["played"] = airframe.initial_command
    hardware["positions"] = np.array(airframe.initial_command)[:, None]
    beliefs["trail"] = beliefs["mean_command"] = airframe.initial_command
    beliefs["effectiveness"] = beliefs["confirmed"] = beliefs["settled"] = 1.0
    return first


@kernel
def _update(
    models: Record,
    fleet: Record,
    readings: Vector,
    commands: Vector,
    rows: NDArray[np.bool_],
    estimates: Vector,
) -> None:
    model = models[0]
    for row in range(len(rows)):
        if not rows[row]:
            continue
        aircraft, estimate = fleet[row], estimates[row]
        cross_check(aircraft["check"], readings[row])
        reading, sensors, hardware = aircraft["check"]["values"], aircraft["sensors"], aircraft["hardware"]
        aircraft["pressure"], aircraft["damping"] = scales(model, reading[:])
        if aircraft["step"] == 0:
            _start(model, aircraft)
        else:
            for i in range(len(_SAMPLED)):
                sample(sensors[i], reading[_SAMPLED[i]], _LEAST_DEVIATIONS[i], _LONGEST_PERIODS[i])
            track_axes(model, aircraft, commands[row])
        _align_angles(model, aircraft)

        for column in range(COLUMNS):
            estimate[column] = aircraft["state"][column]
        estimate[PRESSURE] = aircraft["pressure"]
        for axis in range(3):
            estimate[LEAD + axis] = _SERVO_SHARE_OF_DELAY * DT * hardware[axis]["delay"]
            estimate[LAG + axis] = hardware[axis]["lag"]
            estimate[JERK + axis] = _follow_jerk(model, aircraft, axis)
        carry_forward(model, aircraft, estimate)
        aircraft["step"] += 1


@kernel
def _follow_jerk(model: Record, aircraft: Record, axis: int) -> float:
    """What a surface's proven rate does to its axis, in rad/s^3."""
    hardware, belief, slownesses = (
        aircraft["hardware"][axis],
        aircraft["beliefs"][axis],
        aircraft["slownesses"],
    )
    rate = proven_rate(hardware, model["slowest_rate"])
    effectiveness = max(abs(belief["effectiveness"] or belief["confirmed"]), WEAKEST)
    slowness = 1.0 / (rate * effectiveness * abs(model["control_power"][axis]))
    slownesses[axis] += (DT / _JERK_LAG if aircraft["step"] else 1.0) * (slowness - slownesses[axis])
    return float(1.0 / slownesses[axis])


@kernel
def _start(model: Record, aircraft: Record) -> None:
    reading, sensors = aircraft["check"]["values"], aircraft["sensors"]
    for column in range(len(STATES)):
        aircraft["state"][column] = reading[column]
    for i in range(len(_SAMPLED)):
        start_sampling(sensors[i], reading[_SAMPLED[i]], _LEAST_DEVIATIONS[i], _LONGEST_PERIODS[i])
    for i in range(len(_ALIGNED)):
        start_alignment(aircraft["alignments"][i], sensors[3 + i], _CHANNELS[i])
    for axis in range(3):
        start_hardware(aircraft["hardware"][axis], reading[AXIS_RATES[axis]], model["slowest_rate"])
        start_tracker(aircraft["trackers"][axis], reading[AXIS_RATES[axis]])


@kernel
def _align_angles(model: Record, aircraft: Record) -> None:
    sensors, alignments, check = aircraft["sensors"], aircraft["alignments"], aircraft["check"]
    state, changes, step = aircraft["state"][:], aircraft["changes"][OBSERVED], aircraft["step"]
    for column in range(len(STATES)):
        if column not in _SAMPLED:
            state[column] = check["values"][column]
    pitch_rate, roll_rate = euler_rates(state)
    sine, cosine = math.sin(state[ROLL]), math.cos(state[ROLL])
    alpha_rate, beta_rate = flow_rates(model, state, aircraft["pressure"], aircraft["damping"], sine, cosine)
    for i, column in enumerate(_ALIGNED):
        rate = (
            climb_through_air(model, state)
            if column == ALTITUDE
            else (roll_rate, pitch_rate, alpha_rate, beta_rate)[i]
        )
        align(alignments[i], sensors[3 + i], _CHANNELS[i], rate, step, bool(check["replaced"][column]))
        changes[column] = clip(alignments[i]["value"] - state[column], _LARGEST_ANGLE_CHANGE)
        state[column] = alignments[i]["value"]
    state[ALPHA_RATE], state[BETA_RATE], state[CLIMB_RATE] = (
        alignments[2]["rate"],
        alignments[3]["rate"],
        alignments[4]["rate"],
    )
