"""The effectiveness that the controller acts on, from two independent estimates.

One is the Kalman filter's, which is quick and precise but takes the servo and the delay for known. The other
is the range that all plausible hardware allows. An oscillation behind a misjudged delay looks like a reversed
surface to the first, but not to the second, so the belief follows only where they agree.

Its sign changes only in a test, in which the allocator rocks the surface: a command that runs one way to its
stop cannot tell a weak surface from a dead or a reversed one. A test begins when the range shows a failure
that the filter cannot name, and when the surface is pushed hard without proof that it answers.
"""

import math
from typing import NamedTuple

import numpy as np

from flight_rl.control.aircraft_model import AT_STOP
from flight_rl.control.estimation.effectiveness import effectiveness_of, reopen
from flight_rl.control.estimation.hardware import reopen_rate_limit, shorten_window
from flight_rl.control.interface import DT
from flight_rl.control.signals import Record, clip
from flight_rl.kernels import kernel

WEAKEST = 0.07
"""The least effectiveness that a surface is still steered by."""

DEAD = 0.04
"""The effectiveness below which a surface is believed to have none."""

TRUSTED, CHECKED, DOUBTED = range(3)
"""A surface's standing: not under test, tested while it steers, or tested at rest for a fault."""

_RULED_OUT = 2.5  # deviations from the filter's estimate
_SURE = 2.0  # deviations of the filter's estimate from zero
_SHOWN = 4.0  # the same, where the range rules out the old belief but not the other sign
_CLEAN = 0.09  # a deviation so small that the filter may call a surface weak or dead without a test
_SLIGHT = 0.06  # the estimate that parts those two
_CERTAIN = 0.15  # the filter's deviation, as a share of its estimate
_FOLLOWING = 0.05  # share a step
_FOLLOWING_RANGE = 0.25  # share by which a certain estimate may lie outside the hardware's range
_FAILED = 0.55  # share of the last confirmed belief, to which the hardware's range must fall
_CHANGE_PERSISTENCE = 0.07  # s for which it must stay there
_PATIENCE = 0.15  # s for which the filter may stay undecided before a test
_HARD_PUSH = 1.2  # rad/s^2, from the command's mean
_FAR_PUSH = 0.3  # share of the travel, which is as hard on a weak surface
_OFF_STOP = 0.8  # share of the travel, within which a surface has left its stop
_PUSH_LAG = 2.0  # s, of that mean
_SHORTEST_TEST = 0.25  # s, besides the delay and the lag
_LONGEST_CHECK = 0.8  # s, likewise
_LONGEST_TEST = 1.5  # s, likewise, after which the range need no longer rule the old belief out
_FIRST_CHECK, _CHECK_INTERVAL = 0.35, 5.0  # s at a stop
_LARGE_CHANGE = 2.0  # factor
_CONTRADICTION = 0.3  # s for which the hardware's range must exclude the filter's estimate to reopen it

_MOTION_LAG = 0.25  # s
_LEAST_EXCITATION = 0.4  # gyro deviations, by which a surface's recent motion changes the rate in a step
_EXCITATION_MEMORY = 0.95  # share kept a step
_EXCITATION_HOLD = 40  # steps, which outlast the longest delay
_UNSEEN = 0.05  # effectiveness that a surface may have beyond the filter's range

BELIEF = np.dtype(
    [
        ("effectiveness", "f8"),
        ("standing", "i8"),
        ("tested_for", "f8"),  # s
        ("changed_for", "f8"),  # s
        ("mean_command", "f8"),  # rad
        ("at_stop", "?"),  # as it was before any test
        ("proven", "?"),  # whether both estimates agreed on the way to the stop that it is at
        ("check_in", "f8"),  # s at a stop
        ("confirmed", "f8"),  # the belief when both estimates last agreed that the surface works
        ("settled", "f8"),  # its size when the rate limit was last reopened
        ("contradicted", "f8"),  # s
        ("trail", "f8"),  # rad, the command's recent mean
        ("excitation", "f8"),
        ("excited_for", "i8"),  # steps to come
    ]
)


@kernel
def is_excited(belief: Record, tracker: Record, command: float, power: float, gyro_variance: float) -> bool:
    """Whether the surface has lately moved more than fed-back noise moves it. Only then is it learned."""
    estimate, deviation = effectiveness_of(tracker)
    belief["trail"] += DT / _MOTION_LAG * (command - belief["trail"])
    strongest = min(abs(estimate) + _SURE * deviation + _UNSEEN, 1.0)
    if belief["standing"] != TRUSTED or abs(belief["effectiveness"]) < WEAKEST:
        strongest = 1.0
    effect = DT * power * strongest * (command - belief["trail"])
    belief["excitation"] = max(effect**2, _EXCITATION_MEMORY * belief["excitation"])
    is_moving = belief["excitation"] > _LEAST_EXCITATION**2 * gyro_variance
    belief["excited_for"] = _EXCITATION_HOLD if is_moving else max(belief["excited_for"] - 1, 0)
    return bool(belief["excited_for"] > 0)


@kernel
def _median(first: float, second: float, third: float) -> float:
    return max(min(first, second), min(max(first, second), third))


class _Evidence(NamedTuple):
    """What the two estimates say in one step."""

    estimate: float  # the filter's
    deviation: float
    is_clean: bool  # the deviation is very small
    is_filter_sure: bool  # of its sign
    is_in_range: bool  # the estimate, roughly
    is_sign_sure: bool  # both are, of the same sign
    is_sign_kept: bool  # the filter is sure of the confirmed sign, and the range does not speak against it
    is_fallen: bool  # the whole range is far below the confirmed belief
    is_dead: bool


@kernel
def _evidence(tracker: Record, hardware: Record, confirmed: float) -> _Evidence:
    estimate, deviation = effectiveness_of(tracker)
    weakest, strongest = hardware["weakest"], hardware["strongest"]
    is_clean, is_in_range = deviation < _CLEAN, _is_in_range(hardware, estimate, 0.0)
    is_filter_sure = abs(estimate) > max(deviation * (1.0 if is_clean else _RULED_OUT), _SLIGHT)
    return _Evidence(
        estimate,
        deviation,
        is_clean,
        is_filter_sure,
        is_in_range,
        is_sign_sure=weakest * strongest > 0.0 and weakest * estimate > _SURE * deviation * abs(weakest),
        is_sign_kept=is_filter_sure and (is_in_range or is_clean) and estimate * confirmed > 0.0,
        is_fallen=max(weakest / confirmed, strongest / confirmed) < _FAILED,
        is_dead=(is_in_range and abs(estimate) + _SURE * deviation < DEAD) or max(-weakest, strongest) < DEAD,
    )


@kernel
def _is_in_range(hardware: Record, estimate: float, allowance: float) -> bool:
    margin = _FOLLOWING_RANGE * max(abs(estimate), WEAKEST) + allowance
    return bool(hardware["weakest"] - margin < estimate < hardware["strongest"] + margin)


@kernel
def believe(
    belief: Record,
    tracker: Record,
    hardware: Record,
    command: float,
    travel: tuple[float, float],
    power: float,
    is_stalled: bool,
) -> None:
    """Take a step's estimates into the belief, and begin or end a test."""
    seen = _evidence(tracker, hardware, belief["confirmed"])
    if belief["standing"] == TRUSTED:
        share = _OFF_STOP if belief["at_stop"] else AT_STOP
        belief["at_stop"] = not share * travel[0] < command < share * travel[1]
    belief["mean_command"] += DT / _PUSH_LAG * (command - belief["mean_command"])
    is_at_stop, move = belief["at_stop"], abs(command - belief["mean_command"])
    hardness = max(abs(power) / _HARD_PUSH, 1.0 / (_FAR_PUSH * (travel[1] - travel[0])))
    push = move * hardness * abs(belief["confirmed"])
    has_changed = not is_stalled and _has_changed(belief, hardware, seen, push)
    belief["changed_for"] = belief["changed_for"] + DT if has_changed else 0.0
    belief["proven"] = is_at_stop and seen.is_sign_kept and (belief["proven"] or seen.is_sign_sure)
    is_unproven = (is_at_stop and not belief["proven"]) or (push > 1.0 and not seen.is_sign_sure)
    needs_check = is_unproven and not is_stalled and belief["effectiveness"] != 0.0

    if belief["standing"] != TRUSTED:
        _continue_test(belief, hardware, seen, command, is_at_stop)
    elif belief["changed_for"] > _CHANGE_PERSISTENCE:
        if seen.is_sign_kept and (seen.is_fallen or belief["effectiveness"] == 0.0):
            _settle(
                belief,
                seen.estimate + (not seen.is_clean) * math.copysign(seen.deviation, seen.estimate),
                command,
            )
        elif seen.is_clean and abs(seen.estimate) < _SLIGHT and belief["effectiveness"] != 0.0:
            _settle(belief, 0.0, command)
        elif seen.is_filter_sure or belief["changed_for"] > _PATIENCE:
            _begin_test(belief, tracker, hardware, DOUBTED)
    elif needs_check and belief["check_in"] <= 0.0:
        _begin_test(belief, tracker, hardware, CHECKED)
    else:
        belief["check_in"] = max(belief["check_in"] - DT, -math.inf if needs_check else _FIRST_CHECK)
        if seen.is_sign_sure and seen.estimate * belief["effectiveness"] > 0.0:
            _follow(belief, hardware, seen)
    _reopen_if_outdated(belief, tracker, hardware, seen)


@kernel
def _has_changed(belief: Record, hardware: Record, seen: _Evidence, push: float) -> bool:
    """Whether a dead surface answers again, or a live one has failed. A hard `push` is 1."""
    confirmed = belief["confirmed"]
    if belief["effectiveness"] == 0.0:
        is_back = seen.is_sign_kept and seen.estimate / confirmed > _FAILED
        return bool(is_back or hardware["weakest"] > DEAD or hardware["strongest"] < -DEAD)
    is_filter_low = seen.estimate / confirmed + _RULED_OUT * seen.deviation / abs(confirmed) < _FAILED
    return bool(seen.is_fallen or (is_filter_low and not seen.is_sign_sure and push > 0.5))


@kernel
def _continue_test(
    belief: Record, hardware: Record, seen: _Evidence, command: float, is_at_stop: bool
) -> None:
    """A test settles on the strongest that the surface may be: one stronger than believed overshoots."""
    belief["tested_for"], belief["check_in"] = belief["tested_for"] + DT, _CHECK_INTERVAL
    seen_for = belief["tested_for"] - DT * hardware["delay"] - hardware["lag"]
    estimate, weakest, strongest = seen.estimate, hardware["weakest"], hardware["strongest"]
    if seen.is_filter_sure and estimate * belief["confirmed"] < 0.0:
        belief["standing"] = DOUBTED
    is_overdue = belief["standing"] == DOUBTED and seen_for > _LONGEST_TEST
    is_shown = (seen.is_fallen or is_overdue) and seen.is_in_range and abs(estimate) > _SHOWN * seen.deviation
    if (seen.is_sign_sure or seen.is_dead or is_shown) and seen_for > _SHORTEST_TEST:
        far_end = min(strongest if estimate > 0.0 else -weakest, abs(belief["confirmed"]))
        size = max(far_end, abs(_median(weakest, estimate, strongest)))
        _settle(belief, 0.0 if seen.is_dead else math.copysign(size, estimate), command)
    elif belief["standing"] == CHECKED and seen_for > _LONGEST_CHECK:
        belief["standing"] = DOUBTED if seen.is_fallen or is_at_stop else TRUSTED


@kernel
def _reopen_if_outdated(belief: Record, tracker: Record, hardware: Record, seen: _Evidence) -> None:
    """Reopen the filter when the range contradicts it, and the rate limit when the belief has moved far."""
    is_contradicted = not _is_in_range(hardware, seen.estimate, _RULED_OUT * seen.deviation)
    belief["contradicted"] = belief["contradicted"] + DT if is_contradicted else 0.0
    if belief["contradicted"] > _CONTRADICTION:
        belief["contradicted"] = 0.0
        reopen(tracker)
    if not 1.0 / _LARGE_CHANGE < abs(belief["confirmed"]) / belief["settled"] < _LARGE_CHANGE:
        belief["settled"] = abs(belief["confirmed"])
        reopen_rate_limit(hardware)


@kernel
def _follow(belief: Record, hardware: Record, seen: _Evidence) -> None:
    """Jump where both estimates rule the belief out, and else follow the filter as far as it is certain.

    A servo at its rate limit looks like a weak surface, and more gain would drive it further behind. So the
    belief does not fall while the command may be outrunning the servo.
    """
    believed, estimate, deviation = belief["effectiveness"], seen.estimate, seen.deviation
    if hardware["outrun_for"] > 0.0 and abs(estimate) < abs(believed):
        return
    by_filter = estimate + clip(believed - estimate, _RULED_OUT * deviation)
    believed = _median(believed, by_filter, _median(hardware["weakest"], believed, hardware["strongest"]))
    if seen.is_in_range:
        share = _FOLLOWING / (1.0 + (deviation / (_CERTAIN * max(abs(estimate), WEAKEST))) ** 4)
        believed += share * (estimate - believed)
        belief["confirmed"] += share * (believed - belief["confirmed"])
    belief["effectiveness"] = believed


@kernel
def _settle(belief: Record, effectiveness: float, command: float) -> None:
    """A dead surface that answers again has most likely left a stop or a jam, as strong as it was."""
    if belief["effectiveness"] == 0.0 and 0.0 < effectiveness / belief["confirmed"] < 1.0:
        effectiveness = belief["confirmed"]
    if abs(effectiveness) > DEAD:
        belief["effectiveness"] = belief["confirmed"] = effectiveness
    else:
        belief["effectiveness"] = 0.0
    belief["standing"], belief["changed_for"], belief["mean_command"] = TRUSTED, 0.0, command


@kernel
def _begin_test(belief: Record, tracker: Record, hardware: Record, standing: int) -> None:
    belief["standing"], belief["tested_for"] = standing, 0.0
    shorten_window(hardware)
    reopen_rate_limit(hardware)
    reopen(tracker)
