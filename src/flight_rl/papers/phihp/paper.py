"""The experiments and the published numbers of El Asri, Sigaud and Thome, and ours on the Citation."""

from typing import Any, NamedTuple

PHIHP, WRONG_PRIOR, ORACLE = "PhIHP", "prior 30 % off", "CEM on the true model"

# A real plant starts only where its task does, and gives fewer steps for each update.
_REAL_TD3 = {"experience": "real", "td3": {"updates": 15_000, "rollouts": 16, "episode_transitions": 40}}
VARIANTS: dict[str, dict[str, Any]] = {
    PHIHP: {},
    WRONG_PRIOR: {"prior_error": 0.3},
    ORACLE: {"real_steps": 0, "experience": "none"},
    "no physics": {"fit": {"physics": False}},
    "no imagination": _REAL_TD3,
    "no policy or Q": {"experience": "none"},
    "TD3 on real data": {**_REAL_TD3, "real_steps": 0, "planner": {"iterations": 0}},
}
ABLATED_TASKS = ("pendulum-swingup", "cartpole-swingup", "acrobot-swingup")


NO_PHYSICS, SAC = "no physics", "SAC"
NOMINAL = "nominal"
SCENARIOS = (
    "elevator_70",
    "aileron_90",
    "elevator_inverted",
    "icing",
    "fc4",
    "servos",
    "sensor_noise",
    "turbulence",
)
FAULTS_WITHOUT_ADAPTATION = SCENARIOS[:3]
OTHER_MANOEUVRES = 4

FRACTIONS = {PHIHP: (0.05, 0.2, 1.0), NO_PHYSICS: (0.05, 0.2, 1.0), SAC: (0.01, 0.1, 1.0)}
"""The sizes of each method's trainings, as fractions of its preset's real steps, or of SAC's updates."""

SEEDS = 3


class Published(NamedTuple):
    """PhIHP's row of Table 1 in El Asri, Sigaud and Thome's preprint."""

    mean: float
    deviation: float
    real_steps: int


# The corrected cart-pole swing-up has another reward than the published one, so it has no row.
PUBLISHED = {
    "pendulum": Published(-263, 144, 2_000),
    "pendulum-swingup": Published(-356, 13, 5_000),
    "cartpole": Published(500, 0, 5_000),
    "cartpole-swingup-published": Published(453, 8, 5_000),
    "acrobot": Published(-138, 122, 5_000),
    "acrobot-swingup": Published(371, 52, 15_000),
}
