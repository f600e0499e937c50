"""The settings of one SAC agent's training."""

from pydantic import Field, model_validator

from flight_rl.files import Settings


class SacSettings(Settings):
    """The defaults are the fast schedule. A step is one action in every environment at once."""

    hidden_units: int = Field(
        default=64, ge=2, le=1024, description="Width of both hidden layers of every network."
    )
    input_bias_spread: float = Field(
        default=1.0,
        ge=0,
        description="Half-width of the first layers' random initial biases. With none, LayerNorm starts "
        "blind to the size of the input and sees only its direction.",
    )
    output_scale: float = Field(default=0.1, gt=0, description="Factor on the last layers' initial weights.")
    initial_deviation: float = Field(default=0.37, gt=0, le=1, description="The policy's first sigma.")
    largest_deviation: float = Field(
        default=7.0, ge=1, description="Where sigma is clipped. A sigma that gets there has no gradient back."
    )
    environments: int = Field(default=32, ge=1, le=4096, description="Aircraft flown side by side.")
    action_repeat: int = Field(
        default=10, ge=1, le=100, description="Samples of 0.01 s that an action is held for."
    )
    updates: int = Field(default=2000, ge=1, le=100_000_000, description="Length of the training.")
    critic_warm_up: int = Field(
        default=0, ge=0, description="First updates that leave the actor as it is, for one that is trained."
    )
    updates_per_step: int = Field(default=2, ge=1, le=1000, description="Updates after each step.")
    overlap: bool = Field(
        default=False,
        description="Whether a second process simulates each step during the updates that follow the last.",
    )
    batch_size: int = Field(
        default=128, ge=2, le=16_384, description="Transitions an update; also the warm-up."
    )
    buffer_size: int = Field(default=1_000_000, ge=2, le=10_000_000, description="Transitions kept.")
    discount: float = Field(default=0.99**10, ge=0, lt=1, description="Discount per action.")
    learning_rate: float = Field(
        default=0.01, gt=0, le=10, description="Adam's first rate; it falls linearly to zero."
    )
    target_rate: float = Field(default=0.02, gt=0, le=1, description="Polyak factor of the target critics.")
    initial_temperature: float = Field(default=0.02, gt=0, description="First weight of the entropy.")
    entropy_target: float | None = Field(
        default=None, description="In nats; by default minus the action's size."
    )
    temporal_smoothness: float = Field(default=0.0078, ge=0, description="CAPS weight on |m(s') - m(s)|^2.")
    spatial_smoothness: float = Field(default=0.78, ge=0, description="CAPS weight on |m(s + n) - m(s)|^2.")
    smoothness_noise: float = Field(
        default=0.05, ge=0, description="Standard deviation of n, on every input."
    )
    timeout_is_terminal: bool = Field(
        default=False, description="Whether an episode's time limit ends the return."
    )
    mirror: bool = Field(default=False, description="Whether half of each batch is reflected left to right.")
    epoch_steps: int = Field(
        default=200,
        ge=1,
        description="Steps between fresh starts of all environments, where checkpoints can fall.",
    )
    evaluation_interval: int = Field(
        default=100, ge=1, description="Updates between evaluations of the actor."
    )

    @model_validator(mode="after")
    def _buffer_holds_a_batch(self) -> "SacSettings":
        needed = max(self.batch_size, self.environments)
        if self.buffer_size < needed:
            raise ValueError(f"buffer_size must hold a batch and a step: raise it to {needed} or more")
        return self
