"""The linear model about a trim, and its modes."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from citation_sim import _core
from citation_sim.checks import Floats
from citation_sim.errors import InputError
from citation_sim.trimming import HIDDEN_STATE_NAMES, STATE_NAMES, Trim

DIFFERENCE_STEP = 1e-6

_STATES = STATE_NAMES + HIDDEN_STATE_NAMES
_COMMON_MODES = {
    "short period": ("alpha", "q"),
    "height": ("h",),
    "roll": ("p",),
    "Dutch roll": ("beta", "r"),
    "spiral": ("phi",),
    "washout": ("washout",),
}
_AUTO_THROTTLE_MODES = {**_COMMON_MODES, "speed loop": ("V", "spool"), "flight path": ("theta",)}
_FIXED_THROTTLE_MODES = {**_COMMON_MODES, "phugoid": ("V", "theta"), "engine": ("spool", "spool split")}


@dataclass(frozen=True)
class Mode:
    """A real pole, or the upper one of a complex pair, in 1/s."""

    name: str
    pole: complex

    @property
    def frequency(self) -> float:
        """The natural frequency, rad/s."""
        return abs(self.pole)

    @property
    def damping(self) -> float:
        """The damping ratio: 1 for a stable real pole and negative for any unstable one."""
        return -self.pole.real / abs(self.pole) if self.pole else 0.0


@dataclass(frozen=True, eq=False)
class LinearModel:
    """dx/dt = A x + B u for deviations from a trim, without servos or the one step of delay.

    x is ordered as ``states`` and u is elevator, aileron and rudder, then any throttles.
    """

    A: Floats
    B: Floats
    auto_throttle: bool
    states: tuple[str, ...] = _STATES[:-1]

    def modes(self) -> list[Mode]:
        """Return the modes, fastest first, each named after the states that take most part in it.

        Heading and position feed nothing back, so their poles at zero are left out.
        """
        members = _AUTO_THROTTLE_MODES if self.auto_throttle else _FIXED_THROTTLE_MODES
        owners = np.array([[state in states for state in self.states] for states in members.values()])
        kept = owners.any(axis=0)
        poles, shapes = np.linalg.eig(self.A[np.ix_(kept, kept)])
        participation = owners[:, kept] @ np.abs(shapes * np.linalg.pinv(shapes).T)
        names = [list(members)[index] for index in participation.argmax(axis=0)]
        modes = [
            Mode("yaw subsidence" if name == "Dutch roll" and pole.imag == 0 else name, complex(pole))
            for name, pole in zip(names, poles, strict=True)
            if pole.imag >= 0
        ]
        return sorted(modes, key=lambda mode: -mode.frequency)


def linearise(
    about: Trim, *, yaw_damper: bool = True, auto_throttle: bool = True, throttles: bool = False
) -> LinearModel:
    """Linearise by central differences. Switch both loops off to see the bare airframe.

    With ``throttles``, the left and the right one are inputs in the auto-throttle's place, and the last
    state is half the difference between the spool speeds.
    """
    if not isinstance(about, Trim):
        raise InputError(f"linearise needs what trim() returns, not {about!r:.80}")
    rates, state = about.coefficients.model.rates, about.full_state
    auto_throttle = auto_throttle and about.throttles[0] == about.throttles[1]
    levers = about.throttles if throttles else None
    A = _jacobian(lambda x: rates(x, about.inputs(about.command, levers)), state)
    B = _jacobian(lambda u: rates(state, about.inputs(u, levers)), about.command)
    index = _STATES.index
    if not yaw_damper:
        A[:, index("r")] -= _core.YAW_DAMPER_GAIN * B[:, 2]
        A[:, index("washout")] = np.where(np.array(_STATES) == "washout", A[:, index("washout")], 0.0)
    if throttles:
        per_throttle = _jacobian(lambda t: rates(state, about.inputs(about.command, t)), about.throttles)
        return LinearModel(A, np.hstack((B, per_throttle)), False, _STATES)
    if not auto_throttle:
        A[index("spool"), index("V")] = 0.0
    return LinearModel(A[:-1, :-1], B[:-1], bool(auto_throttle))


def _jacobian(function: Callable[[Floats], Floats], point: Floats) -> Floats:
    steps = DIFFERENCE_STEP * np.eye(len(point))
    return np.column_stack([function(point + step) - function(point - step) for step in steps]) / (
        2 * DIFFERENCE_STEP
    )
