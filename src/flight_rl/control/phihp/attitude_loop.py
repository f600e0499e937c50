"""The attitude loop: plans the rates of healthy surfaces at 20 Hz, and the allocator moves the real ones."""

import numpy as np

from flight_rl.control import interface
from flight_rl.control.estimation.estimates import LAG, PRESSURE
from flight_rl.control.estimation.in_flight import EstimatingAttitudeLoop, SharedEstimator
from flight_rl.control.interface import DT, LearnerStatus, Reference, Vector
from flight_rl.control.phihp import attitude_prior as rows
from flight_rl.control.phihp.model import Model
from flight_rl.control.phihp.networks import Agent
from flight_rl.control.phihp.planner import Planner, PlannerSettings
from flight_rl.control.phihp.signals import OffsetObserver, Trend, air_data
from flight_rl.control.tolerance.allocation import Allocator
from flight_rl.control.tolerance.status import learner_status

MEASURED = np.array(
    [interface.P, interface.Q, interface.R, interface.ALPHA, interface.BETA, interface.ROLL, interface.PITCH]
)
"""Where a reading has the prior's first rows."""

OFFSET_BANDWIDTHS = (12.0, 12.0, 12.0, 3.0, 3.0)  # rad/s, for p, q, r, alpha and beta

_LARGEST_MEASURED = np.array([3.0, 2.0, 2.0, 0.5, 0.5, 1.5, 1.2])  # rad/s and rad, where the model is finite
_LARGEST_TRENDS = np.array([[1.5], [1.0], [3.0]])  # rad, rad/s and rad/s^2 of a reference
_STATUS_ROWS = [rows.P, rows.Q, rows.R, rows.ALPHA, rows.PITCH, rows.ROLL, rows.BETA]
_DEFLECTIONS = slice(rows.DEFLECTION, rows.DEFLECTION + 3)
_OFFSETS = slice(rows.OFFSET, rows.OFFSET + rows.DRIVEN)
_NUDGE = 0.01  # rad, or rad/s
_NO_ACTION = np.zeros((3, 1))


class PlanningAttitudeLoop(EstimatingAttitudeLoop):
    """Without an agent it plans by plain CEM, as it does while it collects its training data.

    Attributes:
        state: The prior's state at the latest reading, with the deflections that act during the next step.
    """

    def __init__(
        self,
        model: Model,
        agent: Agent | None,
        settings: PlannerSettings,
        estimator: SharedEstimator,
        seed: int = 0,
    ) -> None:
        super().__init__(estimator.airframe, estimator)
        self.estimator = estimator
        self._model, self._agent, self._settings, self._seed = model, agent, settings, seed
        self._instant, self._one_step = model.prior.with_step(0.0), model.prior.with_step(DT)
        self._period = round(model.prior.dt / DT)
        self._travel = np.array([self.airframe.command_low, self.airframe.command_high])
        self.reset()

    def reset(self) -> None:
        """Start from the trained model and the planner's first random numbers."""
        super().reset()
        self.learning = self._agent is not None
        self.state = np.zeros(rows.ROWS)
        self._planner = Planner(self._model, self._agent, self._settings, np.random.default_rng(self._seed))
        self._allocator, self._observer = Allocator(self.estimator), OffsetObserver(OFFSET_BANDWIDTHS)
        self._trends = Trend(), Trend(), Trend()
        self._action = np.zeros((3, 1))
        self._deflections, self._deflections_at_plan, self._servos = np.tile(
            self.airframe.initial_command, (3, 1)
        )
        self._move = np.zeros(3)
        self._reversions = 0

    def _command(self, reading: Vector, reference: Reference, pitch: float) -> Vector:
        for trend, value in zip(self._trends, (pitch, reference.roll, reference.sideslip), strict=True):
            trend.add(value)
        self._update_model(reading)
        if self._steps_flown % self._period == 0:
            self._plan()
        wanted = self._deflections + self._move
        command: Vector = wanted.copy()
        self._allocator.allocate(command, self._last_command, reading.item(PRESSURE), self.learning)
        self._deflections = wanted - self._allocator.surfaces["unmet"]
        return command

    def _update_model(self, estimate: Vector) -> None:
        """The last command has not acted yet: the aircraft answers one step late, through its servos."""
        state = self.state
        state[: rows.MOVING] = np.minimum(
            np.maximum(estimate[MEASURED], -_LARGEST_MEASURED), _LARGEST_MEASURED
        )
        state[rows.SLOW_YAW] += DT / rows.WASHOUT_TIME * (state[rows.R] - state[rows.SLOW_YAW])
        state[rows.AIRSPEED], state[rows.PRESSURE] = air_data(estimate, self.airframe)
        self._servos += DT / (estimate[LAG : LAG + 3] + DT) * (self._deflections - self._servos)
        state[_DEFLECTIONS] = self._servos
        self._observer.step(state[: rows.DRIVEN], self._model.accelerations(state[:, None], _NO_ACTION)[:, 0])
        state[_OFFSETS], state[_DEFLECTIONS] = self._observer.offsets, self._deflections

    def _plan(self) -> None:
        state = self.state[:, None].copy()
        trends = np.array([trend.derivatives() for trend in self._trends]).T
        state[rows.WANTED :, 0] = trends.clip(-_LARGEST_TRENDS, _LARGEST_TRENDS).ravel()
        limits = np.sort(self._allocator.surfaces["divisor"] * self._travel, axis=0)
        state[rows.LOWEST : rows.HIGHEST + 3, 0] = limits.ravel()
        # As in a rollout, the rates that the policy sees are those from before its last action.
        earlier = state.copy()
        earlier[_DEFLECTIONS, 0] = self._deflections_at_plan
        accelerations = self._model.accelerations(earlier, self._action)
        state = self._instant.advance(state, self._action, accelerations)
        self._action = self._planner.act(state).astype(np.float64)
        planned = self._model.prior.advance(state, self._action, accelerations) - state
        self._move = planned[_DEFLECTIONS, 0] / self._period
        self._deflections_at_plan = self._deflections

    def revert(self) -> None:
        """Take the surfaces for healthy. While it is `learning`, the estimator's belief returns at once."""
        if not self.learning:
            self._allocator = Allocator(self.estimator)
        self._reversions += 1

    def status(self) -> LearnerStatus | None:
        """The model, linearised at the latest reading. What adapts is the effectiveness, not the policy."""
        if self._steps_flown == 0:
            return None
        nudged_rows = [*_STATUS_ROWS, *range(rows.DEFLECTION, rows.DEFLECTION + 3)]
        states = np.tile(self.state[:, None], len(nudged_rows) + 1)
        states[nudged_rows, range(len(nudged_rows))] += _NUDGE
        actions = np.zeros((3, states.shape[1]))
        accelerations = self._model.accelerations(states, actions)
        following = self._one_step.advance(
            self._instant.advance(states, actions, accelerations), actions, accelerations
        )
        slopes = (following[_STATUS_ROWS, :-1] - following[_STATUS_ROWS, -1:]) / _NUDGE
        beliefs = self._allocator.surfaces["belief"]
        change = float(np.linalg.norm(beliefs - 1.0))
        return learner_status(self.estimator, slopes.T, beliefs, change, self.learning, self._reversions)
