"""The graph's topics, and the conversion of the stages' values to and from their messages.

A tick counts steps from the graph's start and gives the stamp. A step counts them from the last reset.

What only some steps have goes in companion messages. The message that they accompany names their topics
in its frame_id, so that a subscriber knows what to wait for.

The encoders also take many steps at once, with each value as an array that has the steps on its last axis.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np

from flight_rl.control.interface import LearnerStatus, Reference, Vector
from flight_rl.flight.injector import Actuation
from flight_rl.plants.interface import Damage
from flight_rl.recording.cdr import Codec, Whole, codec_of, frame_of

if TYPE_CHECKING:
    from flight_rl.flight.simulator import Simulator

BAG_FORMAT_VERSION = 2


@dataclass(frozen=True, eq=False)
class Topic:
    """A topic, named relative to the graph's namespace. All are reliable."""

    name: str
    type: str
    raw: bool = False  # part of a step, and sent as bytes
    latched: bool = False  # transient local: late subscribers can have the history
    depth: int = 100

    @cached_property
    def codec(self) -> Codec:
        """The converter of one of our stamped types."""
        return codec_of(self.type.rpartition("/")[2])


Step = dict[Topic, bytes]
"""Messages of one step, in the order in which they are sent."""

CLOCK = Topic("clock", "rosgraph_msgs/msg/Clock", raw=True)
STATE = Topic("state", "flight_rl_msgs/msg/AircraftState", raw=True)
REFERENCE = Topic("reference", "flight_rl_msgs/msg/Reference", raw=True)
READING = Topic("reading", "flight_rl_msgs/msg/SensorReading", raw=True)
ATTITUDE_REFERENCE = Topic("attitude_reference", "flight_rl_msgs/msg/Reference", raw=True)
COMMAND = Topic("command", "flight_rl_msgs/msg/SurfaceCommand", raw=True)
ACTUATOR_INPUT = Topic("actuator_input", "flight_rl_msgs/msg/ActuatorInput", raw=True)
LEARNER = Topic("learner", "flight_rl_msgs/msg/LearnerStatus", raw=True)
GUIDANCE = Topic("guidance", "flight_rl_msgs/msg/Guidance", raw=True)
AUXILIARY_READING = Topic("auxiliary_reading", "flight_rl_msgs/msg/AuxiliaryReading", raw=True)
THROTTLE = Topic("throttle", "flight_rl_msgs/msg/ThrottleCommand", raw=True)
SENSOR_HEALTH = Topic("sensor_health", "flight_rl_msgs/msg/SensorHealth", raw=True)
ENGINE_INPUT = Topic("engine_input", "flight_rl_msgs/msg/EngineInput", raw=True)
FLIGHT = Topic("flight", "flight_rl_msgs/msg/FlightInfo", latched=True, depth=1)
INTERVENTION = Topic("intervention", "flight_rl_msgs/msg/Intervention", latched=True)
STATUS = Topic("status", "flight_rl_msgs/msg/FlightStatus")
HEARTBEAT = Topic("heartbeat", "flight_rl_msgs/msg/Heartbeat")
SET_POINT = Topic("set_point", "flight_rl_msgs/msg/SetPoint")
AUTOPILOT = Topic("autopilot", "flight_rl_msgs/msg/AutopilotSetPoint")

EVERY_STEP = (STATE, REFERENCE, READING, ATTITUDE_REFERENCE, COMMAND, ACTUATOR_INPUT)
COMPANIONS = {
    REFERENCE: (GUIDANCE,),
    READING: (AUXILIARY_READING,),
    COMMAND: (LEARNER, THROTTLE, SENSOR_HEALTH),
    ACTUATOR_INPUT: (ENGINE_INPUT,),
}
STEP_TOPICS = (*EVERY_STEP, *(topic for companions in COMPANIONS.values() for topic in companions))
TOPICS = (CLOCK, *STEP_TOPICS, FLIGHT, INTERVENTION, STATUS, HEARTBEAT, SET_POINT, AUTOPILOT)
SAMPLE_TOPICS = (STATE, READING, ATTITUDE_REFERENCE, ACTUATOR_INPUT)  # which hold what a `Sample` has
SAMPLE_COMPANIONS = (GUIDANCE, AUXILIARY_READING, LEARNER, SENSOR_HEALTH, ENGINE_INPUT)


def announced(topic: Topic, data: bytes) -> tuple[Topic, ...]:
    """The companions that go with this message. Other words in its frame_id are ignored."""
    learner = (LEARNER,) if topic is COMMAND and COMMAND.codec.decode(data)[-1] else ()
    if not (words := frame_of(data).split()):
        return learner
    return (*learner, *(other for other in COMPANIONS.get(topic, ()) if other.name.encode() in words))


def _frame(companions: Step) -> bytes:
    return " ".join(topic.name for topic in companions).encode() if companions else b""


def encode_state(tick: int, simulator: "Simulator") -> bytes:
    """The simulator's present state."""
    return STATE.codec.encode(tick, simulator.step_number, *simulator.state, *simulator.motion)


def decode_state(data: bytes) -> Vector:
    """The twelve states."""
    return np.array(STATE.codec.decode(data)[1:13])


def decode_motion(data: bytes) -> Vector:
    """The rest of an AircraftState: the true deflections, specific force and velocity over the ground."""
    return np.array(STATE.codec.decode(data)[13:])


def reading_messages(tick: Whole, step: Whole, reading: Vector, auxiliary: Vector | None = None) -> Step:
    """A SensorReading, and what the further sensors measure."""
    sent = {}
    if auxiliary is not None:
        sent[AUXILIARY_READING] = AUXILIARY_READING.codec.encode(tick, step, *auxiliary)
    sent[READING] = READING.codec.encode(tick, step, *reading, frame=_frame(sent))
    return sent


def decode_auxiliary(data: bytes | None) -> Vector | None:
    """The measured deflections, specific force and velocity over the ground."""
    return None if data is None else np.array(AUXILIARY_READING.codec.decode(data)[1:])


def decode_reading(data: bytes) -> Vector:
    """The twelve measured states."""
    return np.array(READING.codec.decode(data)[1:])


def reference_messages(tick: Whole, step: Whole, reference: Reference, interventions: int) -> Step:
    """The simulator's Reference, and the airspeed and heading if it has either."""
    sent, held = {}, (reference.airspeed, reference.heading)
    if reference.airspeed is not None or reference.heading is not None:
        sent[GUIDANCE] = GUIDANCE.codec.encode(tick, step, *(math.nan if v is None else v for v in held))
    sent[REFERENCE] = encode_reference(tick, step, reference, interventions, _frame(sent))
    return sent


def encode_reference(
    tick: Whole, step: Whole, reference: Reference, interventions: int, frame: bytes = b""
) -> bytes:
    """A Reference alone, as the altitude loop sends it."""
    pitch = reference.pitch
    return REFERENCE.codec.encode(
        tick,
        step,
        reference.altitude,
        reference.roll,
        reference.sideslip,
        0.0 if pitch is None else pitch,
        pitch is not None,
        interventions,
        frame=frame,
    )


def decode_reference(data: bytes, guidance: bytes | None = None) -> tuple[int, Reference, int]:
    """The step, its reference, and the number of interventions that take effect by then."""
    step, altitude, roll, sideslip, pitch, has_pitch, interventions = REFERENCE.codec.decode(data)
    reference = Reference(altitude, roll, sideslip, pitch if has_pitch else None)
    if guidance is not None:
        airspeed, heading = (None if math.isnan(v) else v for v in GUIDANCE.codec.decode(guidance)[1:])
        reference = reference._replace(airspeed=airspeed, heading=heading)
    return step, reference, interventions


def command_messages(
    tick: Whole,
    step: Whole,
    command: Vector,
    learner: LearnerStatus | None = None,
    throttle: Sequence[float] | None = None,
    sensor_health: Sequence[bool] | None = None,
) -> Step:
    """A SurfaceCommand, and what else the attitude controller has to say in this step."""
    sent = {}
    if throttle is not None:
        sent[THROTTLE] = THROTTLE.codec.encode(tick, step, throttle)
    if sensor_health is not None and (not np.count_nonzero(step) or any(sensor_health)):
        sent[SENSOR_HEALTH] = SENSOR_HEALTH.codec.encode(tick, step, *sensor_health)
    frame = _frame(sent)
    if learner is not None:
        sent[LEARNER] = encode_learner(tick, step, learner)  # announced by a field of its own
    sent[COMMAND] = COMMAND.codec.encode(tick, step, *command, learner is not None, frame=frame)
    return sent


def decode_throttle(data: bytes | None) -> tuple[float, ...] | None:
    """Each engine's throttle; None for the auto-throttle."""
    return None if data is None else THROTTLE.codec.decode(data)[1] or None


def decode_sensor_health(data: bytes | None) -> tuple[bool, ...] | None:
    """Whether each of the twelve readings is blamed."""
    return None if data is None else SENSOR_HEALTH.codec.decode(data)[1:]


def decode_command(data: bytes) -> Vector:
    """Elevator, aileron and rudder."""
    return np.array(COMMAND.codec.decode(data)[1:4])


def actuation_messages(tick: Whole, step: Whole, actuation: Actuation) -> Step:
    """An ActuatorInput, and the engines' unless they are healthy and left to the auto-throttle."""
    sent = {}
    if actuation.throttle is not None or actuation.engine_health:
        sent[ENGINE_INPUT] = ENGINE_INPUT.codec.encode(
            tick, step, actuation.throttle or (), actuation.engine_health
        )
    sent[ACTUATOR_INPUT] = ACTUATOR_INPUT.codec.encode(
        tick,
        step,
        *actuation.command,
        *actuation.surfaces,
        *actuation.damage,
        *actuation.effectiveness,
        *actuation.failed,
        frame=_frame(sent),
    )
    return sent


def decode_actuation(data: bytes, engines: bytes | None = None) -> Actuation:
    """The simulator's input."""
    values = ACTUATOR_INPUT.codec.decode(data)
    actuation = Actuation(
        np.array(values[1:4]), np.array(values[4:7]), Damage(*values[7:10]), values[10:13], values[13:]
    )
    if engines is None:
        return actuation
    _, throttle, health = ENGINE_INPUT.codec.decode(engines)
    return actuation._replace(throttle=throttle or None, engine_health=health)


def encode_learner(tick: Whole, step: Whole, learner: LearnerStatus) -> bytes:
    """A LearnerStatus."""
    return LEARNER.codec.encode(
        tick,
        step,
        *learner.effectiveness,
        learner.innovation,
        learner.weight_change,
        learner.learning,
        learner.reversions,
        *chain(*learner.input_matrix, *learner.state_matrix),
    )


def decode_learner(data: bytes) -> LearnerStatus:
    """The learner's insides."""
    values = LEARNER.codec.decode(data)
    numbers = np.fromiter(values, float)
    innovation, weight_change, learning, reversions = values[4:8]
    return LearnerStatus(
        state_matrix=numbers[29:].reshape(7, 7),
        input_matrix=numbers[8:29].reshape(7, 3),
        effectiveness=numbers[1:4],
        innovation=innovation,
        weight_change=weight_change,
        learning=learning,
        reversions=reversions,
    )
