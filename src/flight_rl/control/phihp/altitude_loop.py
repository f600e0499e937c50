"""The altitude loop: plans the rate of the pitch reference at 10 Hz."""

import math

import numpy as np

from flight_rl.airframe import Airframe
from flight_rl.control import interface
from flight_rl.control.estimation.estimates import CLIMB_RATE
from flight_rl.control.estimation.in_flight import EstimatingAltitudeLoop, SharedEstimator
from flight_rl.control.interface import DT, Reference, Vector
from flight_rl.control.phihp import altitude_prior as rows
from flight_rl.control.phihp.model import Model
from flight_rl.control.phihp.networks import Agent
from flight_rl.control.phihp.planner import Planner, PlannerSettings
from flight_rl.control.phihp.signals import OffsetObserver, Trend, air_data

OFFSET_BANDWIDTH = 2.0  # rad/s
LARGEST_LEAD = math.radians(3.0)  # of the reference over the pitch, so that it cannot wind up
LARGEST_CLIMB = 30.0  # m/s
FARTHEST = 1000.0  # m

_NO_ACTION = np.zeros((1, 1))


def write_measured(state: Vector, reading: Vector, airframe: Airframe) -> None:
    """Fill in the rows of the prior's state that a reading gives."""
    state[rows.PITCH], state[rows.BANK_COSINE] = (
        reading[interface.PITCH],
        math.cos(reading.item(interface.ROLL)),
    )
    state[rows.AIRSPEED], state[rows.PRESSURE] = air_data(reading, airframe)


class PlanningAltitudeLoop(EstimatingAltitudeLoop):
    """The outer PhIHP."""

    def __init__(
        self, model: Model, agent: Agent, settings: PlannerSettings, estimator: SharedEstimator
    ) -> None:
        super().__init__(estimator.airframe, estimator)
        self._model, self._agent, self._settings = model, agent, settings
        self._instant = model.prior.with_step(0.0)
        self._period = round(model.prior.dt / DT)
        self.reset()

    def reset(self) -> None:
        """Start from the trained model and the planner's first random numbers."""
        super().reset()
        self._planner = Planner(self._model, self._agent, self._settings, np.random.default_rng(0))
        self._state = np.zeros(rows.ROWS)
        self._trend, self._observer = Trend(), OffsetObserver([OFFSET_BANDWIDTH])
        self._wanted_pitch = self._wanted_rate = 0.0
        self._steps = 0

    def _pitch(self, reading: Vector, reference: Reference, last_command: Vector) -> float:
        state, pitch = self._state, reading.item(interface.PITCH)
        write_measured(state, reading, self.airframe)
        state[rows.CLIMB] = reading[CLIMB_RATE]
        if self._steps == 0:
            self._wanted_pitch = pitch
        acceleration = self._model.accelerations(state[:, None], _NO_ACTION)
        self._observer.step(state[[rows.CLIMB]], acceleration[0])
        state[rows.OFFSET] = self._observer.offsets[0]
        self._trend.add(reference.altitude)
        if self._steps % self._period == 0:
            wanted_climb = min(max(self._trend.derivatives()[1], -LARGEST_CLIMB), LARGEST_CLIMB)
            error = min(max(reference.altitude - reading.item(interface.ALTITUDE), -FARTHEST), FARTHEST)
            state[rows.ERROR], state[rows.WANTED_CLIMB] = error, wanted_climb
            action = self._planner.act(self._instant.advance(state[:, None], _NO_ACTION, acceleration))
            self._wanted_rate = rows.FULL_ACTION * action.item() / state.item(rows.AIRSPEED)
        self._steps += 1
        state[rows.PITCH_RATE] += DT / rows.PITCH_LAG * (self._wanted_rate - state[rows.PITCH_RATE])
        wanted = self._wanted_pitch + DT * state.item(rows.PITCH_RATE)
        self._wanted_pitch = min(max(wanted, pitch - LARGEST_LEAD), pitch + LARGEST_LEAD)
        return self._wanted_pitch
