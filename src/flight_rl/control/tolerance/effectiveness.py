"""Tracks each surface's effectiveness in flight, through sensor noise, turbulence and unknown servos.

Each axis has its own row of the incremental model. With w its body rate and a the change of w over a step,

    w[k] = w[k-1] + a[k],    a[k] = a[k-1] + rho g d(deflection) + sum c_i d(x_i) + noise,

where g is the healthy surface's gain at the present dynamic pressure and rho the effectiveness. A Kalman
filter estimates w, a, rho and the slopes c: recursive least squares that also knows which noise is the
sensor's. The deflection is not measured, so one filter runs for each of several servos and the likeliest is
believed; that tells a slow servo from a weak surface. Nothing is forgotten in steady flight, so nothing winds
up. The covariance opens again only when the data contradict the model.
"""

import math

import numpy as np

from flight_rl.control.interface import ALPHA, BETA, DT, MODEL_STATES, P, Q, R, Vector
from flight_rl.control.signals import DEG, SLOWEST_SERVO_RATES, Record, airspeed_of, clip, pressure_ratio
from flight_rl.kernels import kernel

_AXIS_RATES = np.array([Q, P, R])

# The servos: five lags, each with three rate limits. The first is ideal.
_SERVO_SHARES = np.tile([1.0, *(1 - np.exp(-DT / np.array([0.016, 0.04, 0.08, 0.13])))], 3)
_SERVO_RATES = np.outer(SLOWEST_SERVO_RATES, np.repeat([50.0, 2.0, 1.0], 5))

# A filter's state. The four slopes are those of the axis's own rate, then of alpha, beta^2 and p r in pitch,
# or of beta, the other lateral rate and the other lateral surface in roll and yaw.
_RATE, _CHANGE, _RHO, _SLOPES, _SIZE = 0, 1, 2, 3, 7
# Where the slopes stand in the incremental model (F' stacked on G'); it has none for beta^2 and p r.
_MODEL_COLUMNS = np.array([[1], [0], [2]])
_MODEL_ROWS = np.array([[1, 3, 0, 0], [0, 6, 2, 9], [2, 6, 0, 8]])
_IN_MODEL = np.array([[True, True, False, False], [True] * 4, [True] * 4])

_LEAST_SENSOR_NOISE = 2e-4**2
_LEAST_PROCESS_NOISE, _MOST_PROCESS_NOISE = 2e-5**2, 1e-2**2
_MODEL_ERROR = 0.15
_LEAST_EXCITATION = 0.4  # in deviations of the sensor's noise
_JUMP, _DRIFT = 6.0, 3.5  # in deviations of the innovation, and of the recent change of rho
_LARGEST_SURPRISE = 25.0
_STALL_ALPHA = 10 * DEG

_FILTER = np.dtype(
    [
        ("state", "f8", _SIZE),
        ("covariance", "f8", (_SIZE, _SIZE)),
        ("position", "f8"),
        ("move", "f8"),
        ("surprise", "f8"),  # minus the log likelihood, above the best filter's
        ("drift", "f8"),
        ("drift_variance", "f8"),
    ]
)
_AXIS = np.dtype(
    [
        ("effectiveness", "f8"),
        ("deviation", "f8"),
        ("rate_limit", "f8"),
        ("innovation", "f8"),
        ("pressure", "f8"),
        ("best", "i8"),
        ("gain", "f8"),
        ("doubts", "f8", _SIZE),  # each state's deviation after a change
        ("own_slope", "f8"),  # of the healthy aircraft
        ("sensor_noise", "f8"),
        ("process_noise", "f8"),
        ("differences", "f8", 3),  # the latest rate, and its first and second difference
        ("angles", "f8", 2),
        ("angle_changes", "f8", 2),
        ("command", "f8"),
        ("command_trail", "f8"),
        ("excitation", "f8"),
    ]
)


class EffectivenessTracker:
    """Starts from an incremental model of the healthy aircraft at 2,000 m and 90 m/s (F' stacked on G').

    `axes` has a record a surface, with its `effectiveness` and that estimate's `deviation`, the likeliest
    servo's `rate_limit` and the latest `innovation`, both in rad/s.
    """

    def __init__(self, model: Vector, identify_servos: bool = True) -> None:
        self._changes = model - np.eye(*model.shape)
        slopes = self._changes[_MODEL_ROWS, _MODEL_COLUMNS] * _IN_MODEL
        doubts = (
            np.array([[0.3], [0.08], [0.08]]) * np.abs(slopes) + 0.001
        )  # damage changes those of pitch most
        doubts[~_IN_MODEL] = 0.2, 0.01

        self.axes = np.zeros(3, _AXIS)
        self.axes["effectiveness"] = self.axes["pressure"] = self.axes["doubts"][:, _RHO] = 1.0
        self.axes["rate_limit"] = _SERVO_RATES[:, 0]
        self.axes["gain"] = np.diag(self._changes[len(MODEL_STATES) :, _MODEL_COLUMNS[:, 0]])
        self.axes["doubts"][:, _SLOPES:] = doubts
        self.axes["own_slope"] = slopes[:, 0]
        self.axes["sensor_noise"], self.axes["process_noise"] = 1e-3**2, 2e-4**2

        servos = len(_SERVO_SHARES) if identify_servos else 1
        self._filters = np.zeros((3, servos), _FILTER)
        self._filters["state"][..., _RHO] = 1.0
        self._filters["state"][..., _SLOPES:] = slopes[:, None]
        self._filters["surprise"] = 0.5 * (_SERVO_RATES[:, :1] > _SERVO_RATES[:, :servos])
        for axis in range(3):
            self._filters["covariance"][axis] = np.diag(np.r_[0.0, 0.0, 0.05, doubts[axis]] ** 2)
        self._started = False

    def update(self, reading: Vector, last_command: Vector) -> None:
        """Take in a step's reading, and the command of the step before."""
        _update(self.axes, self._filters, reading, last_command, self._started)
        self._started = True

    def skip(self) -> None:
        """Let a step pass unseen, keeping the estimates."""
        self._started = False

    def model(self) -> Vector:
        """The incremental model with the present estimates, at the healthy model's flight condition."""
        changes = self._changes.copy()
        changes[len(MODEL_STATES) :] *= self.axes["effectiveness"][:, None]
        in_f = _IN_MODEL & (len(MODEL_STATES) > _MODEL_ROWS)
        slopes = self._filters["state"][range(3), self.axes["best"], _SLOPES:]
        changes[_MODEL_ROWS[in_f], _MODEL_COLUMNS[in_f.nonzero()[0], 0]] = slopes[in_f]
        return changes + np.eye(*changes.shape)


@kernel(error_model="numpy")
def _update(axes: Record, filters: Record, reading: Vector, last_command: Vector, started: bool) -> None:
    pressure = pressure_ratio(reading)
    damping = pressure * 90.0 / airspeed_of(reading)
    changes, increments, scratch = np.empty(3), np.zeros(_SIZE), np.empty(_SIZE)
    for axis in range(3):
        kept = axes[axis]
        if not started:
            _start(kept, filters[axis], last_command[axis])
        for index in range(filters.shape[1]):
            servo = filters[axis, index]
            wanted = _SERVO_SHARES[index] * (kept["command"] - servo["position"])
            servo["move"] = clip(wanted, _SERVO_RATES[axis, index] * DT)
            servo["position"] += servo["move"]
        kept["command"], kept["pressure"] = last_command[axis], pressure  # it acts a step after it is given
        changes[axis] = filters[axis, kept["best"]]["state"][_CHANGE]

    for axis in range(3):
        # The rates' increments are the filters' own: measured ones would carry the noise that the controller
        # feeds back, and bias rho.
        kept, other = axes[axis], 3 - axis
        angles = (reading[ALPHA], reading[BETA] ** 2) if axis == 0 else (reading[BETA], 0.0)
        increments[_SLOPES] = damping * changes[axis]
        for i in range(2):
            increments[_SLOPES + 1 + i] = kept["angle_changes"][i]
            kept["angle_changes"][i] = pressure * clip(angles[i] - kept["angles"][i], 0.1) if started else 0.0
            kept["angles"][i] = angles[i]
        if axis == 0:
            increments[_SLOPES + 3] = clip(reading[P], 3.0) * changes[2] + clip(reading[R], 3.0) * changes[1]
        else:
            moved = filters[other, axes[other]["best"]]["move"]
            increments[_SLOPES + 2] = damping * changes[other]
            increments[_SLOPES + 3] = pressure * axes[other]["effectiveness"] * moved

        rate = clip(reading[_AXIS_RATES[axis]], 3.0)
        _estimate_sensor_noise(kept, rate, started)
        excited = _is_excited(kept, filters[axis, 0]["position"])
        noise = _process_noise(kept, filters[axis, kept["best"]], increments, reading[ALPHA])
        for index in range(filters.shape[1]):
            increments[_RHO] = pressure * kept["gain"] * filters[axis, index]["move"]
            _predict(filters[axis, index], increments, damping, noise, excited)
        if _has_changed(kept, filters[axis], rate):
            for index in range(filters.shape[1]):
                _reopen(filters[axis, index], kept["doubts"], rate)
        _correct_and_choose(kept, filters[axis], rate, excited, scratch)
        kept["rate_limit"] = _SERVO_RATES[axis, kept["best"]]


@kernel
def _start(kept: Record, filters: Record, command: float) -> None:
    """Begin at an unknown rate and moment, with the surface where it was commanded."""
    kept["command"] = kept["command_trail"] = command
    for index in range(len(filters)):
        filters[index]["position"] = command
        filters[index]["covariance"][_RATE, _RATE] += 1.0
        filters[index]["covariance"][_CHANGE, _CHANGE] += 0.1**2


@kernel
def _estimate_sensor_noise(kept: Record, rate: float, started: bool) -> None:
    """White noise of variance R gives successive second differences the covariance -4 R."""
    last = kept["differences"]
    first = rate - last[0] if started else 0.0
    second = first - last[1]
    noise = kept["sensor_noise"]
    sample = clip(-second * last[2] / 4.0, 10.0 * noise)
    kept["sensor_noise"] = max(noise + 0.01 * (sample - noise), _LEAST_SENSOR_NOISE)
    last[0], last[1], last[2] = rate, first, second


@kernel
def _is_excited(kept: Record, position: float) -> bool:
    """Whether the surface has lately moved more than fed-back noise moves it. Only then is rho learned."""
    kept["command_trail"] += 0.04 * (position - kept["command_trail"])
    strongest = min(abs(kept["effectiveness"]) + 2.0 * kept["deviation"] + 0.05, 1.0)
    effect = kept["pressure"] * kept["gain"] * strongest * (position - kept["command_trail"])
    kept["excitation"] = max(effect**2, 0.95 * kept["excitation"])
    return bool(kept["excitation"] > _LEAST_EXCITATION**2 * kept["sensor_noise"])


@kernel
def _process_noise(kept: Record, best: Record, increments: Vector, alpha: float) -> float:
    """The unexplained disturbance, a share of every modelled term, and far more in the stall."""
    modelled = (kept["pressure"] * kept["gain"] * best["move"] * kept["effectiveness"]) ** 2
    for i in range(_SLOPES, _SIZE):
        modelled += (increments[i] * best["state"][i]) ** 2
    noise: float = kept["process_noise"] + _MODEL_ERROR**2 * modelled
    if alpha > _STALL_ALPHA:
        noise += 0.1 * min(alpha - _STALL_ALPHA, 0.5) ** 2 + 100.0 * modelled
    return min(noise, 1.0)


@kernel
def _predict(kalman: Record, increments: Vector, damping: float, noise: float, excited: bool) -> None:
    """Apply a += increments . (rho, c), then w += a, to the state and to both sides of the covariance."""
    state, covariance = kalman["state"], kalman["covariance"]
    increments[_SLOPES] = damping * state[_CHANGE]
    persistence = 1.0 + min(max(damping * state[_SLOPES], -0.5), 0.0)
    for i in range(_RHO, _SIZE):
        state[_CHANGE] += increments[i] * state[i]
    state[_CHANGE] = clip(state[_CHANGE], 1.0)
    state[_RATE] += state[_CHANGE]

    for row in range(_SIZE):
        total = persistence * covariance[row, _CHANGE]
        if excited:
            for i in range(_RHO, _SIZE):
                total += increments[i] * covariance[row, i]
        covariance[row, _CHANGE] = total
    own = persistence * covariance[_CHANGE, _CHANGE] + noise
    if excited:
        for i in range(_RHO, _SIZE):
            own += increments[i] * covariance[i, _CHANGE]
        covariance[_RHO, _RHO] += min((kalman["move"] * state[_RHO]) ** 2, 1e-5)
    covariance[_CHANGE, _CHANGE] = own
    covariance[_RATE, _RATE] += 2.0 * covariance[_RATE, _CHANGE] + own
    for i in range(_CHANGE, _SIZE):
        covariance[_CHANGE, i] = covariance[i, _CHANGE]
        covariance[_RATE, i] += covariance[i, _CHANGE]
        covariance[i, _RATE] = covariance[_RATE, i]


@kernel(error_model="numpy")
def _has_changed(kept: Record, filters: Record, rate: float) -> bool:
    """Whether no likely servo explains the measurement, or rho has moved more than its variance allows."""
    best = filters[kept["best"]]
    if best["drift"] ** 2 > _DRIFT**2 * best["drift_variance"] + 0.01**2:
        return True
    for index in range(len(filters)):
        kalman = filters[index]
        variance = kalman["covariance"][_RATE, _RATE] + kept["sensor_noise"]
        if kalman["surprise"] < 10.0 and (rate - kalman["state"][_RATE]) ** 2 < _JUMP**2 * variance:
            return False
    return True


@kernel
def _reopen(kalman: Record, doubts: Vector, rate: float) -> None:
    """Allow for any change: a jump of the reading or of the moment, another effectiveness, other slopes."""
    covariance = kalman["covariance"]
    kalman["drift"] = kalman["drift_variance"] = 0.0
    for i in range(_RHO):
        covariance[i, i] += 4.0 * (rate - kalman["state"][_RATE]) ** 2
    for i in range(_RHO, _SIZE):
        covariance[i, i] = max(covariance[i, i], doubts[i] ** 2)


@kernel(error_model="numpy")
def _correct_and_choose(kept: Record, filters: Record, rate: float, excited: bool, spread: Vector) -> None:
    lowest, misfit = np.inf, 1.0
    for index in range(len(filters)):
        kalman = filters[index]
        state, covariance = kalman["state"], kalman["covariance"]
        innovation = rate - state[_RATE]
        precision = 1.0 / (covariance[_RATE, _RATE] + kept["sensor_noise"])
        for i in range(_SIZE):
            spread[i] = covariance[_RATE, i]
            state[i] += spread[i] * precision * innovation
        for i in range(_SIZE):
            for j in range(_SIZE):
                covariance[i, j] -= spread[i] * spread[j] * precision
        # Left free, the damping could trade places with the servo's lag, which fits as well with another rho.
        state[_SLOPES] = kept["own_slope"] + clip(
            state[_SLOPES] - kept["own_slope"], 2.0 * kept["doubts"][_SLOPES]
        )
        kalman["drift"] = 0.97 * kalman["drift"] + spread[_RHO] * precision * innovation
        kalman["drift_variance"] = 0.97**2 * kalman["drift_variance"] + spread[_RHO] ** 2 * precision
        if excited:
            kalman["surprise"] += 0.5 * (min(innovation**2 * precision, 25.0) - math.log(precision))
        if kalman["surprise"] < lowest:
            lowest, misfit = kalman["surprise"], innovation**2 * precision
            kept["best"], kept["innovation"] = index, innovation
    for index in range(len(filters)):
        filters[index]["surprise"] = min(filters[index]["surprise"] - lowest, _LARGEST_SURPRISE)

    noise = kept["process_noise"] * (1.0 + 0.02 * (min(misfit, 9.0) - 1.0))
    kept["process_noise"] = min(max(noise, _LEAST_PROCESS_NOISE), _MOST_PROCESS_NOISE)
    best = filters[kept["best"]]
    kept["effectiveness"] = best["state"][_RHO]
    kept["deviation"] = math.sqrt(max(best["covariance"][_RHO, _RHO], 0.0))
