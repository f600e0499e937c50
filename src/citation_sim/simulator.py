"""One aircraft, or many in one call, on the same C++ plant."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from citation_sim import _core, checks
from citation_sim.checks import Floats
from citation_sim.coefficients import Coefficients, CoefficientsLike, resolve
from citation_sim.conditions import Servos, Wind, core_servos, core_wind
from citation_sim.errors import InputError
from citation_sim.snapshot import Snapshot, restore_snapshot, take_snapshot
from citation_sim.trimming import Trim

MAX_AIRCRAFT = 10_000_000
MAX_REPEAT = 100_000


class _Simulator:
    """What one aircraft and a batch share."""

    def __init__(self, count: int, coefficients: CoefficientsLike) -> None:
        self._count = count
        self._coefficients = resolve(coefficients)
        self._fleet = _core.Fleet(self._coefficients.model, count)

    @property
    def coefficients(self) -> Coefficients:
        """The model that is flown."""
        return self._coefficients

    def damage(
        self,
        cg_shift: ArrayLike | None = None,
        tail_loss: ArrayLike | None = None,
        icing: ArrayLike | None = None,
        left_engine: ArrayLike | None = None,
        right_engine: ArrayLike | None = None,
    ) -> None:
        """Set levels of damage, with the same delay as a command. ``None`` keeps a level and 0 clears it.

        ``cg_shift`` is in metres aft; ``tail_loss``, ``icing`` and the share of each engine's thrust that is
        lost run from 0 to 1. A batch takes one number for all its aircraft or one for each.
        """
        self._fleet.damage(
            self._each(checks.CG_SHIFT, cg_shift),
            self._each(checks.TAIL_LOSS, tail_loss),
            self._each(checks.ICING, icing),
            self._each(checks.LEFT_ENGINE, left_engine),
            self._each(checks.RIGHT_ENGINE, right_engine),
        )

    def hold_airspeed(self, airspeed: ArrayLike) -> None:
        """Have the auto-throttle aim for this airspeed (m/s) until the next reset."""
        self._fleet.hold_airspeed(checks.AIRSPEED.each(airspeed, self._count))

    def snapshot(self) -> Snapshot:
        """Save everything that the rest of the flight depends on."""
        return take_snapshot(self._fleet, self._coefficients, self._count)

    def restore(self, snapshot: Snapshot) -> None:
        """Go back to a snapshot, its servos, wind and starting conditions included."""
        restore_snapshot(self._fleet, self._coefficients, self._count, snapshot)

    def __getstate__(self) -> tuple[Coefficients, Snapshot]:
        return self._coefficients, self.snapshot()

    def __setstate__(self, saved: tuple[Coefficients, Snapshot]) -> None:
        coefficients, snapshot = saved
        _Simulator.__init__(self, snapshot.aircraft, coefficients)
        self.restore(snapshot)

    def _each(self, accepted: checks.Range, value: ArrayLike | None) -> Floats | None:
        return None if value is None else accepted.each(value, self._count)

    def _reset(
        self,
        mask: ArrayLike | None = None,
        altitude: ArrayLike | None = None,
        airspeed: ArrayLike | None = None,
        servos: Servos | None = None,
        wind: Wind | None = None,
        seed: ArrayLike | None = None,
    ) -> None:
        self._fleet.reset(
            checks.chosen(mask, self._count),
            self._each(checks.ALTITUDE, altitude),
            self._each(checks.AIRSPEED, airspeed),
            None if seed is None else checks.seeds(seed, self._count),
            None if servos is None else core_servos(servos),
            None if wind is None else core_wind(wind),
        )


class Citation(_Simulator):
    """A Cessna Citation with yaw damper and auto-throttle, stepped at 100 Hz.

    It starts at ``altitude`` (m) and true ``airspeed`` (m/s) in a 3 deg descent, heading north, and the
    auto-throttle aims for that airspeed. ``seed`` fixes the turbulence.

    A state is ``p q r V alpha beta phi theta psi h x y`` in SI units and radians. A command is the
    deflection of elevator, aileron and rudder in radians: positive pitches down, rolls left, yaws left.
    """

    def __init__(
        self,
        altitude: float = 2000.0,
        airspeed: float = 90.0,
        *,
        servos: Servos | None = None,
        wind: Wind | None = None,
        seed: int = 0,
        coefficients: CoefficientsLike = None,
    ) -> None:
        super().__init__(1, coefficients)
        self._reset(None, checks.ALTITUDE.one(altitude), checks.AIRSPEED.one(airspeed), servos, wind, seed)

    def reset(self, trim: Trim | None = None) -> Floats:
        """Start again, undamaged and with the turbulence restarted from the seed, and return the state.

        With a ``trim``, this one flight starts in that equilibrium, with its damage, instead.
        """
        if trim is None:
            self._reset()
        elif isinstance(trim, Trim) and trim.coefficients.sha256 == self._coefficients.sha256:
            self._fleet.start(0, trim.full_state, trim.inputs(trim.command))
        else:
            raise InputError("trim must be what trim() returns for this aircraft's coefficients")
        return self.state

    def step(self, command: ArrayLike, throttle: ArrayLike | None = None) -> Floats:
        """Fly 0.01 s and return the state. A command acts one step later, so it first shows in the next.

        ``throttle`` is left and right, from 0 at idle to 1 at full thrust. ``None`` is the auto-throttle.
        """
        return self._fleet.step_first(command, throttle)

    def motion(self) -> Floats:
        """Return ``surfaces``, ``specific_force`` and ``velocity`` as one array."""
        return self._fleet.first_motion()

    @property
    def state(self) -> Floats:
        """The present state."""
        return self._fleet.states().reshape(12)

    @property
    def time(self) -> float:
        """Seconds flown since the last reset."""
        return self._fleet.first_time()

    @property
    def surfaces(self) -> Floats:
        """Deflections (rad) that led to the present state, after servos, yaw damper and travel limits."""
        return self._fleet.surfaces().reshape(3)

    @property
    def specific_force(self) -> Floats:
        """What an accelerometer at the centre of gravity reads (forward, right, down, m/s2)."""
        return self._fleet.specific_forces().reshape(3)

    @property
    def velocity(self) -> Floats:
        """Velocity over the ground (north, east, down, m/s)."""
        return self._fleet.velocities().reshape(3)

    @property
    def grounded(self) -> bool:
        """Whether it has reached the ground. From then on a step changes nothing."""
        return self._fleet.first_grounded()


class CitationBatch(_Simulator):
    """``n`` independent aircraft. Each flies bit for bit as a ``Citation`` does; arrays gain a first axis.

    ``altitude``, ``airspeed`` and ``seed`` are one value or ``n``. One seed gives aircraft i ``seed + i``.
    """

    def __init__(
        self,
        n: int,
        altitude: ArrayLike = 2000.0,
        airspeed: ArrayLike = 90.0,
        *,
        servos: Servos | None = None,
        wind: Wind | None = None,
        seed: ArrayLike = 0,
        coefficients: CoefficientsLike = None,
    ) -> None:
        super().__init__(checks.whole_number(n, "n", 1, MAX_AIRCRAFT), coefficients)
        altitudes, airspeeds = checks.ALTITUDE.each(altitude, n), checks.AIRSPEED.each(airspeed, n)
        self._reset(None, altitudes, airspeeds, servos, wind, seed)

    def __len__(self) -> int:
        return self._count

    def reset(
        self,
        mask: ArrayLike | None = None,
        *,
        altitude: ArrayLike | None = None,
        airspeed: ArrayLike | None = None,
        servos: Servos | None = None,
        wind: Wind | None = None,
        seed: ArrayLike | None = None,
    ) -> Floats:
        """Reset the aircraft where the boolean ``mask`` is true (all by default) and return every state.

        Those aircraft take each condition that is given and keep their own for the rest. Arrays have
        ``n`` entries whatever the mask.
        """
        self._reset(mask, altitude, airspeed, servos, wind, seed)
        return self.state

    def step(self, commands: ArrayLike, repeat: int = 1, throttle: ArrayLike | None = None) -> Floats:
        """Hold ``commands`` (n, 3) and any ``throttle`` (n, 2) for ``repeat`` steps, and return the states.

        Releases the GIL.
        """
        return self._fleet.step_all(commands, checks.whole_number(repeat, "repeat", 1, MAX_REPEAT), throttle)

    @property
    def state(self) -> Floats:
        """The present states (n, 12)."""
        return self._fleet.states()

    @property
    def surfaces(self) -> Floats:
        """``Citation.surfaces`` of each aircraft (n, 3)."""
        return self._fleet.surfaces()

    @property
    def specific_force(self) -> Floats:
        """``Citation.specific_force`` of each aircraft (n, 3)."""
        return self._fleet.specific_forces()

    @property
    def velocity(self) -> Floats:
        """``Citation.velocity`` of each aircraft (n, 3)."""
        return self._fleet.velocities()

    @property
    def grounded(self) -> NDArray[np.bool_]:
        """Which aircraft have reached the ground (n,)."""
        return self._fleet.grounded()
