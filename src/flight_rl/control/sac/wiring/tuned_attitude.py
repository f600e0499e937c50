"""The inner loop's wiring in `sac` and `hybrid`.

Every observation but the flight condition is zero in steady tracking, and an action is a step from the recent
mean deflection. The policy therefore need not know the trim, which damage changes.
"""

import itertools
import math

import numpy as np

from flight_rl.airframe import Airframe
from flight_rl.control.aircraft_model import AILERON, ELEVATOR, RUDDER, aircraft_model, airspeed_of
from flight_rl.control.estimation.estimates import BETA_RATE, JERK, LEAD, PRESSURE
from flight_rl.control.interface import ALPHA, BETA, DT, GRAVITY, MODEL_STATES, PITCH, ROLL, P, Q, R, Vector
from flight_rl.control.sac.wiring.base import (
    REFERENCE_PITCH,
    REFERENCE_ROLL,
    REFERENCE_SIDESLIP,
    AttitudeWiring,
    Objective,
)
from flight_rl.control.sac.wiring.condition import flight_condition
from flight_rl.control.sac.wiring.governor import GIVEN, GOVERNED, Governor, govern
from flight_rl.control.sac.wiring.slow_motion import axis_stretch
from flight_rl.control.signals import DEG, Record, clip, euler_rates, recent_change
from flight_rl.kernels import kernel

HORIZONS = np.array([0.3, 0.3, 0.4])  # s, in sigma
_ERROR_SCALES = np.radians([1.0, 0.7, 0.25])
_LARGEST_ERRORS = np.radians([12.0, 25.0, 6.0])
_EXHAUSTED_ERRORS = 0.3 * _ERROR_SCALES
_CORRECTIONS = (-1.0, -1.0, 1.0)  # the sign of the deflection that corrects a positive error
_LARGEST_PITCH_ERROR = 4 * DEG
_SLOW_ELEVATOR_CAUTION = 0.6  # power of its slowness that divides the pitch error
_LEAST_COSINE = 0.5  # of the bank
_ROLL_GOVERNOR = Governor(
    jump_rate=80 * DEG, approach_rate=20 * DEG, approach_lag=0.5, largest_error=20 * DEG
)
_SIDESLIP_GOVERNOR = Governor(
    jump_rate=15 * DEG, approach_rate=3 * DEG, approach_lag=1.0, largest_error=10 * DEG
)
_FASTEST_ROLL = 70 * DEG  # rad/s at cruise; less, where the ailerons could not stop it in time
_BRAKING_SHARE = 0.4  # of the bank error, within which the ailerons must be able to stop the roll
_BRAKING_BANK = 9 * DEG  # the same, for the fastest that a reference is followed
_ROLL_ACCELERATION_LAG = 0.03  # s
_ROLL_ACCELERATION_SCALE, _LARGEST_ROLL_ACCELERATION = 50 * DEG, 125 * DEG  # rad/s^2
_REWARD_SHARPNESS = 3.0  # per scale of sigma
_COST_SCALE = 100.0  # 1/rad^2; makes the critic's outputs about as large as its inputs
_ERROR_JACOBIAN = -np.eye(3, len(MODEL_STATES), 4)
_ERROR_JACOBIAN[[0, 1, 2], [1, 0, 2]] = HORIZONS * [-1.0, -1.0, 1.0]

# Actions are angular accelerations at the cruise condition, so that every aircraft looks alike.
_ACCELERATIONS = np.array([1.104, 3.966, 0.408])  # rad/s^2 per unit of action
USUAL_JERKS = _ACCELERATIONS * [4.0, 4.0, 10 / 3]  # rad/s^3; no surface is asked for more
_UNPROVEN_JERK = 1.5  # times the jerk that a surface is known to give, by which more is tried
_LARGEST_SLOWNESS = 2.3  # about the most that the policy was trained for
_USUAL_ROLL_DAMPING, _USUAL_YAW_DAMPING = 4.09, 4.4  # 1/s at cruise, the latter with a yaw damper
_DAMPER_WASHOUT, _LARGEST_DAMPER_GAIN = 4.0, 1.5  # s
_SMOOTHING = 0.5  # share a step of each of two filters in a row: less noise than one filter of the same lag
_TYPICAL_SERVO_LAG = 0.06  # s
_TRAIL_LAG = 0.25  # s

# Where each part of the observation starts.
_ERRORS, _ERROR_CHANGES, _STATE_CHANGES, _DEFLECTION_CHANGES, _ROLL_ACCELERATION, _CONDITION, _SIZE = (
    0, 3, 6, 11, 14, 15, 20,
)  # fmt: skip
_CHANGING_STATES = (P, Q, R, ALPHA, BETA)
_STEERING_SURFACES = (AILERON, ELEVATOR, RUDDER, ELEVATOR, RUDDER)
_STATE_SCALES = np.radians([8.0, 3.0, 1.5, 1.0, 0.7])  # rad/s and rad
_LARGEST_STATE, _LARGEST_STATE_CHANGE = 3.0, 4.0  # in rad/s or rad, and in scales

_MEMORY = np.dtype(
    [
        ("started", "f8"),
        ("pressure", "f8"),
        ("roll_reference", "f8", 2),
        ("sideslip_reference", "f8", 2),
        ("roll_rate_trail", "f8", (1,)),
        ("error_trails", "f8", 3),
        ("state_trails", "f8", len(_CHANGING_STATES)),
        ("actions", "f8", 3),
        ("deflections", "f8", 3),
        ("augmentation", "f8", 3),  # rad, added to the deflections
        ("yaw_rate_trails", "f8", 2),  # as flown, and as in a coordinated turn
        ("deflection_trails", "f8", 3),
        ("servo_positions", "f8", 3),
        ("held_back", "f8", 3),  # by the rate limit in the latest step, rad
        ("exhausted", "f8", 3),  # near 1 for a surface that can do no more, whose error is then hidden
        ("stops", "f8", 3),  # the sign of the deflection that it cannot follow, or 0 for both
        ("slowness", "f8", 3),  # log of USUAL_JERKS over the jerk that a surface is allowed
        ("jerks", "f8", 3),  # rad/s^3, the most that is asked of it
        ("stretches", "f8", 3),  # of each axis's time
        ("seen_slowness", "f8", 3),  # as it is in that time
    ]
)


class TunedAttitudeWiring(AttitudeWiring):
    """Tracks the errors sigma = e + horizon * de/dt of pitch, roll and sideslip.

    It observes asinh of the errors; their recent change, and that of p, q, r, alpha, beta and the
    deflections; the roll reference's acceleration; and bank, airspeed, dynamic pressure and the slowness of
    elevator and aileron. Each axis has a time of its own; see `slow_motion`.

    Actions are scaled by dynamic pressure, smoothed and rate limited. SAC's reward is -sum(asinh |3 sigma| +
    a^2) / 12 with sigma over its scale. IDHP's is -|sigma|^2 / 2 for small errors and grows more slowly for
    large ones.
    """

    family = "tuned"
    estimated = True
    observation_size = _SIZE
    observation_mirror = (-1,) * _CONDITION + (1,) * (_SIZE - _CONDITION)
    action_mirror = (-1, -1, -1)
    memory_type = _MEMORY
    critic_input_size = 3
    error_jacobian = math.sqrt(_COST_SCALE) * _ERROR_JACOBIAN

    def __init__(self, count: int = 1, airframe: Airframe | None = None) -> None:
        super().__init__(count, airframe)
        self._model = aircraft_model(self.airframe)
        self.action_scale = _ACCELERATIONS / np.abs(self._model[0]["control_power"])
        jacobian = np.zeros((_SIZE, len(MODEL_STATES)))
        columns = [MODEL_STATES.tolist().index(state) for state in _CHANGING_STATES]
        jacobian[_STATE_CHANGES + np.arange(len(columns)), columns] = 1.0 / _STATE_SCALES
        self._objectives = itertools.cycle(
            [Objective(np.zeros(3), np.zeros(len(MODEL_STATES)), jacobian.copy()) for _ in range(2)]
        )

    def slow_down(self, slowness: Vector) -> None:
        self.memory["slowness"] = slowness

    def observe(self, readings: Vector, references: Vector) -> Vector:
        observations = np.empty((len(readings), _SIZE))
        _observe(self._model, self.memory, readings, references, observations)
        return observations

    def act(self, actions: Vector) -> Vector:
        commands = np.empty((len(actions), 3))
        _deflect(self._model, self.memory, actions, commands)
        return commands

    def reward(self, observations: Vector, actions: Vector) -> Vector:
        errors = np.arcsinh(_REWARD_SHARPNESS * np.abs(np.sinh(observations[..., _ERRORS : _ERRORS + 3])))
        reward: Vector = -(errors + actions**2).sum(axis=-1) / 12
        return reward

    def objective(self, reading: Vector, observation: Vector) -> Objective:
        objective = next(self._objectives)
        _fill_objective(self.memory, observation, *objective)
        return objective


@kernel
def _pace(model: Record, memory: Record, estimate: Vector) -> None:
    """Set each axis's time, and the jerk that its surface is asked for at most."""
    for axis in range(3):
        stretch = memory["stretches"][axis] = axis_stretch(model, estimate, axis)
        allowed = USUAL_JERKS[axis] * math.exp(-memory["slowness"][axis])
        jerk = memory["jerks"][axis] = min(allowed, _UNPROVEN_JERK * estimate[JERK + axis])
        slowness = math.log(max(USUAL_JERKS[axis] / (jerk * stretch**3), 1.0))
        memory["seen_slowness"][axis] = min(slowness, _LARGEST_SLOWNESS)


@kernel
def _stoppable_roll(estimate: Vector, bank: float) -> float:
    """The roll rate w that the ailerons' jerk J stops within this much bank, which is w^1.5 / sqrt(J)."""
    return float((bank**2 * estimate[JERK + AILERON] * estimate[PRESSURE]) ** (1 / 3))


@kernel
def _track_roll(memory: Record, estimate: Vector, reference: float) -> tuple[float, float]:
    """Roll's sigma, which asks for no rate that cannot be stopped, and the reference's acceleration."""
    stretch, pressure, lead = memory["stretches"][AILERON], estimate[PRESSURE], estimate[LEAD + AILERON]
    fastest = _FASTEST_ROLL * math.sqrt(pressure) * math.exp(-memory["seen_slowness"][AILERON]) / stretch
    fastest = min(fastest, _stoppable_roll(estimate, _BRAKING_BANK))
    error, wanted_rate = govern(memory["roll_reference"], reference, estimate[ROLL], _ROLL_GOVERNOR, fastest)
    change = recent_change(memory["roll_rate_trail"], 0, wanted_rate, _ROLL_ACCELERATION_LAG)
    acceleration = clip(change / _ROLL_ACCELERATION_LAG, _LARGEST_ROLL_ACCELERATION)
    error += lead * (wanted_rate + lead * acceleration / 2)
    wanted_rate += lead * acceleration

    horizon = HORIZONS[AILERON] * stretch
    stoppable = _stoppable_roll(estimate, _BRAKING_SHARE * error)
    sigma = clip(error, horizon * stoppable) + horizon * (wanted_rate - euler_rates(estimate)[1])
    return sigma, clip(acceleration * stretch**2, _LARGEST_ROLL_ACCELERATION)


@kernel
def _track_pitch(memory: Record, estimate: Vector, reference: float) -> float:
    """Pitch's sigma. Behind a slow elevator the error counts less, or the outer loop would outrun it."""
    error = clip(reference - estimate[PITCH], _LARGEST_PITCH_ERROR)
    error *= math.exp(-_SLOW_ELEVATOR_CAUTION * memory["seen_slowness"][ELEVATOR])
    sigma: float = error - HORIZONS[ELEVATOR] * memory["stretches"][ELEVATOR] * euler_rates(estimate)[0]
    return sigma / max(math.cos(estimate[ROLL]), _LEAST_COSINE)


@kernel
def _track_sideslip(memory: Record, estimate: Vector, reference: float) -> float:
    """Sideslip's sigma. As roll's, its reference is carried as far ahead as the states."""
    error, wanted_rate = govern(memory["sideslip_reference"], reference, estimate[BETA], _SIDESLIP_GOVERNOR)
    error += estimate[LEAD + RUDDER] * wanted_rate
    horizon = HORIZONS[RUDDER] * memory["stretches"][RUDDER]
    return float(error + horizon * (wanted_rate - estimate[BETA_RATE]))


@kernel
def _augment(model: Record, memory: Record, estimate: Vector) -> None:
    """Make any aircraft, at any flight condition, answer with the usual damping.

    Dampers in roll and yaw make up what it lacks. What it has in excess is cancelled by feeding forward the
    wanted roll rate, and the yaw rate of a coordinated turn.
    """
    derivatives, power, pressure = model["state_matrix"], model["control_power"], estimate[PRESSURE]
    airspeed, trails = airspeed_of(model, estimate), memory["yaw_rate_trails"]
    usual = _USUAL_ROLL_DAMPING / memory["stretches"][AILERON]
    excess = -derivatives[P, P] * model["airspeed"] / airspeed - usual / pressure
    wanted, lacking = memory["roll_rate_trail"][0], max(usual + derivatives[P, P], 0.0) / pressure
    rolling = excess * wanted + lacking * (wanted - clip(estimate[P], _LARGEST_STATE))
    memory["augmentation"][AILERON] = rolling / power[AILERON]

    usual = _USUAL_YAW_DAMPING / memory["stretches"][RUDDER]
    lacking = max(usual + derivatives[R, R] + model["yaw_damper_gain"] * power[RUDDER], 0.0)
    gain = clip(-lacking / power[RUDDER], _LARGEST_DAMPER_GAIN)
    yawing = recent_change(trails, 0, clip(estimate[R], _LARGEST_STATE), _DAMPER_WASHOUT)
    turning = recent_change(trails, 1, GRAVITY / airspeed * math.sin(estimate[ROLL]), _DAMPER_WASHOUT)
    excess = (gain + model["yaw_damper_gain"]) * (1.0 - 1.0 / pressure)
    memory["augmentation"][RUDDER] = gain * yawing - excess * turning


@kernel
def _start(model: Record, memory: Record, estimate: Vector, reference: Vector) -> None:
    memory["started"], memory["yaw_rate_trails"][:] = 1.0, estimate[R]
    for axis in range(3):
        deflection = model["initial_command"][axis]
        memory["deflections"][axis] = memory["deflection_trails"][axis] = deflection
        memory["servo_positions"][axis] = deflection
    memory["roll_reference"][GIVEN], memory["roll_reference"][GOVERNED] = (
        reference[REFERENCE_ROLL],
        estimate[ROLL],
    )
    memory["sideslip_reference"][GIVEN] = reference[REFERENCE_SIDESLIP]
    memory["sideslip_reference"][GOVERNED] = estimate[BETA]
    for i, state in enumerate(_CHANGING_STATES):
        memory["state_trails"][i] = estimate[state]


@kernel
def _observe(
    models: Record, memories: Record, estimates: Vector, references: Vector, observations: Vector
) -> None:
    model = models[0]
    for row in range(len(estimates)):
        memory, estimate, seen = memories[row], estimates[row], observations[row]
        if not memory["started"]:
            _start(model, memory, estimate, references[row])
        memory["pressure"] = pressure = estimate[PRESSURE]
        _pace(model, memory, estimate)
        stretches, reference = memory["stretches"], references[row]
        roll_error, roll_acceleration = _track_roll(memory, estimate, reference[REFERENCE_ROLL])
        errors = (
            _track_pitch(memory, estimate, reference[REFERENCE_PITCH]),
            roll_error,
            _track_sideslip(memory, estimate, reference[REFERENCE_SIDESLIP]),
        )
        _augment(model, memory, estimate)

        for axis in range(3):
            if errors[axis] * _CORRECTIONS[axis] * memory["stops"][axis] < 0.0:
                memory["exhausted"][axis] = 0.0
            shrink = (_EXHAUSTED_ERRORS[axis] / _LARGEST_ERRORS[axis]) ** memory["exhausted"][axis]
            error = clip(errors[axis], shrink * _LARGEST_ERRORS[axis]) / _ERROR_SCALES[axis]
            seen[_ERRORS + axis] = math.asinh(error)
            seen[_ERROR_CHANGES + axis] = math.asinh(
                recent_change(memory["error_trails"], axis, error, _TRAIL_LAG * stretches[axis])
            )
            moved = memory["servo_positions"][axis] - memory["deflection_trails"][axis]
            power = pressure * abs(model["control_power"][axis]) * stretches[axis] ** 2
            seen[_DEFLECTION_CHANGES + axis] = 2.0 * moved * power / _ACCELERATIONS[axis]
        for i, state in enumerate(_CHANGING_STATES):
            stretch, value = stretches[_STEERING_SURFACES[i]], clip(estimate[state], _LARGEST_STATE)
            change = recent_change(memory["state_trails"], i, value, _TRAIL_LAG * stretch)
            change *= stretch if state <= R else 1.0
            seen[_STATE_CHANGES + i] = clip(change / _STATE_SCALES[i], _LARGEST_STATE_CHANGE)
        seen[_ROLL_ACCELERATION] = roll_acceleration / _ROLL_ACCELERATION_SCALE
        seen[_CONDITION] = math.sin(estimate[ROLL])
        seen[_CONDITION + 1], seen[_CONDITION + 2] = flight_condition(model, estimate)
        seen[_CONDITION + 3] = memory["seen_slowness"][ELEVATOR]
        seen[_CONDITION + 4] = memory["seen_slowness"][AILERON]


@kernel
def _deflect(models: Record, memories: Record, actions: Vector, commands: Vector) -> None:
    model = models[0]
    for row in range(len(actions)):
        memory = memories[row]
        for axis in range(3):
            deflection, power = memory["deflections"][axis], abs(model["control_power"][axis])
            stretch, action = memory["stretches"][axis], memory["actions"]
            action[axis] += _SMOOTHING * (actions[row, axis] - action[axis])
            ahead = recent_change(memory["deflection_trails"], axis, deflection, _TRAIL_LAG * stretch)
            acceleration = action[axis] * _ACCELERATIONS[axis] / stretch**2
            wanted = _SMOOTHING * (acceleration / (power * memory["pressure"]) - ahead)
            move = clip(wanted, memory["jerks"][axis] / power * DT)
            memory["held_back"][axis] = wanted - move
            extra = memory["augmentation"][axis]
            commands[row, axis] = min(
                max(deflection + move + extra, model["command_low"][axis]), model["command_high"][axis]
            )
            memory["deflections"][axis] = deflection = commands[row, axis] - extra
            recent_change(memory["servo_positions"], axis, deflection, _TYPICAL_SERVO_LAG)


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
