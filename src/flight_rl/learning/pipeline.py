"""From a preset to weights: attitude SAC, altitude SAC on the frozen inner loop, then IDHP's online phase.

Each stage makes candidates, and keeps the one that flies the preset's validation flights best.
"""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from flight_rl import __version__
from flight_rl.control.registry import weights_path
from flight_rl.control.weights import WEIGHTS_FILE, Arrays, Weights, grouped, load_weights, save_weights
from flight_rl.errors import InputError
from flight_rl.files import write_atomically
from flight_rl.flight.score import Result
from flight_rl.learning import run_folder
from flight_rl.learning.monitor import progress_bar, watch_training
from flight_rl.learning.online_phase import OnlinePhase
from flight_rl.learning.presets import Preset, SacLoopSettings
from flight_rl.learning.run_folder import Choice, Curve, Request, TrainingRecord, candidate_seed
from flight_rl.learning.stages import train_loop
from flight_rl.learning.trainer import CurvePoint, TrainingDivergedError
from flight_rl.learning.validation import fly_frozen_attitude, fly_weights, judge


def train(
    preset: Preset, folder: Path, seed: int = 0, *, command: str = "", progress: bool = False
) -> Weights:
    """Train a controller into `folder`, which `load_controller` then accepts.

    A folder that holds the same training goes on from its checkpoints, or is returned as it is if finished.

    Raises:
        TrainingDivergedError: If a loss is not finite, or no online phase converges.
    """
    borrowed = _borrowed_sac(preset)
    asked = Request(command=command, seed=seed, preset=preset.model_dump(mode="json"))
    request = run_folder.claim(folder, asked)
    if (folder / WEIGHTS_FILE).exists():
        return load_weights(folder)

    training = _Training(preset, folder, seed, progress)
    provenance: dict[str, Any] = {"flight_rl": __version__, **request.model_dump(exclude={"format_version"})}
    if borrowed is None:
        training.train_attitude()
        training.train_altitude()
    else:
        training.groups = {stage: borrowed.group(stage) for stage in ("attitude", "altitude")}
        provenance["sac_from_sha256"] = borrowed.sha256()
    if preset.controller.adaptation is not None:
        if borrowed is None:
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
    if borrowed is None:
        shutil.rmtree(folder / run_folder.CHECKPOINTS)
    return load_weights(folder)


def _borrowed_sac(preset: Preset) -> Weights | None:
    if preset.sac_from is None:
        return None
    path = weights_path(preset.sac_from)
    weights = None if path is None else load_weights(path)
    if (
        weights is None
        or weights.settings.get("wiring") != preset.controller.wiring
        or not weights.group("attitude")
    ):
        raise InputError(
            f"sac_from: {preset.sac_from!r} has no SAC actors for the {preset.controller.wiring!r} wiring; "
            "name a controller that has, or remove the key"
        )
    return weights


class _Candidate(NamedTuple):
    choice: Choice
    arrays: Arrays


class _Training:
    """The stages of one training, and the arrays that they have chosen so far."""

    def __init__(self, preset: Preset, folder: Path, seed: int, progress: bool) -> None:
        self._preset, self._folder, self._seed, self._progress = preset, folder, seed, progress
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
                preset.controller, candidate.arrays, preset.attitude_flights
            ),
        )

    def train_altitude(self) -> None:
        preset = self._preset
        self.groups["altitude"] = self._choose(
            "altitude",
            self._train_agents("altitude", preset.altitude, self.groups["attitude"]),
            lambda candidate: fly_weights(
                self.weights(altitude=candidate.arrays), preset.altitude_flights, frozen=True
            ),
        )

    def save_sac_alone(self, provenance: dict[str, Any]) -> None:
        """Keep the SAC loops as a controller of their own, which a failed online phase does not lose."""
        folder = self._folder / run_folder.SAC_ALONE
        folder.mkdir(exist_ok=True)
        weights = self.weights(provenance)
        save_weights(folder, replace(weights, settings=weights.settings | {"adaptation": None}))

    def fly_online_phase(self) -> None:
        preset, phase = self._preset, self._preset.online_phase
        outcomes = {}
        with progress_bar("online phase", phase.candidates, self._progress) as show:
            for index in range(phase.candidates):
                seed = candidate_seed(self._seed, "online_phase", index)
                outcome = OnlinePhase(preset.controller, self.groups["attitude"], phase.scenario, seed).run()
                if outcome.converged:
                    outcomes[index] = outcome
                show(index + 1, f"{len(outcomes)} converged")
        if not outcomes:
            raise TrainingDivergedError(
                f"The online phase diverged in all {phase.candidates} of its flights. Lower "
                "controller.adaptation.online_phase_rates, or raise online_phase.candidates. "
                f"`sac_from: {preset.sac_from or self._folder / run_folder.SAC_ALONE}` reuses the SAC loops."
            )
        if preset.controller.adaptation and preset.controller.adaptation.standalone_actor:
            del self.groups["attitude"]
        self.groups["idhp"] = self._choose(
            "online_phase",
            [_Candidate(Choice(candidate=index), outcome.learned) for index, outcome in outcomes.items()],
            lambda candidate: [
                outcomes[candidate.choice.candidate].result,
                *fly_weights(self.weights(idhp=candidate.arrays), preset.altitude_flights),
            ],
        )

    def _train_agents(self, stage: str, settings: SacLoopSettings, inner: Arrays | None) -> list[_Candidate]:
        checkpoints = self._folder / run_folder.CHECKPOINTS
        checkpoints.mkdir(exist_ok=True)
        shortlist = []
        self.curves[stage] = []
        for index in range(settings.candidates):
            name, title = f"{stage}-{index}", f"{stage} SAC {index + 1}/{settings.candidates}"
            log = self._folder / run_folder.TENSORBOARD / name
            with watch_training(title, settings.updates, log, self._progress) as report:
                seed, checkpoint = (
                    candidate_seed(self._seed, stage, index),
                    checkpoints / f"{name}.safetensors",
                )
                points = train_loop(self._preset.controller.wiring, inner, settings, seed, report, checkpoint)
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
            ) as show:
                for index, candidate in enumerate(candidates):
                    verdicts.append(judge(fly(candidate)))
                    lost, nmae = verdicts[-1]
                    figures = {"validation_flights_lost": lost, "validation_nmae_percent": nmae}
                    validated[index] = candidate.choice.model_copy(update=figures)
                    best = verdicts.index(leader := min(verdicts))
                    show(index + 1, f"best nMAE {leader.nmae_percent:.2f} %, {leader.lost} lost")
        self.validated[stage], self.choices[stage] = validated, validated[best]
        return candidates[best].arrays


def _curve(points: Sequence[CurvePoint], action_repeat: int) -> Curve:
    return Curve(
        updates=[point.updates for point in points],
        steps=[point.transitions * action_repeat for point in points],
        returns=[point.score for point in points],
    )
