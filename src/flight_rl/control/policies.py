"""Any callable from observation to action as either loop, such as a policy that another library trained."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from flight_rl.airframe import Airframe
from flight_rl.control.estimation.in_flight import EstimatingAltitudeLoop, EstimatingAttitudeLoop
from flight_rl.control.interface import Reference, Vector
from flight_rl.control.sac.loops import estimator_for
from flight_rl.control.sac.wiring import SHIPPED_LOOPS, WiringChoice, wirings
from flight_rl.control.sac.wiring.base import Observations, Wiring, bounded, reference_row
from flight_rl.errors import InputError

Policy = Callable[[Observations], ArrayLike]
"""Takes one observation as the Gymnasium environment gives it, and gives one action in [-1, 1]."""


class _WiredPolicy:
    """A policy between a wiring's observation and its action."""

    def __init__(self, policy: Policy, wiring_type: type[Wiring], action_repeat: int) -> None:
        if not callable(policy) or not isinstance(action_repeat, int) or action_repeat < 1:
            raise InputError(
                "a policy loop needs a function from observation to action, and an action_repeat of 1 or "
                f"more; not {policy!r:.60} and {action_repeat!r}"
            )
        self._policy, self._wiring_type, self._action_repeat = policy, wiring_type, action_repeat

    def restart(self, airframe: Airframe) -> Wiring:
        self._wiring = self._wiring_type(1, airframe)
        self._steps = 0
        return self._wiring

    def step(self, reading: Vector, reference: Reference) -> Vector:
        observations = self._wiring.observe(reading[None], reference_row(reference))
        if self._steps % self._action_repeat == 0:
            self._actions = self._checked(self._policy(bounded(observations)[0]))
        self._steps += 1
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


class PolicyAttitudeLoop(EstimatingAttitudeLoop):
    """A policy of the attitude environment that has this `wiring`. It acts every `action_repeat` steps.

    Alone, it flies under the shipped altitude loop of its wiring.
    """

    is_users = True

    def __init__(self, policy: Policy, wiring: WiringChoice = "paper", action_repeat: int = 1) -> None:
        _, wiring_type = wirings(wiring)
        self.partner = SHIPPED_LOOPS[wiring_type.family]
        self._policy = _WiredPolicy(policy, wiring_type, action_repeat)
        self.reset()

    def reset(self) -> None:
        wiring = self._policy.restart(self.airframe)  # which whoever flies the loop may have changed
        super().__init__(self.airframe, estimator_for(wiring))
        super().reset()

    def _command(self, reading: Vector, reference: Reference, pitch: float) -> Vector:
        return self._policy.step(reading, reference)


class PolicyAltitudeLoop(EstimatingAltitudeLoop):
    """A policy of the altitude environment that has this `wiring`. It acts every `action_repeat` steps.

    Alone, it flies over the shipped attitude policy that the environment has.
    """

    is_users = True

    def __init__(self, policy: Policy, wiring: WiringChoice = "paper", action_repeat: int = 1) -> None:
        wiring_type, _ = wirings(wiring)
        self.partner = SHIPPED_LOOPS[wiring_type.family]
        self._policy = _WiredPolicy(policy, wiring_type, action_repeat)
        self.reset()

    def reset(self) -> None:
        wiring = self._policy.restart(self.airframe)  # which whoever flies the loop may have changed
        super().__init__(self.airframe, estimator_for(wiring))
        super().reset()

    def _pitch(self, reading: Vector, reference: Reference, last_command: Vector) -> float:
        return float(self._policy.step(reading, reference))
