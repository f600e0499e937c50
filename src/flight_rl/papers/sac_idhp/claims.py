"""The paper's claims, each put to the test on every seed."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass

from flight_rl.analysis.statistics import Estimate
from flight_rl.papers.sac_idhp import paper
from flight_rl.papers.sac_idhp.paper import HYBRID, IDHP, PID, SAC
from flight_rl.papers.sac_idhp.results import ControllerId, Results, mean_of_finite


@dataclass(frozen=True)
class Claim:
    """A statement that one quantity is below another, with the margin by which it was so for each seed.

    A lost flight makes the margin infinite, in favour of the side that completed. Two make it NaN, which
    counts against the claim.
    """

    text: str
    published: float | None
    margins: list[float]

    @property
    def seeds_in_favour(self) -> int:
        """On how many seeds it was so."""
        return sum(margin > 0 for margin in self.margins)

    @property
    def mean_margin(self) -> Estimate | None:
        """Over the seeds on which both sides completed."""
        return mean_of_finite(self.margins)

    @property
    def size(self) -> str | None:
        """How our margin compares with the paper's."""
        margin = self.mean_margin
        if margin is None or self.published is None:
            return None
        return (
            "smaller"
            if margin.high < self.published
            else "larger"
            if margin.low > self.published
            else "compatible"
        )

    @property
    def verdict(self) -> str:
        """It holds if it does on every seed, and the margin's 95 % interval lies above zero."""
        if self.seeds_in_favour == 0:
            return "does not hold"
        if self.seeds_in_favour < len(self.margins):
            return "depends on the seed"
        margin = self.mean_margin
        return "holds" if margin is None or margin.low > 0 else "on every seed, but not significant"


def paper_claims(results: Results) -> Iterator[Claim]:
    """What the paper concludes from one policy and one critic. Margins are in points of nMAE, unless said."""
    for experiment in paper.PUBLISHED:
        published = experiment.published[SAC] - experiment.published[HYBRID]
        margins = _margins(results.nmae(experiment.name, HYBRID), results.nmae(experiment.name, SAC))
        yield Claim(f"The hybrid beats SAC: {experiment.title}", published, margins)

    published_by_name = {experiment.name: experiment.published for experiment in paper.PUBLISHED}
    published_range = {
        c: _range([published_by_name[name][c] for name in paper.CONDITIONS]) for c in (SAC, HYBRID)
    }
    ranges = {
        c: [
            _range(list(seed))
            for seed in zip(*(results.nmae(name, c) for name in paper.CONDITIONS), strict=True)
        ]
        for c in (SAC, HYBRID)
    }
    yield Claim(
        "The hybrid's error varies less than SAC's over the flight conditions",
        published_range[SAC] - published_range[HYBRID],
        _margins(ranges[HYBRID], ranges[SAC]),
    )
    for controller in (SAC, HYBRID):
        yield Claim(
            f"Sensor noise adds no error to {controller}, on measured values",
            published_by_name["nominal"][controller] - published_by_name[paper.NOISE_MEASURED][controller],
            _margins(results.nmae(paper.NOISE_MEASURED, controller), results.nmae("nominal", controller)),
        )
    yield Claim(
        "The hybrid oscillates more than SAC (nominal elevator activity, in 0.001 deg a step)",
        None,
        _margins(_elevator_activity(results, SAC), _elevator_activity(results, HYBRID)),
    )


def further_claims(results: Results) -> Iterator[Claim]:
    """The comparisons that the paper leaves open, on its three main flights."""
    for experiment in paper.PUBLISHED:
        if experiment.name in paper.FIGURES:
            hybrid = results.nmae(experiment.name, HYBRID)
            rivals = {
                "IDHP alone": results.nmae(experiment.name, IDHP),
                "the PID": [results.shipped_nmae(experiment.name, PID)] * results.seeds,
            }
            for rival, scores in rivals.items():
                yield Claim(f"The hybrid beats {rival}: {experiment.title}", None, _margins(hybrid, scores))


def success_falls_with_deviation(results: Results, study: str) -> bool:
    """Table 5's claim: a larger initial critic never succeeds more often, and the largest less often."""
    rates = [results.critic_rates(study, deviation).successful.value for deviation in paper.CRITIC_RATES]
    return rates[-1] < rates[0] and all(after <= before for before, after in itertools.pairwise(rates))


def _margins(smaller: list[float], larger: list[float]) -> list[float]:
    return [large - small for small, large in zip(smaller, larger, strict=True)]


def _range(values: list[float]) -> float:
    return math.inf if math.inf in values else max(values) - min(values)


def _elevator_activity(results: Results, controller: str) -> list[float]:
    flights = (results.completed("nominal", ControllerId(controller, seed)) for seed in range(results.seeds))
    return [
        math.nan if flight is None else 1000 * flight.activity_deg_per_step["elevator"] for flight in flights
    ]
