"""The simulator stage: it owns the aircraft, the step number, the reference and the score."""

import math
from collections.abc import Iterable, Sequence
from statistics import fmean

from flight_rl.control.interface import ALTITUDE, PITCH, ROLL, SURFACES, Reference, Vector
from flight_rl.errors import InputError
from flight_rl.flight.faults import Fault, FaultSchedule
from flight_rl.flight.injector import Actuation
from flight_rl.flight.references import MAX_ROLL_DEG
from flight_rl.flight.scenario import Scenario, check_airspeed
from flight_rl.flight.score import Outcome, Result, Score
from flight_rl.plants.aircraft import load_plant, refuse_code
from flight_rl.plants.aircraft_file import MAX_ALTITUDE_M
from flight_rl.plants.interface import Damage, Plant

LOST_PITCH = math.radians(50.0)
LOST_ROLL = math.radians(75.0)
MAX_SEED = 2**63 - 1

_CLEAR_OF_GROUND = 50.0  # m


def plant_of(scenario: Scenario) -> Plant:
    """The scenario's aircraft. A scenario may come from anywhere, so one that names code is refused."""
    refuse_code(scenario.aircraft, scenario.name)
    return load_plant(scenario.aircraft)


def check_faults(plant: Plant, faults: Iterable[Fault]) -> None:
    """Refuse a kind of damage that this plant lacks."""
    for fault in faults:
        if not (fault.surface or fault.sensor or fault.kind in plant.damage_kinds):
            others = "".join(f"{kind}, " for kind in plant.damage_kinds)
            raise InputError(
                f"the aircraft {plant.airframe.name} has no model of {fault.kind}; "
                f"it takes {others}faults of surfaces and faults of sensors"
            )


class Simulator:
    """One flight. `state`, `motion` and `reference` are those at the start of step `step_number`.

    A given `plant` is reset, and flown in the place of the scenario's aircraft.
    """

    def __init__(self, scenario: Scenario, seed: int = 0, plant: Plant | None = None) -> None:
        if not 0 <= seed <= MAX_SEED:
            raise InputError(f"seed must be from 0 to {MAX_SEED}, not {seed}")
        self.plant = plant = plant or plant_of(scenario)
        self.airframe = airframe = plant.airframe
        self.scenario = scenario = scenario.placed(plant.name, airframe.altitude, airframe.airspeed)
        self.seed = seed
        check_faults(plant, scenario.faults)
        self.faults = FaultSchedule(scenario.faults)
        self.state = plant.reset(scenario.conditions(seed))
        self.motion = plant.motion()
        self.step_number = 0
        self.finished = False
        self.steered = False
        manoeuvre = scenario.reference.fitted_to(airframe)
        self._references = manoeuvre.references(scenario.altitude_m, scenario.airspeed_mps)
        self.reference = next(self._references)
        self._set_point: Reference | None = None
        self._steps = scenario.steps
        self._damage: tuple[Damage, tuple[float, ...]] = (Damage(), ())
        self._effectiveness: tuple[float, ...] = (1.0,) * len(SURFACES)
        self._held_airspeed: float | None = None
        self._loss = ""
        self._score = Score(manoeuvre.tracks_pitch)
        self._recovery = self._score.recovery

    def step(self, actuation: Actuation) -> None:
        """Fly one step, and score the state after it against the step's reference."""
        plant, reference = self.plant, self.reference
        command, surfaces, damage, self._effectiveness, _, throttle, engine_health = actuation
        if (damage, engine_health) != self._damage:
            self._damage = damage, engine_health
            plant.damage(damage, engine_health)
        if reference.airspeed != self._held_airspeed:
            self._held_airspeed = reference.airspeed
            plant.hold_airspeed(reference.airspeed or self.scenario.airspeed_mps)
        if self._recovery.onset is None and self.faults.active(self.step_number):
            self._recovery.onset = self.step_number
        self.state = state = plant.step(surfaces, throttle)
        self.motion = motion = plant.motion()
        self._score.add(reference, command, state, motion)
        self.step_number += 1
        self.reference = self._set_point or next(self._references)
        values = state.tolist()
        if abs(values[PITCH]) > LOST_PITCH:
            self._loss = f"pitch beyond {math.degrees(LOST_PITCH):.0f} deg"
        elif abs(values[ROLL]) > LOST_ROLL:
            self._loss = f"roll beyond {math.degrees(LOST_ROLL):.0f} deg"
        elif values[ALTITUDE] < _CLEAR_OF_GROUND and plant.grounded:
            self._loss = "ground contact"
        self.finished = self._loss != "" or self.step_number == self._steps

    @property
    def awaits_identification(self) -> bool:
        """Whether `diagnose` has a use for the identified effectiveness."""
        return self._recovery.onset is not None and self._recovery.time_to_identify is None

    def diagnose(self, identified: Vector | None, blamed: Sequence[bool] | None) -> None:
        """Note the surfaces' effectiveness and the sensors' health as the controller now believes them."""
        if identified is not None or (blamed and True in blamed):
            step = self.step_number
            self._recovery.diagnose(step, self.faults.active(step), self._effectiveness, identified, blamed)

    def steer(
        self, altitude: float, roll: float, airspeed: float | None = None, heading: float | None = None
    ) -> None:
        """From the next step on, hold these instead of the manoeuvre. A heading takes the bank's place."""
        if self.scenario.reference.tracks_pitch:
            raise InputError("this scenario tracks pitch, so it takes no altitude set-point")
        if not 0 < altitude <= MAX_ALTITUDE_M:
            raise InputError(f"altitude must be above 0 and at most {MAX_ALTITUDE_M:g} m, not {altitude:g}")
        if not abs(roll) <= math.radians(MAX_ROLL_DEG):
            raise InputError(f"bank must be within {MAX_ROLL_DEG:g} deg, not {math.degrees(roll):g} deg")
        if heading is not None and not abs(heading) <= math.tau:
            raise InputError(f"heading must be within 360 deg, not {math.degrees(heading):g} deg")
        if airspeed is not None:
            check_airspeed("airspeed", airspeed, self.scenario.aircraft)
        self._set_point = Reference(altitude, roll, airspeed=airspeed, heading=heading)
        self.steered = True

    def result(self, controller: str, graph: str, wall_seconds: float, controller_sha256: str = "") -> Result:
        """The summary of the steps flown so far."""
        score = self._score
        channels = score.channel_nmae_percent()
        outcome: Outcome = "completed" if self.finished or self._steps is None else "stopped"
        exceeded = ["control"] * bool(self._loss) + score.extremes.limits_exceeded(self.airframe)
        return Result(
            scenario=self.scenario.name,
            controller=controller,
            seed=self.seed,
            graph=graph,
            steps=self.step_number,
            outcome="lost_control" if self._loss else outcome,
            reason=self._loss,
            nmae_percent=fmean(channels.values()),
            channel_nmae_percent=channels,
            activity_deg_per_step=score.activity_deg_per_step(),
            wall_seconds=wall_seconds,
            trajectory_sha256=score.trajectory_sha256(),
            aircraft=self.scenario.aircraft,
            controller_sha256=controller_sha256,
            steered=self.steered,
            within_limits=not exceeded,
            limits_exceeded=exceeded,
            extremes=score.extremes.as_dict(),
            time_to_identify_s=self._recovery.time_to_identify,
            time_to_recover_s=None if self._loss else self._recovery.time_to_recover,
            blamed_sensors=list(self._recovery.blamed),
        )
