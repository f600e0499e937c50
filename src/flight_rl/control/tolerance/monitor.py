"""The safety monitor of IDHP's adaptation."""

import numpy as np

from flight_rl.control.idhp.learner import Learner
from flight_rl.control.interface import DT

CHECK_INTERVAL = 20  # steps

_LARGEST_WEIGHT_CHANGE = 0.6  # Euclidean distance from the frozen policy's weights
_LARGEST_CRITIC_WEIGHT = 10.0
_RATE_CUT = 3.0  # factor
_RECOVERY = 120.0  # s


class Monitor:
    """Sound adaptation stays near the frozen policy, whereas an oscillation pumps the weights away.

    When they get too far, or the critic does, the monitor returns to the frozen policy and restarts learning
    at a lower `rate_share`, which then recovers over minutes.
    """

    def __init__(self, learner: Learner) -> None:
        self._learner = learner
        self.rate_share = 1.0

    def check(self) -> None:
        """Call it every `CHECK_INTERVAL` steps."""
        self.rate_share += (1.0 - self.rate_share) * CHECK_INTERVAL * DT / _RECOVERY
        is_near = self._learner.actor.weight_change() < _LARGEST_WEIGHT_CHANGE
        if not (is_near and np.abs(self._learner.critic.weights).max() < _LARGEST_CRITIC_WEIGHT):
            self._learner.revert()
            self.rate_share /= _RATE_CUT
