"""The published tasks as Gymnasium environments. Importing this module registers them."""

import math
from dataclasses import dataclass
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from flight_rl.control.phihp.model import Model
from flight_rl.errors import InputError
from flight_rl.learning.phihp.mechanisms import (
    Acrobot,
    AcrobotSwingUp,
    CartPole,
    CartPoleSwingUp,
    Mechanism,
    Pendulum,
)


@dataclass(frozen=True)
class ClassicTask:
    """A mechanism, its friction, and its episodes, which start uniformly in `start` +- `start_range`."""

    environment_id: str
    prior: Mechanism
    friction: tuple[float, ...]
    start: tuple[float, ...]
    start_range: tuple[float, ...]
    episode_steps: int = 500

    def true_model(self) -> Model:
        """The plant itself."""
        return Model(self.prior, (*self.prior.parameters.values(), *self.friction))


_CART_FRICTION, _ACROBOT_FRICTION = (0.1, 0.02), (0.01, 0.05)
_ORIGIN, _POLE_DOWN = (0.0, 0.0, 0.0, 0.0), (0.0, math.pi, 0.0, 0.0)

TASKS = {
    "pendulum": ClassicTask("flight_rl/Pendulum-v0", Pendulum(), (0.5,), (0.0, 0.0), (math.pi, 1.0), 200),
    "pendulum-swingup": ClassicTask(
        "flight_rl/PendulumSwingUp-v0", Pendulum(rate_limit=8.0), (0.5,), (math.pi, 0.0), (math.pi / 32, 1.0)
    ),
    "cartpole": ClassicTask("flight_rl/CartPole-v0", CartPole(), _CART_FRICTION, _ORIGIN, (0.05,) * 4),
    "cartpole-swingup": ClassicTask(
        "flight_rl/CartPoleSwingUp-v0", CartPoleSwingUp(), _CART_FRICTION, _POLE_DOWN, (0.05,) * 4
    ),
    "cartpole-swingup-published": ClassicTask(
        "flight_rl/CartPoleSwingUpPublished-v0",
        CartPoleSwingUp(as_published=True),
        _CART_FRICTION,
        _POLE_DOWN,
        (0.05,) * 4,
    ),
    "acrobot": ClassicTask("flight_rl/Acrobot-v0", Acrobot(), _ACROBOT_FRICTION, _ORIGIN, (0.1,) * 4),
    "acrobot-swingup": ClassicTask(
        "flight_rl/AcrobotSwingUp-v0", AcrobotSwingUp(), _ACROBOT_FRICTION, _ORIGIN, (0.1,) * 4
    ),
}

Vector = NDArray[np.float64]


class ClassicEnv(gymnasium.Env[Vector, NDArray[np.float32]]):
    """One of `TASKS`. The observation is the state, angles unwrapped; actions are clipped to [-1, 1]."""

    def __init__(self, task: str, render_mode: None = None) -> None:
        self._task = TASKS[task]
        self._plant = self._task.true_model()
        self._state = np.array(self._task.start)[:, None]
        largest = float(np.finfo(np.float32).max)
        self.observation_space = gymnasium.spaces.Box(-largest, largest, (len(self._state),), np.float64)
        self.action_space = gymnasium.spaces.Box(-1.0, 1.0, (self._task.prior.action_size,), np.float32)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Vector, dict[str, Any]]:
        """Draw a start."""
        super().reset(seed=seed)
        offset = self.np_random.uniform(-1.0, 1.0, len(self._state)) * self._task.start_range
        self._state = (offset + self._task.start)[:, None]
        return self._state[:, 0].copy(), {}

    def step(self, action: NDArray[np.float32]) -> tuple[Vector, float, bool, bool, dict[str, Any]]:
        """Take one step of the prior's `dt`."""
        prior = self._task.prior
        if np.shape(action) != (prior.action_size,) or not np.isfinite(action).all():
            raise InputError(f"The action must be {prior.action_size} finite number(s), not {action!r}.")
        applied = np.array(action, np.float64).clip(-1.0, 1.0)[:, None]
        state, self._state = self._state, self._plant.step(self._state, applied)
        reward = float(prior.reward(state, applied, self._state)[0])
        ended = prior.ended(self._state)
        return self._state[:, 0].copy(), reward, ended is not None and bool(ended[0]), False, {}


for _name, _task in TASKS.items():
    gymnasium.register(
        _task.environment_id,
        f"{__name__}:ClassicEnv",
        max_episode_steps=_task.episode_steps,
        kwargs={"task": _name},
    )
