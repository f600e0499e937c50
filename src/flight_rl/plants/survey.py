"""What can be found out about bare dynamics by trying them: signs, stall angle, trim and derivatives."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from citation_sim.checks import Floats
from flight_rl.airframe import LINEAR_STATES
from flight_rl.errors import InputError
from flight_rl.plants.dynamics import Dynamics, euler_rates

SURFACES = ("elevator", "aileron", "rudder")

_AXES = (1, 0, 2)  # the rate that each surface drives
_V, _ALPHA = LINEAR_STATES.index("airspeed"), LINEAR_STATES.index("alpha")
_CRUISE_THROTTLE = 0.7  # where the search starts
_ANGLE_STEP = 2e-3  # rad or rad/s; large against what is left of an engine's settling
_THROTTLE_STEP = 0.02
_THROTTLE_BELOW_TRIM = 0.2  # the thrust's slope is taken from there to full throttle
_SWEPT_DEG = np.arange(0.0, 36.0)
_STALL_WITHOUT_PEAK = math.radians(15.0)
_LEAST_ALPHA, _MOST_BANK = math.radians(-10.0), math.radians(10.0)
_BALANCED = np.array([2e-3, 2e-3, 2e-3, 5e-3, 2e-4, 2e-4])  # the largest accelerations of a trim, SI
_WELL_BALANCED = 0.01  # the share of those at which the search ends
_MOST_TRIM_STEPS = 30
_STEP_LENGTHS = 0.5 ** np.arange(8)  # tried in turn
_LEAST_PROGRESS = 0.9999  # the share of the errors that a step may leave


class Trim(NamedTuple):
    """Level flight without sideslip. Deflections have the model's own signs."""

    alpha: float
    roll: float
    elevator: float
    aileron: float
    rudder: float
    throttle: float

    def state(self, altitude: float, airspeed: float) -> Floats:
        """The twelve states, heading north."""
        pitch = math.atan(math.cos(self.roll) * math.tan(self.alpha))
        return np.array(
            [0, 0, 0, airspeed, self.alpha, 0, self.roll, pitch, 0, altitude, 0, 0], dtype=np.float64
        )

    @property
    def surfaces(self) -> Floats:
        return np.array((self.elevator, self.aileron, self.rudder))


class Survey:
    """Experiments on an aircraft at one altitude and airspeed."""

    def __init__(self, dynamics: Dynamics, altitude: float, airspeed: float) -> None:
        self._dynamics = dynamics
        self._condition = altitude, airspeed
        self._guess = Trim(0.03, 0.0, 0.0, 0.0, 0.0, _CRUISE_THROTTLE)

    def signs(self) -> Floats:
        """For each surface, 1 if a positive deflection pitches down, rolls left or yaws left, and else -1."""
        effects = self.input_matrix(self._guess)[_AXES, range(len(SURFACES))]
        for surface, effect in zip(SURFACES, effects, strict=True):
            if abs(effect) < 1e-6:
                raise InputError(
                    f"its {surface} has no steady effect; it is no conventional aeroplane, or flies by wire"
                )
        return np.asarray(-np.sign(effects))

    def stall_alpha(self) -> float:
        """Where the lift first peaks."""

        def lift(degrees: float) -> float:
            return -self._imbalance(self._guess._replace(alpha=math.radians(degrees))).item(_ALPHA)

        below = -math.inf
        for degrees in _SWEPT_DEG:
            if (here := lift(degrees)) <= below:
                return math.radians(max(np.arange(degrees - 1.75, degrees, 0.25), key=lift))
            below = here
        return _STALL_WITHOUT_PEAK

    def trim(self, stall_alpha: float, travel: Floats) -> Trim:
        """Level flight below the stall and within that travel, or an error that says what is in the way."""
        limits = ((_LEAST_ALPHA, stall_alpha), (-_MOST_BANK, _MOST_BANK), *travel, (0.0, 1.0))
        low, high = np.array(limits).T

        def at(position: Floats) -> Trim:
            return Trim(*(low + np.clip(position, 0, 1) * (high - low)).tolist())

        position, imbalance = _least_squares(
            lambda position: self._imbalance(at(position)) / _BALANCED,
            np.clip((self._guess - low) / (high - low), 0, 1),
            np.array([*[_ANGLE_STEP] * 5, _THROTTLE_STEP]) / (high - low),
        )
        if np.abs(imbalance).max() > 1:
            altitude, airspeed = self._condition
            obstacle = _obstacle(position, imbalance)
            raise InputError(f"it cannot be trimmed at {altitude:g} m and {airspeed:g} m/s: {obstacle}")
        return at(position)

    def state_matrix(self, trim: Trim) -> Floats:
        """Of `Airframe`."""
        level, throttle = trim.state(*self._condition), self._levers(trim.throttle)
        steps = np.full(len(LINEAR_STATES), _ANGLE_STEP)
        steps[_V] = 0.01 * level[_V]

        def rates(linear: Floats) -> Floats:
            state = np.append(linear, level[len(linear) :])
            return np.append(self._accelerations(state, trim.surfaces, throttle), euler_rates(state)[:2])

        return _jacobian(rates, level[: len(steps)], steps)

    def input_matrix(self, trim: Trim) -> Floats:
        """Of `Airframe`, but with the model's own signs."""
        level, throttle = trim.state(*self._condition), self._levers(trim.throttle)
        steps = np.full(len(SURFACES), _ANGLE_STEP)
        effects = _jacobian(
            lambda surfaces: self._accelerations(level, surfaces, throttle), trim.surfaces, steps
        )
        return np.pad(effects, ((0, 2), (0, 0)))

    def thrust_matrix(self, trim: Trim) -> Floats:
        """Of `Airframe`."""
        level, lowest = trim.state(*self._condition), max(trim.throttle - _THROTTLE_BELOW_TRIM, 0.0)

        def moved(engine: int, lever: float) -> Floats:
            throttle = self._levers(trim.throttle)
            throttle[engine] = lever
            return self._accelerations(level, trim.surfaces, throttle)

        effects = [(moved(n, 1.0) - moved(n, lowest)) / (1 - lowest) for n in range(self._dynamics.engines)]
        return np.pad(effects, ((0, 0), (0, 2)))

    def _levers(self, throttle: float) -> Floats:
        return np.full(self._dynamics.engines, throttle)

    def _imbalance(self, trim: Trim) -> Floats:
        return self._accelerations(trim.state(*self._condition), trim.surfaces, self._levers(trim.throttle))

    def _accelerations(self, state: Floats, surfaces: Floats, throttle: Floats) -> Floats:
        accelerations = self._dynamics.accelerations(state, surfaces, throttle)
        if not np.isfinite(accelerations).all():
            raise InputError(f"its accelerations are not finite at {state[9]:g} m and {state[_V]:g} m/s")
        return accelerations


def _jacobian(function: Callable[[Floats], Floats], point: Floats, steps: Floats) -> Floats:
    differences = [function(point + step) - function(point - step) for step in np.diag(steps)]
    return np.asarray(np.column_stack(differences) / (2 * steps))


def _least_squares(
    errors_at: Callable[[Floats], Floats], point: Floats, steps: Floats
) -> tuple[Floats, Floats]:
    """The point between 0 and 1 with the least errors, and those errors, by projected Gauss-Newton steps.

    SciPy's would add 40 MB and 0.4 s to each process of a flight.
    """
    errors = errors_at(point)
    for _ in range(_MOST_TRIM_STEPS):
        jacobian = _jacobian(errors_at, point, steps)
        descent = -jacobian.T @ errors
        free = np.where(descent > 0, point < 1, point > 0)
        move = np.linalg.lstsq(jacobian * free, -errors, rcond=None)[0]
        for length in _STEP_LENGTHS:
            trial = np.clip(point + length * move, 0, 1)
            if np.linalg.norm(trial_errors := errors_at(trial)) < _LEAST_PROGRESS * np.linalg.norm(errors):
                break
        else:
            break
        point, errors = trial, trial_errors
        if np.abs(errors).max() < _WELL_BALANCED:
            break
    return point, errors


def _obstacle(position: Floats, imbalance: Floats) -> str:
    """From where each of a trim's values lies between its limits (0 to 1), and what is left unbalanced."""
    alpha, _, *surfaces, throttle = position
    if alpha > 0.99:
        return "the wing stalls before it gives enough lift; raise airspeed_mps"
    for surface, used, axis in zip(SURFACES, surfaces, _AXES, strict=True):
        if abs(used - 0.5) > 0.49 and abs(imbalance[axis]) > 1:
            return f"the {surface} runs out of travel; change airspeed_mps"
    if imbalance[_V] < -1:
        return "full thrust is not enough; change airspeed_mps, or lower altitude_m"
    if imbalance[_V] > 1 and throttle < 0.01:
        return "it speeds up even at idle thrust; raise airspeed_mps"
    return "its forces and moments find no balance; change airspeed_mps, or set its `properties`"
