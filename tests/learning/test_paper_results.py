"""The shipped controllers against the nMAE, in percent, that the paper gives for its own."""

from functools import cache

import numpy as np
import pytest

from flight_rl import fly
from flight_rl.control.interface import ALTITUDE, BETA, ROLL
from flight_rl.control.registry import SHIPPED
from flight_rl.control.weights import load_weights
from flight_rl.learning.online_phase import OnlinePhase
from flight_rl.learning.presets import load_preset


@cache
def nmae(scenario, controller):
    result = fly(scenario, controller)
    assert result.outcome == "completed"
    return result.nmae_percent


@pytest.mark.parametrize(
    ("scenario", "sac", "hybrid"),
    [
        ("nominal", 2.77, 2.03),
        ("elevator_70", 7.99, 2.53),
        ("aileron_90", 3.28, 2.46),
        ("fc1", 4.71, 1.96),
        ("fc2", 2.76, 2.02),
        ("fc3", 2.05, 1.75),
        ("fc4", 2.27, 2.01),
    ],
)
def test_no_worse_than_the_paper_and_the_hybrid_is_the_better(scenario, sac, hybrid):
    frozen, adaptive = nmae(scenario, "paper-sac"), nmae(scenario, "paper-hybrid")
    assert frozen <= sac
    assert adaptive <= min(hybrid, frozen)


def test_the_hybrid_scores_as_documented():
    scores = [nmae(scenario, "paper-hybrid") for scenario in ("nominal", "elevator_70", "aileron_90")]
    assert scores == pytest.approx([1.28, 1.28, 1.73], rel=0.15)
    for scenario in ("elevator_inverted", "flight_test"):
        assert fly(scenario, "paper-hybrid").outcome == "lost_control"


@pytest.mark.parametrize(("controller", "paper"), [("paper-sac", 2.69), ("paper-hybrid", 2.00)])
def test_no_worse_under_noise_on_measured_values(controller, paper):
    errors = []
    measure = [lambda sample: errors.append(sample.reading[[ALTITUDE, ROLL, BETA]] - sample.reference[:3])]
    assert fly("sensor_noise", controller, observers=measure).outcome == "completed"
    assert 100 * np.mean(np.abs(errors) / [250.0, *np.radians([80.0, 10.0])]) <= paper


@pytest.mark.parametrize(("learning", "paper"), [(False, 10.31), (True, 7.41)])
def test_no_worse_in_the_online_phase(learning, paper):
    preset, policy = load_preset("paper-hybrid"), load_weights(SHIPPED / "paper-hybrid").group("attitude")
    outcome = OnlinePhase(preset.controller, policy, preset.online_phase.scenario, 0).run(learning=learning)
    assert outcome.successful
    assert outcome.result.nmae_percent <= paper


def test_idhp_alone_learns_to_fly_from_random_weights():
    preset = load_preset("idhp")

    def online_nmae(learning):
        phase = OnlinePhase(preset.controller, {}, preset.online_phase.scenario, 0)
        return phase.run(learning=learning).result.nmae_percent

    assert online_nmae(True) < 10 < online_nmae(False)
    assert nmae("elevator_70", "idhp") < 2.53
