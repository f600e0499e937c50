"""Estimates over seeds and flights, with 95 % confidence intervals."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean, stdev

import numpy as np

from flight_rl.analysis.report import format_cell

RESAMPLES = 4000

_Z = NormalDist().inv_cdf(0.975)


@dataclass(frozen=True)
class Estimate:
    """A value and its 95 % confidence interval, which is unbounded for a single sample."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        if math.isinf(self.high):
            return format_cell(self.value)
        return f"{format_cell(self.value)} [{format_cell(self.low)}, {format_cell(self.high)}]"


def estimate_mean(values: Sequence[float]) -> Estimate:
    """The mean of one or more values, with Student's interval: mean +- t(n - 1) s / sqrt(n)."""
    from scipy.special import stdtrit

    count, mean = len(values), fmean(values)
    margin = float(stdtrit(count - 1, 0.975)) * stdev(values) / math.sqrt(count) if count > 1 else math.inf
    return Estimate(mean, mean - margin, mean + margin)


def bootstrap_mean(values: np.ndarray, clusters: np.ndarray) -> Estimate | None:
    """The mean of the values that are not NaN, with the percentile bootstrap's interval.

    Values with the same number in `clusters` depend on each other, so they are resampled together.
    """
    from scipy.stats import bootstrap

    present = ~np.isnan(values)
    if not present.any():
        return None
    counts = np.bincount(clusters[present])
    sums = np.bincount(clusters[present], values[present])[counts > 0]
    counts = counts[counts > 0]
    mean = float(sums.sum() / counts.sum())
    if len(counts) == 1:
        return Estimate(mean, -math.inf, math.inf)
    low, high = bootstrap(
        (sums, counts),
        lambda sums, counts, axis: sums.sum(axis) / counts.sum(axis),
        paired=True,
        vectorized=True,
        n_resamples=RESAMPLES,
        batch=500,
        method="percentile",
        random_state=np.random.default_rng(0),
    ).confidence_interval
    return Estimate(mean, float(low), float(high))


def estimate_percentage(successes: int, trials: int) -> Estimate:
    """A rate in percent, with Wilson's score interval, which stays honest at 0 and 100 %."""
    centre = (successes + _Z**2 / 2) / (trials + _Z**2)
    margin = _Z / (trials + _Z**2) * math.sqrt(successes * (trials - successes) / trials + _Z**2 / 4)
    low = 100 * (centre - margin) if successes > 0 else 0.0
    high = 100 * (centre + margin) if successes < trials else 100.0
    return Estimate(100 * successes / trials, low, high)
