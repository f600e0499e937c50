"""The effectiveness that the controller acts on. It moves only as far as two independent estimates agree.

One is the Kalman filter's, which is quick and precise but takes the servo and the delay for known. The other is
the range that all plausible hardware allows. An oscillation behind a misjudged delay looks like a reversed
surface to the first, but not to the second.

A command that runs one way to its stop cannot tell a weak surface from a dead or a reversed one. So when the
range shows that a surface has failed, and now and then at a stop, the belief waits for a test: the allocator
rocks the surface until both estimates agree on its sign, or on its having none.
"""

import math

import numpy as np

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
"""A surface's standing: not under test, tested as a matter of routine at its stop, or tested for a fault."""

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
_PUSH_LAG = 2.0  # s, of that mean
_SHORTEST_TEST = 0.25  # s, besides the delay and the lag
_LONGEST_CHECK = 0.8  # s, likewise
_FIRST_CHECK, _CHECK_INTERVAL = 0.35, 5.0  # s at a stop
_LARGE_CHANGE = 2.0  # factor
_CONTRADICTION = 0.3  # s for which the hardware's range must exclude the filter's estimate to reopen it

_MOTION_LAG = 0.25  # s
_LEAST_EXCITATION = (
    0.4  # of the gyro's deviation, by which a surface's recent motion changes the rate in a step
)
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
    """Whether the surface has lately moved more than fed-back noise moves it. Only then is anything learned."""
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


@kernel(error_model="numpy")
def believe(
    belief: Record,
    tracker: Record,
    hardware: Record,
    command: float,
    power: float,
    is_at_stop: bool,
    is_stalled: bool,
) -> None:
    """Take a step's estimates into the belief, and begin or end a test."""
    estimate, deviation = effectiveness_of(tracker)
    weakest, strongest, confirmed = hardware["weakest"], hardware["strongest"], belief["confirmed"]
    margin = _FOLLOWING_RANGE * max(abs(estimate), WEAKEST)
    is_in_range = weakest - margin < estimate < strongest + margin
    is_sign_sure = weakest * strongest > 0.0 and weakest * estimate > _SURE * deviation * abs(weakest)
    is_clean = deviation < _CLEAN
    is_filter_sure = abs(estimate) > max(deviation * (1.0 if is_clean else _RULED_OUT), _SLIGHT)
    is_sign_kept = is_filter_sure and (is_in_range or is_clean) and estimate * confirmed > 0.0
    is_dead = (is_in_range and abs(estimate) + _SURE * deviation < DEAD) or max(-weakest, strongest) < DEAD

    is_fallen = max(weakest / confirmed, strongest / confirmed) < _FAILED

    belief["mean_command"] += DT / _PUSH_LAG * (command - belief["mean_command"])
    push = abs((command - belief["mean_command"]) * power * confirmed)
    if belief["effectiveness"] == 0.0:
        has_changed = weakest > DEAD or strongest < -DEAD or (is_sign_kept and estimate / confirmed > _FAILED)
    else:
        has_changed = is_fallen
        is_filter_low = estimate / confirmed + _RULED_OUT * deviation / abs(confirmed) < _FAILED
        has_changed |= is_filter_low and not is_sign_sure and push > _HARD_PUSH / 2
    belief["changed_for"] = belief["changed_for"] + DT if has_changed and not is_stalled else 0.0
    belief["proven"] = is_at_stop and is_sign_kept and (belief["proven"] or is_sign_sure)
    is_unproven = not is_stalled and (
        (is_at_stop and not belief["proven"]) or (push > _HARD_PUSH and not is_sign_sure)
    )
    is_unproven &= belief["effectiveness"] != 0.0

    if belief["standing"] != TRUSTED:
        belief["tested_for"] += DT
        seen_for = belief["tested_for"] - DT * hardware["delay"] - hardware["lag"]
        if is_filter_sure and estimate * confirmed < 0.0:
            belief["standing"] = DOUBTED
        is_shown = is_fallen and is_in_range and abs(estimate) > _SHOWN * deviation
        if (is_sign_sure or is_dead or is_shown) and seen_for > _SHORTEST_TEST:
            # The strongest that it may be, since a surface stronger than believed overshoots.
            far_end = min(max(strongest if estimate > 0.0 else -weakest, 0.0), abs(confirmed))
            size = max(far_end, abs(_median(weakest, estimate, strongest)))
            _settle(belief, 0.0 if is_dead else math.copysign(size, estimate), command)
        elif belief["standing"] == CHECKED and seen_for > _LONGEST_CHECK:
            belief["standing"] = DOUBTED if is_fallen or is_at_stop else TRUSTED
        belief["check_in"] = _CHECK_INTERVAL
    elif belief["changed_for"] > _CHANGE_PERSISTENCE:
        if is_sign_kept:
            _settle(belief, estimate + (not is_clean) * math.copysign(deviation, estimate), command)
        elif is_clean and abs(estimate) < _SLIGHT and belief["effectiveness"] != 0.0:
            _settle(belief, 0.0, command)
        elif is_filter_sure or belief["changed_for"] > _PATIENCE:
            _begin_test(belief, tracker, hardware, DOUBTED)
    elif is_unproven and belief["check_in"] <= 0.0:
        _begin_test(belief, tracker, hardware, CHECKED)
    else:
        belief["check_in"] = (
            belief["check_in"] - DT if is_unproven else max(belief["check_in"] - DT, _FIRST_CHECK)
        )
        if is_sign_sure and estimate * belief["effectiveness"] > 0.0:
            _follow(belief, estimate, deviation, hardware, is_in_range)

    margin += _RULED_OUT * deviation
    is_contradicted = not weakest - margin < estimate < strongest + margin
    belief["contradicted"] = belief["contradicted"] + DT if is_contradicted else 0.0
    if belief["contradicted"] > _CONTRADICTION:
        belief["contradicted"] = 0.0
        reopen(tracker)
    if not 1.0 / _LARGE_CHANGE < abs(belief["confirmed"]) / belief["settled"] < _LARGE_CHANGE:
        belief["settled"] = abs(belief["confirmed"])
        reopen_rate_limit(hardware)


@kernel(error_model="numpy")
def _follow(belief: Record, estimate: float, deviation: float, hardware: Record, is_in_range: bool) -> None:
    """Jump where both estimates rule the belief out, and otherwise follow the filter as fast as it is certain."""
    believed = belief["effectiveness"]
    by_filter = estimate + clip(believed - estimate, _RULED_OUT * deviation)
    believed = _median(believed, by_filter, _median(hardware["weakest"], believed, hardware["strongest"]))
    if is_in_range:
        share = _FOLLOWING / (1.0 + (deviation / (_CERTAIN * max(abs(estimate), WEAKEST))) ** 4)
        believed += share * (estimate - believed)
        belief["confirmed"] += share * (believed - belief["confirmed"])
    belief["effectiveness"] = believed


@kernel
def _settle(belief: Record, effectiveness: float, command: float) -> None:
    """A dead surface that answers again has most likely come back from a stop or a jam, as strong as it was."""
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
