"""A JSBSim model as `Dynamics`. It is flown through its own flight controls, with their dampers and lags."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from citation_sim import TIME_STEP
from citation_sim.checks import Floats
from flight_rl.errors import InputError
from flight_rl.plants.dynamics import air_velocity, body_to_earth, flow_jacobian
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
    *_POSITIONS,
    *(f"forces/fb{axis}-total-lbs" for axis in "xyz"),
    *(f"velocities/v-{axis}-fps" for axis in ("north", "east", "down")),
    "inertia/mass-slugs",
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
_SETTLING_STEPS = 10  # between two looks at the accelerations
_MOST_SETTLING_LOOKS = 400
_SETTLED = 2e-5  # rad/s^2 or ft/s^2 of change between two looks
_SPIN_UP_STEPS = np.geomspace(1e-5, TIME_STEP, 300)  # s; a propeller's torque has no bound at rest
_STARTING_THROTTLE = 0.7
_LEANING_INTERVAL = 100  # steps


class JsbsimDynamics:
    """Gear up, propellers at full speed and mixture leaned with altitude, unless `properties` differ."""

    def __init__(
        self, model: Path, properties: Mapping[str, float], altitude: float, airspeed: float
    ) -> None:
        self._model, self._properties, self._altitude = model, properties, altitude
        self._load()
        self._measure_travel(np.array([0, 0, 0, airspeed, 0, 0, 0, 0, 0, altitude, 0, 0], dtype=np.float64))

    @property
    def grounded(self) -> bool:
        return bool(self._fdm["position/h-agl-ft"] <= 0 or self._fdm["forces/fbz-gear-lbs"])

    def accelerations(self, state: Floats, surfaces: Floats, throttle: Floats) -> Floats:
        self._command(surfaces.tolist(), throttle.tolist())
        settled = self._hold(state, (0.0, 0.0, 0.0))
        return np.append(settled[:3], np.linalg.solve(flow_jacobian(state), _FOOT * settled[3:]))

    def start(self, state: Floats, surfaces: Floats, throttle: Floats, wind: Sequence[float]) -> None:
        self._load()  # Nothing else clears all that a model remembers.
        self._command(surfaces.tolist(), throttle.tolist())
        self._hold(state, wind)
        self._wind, self._heading, self._steps = wind, state.item(8), 0

    def step(self, surfaces: Sequence[float], throttle: Sequence[float], wind: Sequence[float]) -> Floats:
        self._command(surfaces, throttle)
        if wind != self._wind:
            self._blow(wind)
        self._steps += 1
        if not self._steps % _LEANING_INTERVAL:
            self._lean()
        self._fdm.run()
        state = [read() * unit for read, unit in self._states]
        state[8] = self._heading = self._heading + math.remainder(state[8] - self._heading, math.tau)
        return np.array(state)

    def motion(self) -> Floats:
        *values, mass = [read() for read in self._motion]
        for index, sign in enumerate(self._position_signs):  # which is 0 where the model gives no angle
            values[index] = sign * values[index] if sign else self._surfaces[index]
        motion: Floats = np.array(values) * (1.0, 1.0, 1.0, *[_FOOT / mass] * 3, _FOOT, _FOOT, _FOOT)
        return motion

    def _load(self) -> None:
        self._fdm = fdm = load_model(self._model)
        self.engines: int = fdm.get_propulsion().get_num_engines()
        if not self.engines:
            raise InputError("it has no engine, so it cannot fly level")
        manager = fdm.get_property_manager()

        def setters(*names: str) -> list[Callable[[float], Any]]:
            return [manager.get_node(name).set_double_value for name in names]

        from_left = sorted(range(self.engines), key=lambda n: fdm[f"propulsion/engine[{n}]/y-position"])
        mixtures = (f"fcs/mixture-cmd-norm[{n}]" for n in from_left)
        self._commands = setters(*_COMMANDS)
        # Some models read FlightGear's lever instead of JSBSim's.
        levers = (
            [f"/controls/engines/engine[{n}]/throttle", f"fcs/throttle-cmd-norm[{n}]"] for n in from_left
        )
        self._throttles = [
            (engine, write)
            for engine, names in enumerate(levers)
            for write in setters(*filter(manager.hasNode, names))
        ]
        self._mixtures = setters(
            *(m for m in mixtures if not {m, m.removesuffix("[0]")} & self._properties.keys())
        )
        self._winds = setters(*_WIND)
        self._states = [(manager.get_node(name).get_double_value, unit) for name, unit in _STATES.items()]
        self._motion = [manager.get_node(name).get_double_value for name in _MOTION]
        cruise = {"gear/gear-cmd-norm": 0.0} | {f"fcs/advance-cmd-norm[{n}]": 1.0 for n in from_left}
        for name, value in (cruise | dict(self._properties)).items():
            if not _has_property(manager, name):
                raise InputError(f"properties: the model has no {name!r}")
            fdm[name] = value
        self._start_engines()

    def _measure_travel(self, state: Floats) -> None:
        """Each surface's angle per unit of command, either way, and where it stops."""
        angles = []
        for command in (-1.0, -_SMALL_COMMAND, 0.0, _SMALL_COMMAND, 1.0):
            for write in self._commands:
                write(command)
            self._hold(state, (0.0, 0.0, 0.0))
            angles.append([self._fdm[name] for name in _POSITIONS])
        moved = np.array(angles).T - np.array(angles[2])[:, None]
        known = (moved[:, 1] * moved[:, 3] < 0)[:, None]
        self._position_signs = np.sign(moved[:, 3] * known[:, 0]).tolist()
        self.travel = np.where(known, np.abs(moved[:, [0, 4]]), _ASSUMED_TRAVEL) * (-1, 1)
        self._gearing = np.where(known, np.abs(moved[:, [1, 3]]) / _SMALL_COMMAND, _ASSUMED_TRAVEL).tolist()

    def _command(self, surfaces: Sequence[float], throttle: Sequence[float]) -> None:
        self._surfaces = surfaces
        for write, angle, (negative, positive) in zip(self._commands, surfaces, self._gearing, strict=True):
            write(angle / (positive if angle > 0 else negative))
        for engine, write in self._throttles:
            write(throttle[engine])

    def _blow(self, wind: Sequence[float]) -> None:
        self._wind = wind
        for write, speed in zip(self._winds, wind, strict=True):
            write(speed / _FOOT)

    def _lean(self) -> None:
        for write in self._mixtures:
            write(min(self._fdm["atmosphere/delta"], 1.0))

    def _start_engines(self) -> None:
        """At rest and in small steps: a governed propeller overshoots and stops in JSBSim's own start."""
        fdm = self._fdm
        fdm["ic/h-sl-ft"] = self._altitude / _FOOT
        with self._standing_still():
            for _, write in self._throttles:
                write(_STARTING_THROTTLE)
            self._lean()
            fdm.set_dt(_SPIN_UP_STEPS[0])
            fdm.run()
            for engine in range(self.engines):
                fdm.get_propulsion().get_engine(engine).init_running()
            for step in _SPIN_UP_STEPS:
                fdm.set_dt(step)
                fdm.run()
            fdm.set_dt(TIME_STEP)

    def _hold(self, state: Floats, wind: Sequence[float]) -> Floats:
        """Keep the aircraft in `state` until engines and controls have settled; gives `_ACCELERATIONS`."""
        fdm = self._fdm
        velocity = (body_to_earth(state) @ air_velocity(state) + wind) / _FOOT
        for name, value in zip(_INITIAL, (state[9] / _FOOT, *state[6:9], *state[:3], *velocity), strict=True):
            fdm[name] = value
        with self._standing_still():
            self._blow(wind)
            self._lean()
            return self._settle()

    def _settle(self) -> Floats:
        now = np.full(len(_ACCELERATIONS), np.inf)
        for _ in range(_MOST_SETTLING_LOOKS):
            for _ in range(_SETTLING_STEPS):
                self._fdm.run()
            before, now = now, np.array([self._fdm[name] for name in _ACCELERATIONS])
            if not np.abs(now - before).max() > _SETTLED:
                break
        return now

    @contextmanager
    def _standing_still(self) -> Iterator[None]:
        """In the initial condition, while time runs. Actuators move at once, and no fuel is burnt."""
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
