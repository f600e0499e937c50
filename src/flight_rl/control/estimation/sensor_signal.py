"""What one sensor's own history tells: its rate, resolution and noise, and whether it has jumped or stopped.

A sample is a step in which the reading changes, or one in which it should have changed by now. Its innovation
is the change less what the recent slope predicts. A jump is one large innovation between small ones, which
no motion of an aircraft or of the air produces.
"""

import math

import numpy as np

from flight_rl.control.signals import DEG, Record
from flight_rl.kernels import kernel

LONGEST_DELAY = 60  # steps, sampling included
_FIRST_PERIOD, _SLOWEST_PERIOD = 20, 100  # steps between two samples

SIGNAL = np.dtype(
    [
        ("smallest_jump", "f8"),  # at 100 Hz
        ("certain_jump", "f8"),  # for each step of the period; beyond it, a jump is not waited on
        ("fine", "f8"),  # a resolution that counts as none
        ("turn", "f8"),  # the change that is none, for an angle that may wrap; otherwise 0
        ("value", "f8"),  # the latest number read; NaN before the first
        ("changes", "i8"),  # how often it has changed
        ("unchanged", "i8"),  # steps since it did
        ("age", "i8"),  # steps since the latest sample
        ("samples", "i8"),
        ("continuous", "?"),  # whether a sample has come since the latest restart
        ("period", "i8"),  # steps
        ("resolution", "f8"),  # infinite until the reading has changed
        ("tick", "f8"),  # the smallest change since the reading first rested; infinite before that
        ("last_changes", "f8", 2),
        ("slope", "f8"),  # a step
        ("innovation", "f8"),
        ("peak", "f8"),  # the largest recent innovation, fading
        ("excursion", "f8"),  # the fading sum of the innovations
        ("scatter", "f8"),  # the mean absolute change of the innovation; 2.35 deviations of white noise
        ("candidate", "f8"),  # the size of a jump that is not yet confirmed, or 0
        ("candidate_age", "i8"),  # steps
        ("quiet", "i8"),  # samples since the candidate
        ("jumped", "f8"),  # the size of a jump confirmed in this step, or 0
    ]
)

# In the order of the readings, and in deg/s, m/s, deg and m:
UNITS = np.array([DEG, DEG, DEG, 1.0, DEG, DEG, DEG, DEG, DEG, 1.0, 1.0, 1.0])
_SMALLEST_JUMPS = UNITS * [15.0, 6.0, 6.0, 0.3, 0.1, 0.03, 0.1, 0.05, 0.1, 0.3, 5.0, 5.0]
_CERTAIN_JUMPS = UNITS * [15.0, 6.0, 6.0, 5.0, 3.0, 3.0, 1.0, 1.0, 1.0, 3.0, 20.0, 20.0]
_TURNS = np.array([0.0] * 8 + [math.tau] + [0.0] * 3)

_SLOPE_SHARE = 0.3  # of each sample
_SCATTER_SAMPLES = 100  # that the scatter is a mean of
_LEARNING_SAMPLES = 10  # before the scatter is trusted
_JUMP_SCATTERS = 5.4  # 6.5 deviations of the innovation in turbulence, and more for white noise
_JUMP_RESOLUTIONS = 8.0
_JUMP_GROWTH = 1.5  # the power of the period by which the smallest jump grows
_FADING = 0.8  # a sample
_ISOLATION = 0.3  # the innovations on either side of a jump are less than this share of it
_CONFIRMING_SAMPLES, _CONFIRMING_STEPS = 3, 20
_ROUNDING = 1e-14  # relative; less than this is the arithmetic's doing
_SINGLE_ROUNDING = 3e-7  # likewise, for a reading that went through single precision
_DIVISOR_ERROR = 1e-6  # relative, that Euclid's remainders gather
_STOP_EVIDENCE = 25.0  # -ln of the chance that a working sensor repeats itself so often
_STOP_SAMPLES = 3
_FINE = 1e-4  # of `UNITS`
_STILL = 1e-4  # of that; a settled simulation moves by less, in fits and starts


def start_signals(signals: Record) -> None:
    """Set up twelve zeroed signals for the twelve readings."""
    signals["smallest_jump"], signals["certain_jump"] = _SMALLEST_JUMPS, _CERTAIN_JUMPS
    signals["turn"], signals["period"] = _TURNS, _FIRST_PERIOD
    signals["value"], signals["fine"] = math.nan, _FINE * UNITS
    signals["resolution"] = signals["tick"] = math.inf


@kernel
def difference(signal: Record, value: float, other: float) -> float:
    """`value` less `other`, the short way round for an angle that wraps."""
    gap = value - other
    if signal.turn and abs(gap) > 0.5 * signal.turn:
        gap -= signal.turn * np.rint(gap / signal.turn)
    return gap


@kernel
def restart(signal: Record, value: float) -> None:
    """Take a reading that does not continue the last: the first, or one after a gap or a stop."""
    signal.value, signal.unchanged, signal.age, signal.candidate = value, 0, 0, 0.0
    signal.last_changes[0] = signal.last_changes[1] = 0.0
    signal.continuous = False


@kernel
def follow(signal: Record, value: float) -> None:
    """Take the reading of one step."""
    signal.age += 1
    signal.unchanged += 1
    signal.candidate_age += 1
    signal.jumped = 0.0
    change = difference(signal, value, signal.value)
    if change == 0.0 and signal.age < signal.period + 2:
        return
    span = signal.age if signal.age == signal.unchanged else max(signal.age, signal.period)
    innovation = change - signal.slope * span
    after_jump = signal.candidate != 0.0 and signal.quiet == 0
    if signal.candidate != 0.0:
        _review_candidate(signal, innovation)
    elif signal.continuous and _stands_out(signal, innovation, change):
        signal.candidate, signal.candidate_age, signal.quiet = innovation, 0, 0
    if signal.candidate == 0.0 or signal.quiet:
        _learn_motion(signal, innovation, span)
        if change != 0.0:
            _learn_hardware(signal, value, change, after_jump)
    if change != 0.0:
        signal.value, signal.unchanged = value, 0
    signal.age, signal.continuous = 0, True


@kernel
def likely_jump(signal: Record) -> float:
    """The size of an unconfirmed jump that is best taken out already, or 0."""
    size: float = signal.candidate
    if abs(size) > signal.certain_jump * signal.period:
        return size
    return size if signal.quiet and _is_resolved(signal) else 0.0


@kernel
def has_stopped(signal: Record) -> bool:
    """Whether a reading that changed by many resolutions a sample has repeated itself too often."""
    if signal.unchanged <= _STOP_SAMPLES * signal.period + 1:
        return False
    resolution = max(signal.resolution, _rounding(signal, signal.value), _STILL * signal.fine)
    liveliness = min(abs(signal.last_changes[0]), abs(signal.last_changes[1])) / (2.0 * resolution)
    if not is_fine(signal):  # A gust's last two changes are no measure of a rounded reading.
        liveliness = min(liveliness, signal.scatter / (2.0 * resolution))
    return bool(liveliness > 1.0 and signal.unchanged / signal.period * math.log(liveliness) > _STOP_EVIDENCE)


@kernel
def is_fine(signal: Record) -> bool:
    """Whether the reading has shown itself to be as good as unrounded."""
    return bool(signal.resolution < signal.fine)


@kernel
def noise(signal: Record) -> float:
    """The standard deviation of the reading's noise, rounding included."""
    return float(signal.scatter / 2.35 + (signal.resolution / math.sqrt(12.0) if signal.changes else 0.0))


@kernel
def _rounding(signal: Record, value: float) -> float:
    relative = _SINGLE_ROUNDING if np.float32(value) == value else _ROUNDING
    return float(relative * (abs(value) + signal.turn + signal.fine))


@kernel
def _is_resolved(signal: Record) -> bool:
    """Whether the candidate is too large to come from rounding, or from motion between two samples."""
    least = max(_JUMP_RESOLUTIONS * signal.resolution, signal.smallest_jump * signal.period**_JUMP_GROWTH)
    return bool(abs(signal.candidate) > least)


@kernel
def _stands_out(signal: Record, innovation: float, change: float) -> bool:
    size = abs(innovation)
    if size <= signal.smallest_jump or abs(change) < 0.5 * size:
        return False
    if -signal.excursion / innovation > _ISOLATION:  # It ends a short gust.
        return False
    if size > signal.certain_jump * signal.period + _JUMP_SCATTERS * signal.scatter:
        return True
    return bool(
        size > _JUMP_SCATTERS * signal.scatter * (1.0 + _LEARNING_SAMPLES / max(signal.samples, 1))
        and _ISOLATION * size > signal.peak - 0.5 * signal.scatter
        and (
            signal.samples >= _LEARNING_SAMPLES or (signal.changes == 0 and signal.unchanged > LONGEST_DELAY)
        )
    )


@kernel
def _review_candidate(signal: Record, innovation: float) -> None:
    size = abs(signal.candidate)
    undone = -(signal.excursion + innovation) / signal.candidate > 2.0 * _ISOLATION
    if undone or abs(innovation) > _ISOLATION * size + min(2.0 * signal.scatter, _ISOLATION * size):
        signal.excursion += signal.candidate
        signal.candidate, signal.peak = 0.0, size
        return
    signal.quiet += 1
    if signal.quiet >= _CONFIRMING_SAMPLES and signal.candidate_age >= _CONFIRMING_STEPS:
        if _is_resolved(signal) and size > _JUMP_SCATTERS * signal.scatter:
            signal.jumped = signal.candidate
        elif signal.changes == 0:  # It was the first tick of a rounded reading.
            signal.resolution, signal.changes = size, 1
        signal.candidate = 0.0


@kernel
def _learn_motion(signal: Record, innovation: float, span: int) -> None:
    signal.samples += 1
    size = abs(innovation - signal.innovation)
    signal.innovation, signal.peak = innovation, max(abs(innovation), _FADING * signal.peak)
    signal.excursion = _FADING * signal.excursion + innovation
    if signal.samples <= 2:
        signal.slope += innovation / span
        signal.peak = signal.excursion = 0.0
        return
    if signal.samples > _LEARNING_SAMPLES:  # One spike must not hide the jumps of the next second.
        size = min(size, 2.0 * _JUMP_SCATTERS * signal.scatter + signal.smallest_jump)
    signal.slope += _SLOPE_SHARE * innovation / span
    signal.scatter += (size - signal.scatter) / min(signal.samples - 2, _SCATTER_SAMPLES)


@kernel
def _learn_hardware(signal: Record, value: float, change: float, after_jump: bool) -> None:
    """The resolution is the changes' greatest common divisor, by Euclid, but no less than a tick.

    Ticks cover a reading that is rounded in unequal steps, as a pressure altitude is.
    """
    larger, smaller = max(abs(change), signal.resolution), min(abs(change), signal.resolution)
    if signal.changes:
        multiple = np.rint(larger / smaller)
        remainder = abs(larger - multiple * smaller)
        if remainder > (multiple + 1.0) * max(_rounding(signal, value), _DIVISOR_ERROR * smaller):
            smaller = remainder
    if signal.changes and signal.continuous and not after_jump:
        if (signal.changes > 1 and signal.unchanged >= 2 * signal.period) or signal.tick < math.inf:
            signal.tick = min(signal.tick, abs(change))
        longest = _SLOWEST_PERIOD if signal.changes == 1 else signal.period + (signal.tick == math.inf)
        signal.period = min(signal.unchanged, longest, _SLOWEST_PERIOD)
    signal.resolution = smaller if signal.tick == math.inf else signal.tick
    signal.changes += 1
    signal.last_changes[1], signal.last_changes[0] = signal.last_changes[0], change
