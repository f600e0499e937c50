"""A reproduction's CSV files."""

import math
from collections.abc import Iterator
from dataclasses import astuple
from pathlib import Path

from flight_rl.analysis.statistics import Estimate
from flight_rl.papers.output import write_table
from flight_rl.papers.sac_idhp import paper
from flight_rl.papers.sac_idhp.claims import further_claims, paper_claims
from flight_rl.papers.sac_idhp.results import Results, mean_of_finite

_INTERVAL = ("mean", "low_95", "high_95")


def write_tables(folder: Path, results: Results) -> None:
    """Write results.csv, claims.csv, critic_initialisations.csv and learning_curves.csv."""
    scores = ("paper", "shipped", *_INTERVAL, *(f"seed_{seed}" for seed in range(results.seeds)))
    write_table(
        folder / "results.csv",
        ("experiment", "controller", *(f"{s}_nmae_percent" for s in scores)),
        _scores(results),
    )
    write_table(
        folder / "claims.csv",
        ("claim", "verdict", "seeds_in_favour", "seeds", *(f"{s}_margin" for s in ("paper", *_INTERVAL))),
        (
            (c.text, c.verdict, c.seeds_in_favour, results.seeds, c.published, *_interval(c.mean_margin))
            for c in (*paper_claims(results), *further_claims(results))
        ),
    )
    measures = ("converged", "successful", "temporal_loss", "nmae_percent")
    write_table(
        folder / "critic_initialisations.csv",
        ("study", "critic_deviation", "critic_seed", *measures),
        (
            (study, deviation, seed, *map(run.get, measures))
            for (study, deviation), runs in results.critic_runs.items()
            for seed, run in enumerate(runs)
        ),
    )
    write_table(
        folder / "learning_curves.csv",
        ("loop", "seed", "updates", "steps", "evaluation_return"),
        (
            (loop, seed, *point)
            for loop, curves in results.curves.items()
            for seed, curve in enumerate(curves)
            for point in zip(curve.updates, curve.steps, curve.returns, strict=True)
        ),
    )


def _scores(results: Results) -> Iterator[tuple[object, ...]]:
    for experiment in paper.EXPERIMENTS:
        for controller in (*paper.LEARNED, paper.PID):
            seeds = results.nmae(experiment.name, controller)
            yield (
                *(experiment.name, controller, experiment.published.get(controller)),
                or_lost(results.shipped_nmae(experiment.name, controller)),
                *_interval(mean_of_finite(seeds)),
                *(map(or_lost, seeds) if seeds else [None] * results.seeds),
            )


def or_lost(nmae: float) -> float | str:
    """A score as tables show it."""
    return nmae if math.isfinite(nmae) else "lost"


def _interval(estimate: Estimate | None) -> tuple[float | None, ...]:
    return (None,) * 3 if estimate is None else astuple(estimate)
