"""Whether to believe one reading, step by step. `check` is the cross-check's record and `i` the reading.

TRUSTED     its reading is passed on, less the sum of its jumps
MISSING     it has lately given no number; its estimate fills the gaps, or stands in for a gyro
STOPPED     its estimate is passed on, until the reading moves again
OUTVOTED    its estimate is passed on, until the reading agrees with that again
"""

import math

import numpy as np

from flight_rl.control.estimation.isolation import ends_a_lie, forget
from flight_rl.control.estimation.redundancy import is_navigating, triangle_error
from flight_rl.control.estimation.sensor_signal import (
    LONGEST_DELAY,
    UNITS,
    difference,
    follow,
    has_stopped,
    is_fine,
    likely_jump,
    restart,
)
from flight_rl.control.interface import ALPHA, ALTITUDE, BETA, DT, HEADING, ROLL, R
from flight_rl.control.signals import DEG, Record, clip
from flight_rl.kernels import kernel

TRUSTED, MISSING, STOPPED, OUTVOTED = range(4)

SENSOR = np.dtype(
    [
        ("state", "i8"),
        ("estimate", "f8"),
        ("offset", "f8"),  # the sum of its jumps
        ("estimating", "?"),  # whether the estimate is passed on in this step
        ("since", "i8"),  # steps in this state, or since the latest gap or a gyro's jump
        ("evidence", "i8"),  # steps for which the state has been contradicted
        ("gap", "f8"),  # reading less estimate while outvoted, filtered
        ("usual_gap", "f8"),  # the same behind a long lag
        ("smooth", "f8"),  # the output, moving evenly from sample to sample
        ("pace", "f8"),  # of that, a step
    ]
)

_NEVER = math.inf
# In the order of the readings, and in deg/s, m/s, deg and m:
_LARGEST_AT_START = UNITS * ([_NEVER] * 4 + [20, 20, 60, 30] + [_NEVER] * 4)
_ASSUMED_RESOLUTIONS = UNITS * [0.5, 0.5, 0.5, 1, 0.5, 0.1, 0.5, 0.5, 1, 3, 10, 10]  # until the first change
_STOP_TOLERANCES = UNITS * [2, 2, 2, _NEVER, 0.3, 0.1, 1, 1, 1, 3, _NEVER, _NEVER]
_AGREEMENTS = UNITS * [0.1, 0.1, 0.1, 3, 0.7, 0.7, 1, 1, 1, 5, 5, 5]  # within which a sensor is taken back

_LARGEST_READING = 1e9
_GAP_MEMORY = 100  # steps
_STOP_RESOLUTIONS = 1.5
_UPDRAFT_RESOLUTIONS, _UPDRAFT_STEPS = 10.0, 500  # for which a vertical wind can hide in a coarse altimeter
_GYRO_BIAS = 0.15 * DEG  # rad/s, the most
_GYRO_PERIOD = 4  # steps, beyond which a manoeuvre moves a gyro by a jump between two samples
_TILT_ERROR = 1.0 * DEG  # the most, which resolves a turn onto the wrong axes
_GAP_LAG, _USUAL_GAP_LAG = 0.3, 20.0  # s
_RETURN = 0.3  # of a sensor's error, below which it has come back
_RETURN_STEPS = 100


@kernel
def screen(check: Record, i: int, value: float) -> None:
    """Take this step's reading, and set its value and its blame."""
    sensor, signal = check.sensors[i], check.signals[i]
    sensor.since += 1
    sensor.estimating = not abs(value) < _LARGEST_READING
    if sensor.estimating:
        if sensor.state <= MISSING:
            sensor.state, sensor.since = MISSING, 0
        signal.age += 1
    else:
        _read(check, i, value)
        if sensor.state == OUTVOTED:
            _await_return(check, i, value)
        elif sensor.state != STOPPED and signal.unchanged:
            _review_rest(check, i)
        # A gyro's estimate is a little late, so the two in turn would make a ragged signal.
        if sensor.state >= STOPPED or (sensor.state == MISSING and i <= R):
            sensor.estimating = True
        elif i <= R:
            _review_gyro_jump(check, i, value)
        else:
            value = _without_jumps(check, i, value)
    check.values[i] = sensor.estimate if sensor.estimating else value
    check.blamed[i] = sensor.state != TRUSTED or (i > R and sensor.offset != 0.0)
    check.replaced[i] = sensor.state >= STOPPED or signal.age > LONGEST_DELAY


@kernel
def enter(check: Record, i: int, state: int, value: float) -> None:
    """Change a sensor's state, and go on from `value`."""
    sensor = check.sensors[i]
    sensor.state, sensor.estimate, sensor.offset = state, value, 0.0
    sensor.since = sensor.evidence = 0
    sensor.gap = sensor.usual_gap = check.signals[i].value - value
    _rebase(check, i, value)
    forget(check.vote)


@kernel
def _rebase(check: Record, i: int, value: float) -> None:
    """Keep a step of the output, which is no motion, out of the rates."""
    check.sensors[i].smooth = check.values[i] = value


@kernel
def _read(check: Record, i: int, value: float) -> None:
    sensor, signal = check.sensors[i], check.signals[i]
    if sensor.state == STOPPED and value != signal.value:
        restart(signal, value)
        enter(check, i, TRUSTED, value)
    elif math.isnan(signal.value) or (sensor.state == MISSING and sensor.since == 1):
        restart(signal, value)
        if check.time == 0.0 or check.replaced[i]:
            _rebase(check, i, value - sensor.offset)
        is_stalled = i == ALPHA and value > check.relations.stall_alpha
        if check.time == 0.0 and (abs(value) > _LARGEST_AT_START[i] or is_stalled):
            enter(check, i, OUTVOTED, sensor.estimate)
        if check.time == 0.0 and i <= R and abs(value) > signal.certain_jump:
            sensor.offset = value  # as a jump from rest, which the angles confirm or refute
    else:
        follow(signal, value)
    if sensor.state == MISSING and sensor.since > _GAP_MEMORY:
        sensor.state = TRUSTED


@kernel
def _without_jumps(check: Record, i: int, value: float) -> float:
    sensor, signal = check.sensors[i], check.signals[i]
    if signal.jumped:
        left = sensor.offset + signal.jumped
        is_back = abs(left) < _RETURN * abs(signal.jumped) or ends_a_lie(
            check.vote, check.relations, i, -left
        )
        sensor.offset = 0.0 if is_back else left
        if is_back:
            _rebase(check, i, value)
    value -= sensor.offset + likely_jump(signal)
    if signal.unchanged == 0:
        sensor.estimate, sensor.evidence = value, 0
    elif ROLL <= i <= HEADING:
        doubt = _GYRO_BIAS + _TILT_ERROR * abs(check.relations.measured[HEADING])
        sensor.estimate -= clip(sensor.estimate - value, doubt * DT)
    return float(value)


@kernel
def _review_gyro_jump(check: Record, i: int, value: float) -> None:
    """A kick of a surface looks like a jump, so the angles decide. Small jumps are left to the vote."""
    sensor, signal = check.sensors[i], check.signals[i]
    if signal.unchanged == 0:
        sensor.evidence = 0
    least = signal.certain_jump * max(signal.period / _GYRO_PERIOD, 1.0)
    if signal.candidate_age == 0 and abs(signal.candidate) > least:
        sensor.offset, sensor.since = signal.candidate, 0
    if sensor.offset and 0.5 < (value - sensor.estimate) / sensor.offset < 2.0:
        sensor.estimating = True
        if sensor.since > LONGEST_DELAY:
            enter(check, i, OUTVOTED, sensor.estimate)
    else:
        sensor.offset = 0.0


@kernel
def _review_rest(check: Record, i: int) -> None:
    """A reading that repeats itself has stopped if it did so abruptly, or if the others show it moving."""
    sensor, signal, relations = check.sensors[i], check.signals[i], check.relations
    resolution = signal.resolution if signal.changes else _ASSUMED_RESOLUTIONS[i]
    tolerance = _STOP_TOLERANCES[i] + _STOP_RESOLUTIONS * resolution
    gap = signal.value - sensor.offset - sensor.estimate
    contradicted, patience = abs(gap) > tolerance, LONGEST_DELAY + signal.period
    # It may only be late, but a loop on a dead gyro or altimeter runs away before that is known.
    sensor.estimating = contradicted and signal.unchanged > patience and (i <= R or i == ALTITUDE)
    if contradicted and i in (ALPHA, BETA):  # The estimate is a model's, and a coarse vane may truly rest.
        witness = signal if signal.changes else check.signals[ALPHA + BETA - i]
        contradicted = is_fine(witness) and is_navigating(relations)
        contradicted &= math.copysign(1.0, gap) * triangle_error(relations, i, 1.0) > tolerance
    elif i == ALTITUDE and not is_fine(signal):
        contradicted, patience = abs(gap) > tolerance + _UPDRAFT_RESOLUTIONS * resolution, _UPDRAFT_STEPS
    sensor.evidence = sensor.evidence + 1 if contradicted else 0
    if sensor.evidence > patience or has_stopped(signal):
        enter(check, i, STOPPED, sensor.estimate)


@kernel
def _await_return(check: Record, i: int, value: float) -> None:
    sensor = check.sensors[i]
    gap = difference(check.signals[i], value, sensor.estimate)
    sensor.gap += DT / _GAP_LAG * (gap - sensor.gap)
    sensor.usual_gap += DT / _USUAL_GAP_LAG * (gap - sensor.usual_gap)
    agrees = abs(sensor.gap) < max(_AGREEMENTS[i], _RETURN * abs(sensor.usual_gap))
    sensor.evidence = sensor.evidence + 1 if agrees else 0
    if sensor.evidence > _RETURN_STEPS:
        restart(check.signals[i], value)
        enter(check, i, TRUSTED, value)
