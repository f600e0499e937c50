"""A flight without ROS: the five stages that the nodes wrap, called in order."""

import itertools
import os
import time
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from flight_rl.control.interface import (
    DT,
    SURFACES,
    Controller,
    ExtraReadings,
    LearnerStatus,
    Reference,
    Vector,
)
from flight_rl.control.registry import ControllerLike, load_controller
from flight_rl.flight.injector import Actuation, FaultInjector
from flight_rl.flight.scenario import Scenario, load_scenario
from flight_rl.flight.score import Result
from flight_rl.flight.sensors import Sensors
from flight_rl.flight.simulator import Simulator, plant_of
from flight_rl.plants.aircraft import AircraftLike, load_plant
from flight_rl.plants.interface import Plant

STATUS_INTERVAL = 10
"""Steps between two reports of the learner's insides."""


class Sample(NamedTuple):
    """All that passed between the stages in one step."""

    step: int
    state: Vector  # at the start of the step
    reading: Vector
    reference: Reference  # with the altitude loop's pitch
    actuation: Actuation
    learner: LearnerStatus | None  # every STATUS_INTERVAL steps, from a controller that adapts
    motion: Vector | None = None  # the true deflections, specific force and ground velocity, with `state`
    auxiliary: Vector | None = None  # the same as measured, for a controller that senses them
    sensor_health: tuple[bool, ...] | None = None  # whether the controller blames each reading


Observer = Callable[[Sample], object]


class Flight:
    """The five stages of one flight. A given `plant` flies in the place of the scenario's aircraft."""

    def __init__(
        self, scenario: Scenario, controller: Controller, seed: int = 0, plant: Plant | None = None
    ) -> None:
        self.simulator = Simulator(scenario, seed, plant)
        self.controller = load_controller(controller, airframe=self.simulator.airframe)  # which resets it
        self.sensors = Sensors.of(scenario, seed)
        self.injector = FaultInjector(scenario.faults, self.simulator.airframe)

    def run(self, observers: Sequence[Observer] = (), speed: float = 0.0) -> Result:
        """Fly to the end at `speed` simulated seconds a second, or as fast as possible if that is 0.

        Observers are called before the simulator takes the step.
        """
        simulator, sensors, injector, controller = (
            self.simulator,
            self.sensors,
            self.injector,
            self.controller,
        )
        altitude_loop, attitude_loop = controller.altitude_loop, controller.attitude_loop
        senses, auxiliary = controller.senses, None
        command = np.zeros(len(SURFACES))
        started = time.perf_counter()
        for step in itertools.count(simulator.step_number):  # Python 3.11 does not optimise a `while` loop.
            if simulator.finished:
                break
            state = simulator.state
            reading = sensors.step(step, state)
            if senses:
                auxiliary = sensors.auxiliary(step, simulator.motion)
                controller.sense(ExtraReadings.of(auxiliary))
            reference = altitude_loop.step(reading, simulator.reference, command)
            command = attitude_loop.step(reading, reference)
            actuation = injector.step(step, command, attitude_loop.throttle)
            learner = None
            if not step % STATUS_INTERVAL:
                learner = attitude_loop.status() if observers or simulator.awaits_identification else None
                identified = None if learner is None else learner.effectiveness
                simulator.diagnose(identified, attitude_loop.sensor_health())
            if observers:
                motion, health = simulator.motion, attitude_loop.sensor_health()
                fields = step, state, reading, reference, actuation, learner, motion, auxiliary, health
                sample = tuple.__new__(Sample, fields)  # in half the constructor's time
                for observe in observers:
                    observe(sample)
            simulator.step(actuation)
            if speed:
                time.sleep(max(0.0, started + (step + 1) * DT / speed - time.perf_counter()))
        return simulator.result(
            controller.name, "none", time.perf_counter() - started, controller.source_sha256
        )


def fly(
    scenario: Scenario | str | os.PathLike[str] = "nominal",
    controller: ControllerLike = "hybrid",
    seed: int = 0,
    observers: Sequence[Observer] = (),
    aircraft: AircraftLike | None = None,
) -> Result:
    """Fly a scenario, handing each step's `Sample` to the observers. Names and paths are loaded first."""
    scenario, pilot, plant = load_flight(scenario, controller, aircraft)
    return Flight(scenario, pilot, seed, plant).run(observers)


def load_flight(
    scenario: Scenario | str | os.PathLike[str], controller: ControllerLike, aircraft: AircraftLike | None
) -> tuple[Scenario, Controller, Plant]:
    """The scenario, the controller for its aircraft, and that plant. `aircraft` replaces the scenario's."""
    plant = None if aircraft is None else load_plant(aircraft)
    if not isinstance(scenario, Scenario):
        scenario = load_scenario(scenario, plant)
    plant = plant or plant_of(scenario)
    pilot = load_controller(controller, airframe=plant.airframe, low_pass_filter=scenario.low_pass_filter)
    return scenario, pilot, plant
