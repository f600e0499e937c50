"""IDHP's online phase: the first flight, in which it identifies its model and trains its critic."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from flight_rl.control.baselines.pid import PidAltitudeLoop
from flight_rl.control.cascade import build_hybrid
from flight_rl.control.interface import Controller, Vector
from flight_rl.control.settings import ControllerSettings
from flight_rl.control.weights import Arrays
from flight_rl.errors import InputError
from flight_rl.flight.loop import Flight, Observer
from flight_rl.flight.scenario import Scenario
from flight_rl.flight.score import Result
from flight_rl.plants.interface import Plant

SMOOTH_TEMPORAL_LOSS = 0.01
"""The paper's threshold of a successful run, in rad^2."""


class OnlineOutcome(NamedTuple):
    """What an online phase did and learned."""

    result: Result
    learned: dict[str, Vector]
    temporal_loss: float  # the sum over steps of |command - last command|^2, in rad^2

    @property
    def converged(self) -> bool:
        """Whether the aircraft stayed in control, and all that was learned is finite."""
        finite = all(np.isfinite(array).all() for array in self.learned.values())
        return finite and self.result.outcome == "completed"

    @property
    def successful(self) -> bool:
        """The paper's criterion: converged, with smooth commands."""
        return self.converged and self.temporal_loss <= SMOOTH_TEMPORAL_LOSS


class OnlinePhase:
    """An online phase on the attitude `policy`. Observers can read `loop.actor`, `.critic` and `.model`."""

    def __init__(
        self,
        settings: ControllerSettings,
        policy: Arrays,
        scenario: Scenario,
        seed: int,
        plant: Plant | None = None,
        wiring: Any = None,
    ) -> None:
        """`wiring` is the user's class that the settings name."""
        if settings.adaptation is None:
            raise InputError("controller.adaptation is missing, so this controller has no online phase")
        airframe = plant.airframe if plant else None
        self.loop = build_hybrid(
            wiring or settings.wiring, settings.adaptation, policy, seed=seed, airframe=airframe
        )
        bypassed = PidAltitudeLoop(airframe)  # the scenario gives the pitch
        self._flight = Flight(scenario, Controller("online phase", bypassed, self.loop), seed, plant)

    def run(self, observers: Sequence[Observer] = (), learning: bool = True) -> OnlineOutcome:
        """Fly it. Without `learning`, SAC's policy flies unchanged."""
        self.loop.learning = learning
        commands: list[Vector] = []
        with np.errstate(all="ignore"):
            result = self._flight.run([lambda sample: commands.append(sample.actuation.command), *observers])
        return OnlineOutcome(result, self.loop.learned(), float(np.square(np.diff(commands, axis=0)).sum()))
