"""From the deflections that a healthy aircraft would need to the commands that this one needs."""

import math

import numpy as np

from flight_rl.control.interface import COMMAND_HIGH, COMMAND_LOW, DT, MODEL_STATES, LearnerStatus, Vector
from flight_rl.control.signals import SLOWEST_SERVO_RATES, Record, clip
from flight_rl.control.tolerance.effectiveness import EffectivenessTracker
from flight_rl.kernels import kernel

_WEAKEST, _STRONGEST = 0.07, 2.5
_DEAD = 0.04
_FASTEST_FALL = (
    0.88  # a step; on its way from 1 to -1 the estimate passes values that it would be ruinous to use
)
_LARGEST_SLOWNESS = 2.3

_SURFACE = np.dtype(
    [
        ("belief", "f8"),
        ("divisor", "f8"),
        ("beyond_travel", "f8"),  # of the wanted deflection in the latest step, rad
        ("exhausted", "f8"),  # rises to 1 while the surface is dead or at its stop
        ("slowness", "f8"),  # log of how much slower than SLOWEST_SERVO_RATES its effect can change
    ]
)


class Allocator:
    """Divides each deflection by the effectiveness believed of its surface.

    The belief changes at once when the tracker's estimate rules it out, and otherwise follows that estimate
    as fast as it is certain. A surface with no effect at all keeps its last divisor.
    """

    def __init__(self, model: Vector, identify_servos: bool = True) -> None:
        self.surfaces = np.zeros(3, _SURFACE)
        self.surfaces["belief"] = self.surfaces["divisor"] = 1.0
        self._tracker = EffectivenessTracker(model, identify_servos)

    def identify(self, reading: Vector, last_command: Vector, learning: bool) -> None:
        """Take in a step's reading, and the command of the step before."""
        if learning:
            self._tracker.update(reading, last_command)
        else:
            self._tracker.skip()

    def allocate(self, wanted: Vector, last_command: Vector, *, pace: bool) -> None:
        """Turn deflections of healthy surfaces into commands, in place; with `pace`, at the servos' rates."""
        _allocate(self.surfaces, self._tracker.axes, wanted, last_command, pace)

    def is_sound(self) -> bool:
        """Whether the estimates are numbers of a believable size."""
        return all(abs(estimate) < 100.0 for estimate in self._tracker.axes["effectiveness"].tolist())

    def status(self, weight_change: float, learning: bool, reversions: int) -> LearnerStatus:
        """A learner's status, with this allocator's model and beliefs."""
        model = self._tracker.model().T
        return LearnerStatus(
            model[:, : len(MODEL_STATES)],
            model[:, len(MODEL_STATES) :],
            self.surfaces["belief"].copy(),
            math.hypot(*self._tracker.axes["innovation"].tolist()),
            weight_change,
            learning,
            reversions,
        )


@kernel(error_model="numpy")
def _believe(surface: Record, estimate: float, deviation: float) -> bool:
    """Update the belief and the divisor; returns whether the surface is dead."""
    belief = estimate + clip(surface["belief"] - estimate, 2.5 * deviation)
    certainty = 1.0 / (1.0 + (deviation / (0.15 * max(abs(estimate), _WEAKEST))) ** 4)
    surface["belief"] = belief = belief + 0.05 * certainty * (estimate - belief)
    if abs(estimate) + 2.0 * deviation < _DEAD:
        return True
    sign = surface["divisor"] if abs(belief) < _WEAKEST / 2 else belief
    size = max(abs(belief), abs(estimate), _FASTEST_FALL * abs(surface["divisor"]), _WEAKEST)
    surface["divisor"] = math.copysign(min(size, _STRONGEST), sign)
    return False


@kernel(error_model="numpy")
def _allocate(surfaces: Record, axes: Record, wanted: Vector, last_command: Vector, pace: bool) -> None:
    for axis in range(3):
        surface, rate_limit = surfaces[axis], axes[axis]["rate_limit"]
        dead = _believe(surface, axes[axis]["effectiveness"], axes[axis]["deviation"])
        free = wanted[axis] / surface["divisor"]
        reachable = min(max(free, COMMAND_LOW[axis]), COMMAND_HIGH[axis])
        paced = last_command[axis] + clip(reachable - last_command[axis], rate_limit * DT)
        wanted[axis] = paced if pace else reachable
        surface["beyond_travel"] = (free - reachable) * surface["divisor"]
        at_stop = not 0.999 * COMMAND_LOW[axis] < reachable < 0.999 * COMMAND_HIGH[axis]
        surface["exhausted"] += 0.1 * ((dead or at_stop) - surface["exhausted"])
        slowness = math.log(SLOWEST_SERVO_RATES[axis] / (rate_limit * abs(surface["divisor"])))
        surface["slowness"] = min(max(slowness, 0.0), _LARGEST_SLOWNESS)
