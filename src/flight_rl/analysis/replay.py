"""Feeding a bag's measurements to a controller, and comparing its commands with the recorded ones."""

import math
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from flight_rl.analysis.bag_reader import Bag
from flight_rl.control.interface import DT, SURFACES, ExtraReadings, Vector
from flight_rl.control.registry import ControllerLike, load_controller
from flight_rl.control.spec import ControllerSpec
from flight_rl.errors import InputError
from flight_rl.flight.scenario import Scenario
from flight_rl.flight.sensors import Sensors
from flight_rl.recording import messages
from flight_rl.recording.cdr import frame_of
from flight_rl.recording.flight_log import EXTERNAL, FlightInfo, InterventionQueue
from flight_rl.recording.messages import (
    AUXILIARY_READING,
    COMMAND,
    GUIDANCE,
    READING,
    REFERENCE,
    STATE,
    THROTTLE,
    Step,
    Topic,
)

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
    max_throttle_difference: float = 0.0  # 1 where only one of the two left it to the auto-throttle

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
            if self.max_throttle_difference:
                lines.append(f"  throttle  at most {self.max_throttle_difference:7.3g}")
        return "\n".join([*lines, *(f"Note: {note}." for note in self.notes)])


class Replay:
    """One pass through a bag, for the recorded controller or another.

    `controller` is what to load. It is a user's code only if the caller named that, never by the bag's word.
    """

    def __init__(self, bag: Bag, controller: ControllerLike | None = None) -> None:
        bag.require(REPLAY_TOPICS)
        if controller is None or controller == "":
            if bag.info is None:
                raise InputError(
                    f"{bag.path} has no messages on /{messages.FLIGHT.name}, which names the controller; "
                    "choose one with --controller"
                )
            controller = ControllerSpec.stored(bag.info.controller_source, bag.path)
        elif isinstance(controller, str | os.PathLike):
            controller = ControllerSpec.parse(controller)
        spec = controller if isinstance(controller, ControllerSpec) else None
        flown = bag.info or FlightInfo(Scenario(name="unknown"), 0, "")
        self.controller = controller
        self.info = FlightInfo(
            flown.scenario,
            flown.seed,
            spec.source if spec else "",
            source_sha256=spec.code.sha256() if spec and spec.code else "",
            airframe=flown.airframe,
        )
        self.senses = bool(spec and spec.runs_code)  # whether the controller may use the further sensors
        self.bag = bag
        self.steps = 0
        self._largest = [0.0] * len(SURFACES)
        self._squares = [0.0] * len(SURFACES)
        self._largest_on_throttle = 0.0
        self._first_difference: int | None = None

    def recorded_steps(self, also: tuple[Topic, ...] = ()) -> Iterator[tuple[int, Step]]:
        """The bag's steps, with a note on anything that stands in the way of an exact replay.

        Further sensors that the controller needs and the flight did not read are simulated from its states.
        """
        known = {intervention.number for intervention in self.bag.interventions}
        simulates = self.senses and AUXILIARY_READING not in self.bag.names and STATE in self.bag.names
        optional = (GUIDANCE, AUXILIARY_READING, THROTTLE, *also, *((STATE,) if simulates else ()))
        expected, counted, sensors = None, None, None
        for tick, step in self.bag.steps(REPLAY_TOPICS, optional):
            with self.bag.reading():
                number, *_, count = REFERENCE.codec.decode(step[REFERENCE])
                self._drop_broken_announcements(tick, step)
            if number and tick != expected:
                self.bag.note("a controller that has missed steps cannot give the recorded commands exactly")
            if counted is not None and not all(number in known for number in range(counted + 1, count + 1)):
                self._note_lack(messages.INTERVENTION)
            if simulates:
                if sensors is None or number == 0:
                    sensors = Sensors.of(self.info.scenario, self.info.seed)
                auxiliary = sensors.auxiliary(number, messages.decode_motion(step[STATE]))
                reading = messages.decode_reading(step[READING])
                step |= messages.reading_messages(tick, number, reading, auxiliary)
            expected, counted = tick + 1, count
            yield tick, step

    def _drop_broken_announcements(self, tick: int, step: Step) -> None:
        """Nodes would wait for a companion that was announced and not recorded."""
        for leader, companion in ((REFERENCE, GUIDANCE), (READING, AUXILIARY_READING)):
            if companion not in step and frame_of(step[leader]) and messages.announced(leader, step[leader]):
                self._note_lack(companion)
                step[leader] = leader.codec.encode(tick, *leader.codec.decode(step[leader]))

    def _note_lack(self, topic: Topic) -> None:
        self.bag.note(f"the bag lacks messages on /{topic.name}, so commands may differ")

    def compare(
        self, tick: int, step: Step, command: Vector, throttle: Sequence[float] | None = None
    ) -> None:
        """Count the command and the throttles given for one recorded step."""
        self.steps += 1
        recorded, given = COMMAND.codec.decode(step[COMMAND])[1:4], tuple(command.tolist())
        on_throttle = _throttle_difference(messages.decode_throttle(step.get(THROTTLE)), throttle)
        if given == recorded and not on_throttle:
            return
        self._largest_on_throttle = max(self._largest_on_throttle, on_throttle)
        if self._first_difference is None:
            self._first_difference = tick
        for index, (old, new) in enumerate(zip(recorded, given, strict=True)):
            self._largest[index] = max(self._largest[index], abs(new - old))
            self._squares[index] += (new - old) ** 2

    def result(self, controller: str, weights_sha256: str, graph: str) -> ReplayResult:
        """The comparison so far, with the controller that was loaded."""
        recorded = self.bag.info
        if (
            recorded is not None
            and self.info.controller_source == recorded.controller_source
            and controller != EXTERNAL
        ):
            if recorded.controller == EXTERNAL:
                self.bag.note(f"the flight was flown by an external node, not by {controller}")
            elif weights_sha256 != recorded.weights_sha256:
                self.bag.note(f"the weights of {controller} are not those that flew")
            elif self.info.source_sha256 != recorded.source_sha256:
                self.bag.note(f"the source of {controller} has changed since it flew")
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
            max_throttle_difference=self._largest_on_throttle,
        )


def _throttle_difference(recorded: Sequence[float] | None, given: Sequence[float] | None) -> float:
    if recorded is None or given is None:
        return float(recorded is not given)
    return max(abs(new - old) for old, new in zip(recorded, given, strict=False))


def replay(
    bag: Bag, controller: ControllerLike | None = None, advance: Callable[[int], object] | None = None
) -> ReplayResult:
    """Replay without ROS, to the recorded controller unless another is given, by name or as an object."""
    run = Replay(bag, controller)
    scenario = run.info.scenario
    pilot = load_controller(
        run.controller, airframe=run.info.airframe, low_pass_filter=scenario.low_pass_filter
    )
    run.senses = pilot.senses
    if pilot.senses and STATE not in bag.names:
        bag.require([AUXILIARY_READING])
    interventions, learning = InterventionQueue(bag.interventions), pilot.attitude_loop.learning
    command = np.zeros(len(SURFACES))
    for tick, step in run.recorded_steps():
        number, reference, count = messages.decode_reference(step[REFERENCE], step.get(GUIDANCE))
        if number == 0:
            pilot.reset()
            pilot.attitude_loop.learning = learning
            command = np.zeros(len(SURFACES))
        for intervention in interventions.due(count):
            intervention.apply_to_learner(pilot.attitude_loop)
        if run.senses and (auxiliary := messages.decode_auxiliary(step.get(AUXILIARY_READING))) is not None:
            pilot.sense(ExtraReadings.of(auxiliary))
        reading = messages.decode_reading(step[READING])
        command = pilot.attitude_loop.step(reading, pilot.altitude_loop.step(reading, reference, command))
        run.compare(tick, step, command, pilot.throttle)
        if advance is not None and run.steps % PROGRESS_INTERVAL == 0:
            advance(PROGRESS_INTERVAL)
    return run.result(pilot.name, pilot.weights_sha256, "none")
