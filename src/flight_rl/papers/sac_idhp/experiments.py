"""The jobs of a reproduction besides its campaign. Each returns JSON data, for the journal.

A `source` is a built-in controller's name or a trained folder.
"""

import base64
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from flight_rl.analysis.flight_figure import DrawnFlight, draw_flights
from flight_rl.analysis.style import render
from flight_rl.control.interface import BETA, DT, PITCH, ROLL, Vector
from flight_rl.control.registry import weights_path
from flight_rl.control.settings import ControllerSettings
from flight_rl.control.weights import Weights, load_weights
from flight_rl.files import validate
from flight_rl.flight.loop import Sample, fly
from flight_rl.flight.scenario import Scenario
from flight_rl.flight.score import Result, Score
from flight_rl.flight.trace import Trace
from flight_rl.learning.online_phase import OnlinePhase
from flight_rl.learning.run_folder import candidate_seed
from flight_rl.learning.validation import fly_weights, judge
from flight_rl.papers.sac_idhp import paper
from flight_rl.papers.sac_idhp.figures import RESPONSE_INTERVAL, draw_learning
from flight_rl.papers.sac_idhp.plan import Plan

_DRAWN_WEIGHTS = 64


def trained_folder(folder: Path, seed: int, controller: str) -> Path:
    """Where one seed's controller is kept."""
    return folder / f"seed-{seed}" / controller


def train_seed(plan: Plan, folder: Path, seed: int) -> dict[str, Any]:
    """Train SAC, then the two online learners on it.

    Returns the names of the controllers whose training converged, and the hybrid's verdict on the preset's
    validation flights, by which the seed for the figures is chosen.
    """
    from flight_rl.learning.pipeline import train
    from flight_rl.learning.trainer import TrainingDivergedError

    sac = trained_folder(folder, seed, paper.SAC)
    trained = {paper.SAC: train(plan.presets[paper.SAC], sac, seed, command="flight-rl reproduce")}
    for name in (paper.HYBRID, paper.IDHP):
        preset = plan.presets[name].model_copy(update={"sac_from": str(sac)})
        try:
            trained[name] = train(
                preset, trained_folder(folder, seed, name), seed, command="flight-rl reproduce"
            )
        except TrainingDivergedError:
            continue
    flights = plan.presets[paper.HYBRID].altitude_flights
    can_judge = paper.HYBRID in trained and flights
    return {
        "converged": list(trained),
        "verdict": judge(fly_weights(trained[paper.HYBRID], flights)) if can_judge else [],
    }


def fly_online_task(scenario: Scenario, job: tuple[str, str]) -> dict[str, Any]:
    """The online phase that made a (controller, source), flown again; or its task, by a fixed controller."""
    controller, source = job
    learns = controller in (paper.HYBRID, paper.IDHP)
    result = _kept_phase(source, scenario).run().result if learns else fly(scenario, source)
    return result.as_dict()


def fly_measured(scenario: Scenario, source: str) -> dict[str, Any]:
    """A flight scored as the paper scores its noise case: on the readings, not the true state."""
    score = Score(scenario.reference.tracks_pitch)
    previous: list[Sample] = []

    def observe(sample: Sample) -> None:
        if previous:
            score.add(previous[0].reference, previous[0].actuation.command, sample.reading)
        previous[:] = [sample]

    result = fly(scenario, source, observers=[observe])
    channels = score.channel_nmae_percent()
    return result.as_dict() | {"nmae_percent": fmean(channels.values()), "channel_nmae_percent": channels}


def initialise_critic(scenario: Scenario, job: tuple[str, dict[str, Any], int]) -> dict[str, Any]:
    """One online phase for (source, changes to IDHP's settings, seed), with the response for Fig. 12."""
    source, changes, seed = job
    weights = _weights(source)
    adaptation = weights.settings["adaptation"] | changes
    settings = validate(weights.settings | {"adaptation": adaptation}, ControllerSettings, source)
    response = []

    def observe(sample: Sample) -> None:
        if sample.step % RESPONSE_INTERVAL == 0:
            signals = np.append(sample.state[[PITCH, ROLL, BETA]], sample.actuation.command)
            response.append(np.degrees(signals).round(3).tolist())

    outcome = OnlinePhase(settings, weights.group("attitude"), scenario, seed).run([observe])
    return {
        "converged": outcome.converged,
        "successful": outcome.successful,
        "temporal_loss": outcome.temporal_loss,
        "nmae_percent": outcome.result.nmae_percent,
        "response": response
        if outcome.successful and changes["critic_deviation"] == paper.NOMINAL_DEVIATION
        else None,
    }


def draw_experiment(plan: Plan, hybrid: str, sac: str, name: str) -> list[str]:
    """The hybrid over SAC on one experiment, as PNGs in base 64; on the online task, also the learning."""
    traces = Trace(), Trace()
    figures: list[Figure] = []
    if name == paper.ONLINE:
        scenario = plan.online_scenario
        result, learning = _watch_learning(_kept_phase(hybrid, scenario), traces[0])
        figures.append(learning)
        traces[0]["identified"][:] = np.nan  # effectiveness is relative to what this phase identifies
    else:
        scenario = plan.scenarios[name]
        result = fly(scenario, hybrid, observers=[traces[0]])
    results = result, fly(scenario, sac, observers=[traces[1]])
    flights = [
        DrawnFlight(f"{label}, nMAE {r.nmae_percent:.2f} %", trace, scenario, r.outcome == "lost_control")
        for label, r, trace in zip((paper.HYBRID, paper.SAC), results, traces, strict=True)
    ]
    return [
        base64.b64encode(render(figure, dpi=110)).decode() for figure in (draw_flights(flights, ""), *figures)
    ]


def _watch_learning(phase: OnlinePhase, trace: Trace) -> tuple[Result, Figure]:
    loop = phase.loop
    times: list[float] = []
    actor: list[Vector] = []
    others: dict[str, list[Vector]] = {"Critic weights": [], "F": [], "G, per rad": []}

    def observe(sample: Sample) -> None:
        if sample.step % RESPONSE_INTERVAL == 0:
            times.append(sample.step * DT)
            actor.append(loop.actor.weights.copy())
            now = (loop.critic.weights, loop.model.state_matrix, loop.model.input_matrix)
            for history, values in zip(others.values(), now, strict=True):
                history.append(values.flatten())

    result = phase.run([trace, observe]).result
    layers = np.array(actor)
    diagonal = np.eye(layers.shape[-1], dtype=bool)
    panels = {
        "Actor weights on the diagonal": _most_moved(layers[..., diagonal]),
        "Actor weights off it": _most_moved(layers[..., ~diagonal]),
        **{title: np.array(history) for title, history in others.items()},
    }
    return result, draw_learning(np.array(times), panels)


def _most_moved(history: Vector) -> Vector:
    weights = history.reshape(len(history), -1)
    return weights[:, np.argsort(-np.ptp(weights, axis=0))[:_DRAWN_WEIGHTS]]


def _weights(source: str) -> Weights:
    path = weights_path(source)
    assert path is not None
    return load_weights(path)


def _kept_phase(source: str, scenario: Scenario) -> OnlinePhase:
    weights = _weights(source)
    kept = weights.provenance["choices"]["online_phase"]["candidate"]
    seed = candidate_seed(weights.provenance["seed"], "online_phase", kept)
    settings = validate(weights.settings, ControllerSettings, source)
    return OnlinePhase(settings, weights.group("attitude"), scenario, seed)
