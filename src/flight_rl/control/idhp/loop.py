"""The paper's attitude loop: IDHP with a model that recursive least squares identifies while it flies."""

import math

import numpy as np

from flight_rl.control.estimation.in_flight import EstimatingAttitudeLoop, SharedEstimator
from flight_rl.control.idhp.actor import AdaptiveActor
from flight_rl.control.idhp.critic import Critic
from flight_rl.control.idhp.incremental_model import IncrementalModel
from flight_rl.control.idhp.learner import Learner
from flight_rl.control.interface import DT, LearnerStatus, Reference, Vector
from flight_rl.control.sac.loops import LowPassFilter, estimator_for
from flight_rl.control.sac.wiring.base import AttitudeWiring, reference_row
from flight_rl.control.settings import AdaptationSettings
from flight_rl.control.weights import Arrays, take

_PROBING_FREQUENCIES = 2 * math.pi * np.array([[0.43, 0.59, 0.71], [1.13, 1.31, 1.49]])  # rad/s
_OWN_RATES = ([1, 0, 2], [0, 1, 2])  # where G has each surface's effect on its own body rate


class IdhpAttitudeLoop(EstimatingAttitudeLoop):
    """Without `learned` it is in its online phase: it knows no model, and uses that phase's rates.

    What `learned()` returns at the end of the phase is where each later flight starts.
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
        estimator: SharedEstimator | None = None,
    ) -> None:
        super().__init__(wiring.airframe, estimator_for(wiring, estimator))
        self.actor, self._settings = actor, settings
        self._learner = Learner(wiring, actor, settings, learned, seed)
        self._low_pass_filter = low_pass_filter
        self._online_phase = learned is None
        self._first_model = first = IncrementalModel(settings.initial_covariance)
        if learned is not None:
            first.parameters = take(learned, "model", *first.parameters.shape)
            first.covariance = take(learned, "covariance", *first.covariance.shape)
        self.reset()

    @property
    def critic(self) -> Critic:
        """The critic as it is now."""
        return self._learner.critic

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
        self._learner.reset()
        self._filter = LowPassFilter(self._low_pass_filter)
        self._restart_model()
        self.learning = True

    def revert(self) -> None:
        self._learner.revert()
        self._restart_model()

    def status(self) -> LearnerStatus:
        gains = self.model.input_matrix[_OWN_RATES]
        healthy = gains if self._online_phase else self._first_model.input_matrix[_OWN_RATES]
        return LearnerStatus(
            self.model.state_matrix.copy(),
            self.model.input_matrix.copy(),
            np.divide(gains, healthy, out=np.zeros(3), where=healthy != 0),
            self.model.innovation,
            self.actor.weight_change(),
            self.learning,
            self._learner.reversions,
        )

    def _restart_model(self) -> None:
        self.model = IncrementalModel(self._settings.initial_covariance, self._settings.input_delay_steps)
        self.model.parameters[:] = self._first_model.parameters
        self.model.covariance[:] = self._first_model.covariance
        self._step_matrix = self._learner.step_matrix(self.model.parameters)

    def _command(self, reading: Vector, reference: Reference, pitch: float) -> Vector:
        reading, settings = self._filter(reading), self._settings
        warming_up = self._online_phase and self._steps_flown * DT < settings.warm_up_s
        gradient = self._learner.observe(
            reading, reference_row(reference), self.model.parameters, self.learning and not warming_up
        )
        if gradient is not None:
            self.actor.adapt(self._step_matrix.dot(gradient))
        command = self._learner.act()
        self.model.update(reading, self._last_command, self.learning)
        if self._online_phase:
            self._step_matrix = self._learner.step_matrix(self.model.parameters)
            if settings.probing_deg:
                steps = self._steps_flown + 1
                waves = np.sin(_PROBING_FREQUENCIES * steps * DT).sum(axis=0)
                fading = math.exp(-steps * DT / (settings.probing_decay_s or math.inf))
                command += math.radians(settings.probing_deg) * fading * waves
        return command
