"""The player node: a bag in the simulator's place, for the controller nodes or for viewers."""

from collections.abc import Callable
from typing import Any

from flight_rl.analysis.bag_reader import Bag
from flight_rl.analysis.replay import PROGRESS_INTERVAL, REPLAY_TOPICS, Replay
from flight_rl.control.registry import ControllerLike
from flight_rl.errors import InputError
from flight_rl.flight.scenario import Scenario
from flight_rl.recording import messages
from flight_rl.recording.cdr import restamp
from flight_rl.recording.flight_log import FlightInfo
from flight_rl.recording.messages import COMMAND, COMPANIONS, GUIDANCE, READING, REFERENCE, THROTTLE, Step
from flight_rl.ros.nodes.leader import LeaderNode
from flight_rl.ros.roles import CONTROLLER_ROLES


class PlayerNode(LeaderNode):
    """Replays measurements to the controller nodes and compares their commands, or plays a flight back.

    Stamps count from the bag's first step, and interventions from the first that it holds.
    """

    def __init__(
        self,
        graph: str = "ros",
        advance: Callable[[int], object] | None = None,
        controller: ControllerLike | None = None,
        **options: Any,
    ) -> None:
        super().__init__("player", **options)
        path = self.declare("bag", "", "The bag's folder, or its .mcap or .db3 file.")
        namespace = self.declare("bag_namespace", "", "Which flight, of a bag that holds several.")
        named = self.declare("controller", "", "The controller to replay to. Empty: the one that flew.")
        playback = self.declare(
            "playback", False, "Republish the recorded commands too, and run no controller."
        )
        if not path:
            raise InputError("the parameter bag is empty; give the bag's folder")
        self._bag = bag = self.resources.enter_context(Bag(path, namespace or None))
        self._graph = graph
        self._advance = advance
        if playback:
            bag.require([messages.STATE])
            self._replay = None
            sent = [topic for topic in messages.EVERY_STEP if topic in bag.names]
            self._steps = bag.steps(REPLAY_TOPICS, optional=messages.STEP_TOPICS)
            info = bag.info or FlightInfo(Scenario(name="unknown"), 0, "")
        else:
            self._replay = Replay(bag, named if controller is None else controller)
            self._replay.senses |= bool(self.external) or controller is not None
            shown = (topic for topic in (messages.STATE, messages.ACTUATOR_INPUT) if topic in bag.names)
            sent = [REFERENCE, READING, *shown]
            self._steps = self._replay.recorded_steps(also=(*sent, messages.ENGINE_INPUT))
            info = self._replay.info
        self._sent = [topic for main in sent for topic in (*COMPANIONS.get(main, ()), main)]
        self._recorded_tick, self._recorded = next(self._steps)
        self._announced = 0
        if playback:
            self.lead(info, (), sent, [COMMAND])
        else:
            self.lead(info, CONTROLLER_ROLES, sent, [COMMAND, THROTTLE])

    def make_step(self) -> Step:
        recorded = self._recorded
        self.step, reference, count = messages.decode_reference(recorded[REFERENCE], recorded.get(GUIDANCE))
        interventions = self._bag.interventions
        while self._announced < len(interventions) and interventions[self._announced].number <= count:
            self.announce(interventions[self._announced]._replace(tick=self.tick, number=self._announced + 1))
            self._announced += 1
        step = {topic: restamp(recorded[topic], self.tick) for topic in self._sent if topic in recorded}
        return step | messages.reference_messages(self.tick, self.step, reference, self._announced)

    def take_answer(self, answer: Step) -> bool:
        if self._replay is not None:
            command, throttle = answer[COMMAND], messages.decode_throttle(answer.get(THROTTLE))
            self._replay.compare(
                self._recorded_tick, self._recorded, messages.decode_command(command), throttle
            )
        if self._advance is not None and (self.tick + 1) % PROGRESS_INTERVAL == 0:
            self._advance(PROGRESS_INTERVAL)
        following = next(self._steps, None)
        if following is not None:
            self._recorded_tick, self._recorded = following
        return following is not None

    def conclude(self) -> None:
        if self._replay is None:
            self.report = "\n".join(
                [f"Played {self.tick + 1} steps.", *(f"Note: {n}." for n in self._bag.notes)]
            )
        else:
            self.result = self._replay.result(self.info.controller, self.info.weights_sha256, self._graph)
            self.report = self.result.summary()

    def stored_result(self) -> dict[str, Any] | None:
        """A playback ends with the result of the flight that it shows."""
        return self._bag.result if self._replay is None and self.finished_at else super().stored_result()
