"""Train stable-baselines3's SAC, unchanged, on the Citation's attitude task; then fly and compare its policy.

./run python examples/train_with_stable_baselines3.py [STEPS]
"""

import sys

import gymnasium
from stable_baselines3 import SAC
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.evaluation import evaluate_policy

import flight_rl
import flight_rl.envs  # registers the environments
from flight_rl.control.policies import PolicyAttitudeLoop

TASK = "flight_rl/CitationAttitude-v0"
ACTION_REPEAT = 10
SCENARIOS = ("nominal", "elevator_70")


def evaluation_return(model: SAC) -> float:
    """The return of the paper's evaluation episode, counted per 0.01 s as in its Fig. 6."""
    episode = make_vec_env(lambda: gymnasium.make(TASK, action_repeat=ACTION_REPEAT, evaluation=True))
    return ACTION_REPEAT * evaluate_policy(model, episode, n_eval_episodes=1)[0]


def compare(model: SAC) -> None:
    """Fly the policy under the paper's altitude loop, beside the paper's own SAC and the PID."""
    ours = PolicyAttitudeLoop(
        lambda observation: model.predict(observation, deterministic=True)[0], action_repeat=5
    )
    print(f"{'nMAE in %':<20}" + "".join(f"{scenario:>14}" for scenario in SCENARIOS))
    for name, controller in (("stable-baselines3", ours), ("paper-sac", "paper-sac"), ("pid", "pid")):
        results = [flight_rl.fly(scenario, controller) for scenario in SCENARIOS]
        cells = [
            f"{result.nmae_percent:.2f}" if result.outcome == "completed" else "lost" for result in results
        ]
        print(f"{name:<20}" + "".join(f"{cell:>14}" for cell in cells))


def main(steps: int = 16_000) -> None:
    model = SAC(
        "MlpPolicy",
        make_vec_env(lambda: gymnasium.make(TASK, action_repeat=ACTION_REPEAT), n_envs=8, seed=0),
        learning_rate=3e-3,
        batch_size=128,
        gamma=0.9,
        tau=0.02,
        ent_coef="auto_0.02",
        policy_kwargs={"net_arch": [64, 64]},
        seed=0,
    )
    print(f"Return before training: {evaluation_return(model):.0f}")
    model.learn(steps)
    print(f"Return after {steps} steps: {evaluation_return(model):.0f}")
    compare(model)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
