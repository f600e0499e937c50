"""Identifies the servo and the delay between a surface's command and its gyro, whatever the surface's effect.

With F a band-pass filter, an axis's body rate w obeys

    F (d2w/dt2 - the airframe's own terms) = effectiveness * control power * F d(deflection)/dt.

The left side is the innovation of an observer that knows no command. The right side is computed for a grid of
lags, rate limits and delays. Each hypothesis is fitted over a short window with an effectiveness of its own,
so a weak or reversed surface does not disturb the choice, and gathers a cost by how much worse it fits than
the best. The fits of all the hypotheses that remain plausible bound the effectiveness.
"""

import math

import numpy as np

from flight_rl.control.estimation.sampling import follow
from flight_rl.control.interface import DT, Vector
from flight_rl.control.signals import Record, clip
from flight_rl.kernels import kernel

LAGS = np.array([0.0, 0.02, 0.05, 0.08, 0.13, 0.2])  # s
_RATE_LIMITS = np.array([50.0, 4.5, 2.8, 2.0, 1.4, 1.0, 0.7, 0.48])  # in the airframe's slowest servo rate
DELAYS = np.array([0, 1, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 23, 26, 29, 33])  # steps
_SERVOS = len(LAGS) * len(_RATE_LIMITS)
_HISTORY = DELAYS[-1] + 2  # steps
_SERVO_SHARES = np.tile([1.0, *-np.expm1(-DT / LAGS[1:])], len(_RATE_LIMITS))  # of the gap, closed in a step
_SERVO_RATES = np.repeat(_RATE_LIMITS, len(LAGS))

_BANDWIDTH = 15.0  # rad/s, of F's two low-pass stages
_WASHOUT = 2.5  # rad/s; slower motion shows the airframe's errors more than the surface
_WINDOW = 0.4  # s
_KEPT_AFTER_FAULT = 0.1  # share of the window
_LEAST_RESIDUAL = 0.06  # rad/s^3
_INDEPENDENT_SAMPLES = 8.0  # in a window
_UNEXPLAINED = 0.01  # share of the left side's energy that even the right hypothesis leaves
_REVERSED_CREDIT = 0.5  # of a fit with the other sign than is believed, as a reply to a disturbance also has
_STRONGEST = 4.0  # effectiveness
_EVIDENCE_RATE = 5.0  # cost per second, for a hypothesis that leaves twice the best one's residual
_LARGEST_EXCESS = 4.0  # of a residual, in the best one's
_MEMORY = 150.0  # of evidence, over which costs fade
_LARGEST_COST = 30.0
_PLAUSIBLE_COST = 4.0
_SURE_COST = 10.0  # from which on an axis is sure that a lag and delay are wrong
_SHARED_COST = 4.5  # the most that the other axes' lag and delay count against a hypothesis
_USUAL_DELAY_SPREAD = 4  # steps, between the axes
_PROMPT = 0.035  # s of delay and lag, below which a servo is not suspected of a rate limit
_OUTRUN = 0.02  # rad, by which the believed servo must lead the slowest plausible one for that to matter
_SWITCHING_COST = 0.3
_PRIOR_COSTS = (
    0.001 * DELAYS[:, None] + 0.1 * np.tile(LAGS, len(_RATE_LIMITS)) + 0.3 * (np.arange(_SERVOS) // len(LAGS))
)  # a fast servo without delay, until the data say otherwise
_DELAY_SLEW = 0.3  # steps a step, so that the prediction does not jump

_FILTER_SHARE = -math.expm1(-_BANDWIDTH * DT)

HARDWARE = np.dtype(
    [
        ("delay", "f8"),  # steps
        ("lag", "f8"),  # s
        ("rate_limit", "f8"),  # rad/s
        ("outrun_for", "f8"),  # s to come, in which the gyro may show a servo that is slower than believed
        ("weakest", "f8"),  # the bounds on the effectiveness
        ("strongest", "f8"),
        ("assumed_ideal", "i8"),
        ("servo", "i8"),  # the chosen hypothesis
        ("slow_servo", "i8"),  # the same with the lowest rate limit that a plausible late servo has
        ("delay_index", "i8"),
        ("rate", "f8"),  # the observer's, rad/s
        ("acceleration", "f8"),  # rad/s^2
        ("slack", "f8"),  # the energy that the window's residual counts as having at least
        ("trail", "f8"),  # F's last stage
        ("energy", "f8"),  # of the left side
        ("positions", "f8", _SERVOS),
        ("moves", "f8", (_HISTORY, _SERVOS)),  # rad a step
        ("stages", "f8", (3, _SERVOS)),  # of F
        ("filtered", "f8", (_HISTORY, _SERVOS)),
        ("products", "f8", (len(DELAYS), _SERVOS)),  # of both sides
        ("squares", "f8", (len(DELAYS), _SERVOS)),  # of the right side
        ("residuals", "f8", (len(DELAYS), _SERVOS)),
        ("costs", "f8", (len(DELAYS), _SERVOS)),
        ("timing_costs", "f8", (len(DELAYS), len(LAGS))),  # the least over the rate limits
        ("least", "f8", _SERVOS),  # room to work in
    ]
)


@kernel
def start_hardware(hardware: Record, rate: float, servo_rate: float) -> None:
    """Begin at this body rate, with ideal hardware believed."""
    hardware["rate"], hardware["rate_limit"] = rate, _SERVO_RATES[0] * servo_rate
    hardware["slow_servo"] = _SERVOS - len(LAGS)
    hardware["weakest"], hardware["strongest"] = -_STRONGEST, _STRONGEST
    if hardware["assumed_ideal"]:
        hardware["costs"][:] = hardware["timing_costs"][:] = _LARGEST_COST
        hardware["costs"][0, 0] = hardware["timing_costs"][0, 0] = 0.0


@kernel
def drive_servos(hardware: Record, command: float, servo_rate: float, step: int) -> None:
    """Move each hypothesis's servo by the latest command."""
    positions, stages, filtered = hardware["positions"], hardware["stages"], hardware["filtered"]
    moves, now = hardware["moves"], step % _HISTORY
    for servo in range(_SERVOS):
        move = clip(
            _SERVO_SHARES[servo] * (command - positions[servo]), _SERVO_RATES[servo] * servo_rate * DT
        )
        positions[servo] += move
        moves[now, servo] = move
        stages[0, servo] += _FILTER_SHARE * (move - stages[0, servo])
        stages[1, servo] += _FILTER_SHARE * (stages[0, servo] - stages[1, servo])
        filtered[now, servo] = stages[1, servo] - stages[2, servo]
        stages[2, servo] += DT * _WASHOUT * filtered[now, servo]
    hardware["delay"] += clip(DELAYS[hardware["delay_index"]] - hardware["delay"], _DELAY_SLEW)
    is_outrun = abs(positions[hardware["servo"]] - positions[hardware["slow_servo"]]) > _OUTRUN
    hardware["outrun_for"] = _WINDOW + DT * hardware["delay"] if is_outrun else hardware["outrun_for"] - DT


@kernel
def move_ahead(hardware: Record, step: int, ahead: int) -> float:
    """How far the surface moves, in rad, in the step that the gyro will show `ahead` steps from now.

    A command acts a step after it is given, besides the delay. What no command has yet caused counts as 0.
    """
    back = hardware["delay"] + 1 - ahead
    whole = math.floor(back)
    moves, servo, share = hardware["moves"], hardware["servo"], back - whole
    newer = moves[(step - whole) % _HISTORY, servo] if whole >= 0 else 0.0
    older = moves[(step - whole - 1) % _HISTORY, servo] if whole >= -1 else 0.0
    move: float = newer + share * (older - newer)
    return move


@kernel
def observe(
    hardware: Record, gyro: Record, known_change: float, power: float, step: int, is_excited: bool
) -> None:
    """Take in the gyro, and this step's change of angular acceleration that is not the surface's doing."""
    hardware["rate"], hardware["acceleration"], correction = follow(
        hardware["rate"], hardware["acceleration"] + known_change, gyro, 1.0 / _BANDWIDTH
    )
    interval = gyro["interval"]
    if not interval:
        return
    products, squares, filtered = hardware["products"], hardware["squares"], hardware["filtered"]
    left = correction / (interval * power) - hardware["trail"]
    hardware["trail"] += interval * DT * _WASHOUT * left
    if is_excited:
        kept = 1.0 - interval * DT / _WINDOW
        hardware["energy"] = kept * hardware["energy"] + left**2
        hardware["slack"] = kept * hardware["slack"] + (DT * _LEAST_RESIDUAL / power) ** 2
        for index in range(len(DELAYS)):
            then = (step - 1 - DELAYS[index]) % _HISTORY
            for servo in range(_SERVOS):
                right = filtered[then, servo]
                products[index, servo] = kept * products[index, servo] + left * right
                squares[index, servo] = kept * squares[index, servo] + right * right
    elif hardware["energy"] != 0.0:
        hardware["energy"] = hardware["slack"] = 0.0
        hardware["weakest"], hardware["strongest"] = -_STRONGEST, _STRONGEST
        products[:] = squares[:] = 0.0


@kernel
def weigh(hardware: Record, believed: float, seconds: float) -> None:
    """Add to each hypothesis's cost for the last `seconds`. A `believed` 0 favours neither sign."""
    products, squares, residuals = hardware["products"], hardware["squares"], hardware["residuals"]
    costs, timing_costs, energy = hardware["costs"], hardware["timing_costs"], hardware["energy"]
    for index in range(len(DELAYS)):
        for servo in range(_SERVOS):
            product, square = products[index, servo], squares[index, servo]
            fitted = product / (square + abs(product) / _STRONGEST**2 + 1e-30)
            credit = 1.0 if product * believed >= 0.0 else _REVERSED_CREDIT
            residuals[index, servo] = (
                (1.0 + _UNEXPLAINED) * energy
                + hardware["slack"]
                - credit * fitted * (2.0 * product - fitted * square)
            )
    least = _least(hardware, residuals)
    evidence = _EVIDENCE_RATE * seconds * max(1.0 - least / energy, 0.0) ** 2
    precision, fading = 1.0 / least, 1.0 - evidence / _MEMORY
    for index in range(len(DELAYS)):
        for servo in range(_SERVOS):
            excess = min(residuals[index, servo] * precision - 1.0, _LARGEST_EXCESS)
            costs[index, servo] = fading * costs[index, servo] + evidence * excess
    lowest = _least(hardware, costs)
    timing_costs[:] = _LARGEST_COST
    for index in range(len(DELAYS)):
        for servo in range(_SERVOS):
            costs[index, servo] = min(costs[index, servo] - lowest, _LARGEST_COST)
        for first in range(0, _SERVOS, len(LAGS)):
            for lag in range(len(LAGS)):
                timing_costs[index, lag] = min(timing_costs[index, lag], costs[index, first + lag])


@kernel
def _least(hardware: Record, table: Vector) -> float:
    """Column by column first, which the processor does side by side."""
    least = hardware["least"]
    least[:] = lowest = np.inf
    for index in range(len(DELAYS)):
        for servo in range(_SERVOS):
            least[servo] = min(least[servo], table[index, servo])
    for servo in range(_SERVOS):
        lowest = min(lowest, least[servo])
    return float(lowest)


@kernel
def choose(axes: Record, axis: int, servo_rate: float) -> None:
    """Pick an axis's hypothesis and bound its effectiveness. The axes tend to share their lag and delay."""
    hardware, totals = axes[axis], axes[axis]["residuals"]
    own, others = hardware["costs"], (axes[axis - 1]["timing_costs"], axes[axis - 2]["timing_costs"])
    for index in range(len(DELAYS)):
        for lag in range(len(LAGS)):
            shared = (
                _SHARED_COST
                * (min(others[0][index, lag], _SURE_COST) + min(others[1][index, lag], _SURE_COST))
                / (2 * _SURE_COST)
            )
            for servo in range(lag, _SERVOS, len(LAGS)):
                totals[index, servo] = own[index, servo] + shared + _PRIOR_COSTS[index, servo]
    lowest = _least(hardware, totals)
    is_beaten = totals[hardware["delay_index"], hardware["servo"]] > lowest + _SWITCHING_COST

    weakest, strongest, slowest = np.inf, -np.inf, 0
    for index in range(len(DELAYS)):
        for servo in range(_SERVOS):
            if totals[index, servo] > lowest + _PLAUSIBLE_COST:
                continue
            if is_beaten and totals[index, servo] == lowest:
                hardware["delay_index"], hardware["servo"] = index, servo
            if DELAYS[index] * DT + LAGS[servo % len(LAGS)] > _PROMPT:
                slowest = max(slowest, servo // len(LAGS))
            square = hardware["squares"][index, servo] + 1e-30
            fitted = hardware["products"][index, servo] / square
            residual = max(hardware["energy"] - fitted**2 * square, 0.0) + hardware["slack"]
            error = 2.0 * math.sqrt(residual / (square * _INDEPENDENT_SAMPLES))
            weakest, strongest = min(weakest, fitted - error), max(strongest, fitted + error)
    chosen = hardware["delay_index"], hardware["servo"]
    hardware["lag"], hardware["rate_limit"] = (
        LAGS[chosen[1] % len(LAGS)],
        _SERVO_RATES[chosen[1]] * servo_rate,
    )
    hardware["slow_servo"] = max(slowest * len(LAGS) + chosen[1] % len(LAGS), chosen[1])
    if hardware["energy"] > 0.0:
        hardware["weakest"], hardware["strongest"] = weakest, strongest


@kernel
def reopen_rate_limit(hardware: Record) -> None:
    """Forget the rate limit: a fault ahead of the servo changes it in the command's terms."""
    for index in range(len(DELAYS)):
        for servo in range(_SERVOS):
            hardware["costs"][index, servo] = hardware["timing_costs"][index, servo % len(LAGS)]


@kernel
def proven_rate(hardware: Record, servo_rate: float) -> float:
    """The rate to count on, in rad/s. A servo that may be as slow as `servo_rate` is taken to be."""
    return float(min(hardware["rate_limit"], servo_rate * max(_SERVO_RATES[hardware["slow_servo"]], 1.0)))


@kernel
def reachable_commands(hardware: Record, margin: float) -> tuple[float, float]:
    """The commands between which the servo needs no more than `margin` times its rate limit."""
    position, servo = hardware["positions"][hardware["servo"]], hardware["servo"]
    reach = margin * hardware["rate_limit"] * DT / _SERVO_SHARES[servo]
    return position - reach, position + reach


@kernel
def reconsider_timing(axes: Record, axis: int) -> None:
    """Make another axis's lag and delay plausible again, where it is far from this one's.

    The reply to a periodic disturbance fits a false delay perfectly. Only a test's probe can show that up.
    """
    hardware = axes[axis]
    for other in (axes[axis - 1], axes[axis - 2]):
        index = other["delay_index"]
        if abs(DELAYS[index] - DELAYS[hardware["delay_index"]]) > _USUAL_DELAY_SPREAD:
            for servo in range(other["servo"] % len(LAGS), _SERVOS, len(LAGS)):
                hardware["costs"][index, servo] = 0.0


@kernel
def shorten_window(hardware: Record) -> None:
    """Let most of the window go, since it holds what the surface did before a fault."""
    hardware["energy"] *= _KEPT_AFTER_FAULT
    hardware["slack"] *= _KEPT_AFTER_FAULT
    for index in range(len(DELAYS)):
        for servo in range(_SERVOS):
            hardware["products"][index, servo] *= _KEPT_AFTER_FAULT
            hardware["squares"][index, servo] *= _KEPT_AFTER_FAULT
