"""The incremental model dx[k+1] = F dx[k] + G du[k - delay], identified by recursive least squares."""

import math

import numpy as np

from flight_rl.control.interface import MODEL_STATES, SURFACES, Vector
from flight_rl.kernels import kernel

_STATES, _INPUTS = len(MODEL_STATES), len(SURFACES)


class IncrementalModel:
    """`parameters` stacks F' on G', with G per step and radian. It forgets nothing, so it cannot wind up."""

    def __init__(self, initial_covariance: float = 1e8, delay_steps: int = 0) -> None:
        self.parameters = np.zeros((_STATES + _INPUTS, _STATES))
        self.covariance = initial_covariance * np.eye(_STATES + _INPUTS)
        self.innovation = 0.0
        self._delay = delay_steps
        self._states = np.zeros((2, _STATES))
        self._commands = np.zeros((delay_steps + 2, _INPUTS))
        self._seen = 0

    @property
    def state_matrix(self) -> Vector:
        """F."""
        return self.parameters[:_STATES].T

    @property
    def input_matrix(self) -> Vector:
        """G."""
        return self.parameters[_STATES:].T

    def update(self, reading: Vector, last_command: Vector, learn: bool = True) -> None:
        """Take in a step's reading, and the command of the step before."""
        self._seen += 1
        learn = learn and self._seen > self._delay + 2
        self.innovation = _update(
            self.parameters, self.covariance, self._states, self._commands, reading, last_command, learn
        )


@kernel(allocates=True)
def rls_step(parameters: Vector, covariance: Vector, regressor: Vector, target: Vector) -> float:
    """A step of recursive least squares on target = regressor @ parameters; gives the innovation's norm."""
    size = len(regressor)
    spread, variance = np.zeros(size), 1.0
    for i in range(size):
        for j in range(size):
            spread[i] += covariance[i, j] * regressor[j]
        variance += regressor[i] * spread[i]
    squared = 0.0
    for output in range(len(target)):
        error = target[output]
        for i in range(size):
            error -= regressor[i] * parameters[i, output]
        for i in range(size):
            parameters[i, output] += spread[i] * (error / variance)
        squared += error**2
    for i in range(size):
        for j in range(size):
            covariance[i, j] -= spread[i] * spread[j] / variance
    return math.sqrt(squared)


@kernel(allocates=True)
def _update(
    parameters: Vector,
    covariance: Vector,
    states: Vector,
    commands: Vector,
    reading: Vector,
    last_command: Vector,
    learn: bool,
) -> float:
    """`states` and `commands` hold the latest ones, oldest first."""
    regressor, target = np.empty(_STATES + _INPUTS), np.empty(_STATES)
    for i in range(_INPUTS):
        for age in range(len(commands) - 1):
            commands[age, i] = commands[age + 1, i]
        commands[-1, i] = last_command[i]
        regressor[_STATES + i] = commands[1, i] - commands[0, i]
    for i in range(_STATES):
        state = reading[MODEL_STATES[i]]
        regressor[i], target[i] = states[1, i] - states[0, i], state - states[1, i]
        states[0, i], states[1, i] = states[1, i], state
    return rls_step(parameters, covariance, regressor, target) if learn else 0.0
