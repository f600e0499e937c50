"""Steady flight: the attitude, deflections and throttle that hold a climb, turn or sideslip."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from citation_sim import _core, checks
from citation_sim.checks import Floats
from citation_sim.coefficients import NAMES, Coefficients, CoefficientsLike, resolve
from citation_sim.conditions import Damage, core_damage
from citation_sim.errors import InputError, TrimError

STATE_NAMES = ("p", "q", "r", "V", "alpha", "beta", "phi", "theta", "psi", "h", "x", "y")
HIDDEN_STATE_NAMES = ("washout", "spool", "spool split")

TOLERANCE = 1e-9
WEIGHTS = np.array([0.01, 0.01, 0.01, 0.01, 1.0, 1.0, 1.0])
"""Of the rates of p, q, r, V, alpha and beta, and of the climb. Those that a control balances count for
little, so that a weak control shows at its own limit and drives nothing else to one."""
MIN_ALPHA = math.radians(-16.0)
MAX_ATTITUDE = math.radians(89.0)


@dataclass(frozen=True, eq=False)
class Trim:
    """An equilibrium, which ``Citation.reset`` starts from and ``command`` holds.

    ``throttle`` runs from 0 at idle to 1 at full thrust, and is the mean of the left and right
    ``throttles``. Where those differ, ``step`` must be given them. The auto-throttle has no integrator, so
    its ``speed_setpoint`` (m/s) lies a little above the airspeed.
    """

    state: Floats
    command: Floats
    throttle: float
    speed_setpoint: float
    damage: Damage
    hidden_state: Floats = field(repr=False)
    coefficients: Coefficients = field(repr=False)
    throttles: Floats

    @property
    def full_state(self) -> Floats:
        """The state, followed by the yaw damper's washout and the spool speeds' mean and half difference."""
        return np.concatenate([self.state, self.hidden_state])

    def inputs(self, command: Floats, throttles: Floats | None = None) -> _core.Inputs:
        """Return what acts on the C++ plant when it flies this trim under these commands."""
        if throttles is None and self.throttles[0] != self.throttles[1]:
            throttles = self.throttles
        return _core.Inputs(command, core_damage(self.damage), self.speed_setpoint, throttles)


def trim(
    altitude: float = 2000.0,
    airspeed: float = 90.0,
    *,
    climb_angle: float = 0.0,
    turn_rate: float = 0.0,
    sideslip: float = 0.0,
    throttle: Sequence[float | None] | None = None,
    damage: Damage | None = None,
    coefficients: CoefficientsLike = None,
) -> Trim:
    """Find steady flight below the stall, or raise a ``TrimError`` that names the limit in the way.

    Units are m, m/s, rad and rad/s; a positive ``turn_rate`` turns right. ``throttle`` fixes the left
    and the right engine's; one that is ``None`` is found. With both fixed, the climb angle is found instead.
    """
    from scipy.optimize import least_squares

    altitude, airspeed = checks.ALTITUDE.one(altitude), checks.AIRSPEED.one(airspeed)
    climb_angle, turn_rate = checks.CLIMB_ANGLE.one(climb_angle), checks.TURN_RATE.one(turn_rate)
    sideslip = checks.SIDESLIP.one(sideslip)
    fixed = _fixed_throttles(throttle)
    holds_climb = None in fixed
    if climb_angle and not holds_climb:
        raise InputError("both throttles decide the climb angle; give climb_angle, or both throttles")
    fitted = resolve(coefficients)
    idle, full = fitted.model.throttle_range(altitude, airspeed)

    def candidate(unknowns: Floats) -> Trim:
        alpha, roll, pitch, found = unknowns[:4]
        left, right = throttles = np.array([found if lever is None else lever for lever in fixed])
        mean = float(left + right) / 2
        p, q, r = turn_rate * np.array(
            [-np.sin(pitch), np.cos(pitch) * np.sin(roll), np.cos(pitch) * np.cos(roll)]
        )
        state = np.array([p, q, r, airspeed, alpha, sideslip, roll, pitch, 0.0, altitude, 0.0, 0.0])
        spool = idle + mean * (full - idle)
        setpoint = airspeed + spool / _core.THROTTLE_PER_SPEED_ERROR
        hurt = Damage() if damage is None else damage
        hidden = np.array([r, spool, (right - left) / 2 * (full - idle)])
        return Trim(state, unknowns[4:], mean, float(setpoint), hurt, hidden, fitted, throttles)

    def imbalance(unknowns: Floats) -> Floats:
        guess = candidate(unknowns)
        rates = fitted.model.rates(guess.full_state, guess.inputs(guess.command))
        # With both throttles fixed the unknown one acts on nothing, so the last equation only pins it.
        last = rates[9] / airspeed - math.sin(climb_angle) if holds_climb else unknowns[3] - 0.5
        return np.asarray(WEIGHTS * np.append(rates[:6], last))

    low = np.array([MIN_ALPHA, -MAX_ATTITUDE, -MAX_ATTITUDE, 0.0, *_core.SURFACE_MIN])
    high = np.array([stall_angle(fitted), MAX_ATTITUDE, MAX_ATTITUDE, 1.0, *_core.SURFACE_MAX])
    start = [0.05, math.atan(turn_rate * airspeed / 9.81), climb_angle, 0.5, 0.0, 0.0, 0.0]
    solution = least_squares(
        imbalance, np.clip(start, low, high), bounds=(low, high), xtol=1e-14, ftol=1e-12, gtol=1e-15
    )
    if np.abs(solution.fun).max() > TOLERANCE:
        limit, reason = _limit_reached((solution.x - low) / (high - low), solution.fun)
        raise TrimError(
            f"no steady flight at {altitude:g} m and {airspeed:g} m/s as requested: {reason}", limit
        )
    return candidate(solution.x)


def _fixed_throttles(throttle: Sequence[float | None] | None) -> list[float | None]:
    if throttle is None:
        return [None, None]
    if not isinstance(throttle, tuple | list | np.ndarray) or len(throttle) != 2:
        raise InputError(f"throttle must be two values, left and right, not {throttle!r:.80}")
    return [None if lever is None else checks.THROTTLE.one(lever) for lever in throttle]


def stall_angle(coefficients: CoefficientsLike = None) -> float:
    """Return the angle of attack (rad) of the greatest lift."""
    peak = max((name for name in NAMES if name[0] == "lift_curve"), key=resolve(coefficients).__getitem__)
    return math.radians(float(peak[1].removesuffix(" deg")))


def _limit_reached(position: Floats, imbalance: Floats) -> tuple[str, str]:
    """Name the obstacle, from where each unknown lies between its bounds (0 to 1) and what is left over."""
    at_limit = np.abs(position - 0.5) > 0.49
    if at_limit[0]:
        return "stall", "the wing stalls before it gives enough lift"
    roll, pitch, yaw, speed = np.abs(imbalance[:4])
    left_over = {
        "elevator": pitch,  # With no tail it fails short of its limit.
        "aileron": roll * at_limit[5],
        "rudder": yaw * at_limit[6],
        "thrust": speed * at_limit[3],
    }
    control = max(left_over, key=left_over.__getitem__)
    if control != "thrust":
        return control, f"the {control} runs out of authority"
    if position[3] > 0.5:
        return "full thrust", "full thrust is not enough"
    return "idle thrust", "the aircraft speeds up even at idle thrust"
