"""The effectiveness that the controller acts on. It moves only as far as two independent estimates agree.

One is the Kalman filter's, which is quick and precise but takes the servo and the delay for known. The other is
the range that all plausible hardware allows. An oscillation behind a misjudged delay looks like a reversed
surface to the first, but not to the second.
"""

import numpy as np

from flight_rl.control.estimation.effectiveness import effectiveness_of, reopen
from flight_rl.control.estimation.hardware import reopen_rate_limit
from flight_rl.control.interface import DT
from flight_rl.control.signals import Record, clip
from flight_rl.kernels import kernel

WEAKEST = 0.07
"""The least effectiveness that a surface is still steered by."""

_RULED_OUT = 2.5  # deviations from the filter's estimate
_CERTAIN = 0.15  # the filter's deviation, as a share of its estimate
_FOLLOWING = 0.05  # share a step
_FOLLOWING_RANGE = 0.25  # share by which a certain estimate may lie outside the hardware's range
_LARGE_CHANGE = 2.0  # factor
_CONTRADICTION = 0.3  # s for which the hardware's range must exclude the filter's estimate to reopen it

_MOTION_LAG = 0.25  # s
_LEAST_EXCITATION = (
    0.4  # change of the rate in a step that a surface's recent motion causes, in the gyro's deviations
)
_EXCITATION_MEMORY = 0.95  # share kept a step
_EXCITATION_HOLD = 40  # steps, which outlast the longest delay
_DOUBT = 0.05  # effectiveness that a surface may have beyond the filter's range

BELIEF = np.dtype(
    [
        ("effectiveness", "f8"),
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
    strongest = (
        1.0 if abs(belief["effectiveness"]) < WEAKEST else min(abs(estimate) + 2.0 * deviation + _DOUBT, 1.0)
    )
    effect = DT * power * strongest * (command - belief["trail"])
    belief["excitation"] = max(effect**2, _EXCITATION_MEMORY * belief["excitation"])
    is_moving = belief["excitation"] > _LEAST_EXCITATION**2 * gyro_variance
    belief["excited_for"] = _EXCITATION_HOLD if is_moving else max(belief["excited_for"] - 1, 0)
    return bool(belief["excited_for"] > 0)


@kernel
def _median(first: float, second: float, third: float) -> float:
    return max(min(first, second), min(max(first, second), third))


@kernel(error_model="numpy")
def believe(belief: Record, tracker: Record, hardware: Record) -> None:
    """Jump where both estimates rule the belief out, and otherwise follow the filter as fast as it is certain."""
    estimate, deviation = effectiveness_of(tracker)
    believed, weakest, strongest = belief["effectiveness"], hardware["weakest"], hardware["strongest"]
    by_filter = estimate + clip(believed - estimate, _RULED_OUT * deviation)
    believed = _median(believed, by_filter, _median(weakest, believed, strongest))

    margin = _FOLLOWING_RANGE * max(abs(estimate), WEAKEST)
    is_narrow = strongest - weakest < 4.0 * max(abs(estimate), WEAKEST) and weakest * strongest > 0.0
    if is_narrow and weakest - margin < estimate < strongest + margin:
        certainty = 1.0 / (1.0 + (deviation / (_CERTAIN * max(abs(estimate), WEAKEST))) ** 4)
        believed += _FOLLOWING * certainty * (estimate - believed)
    belief["effectiveness"] = believed

    margin += _RULED_OUT * deviation
    is_contradicted = not weakest - margin < estimate < strongest + margin
    belief["contradicted"] = belief["contradicted"] + DT if is_contradicted else 0.0
    if belief["contradicted"] > _CONTRADICTION:
        reopen(tracker)
    size = max(abs(believed), WEAKEST)
    if not 1.0 / _LARGE_CHANGE < size / belief["settled"] < _LARGE_CHANGE:
        belief["settled"] = size
        reopen_rate_limit(hardware)
