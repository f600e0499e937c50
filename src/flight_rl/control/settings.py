"""How a SAC or hybrid controller flies. Presets hold this under `controller`; weights files too."""

from typing import Annotated

from pydantic import Field, model_validator

from flight_rl.control.sac.wiring import WiringName
from flight_rl.files import Settings

_Rate = Annotated[float, Field(ge=0, le=1e3)]


class LearningRates(Settings):
    """IDHP's step sizes."""

    actor: tuple[_Rate, _Rate, _Rate]  # for elevator, aileron and rudder
    critic: _Rate


class StandaloneActorSettings(Settings):
    """A small actor with normal random weights, in the place of SAC's attitude policy."""

    hidden: int = Field(default=10, ge=1, le=256)
    deviation: float = Field(default=0.1, gt=0, le=10)


class AdaptationSettings(Settings):
    """IDHP and its incremental model."""

    online_phase_rates: LearningRates
    flight_rates: LearningRates
    discount: float = Field(default=0.8, ge=0, lt=1)
    target_rate: float = Field(default=0.01, gt=0, le=1)
    critic_hidden: int = Field(default=8, ge=1, le=256)
    critic_deviation: float = Field(default=0.05, gt=0, le=10)
    initial_covariance: float = Field(default=1e8, gt=0)
    input_delay_steps: int = Field(default=0, ge=0, le=20)
    probing_deg: float = Field(default=0.0, ge=0, le=5)  # two sines on each surface during the online phase
    probing_decay_s: float | None = Field(default=None, gt=0)  # time constant in which they fade
    warm_up_s: float = Field(default=0.0, ge=0, le=60)  # of the online phase, in which only the model learns
    normalised_step: bool = False
    leak: float = Field(default=0.0, ge=0, le=1)
    fault_tolerant: bool = False  # in flight: track the surfaces' effectiveness, and watch the adaptation
    identify_servos: bool = True  # false: that tracking takes the servos for ideal
    standalone_actor: StandaloneActorSettings | None = None  # IDHP alone

    @model_validator(mode="after")
    def _standalone_steps_plainly(self) -> "AdaptationSettings":
        if self.standalone_actor and (self.normalised_step or self.leak or self.fault_tolerant):
            raise ValueError("standalone_actor takes no normalised_step, leak or fault_tolerant; remove them")
        return self

    def every(self, steps: int) -> "AdaptationSettings":
        """Those that adapt as fast in flight, when only one step in `steps` is learned from."""
        (elevator, aileron, rudder), critic = self.flight_rates.actor, self.flight_rates.critic
        rates = {"actor": (steps * elevator, steps * aileron, steps * rudder), "critic": steps * critic}
        shares = {name: 1 - (1 - getattr(self, name)) ** steps for name in ("leak", "target_rate")}
        return self.model_copy(update=shares | {"flight_rates": self.flight_rates.model_copy(update=rates)})


class ControllerSettings(Settings):
    """Two SAC loops. With `adaptation`, the inner one is the hybrid."""

    wiring: WiringName = "paper"
    adaptation: AdaptationSettings | None = None

    @model_validator(mode="after")
    def _fault_tolerance_is_wired(self) -> "ControllerSettings":
        if self.adaptation and self.adaptation.fault_tolerant and self.wiring == "paper":
            raise ValueError("adaptation.fault_tolerant needs `wiring: tuned`; set that, or remove the key")
        return self
