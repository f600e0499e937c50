"""The altitude loop: plans the rate of the pitch reference at 10 Hz.

No sensor gives the climb rate. An observer finds it, and the model's offset, from the altitude.
"""

import math

import numpy as np

from flight_rl.airframe import Airframe
from flight_rl.control import interface
from flight_rl.control.interface import DT, AltitudeLoop, Reference, Vector
from flight_rl.control.phihp import altitude_prior as rows
from flight_rl.control.phihp.model import Model
from flight_rl.control.phihp.networks import Agent
from flight_rl.control.phihp.planner import Planner, PlannerSettings
from flight_rl.control.phihp.signals import Screen, Trend, dynamic_pressure

OBSERVER_POLE = 2.5  # rad/s, three times over
LARGEST_INNOVATION = 5.0  # m; what lies beyond is a jump of the sensor, not a climb
LARGEST_LEAD = math.radians(3.0)  # of the reference over the pitch, so that it cannot wind up
LARGEST_CLIMB = 30.0  # m/s
FARTHEST = 1000.0  # m

_NO_ACTION = np.zeros((1, 1))


def write_measured(state: Vector, reading: Vector) -> None:
    """Fill in the rows of the prior's state that a screened reading gives."""
    roll = reading.item(interface.ROLL)
    state[rows.PITCH], state[rows.BANK_COSINE] = reading[interface.PITCH], math.cos(roll)
    state[rows.AIRSPEED], state[rows.PRESSURE] = reading[interface.AIRSPEED], dynamic_pressure(reading)


class PlanningAltitudeLoop(AltitudeLoop):
    """The outer PhIHP."""

    def __init__(
        self, model: Model, agent: Agent, settings: PlannerSettings, airframe: Airframe | None = None
    ) -> None:
        super().__init__(airframe)
        self._model, self._agent, self._settings = model, agent, settings
        self._instant = model.prior.with_step(0.0)
        self._period = round(model.prior.dt / DT)
        self.reset()

    def reset(self) -> None:
        """Start from the trained model and the planner's first random numbers."""
        super().reset()
        self._screen = Screen(self.airframe)
        self._planner = Planner(self._model, self._agent, self._settings, np.random.default_rng(0))
        self._state = np.zeros(rows.ROWS)
        self._trend = Trend()
        self._altitude = self._wanted_pitch = self._wanted_rate = 0.0
        self._steps = 0

    def _pitch(self, reading: Vector, reference: Reference, last_command: Vector) -> float:
        reading, state = self._screen(reading), self._state
        pitch, altitude = reading.item(interface.PITCH), reading.item(interface.ALTITUDE)
        write_measured(state, reading)
        if self._steps == 0:
            self._altitude, self._wanted_pitch = altitude, pitch
            state[rows.CLIMB] = state[rows.AIRSPEED] * math.sin(pitch - reading[interface.ALPHA])
        acceleration = self._model.accelerations(state[:, None], _NO_ACTION)
        self._observe(altitude, acceleration.item())
        self._trend.add(reference.altitude)
        if self._steps % self._period == 0:
            wanted_climb = min(max(self._trend.derivatives()[1], -LARGEST_CLIMB), LARGEST_CLIMB)
            error = min(max(reference.altitude - self._altitude, -FARTHEST), FARTHEST)
            state[rows.ERROR], state[rows.WANTED_CLIMB] = error, wanted_climb
            action = self._planner.act(self._instant.advance(state[:, None], _NO_ACTION, acceleration))
            self._wanted_rate = rows.FULL_ACTION * action.item() / state.item(rows.AIRSPEED)
        self._steps += 1
        state[rows.PITCH_RATE] += DT / rows.PITCH_LAG * (self._wanted_rate - state[rows.PITCH_RATE])
        wanted = self._wanted_pitch + DT * state.item(rows.PITCH_RATE)
        self._wanted_pitch = min(max(wanted, pitch - LARGEST_LEAD), pitch + LARGEST_LEAD)
        return self._wanted_pitch

    def _observe(self, altitude: float, acceleration: float) -> None:
        state = self._state
        innovation = min(max(altitude - self._altitude, -LARGEST_INNOVATION), LARGEST_INNOVATION)
        self._altitude = (
            altitude - innovation + DT * (state.item(rows.CLIMB) + 3 * OBSERVER_POLE * innovation)
        )
        state[rows.CLIMB] += DT * (acceleration + state[rows.OFFSET] + 3 * OBSERVER_POLE**2 * innovation)
        state[rows.OFFSET] += DT * OBSERVER_POLE**3 * innovation
