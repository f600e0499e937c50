"""PhIHP on an aircraft: a few short flights by CEM, two fitted models, and a policy for each loop."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
from pydantic import Field

from flight_rl.airframe import Airframe
from flight_rl.control.estimation.in_flight import SharedEstimator
from flight_rl.control.interface import ALTITUDE, DT, Vector
from flight_rl.control.phihp import altitude_prior, attitude_prior
from flight_rl.control.phihp.altitude_loop import write_measured
from flight_rl.control.phihp.altitude_prior import AltitudePrior
from flight_rl.control.phihp.attitude_loop import MEASURED, PlanningAttitudeLoop
from flight_rl.control.phihp.attitude_prior import AttitudePrior
from flight_rl.control.phihp.controller import TrainedLoop
from flight_rl.control.phihp.planner import PlannerSettings
from flight_rl.control.phihp.prior import Prior
from flight_rl.control.phihp.textbook import Textbook, textbook_for
from flight_rl.files import Settings
from flight_rl.flight.injector import FaultInjector
from flight_rl.flight.references import Manoeuvre, Sine
from flight_rl.flight.scenario import Scenario
from flight_rl.flight.simulator import Simulator
from flight_rl.learning.phihp.fitting import FitSettings, ModelFit, Transitions
from flight_rl.learning.phihp.imagination import train_agent
from flight_rl.learning.phihp.starts import draw_altitude_starts, draw_attitude_starts
from flight_rl.learning.phihp.td3 import Td3Settings
from flight_rl.plants.aircraft import DEFAULT_AIRCRAFT, load_plant
from flight_rl.plants.interface import Plant

FIRST_FLIGHT_STEPS, LONGEST_FLIGHT_STEPS = 250, 1000
STAGES = 3  # the models, then each loop's policy
_LEAST_STEPS = 10


class PhihpLoopSettings(Settings):
    """One loop's model, policy and planner."""

    fit: FitSettings = FitSettings()
    td3: Td3Settings = Td3Settings()
    planner: PlannerSettings = PlannerSettings()


class Condition(Settings):
    """Where a collecting flight starts."""

    altitude_m: float = Field(gt=0.0)
    airspeed_mps: float = Field(gt=0.0)


class PhihpPreset(Settings):
    """A preset of `flight-rl train` whose method is PhIHP.

    Attributes:
        real_steps: Steps of 0.01 s that are flown in all. Each flight is as long as those before it
            together, from 2.5 to 10 s, and the models are fitted after each.
        conditions: The flights start at these in turn, or without any at the aircraft's cruise condition.
        cem: The planner that flies them.
    """

    format_version: int = 1
    method: Literal["phihp"] = "phihp"
    aircraft: str = Field(DEFAULT_AIRCRAFT, min_length=1)
    real_steps: int = Field(5_000, ge=FIRST_FLIGHT_STEPS, le=100_000)
    conditions: list[Condition] = Field(default_factory=list)
    cem: PlannerSettings
    attitude: PhihpLoopSettings
    altitude: PhihpLoopSettings


@dataclass(frozen=True)
class TrainedLoops:
    """Both loops, the real steps that they took, and how many of the collecting flights lost control."""

    altitude: TrainedLoop
    attitude: TrainedLoop
    textbook: Textbook
    real_steps: int
    lost_flights: int


def train_loops(
    settings: PhihpPreset,
    seed: int,
    on_stage: Callable[[str], None] = lambda done: None,
) -> TrainedLoops:
    """Learn both loops. `on_stage` is told what each of the `STAGES` has done."""
    generator = np.random.default_rng(seed)
    plant = load_plant(settings.aircraft)
    airframe, textbook = plant.airframe, textbook_for(plant.airframe)
    conditions = settings.conditions or [
        Condition(altitude_m=airframe.altitude, airspeed_mps=airframe.airspeed)
    ]
    attitude_fit = _start_fit(AttitudePrior(textbook), attitude_prior.ROWS, settings.attitude.fit, generator)
    altitude_fit = _start_fit(AltitudePrior(textbook), altitude_prior.ROWS, settings.altitude.fit, generator)
    attitude_data: list[Transitions] = []
    altitude_data: list[Transitions] = []
    flown = lost = 0
    while (left := settings.real_steps - flown) >= _LEAST_STEPS:
        steps = min(max(flown, FIRST_FLIGHT_STEPS), LONGEST_FLIGHT_STEPS, left)
        condition = conditions[len(attitude_data) % len(conditions)]
        pilot = PlanningAttitudeLoop(
            attitude_fit.model(),
            None,
            settings.cem,
            SharedEstimator(airframe),
            int(generator.integers(2**31)),
        )
        readings, states, completed = _collect(
            pilot, plant, _draw_scenario(plant, condition, steps, generator)
        )
        flown, lost = flown + len(readings), lost + (not completed)
        attitude_data.append(_transitions(states, actions=3))
        altitude_data.append(_transitions(_altitude_states(readings, airframe), actions=1))
        attitude_fit.fit(_joined(attitude_data), AttitudePrior(textbook, DT))
        altitude_fit.fit(_joined(altitude_data), AltitudePrior(textbook, DT))
    on_stage(f"fitted to {flown} real steps, with {lost} flights lost")

    loops = []
    for name, loop, model, draw_starts in (
        ("altitude", settings.altitude, altitude_fit.model(), draw_altitude_starts),
        ("attitude", settings.attitude, attitude_fit.model(), draw_attitude_starts),
    ):
        agent, _ = train_agent(model, partial(draw_starts, model, textbook), loop.td3, generator)
        loops.append(TrainedLoop(model, agent, loop.planner))
        on_stage(f"trained the {name} policy")
    return TrainedLoops(loops[0], loops[1], textbook, flown, lost)


def _start_fit(prior: Prior, rows: int, settings: FitSettings, generator: np.random.Generator) -> ModelFit:
    return ModelFit(prior, np.array(list(prior.parameters.values())), settings, rows, generator)


def _draw_scenario(
    plant: Plant, condition: Condition, steps: int, generator: np.random.Generator
) -> Scenario:
    """Slow sines in all three angles. The planner's own scatter adds the fast moves."""
    sines = tuple(
        Sine(
            angle=angle,
            amplitude_deg=amplitude * generator.uniform(0.7, 1.0) * generator.choice([-1, 1]),
            frequency_hz=frequency * generator.uniform(0.8, 1.2),
        )
        for angle, amplitude, frequency in (
            ("pitch", 3.0, 0.15),
            ("pitch", 1.0, 0.6),
            ("roll", 30.0, 0.1),
            ("roll", 3.0, 0.5),
            ("sideslip", 2.0, 0.3),
        )
    )
    return Scenario(
        aircraft=plant.name, duration_s=steps * DT, reference=Manoeuvre(sines=sines), **condition.model_dump()
    )


def _collect(pilot: PlanningAttitudeLoop, plant: Plant, scenario: Scenario) -> tuple[Vector, Vector, bool]:
    """The readings and the attitude prior's states, a row a step, and whether control was kept."""
    simulator, injector = Simulator(scenario, plant=plant), FaultInjector((), plant.airframe)
    readings, states = [], []
    while not simulator.finished:
        command = pilot.step(simulator.state, simulator.reference)
        readings.append(simulator.state)
        states.append(pilot.state.copy())
        simulator.step(injector.step(simulator.step_number, command))
    completed = simulator.result("phihp", "none", 0.0).outcome == "completed"
    attitude_states = np.array(states)
    attitude_states[:, : attitude_prior.MOVING] = np.array(readings)[:, MEASURED]  # not the estimator's
    attitude_states[:, attitude_prior.OFFSET : attitude_prior.OFFSET + attitude_prior.DRIVEN] = 0.0
    return np.array(readings), attitude_states, completed


def _altitude_states(readings: Vector, airframe: Airframe) -> Vector:
    """The altitude prior's states, with the climb rate from central differences."""
    states = np.zeros((len(readings) - 2, altitude_prior.ROWS))
    for state, reading in zip(states, readings[1:-1], strict=True):
        write_measured(state, reading, airframe)
    states[:, altitude_prior.CLIMB] = (readings[2:, ALTITUDE] - readings[:-2, ALTITUDE]) / (2 * DT)
    return states


def _transitions(states: Vector, actions: int) -> Transitions:
    """Both priors' accelerations depend on the state alone, so the actions are left at zero."""
    return Transitions(states[:-1].T, np.zeros((actions, len(states) - 1)), states[1:].T)


def _joined(flights: list[Transitions]) -> Transitions:
    return Transitions(*(np.hstack(parts) for parts in zip(*flights, strict=True)))
