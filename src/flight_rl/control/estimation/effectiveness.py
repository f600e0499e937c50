"""Tracks one axis's body rate, its acceleration and the effectiveness of its surface, with a Kalman filter.

With w the body rate, a its rate of change, g the healthy surface's control power and rho the effectiveness,

    w[k] = w[k-1] + DT a[k],    a[k] = a[k-1] + rho g d(deflection) + sum c_i d(x_i) + noise.

The filter estimates w, a, rho and the slopes c: recursive least squares on the incremental model that also
knows which noise is the sensor's. Nothing is forgotten in steady flight, so nothing winds up. The covariance
opens again only when the data contradict the model.
"""

import math

import numpy as np

from flight_rl.control.interface import DT, Vector
from flight_rl.control.signals import Record, clip
from flight_rl.kernels import kernel

RATE, ACCELERATION, RHO, SLOPES, SIZE = 0, 1, 2, 3, 7
"""Places in the filter's state. The first of the four slopes is the axis's own damping."""

_FIRST_DEVIATIONS = (0.01, 10.0, 0.05)  # rad/s, rad/s^2, and of rho
_FIRST_DISTURBANCE = 0.02**2  # (rad/s^2)^2 a step
_DISTURBANCE_RANGE = (0.002**2, 1.0)  # (rad/s^2)^2 a step
_DISTURBANCE_FOLLOWING = 0.02  # share a step
_LARGEST_MISFIT = 9.0  # in variances of the innovation
_MODEL_ERROR = 0.15  # share of each modelled term
_STALLED_MODEL_ERROR = 10.0
_STALLED_DISTURBANCE = 30.0  # rad/s^2 a step, per rad of alpha beyond the linear range
_LARGEST_ACCELERATION = 100.0  # rad/s^2
_LARGEST_RHO_WANDER = 1e-5  # variance a step; below it, (rho d(deflection))^2 in rad^2
_DAMPING_RANGE = 2.0  # in deviations after a change
_JUMP = 6.0  # in deviations of the innovation
_JUMP_ALLOWANCE = 2.0  # in innovations
_DRIFT = 3.5  # in deviations of rho's recent change
_LEAST_DRIFT = 0.01
_DRIFT_MEMORY = 0.97  # share kept a step

TRACKER = np.dtype(
    [
        ("state", "f8", SIZE),
        ("covariance", "f8", (SIZE, SIZE)),
        ("healthy", "f8", SIZE),  # rho and the slopes of the healthy aircraft
        ("change_deviations", "f8", SIZE),  # how far a fault may move each of them
        ("increments", "f8", SIZE),  # what each multiplies in this step
        ("innovation", "f8"),  # rad/s
        ("disturbance", "f8"),
        ("drift", "f8"),
        ("drift_variance", "f8"),
    ]
)


@kernel
def start_tracker(tracker: Record, rate: float) -> None:
    """Begin at this body rate and an unknown moment, once `healthy` and `change_deviations` are filled in."""
    for i in range(SIZE):
        tracker["state"][i] = tracker["healthy"][i]
        deviation = _FIRST_DEVIATIONS[i] if i < SLOPES else tracker["change_deviations"][i]
        tracker["covariance"][i, i] = deviation**2
    tracker["state"][RATE], tracker["disturbance"] = rate, _FIRST_DISTURBANCE


@kernel
def predict(
    tracker: Record,
    known_change: float,
    damping: float,
    move: float,
    timing_error: float,
    stall: float,
    is_excited: bool,
) -> None:
    """Apply a += known change + increments . (rho, c), then w += DT a, to the state and the covariance.

    `timing_error` is how far the first increment may be off in rad/s^2, and `stall` how far alpha is beyond
    the linear range in rad. Rho and the slopes are learned only while the surface is excited.
    """
    state, covariance, increments = tracker["state"], tracker["covariance"], tracker["increments"]
    persistence = 1.0 + min(max(damping * DT * state[SLOPES], -0.5), 0.0)
    change, modelled = known_change, 0.0
    for i in range(RHO, SIZE):
        change += increments[i] * state[i]
        modelled += (increments[i] * state[i]) ** 2
    noise = tracker["disturbance"] + _MODEL_ERROR**2 * modelled + (timing_error * state[RHO]) ** 2
    if stall > 0.0:
        noise += (_STALLED_DISTURBANCE * stall) ** 2 + _STALLED_MODEL_ERROR**2 * modelled
    state[ACCELERATION] = clip(state[ACCELERATION] + change, _LARGEST_ACCELERATION)
    state[RATE] += DT * state[ACCELERATION]

    for row in range(SIZE):
        total = persistence * covariance[row, ACCELERATION]
        if is_excited:
            for i in range(RHO, SIZE):
                total += increments[i] * covariance[row, i]
        covariance[row, ACCELERATION] = total
    own = persistence * covariance[ACCELERATION, ACCELERATION] + min(noise, _LARGEST_ACCELERATION**2)
    if is_excited:
        for i in range(RHO, SIZE):
            own += increments[i] * covariance[i, ACCELERATION]
        covariance[RHO, RHO] += min((move * state[RHO]) ** 2, _LARGEST_RHO_WANDER)
    covariance[ACCELERATION, ACCELERATION] = own
    covariance[RATE, RATE] += DT * (2.0 * covariance[RATE, ACCELERATION] + DT * own)
    for i in range(ACCELERATION, SIZE):
        covariance[ACCELERATION, i] = covariance[i, ACCELERATION]
        covariance[RATE, i] += DT * covariance[i, ACCELERATION]
        covariance[i, RATE] = covariance[RATE, i]


@kernel
def correct(tracker: Record, gyro: Record, spread: Vector) -> None:
    """Take in a new sample of the gyro. `spread` is room to work in."""
    state, covariance = tracker["state"], tracker["covariance"]
    tracker["innovation"] = innovation = gyro["value"] - state[RATE]
    has_jumped = innovation**2 > _JUMP**2 * (covariance[RATE, RATE] + gyro["variance"])
    if has_jumped or tracker["drift"] ** 2 > _DRIFT**2 * tracker["drift_variance"] + _LEAST_DRIFT**2:
        covariance[RATE, RATE] += (_JUMP_ALLOWANCE * innovation) ** 2
        covariance[ACCELERATION, ACCELERATION] += (
            _JUMP_ALLOWANCE * innovation / (gyro["interval"] * DT)
        ) ** 2
        reopen(tracker)

    precision = 1.0 / (covariance[RATE, RATE] + gyro["variance"])
    for i in range(SIZE):
        spread[i] = covariance[RATE, i]
        state[i] += spread[i] * precision * innovation
    for i in range(SIZE):
        for j in range(SIZE):
            covariance[i, j] -= spread[i] * spread[j] * precision
    # Left free, the damping could trade places with the servo's lag, which fits as well with another rho.
    healthy = tracker["healthy"][SLOPES]
    state[SLOPES] = healthy + clip(
        state[SLOPES] - healthy, _DAMPING_RANGE * tracker["change_deviations"][SLOPES]
    )

    kept = _DRIFT_MEMORY ** gyro["interval"]
    tracker["drift"] = kept * tracker["drift"] + spread[RHO] * precision * innovation
    tracker["drift_variance"] = kept**2 * tracker["drift_variance"] + spread[RHO] ** 2 * precision
    misfit = min(innovation**2 * precision, _LARGEST_MISFIT)
    disturbance = tracker["disturbance"] * (1.0 + _DISTURBANCE_FOLLOWING * gyro["interval"] * (misfit - 1.0))
    tracker["disturbance"] = min(max(disturbance, _DISTURBANCE_RANGE[0]), _DISTURBANCE_RANGE[1])


@kernel
def reopen(tracker: Record) -> None:
    """Allow for another effectiveness and other slopes."""
    covariance = tracker["covariance"]
    tracker["drift"] = tracker["drift_variance"] = 0.0
    for i in range(RHO, SIZE):
        covariance[i, i] = max(covariance[i, i], tracker["change_deviations"][i] ** 2)


@kernel
def effectiveness_of(tracker: Record) -> tuple[float, float]:
    """The estimate of rho, and its deviation."""
    return tracker["state"][RHO], math.sqrt(max(tracker["covariance"][RHO, RHO], 0.0))
