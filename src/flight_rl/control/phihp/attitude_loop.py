"""The attitude loop: plans the surfaces' rates at 20 Hz through a model that it updates at 100 Hz."""

import math

import numpy as np

from flight_rl.airframe import Airframe
from flight_rl.control import interface
from flight_rl.control.interface import DT, AttitudeLoop, LearnerStatus, Reference, Vector
from flight_rl.control.phihp import adaptation
from flight_rl.control.phihp import attitude_prior as rows
from flight_rl.control.phihp.adaptation import Adaptation
from flight_rl.control.phihp.model import Model
from flight_rl.control.phihp.networks import Agent
from flight_rl.control.phihp.planner import Planner, PlannerSettings
from flight_rl.control.phihp.signals import Screen, Trend, dynamic_pressure

WEAKEST = 0.1
"""A surface less effective than this is moved no faster than one that is just so effective. One that seems
dead, as beyond a jam, is not taken for inverted: it could then stay at the wrong limit for good."""

WEAKENING = 0.9
"""A surface is taken to lose no more than this factor a plan. Otherwise an estimate that crosses zero, on its
way to an inversion, would throw the surface the wrong way."""

STALL_MARGIN = math.radians(1.0)
"""This near the stall nothing is learned: the stall's nose-down break would pass for an inverted elevator."""

_MEASURED = np.array(
    [interface.P, interface.Q, interface.R, interface.ALPHA, interface.BETA, interface.ROLL, interface.PITCH]
)
_STATUS_ROWS = [rows.P, rows.Q, rows.R, rows.ALPHA, rows.PITCH, rows.ROLL, rows.BETA]
_DEFLECTIONS = slice(rows.DEFLECTION, rows.DEFLECTION + 3)
_LARGEST_TRENDS = np.array([[1.5], [1.0], [3.0]])
_NUDGE = 0.01  # rad, or rad/s
_NUDGES = _NUDGE * np.eye(rows.ROWS, 4, 1 - rows.DEFLECTION)
_NUDGES[:, 0] = 0.0
_NO_ACTIONS = np.zeros((3, 4))


class PlanningAttitudeLoop(AttitudeLoop):
    """Without an agent it plans by plain CEM, as it does while it collects its training data.

    Attributes:
        state: The prior's state at the latest reading, with the deflections that act during the next step.
    """

    def __init__(
        self,
        model: Model,
        agent: Agent | None,
        settings: PlannerSettings,
        seed: int = 0,
        airframe: Airframe | None = None,
    ) -> None:
        super().__init__(airframe)
        self._model, self._agent, self._settings, self._seed = model, agent, settings, seed
        self._instant, self._one_step = model.prior.with_step(0.0), model.prior.with_step(DT)
        self._period = round(model.prior.dt / DT)
        self.reset()

    def reset(self) -> None:
        """Start from the trained model and the planner's first random numbers."""
        super().reset()
        self.learning = self._agent is not None
        self.state = np.zeros(rows.ROWS)
        self._screen = Screen(self.airframe)
        self._planner = Planner(self._model, self._agent, self._settings, np.random.default_rng(self._seed))
        self._adaptation = Adaptation()
        self._trends = Trend(), Trend(), Trend()
        self._sensitivity = np.zeros((rows.DRIVEN, 3))
        self._action = np.zeros((3, 1))
        self._move = np.zeros(3)
        self._strength = np.ones(3)
        self._command_at_plan = np.zeros(3)
        self._steps = self._reversions = 0

    def _command(self, reading: Vector, reference: Reference, pitch: float) -> Vector:
        for trend, value in zip(self._trends, (pitch, reference.roll, reference.sideslip), strict=True):
            trend.add(value)
        self._update_model(self._screen(reading))
        if self._steps % self._period == 0:
            self._plan()
        self._steps += 1
        return self._last_command + self._move

    def _update_model(self, reading: Vector) -> None:
        """The last command has not acted yet: the aircraft answers one step late."""
        state, estimates = self.state, self._adaptation.estimates
        state[: rows.MOVING] = reading[_MEASURED]
        state[rows.SLOW_YAW] += DT / rows.WASHOUT_TIME * (state[rows.R] - state[rows.SLOW_YAW])
        state[rows.AIRSPEED], state[rows.PRESSURE] = reading[interface.AIRSPEED], dynamic_pressure(reading)
        learning = self.learning and state.item(rows.ALPHA) < self.airframe.stall_alpha - STALL_MARGIN
        state[: rows.DRIVEN] = self._adaptation.correct(state[: rows.DRIVEN], self._sensitivity, learning)
        state[rows.OFFSET : rows.OFFSET + rows.DRIVEN] = estimates[:, adaptation.OFFSET]
        state[_DEFLECTIONS] = self._adaptation.effectiveness * self._last_command
        nudged = self._model.accelerations(state[:, None] + _NUDGES, _NO_ACTIONS)
        self._sensitivity = (nudged[:, 1:] - nudged[:, :1]) / _NUDGE
        self._adaptation.predict(nudged[:, 0], self._sensitivity, self._last_command)

    def _plan(self) -> None:
        state, effectiveness = self.state[:, None].copy(), self._adaptation.effectiveness
        trends = np.array([trend.derivatives() for trend in self._trends]).T
        state[rows.WANTED :, 0] = trends.clip(-_LARGEST_TRENDS, _LARGEST_TRENDS).ravel()
        self._strength = np.maximum(np.abs(effectiveness), np.maximum(WEAKENING * self._strength, WEAKEST))
        gain = np.copysign(self._strength, effectiveness + WEAKEST / 2)
        room = gain * (np.array([self.airframe.command_low, self.airframe.command_high]) - self._last_command)
        limits = state[_DEFLECTIONS, 0] + np.sort(room, axis=0)
        state[rows.LOWEST : rows.HIGHEST + 3, 0] = limits.ravel()
        # As in a rollout, the rates that the policy sees are those from before its last action.
        earlier = state.copy()
        earlier[_DEFLECTIONS, 0] = effectiveness * self._command_at_plan
        accelerations = self._model.accelerations(earlier, self._action)
        state = self._instant.advance(state, self._action, accelerations)
        self._action = self._planner.act(state).astype(np.float64)
        planned = self._model.prior.advance(state, self._action, accelerations) - state
        self._move = planned[_DEFLECTIONS, 0] / gain / self._period
        self._command_at_plan = self._last_command

    def revert(self) -> None:
        """Return to the trained surfaces' effectiveness."""
        self._adaptation.revert(self._sensitivity)
        self._reversions += 1

    def status(self) -> LearnerStatus | None:
        """The model, linearised at the latest reading. What adapts is the effectiveness, not the policy."""
        if self._steps == 0:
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
        effectiveness = self._adaptation.effectiveness
        return LearnerStatus(
            state_matrix=slopes[:, :-3],
            input_matrix=slopes[:, -3:] * effectiveness,
            effectiveness=effectiveness,
            innovation=self._adaptation.innovation,
            weight_change=float(np.linalg.norm(effectiveness - 1.0)),
            learning=self.learning,
            reversions=self._reversions,
        )
