"""What a flight says about itself besides its steps: how it was set up, and what was done to it.

Each record converts to and from its message, which may be rclpy's or a codec's fields.
"""

import json
from collections import deque
from collections.abc import Iterable
from typing import Any, NamedTuple

from flight_rl import __version__
from flight_rl.airframe import Airframe, default_airframe
from flight_rl.control.interface import AttitudeLoop
from flight_rl.files import check_version, validate
from flight_rl.flight.faults import Fault, FaultSchedule
from flight_rl.flight.scenario import Scenario
from flight_rl.recording import messages
from flight_rl.recording.cdr import tick_at
from flight_rl.recording.messages import BAG_FORMAT_VERSION

EXTERNAL = "external"
"""The controller's name where a node of the user's own flies."""

_SETUP = ("source_sha256", "airframe", "senses")


class FlightInfo(NamedTuple):
    """All that is needed to repeat a flight. It names a user's code, but nothing imports code from here."""

    scenario: Scenario
    seed: int
    controller_source: str  # a ControllerSpec's source
    controller: str = ""
    weights_sha256: str = ""
    version: str = __version__
    source_sha256: str = ""  # of a user's controller
    airframe: Airframe = default_airframe()
    senses: bool = False  # whether the controller reads the further sensors

    def message_fields(self) -> dict[str, Any]:
        """The fields of its message, but for the header."""
        fields = self._asdict()
        # The message has no fields for these, so those that differ from their defaults go with the source.
        setup = {key: value for key in _SETUP if (value := fields.pop(key)) != self._field_defaults[key]}
        packed = json.dumps({"source": self.controller_source, **setup}, default=Airframe.model_dump)
        return fields | {
            "controller_source": packed if setup else self.controller_source,
            "format_version": BAG_FORMAT_VERSION,
            "scenario_name": self.scenario.name,
            "scenario": self.scenario.model_dump_json(),
        }

    @classmethod
    def from_message(cls, message: Any, source: object) -> "FlightInfo":
        """Read a message that came from `source`."""
        check_version(message.format_version, BAG_FORMAT_VERSION, source)
        scenario = validate(json.loads(message.scenario), Scenario, source, stored=True)
        text = message.controller_source
        setup = json.loads(text) if text.startswith("{") else {"source": text}
        if "airframe" in setup:
            setup["airframe"] = validate(setup["airframe"], Airframe, source)
        return cls(
            scenario,
            message.seed,
            setup["source"],
            message.controller,
            message.weights_sha256,
            message.version,
            **{key: setup[key] for key in _SETUP if key in setup},
        )


class Intervention(NamedTuple):
    """Something done to a flight from outside, which takes effect at the start of `tick`."""

    tick: int
    step: int
    number: int
    kind: str
    arguments: dict[str, Any]
    label: str

    def message_fields(self) -> dict[str, Any]:
        """The fields of its message, but for the header."""
        fields = self._asdict() | {"arguments": json.dumps(self.arguments)}
        del fields["tick"]
        return fields

    @classmethod
    def from_message(cls, message: Any) -> "Intervention":
        """Read a message."""
        tick = tick_at(message.header.stamp.sec, message.header.stamp.nanosec)
        arguments = dict(json.loads(message.arguments))
        return cls(tick, message.step, message.number, message.kind, arguments, message.label)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Intervention":
        """Read a serialised message."""
        stored = cls(*messages.INTERVENTION.codec.fields(data))
        return stored._replace(arguments=dict(json.loads(str(stored.arguments))))

    def apply_to_faults(self, faults: FaultSchedule) -> None:
        """Carry out an intervention on faults; ignore any other."""
        if self.kind == "inject_fault":
            faults.inject(validate(self.arguments, Fault, "inject_fault", stored=True))
        elif self.kind == "clear_fault":
            faults.clear(self.step, **self.arguments)

    def apply_to_learner(self, loop: AttitudeLoop) -> None:
        """Carry out an intervention on online learning; ignore any that the loop cannot heed."""
        if self.kind in supported_interventions(loop):
            if self.kind == "revert":
                loop.revert()
            loop.learning = bool(self.arguments.get("on"))


def supported_interventions(loop: AttitudeLoop) -> list[str]:
    """The kinds of intervention that an attitude loop can carry out."""
    if loop.status() is None:
        return []
    return ["set_learning"] if type(loop).revert is AttitudeLoop.revert else ["set_learning", "revert"]


class InterventionQueue:
    """Holds interventions until the step whose reference counts them."""

    def __init__(self, interventions: Iterable[Intervention] = ()) -> None:
        self._waiting = deque(interventions)
        self.received = self._waiting[-1].number if self._waiting else 0

    def add(self, intervention: Intervention) -> None:
        """Take the next intervention; ignore one that is out of turn."""
        if intervention.number == self.received + 1:
            self.received += 1
            self._waiting.append(intervention)

    def due(self, count: int) -> list[Intervention]:
        """Hand over those of the first `count` that are still waiting, less any that a later reset undoes."""
        due: list[Intervention] = []
        while self._waiting and self._waiting[0].number <= count:
            due.append(self._waiting.popleft())
            if due[-1].kind == "reset":
                due.clear()
        return due
