"""SAC on the paper's attitude task beside two other libraries, the environments, and whole trainings."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import numpy as np

from benchmarks.learners import GOAL, Outcome
from benchmarks.timing import Row, best_seconds
from flight_rl.learning.environments import AttitudeVectorEnv

PEERS = {"stable_baselines3": "stable-baselines3", "sbx": "SBX"}
ENVIRONMENTS = ({}, {"wiring": "tuned"}, {"scenario": "flight_test"}, {"aircraft": "c172p"})
TRAININGS = ("paper-hybrid", "--aircraft c172p")


def learn(library: str, seeds: int, allowed_seconds: float) -> Outcome:
    """The median over seeds, each in a new process. A run that is cut off counts with its time so far."""
    outcomes = []
    for seed in range(seeds):
        arguments = map(str, (library, seed, allowed_seconds, time.time()))
        command = [sys.executable, "-m", "benchmarks.learners", *arguments]
        printed = subprocess.run(command, cwd=Path(__file__).parents[1], stdout=subprocess.PIPE, check=True)
        outcomes.append(Outcome(*json.loads(printed.stdout.splitlines()[-1])))
    reached, seconds = zip(*outcomes, strict=True)
    return Outcome(2 * sum(reached) > seeds, median(seconds))


def environment_rate(count: int, options: dict[str, str]) -> float:
    """Steps of 0.01 s a second, over all aircraft."""
    environment, steps = AttitudeVectorEnv(count, **options), 10
    environment.reset(seed=0)
    actions = np.zeros(environment.action_space.shape)
    seconds = best_seconds(lambda: [environment.step(actions) for _ in range(steps)])
    return steps * count * environment.action_repeat / seconds


def whole_training_seconds(arguments: str) -> float:
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "flight_rl", "train", *arguments.split(), "--out", folder]
        return best_seconds(lambda: subprocess.run(command, capture_output=True, check=True), repeats=1)


def run(quick: bool) -> list[Row]:
    seeds, allowed_seconds = (1, 8.0) if quick else (3, 15.0)
    ours = learn("flight_rl", seeds, allowed_seconds)
    if not ours.reached:
        raise RuntimeError(f"our SAC did not reach a return of {GOAL:g} in {ours.seconds:.0f} s")
    rows = []
    for library, name in PEERS.items():
        peer = learn(library, seeds, allowed_seconds)
        label = name + ("" if peer.reached else ", not there after")
        rows.append(Row(f"Process start to a return of {GOAL:g}", ours.seconds, "s", label, peer.seconds))
    for options in ENVIRONMENTS:
        for count in (1, 32):
            label = ", ".join((f"{count} attitude environments", *options.values()))
            rows.append(Row(label, environment_rate(count, options), "steps/s"))
    for arguments in () if quick else TRAININGS:
        rows.append(Row(f"`flight-rl train {arguments}`", whole_training_seconds(arguments), "s"))
    return rows
