"""Theil's inequality coefficient (TIC) of a model that replays records open loop."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from citation_sim import _core
from citation_sim.checks import Floats
from citation_sim.identification.records import Record
from citation_sim.trimming import STATE_NAMES

SCORED_STATES = STATE_NAMES[:10]
EXCITED = 1e-6
"""A run excites a state whose rms deviation (SI units, rad) exceeds this."""


def deviation(record: Record, states: Floats) -> Floats:
    """Return the rms deviation of each scored state from the record's initial state."""
    return _rms(states - record.states[0])


def theil(record: Record, model: _core.Model) -> Floats:
    """Return rms(y - y_model) / (rms(y) + rms(y_model)) of each scored state; NaN where it is not excited."""
    recorded, flown = record.states[1:], record.replay(model)
    size = deviation(record, recorded)
    return _rms(flown - recorded) / np.where(size > EXCITED, size + deviation(record, flown), np.nan)


@dataclass(frozen=True, eq=False)
class Score:
    """The TIC of each run (rows, as in ``runs``) and scored state (columns)."""

    runs: tuple[str, ...]
    table: Floats

    @property
    def mean(self) -> float:
        """The mean over every excited state of every run."""
        return float(np.nanmean(self.table))

    @property
    def by_state(self) -> dict[str, float]:
        """The mean of each state that some run excites."""
        columns = zip(SCORED_STATES, self.table.T, strict=True)
        return {name: float(np.nanmean(column)) for name, column in columns if np.isfinite(column).any()}

    @property
    def worst(self) -> tuple[float, str, str]:
        """The largest TIC, with its run and state."""
        run, state = divmod(int(np.nanargmax(self.table)), len(SCORED_STATES))
        return float(self.table[run, state]), self.runs[run], SCORED_STATES[state]


def score(records: Sequence[Record], model: _core.Model) -> Score:
    """Replay every record."""
    return Score(tuple(record.name for record in records), np.array([theil(r, model) for r in records]))


def summary(scores: Mapping[str, Score]) -> str:
    """Return a table with a line for each named score, and under it where each is worst."""
    width = max(map(len, scores))
    lines = [f"{'TIC':{width}}" + "".join(f"{name:>7}" for name in ("runs", "mean", *SCORED_STATES))]
    for label, result in scores.items():
        means = [result.mean, *(result.by_state.get(name, np.nan) for name in SCORED_STATES)]
        lines.append(f"{label:{width}}{len(result.runs):7}" + "".join(f"{mean:7.4f}" for mean in means))
    lines += [
        "Worst of {}: {:.4f}, in {} ({})".format(label, *result.worst) for label, result in scores.items()
    ]
    return "\n".join(lines)


def _rms(values: Floats) -> Floats:
    with np.errstate(over="ignore"):  # in a replay that diverges
        return np.asarray(np.sqrt(np.mean(values[:, : len(SCORED_STATES)] ** 2, axis=0)))
