"""The sensors stage: the hardware's errors, and the sensors' faults. Readings are never filtered."""

from collections.abc import Iterable, Iterator

import numpy as np

from flight_rl.control.interface import DT, STATES, Vector
from flight_rl.flight.faults import Fault, FaultSchedule
from flight_rl.flight.scenario import Scenario
from flight_rl.flight.sensor_suite import AUXILIARY, Hardware, SensorSuite

_BLOCK = 1000


class _Instruments:
    """A row of sensors with a random stream of its own."""

    def __init__(self, hardware: Hardware, rng: np.random.Generator) -> None:
        self._hardware = hardware
        self._immediate = hardware.immediate
        self.exact = self._immediate and not (np.any(hardware.bias) or np.any(hardware.noise))
        self._draws = self._draw(rng)
        self._started = False
        if not self._immediate:
            from flight_rl.flight.hardware import SensorBank  # Ideal sensors need not load numba.

            self._bank = SensorBank(1, np.size(hardware.delay))

    def read(self, truth: Vector, offsets: Iterable[tuple[int, float]] = ()) -> Vector:
        """The next step's reading. Each offset, an index and a size, passes through the hardware too."""
        sensed = truth + next(self._draws) if self._immediate and not self.exact else truth.copy()
        for index, size in offsets:
            sensed[index] += size
        if self._immediate:
            return sensed
        if not self._started:
            self._started = True
            self._bank.reset(None, sensed, self._hardware)
        reading: Vector = self._bank.step(sensed[None], next(self._draws)[None])[0]
        return reading

    def _draw(self, rng: np.random.Generator) -> Iterator[Vector]:
        """Whole errors where they can be added at once, and otherwise the bank's standard draws."""
        mean, deviation = (self._hardware.bias, self._hardware.noise) if self._immediate else (0.0, 1.0)
        while True:
            yield from rng.normal(mean, deviation, (_BLOCK, np.size(self._hardware.noise)))[::-1]


class Sensors:
    """Turns states into readings. The noise at a step depends on the seed alone, not on any fault."""

    def __init__(
        self,
        noisy: bool = False,
        faults: Iterable[Fault] = (),
        seed: int = 0,
        suite: SensorSuite | None = None,
    ) -> None:
        suite = suite or SensorSuite()
        noise_rng, self._dropout_rng, auxiliary_rng = np.random.default_rng(seed).spawn(3)
        self.faults = FaultSchedule(faults)
        self._states = _Instruments(suite.hardware(noisy), noise_rng)
        self._auxiliary = _Instruments(suite.hardware(noisy, AUXILIARY), auxiliary_rng)
        self._frozen: dict[int, float | None] = {}
        self._configure(())

    @classmethod
    def of(cls, scenario: Scenario, seed: int = 0) -> "Sensors":
        """The sensors of a scenario's flight."""
        return cls(scenario.sensor_noise, scenario.faults, seed, scenario.sensors)

    def step(self, step: int, state: Vector) -> Vector:
        """This step's reading, which may be `state` itself. A sensor that has dropped out reads NaN."""
        if step >= self.faults.next_change:
            self._configure(self.faults.active(step))
        if not self._faulty:
            return state if self._states.exact else self._states.read(state)
        reading = self._states.read(state, [(index, _offset(fault, step)) for index, fault in self._offset])
        for index, value in self._frozen.items():
            reading[index] = self._frozen[index] = reading.item(index) if value is None else value
        for index, fault in self._dropping:
            if fault.probability is None or self._dropout_rng.random() < fault.probability:
                reading[index] = np.nan
        return reading

    def auxiliary(self, step: int, motion: Vector) -> Vector:
        """The measured deflections, specific force and ground velocity. Call it in every step, or in none."""
        return self._auxiliary.read(motion)

    def _configure(self, active: tuple[Fault, ...]) -> None:
        def of_kind(*kinds: str) -> list[tuple[int, Fault]]:
            return [(STATES.index(f.sensor), f) for f in active if f.sensor and f.kind in kinds]

        self._offset = of_kind("sensor_bias", "sensor_drift")
        self._dropping = of_kind("sensor_dropout")
        self._faulty = any(fault.sensor for fault in active)
        self._frozen = {index: self._frozen.get(index) for index, _ in of_kind("sensor_freeze")}


def _offset(fault: Fault, step: int) -> float:
    return fault.size * (1.0 if fault.every_s is None else (step * DT - fault.at_s) / fault.every_s)
