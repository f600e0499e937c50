"""An attitude wiring that also sees its recent action, and pays for departing from it.

flight-rl train examples/own_wiring.yaml --out runs/smooth
flight-rl fly --controller runs/smooth@examples/own_wiring.py:Smooth
"""

import numpy as np

from flight_rl.control.sac.wiring.base import Objective
from flight_rl.control.sac.wiring.paper import PaperAttitudeWiring


class Smooth(PaperAttitudeWiring):
    observation_size = 9
    observation_mirror = PaperAttitudeWiring.observation_mirror + PaperAttitudeWiring.action_mirror
    memory_type = np.dtype((float, 3))  # each aircraft's recent mean action

    def observe(self, readings, references):
        return np.hstack((super().observe(readings, references), self.memory))

    def act(self, actions):
        self.memory += 0.02 * (actions - self.memory)
        return super().act(actions)

    def reward(self, observations, actions):
        change = actions - observations[..., 6:]
        return super().reward(observations, actions) - 0.05 * (change**2).sum(axis=-1)

    def objective(self, reading, observation):
        """For IDHP: the three new observations do not depend on the state."""
        critic_input, reward_gradient, jacobian = super().objective(reading, observation[:6])
        return Objective(critic_input, reward_gradient, np.vstack((jacobian, np.zeros((3, 7)))))


def small_actions(networks, batch):
    """A further loss for the actor, which autograd differentiates."""
    return 0.01 * networks.action(batch.observation).square().mean()
