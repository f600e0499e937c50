"""The simulator node: it owns the aircraft, the clock and the step, and stamps every intervention."""

import time
from typing import Any

from flight_rl.control.interface import DT
from flight_rl.flight.scenario import load_scenario
from flight_rl.recording import messages
from flight_rl.recording.flight_log import FlightInfo, controller_source
from flight_rl.recording.messages import Topic
from flight_rl.ros.nodes.leader import LeaderNode
from flight_rl.ros.nodes.steering import Steering
from flight_rl.ros.roles import LOST_CONTROL_STATUS, STAGE_ROLES


class SimulatorNode(LeaderNode):
    """actuator_input -> clock, state and reference. The other nodes are set up by its FlightInfo."""

    def __init__(self, graph: str = "ros", **options: Any) -> None:
        super().__init__("simulator", **options)
        named = self.declare("scenario", "nominal", "A built-in scenario, or a YAML file.")
        scenario = load_scenario(named, stored=named.startswith("/dev/fd/"))
        self._controller = self.declare(
            "controller", "hybrid", "A built-in controller, or a folder from training."
        )
        seed = self.declare("seed", 0, "Seed of the sensor noise and the turbulence.")
        record = self.declare("record", False, "Wait for the recorder node, and never outrun it.")
        self._graph = graph
        info = FlightInfo(scenario, seed, controller_source(self._controller))
        roles = (*STAGE_ROLES, "recorder") if record else STAGE_ROLES
        self.lead(info, roles, (messages.STATE, messages.REFERENCE), messages.ACTUATOR_INPUT)
        self._steering = Steering(self)

    def make_step(self) -> dict[Topic, bytes]:
        simulator = self._steering.simulator
        self.step = simulator.step_number
        return {
            messages.REFERENCE: messages.encode_reference(
                self.tick, self.step, simulator.reference, self._steering.interventions
            ),
            messages.STATE: messages.encode_state(self.tick, simulator),
        }

    def take_answer(self, data: bytes) -> bool:
        if self._steering.restarting:
            self._steering.restarting = False
            return True
        self._steering.log_set_point()
        self._steering.simulator.step(messages.decode_actuation(data))
        return not (self._steering.simulator.finished or self._steering.stopping)

    def next_step(self) -> int:
        return 0 if self._steering.restarting else self.step + 1

    def conclude(self) -> None:
        assert self.started_at is not None
        name = self._controller if self.info.controller.startswith("/") else self.info.controller
        wall_seconds = (self.finished_at or time.monotonic()) - self.started_at
        self.result = result = self._steering.simulator.result(name, self._graph, wall_seconds)
        channels = ", ".join(
            f"{channel} {error:.3f}" for channel, error in result.channel_nmae_percent.items()
        )
        outcome = f"{result.outcome} ({result.reason})" if result.reason else result.outcome
        pacer = self.gate.pacer
        self.report = (
            f"{result.scenario}, {name}, seed {result.seed}: {outcome} after {result.steps * DT:g} s\n"
            f"nMAE {result.nmae_percent:.3f} % ({channels})\n"
            f"latency {1e3 * pacer.latency_mean():.2f} ms mean, {1e3 * pacer.latency_p99():.2f} ms "
            f"at the 99th percentile; {pacer.missed_deadlines} missed deadlines\n"
            f"trajectory_sha256 {result.trajectory_sha256}"
        )
        self.exit_status = LOST_CONTROL_STATUS if result.outcome == "lost_control" else 0

    def leave(self, error: Exception | None) -> None:
        """An interrupt is the usual end of an open-ended flight, which then has a result."""
        if (
            error is None
            and self.result is None
            and self.info.scenario.steps is None
            and self._steering.simulator.step_number
        ):
            self.finished_at = time.monotonic()
            self.conclude()
        super().leave(error)
