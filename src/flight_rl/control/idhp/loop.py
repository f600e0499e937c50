"""Incremental dual heuristic programming: the attitude loop that learns while it flies."""

import math

import numpy as np

from flight_rl.control.idhp.actor import AdaptiveActor
from flight_rl.control.idhp.critic import Critic
from flight_rl.control.idhp.incremental_model import IncrementalModel
from flight_rl.control.interface import DT, MODEL_STATES, AttitudeLoop, LearnerStatus, Reference, Vector
from flight_rl.control.sac.loops import LowPassFilter
from flight_rl.control.sac.wiring.base import AttitudeWiring, Objective, reference_row
from flight_rl.control.settings import AdaptationSettings
from flight_rl.control.weights import Arrays, take

_PROBING_FREQUENCIES = 2 * math.pi * np.array([[0.43, 0.59, 0.71], [1.13, 1.31, 1.49]])
_OWN_RATES = ([1, 0, 2], [0, 1, 2])  # where G has each surface's effect on its own body rate


class IdhpAttitudeLoop(AttitudeLoop):
    """An actor that IDHP adapts at every step, through a critic and an incremental model.

    Without `learned` it is in its online phase: it knows no model, its critic is drawn from `seed`, and it
    uses that phase's rates. What `learned()` returns at the end of the phase is where each later flight
    starts.
    """

    def __init__(
        self,
        wiring: AttitudeWiring,
        actor: AdaptiveActor,
        settings: AdaptationSettings,
        learned: Arrays | None = None,
        *,
        seed: int = 0,
        low_pass_filter: bool = False,
    ) -> None:
        self.airframe = wiring.airframe
        self.actor, self._wiring, self._settings = actor, wiring, settings
        self._low_pass_filter = low_pass_filter
        self._online_phase = learned is None
        self._rates = settings.online_phase_rates if learned is None else settings.flight_rates
        self.model = IncrementalModel(settings.initial_covariance)
        critic = Critic.initial_weights(
            wiring.critic_input_size,
            settings.critic_hidden,
            settings.critic_deviation,
            np.random.default_rng(seed),
        )
        self.critic = Critic(critic, settings.discount, settings.target_rate)
        self._start = self.learned()
        if learned is not None:
            self._start = {name: take(learned, name, *array.shape) for name, array in self._start.items()}
        self.reset()

    def learned(self) -> dict[str, Vector]:
        """Copies of all that has been learned."""
        return {
            "actor": self.actor.weights.copy(),
            "critic": self.critic.weights.copy(),
            "model": self.model.parameters.copy(),
            "covariance": self.model.covariance.copy(),
        }

    def reset(self) -> None:
        super().reset()
        self._wiring.reset()
        self._filter = LowPassFilter(self._low_pass_filter)
        self._restart_learning()
        self.actor.weights[:] = self._start["actor"]
        self.learning = True
        self._steps = self._reversions = 0

    def revert(self) -> None:
        self._restart_learning()
        self.actor.revert()
        self._reversions += 1

    def status(self) -> LearnerStatus:
        gains = self.model.input_matrix[_OWN_RATES]
        healthy = gains if self._online_phase else self._start["model"][len(MODEL_STATES) :].T[_OWN_RATES]
        return LearnerStatus(
            self.model.state_matrix.copy(),
            self.model.input_matrix.copy(),
            np.divide(gains, healthy, out=np.zeros(3), where=healthy != 0),
            self.model.innovation,
            self.actor.weight_change(),
            self.learning,
            self._reversions,
        )

    def _restart_learning(self) -> None:
        settings = self._settings
        self.critic = Critic(self._start["critic"], settings.discount, settings.target_rate)
        self.model = IncrementalModel(settings.initial_covariance, settings.input_delay_steps)
        self.model.parameters[:] = self._start["model"]
        self.model.covariance[:] = self._start["covariance"]
        self._step_matrix = self._make_step_matrix()
        self._previous: Objective | None = None

    def _command(self, reading: Vector, reference: Reference, pitch: float) -> Vector:
        reading = self._filter(reading)
        command = self._learn_and_act(reading, reference)
        self.model.update(reading, self._last_command, self.learning)
        if self._online_phase:
            self._step_matrix = self._make_step_matrix()
            if self._settings.probing_deg:
                waves = np.sin(_PROBING_FREQUENCIES * self._steps * DT).sum(axis=0)
                fading = math.exp(-self._steps * DT / (self._settings.probing_decay_s or math.inf))
                command += math.radians(self._settings.probing_deg) * fading * waves
        return command

    def _learn_and_act(self, reading: Vector, reference: Reference) -> Vector:
        """Learn from the step that led to this reading, then act on the reading."""
        observation = self._wiring.observe(reading[None], reference_row(reference))[0]
        objective = self._wiring.objective(reading, observation)
        warming_up = self._online_phase and self._steps * DT < self._settings.warm_up_s
        if self.learning and self._previous is not None and not warming_up:
            action_gradient = self.critic.learn(
                self._previous,
                objective,
                self.model.parameters,
                self._wiring.action_scale,
                self.actor.input_jacobian,
                self._rates.critic,
            )
            self._adapt(action_gradient)
        self._previous = objective
        self._steps += 1
        command: Vector = self._wiring.act(self.actor.act(observation)[None])[0]
        return command

    def _adapt(self, action_gradient: Vector) -> None:
        self.actor.adapt(self._step_matrix.dot(action_gradient))

    def _make_step_matrix(self) -> Vector:
        """From the return's gradient to the actor's step: the rates, times (M'M)^-1 if it is normalised.

        M is the errors' change per unit of action, so a normalised step is a Gauss-Newton step on the errors.
        """
        rates = np.diag(self._rates.actor)
        if not self._settings.normalised_step:
            return rates
        effect = self._wiring.error_jacobian @ self.model.input_matrix * self._wiring.action_scale
        if not np.isfinite(effect).all():
            return np.zeros((3, 3))
        step_matrix: Vector = rates @ np.linalg.pinv(effect.T @ effect)
        return step_matrix
