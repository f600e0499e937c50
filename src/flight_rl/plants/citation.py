"""`citation_sim`'s aircraft as a plant."""

from collections.abc import Collection, Sequence

import numpy as np

import citation_sim
from citation_sim.checks import Floats
from citation_sim.coefficients import CoefficientsLike
from flight_rl.airframe import LINEAR_STATES, Airframe
from flight_rl.errors import InputError
from flight_rl.plants.interface import SLOWEST_SERVO_RATES, Conditions, Damage

# The SAC-IDHP paper's action box. It reaches a little past the stops, which are `citation_sim.SURFACE_MIN`
# and `SURFACE_MAX`.
_COMMAND_LOW_DEG = (-20.05, -37.24, -21.77)
_COMMAND_HIGH_DEG = (14.90, 37.24, 21.77)


class CitationPlant:
    """It starts untrimmed, in the paper's 3 deg descent."""

    damage_kinds: Collection[str] = (*Damage._fields, "engine_failure")

    def __init__(self, name: str, airframe: Airframe, coefficients: CoefficientsLike = None) -> None:
        self.name = name
        self.airframe = airframe
        self._coefficients = coefficients
        self.reset(Conditions(airframe.altitude, airframe.airspeed))

    @property
    def grounded(self) -> bool:
        return self._citation.grounded

    def reset(self, conditions: Conditions) -> Floats:
        try:
            self._citation = citation_sim.Citation(**conditions._asdict(), coefficients=self._coefficients)
        except citation_sim.InputError as error:
            raise InputError(f"{self.name}: {error}") from None
        self.step, self.motion = self._citation.step, self._citation.motion  # which saves two calls a step
        return self._citation.state

    def hold_airspeed(self, airspeed: float) -> None:
        self._citation.hold_airspeed(airspeed)

    def damage(self, damage: Damage, engine_health: Sequence[float] = ()) -> None:
        left, right = engine_health or (1.0, 1.0)
        self._citation.damage(**damage._asdict(), left_engine=1 - left, right_engine=1 - right)


def citation_airframe(
    name: str, altitude: float, airspeed: float, coefficients: CoefficientsLike = None
) -> Airframe:
    """The airframe that these coefficients give in level flight there."""
    level = citation_sim.trim(altitude, airspeed, coefficients=coefficients)
    bare = citation_sim.linearise(level, yaw_damper=False, throttles=True)
    rigid, spools = slice(len(LINEAR_STATES)), slice(bare.states.index("spool"), None)
    settled_spools = -np.linalg.solve(bare.A[spools, spools], bare.B[spools, 3:])
    return Airframe(
        name=name,
        command_low=np.radians(_COMMAND_LOW_DEG).tolist(),
        command_high=np.radians(_COMMAND_HIGH_DEG).tolist(),
        servo_rates=SLOWEST_SERVO_RATES,
        stall_alpha=citation_sim.stall_angle(coefficients),
        altitude=altitude,
        airspeed=airspeed,
        trim_alpha=level.state[LINEAR_STATES.index("alpha")],
        trim_command=level.command.tolist(),
        trim_throttle=level.throttle,
        state_matrix=bare.A[rigid, rigid].tolist(),
        input_matrix=bare.B[rigid, :3].tolist(),
        thrust_matrix=(bare.A[rigid, spools] @ settled_spools).T.tolist(),
        yaw_damper_gain=citation_sim.YAW_DAMPER_GAIN,
        yaw_damper_washout=citation_sim.YAW_DAMPER_WASHOUT,
    )
