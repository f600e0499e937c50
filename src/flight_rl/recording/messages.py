"""The graph's topics, and the conversion of the stages' values to and from their messages.

A tick counts steps from the graph's start and gives the stamp. A step counts them from the last reset.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from flight_rl.control.interface import LearnerStatus, Reference, Vector
from flight_rl.flight.injector import Actuation, Damage
from flight_rl.recording.cdr import Codec, stamp

if TYPE_CHECKING:
    from flight_rl.flight.simulator import Simulator

__all__ = ["stamp"]


@dataclass(frozen=True, eq=False)
class Topic:
    """A topic, named relative to the graph's namespace. All are reliable."""

    name: str
    type: str
    raw: bool = False  # sent in every step, as bytes
    latched: bool = False  # transient local: late subscribers can have the history
    depth: int = 100

    @cached_property
    def codec(self) -> Codec:
        """The converter of a raw topic."""
        return Codec(self.type.rpartition("/")[2])


CLOCK = Topic("clock", "rosgraph_msgs/msg/Clock", raw=True)
STATE = Topic("state", "flight_rl_msgs/msg/AircraftState", raw=True)
REFERENCE = Topic("reference", "flight_rl_msgs/msg/Reference", raw=True)
READING = Topic("reading", "flight_rl_msgs/msg/SensorReading", raw=True)
ATTITUDE_REFERENCE = Topic("attitude_reference", "flight_rl_msgs/msg/Reference", raw=True)
COMMAND = Topic("command", "flight_rl_msgs/msg/SurfaceCommand", raw=True)
ACTUATOR_INPUT = Topic("actuator_input", "flight_rl_msgs/msg/ActuatorInput", raw=True)
LEARNER = Topic("learner", "flight_rl_msgs/msg/LearnerStatus", raw=True)
FLIGHT = Topic("flight", "flight_rl_msgs/msg/FlightInfo", latched=True, depth=1)
INTERVENTION = Topic("intervention", "flight_rl_msgs/msg/Intervention", latched=True)
STATUS = Topic("status", "flight_rl_msgs/msg/FlightStatus")
HEARTBEAT = Topic("heartbeat", "flight_rl_msgs/msg/Heartbeat")
SET_POINT = Topic("set_point", "flight_rl_msgs/msg/SetPoint")

STEP_TOPICS = (STATE, REFERENCE, READING, ATTITUDE_REFERENCE, COMMAND, ACTUATOR_INPUT, LEARNER)
TOPICS = (CLOCK, *STEP_TOPICS, FLIGHT, INTERVENTION, STATUS, HEARTBEAT, SET_POINT)


def encode_state(tick: int, simulator: "Simulator") -> bytes:
    """The simulator's present state."""
    plant = simulator.plant
    return STATE.codec.encode(
        tick,
        simulator.step_number,
        *simulator.state.tolist(),
        *plant.surfaces.tolist(),
        *plant.specific_force.tolist(),
        *plant.velocity.tolist(),
    )


def decode_state(data: bytes) -> Vector:
    """The twelve states."""
    return np.array(STATE.codec.decode(data)[1:13])


def encode_reading(tick: int, step: int, reading: Vector) -> bytes:
    """A SensorReading."""
    return READING.codec.encode(tick, step, *reading.tolist())


def decode_reading(data: bytes) -> Vector:
    """The twelve measured states."""
    return np.array(READING.codec.decode(data)[1:])


def encode_reference(tick: int, step: int, reference: Reference, interventions: int) -> bytes:
    """A Reference, for either of its two topics."""
    altitude, roll, sideslip, pitch = reference
    return REFERENCE.codec.encode(
        tick,
        step,
        altitude,
        roll,
        sideslip,
        0.0 if pitch is None else pitch,
        pitch is not None,
        interventions,
    )


def decode_reference(data: bytes) -> tuple[int, Reference, int]:
    """The step, its reference, and the number of interventions that take effect by then."""
    step, altitude, roll, sideslip, pitch, has_pitch, interventions = REFERENCE.codec.decode(data)
    return step, Reference(altitude, roll, sideslip, pitch if has_pitch else None), interventions


def encode_command(tick: int, step: int, command: Vector, learner_reported: bool) -> bytes:
    """A SurfaceCommand."""
    return COMMAND.codec.encode(tick, step, *command.tolist(), learner_reported)


def decode_command(data: bytes) -> Vector:
    """Elevator, aileron and rudder."""
    return np.array(COMMAND.codec.decode(data)[1:4])


def announces_learner(command: bytes) -> bool:
    """Whether a LearnerStatus goes with this SurfaceCommand."""
    return bool(COMMAND.codec.decode(command)[-1])


def encode_actuation(tick: int, step: int, actuation: Actuation) -> bytes:
    """An ActuatorInput."""
    command, surfaces, damage, effectiveness, failed = actuation
    return ACTUATOR_INPUT.codec.encode(
        tick, step, *command.tolist(), *surfaces.tolist(), *damage, *effectiveness, *failed
    )


def decode_actuation(data: bytes) -> Actuation:
    """The simulator's input."""
    values = ACTUATOR_INPUT.codec.decode(data)
    return Actuation(
        np.array(values[1:4]), np.array(values[4:7]), Damage(*values[7:10]), values[10:13], values[13:]
    )


def encode_learner(tick: int, step: int, learner: LearnerStatus) -> bytes:
    """A LearnerStatus."""
    return LEARNER.codec.encode(
        tick,
        step,
        *learner.effectiveness.tolist(),
        learner.innovation,
        learner.weight_change,
        learner.learning,
        learner.reversions,
        *learner.input_matrix.ravel().tolist(),
        *learner.state_matrix.ravel().tolist(),
    )


def decode_learner(data: bytes) -> LearnerStatus:
    """The learner's insides."""
    values = LEARNER.codec.decode(data)
    innovation, weight_change, learning, reversions = values[4:8]
    return LearnerStatus(
        state_matrix=np.reshape(values[29:], (7, 7)),
        input_matrix=np.reshape(values[8:29], (7, 3)),
        effectiveness=np.array(values[1:4]),
        innovation=innovation,
        weight_change=weight_change,
        learning=learning,
        reversions=reversions,
    )
