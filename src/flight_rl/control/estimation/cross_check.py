"""The sensor cross-check: the twelve readings in, and the same out with a lying sensor replaced.

Every reading has an estimate, which the other readings carry forward from its latest change (`redundancy`).
A sensor's own history shows a jump or a stop (`sensor_signal`), a vote shows a drift (`isolation`), and
`screening` chooses between reading and estimate. It is told nothing of the hardware, and sees no command.
"""

import math

import numpy as np

from flight_rl.airframe import Airframe
from flight_rl.control.estimation.isolation import (
    NOBODY,
    VOTE,
    angle_error,
    compare_attitude,
    is_acquitted,
    outvoted,
)
from flight_rl.control.estimation.redundancy import (
    RELATIONS,
    body_rates,
    is_navigating,
    learn_wind,
    orient,
    relate,
    start_relations,
    triangle_error,
)
from flight_rl.control.estimation.screening import OUTVOTED, SENSOR, TRUSTED, enter, screen
from flight_rl.control.estimation.sensor_signal import LONGEST_DELAY, SIGNAL, difference, noise, start_signals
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
    R,
    Vector,
)
from flight_rl.control.signals import DEG, Record, clip
from flight_rl.kernels import kernel

_COUNT = len(STATES)

# 1/s, from a residual to the estimate, for the readings up to the heading.
_FEEDBACK = np.array([0.0, 0.0, 0.0, 1.0, 3.0, 1.5, 0.1, 0.05, 0.02])
_FIRST_FEEDBACK, _FIRST_FEEDBACK_LAG = 0.3, 12.0  # 1/s and s, for an angle whose estimate began as a guess
_ALPHA_MODEL_ERROR, _BETA_MODEL_ERROR = 3.0 * DEG, 2.0 * DEG  # the most that the triangle corrects
_ROLL_DEAD_ZONE = 0.3 * DEG
_SLOWEST_FIX = 25  # steps between two positions
_FASTEST_ROTATION, _SAME_RATE = 10.0, 1e-9  # rad/s
_RATE_NOISE = 0.15 * DEG  # rad/s, that smoothing leaves in a rate from an angle
_LONGEST_SMOOTHING = 10.0  # steps
_FORCE_NOISE = 0.9  # g / (m sqrt(s)): five deviations of what the force's filter makes of a position's noise
_FORCE_ROUNDING = 0.1  # g/m, what it makes of one tick of a rounded position
_UNSETTLED_STEPS = 200  # of a fix, at which the noise still counts twice

CROSS_CHECK = np.dtype(
    [
        ("values", "f8", _COUNT),  # finite; the reading itself, bit for bit, unless that is in doubt
        ("blamed", "u1", _COUNT),
        ("replaced", "u1", _COUNT),  # whether the value has long been the estimate, as late as the gyros
        ("gyros", "f8", 3),  # those that the vote is on
        ("time", "f8"),
        ("sensors", SENSOR, _COUNT),
        ("signals", SIGNAL, _COUNT),
        ("relations", RELATIONS),
        ("vote", VOTE),
    ]
)


def new_cross_check(airframe: Airframe) -> Record:
    """One `CROSS_CHECK` in an array. A sensor that is missing from the start reads as in cruise."""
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
    """One step of a `CROSS_CHECK`."""
    relations, values = check.relations, check.values
    for i in range(AIRSPEED, _COUNT):
        check.sensors[i].estimate += (relations.implied[i] - _correction(check, i)) * DT
        screen(check, i, reading[i])
    for i in range(ROLL, _COUNT):
        relations.measured[i] = _motion(check, i)
    orient(relations, values)
    for i, rate in enumerate(body_rates(relations)):
        if abs(rate - relations.implied[i]) > _SAME_RATE:  # Else it is held, as a gyro's reading is.
            relations.implied[i] = clip(rate, _FASTEST_ROTATION)
        check.sensors[i].estimate = relations.implied[i]
        screen(check, i, reading[i])
        check.gyros[i] = check.signals[i].value if check.sensors[i].state == OUTVOTED else values[i]
    relations.fixed_steps = relations.fixed_steps + 1 if _has_fix(check) else 0
    relate(relations, values)
    _hold_vote(check)
    check.time += DT


@kernel
def _has_fix(check: Record) -> bool:
    """Whether north and east are arriving, and often enough to be compared with the other readings."""
    north, east = check.signals[NORTH], check.signals[EAST]
    period = min(north.period, east.period)
    if check.replaced[NORTH] or check.replaced[EAST] or period > _SLOWEST_FIX:
        return False
    return bool(min(north.unchanged, east.unchanged) < LONGEST_DELAY < check.time / DT - period)


@kernel
def _motion(check: Record, i: int) -> float:
    """An output's rate. Each change is spread over a sample's period, and none is lost."""
    sensor, signal = check.sensors[i], check.signals[i]
    in_doubt = sensor.estimating and sensor.state == TRUSTED  # It may be wind, which must then be learned.
    target = signal.value - sensor.offset if in_doubt else check.values[i]
    backlog = difference(signal, target, sensor.smooth)
    if sensor.estimating and not in_doubt:
        sensor.pace = abs(backlog)
    elif signal.unchanged == 0 or sensor.pace == 0.0:
        smoothing = min(noise(signal) / (_RATE_NOISE * DT), _LONGEST_SMOOTHING) if i <= HEADING else 1.0
        sensor.pace = abs(backlog) / max(signal.period, smoothing)
    step = clip(backlog, sensor.pace)
    sensor.smooth = target - (backlog - step)
    return step / DT


@kernel
def _correction(check: Record, i: int) -> float:
    """The rate at which the triangle or the force pulls back the estimate of a sensor that is not in use."""
    relations, sensor = check.relations, check.sensors[i]
    if sensor.state == TRUSTED or i > HEADING or not is_navigating(relations):
        return 0.0
    if i >= ROLL:
        error = angle_error(relations, i)
        error -= clip(error, _ROLL_DEAD_ZONE) if i == ROLL else 0.0
        age = sensor.since * DT if sensor.state == OUTVOTED else check.time
        return float(max(_FEEDBACK[i], _FIRST_FEEDBACK * math.exp(-age / _FIRST_FEEDBACK_LAG)) * error)
    rate: float = _FEEDBACK[i] * triangle_error(relations, i, 1.0)
    per_load = GRAVITY / relations.airspeed * relations.pressure
    if i == ALPHA:
        return clip(rate, _ALPHA_MODEL_ERROR * per_load / relations.alpha_per_load)
    return clip(rate, _BETA_MODEL_ERROR * per_load * relations.beta_damping) if i == BETA else rate


@kernel
def _hold_vote(check: Record) -> None:
    """Outvote a sensor, or move the blame between an angle and its gyro. The vote takes one liar at most."""
    relations, vote = check.relations, check.vote
    absent, force_noise = NOBODY, 0.0
    for i in range(_COUNT):
        signal = check.signals[i]
        if i < NORTH and check.sensors[i].state != TRUSTED:
            absent = i
        if i >= ALTITUDE and signal.changes:
            spread = _FORCE_NOISE * noise(signal) * math.sqrt(signal.period * DT)
            force_noise = max(force_noise, spread + _FORCE_ROUNDING * signal.resolution)
    force_noise *= 1.0 + _UNSETTLED_STEPS / max(relations.fixed_steps, 1)
    is_outvoted = absent != NOBODY and check.sensors[absent].state == OUTVOTED
    compare_attitude(vote, relations, check.gyros, not is_outvoted)
    liar = outvoted(vote, relations, check.values, force_noise, check.time)
    if absent <= R:
        learn_wind(relations, vote.quiet, check.signals[ALTITUDE].unchanged == 0)

    if is_outvoted and ROLL <= absent <= HEADING:
        liar = absent - ROLL if is_acquitted(vote, relations, absent, check.sensors[absent].gap) else NOBODY
    elif absent != NOBODY and not (is_outvoted and absent <= R and ROLL <= liar <= HEADING):
        liar = NOBODY
    if liar == NOBODY:
        return
    if absent != NOBODY:
        enter(check, absent, TRUSTED, check.signals[absent].value)
    enter(check, liar, OUTVOTED, relations.implied[liar] if liar <= R else check.values[liar] - vote.error)
    for axis in range(3):  # The lie has gone into these.
        relations.force[0, axis] = relations.force[1, axis] = 0.0
        if vote.windless or (axis == 2 and liar in (ALPHA, PITCH, ALTITUDE)):
            relations.wind[axis] = 0.0
