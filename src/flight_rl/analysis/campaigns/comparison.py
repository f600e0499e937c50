"""Controllers compared on a campaign's shared conditions, with bootstrap intervals."""

import itertools
import math
from dataclasses import dataclass

import numpy as np

from flight_rl.analysis.campaigns.plan import Campaign
from flight_rl.analysis.campaigns.summary import Summary
from flight_rl.analysis.statistics import Estimate, bootstrap_mean

MOST_FEATURED = 12
ENOUGH_CLUSTERS = 20  # with fewer, a percentile interval covers the mean well under 95 % of the time
_MOST_CLUSTERS = 1000  # further draws are pooled, so that resampling takes no longer for a larger campaign


@dataclass(frozen=True)
class Pair:
    """Two controllers in the same conditions. Only those that both completed have a difference."""

    first: str
    second: str
    both_completed: int
    nmae_difference: Estimate | None  # the first's less the second's, in points of %
    first_better: int
    second_better: int
    only_first_lost: int
    only_second_lost: int


class Comparison:
    """Each controller's mean nMAE, and every pair of the `featured` ones.

    Flights of one draw share their random values, so draws are resampled whole. A campaign with no more than
    one draw resamples its conditions.
    """

    def __init__(self, campaign: Campaign, summary: Summary) -> None:
        self._summary = summary
        conditions, draws = campaign.size // len(campaign.controllers), campaign.settings.draws or 1
        self.resampled = "draws" if draws > 1 else "conditions"
        self._clusters = np.arange(conditions) // (conditions // draws if draws > 1 else 1) % _MOST_CLUSTERS
        self.too_few = bool(self._clusters.max() + 1 < ENOUGH_CLUSTERS)
        self.mean_nmae_percent = {
            name: bootstrap_mean(scores, self._clusters) for name, scores in summary.nmae_percent.items()
        }

        def rank(name: str) -> tuple[bool, int, float]:
            tally = summary.tally(name)
            return name in campaign.arguments, -tally.completed, tally.mean_nmae_percent or math.inf

        best = sorted(campaign.controllers, key=rank)[:MOST_FEATURED]
        self.featured = [name for name in campaign.controllers if name in best]
        self.pairs = list(itertools.starmap(self.pair, itertools.combinations(self.featured, 2)))

    def pair(self, first: str, second: str) -> Pair:
        """The comparison of any two controllers."""
        scores, lost = self._summary.nmae_percent, self._summary.lost
        difference = scores[first] - scores[second]
        return Pair(
            first,
            second,
            both_completed=int(np.sum(~np.isnan(difference))),
            nmae_difference=bootstrap_mean(difference, self._clusters),
            first_better=int(np.sum(difference < 0)),
            second_better=int(np.sum(difference > 0)),
            only_first_lost=int(np.sum(lost[first] & ~np.isnan(scores[second]))),
            only_second_lost=int(np.sum(lost[second] & ~np.isnan(scores[first]))),
        )
