"""Each surface's gain and delay margins, found by flying: one loop at a time is broken at the command."""

import math
import os
from contextlib import closing
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from flight_rl.control.interface import DT, SURFACES, Controller, P, Q, R, Vector
from flight_rl.control.registry import ControllerLike
from flight_rl.flight.faults import step_at
from flight_rl.flight.injector import Actuation, FaultInjector
from flight_rl.flight.loop import Flight, load_flight
from flight_rl.flight.scenario import Scenario
from flight_rl.flight.simulator import Simulator
from flight_rl.jobs.progress import progress_bar
from flight_rl.jobs.workers import LocalWorkers, available_cores
from flight_rl.plants.aircraft import AircraftLike
from flight_rl.plants.interface import Plant

FORMAT_VERSION = 1
GAINS_UP = (1.5, 2.0, 3.0, 4.5, 7.0, 11.0, 18.0, 30.0)
GAINS_DOWN = (0.7, 0.5, 0.3, 0.2, 0.1)
DELAYS = (0.02, 0.05, 0.1, 0.2, 0.35, 0.6, 1.0)  # s


class Timing(NamedTuple):
    """A trial flies level, is altered and kicked, and after `_TRANSIENT` is watched for two windows."""

    settling_s: float
    window_s: float


_USUAL, _SLOW = Timing(15.0, 12.0), Timing(90.0, 36.0)
_FAULT_ONSET, _TRANSIENT = 2.0, 6.0  # s
_KICK = 1.5  # deg/s, that it would leave if nothing opposed it
_KICK_LAG = 0.05  # s
_LARGEST_KICK = 0.25  # of the travel
_DECAY = 0.8  # from one window to the next
_FLOOR, _LIMIT_CYCLE = 0.02, 0.3  # deg/s
_ABOVE_NOMINAL = 3.0  # times what is left in the loop as it is, as from rounded readings
_SETTLED = 0.5  # the share of that which a slow mode has lost after the longer settling
_PRECISION = 0.02  # relative
_FINEST_DELAY = 0.001  # s
_PADDING = 16  # times the signal's length, for a finer spectrum
_LEAST_CYCLES = 1.25  # in a window, for a motion to count as an oscillation
_RATES = (Q, P, R)  # that each surface moves

CRITERION = (
    f"After {_USUAL.settling_s:g} s of level flight without noise or rough air, one surface's command is "
    f"scaled or delayed, and given a kick worth {_KICK:g} deg/s. The loop is stable if control is kept and "
    f"the true body rates die away: over the second of two windows of {_USUAL.window_s:g} s their standard "
    f"deviation is below {_FLOOR:g} deg/s (up to {_LIMIT_CYCLE:g} if the unaltered loop does not rest), or "
    f"below both the kick and {_DECAY:g} of that over the first. A loop that settles slowly gets "
    f"{_SLOW.settling_s:g} s, and windows of {_SLOW.window_s:g} s."
)


@dataclass(frozen=True)
class Trial:
    """One flight with an altered loop."""

    gain: float
    delay_s: float
    stable: bool
    residual_dps: float | None  # the largest deviation of a body rate in the last window; None if lost
    frequency_hz: float | None  # the strongest in that rate


@dataclass(frozen=True)
class Margin:
    """The last stable gain or delay. Unless `found`, the search ended there and the margin lies beyond."""

    value: float
    found: bool
    frequency_hz: float | None = None  # of the oscillation just beyond it


@dataclass(frozen=True)
class SurfaceMargins:
    """One surface's margins, which are None if the loop is not stable as it is."""

    stable: bool
    gain_up: Margin | None
    gain_down: Margin | None
    delay_s: Margin | None
    trials: list[Trial]
    settling_s: float
    window_s: float


@dataclass(frozen=True)
class Margins:
    """What `margins.json` holds."""

    scenario: str
    controller: str
    aircraft: str
    surfaces: dict[str, SurfaceMargins]
    criterion: str = CRITERION
    format_version: int = FORMAT_VERSION

    def as_dict(self) -> dict[str, Any]:
        """The margins as plain values, for JSON."""
        return asdict(self)


def find_margins(
    scenario: Scenario | str | os.PathLike[str] = "nominal",
    controller: ControllerLike = "hybrid",
    aircraft: AircraftLike | None = None,
    *,
    progress: bool = False,
    parallel: bool = False,
) -> Margins:
    """The margins at the scenario's start, with its servos, sensors, steady wind and lasting faults.

    With `parallel`, each surface gets a process, to which the controller and the aircraft are pickled.
    """
    scenario, pilot, plant = load_flight(scenario, controller, aircraft)
    level, surfaces = _level_flight(scenario, plant), range(len(SURFACES))
    with progress_bar("margins", len(SURFACES), progress) as advance:
        if parallel and available_cores() > 1:
            with closing(LocalWorkers(len(SURFACES))) as workers:
                tasks = [partial(_load_and_search, level, controller, aircraft, index) for index in surfaces]
                found = workers.compute(tasks, advance)
        else:
            found = []
            for index in surfaces:
                found.append(_Search(level, pilot, plant, index).run())
                advance(1)
    return Margins(scenario.name, pilot.name, plant.name, dict(zip(SURFACES, found, strict=True)))


def _load_and_search(
    level: Scenario, controller: ControllerLike, aircraft: AircraftLike | None, surface: int
) -> SurfaceMargins:
    return _Search(*load_flight(level, controller, aircraft), surface).run()


def _level_flight(scenario: Scenario, plant: Plant) -> Scenario:
    """The scenario without what moves the aircraft. The loops that its reference closes stay closed."""
    keys = scenario.model_dump(exclude_unset=True)
    manoeuvre, held = scenario.reference, {}
    if manoeuvre.tracks_pitch:
        held["pitch"] = [{"at_s": 0.0, "to_deg": math.degrees(plant.airframe.trim_alpha)}]
    if manoeuvre.heading:
        held["heading"] = [{"at_s": 0.0, "to_deg": 0.0}]
    if manoeuvre.airspeed:
        held["airspeed"] = [{"at_s": 0.0, "to_mps": scenario.airspeed_mps}]
    lasting = (fault for fault in scenario.faults if fault.until_s is None and fault.kind != "oscillation")
    keys |= {
        "duration_s": None,
        "reference": held,
        "faults": [fault.model_copy(update={"at_s": _FAULT_ONSET}) for fault in lasting],
        "sensors": {
            sensor: {key: value for key, value in settings.items() if not key.startswith("noise")}
            for sensor, settings in keys.get("sensors", {}).items()
            if settings
        },
        "sensor_noise": False,
        "gusts": (),
        "turbulence": "none",
    }
    return Scenario.model_validate(keys)


class _Probe(FaultInjector):
    """Before the faults, u becomes u_0 + gain (u(t - delay) - u_0) + kick. u_0 is the settled command."""

    def __init__(
        self, simulator: Simulator, surface: int, gain: float, delay: float, settling: float
    ) -> None:
        airframe = simulator.airframe
        super().__init__(simulator.scenario.faults, airframe)
        self.rates: list[Vector] = []
        self._simulator, self._surface, self._gain = simulator, surface, gain
        self._whole_steps, self._fraction = int(delay / DT), delay / DT % 1.0
        self._commands: list[float] = []
        self._start = step_at(settling)
        power = abs(airframe.input_matrix[_RATES[surface]][surface])
        power *= (simulator.scenario.airspeed_mps / airframe.airspeed) ** 2
        largest = _LARGEST_KICK * airframe.command_high[surface]
        self._kick = math.radians(_KICK) / max(power * _KICK_LAG, math.radians(_KICK) / largest)

    def step(self, step: int, command: Vector, throttle: tuple[float, ...] | None = None) -> Actuation:
        commands = self._commands
        commands.append(command.item(self._surface))
        if step >= self._start:
            self.rates.append(self._simulator.state[:3])
            settled, newer = commands[self._start], commands[step - self._whole_steps]
            delayed = newer + self._fraction * (commands[step - self._whole_steps - 1] - newer)
            kick = self._kick * math.exp((self._start - step) * DT / _KICK_LAG)
            command = command.copy()
            command[self._surface] = settled + self._gain * (delayed - settled) + kick
        return super().step(step, command, throttle)


class _Search:
    """Steps outwards from the loop as it is until it is unstable, and then bisects."""

    def __init__(self, scenario: Scenario, controller: Controller, plant: Plant, surface: int) -> None:
        self._scenario, self._controller, self._plant, self._surface = scenario, controller, plant, surface
        self._trials: list[Trial] = []
        self._floor, self._timing = _LIMIT_CYCLE, _USUAL

    def run(self) -> SurfaceMargins:
        nominal = self._settle()
        if not nominal.stable:
            return SurfaceMargins(False, None, None, None, self._trials, *self._timing)
        self._floor = max(_FLOOR, min(_ABOVE_NOMINAL * (nominal.residual_dps or 0.0), _LIMIT_CYCLE))
        gains = self._margin(True, GAINS_UP), self._margin(True, GAINS_DOWN)
        return SurfaceMargins(True, *gains, self._margin(False, DELAYS), self._trials, *self._timing)

    def _settle(self) -> Trial:
        """Choose the timing by flying the loop as it is. A slow mode needs time to rest, or to grow."""
        nominal = self._fly(1.0, 0.0)
        if (left := nominal.residual_dps or 0.0) > _FLOOR:
            self._timing = _SLOW
            later = self._fly(1.0, 0.0)
            if later.residual_dps is not None and later.residual_dps < _SETTLED * left:
                nominal = later
            else:
                self._timing = _USUAL
        self._trials = [nominal]
        return nominal

    def _margin(self, is_gain: bool, values: tuple[float, ...]) -> Margin:
        def fly(value: float) -> Trial:
            return self._fly(value, 0.0) if is_gain else self._fly(1.0, value)

        stable = 1.0 if is_gain else 0.0
        for unstable in values:
            if not (beyond := fly(unstable)).stable:
                break
            stable = unstable
        else:
            return Margin(stable, found=False)
        while abs(unstable - stable) > max(_PRECISION * stable, _FINEST_DELAY):
            middle = (stable + unstable) / 2
            if (trial := fly(middle)).stable:
                stable = middle
            else:
                unstable, beyond = middle, trial
        return Margin(stable, True, beyond.frequency_hz)

    def _fly(self, gain: float, delay: float) -> Trial:
        settling, window = self._timing
        duration = settling + _TRANSIENT + 2 * window
        flight = Flight(
            self._scenario.model_copy(update={"duration_s": duration}), self._controller, plant=self._plant
        )
        flight.injector = probe = _Probe(flight.simulator, self._surface, gain, delay, settling)
        if flight.run().outcome == "lost_control":
            trial = Trial(gain, delay, False, None, None)
        else:
            earlier, last = np.split(np.degrees(probe.rates[step_at(_TRANSIENT) :]), 2)
            axis = last.std(axis=0).argmax()
            residual = float(last[:, axis].std())
            stable = residual < self._floor or residual < min(_DECAY * earlier[:, axis].std(), _KICK)
            trial = Trial(gain, delay, bool(stable), residual, _frequency(last[:, axis]))
        self._trials.append(trial)
        return trial


def _frequency(signal: Vector) -> float | None:
    """The strongest in Hz; None for a drift, which does not complete a cycle."""
    padded = _PADDING * len(signal)
    spectrum = np.abs(np.fft.rfft((signal - signal.mean()) * np.hanning(len(signal)), padded))
    frequency = float(np.fft.rfftfreq(padded, DT)[spectrum.argmax()])
    return frequency if frequency * len(signal) * DT > _LEAST_CYCLES else None
