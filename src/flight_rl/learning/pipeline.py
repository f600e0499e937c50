"""From a preset to weights: attitude SAC, altitude SAC on the frozen inner loop, then IDHP's online phase.

Each stage makes candidates, and keeps the one that flies the preset's validation flights best.
"""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from flight_rl import __version__
from flight_rl.control.weights import WEIGHTS_FILE, Arrays, Weights, grouped, load_weights, save_weights
from flight_rl.flight.score import Result
from flight_rl.jobs.progress import progress_bar
from flight_rl.learning import run_folder
from flight_rl.learning.monitor import watch_training
from flight_rl.learning.online_phase import OnlinePhase
from flight_rl.learning.presets import LOOPS, Preset, SacLoopSettings
from flight_rl.learning.run_folder import Choice, Curve, TrainingRecord, candidate_seed
from flight_rl.learning.setup import Setup, load_setup
from flight_rl.learning.stages import train_loop
from flight_rl.learning.trainer import CurvePoint, TrainingDivergedError
from flight_rl.learning.validation import fly_frozen_attitude, fly_weights, judge
from flight_rl.outputs import write_atomically


def train(
    preset: Preset, folder: Path, seed: int = 0, *, command: str = "", progress: bool = False
) -> Weights:
    """Train a controller into `folder`, which `load_controller` then accepts. It runs the preset's code.

    A folder that holds the same training goes on from its checkpoints, or is returned as it is if finished.

    Raises:
        TrainingDivergedError: If a loss is not finite, or no online phase converges.
    """
    setup = load_setup(preset)
    with run_folder.claim(folder, setup.preset, seed, command, setup.plant.airframe) as request:
        if not (folder / WEIGHTS_FILE).exists():
            provenance = {"flight_rl": __version__, **request.model_dump(exclude={"format_version"})}
            _run_stages(_Training(setup, folder, seed, progress), provenance)
    return load_weights(folder)


def _run_stages(training: "_Training", provenance: dict[str, Any]) -> None:
    preset, source, folder = training.setup.preset, training.setup.source, training.folder
    if source is not None:
        provenance[f"{'sac' if preset.sac_from else 'start'}_from_sha256"] = source.sha256()
    if source is not None and preset.sac_from:
        training.groups = {loop: source.group(loop) for loop in LOOPS}
    else:
        training.train_attitude()
        training.train_altitude()
    if preset.controller.adaptation is not None:
        if preset.sac_from is None:
            training.save_sac_alone(provenance)
        training.fly_online_phase()

    record = TrainingRecord(curves=training.curves, validated=training.validated, choices=training.choices)
    run_folder.write(folder / run_folder.RECORD_FILE, record)
    if record.curves:
        from flight_rl.analysis.style import render  # matplotlib would delay the first update
        from flight_rl.learning.curve_figure import curve_figure

        write_atomically(folder / run_folder.FIGURE_FILE, render(curve_figure(record)))
    provenance["choices"] = record.model_dump(exclude_none=True)["choices"]
    save_weights(folder, training.weights(provenance))
    if preset.sac_from is None:
        shutil.rmtree(folder / run_folder.CHECKPOINTS)


class _Candidate(NamedTuple):
    choice: Choice
    arrays: Arrays


class _Training:
    """The stages of one training, and the arrays that they have chosen so far."""

    def __init__(self, setup: Setup, folder: Path, seed: int, progress: bool) -> None:
        self.setup, self.folder, self._seed, self._progress = setup, folder, seed, progress
        self._preset = setup.preset
        self._fly = partial(fly_weights, plant=setup.plant, wiring=setup.own_wiring)
        self.groups: dict[str, Arrays] = {}
        self.curves: dict[str, list[Curve]] = {}
        self.validated: dict[str, list[Choice]] = {}
        self.choices: dict[str, Choice] = {}

    def weights(self, provenance: dict[str, Any] | None = None, **trial: Arrays) -> Weights:
        settings = self._preset.controller.model_dump(mode="json")
        return Weights("sac", settings, grouped(**self.groups, **trial), provenance or {})

    def train_attitude(self) -> None:
        preset = self._preset
        self.groups["attitude"] = self._choose(
            "attitude",
            self._train_agents("attitude", preset.attitude, None),
            lambda candidate: fly_frozen_attitude(
                self.setup.wiring, candidate.arrays, preset.attitude_flights, self.setup.plant
            ),
        )

    def train_altitude(self) -> None:
        preset = self._preset
        self.groups["altitude"] = self._choose(
            "altitude",
            self._train_agents("altitude", preset.altitude, self.groups["attitude"]),
            lambda candidate: self._fly(
                self.weights(altitude=candidate.arrays), preset.altitude_flights, frozen=True
            ),
        )

    def save_sac_alone(self, provenance: dict[str, Any]) -> None:
        """Keep the SAC loops as a controller of their own, which a failed online phase does not lose."""
        folder = self.folder / run_folder.SAC_ALONE
        folder.mkdir(exist_ok=True)
        weights = self.weights(provenance)
        save_weights(folder, replace(weights, settings=weights.settings | {"adaptation": None}))

    def fly_online_phase(self) -> None:
        preset, phase = self._preset, self._preset.online_phase
        outcomes = {}
        with progress_bar("online phase", phase.candidates, self._progress) as advance:
            for index in range(phase.candidates):
                seed = candidate_seed(self._seed, "online_phase", index)
                outcome = OnlinePhase(
                    preset.controller,
                    self.groups["attitude"],
                    phase.scenario,
                    seed,
                    self.setup.plant,
                    self.setup.own_wiring,
                ).run()
                if outcome.converged:
                    outcomes[index] = outcome
                advance(1, f"{len(outcomes)} converged")
        if not outcomes:
            raise TrainingDivergedError(
                f"The online phase diverged in all {phase.candidates} of its flights. Lower "
                "controller.adaptation.online_phase_rates, or raise online_phase.candidates. "
                f"`sac_from: {preset.sac_from or self.folder / run_folder.SAC_ALONE}` reuses the SAC loops."
            )
        if preset.controller.adaptation and preset.controller.adaptation.standalone_actor:
            del self.groups["attitude"]
        self.groups["idhp"] = self._choose(
            "online_phase",
            [_Candidate(Choice(candidate=index), outcome.learned) for index, outcome in outcomes.items()],
            lambda candidate: [
                outcomes[candidate.choice.candidate].result,
                *self._fly(self.weights(idhp=candidate.arrays), preset.altitude_flights),
            ],
        )

    def _train_agents(self, stage: str, settings: SacLoopSettings, inner: Arrays | None) -> list[_Candidate]:
        checkpoints = self.folder / run_folder.CHECKPOINTS
        checkpoints.mkdir(exist_ok=True)
        start = None if self.setup.source is None else self.setup.source.group(stage)
        shortlist = []
        flights = self._preset.attitude_flights if inner is None else self._preset.altitude_flights
        if start is not None and flights:  # so that tuning never makes those flights worse
            shortlist.append(_Candidate(Choice(candidate=0, updates=0), start))
        self.curves[stage] = []
        for index in range(settings.candidates):
            name, title = f"{stage}-{index}", f"{stage} SAC {index + 1}/{settings.candidates}"
            log = self.folder / run_folder.TENSORBOARD / name
            with watch_training(title, settings.updates, log, self._progress) as report:
                points = train_loop(
                    self.setup.wiring,
                    inner,
                    settings,
                    candidate_seed(self._seed, stage, index),
                    self._preset.aircraft,
                    report=report,
                    checkpoint=checkpoints / f"{name}.safetensors",
                    start=start,
                    **self.setup.losses[stage],
                )
            self.curves[stage].append(_curve(points, settings.action_repeat))
            best = sorted(points[:-1], key=lambda point: -point.score)[: settings.shortlist - 1]
            shortlist += [
                _Candidate(Choice(candidate=index, updates=point.updates), point.actor)
                for point in (points[-1], *best)
            ]
        return shortlist

    def _choose(
        self, stage: str, candidates: list[_Candidate], fly: Callable[[_Candidate], list[Result]]
    ) -> Arrays:
        best, validated = 0, [candidate.choice for candidate in candidates]
        if len(candidates) > 1:
            verdicts = []
            with progress_bar(
                f"{stage.replace('_', ' ')} validation", len(candidates), self._progress
            ) as advance:
                for index, candidate in enumerate(candidates):
                    verdicts.append(judge(fly(candidate)))
                    lost, nmae = verdicts[-1]
                    figures = {"validation_flights_lost": lost, "validation_nmae_percent": nmae}
                    validated[index] = candidate.choice.model_copy(update=figures)
                    best = verdicts.index(leader := min(verdicts))
                    advance(1, f"best nMAE {leader.nmae_percent:.2f} %, {leader.lost} lost")
        self.validated[stage], self.choices[stage] = validated, validated[best]
        return candidates[best].arrays


def _curve(points: Sequence[CurvePoint], action_repeat: int) -> Curve:
    return Curve(
        updates=[point.updates for point in points],
        steps=[point.transitions * action_repeat for point in points],
        returns=[point.score for point in points],
    )
