"""Feeding a bag's measurements to a controller, and comparing its commands with the recorded ones."""

import math
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np

from flight_rl.analysis.bag_reader import Bag
from flight_rl.control.interface import DT, SURFACES, Vector
from flight_rl.control.registry import CONTROLLERS, load_controller
from flight_rl.errors import InputError
from flight_rl.flight.scenario import Scenario
from flight_rl.recording import messages
from flight_rl.recording.bag_steps import Step
from flight_rl.recording.flight_log import EXTERNAL, FlightInfo, InterventionQueue, controller_source
from flight_rl.recording.messages import COMMAND, READING, REFERENCE, Topic

REPLAY_FORMAT_VERSION = 1
PROGRESS_INTERVAL = 20
REPLAY_TOPICS = (READING, REFERENCE, COMMAND)


@dataclass(frozen=True)
class ReplayResult:
    """How a controller's commands differ from a bag's, in rad."""

    controller: str
    recorded_controller: str | None
    graph: str
    steps: int
    max_command_difference: float
    max_difference: dict[str, float]
    rms_difference: dict[str, float]
    first_different_step: int | None
    notes: list[str]
    format_version: int = REPLAY_FORMAT_VERSION

    def as_dict(self) -> dict[str, Any]:
        """The result as plain values, for JSON."""
        return asdict(self)

    def summary(self) -> str:
        """The result in a few lines."""
        lines = [f"Replayed {self.steps} steps to {self.controller}."]
        if self.first_different_step is None:
            lines.append("Every command equals the recorded one.")
        else:
            lines.append(
                f"Its commands differ from the recorded ones from {self.first_different_step * DT:.2f} s on:"
            )
            lines += [
                f"  {surface:<8}  at most {math.degrees(self.max_difference[surface]):7.3g} deg, "
                f"rms {math.degrees(self.rms_difference[surface]):7.3g} deg"
                for surface in SURFACES
            ]
        return "\n".join([*lines, *(f"Note: {note}." for note in self.notes)])


class Replay:
    """One pass through a bag, for the recorded controller or another."""

    def __init__(self, bag: Bag, controller: str | None = None) -> None:
        bag.require(REPLAY_TOPICS)
        if bag.info is not None:
            source = controller_source(controller) if controller else bag.info.controller_source
            if source not in CONTROLLERS and not Path(source).exists():
                raise InputError(
                    f"{bag.path} was flown by {source}, which is not there; give it with --controller"
                )
            self.info = FlightInfo(bag.info.scenario, bag.info.seed, source)
        elif controller:
            self.info = FlightInfo(Scenario(name="unknown"), 0, controller_source(controller))
        else:
            raise InputError(
                f"{bag.path} has no messages on /{messages.FLIGHT.name}, which names the controller; "
                "choose one with --controller"
            )
        self.bag = bag
        self.steps = 0
        self._chosen = bool(controller)
        self._largest = [0.0] * len(SURFACES)
        self._squares = [0.0] * len(SURFACES)
        self._first_difference: int | None = None

    def recorded_steps(self, also: tuple[Topic, ...] = ()) -> Iterator[tuple[int, Step]]:
        """The bag's steps, with a note on anything that stands in the way of an exact replay."""
        known = {intervention.number for intervention in self.bag.interventions}
        expected, counted = None, None
        for tick, step in self.bag.steps(REPLAY_TOPICS, optional=also):
            number, *_, count = REFERENCE.codec.decode(step[REFERENCE])
            if number and tick != expected:
                self.bag.note("a controller that has missed steps cannot give the recorded commands exactly")
            if (
                counted is not None
                and count != counted
                and not known.issuperset(range(counted + 1, count + 1))
            ):
                self.bag.note(
                    f"the bag lacks messages on /{messages.INTERVENTION.name}, so commands may differ"
                )
            expected, counted = tick + 1, count
            yield tick, step

    def compare(self, tick: int, step: Step, command: Vector) -> None:
        """Count the command given for one recorded step."""
        self.steps += 1
        recorded, given = COMMAND.codec.decode(step[COMMAND])[1:4], tuple(command.tolist())
        if given == recorded:
            return
        if self._first_difference is None:
            self._first_difference = tick
        for index, (old, new) in enumerate(zip(recorded, given, strict=True)):
            self._largest[index] = max(self._largest[index], abs(new - old))
            self._squares[index] += (new - old) ** 2

    def result(self, controller: str, weights_sha256: str, graph: str) -> ReplayResult:
        """The comparison so far, with the controller that was loaded."""
        recorded = self.bag.info
        if recorded is not None and not self._chosen and controller != EXTERNAL:
            if recorded.controller == EXTERNAL:
                self.bag.note(f"the flight was flown by an external node, not by {controller}")
            elif weights_sha256 != recorded.weights_sha256:
                self.bag.note(f"the weights of {controller} are not those that flew")
            if self._first_difference is not None and recorded.version != self.info.version:
                self.bag.note(f"the flight was flown by flight_rl {recorded.version}")
        return ReplayResult(
            controller=controller,
            recorded_controller=None if recorded is None else recorded.controller,
            graph=graph,
            steps=self.steps,
            max_command_difference=max(self._largest),
            max_difference=dict(zip(SURFACES, self._largest, strict=True)),
            rms_difference={
                surface: (total / max(self.steps, 1)) ** 0.5
                for surface, total in zip(SURFACES, self._squares, strict=True)
            },
            first_different_step=self._first_difference,
            notes=list(self.bag.notes),
        )


def replay(
    bag: Bag, controller: str | None = None, advance: Callable[[int], object] | None = None
) -> ReplayResult:
    """Replay without ROS, with the recorded controller unless another is named."""
    run = Replay(bag, controller)
    pilot = load_controller(run.info.controller_source, low_pass_filter=run.info.scenario.low_pass_filter)
    interventions, learning = InterventionQueue(bag.interventions), pilot.attitude_loop.learning
    command = np.zeros(len(SURFACES))
    for tick, step in run.recorded_steps():
        number, reference, count = messages.decode_reference(step[REFERENCE])
        if number == 0:
            pilot.reset()
            pilot.attitude_loop.learning = learning
            command = np.zeros(len(SURFACES))
        for intervention in interventions.due(count):
            intervention.apply_to_learner(pilot.attitude_loop)
        reading = messages.decode_reading(step[READING])
        command = pilot.attitude_loop.step(reading, pilot.altitude_loop.step(reading, reference, command))
        run.compare(tick, step, command)
        if advance is not None and run.steps % PROGRESS_INTERVAL == 0:
            advance(PROGRESS_INTERVAL)
    return run.result(pilot.name, pilot.weights_sha256, "none")
