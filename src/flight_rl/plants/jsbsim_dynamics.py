"""A JSBSim model as `Dynamics`. It is flown through its own flight controls, with their dampers and lags."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from citation_sim.checks import Floats
from flight_rl.errors import InputError
from flight_rl.plants.dynamics import air_velocity, body_to_earth, flow_jacobian
from flight_rl.plants.jsbsim_engines import Engines
from flight_rl.plants.jsbsim_model import EARTH_RADIUS, load_model

_FOOT = 0.3048  # m
_PROPERTY = re.compile(r"(/?[A-Za-z_][\w.-]*(\[\d{1,4}\])?)(/[A-Za-z_][\w.-]*(\[\d{1,4}\])?)*", re.ASCII)
_COMMANDS = ("fcs/elevator-cmd-norm", "fcs/aileron-cmd-norm", "fcs/rudder-cmd-norm")
_POSITIONS = ("fcs/elevator-pos-rad", "fcs/left-aileron-pos-rad", "fcs/rudder-pos-rad")
_WIND = tuple(f"atmosphere/wind-{axis}-fps" for axis in ("north", "east", "down"))
_STATES = {
    **{f"velocities/{rate}-rad_sec": 1.0 for rate in "pqr"},
    "velocities/vt-fps": _FOOT,
    **{f"aero/{angle}-rad": 1.0 for angle in ("alpha", "beta")},
    **{f"attitude/{angle}-rad": 1.0 for angle in ("phi", "theta", "psi")},
    "position/h-sl-ft": _FOOT,
    **{f"position/{angle}-gc-rad": EARTH_RADIUS for angle in ("lat", "long")},
}
_MOTION = (
    *(f"forces/fb{axis}-total-lbs" for axis in "xyz"),
    "inertia/mass-slugs",
    *(f"velocities/v-{axis}-fps" for axis in ("north", "east", "down")),
)
_ACCELERATIONS = (
    *(f"accelerations/{rate}dot-rad_sec2" for rate in "pqr"),
    *(f"accelerations/{speed}dot-ft_sec2" for speed in "uvw"),
)
_INITIAL = (
    "ic/h-sl-ft",
    *(f"ic/{angle}-rad" for angle in ("phi", "theta", "psi-true")),
    *(f"ic/{rate}-rad_sec" for rate in "pqr"),
    *(f"ic/v{axis}-fps" for axis in "ned"),
)
_INTEGRATORS = tuple(
    f"simulation/integrator/{what}/{kind}"
    for what in ("rate", "position")
    for kind in ("rotational", "translational")
)

_ASSUMED_TRAVEL = math.radians(20.0)  # of a surface whose model gives no angle
_SMALL_COMMAND = 0.1  # of the whole travel
_EXCURSIONS = (0.3, 0.6)  # of the whole travel
_ACTUATOR_STEPS = 300  # in which the slowest comes to rest
_LEAST_BACKLASH = 1e-4  # rad
_SETTLING_STEPS = 10  # between two looks at the accelerations
_MOST_SETTLING_LOOKS = 400
_SETTLED = 2e-5  # rad/s^2 or ft/s^2 of change between two looks
_LEANING_INTERVAL = 100  # steps
_MORE_THRUST = 1.05
_STILL_AIR = (0.0, 0.0, 0.0)


class JsbsimDynamics:
    """With the gear up and the engines' levers set for the most thrust, unless `properties` differ."""

    def __init__(
        self, model: Path, properties: Mapping[str, float], altitude: float, airspeed: float
    ) -> None:
        self._model, self._properties, self._altitude = model, properties, altitude
        self._propeller_lever = 1.0
        self._load()
        self.engines = self._engines.count
        self._throttle: Sequence[float] = [1.0] * self.engines
        cruise = np.array([0, 0, 0, airspeed, 0, 0, 0, 0, 0, altitude, 0, 0], dtype=np.float64)
        self._measure_travel(cruise)
        self._choose_propeller_speed(cruise)

    @property
    def grounded(self) -> bool:
        return bool(self._fdm["position/h-agl-ft"] <= 0 or self._fdm["forces/fbz-gear-lbs"])

    def accelerations(self, state: Floats, surfaces: Floats, throttle: Floats) -> Floats:
        self._command(surfaces.tolist(), throttle.tolist())
        settled = self._hold(state, _STILL_AIR)
        if self.grounded:
            raise InputError(f"it touches the ground at {state[9]:g} m; raise altitude_m")
        return np.append(settled[:3], np.linalg.solve(flow_jacobian(state), _FOOT * settled[3:]))

    def backlash(self, state: Floats) -> Floats:
        """Half the gap between coming to neutral from above and from below.

        An integrator in the controls leaves a gap too, but one that grows with the excursion.
        """

        def neutral_after(excursion: float) -> Floats:
            for command in (excursion, 0.0):
                for write in self._commands:
                    write(command)
                for _ in range(_ACTUATOR_STEPS):
                    self._fdm.run()
            return np.array([read() for read in self._positions])

        self._hold(state, _STILL_AIR)
        with self._standing_still():
            self._fdm.set_trim_status(False)  # so that actuators have their flaws
            near, far = (np.abs(neutral_after(size) - neutral_after(-size)) / 2 for size in _EXCURSIONS)
        return np.where(np.isclose(near, far, rtol=0.1, atol=0) & (far > _LEAST_BACKLASH), far, 0.0)

    def start(self, state: Floats, surfaces: Floats, throttle: Floats, wind: Sequence[float]) -> None:
        self._load()  # Nothing else clears all that a model remembers.
        self._command(surfaces.tolist(), throttle.tolist())
        self._hold(state, wind)
        self._wind, self._heading, self._steps = wind, state.item(8), 0

    def step(
        self, surfaces: Sequence[float], throttle: Sequence[float], wind: Sequence[float]
    ) -> list[float]:
        self._command(surfaces, throttle)
        if wind != self._wind:
            self._blow(wind)
        self._steps += 1
        if not self._steps % _LEANING_INTERVAL:
            self._engines.lean()
        self._fdm.run()
        state = [read() * unit for read, unit in self._states]
        state[8] = self._heading = self._heading + math.remainder(state[8] - self._heading, math.tau)
        return state

    def motion(self) -> list[float]:
        fx, fy, fz, mass, north, east, down = [read() for read in self._motion]
        angles = [
            sign * read() if sign else commanded  # The sign is 0 where the model gives no angle.
            for sign, read, commanded in zip(
                self._position_signs, self._positions, self._surfaces, strict=True
            )
        ]
        per_mass = _FOOT / mass
        return [
            *angles,
            fx * per_mass,
            fy * per_mass,
            fz * per_mass,
            north * _FOOT,
            east * _FOOT,
            down * _FOOT,
        ]

    def _load(self) -> None:
        self._fdm = fdm = load_model(self._model)
        manager = fdm.get_property_manager()
        self._commands = [manager.get_node(name).set_double_value for name in _COMMANDS]
        self._winds = [manager.get_node(name).set_double_value for name in _WIND]
        self._states = [(manager.get_node(name).get_double_value, unit) for name, unit in _STATES.items()]
        self._positions = [manager.get_node(name).get_double_value for name in _POSITIONS]
        self._motion = [manager.get_node(name).get_double_value for name in _MOTION]
        for name, value in {"gear/gear-cmd-norm": 0.0, **self._properties}.items():
            if not _has_property(manager, name):
                raise InputError(f"properties: the model has no {name!r}")
            fdm[name] = value
        self._engines = Engines(fdm, self._properties)
        self._engines.set_propellers(self._propeller_lever)
        fdm["ic/h-sl-ft"] = self._altitude / _FOOT
        with self._standing_still():
            self._engines.start()

    def _choose_propeller_speed(self, state: Floats) -> None:
        """The highest, unless the lowest gives more thrust at full throttle."""

        def thrust(lever: float) -> float:
            self._engines.set_propellers(lever)
            self._hold(state, _STILL_AIR)
            return float(self._fdm["forces/fbx-prop-lbs"])

        if thrust(0.0) > _MORE_THRUST * thrust(1.0):
            self._propeller_lever = 0.0
            self._engines.set_propellers(0.0)

    def _measure_travel(self, state: Floats) -> None:
        """Each surface's angle per unit of command, either way, and where it stops."""
        angles = []
        for command in (-1.0, -_SMALL_COMMAND, 0.0, _SMALL_COMMAND, 1.0):
            for write in self._commands:
                write(command)
            self._hold(state, _STILL_AIR)
            angles.append([self._fdm[name] for name in _POSITIONS])
        moved = np.array(angles).T - np.array(angles[2])[:, None]
        known = (moved[:, 1] * moved[:, 3] < 0)[:, None]
        self._position_signs = np.sign(moved[:, 3] * known[:, 0]).tolist()
        self.travel = np.where(known, np.abs(moved[:, [0, 4]]), _ASSUMED_TRAVEL) * (-1, 1)
        self._gearing = np.where(known, np.abs(moved[:, [1, 3]]) / _SMALL_COMMAND, _ASSUMED_TRAVEL).tolist()

    def _command(self, surfaces: Sequence[float], throttle: Sequence[float]) -> None:
        self._surfaces, self._throttle = surfaces, throttle
        for write, angle, (negative, positive) in zip(self._commands, surfaces, self._gearing, strict=True):
            write(angle / (positive if angle > 0 else negative))
        self._engines.set_throttles(throttle)

    def _blow(self, wind: Sequence[float]) -> None:
        self._wind = wind
        for write, speed in zip(self._winds, wind, strict=True):
            write(speed / _FOOT)

    def _hold(self, state: Floats, wind: Sequence[float]) -> Floats:
        """Keep the aircraft in `state` until engines and controls have settled; gives `_ACCELERATIONS`."""
        fdm = self._fdm
        velocity = (body_to_earth(state) @ air_velocity(state) + wind) / _FOOT
        for name, value in zip(_INITIAL, (state[9] / _FOOT, *state[6:9], *state[:3], *velocity), strict=True):
            fdm[name] = value
        with self._standing_still():
            self._blow(wind)
            self._engines.lean()
            return self._settle()

    def _settle(self) -> Floats:
        now = np.full(len(_ACCELERATIONS), np.inf)
        for _ in range(_MOST_SETTLING_LOOKS):
            for _ in range(_SETTLING_STEPS):
                self._engines.set_throttles(self._throttle)  # As in flight, since a model may overwrite them.
                self._fdm.run()
            before, now = now, np.array([self._fdm[name] for name in _ACCELERATIONS])
            if not np.abs(now - before).max() > _SETTLED:
                break
        return now

    @contextmanager
    def _standing_still(self) -> Iterator[None]:
        """In the initial condition, while time runs. Actuators move at once."""
        fdm = self._fdm
        fdm.set_trim_status(True)
        fdm.run_ic()
        integrators = {name: fdm[name] for name in _INTEGRATORS}
        for name in integrators:
            fdm[name] = 0
        yield
        for name, integrator in integrators.items():
            fdm[name] = integrator
        fdm.set_trim_status(False)


def _has_property(manager: Any, name: str) -> bool:
    """JSBSim ends the process at a name that is not well formed, so such a one is never passed to it."""
    return bool(_PROPERTY.fullmatch(name) and manager.hasNode(name))
