"""Any callable from observation to action as either loop, such as a policy that another library trained."""

from collections.abc import Callable
from typing import ClassVar

import numpy as np
from numpy.typing import ArrayLike

from flight_rl.control.estimation.in_flight import EstimatingAltitudeLoop, EstimatingAttitudeLoop
from flight_rl.control.interface import Loop, Reference, Vector
from flight_rl.control.sac.loops import estimator_for
from flight_rl.control.sac.wiring import SHIPPED_LOOPS, WiringChoice, wirings
from flight_rl.control.sac.wiring.base import Observations, Wiring, bounded, reference_row
from flight_rl.errors import InputError

Policy = Callable[[Observations], ArrayLike]
"""Takes one observation as the Gymnasium environment gives it, and gives one action in [-1, 1]."""


class _PolicyLoop(Loop):
    """A policy between a wiring's observation and its action."""

    is_users = True
    _place_in_pair: ClassVar[int]  # of its wiring, among those of the altitude and the attitude loop

    def __init__(self, policy: Policy, wiring: WiringChoice = "paper", action_repeat: int = 1) -> None:
        if not callable(policy) or not isinstance(action_repeat, int | np.integer) or action_repeat < 1:
            raise InputError(
                "a policy loop needs a function from observation to action, and an action_repeat of 1 or "
                f"more; not {policy!r:.60} and {action_repeat!r}"
            )
        self._policy, self._action_repeat = policy, action_repeat
        self._wire(wirings(wiring)[self._place_in_pair])
        self.partner = SHIPPED_LOOPS[self._wiring.family]
        self.reset()

    def reset(self) -> None:
        if self._wiring.airframe != self.airframe:  # Whoever flies the loop gives it the aircraft.
            self._wire(type(self._wiring))
        super().reset()
        self._wiring.reset()

    def _wire(self, wiring_type: type[Wiring]) -> None:
        self._wiring = wiring_type(1, self.airframe)
        self._estimator = estimator_for(self._wiring)
        self.holds_readings = self._estimator is None

    def _output(self, reading: Vector, reference: Reference) -> Vector:
        observations = self._wiring.observe(reading[None], reference_row(reference))
        if self._steps_flown % self._action_repeat == 0:
            self._actions = self._checked(self._policy(bounded(observations)[0]))
        output: Vector = self._wiring.act(self._actions)[0]
        return output

    def _checked(self, action: ArrayLike) -> Vector:
        size = self._wiring.action_size
        try:
            actions = np.array(action, np.float64).reshape(1, size)
        except (TypeError, ValueError):
            actions = np.full((1, size), np.nan)
        if not np.isfinite(actions).all():
            raise InputError(
                f"the policy must return {size} finite number(s) and no more, not {action!r:.80}"
            )
        return actions.clip(-1.0, 1.0)


class PolicyAttitudeLoop(_PolicyLoop, EstimatingAttitudeLoop):
    """A policy of the attitude environment that has this `wiring`. It acts every `action_repeat` steps.

    Alone, it flies under the shipped altitude loop of its wiring.
    """

    _place_in_pair = 1

    def _command(self, reading: Vector, reference: Reference, pitch: float) -> Vector:
        return self._output(reading, reference)


class PolicyAltitudeLoop(_PolicyLoop, EstimatingAltitudeLoop):
    """A policy of the altitude environment that has this `wiring`. It acts every `action_repeat` steps.

    Alone, it flies over the shipped attitude policy that the environment has.
    """

    _place_in_pair = 0

    def _pitch(self, reading: Vector, reference: Reference, last_command: Vector) -> float:
        return float(self._output(reading, reference))
