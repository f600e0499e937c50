"""A user's equations of motion as `Dynamics`: the kinematics, the wind and the integration are added here."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from citation_sim import TIME_STEP
from citation_sim.checks import Floats
from flight_rl.errors import FlightRlError, InputError
from flight_rl.plants.dynamics import air_velocity, body_to_earth, euler_rates, flow_jacobian
from flight_rl.user_code import users_traceback

_GRAVITY = 9.80665  # m/s^2
_MOST_ENGINES = 16


class EquationDynamics:
    """`model` has the `accelerations` of `Dynamics`, and may have a number of `engines`."""

    def __init__(self, model: Any) -> None:
        self._model = model
        self.travel = np.full((3, 2), (-np.inf, np.inf))  # The user's class gives the stops.
        self.engines: int = getattr(model, "engines", 1)
        if not isinstance(self.engines, int) or not 1 <= self.engines <= _MOST_ENGINES:
            raise InputError(
                f"engines: should be a whole number from 1 to {_MOST_ENGINES}, not {self.engines!r}"
            )

    @property
    def grounded(self) -> bool:
        return self._state.item(9) <= 0

    def accelerations(self, state: Floats, surfaces: Floats, throttle: Floats) -> Floats:
        try:
            given = self._model.accelerations(state.copy(), surfaces.copy(), throttle.copy())
            rates = np.array(given, dtype=np.float64)
        except Exception as error:
            raise FlightRlError(
                f"the aircraft's accelerations() failed:\n{users_traceback(error)}"
            ) from error
        if rates.shape != (6,):
            raise InputError(
                f"accelerations() gave {given!r:.80}, not the rates of p, q, r, airspeed, alpha and beta"
            )
        return rates

    def backlash(self, state: Floats) -> Floats:
        return np.zeros(len(self.travel))

    def start(self, state: Floats, surfaces: Floats, throttle: Floats, wind: Sequence[float]) -> None:
        self._state, self._inputs, self._wind = state, (surfaces, throttle), np.array(wind)
        self._rates = self._rates_at(state)

    def step(
        self, surfaces: Sequence[float], throttle: Sequence[float], wind: Sequence[float]
    ) -> list[float]:
        """One step of the midpoint rule."""
        state = self._state + TIME_STEP * self._rates_at(self._state + TIME_STEP / 2 * self._rates)
        if (change := wind - self._wind).any():
            # Inertia keeps the velocity over the ground, so the one through the air takes up the change.
            u, v, w = air_velocity(state) - change @ body_to_earth(state)
            state[3:6] = math.hypot(u, v, w), math.atan2(w, u), math.atan2(v, math.hypot(u, w))
        self._state, self._inputs, self._wind = (
            state,
            (np.array(surfaces), np.array(throttle)),
            np.array(wind),
        )
        self._rates = self._rates_at(state)
        return list(state)

    def motion(self) -> list[float]:
        state, rates = self._state, self._rates
        (p, q, r), (u, v, w) = state[:3].tolist(), air_velocity(state).tolist()
        acceleration = flow_jacobian(state) @ rates[3:6] + (q * w - r * v, r * u - p * w, p * v - q * u)
        force = acceleration - _GRAVITY * body_to_earth(state)[2]
        return [*self._inputs[0], *force, rates[10], rates[11], -rates[9]]

    def _rates_at(self, state: Floats) -> Floats:
        north, east, down = (body_to_earth(state) @ air_velocity(state) + self._wind).tolist()
        return np.concatenate(
            (self.accelerations(state, *self._inputs), euler_rates(state), (-down, north, east))
        )
