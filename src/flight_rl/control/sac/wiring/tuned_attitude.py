"""The inner loop's wiring in `sac` and `hybrid`.

Every observation but the flight condition is zero in steady tracking, and an action is a step from the recent
mean deflection. The policy therefore need not know the trim, which damage changes.
"""

import itertools
import math

import numpy as np

from flight_rl.airframe import Airframe
from flight_rl.control.interface import (
    ALPHA,
    BETA,
    COMMAND_HIGH,
    COMMAND_LOW,
    DT,
    GRAVITY,
    MODEL_STATES,
    PITCH,
    ROLL,
    P,
    Q,
    R,
    Vector,
)
from flight_rl.control.sac.wiring.base import (
    REFERENCE_PITCH,
    REFERENCE_ROLL,
    REFERENCE_SIDESLIP,
    AttitudeWiring,
    Objective,
)
from flight_rl.control.signals import (
    DEG,
    SLOWEST_SERVO_RATES,
    Record,
    airspeed_of,
    blend,
    clip,
    euler_rates,
    govern,
    pressure_ratio,
    recent_change,
)
from flight_rl.kernels import kernel

_HORIZONS = np.array([0.3, 0.3, 0.4])
_ERROR_SCALES = np.radians([1.0, 0.7, 0.25])
_LARGEST_ERRORS = np.radians([12.0, 25.0, 6.0])
_EXHAUSTED_ERRORS = 0.3 * _ERROR_SCALES
_LARGEST_PITCH_ERROR = 4 * DEG
_COST_SCALE = 100.0  # makes the critic's outputs about as large as its inputs
_ERROR_JACOBIAN = -np.eye(3, len(MODEL_STATES), 4)
_ERROR_JACOBIAN[[0, 1, 2], [1, 0, 2]] = _HORIZONS * [-1.0, -1.0, 1.0]

_ACTION_SCALE = np.radians([5.0, 10.0, 6.0])
_SMOOTHING = 0.5  # share a step of each of two filters in a row: less noise than one filter of the same lag
_TYPICAL_SERVO_LAG = 0.06
_TRAIL_LAG = 0.25

# Where each part of the observation starts.
_ERRORS, _ERROR_CHANGES, _STATE_CHANGES, _DEFLECTION_CHANGES, _ROLL_ACCELERATION, _CONDITION, _SIZE = (
    0, 3, 6, 11, 14, 15, 20,
)  # fmt: skip
_CHANGING_STATES = np.array([0, 1, 2, 3, 6])  # p, q, r, alpha and beta in the model's state
_STATE_SCALES = np.radians([8.0, 3.0, 1.5, 1.0, 0.7])

_MEMORY = np.dtype(
    [
        ("started", "f8"),
        ("pressure", "f8"),
        ("roll_reference", "f8", 2),
        ("sideslip_reference", "f8", 2),
        ("sideslip", "f8", 3),
        ("roll_rate_trail", "f8", (1,)),
        ("error_trails", "f8", 3),
        ("state_trails", "f8", len(_CHANGING_STATES)),
        ("actions", "f8", 3),
        ("deflections", "f8", 3),
        ("deflection_trails", "f8", 3),
        ("servo_positions", "f8", 3),
        ("held_back", "f8", 3),  # by the rate limit in the latest step, rad
        ("exhausted", "f8", 3),  # near 1 for a surface that can do no more, whose error is then hidden
        (
            "slowness",
            "f8",
            3,
        ),  # log of how much slower than SLOWEST_SERVO_RATES a surface's effect can change
    ]
)


class TunedAttitudeWiring(AttitudeWiring):
    """Tracks the errors sigma = e + horizon * de/dt of pitch, roll and sideslip.

    It observes asinh of the errors; their recent change, and that of p, q, r, alpha, beta and the
    deflections; the roll reference's acceleration; and bank, airspeed, dynamic pressure and the slowness of
    elevator and aileron.

    Actions are scaled by dynamic pressure, smoothed and rate limited. SAC's reward is -sum(asinh |3 sigma| +
    a^2) / 12 with sigma over its scale. IDHP's is -|sigma|^2 / 2 for small errors and grows more slowly for
    large ones.
    """

    family = "tuned"
    observation_size = _SIZE
    observation_mirror = (-1,) * _CONDITION + (1,) * (_SIZE - _CONDITION)
    action_mirror = (-1, -1, -1)
    memory_type = _MEMORY
    action_scale = _ACTION_SCALE
    critic_input_size = 3
    error_jacobian = math.sqrt(_COST_SCALE) * _ERROR_JACOBIAN

    def __init__(self, count: int = 1, airframe: Airframe | None = None) -> None:
        super().__init__(count, airframe)
        jacobian = np.zeros((_SIZE, len(MODEL_STATES)))
        jacobian[_STATE_CHANGES + np.arange(len(_CHANGING_STATES)), _CHANGING_STATES] = 1.0 / _STATE_SCALES
        self._objectives = itertools.cycle(
            [Objective(np.zeros(3), np.zeros(len(MODEL_STATES)), jacobian.copy()) for _ in range(2)]
        )

    def slow_down(self, slowness: Vector) -> None:
        self.memory["slowness"] = slowness

    def observe(self, readings: Vector, references: Vector) -> Vector:
        return _observe(self.memory, readings, references)

    def act(self, actions: Vector) -> Vector:
        return _deflect(self.memory, actions)

    def reward(self, observations: Vector, actions: Vector) -> Vector:
        errors = np.arcsinh(3.0 * np.abs(np.sinh(observations[..., _ERRORS : _ERRORS + 3])))
        reward: Vector = -(errors + actions**2).sum(axis=-1) / 12
        return reward

    def objective(self, reading: Vector, observation: Vector) -> Objective:
        objective = next(self._objectives)
        _fill_objective(self.memory, observation, *objective)
        return objective


@kernel
def _track(
    kept: Record, reading: Vector, reference: Vector
) -> tuple[tuple[float, float, float], float, float]:
    """The three errors sigma, the filtered sideslip and the roll reference's rate."""
    alpha, roll, pitch = reading[ALPHA], reading[ROLL], reading[PITCH]
    pitch_rate, roll_rate = euler_rates(reading)
    slipping = reading[P] * math.sin(alpha) - reading[R] * math.cos(alpha)
    slipping += GRAVITY / airspeed_of(reading) * math.sin(roll) * math.cos(pitch)
    beta, beta_rate = blend(kept["sideslip"], reading[BETA], clip(slipping, 2.0), 8.0, 5 * DEG)

    pitch_error = clip(reference[REFERENCE_PITCH] - pitch, _LARGEST_PITCH_ERROR)
    pitch_error *= math.exp(-0.6 * kept["slowness"][0])  # or the outer loop would outrun a slow elevator
    roll_error, wanted_roll_rate = govern(
        kept["roll_reference"], reference[REFERENCE_ROLL], roll, 80 * DEG, 20 * DEG, 0.5, 20 * DEG
    )
    beta_error, wanted_beta_rate = govern(
        kept["sideslip_reference"], reference[REFERENCE_SIDESLIP], beta, 15 * DEG, 3 * DEG, 1.0, 10 * DEG
    )
    errors = (
        (pitch_error - _HORIZONS[0] * pitch_rate) / max(math.cos(roll), 0.5),
        roll_error + _HORIZONS[1] * (wanted_roll_rate - roll_rate),
        beta_error + _HORIZONS[2] * (wanted_beta_rate - beta_rate),
    )
    return errors, beta, wanted_roll_rate


@kernel
def _observe(memory: Record, readings: Vector, references: Vector) -> Vector:
    observations = np.empty((len(readings), _SIZE))
    for row in range(len(readings)):
        kept, reading, reference, seen = memory[row], readings[row], references[row], observations[row]
        if not kept["started"]:
            kept["started"] = 1.0
            kept["roll_reference"][0], kept["roll_reference"][1] = reference[REFERENCE_ROLL], reading[ROLL]
            kept["sideslip_reference"][0] = reference[REFERENCE_SIDESLIP]
            kept["sideslip_reference"][1] = kept["sideslip"][0] = reading[BETA]
            for i in range(len(_CHANGING_STATES)):
                kept["state_trails"][i] = reading[MODEL_STATES[_CHANGING_STATES[i]]]
        kept["pressure"] = pressure = pressure_ratio(reading)
        errors, beta, wanted_roll_rate = _track(kept, reading, reference)

        for axis in range(3):
            shrink = (_EXHAUSTED_ERRORS[axis] / _LARGEST_ERRORS[axis]) ** kept["exhausted"][axis]
            error = clip(errors[axis], shrink * _LARGEST_ERRORS[axis]) / _ERROR_SCALES[axis]
            seen[_ERRORS + axis] = math.asinh(error)
            seen[_ERROR_CHANGES + axis] = math.asinh(
                recent_change(kept["error_trails"], axis, error, _TRAIL_LAG)
            )
            moved = kept["servo_positions"][axis] - kept["deflection_trails"][axis]
            seen[_DEFLECTION_CHANGES + axis] = 2.0 * moved * pressure / _ACTION_SCALE[axis]
        states = (reading[P], reading[Q], reading[R], reading[ALPHA], beta)
        for i in range(len(states)):
            change = recent_change(kept["state_trails"], i, clip(states[i], 3.0), _TRAIL_LAG)
            seen[_STATE_CHANGES + i] = clip(change / _STATE_SCALES[i], 4.0)
        acceleration = recent_change(kept["roll_rate_trail"], 0, wanted_roll_rate, 0.03) / 0.03
        seen[_ROLL_ACCELERATION] = clip(acceleration / (50 * DEG), 2.5)
        seen[_CONDITION] = math.sin(reading[ROLL])
        seen[_CONDITION + 1] = 2.0 * math.log(airspeed_of(reading) / 105.0)
        seen[_CONDITION + 2] = math.log(pressure / 1.3)
        seen[_CONDITION + 3], seen[_CONDITION + 4] = kept["slowness"][0], kept["slowness"][1]
    return observations


@kernel
def _deflect(memory: Record, actions: Vector) -> Vector:
    commands = np.empty((len(actions), 3))
    for row in range(len(actions)):
        kept = memory[row]
        for axis in range(3):
            deflection = kept["deflections"][axis]
            kept["actions"][axis] += _SMOOTHING * (actions[row, axis] - kept["actions"][axis])
            ahead = recent_change(kept["deflection_trails"], axis, deflection, _TRAIL_LAG)
            wanted = _SMOOTHING * (kept["actions"][axis] * _ACTION_SCALE[axis] / kept["pressure"] - ahead)
            move = clip(wanted, SLOWEST_SERVO_RATES[axis] * DT * math.exp(-kept["slowness"][axis]))
            kept["held_back"][axis] = wanted - move
            deflection = min(max(deflection + move, COMMAND_LOW[axis]), COMMAND_HIGH[axis])
            commands[row, axis] = kept["deflections"][axis] = deflection
            recent_change(kept["servo_positions"], axis, deflection, _TYPICAL_SERVO_LAG)
    return commands


@kernel
def _fill_objective(
    memory: Record, observation: Vector, critic_input: Vector, reward_gradient: Vector, jacobian: Vector
) -> None:
    """The derivatives are those of wings-level flight, with the filters' states held."""
    reward_gradient[:] = 0.0
    for axis in range(3):
        critic_input[axis] = observation[_ERRORS + axis] * (1.0 - memory[0]["exhausted"][axis])
        error = _COST_SCALE * critic_input[axis] * _ERROR_SCALES[axis]
        for i in range(len(MODEL_STATES)):
            reward_gradient[i] -= error * _ERROR_JACOBIAN[axis, i]
        for feature in (_ERRORS + axis, _ERROR_CHANGES + axis):
            slope = 1.0 / (_ERROR_SCALES[axis] * math.cosh(observation[feature]))
            for i in range(len(MODEL_STATES)):
                jacobian[feature, i] = slope * _ERROR_JACOBIAN[axis, i]
