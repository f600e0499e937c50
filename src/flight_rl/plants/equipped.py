"""Bare dynamics as a plant: trimmed, and given servos, weather and an auto-throttle."""

import math
from collections.abc import Callable, Collection, Sequence
from functools import lru_cache

import numpy as np

from citation_sim import TIME_STEP, Servos
from citation_sim.checks import Floats
from citation_sim.conditions import moving_air, moving_servos
from flight_rl.airframe import LINEAR_STATES, Airframe
from flight_rl.errors import FlightRlError, InputError
from flight_rl.plants.aircraft_file import Cruise
from flight_rl.plants.dynamics import Dynamics
from flight_rl.plants.interface import SLOWEST_SERVO_RATES, Conditions, Damage
from flight_rl.plants.survey import Survey, Trim

_AIRSPEED, _HEADING = LINEAR_STATES.index("airspeed"), len(LINEAR_STATES)
_TRIMS_KEPT = 64


class SurveyedAircraft:
    """All that is found once for an aircraft, and that its plants share. `build` gives new dynamics."""

    def __init__(self, label: str, build: Callable[[], Dynamics], given: Cruise) -> None:
        self.build, self.given = build, given
        self.trim_at = lru_cache(_TRIMS_KEPT)(self._trim_at)
        dynamics = build()
        survey = Survey(dynamics, given.altitude_m, given.airspeed_mps)
        signs = [surface.sign for surface in given.surfaces]
        if not all(signs):
            signs = [sign or found for sign, found in zip(signs, survey.signs(), strict=True)]
        self.signs = np.array(signs, dtype=np.float64)
        self._stall_alpha = math.radians(given.stall_alpha_deg or 0) or survey.stall_alpha()
        self._travel = np.sort(dynamics.travel * self.signs[:, None])  # with this project's signs
        for limits, surface in zip(self._travel, given.surfaces, strict=True):
            if surface.travel_deg:
                limits[:] = np.radians(surface.travel_deg)
        trim = self.trim_at(given.altitude_m, given.airspeed_mps)
        low, high = self._travel.T
        command = (trim.surfaces * self.signs).tolist()
        found = Airframe(
            name=label,
            command_low=low.tolist(),
            command_high=high.tolist(),
            servo_rates=SLOWEST_SERVO_RATES,
            stall_alpha=self._stall_alpha,
            altitude=given.altitude_m,
            airspeed=given.airspeed_mps,
            trim_alpha=trim.alpha,
            trim_command=command,
            trim_throttle=trim.throttle,
            initial_command=command,
            state_matrix=survey.state_matrix(trim).tolist(),
            input_matrix=(survey.input_matrix(trim) * self.signs).tolist(),
            thrust_matrix=survey.thrust_matrix(trim).tolist(),
            backlash=dynamics.backlash(trim.state(given.altitude_m, given.airspeed_mps)).tolist(),
        )
        self.airframe = given.over(found)

    def _trim_at(self, altitude: float, airspeed: float) -> Trim:
        """On new dynamics, so that a trim does not depend on those before it."""
        given = self.given
        if given.trim and (altitude, airspeed) == (given.altitude_m, given.airspeed_mps):
            angles = np.radians([given.trim.elevator_deg, given.trim.aileron_deg, given.trim.rudder_deg])
            elevator, aileron, rudder = (angles * self.signs).tolist()
            return Trim(
                math.radians(given.trim.alpha_deg), 0.0, elevator, aileron, rudder, given.trim.throttle
            )
        travel = np.sort(self._travel * self.signs[:, None])
        return Survey(self.build(), altitude, airspeed).trim(self._stall_alpha, travel)


class EquippedPlant:
    """It starts trimmed. A failed engine's throttle is cut back, so it keeps its idle thrust."""

    damage_kinds: Collection[str] = ("engine_failure",)

    def __init__(self, name: str, aircraft: SurveyedAircraft) -> None:
        self.name = name
        self.airframe = airframe = aircraft.airframe
        self._aircraft = aircraft
        self._dynamics = aircraft.build()
        self._surfaces = list(
            zip(aircraft.signs.tolist(), airframe.command_low, airframe.command_high, strict=True)
        )
        self._reversed = np.flatnonzero(aircraft.signs < 0).tolist()
        thrust = sum(engine[_AIRSPEED] for engine in airframe.thrust_matrix)
        law = aircraft.given.auto_throttle
        self._gain = law.bandwidth_radps / thrust if thrust > 0 else 0.0  # throttle per m/s
        self._integral_gain = self._gain * TIME_STEP / law.integral_s

    @property
    def grounded(self) -> bool:
        return self._dynamics.grounded

    def reset(self, conditions: Conditions) -> Floats:
        altitude, airspeed, servos, wind, seed = conditions
        try:
            trim = self._aircraft.trim_at(altitude, airspeed)
        except InputError as error:
            raise InputError(f"{self.name}: {error}") from None
        state = trim.state(altitude, airspeed)
        self._dynamics.start(
            state, trim.surfaces, np.full(self._dynamics.engines, trim.throttle), wind.steady
        )
        self._servos = None if servos == Servos() else moving_servos(servos, trim.surfaces.tolist())
        self._air = moving_air(wind, seed) if wind.turbulence or wind.gusts else None
        self._wind: Sequence[float] = wind.steady
        self._airspeed = self._wanted_airspeed = airspeed
        self._heading = 0.0
        self._steady_throttle = trim.throttle
        self._engine_health: Sequence[float] = ()
        return state

    def step(self, surfaces: Floats, throttle: Sequence[float] | None = None) -> Floats:
        deflections = [
            sign * (low if angle < low else high if angle > high else angle)
            for angle, (sign, low, high) in zip(surfaces.tolist(), self._surfaces, strict=True)
        ]
        if self._servos:
            deflections = self._servos.move(deflections)
        if self._air:
            self._wind = self._air.advance(self._airspeed, self._heading)
        if throttle is None:
            throttle = [self._auto_throttle()] * self._dynamics.engines
        if self._engine_health:
            throttle = [lever * health for lever, health in zip(throttle, self._engine_health, strict=True)]
        state = self._dynamics.step(deflections, throttle, self._wind)
        if not math.isfinite(sum(state)):
            raise FlightRlError(f"{self.name}: the state is no longer finite, so the model has broken down")
        self._airspeed, self._heading = state[_AIRSPEED], state[_HEADING]
        return np.array(state)

    def motion(self) -> Floats:
        motion = self._dynamics.motion()
        for surface in self._reversed:
            motion[surface] = -motion[surface]
        return np.array(motion)

    def hold_airspeed(self, airspeed: float) -> None:
        self._wanted_airspeed = airspeed

    def damage(self, damage: Damage, engine_health: Sequence[float] = ()) -> None:
        if any(damage):
            raise InputError(f"the aircraft {self.name} has no model of {', '.join(Damage._fields)}")
        self._engine_health = engine_health

    def _auto_throttle(self) -> float:
        error = self._wanted_airspeed - self._airspeed
        lever = self._steady_throttle + self._gain * error
        if 0.0 <= lever <= 1.0:
            self._steady_throttle += self._integral_gain * error
            return lever
        return 0.0 if lever < 0.0 else 1.0
