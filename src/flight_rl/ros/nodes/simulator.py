"""The simulator node: it owns the aircraft, the clock and the step, and stamps every intervention."""

import time
from typing import Any

from flight_rl.control.interface import DT, Controller
from flight_rl.control.spec import ControllerSpec
from flight_rl.flight.loop import STATUS_INTERVAL
from flight_rl.flight.scenario import load_scenario
from flight_rl.flight.simulator import Simulator, plant_of
from flight_rl.plants.aircraft import load_plant
from flight_rl.plants.interface import Plant
from flight_rl.recording import messages
from flight_rl.recording.flight_log import FlightInfo
from flight_rl.recording.messages import (
    ACTUATOR_INPUT,
    COMMAND,
    ENGINE_INPUT,
    LEARNER,
    REFERENCE,
    SENSOR_HEALTH,
    STATE,
    Step,
)
from flight_rl.ros.nodes.leader import LeaderNode
from flight_rl.ros.nodes.steering import Steering
from flight_rl.ros.roles import LOST_CONTROL_STATUS, STAGE_ROLES

_ANSWERS = (ACTUATOR_INPUT, ENGINE_INPUT, COMMAND, LEARNER, SENSOR_HEALTH)


class SimulatorNode(LeaderNode):
    """actuator_input -> clock, state and reference. The other nodes are set up by its FlightInfo.

    A given `controller` or `plant` takes the place of the one that the parameters name.
    """

    def __init__(
        self,
        graph: str = "ros",
        controller: Controller | None = None,
        plant: Plant | None = None,
        **options: Any,
    ) -> None:
        super().__init__("simulator", **options)
        path = self.declare("scenario", "nominal", "A built-in scenario, or a YAML file.")
        named = self.declare(
            "controller", "hybrid", "A built-in controller, a trained folder, or FILE.py:Name."
        )
        aircraft = self.declare(
            "aircraft", "", "A built-in aircraft, a file, or FILE.py:Name. Empty: the scenario's."
        )
        seed = self.declare("seed", 0, "Seed of the sensor noise and the turbulence.")
        record = self.declare("record", False, "Wait for the recorder node, and never outrun it.")
        if controller is None:
            spec = ControllerSpec.parse(named)
            self._name, source, digest = spec.name, spec.source, spec.code.sha256() if spec.code else ""
        else:
            self._name, source, digest = (
                controller.name,
                f"object:{controller.name}",
                controller.source_sha256,
            )
        plant = plant or (load_plant(aircraft) if aircraft else None)
        scenario = load_scenario(path, plant, stored=path.startswith("/dev/fd/"))  # as fly_graph passes it
        simulator = Simulator(scenario, seed, plant or plant_of(scenario))
        self._graph = graph
        info = FlightInfo(simulator.scenario, seed, source, source_sha256=digest, airframe=simulator.airframe)
        self.lead(info, (*STAGE_ROLES, "recorder") if record else STAGE_ROLES, (STATE, REFERENCE), _ANSWERS)
        self._steering = Steering(self, simulator)

    def make_step(self) -> Step:
        simulator = self._steering.begin_step()
        self.step = simulator.step_number
        sent = messages.reference_messages(
            self.tick, self.step, simulator.reference, self._steering.interventions
        )
        sent[STATE] = messages.encode_state(self.tick, simulator)
        return sent

    def take_answer(self, answer: Step) -> bool:
        steering = self._steering
        if steering.restarting:
            steering.restarting = False
            return True
        steering.log_set_point()
        simulator = steering.simulator
        if not self.step % STATUS_INTERVAL:
            identified = messages.decode_learner(answer[LEARNER]).effectiveness if LEARNER in answer else None
            simulator.diagnose(identified, messages.decode_sensor_health(answer.get(SENSOR_HEALTH)))
        simulator.step(messages.decode_actuation(answer[ACTUATOR_INPUT], answer.get(ENGINE_INPUT)))
        return not (simulator.finished or steering.stopping)

    def next_step(self) -> int:
        return 0 if self._steering.restarting else self.step + 1

    def conclude(self) -> None:
        assert self.started_at is not None
        name = self.info.controller if self.external else self._name
        wall_seconds = (self.finished_at or time.monotonic()) - self.started_at
        simulator = self._steering.simulator
        self.result = result = simulator.result(name, self._graph, wall_seconds, self.info.source_sha256)
        channels = ", ".join(
            f"{channel} {error:.3f}" for channel, error in result.channel_nmae_percent.items()
        )
        outcome = f"{result.outcome} ({result.reason})" if result.reason else result.outcome
        pacer = self.gate.pacer
        self.report = (
            f"{result.scenario}, {name}, seed {result.seed}: {outcome} after {result.steps * DT:g} s"
            f"{', steered' * result.steered}\n"
            f"nMAE {result.nmae_percent:.3f} % ({channels})\n"
            f"latency {1e3 * pacer.latency_mean():.2f} ms mean, {1e3 * pacer.latency_p99():.2f} ms "
            f"at the 99th percentile; {pacer.missed_deadlines} missed deadlines\n"
            f"trajectory_sha256 {result.trajectory_sha256}"
        )
        self.exit_status = LOST_CONTROL_STATUS if result.outcome == "lost_control" else 0

    def interrupt(self) -> None:
        """What has been flown has a result: `stopped`, unless the flight is open-ended."""
        if self._steering.simulator.step_number:
            self.finished_at = self.finished_at or time.monotonic()
            self.end()
        else:
            super().interrupt()
