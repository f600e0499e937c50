"""Finds a sensor that lies smoothly, by a vote: two independent relations must agree against it.

    angle             attitude, and the force (roll) or the triangle (pitch, heading)
    gyro              attitude, while the angle's other relation holds
    alpha, beta, V    force and triangle
    altitude          triangle alone, beyond any wind

Each threshold grows with what unknown delays, noise, icing and a lost engine could explain.
"""

import math

import numpy as np

from flight_rl.control.estimation.redundancy import (
    BELOW,
    RIGHT,
    angle_rates,
    force_error,
    is_navigating,
    triangle_error,
)
from flight_rl.control.interface import AIRSPEED, ALPHA, ALTITUDE, BETA, DT, HEADING, PITCH, ROLL, Vector
from flight_rl.control.signals import DEG, Record
from flight_rl.kernels import kernel

NOBODY = -1

_SKEW = 0.5  # s, the most that two readings differ in age, their sampling included
_MEMORY = 20.0  # s, of the gyros' disagreement with the angles; times a gyro's bias, it must stay below:
_ATTITUDE_THRESHOLD = 5.0 * DEG
_ATTITUDE_LAG = 0.8  # s, twice, which is about the force's lag
_MISALIGNMENT = 0.5 * DEG  # of a healthy roll or pitch
_ALPHA_THRESHOLD = 2.0 * DEG
_LIFT_THRESHOLD = 0.15  # g
_LIFT_UNCERTAINTY = 0.35  # of the lift, which is more than icing takes
_SIDE_THRESHOLD = 0.06  # g, or 3.4 deg of bank
_TURN_SHARE = 0.3  # of the pitch and yaw rates, which misdirect the lift less than the roll rate does
_SLIP_UNCERTAINTY = 0.25  # of the side force that a sideslip may bring
_SIDE_UNCERTAINTY = 0.4  # of the missing lift, which may pass for side force
_LONE_ROLL_FACTOR = 1.75  # of the side threshold: beyond a lost engine, so the force alone blames the roll
_STALL_SHARE = 0.7  # of the stall's alpha, above which missing lift says nothing against the airspeed
_AGREEMENT = 0.5  # the least ratio of two estimates of one error
_IMPOSSIBLE_PATH, _IMPOSSIBLE_UPDRAFT = 0.25, 15.0  # rad and m/s; both at once are no lasting wind
_IMPOSSIBLE_WIND, _IMPOSSIBLE_GUST = 65.0, 50.0  # m/s, horizontal and vertical
_SUDDEN = 10.0  # s from half of that updraft to the whole; a pitch that no gyro contradicts drifts slower
_CLOSE_AGREEMENT = 0.75  # of two estimates, where no third relation decides
_PATIENCE, _WIND_PATIENCE = 0.5, 15.0  # s for which a vote must stand; the second if only the triangle votes
_START = 3.0  # s, in which no gust can have grown that large
_APPEAL = 5.0  # s, which outlast a roll's transient in the force
_QUIET = 0.4  # of a threshold, below which the wind is learned

_BODY, _EULER, _ALLOWANCE = range(3)

VOTE = np.dtype(
    [
        ("sums", "f8", (3, 3)),  # rad: angles less gyros in body axes and in Euler angles, and allowances
        ("filtered", "f8", (2, 3, 3)),
        ("swing", "f8", 2),  # g/s, how fast the lift turns, behind the stages of the same filter
        ("slip", "f8", 2),  # rad, the sideslip's size likewise
        ("load", "f8", 2),  # g, the lift's size likewise
        ("quiet", "?"),  # whether the force is well within its thresholds
        ("stray_height", "f8"),  # m, by which the altitude has left the air data's climb
        ("stray_time", "f8"),  # s for which it has done so at half the impossible rate
        ("suspect", "i8"),
        ("error", "f8"),  # by how much the suspect reads too high
        ("windless", "?"),  # whether calm air explains that better than the mean wind does
        ("patience", "f8"),  # s
        ("standing", "f8"),  # s
        ("appeal", "f8"),  # s
    ]
)


@kernel
def forget(vote: Record) -> None:
    """Drop the evidence, which a change of the sensors in use has outdated."""
    for row in range(3):
        for axis in range(3):
            vote.sums[row, axis] = vote.filtered[0, row, axis] = vote.filtered[1, row, axis] = 0.0
    vote.standing = vote.appeal = 0.0


@kernel
def compare_attitude(vote: Record, relations: Record, gyros: Vector, leaking: bool) -> None:
    """Sum up how far the angles have turned beyond what the gyros say."""
    implied, sums, filtered = relations.implied, vote.sums, vote.filtered
    body = (implied[0] - gyros[0], implied[1] - gyros[1], implied[2] - gyros[2])
    euler = angle_rates(relations, body[0], body[1], body[2])
    rolling = max(abs(gyros[0]), abs(implied[0]))
    turning = math.sqrt(max(gyros[1] ** 2 + gyros[2] ** 2, implied[1] ** 2 + implied[2] ** 2))
    tilts = (
        triangle_error(relations, PITCH, 0.0),
        force_error(relations, ROLL),
        force_error(relations, ROLL),
    )
    kept, share = 1.0 - DT / _MEMORY if leaking else 1.0, DT / _ATTITUDE_LAG
    for axis in range(3):
        # A wrong tilt resolves a turn onto the wrong axes.
        allowed = abs(relations.measured[HEADING]) * (_MISALIGNMENT + abs(tilts[axis]))
        for row, rate in enumerate((body[axis], euler[axis], allowed)):
            value = sums[row, axis] = kept * sums[row, axis] + rate * DT
            if row == _ALLOWANCE:
                value += _SKEW * (turning if axis else rolling)
            filtered[0, row, axis] += share * (value - filtered[0, row, axis])
            filtered[1, row, axis] += share * (filtered[0, row, axis] - filtered[1, row, axis])
    swinging = (rolling + _TURN_SHARE * turning) * max(abs(relations.load), 1.0)
    slip = abs(relations.sines[BETA])
    for stages, size in ((vote.swing, swinging), (vote.slip, slip), (vote.load, abs(relations.load))):
        stages[0] += share * (size - stages[0])
        stages[1] += share * (stages[0] - stages[1])


@kernel
def angle_error(relations: Record, angle: int) -> float:
    """By how much an angle reads too high, by the relation that needs no gyro."""
    if not is_navigating(relations):
        return 0.0
    return force_error(relations, ROLL) if angle == ROLL else triangle_error(relations, angle, 1.0)


@kernel
def outvoted(vote: Record, relations: Record, values: Vector, force_noise: float, time: float) -> int:
    """The sensor that the others have voted against for long enough, or NOBODY. `force_noise` is in g."""
    last = vote.suspect
    vote.suspect, vote.windless, vote.patience, vote.quiet = NOBODY, False, _PATIENCE, True
    _vote_on_attitude(vote, relations)
    if is_navigating(relations):
        _vote_on_altitude(vote, relations, time)
        _vote_on_lift(vote, relations, values, force_noise)
        _vote_on_side_force(vote, relations, force_noise)
        _vote_on_wind(vote, relations, time)
    vote.standing = vote.standing + DT if vote.suspect == last else 0.0
    return int(vote.suspect) if vote.standing >= vote.patience else NOBODY


@kernel
def is_acquitted(vote: Record, relations: Record, angle: int, gap: float) -> bool:
    """Whether an outvoted angle has long been right after all: its estimate is wrong by the `gap` to it."""
    error = angle_error(relations, angle)
    is_right = abs(error) > _ATTITUDE_THRESHOLD and _agreement(-gap, error) > _AGREEMENT
    vote.appeal = vote.appeal + DT if is_right else 0.0
    return bool(vote.appeal > _APPEAL)


@kernel
def ends_a_lie(vote: Record, relations: Record, sensor: int, error: float) -> bool:
    """Whether the sensor has been reading `error` too high, unblamed, so that a jump by as much mends it."""
    if sensor > ALTITUDE or not is_navigating(relations):
        return False
    if sensor == ALTITUDE:
        mended = _agreement(vote.stray_height, error) > _CLOSE_AGREEMENT
        vote.stray_height *= not mended
        return mended
    if sensor == ROLL:
        return _agreement(force_error(relations, ROLL), error) > _AGREEMENT and abs(error) > _MISALIGNMENT
    if sensor < ROLL and _agreement(force_error(relations, sensor), error) < _AGREEMENT:
        return False
    return _triangle_agreement(relations, sensor, error)[0] > _CLOSE_AGREEMENT


@kernel
def _accuse(vote: Record, sensor: int, error: float, windless: bool) -> None:
    if vote.suspect == NOBODY:
        vote.suspect, vote.error, vote.windless = sensor, error, windless


@kernel
def _agreement(one: float, other: float) -> float:
    """1 for equal estimates, 0 if one is nothing, and negative for opposite signs."""
    return one * other / max(one * one, other * other, 1e-12)


@kernel
def _triangle_agreement(relations: Record, sensor: int, error: float) -> tuple[float, float, bool]:
    """The triangle's agreement with `error`, its own estimate, and whether that takes the air as calm.

    A sensor that has lied from the start has been taken for wind, so calm air is tried as well. The force
    lags, so in a fast drift the triangle may well be the larger.
    """
    windy, calm = triangle_error(relations, sensor, 1.0), triangle_error(relations, sensor, 0.0)
    is_calm = _agreement(calm, error) > _agreement(windy, error)
    found = calm if is_calm else windy
    agreement = _agreement(found, error)
    return math.sqrt(agreement) if agreement > 0.0 and abs(found) > abs(error) else agreement, found, is_calm


@kernel
def _vote_on_attitude(vote: Record, relations: Record) -> None:
    filtered = vote.filtered
    worst, worst_ratio = NOBODY, 1.0
    for axis in range(3):
        threshold = _ATTITUDE_THRESHOLD + filtered[1, _ALLOWANCE, axis]
        drift = filtered[1, _EULER, axis]
        # In a bank, a wrong q or r moves pitch and heading together.
        rival = abs(filtered[1, _EULER, 3 - axis]) - filtered[1, _ALLOWANCE, 3 - axis] if axis else 0.0
        stands_alone = abs(drift) > max(_AGREEMENT * threshold, rival / _AGREEMENT)
        if stands_alone and angle_error(relations, ROLL + axis) / drift > _AGREEMENT:
            if abs(drift) > threshold:
                _accuse(vote, ROLL + axis, vote.sums[_EULER, axis], False)
            return
        ratio = abs(filtered[1, _BODY, axis]) / threshold
        if ratio > worst_ratio:
            worst, worst_ratio = axis, ratio
    if worst != NOBODY:
        _accuse(vote, worst, 0.0, False)


@kernel
def _impossible_updraft(relations: Record) -> float:
    return float(max(_IMPOSSIBLE_PATH * relations.airspeed, _IMPOSSIBLE_UPDRAFT))


@kernel
def _vote_on_altitude(vote: Record, relations: Record, time: float) -> None:
    """A drifting altimeter looks like a vertical wind, so only one beyond all weather counts against it."""
    sink = relations.apparent_wind[2]
    vote.stray_height += (relations.first_sink - sink) * DT
    vote.stray_time = vote.stray_time + DT if abs(sink) > 0.5 * _impossible_updraft(relations) else 0.0
    is_sudden = vote.stray_time < min(_SUDDEN, time - _START)
    if is_sudden and abs(sink) > _IMPOSSIBLE_GUST:
        _accuse(vote, ALTITUDE, vote.stray_height, False)


@kernel
def _vote_on_lift(vote: Record, relations: Record, values: Vector, noise: float) -> None:
    missing = relations.force[1, BELOW]
    threshold = max(_ALPHA_THRESHOLD * relations.pressure / relations.alpha_per_load, _LIFT_THRESHOLD)
    threshold += _LIFT_UNCERTAINTY * vote.load[1] + noise
    vote.quiet &= abs(missing) < _QUIET * threshold
    if abs(missing) < threshold:
        return
    for_alpha, alpha, calm = _triangle_agreement(relations, ALPHA, force_error(relations, ALPHA))
    for_speed, speed, speed_calm = _triangle_agreement(relations, AIRSPEED, force_error(relations, AIRSPEED))
    if missing > 0.0 and values[ALPHA] > _STALL_SHARE * relations.stall_alpha:
        for_speed = 0.0
    if for_alpha > max(for_speed, _AGREEMENT):
        _accuse(vote, ALPHA, alpha, calm)
    elif for_speed > _AGREEMENT:
        _accuse(vote, AIRSPEED, speed, speed_calm)


@kernel
def _vote_on_side_force(vote: Record, relations: Record, noise: float) -> None:
    side = abs(relations.force[1, RIGHT])
    slip = (
        relations.pressure * (abs(relations.side_load_per_beta) + relations.side_load_spread) * vote.slip[1]
    )
    apparent = relations.apparent_wind
    # What looks like a crosswind may be a wrong heading.
    crab_squared = min((apparent[0] ** 2 + apparent[1] ** 2) / relations.airspeed**2, 1.0)
    misdirection = _MISALIGNMENT + 0.5 * crab_squared * abs(relations.sines[ROLL])
    threshold = _SIDE_THRESHOLD + misdirection * max(abs(relations.load), 1.0) + _SKEW * vote.swing[1]
    threshold += _SLIP_UNCERTAINTY * slip + _SIDE_UNCERTAINTY * abs(relations.force[1, BELOW]) + noise
    vote.quiet &= side < _QUIET * threshold
    if side < threshold:
        return
    roll = force_error(relations, ROLL)
    for_beta, beta, calm = _triangle_agreement(relations, BETA, force_error(relations, BETA))
    for_roll = _agreement(vote.filtered[1, _EULER, 0], roll)
    if for_beta > max(for_roll, _AGREEMENT):
        _accuse(vote, BETA, beta, calm)
    elif for_roll > _AGREEMENT or side > _LONE_ROLL_FACTOR * threshold + _SLIP_UNCERTAINTY * slip:
        _accuse(vote, ROLL, roll, False)


@kernel
def _vote_on_wind(vote: Record, relations: Record, time: float) -> None:
    """A pitch or heading that is wrong from the start, or drifts as slowly as a gyro, looks like wind."""
    if vote.suspect != NOBODY or not vote.quiet or relations.unstalled < _START:
        return
    apparent, ground = relations.apparent_wind, relations.ground_velocity
    is_crabbing = apparent[0] ** 2 + apparent[1] ** 2 > _IMPOSSIBLE_WIND**2
    if abs(apparent[2]) > _impossible_updraft(relations):
        if vote.stray_time < min(vote.standing + _SUDDEN, time - _START):
            _accuse(vote, ALTITUDE, vote.stray_height, False)
        else:
            _accuse(vote, PITCH, triangle_error(relations, PITCH, 0.0), True)
    elif is_crabbing and _agreement(math.hypot(ground[0], ground[1]), relations.airspeed) > _CLOSE_AGREEMENT:
        _accuse(vote, HEADING, triangle_error(relations, HEADING, 0.0), True)
    if time > _START:
        vote.patience = _WIND_PATIENCE
