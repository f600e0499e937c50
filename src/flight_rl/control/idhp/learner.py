"""Incremental dual heuristic programming: a critic and an incremental model adapt an actor."""

import numpy as np

from flight_rl.control.idhp.actor import AdaptiveActor
from flight_rl.control.idhp.critic import Critic
from flight_rl.control.interface import MODEL_STATES, Vector
from flight_rl.control.sac.wiring.base import AttitudeWiring, Objective
from flight_rl.control.settings import AdaptationSettings
from flight_rl.control.weights import Arrays, take


class Learner:
    """Starts each flight from what was `learned`, or else from the actor as given and a critic from `seed`.

    A step is `observe`, then any change to the actor, then `act`. Models stack F' on G'.
    It learns from one step in `interval`.
    """

    def __init__(
        self,
        wiring: AttitudeWiring,
        actor: AdaptiveActor,
        settings: AdaptationSettings,
        learned: Arrays | None,
        seed: int = 0,
        interval: int = 1,
    ) -> None:
        self._interval = interval
        self.wiring, self.actor, self._settings = wiring, actor, settings
        self._rates = settings.online_phase_rates if learned is None else settings.flight_rates
        critic = Critic.initial_weights(
            wiring.critic_input_size,
            settings.critic_hidden,
            settings.critic_deviation,
            np.random.default_rng(seed),
        )
        self._first_actor = (
            actor.weights.copy() if learned is None else take(learned, "actor", *actor.weights.shape)
        )
        self._first_critic = critic if learned is None else take(learned, "critic", *critic.shape)
        self._objective: Objective | None = None  # of the latest step, if it is to be learned from
        self.reset()

    def reset(self) -> None:
        """Start a new flight."""
        self.wiring.reset()
        self._restart_critic()
        self.actor.weights[:] = self._first_actor
        self.reversions = self._steps = 0

    def revert(self) -> None:
        """Drop what was learned, and return to the frozen policy."""
        self._restart_critic()
        self.actor.revert()
        self.reversions += 1

    def observe(self, reading: Vector, references: Vector, model: Vector, learning: bool) -> Vector | None:
        """Teach the critic the step that led to this reading, and give the return's action gradient."""
        self._observation = self.wiring.observe(reading[None], references)[0]
        before, is_studied = self._objective, self._steps % self._interval == 0
        self._steps += 1
        if before is None and not is_studied:
            return None
        after = self.wiring.objective(reading, self._observation)
        self._objective = after if is_studied else None
        if not learning or before is None:
            return None
        return self.critic.learn(
            before,
            after,
            model,
            self.wiring.action_scale,
            self.actor.input_jacobian,
            self._rates.critic,
        )

    def act(self) -> Vector:
        """The deflections for the latest observation."""
        action = self.actor.act(self._observation, self._objective is not None)
        deflections: Vector = self.wiring.act(action[None])[0]
        return deflections

    def step_matrix(self, model: Vector) -> Vector:
        """From the return's gradient to the actor's step: the rates, times (M'M)^-1 if it is normalised.

        M is the errors' change per unit of action, so a normalised step is a Gauss-Newton step on the errors.
        """
        rates = np.diag(self._rates.actor)
        if not self._settings.normalised_step:
            return rates
        effect = self.wiring.error_jacobian @ model[len(MODEL_STATES) :].T * self.wiring.action_scale
        if not np.isfinite(effect).all():
            return np.zeros((3, 3))
        step_matrix: Vector = rates @ np.linalg.pinv(effect.T @ effect)
        return step_matrix

    def _restart_critic(self) -> None:
        self.critic = Critic(self._first_critic, self._settings.discount, self._settings.target_rate)
        self._objective = None
