"""The sensor cross-check: the twelve readings in, and the same out with a lying sensor replaced.

Every reading has an estimate, which the other readings carry forward from its latest change. A jump is
measured and subtracted. A sensor that is missing, has stopped or is outvoted gives way to its estimate.
"""

import math

import numpy as np

from flight_rl.airframe import Airframe
from flight_rl.control.estimation.isolation import (
    NOBODY,
    VOTE,
    angle_error,
    compare_attitude,
    forget,
    outvoted,
)
from flight_rl.control.estimation.redundancy import (
    RELATIONS,
    body_rates,
    is_navigating,
    orient,
    relate,
    start_relations,
    triangle_error,
)
from flight_rl.control.estimation.sensor_signal import (
    SIGNAL,
    UNITS,
    difference,
    follow,
    has_stopped,
    likely_jump,
    noise,
    restart,
    start_signals,
)
from flight_rl.control.interface import (
    AIRSPEED,
    ALPHA,
    ALTITUDE,
    BETA,
    DT,
    EAST,
    GRAVITY,
    HEADING,
    NORTH,
    PITCH,
    ROLL,
    STATES,
    Vector,
)
from flight_rl.control.signals import DEG, Record, clip
from flight_rl.kernels import kernel

_COUNT, _GYROS = len(STATES), 3
_TRUSTED, _MISSING, _STOPPED, _OUTVOTED = range(4)
_NEVER = math.inf

# In deg/s, m/s, deg and m, in the order of the readings:
_LARGEST_AT_START = UNITS * [60, 30, 30, _NEVER, 20, 20, 60, 30, _NEVER, _NEVER, _NEVER, _NEVER]
_ASSUMED_RESOLUTIONS = UNITS * [0.5, 0.5, 0.5, 1, 0.5, 0.1, 0.5, 0.5, 1, 1, 10, 10]  # until the first change
_STOP_TOLERANCES = UNITS * [2, 2, 2, _NEVER, 0.3, 0.1, 0.5, 0.5, 0.5, 3, _NEVER, _NEVER]
_AGREEMENTS = UNITS * [0.1, 0.1, 0.1, 3, 0.7, 0.7, 1, 1, 1, 5, 5, 5]  # within which a sensor is taken back
_STOP_RESOLUTIONS = np.array([1.5] * ALTITUDE + [10.0] * 3)  # An updraft can hide in a coarse altimeter.
_FEEDBACK = np.array(
    [0, 0, 0, 1.0, 3.0, 1.5, 0.1, 0.05, 0.02, 0, 0, 0]
)  # 1/s, from a residual to an estimate

_LARGEST_READING = 1e9
_LONGER_THAN_SKEW = 0.6  # s
_MISSING_HOLD = 1.0  # s for which a gap is remembered
_GYRO_BIAS = 0.15 * DEG  # rad/s, the most
_FINE_VANE = 1e-3 * DEG  # a resolution at which a working vane cannot rest in a manoeuvre
_FINE_ALTIMETER = 0.01  # m
_LONGER_THAN_DOWNDRAFT = 5.0  # s for which a climb through sinking air can hide in a coarse altimeter
_MODEL_ERRORS = 3.0 * DEG, 2.0 * DEG  # the most that the triangle moves alpha and beta from their models
_ROLL_DEAD_ZONE = 0.3 * DEG
_RATE_NOISE = 0.15 * DEG  # rad/s, that smoothing leaves in a rate from an angle
_LONGEST_SMOOTHING = 10.0  # steps
_FORCE_NOISE = 0.9  # g / (m sqrt(s)): five deviations of what the force's filter makes of a position's noise
_FORCE_ROUNDING = 0.1  # g/m, what it makes of one tick of a rounded position
_WIND_MEMORY = 300.0  # s
_FIRST_WIND = 5.0  # s for which the wind is learned whatever the force says
_GAP_LAGS = 0.3, 20.0  # s
_RETURN = 0.3  # of a sensor's error, below which it has come back
_RETURN_TIME = 1.0  # s
_RETRIAL = 6.0 * DEG, 10.0  # an outvoted angle's estimate that is so wrong, so many s on, blames the gyro

_SENSOR = np.dtype(
    [
        ("state", "i8"),
        ("estimate", "f8"),
        ("offset", "f8"),  # the sum of its jumps
        ("since", "f8"),  # s in this state, or since the latest gap
        ("evidence", "f8"),  # s for which the state has been contradicted
        ("gaps", "f8", 2),  # reading less estimate while outvoted, behind a short and a long lag
        ("smooth", "f8"),  # the output, moving evenly from sample to sample
        ("pace", "f8"),  # of that, a step
    ]
)

CROSS_CHECK = np.dtype(
    [
        ("blamed", "u1", _COUNT),
        (
            "replaced",
            "u1",
            _COUNT,
        ),  # whether the value has long been an estimate, which is as late as the gyros
        ("values", "f8", _COUNT),
        ("gyros", "f8", _GYROS),  # those that the vote is on
        ("time", "f8"),
        ("wind_sums", "f8", (3, 3)),  # for each axis: the pending sum, its time, and the time in the mean
        ("sensors", _SENSOR, _COUNT),
        ("signals", SIGNAL, _COUNT),
        ("relations", RELATIONS),
        ("vote", VOTE),
    ],
    align=True,
)


def new_cross_check(airframe: Airframe) -> Record:
    """One `CROSS_CHECK` in an array. A sensor that is missing from the start is taken to read trimmed cruise."""
    checks = np.zeros(1, CROSS_CHECK)
    start_signals(checks["signals"])
    start_relations(checks["relations"], airframe)
    start = airframe.airspeed, airframe.trim_alpha, airframe.trim_alpha, airframe.altitude
    checks["sensors"]["estimate"][0, [AIRSPEED, ALPHA, PITCH, ALTITUDE]] = start
    return checks


def expect_altitude(checks: Record, altitude: float) -> None:
    """Before the first step: a better guess than the cruise's, in case the altimeter is missing."""
    checks["sensors"]["estimate"][:, ALTITUDE] = altitude


@kernel
def cross_check(check: Record, reading: Vector) -> None:
    """One step of a `CROSS_CHECK`. Its `values` are finite, and a healthy sensor's is its reading, bit for bit."""
    relations, values = check.relations, check.values
    for i in range(_GYROS, _COUNT):
        check.sensors[i].estimate += (relations.implied[i] - _correction(check, i)) * DT
        _screen(check, i, reading[i])
    for i in range(ROLL, _COUNT):
        relations.measured[i] = _motion(check, i)
    orient(relations, values)
    for i, rate in enumerate(body_rates(relations)):
        relations.implied[i] = check.sensors[i].estimate = rate
        _screen(check, i, reading[i])
        check.gyros[i] = check.signals[i].value if check.sensors[i].state == _OUTVOTED else values[i]
    north, east = check.signals[NORTH], check.signals[EAST]
    moving = check.time > _LONGER_THAN_SKEW and min(north.unchanged, east.unchanged) * DT < _LONGER_THAN_SKEW
    moving = moving and check.sensors[NORTH].state == _TRUSTED and check.sensors[EAST].state == _TRUSTED
    relations.fixed_steps = relations.fixed_steps + 1 if moving else 0
    relate(relations, values)
    _hold_vote(check)
    check.time += DT


@kernel
def _screen(check: Record, i: int, value: float) -> None:
    """Decide whether to believe one reading, and set its value and its blame."""
    sensor, signal = check.sensors[i], check.signals[i]
    sensor.since += DT
    if not abs(value) < _LARGEST_READING:
        if sensor.state == _TRUSTED:
            sensor.state = _MISSING
        if sensor.state == _MISSING:
            sensor.since = 0.0
        signal.continuous = False
        signal.age += 1
        check.replaced[i] = signal.age * DT > _LONGER_THAN_SKEW
        check.values[i], check.blamed[i] = sensor.estimate, True
        return
    if check.time == 0.0 or (sensor.state == _MISSING and sensor.since == DT) or math.isnan(signal.value):
        restart(signal, value)
        _rebase(check, i, value - sensor.offset)
        if check.time == 0.0 and abs(value) > _LARGEST_AT_START[i]:
            _outvote(check, i, value - sensor.estimate)
    elif sensor.state == _STOPPED and value != signal.value:
        restart(signal, value)
        _enter(check, i, _TRUSTED, value)
    else:
        follow(signal, value)

    if sensor.state == _MISSING and sensor.since > _MISSING_HOLD:
        sensor.state = _TRUSTED
    if sensor.state == _OUTVOTED:
        _await_return(check, i, value)
    elif sensor.state != _STOPPED and signal.unchanged and (has_stopped(signal) or _left_behind(check, i)):
        _enter(check, i, _STOPPED, sensor.estimate)
    check.replaced[i] = sensor.state >= _STOPPED
    if check.replaced[i]:
        check.values[i], check.blamed[i] = sensor.estimate, True
        return

    if i < _GYROS:
        _screen_gyro_jump(check, i, value)
        return
    if signal.jumped:
        left = sensor.offset + signal.jumped
        sensor.offset = 0.0 if abs(left) < _RETURN * abs(signal.jumped) else left
    check.values[i] = value - (sensor.offset + likely_jump(signal))
    check.blamed[i] = sensor.state != _TRUSTED or sensor.offset != 0.0
    if signal.unchanged == 0:
        sensor.estimate, sensor.evidence = check.values[i], 0.0
    elif ROLL <= i <= HEADING:
        sensor.estimate -= clip(sensor.estimate - check.values[i], _GYRO_BIAS * DT)


@kernel
def _screen_gyro_jump(check: Record, i: int, value: float) -> None:
    """A kick of a surface looks like a jump, so the angles decide. Small jumps are left to the vote."""
    sensor, signal = check.sensors[i], check.signals[i]
    if signal.candidate_age == 0 and abs(signal.candidate) > signal.certain_jump * signal.period:
        sensor.offset, sensor.since = signal.candidate, 0.0
    if sensor.offset and not 0.5 < (value - sensor.estimate) / sensor.offset < 2.0:
        sensor.offset = 0.0
    if signal.unchanged == 0:
        sensor.evidence = 0.0
    check.values[i], check.blamed[i] = sensor.estimate if sensor.offset else value, sensor.state != _TRUSTED
    if sensor.offset and sensor.since > _LONGER_THAN_SKEW:
        _outvote(check, i, sensor.offset)


@kernel
def _left_behind(check: Record, i: int) -> bool:
    """Whether a reading has rested while the others have long shown it moving."""
    sensor, signal = check.sensors[i], check.signals[i]
    resolution = signal.resolution if signal.changes else _ASSUMED_RESOLUTIONS[i]
    tolerance = _STOP_TOLERANCES[i] + _STOP_RESOLUTIONS[i] * resolution
    gap = signal.value - sensor.offset - sensor.estimate
    contradicted = abs(gap) > tolerance
    if contradicted and i in (ALPHA, BETA):
        witness = signal if signal.changes else check.signals[ALPHA + BETA - i]
        contradicted = is_navigating(check.relations) and witness.resolution < _FINE_VANE
        contradicted = (
            contradicted and math.copysign(1.0, gap) * triangle_error(check.relations, i, 1.0) > tolerance
        )
    sensor.evidence = sensor.evidence + DT if contradicted else 0.0
    is_coarse = i == ALTITUDE and resolution > _FINE_ALTIMETER
    return bool(sensor.evidence > (_LONGER_THAN_DOWNDRAFT if is_coarse else _LONGER_THAN_SKEW))


@kernel
def _await_return(check: Record, i: int, value: float) -> None:
    sensor = check.sensors[i]
    gap = difference(check.signals[i], value, sensor.estimate)
    for stage, lag in enumerate(_GAP_LAGS):
        sensor.gaps[stage] += DT / lag * (gap - sensor.gaps[stage])
    agrees = abs(sensor.gaps[0]) < max(_AGREEMENTS[i], _RETURN * abs(sensor.gaps[1]))
    sensor.evidence = sensor.evidence + DT if agrees else 0.0
    if sensor.evidence > _RETURN_TIME:
        restart(check.signals[i], value)
        _enter(check, i, _TRUSTED, value)


@kernel
def _enter(check: Record, i: int, state: int, value: float) -> None:
    """Change a sensor's state, and go on from `value`."""
    sensor = check.sensors[i]
    sensor.state, sensor.estimate = state, value
    sensor.offset = sensor.since = sensor.evidence = 0.0
    _rebase(check, i, value)
    forget(check.vote)


@kernel
def _outvote(check: Record, i: int, error: float) -> None:
    sensor = check.sensors[i]
    _enter(check, i, _OUTVOTED, check.signals[i].value - sensor.offset - error)
    sensor.gaps[0] = sensor.gaps[1] = error


@kernel
def _rebase(check: Record, i: int, value: float) -> None:
    """Keep a step of the output, which is no motion, out of the rates."""
    sensor = check.sensors[i]
    if (
        check.time == 0.0
        or abs(value - sensor.estimate) > check.signals[i].smallest_jump
        or sensor.since == 0.0
    ):
        sensor.smooth += value - check.values[i]
        check.values[i] = value


@kernel
def _motion(check: Record, i: int) -> float:
    """An output's rate. Each change is spread over a sample's period, so the rate's sum is the output's change."""
    sensor, signal = check.sensors[i], check.signals[i]
    backlog = difference(signal, check.values[i], sensor.smooth)
    if sensor.state != _TRUSTED:
        sensor.pace = abs(backlog)
    elif signal.unchanged == 0 or sensor.pace == 0.0:
        smoothing = min(noise(signal) / (_RATE_NOISE * DT), _LONGEST_SMOOTHING) if i <= HEADING else 1.0
        sensor.pace = abs(backlog) / max(signal.period, smoothing)
    step = clip(backlog, sensor.pace)
    sensor.smooth = check.values[i] - (backlog - step)
    return step / DT


@kernel
def _correction(check: Record, i: int) -> float:
    """The rate at which the triangle or the force pulls back the estimate of a sensor that is not in use."""
    relations = check.relations
    if check.sensors[i].state == _TRUSTED or i > HEADING or not is_navigating(relations):
        return 0.0
    if i >= ROLL:
        error = angle_error(relations, i)
        error -= clip(error, _ROLL_DEAD_ZONE) if i == ROLL else 0.0
        return float(max(_FEEDBACK[i], 0.5 / (1.0 + check.time)) * error)  # An early estimate is a guess.
    rate: float = _FEEDBACK[i] * triangle_error(relations, i, 1.0)
    per_load = GRAVITY / relations.airspeed * relations.pressure
    if i == ALPHA:
        return clip(rate, _MODEL_ERRORS[0] * per_load / relations.alpha_per_load)
    return clip(rate, -_MODEL_ERRORS[1] * per_load * relations.side_load_per_beta) if i == BETA else rate


@kernel
def _hold_vote(check: Record) -> None:
    """Outvote a sensor, or move the blame between an angle and its gyro. The vote takes one liar at most."""
    relations, vote = check.relations, check.vote
    absent, force_noise = NOBODY, 0.0
    for i in range(_COUNT):
        signal = check.signals[i]
        if i < NORTH and check.sensors[i].state != _TRUSTED:
            absent = i
        if i >= ALTITUDE and signal.changes:
            spread = _FORCE_NOISE * noise(signal) * math.sqrt(signal.period * DT)
            force_noise = max(force_noise, spread + _FORCE_ROUNDING * signal.resolution)
    on_trial = absent != NOBODY and check.sensors[absent].state == _OUTVOTED
    compare_attitude(vote, relations, check.gyros, not on_trial)
    liar = outvoted(vote, relations, check.values, force_noise, check.time)
    if absent == NOBODY or absent < _GYROS:
        _learn_wind(check)

    if on_trial and ROLL <= absent <= HEADING:
        sensor = check.sensors[absent]
        wrong = -math.copysign(1.0, sensor.gaps[0]) * angle_error(relations, absent)
        is_retried = sensor.since > _RETRIAL[1] and wrong > _RETRIAL[0] + force_noise
        liar = absent - ROLL if is_retried else NOBODY
    elif absent != NOBODY and not (on_trial and absent < _GYROS and ROLL <= liar <= HEADING):
        liar = NOBODY
    if liar == NOBODY:
        return
    if absent != NOBODY:
        _enter(check, absent, _TRUSTED, check.signals[absent].value)
    _outvote(check, liar, check.gyros[liar] - relations.implied[liar] if liar < _GYROS else vote.error)
    relations.force[:] = 0.0
    if vote.windless:
        relations.wind[:] = 0.0
    elif liar in (ALPHA, PITCH):
        relations.wind[2] = 0.0


@kernel
def _learn_wind(check: Record) -> None:
    """The mean of the apparent wind. Its vertical part counts only once the altimeter has shown itself alive."""
    relations = check.relations
    if not is_navigating(relations) or not (check.vote.quiet or check.time < _FIRST_WIND):
        return
    for axis in range(3):
        sums = check.wind_sums[axis]
        sums[0] += (relations.apparent_wind[axis] - relations.wind[axis]) * DT
        sums[1] += DT
        if axis < 2 or check.signals[ALTITUDE].unchanged == 0:
            sums[2] = min(sums[2], _WIND_MEMORY) + sums[1]
            relations.wind[axis] += sums[0] / sums[2]
            sums[0] = sums[1] = 0.0
