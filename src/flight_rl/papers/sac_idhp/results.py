"""What a reproduction measured. A flight that was lost, or had no weights to fly, scores infinity."""

import math
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from flight_rl.analysis.statistics import Estimate, estimate_mean, estimate_percentage
from flight_rl.flight.score import Result
from flight_rl.learning.run_folder import Curve
from flight_rl.papers.sac_idhp import paper

BEST_SEED, AS_PUBLISHED, SHIPPED = CRITIC_STUDIES = ("best seed", "best seed, Table 2's settings", "shipped")
"""The SAC policies and IDHP settings for which Table 5 is made."""


class ControllerId(NamedTuple):
    """A controller as it is shipped (no seed), or as one seed trained it."""

    controller: str
    seed: int | None = None


class CriticRates(NamedTuple):
    """A row of Table 5, in %. `smooth` is out of the converged runs."""

    converged: Estimate
    smooth: Estimate | None
    successful: Estimate


@dataclass
class Results:
    """All measurements. `chosen_seed` is the best on the validation flights, and the one in the figures."""

    seeds: int
    chosen_seed: int
    curves: dict[str, list[Curve]]
    flights: dict[tuple[str, ControllerId], Result] = field(default_factory=dict)
    critic_runs: dict[tuple[str, float], list[dict[str, Any]]] = field(default_factory=dict)
    figures: dict[str, list[bytes]] = field(default_factory=dict)

    def completed(self, experiment: str, identity: ControllerId) -> Result | None:
        """The flight, if it came to its end."""
        result = self.flights.get((experiment, identity))
        return result if result is not None and result.outcome == "completed" else None

    def shipped_nmae(self, experiment: str, controller: str) -> float:
        """The nMAE in % of the built-in controller."""
        return self._nmae(experiment, ControllerId(controller))

    def nmae(self, experiment: str, controller: str) -> list[float]:
        """The nMAE in % for each seed. The PID has no seeds."""
        seeds = range(self.seeds if controller in paper.LEARNED else 0)
        return [self._nmae(experiment, ControllerId(controller, seed)) for seed in seeds]

    def critic_rates(self, study: str, deviation: float) -> CriticRates:
        """Table 5 for one of `CRITIC_STUDIES` and one deviation."""
        runs = self.critic_runs[study, deviation]
        converged, successful = (sum(run[key] for run in runs) for key in ("converged", "successful"))
        return CriticRates(
            estimate_percentage(converged, len(runs)),
            estimate_percentage(successful, converged) if converged else None,
            estimate_percentage(successful, len(runs)),
        )

    def _nmae(self, experiment: str, identity: ControllerId) -> float:
        result = self.completed(experiment, identity)
        return math.inf if result is None else result.nmae_percent


def mean_of_finite(values: list[float]) -> Estimate | None:
    """The mean over the seeds that have a score."""
    finite = [value for value in values if math.isfinite(value)]
    return estimate_mean(finite) if finite else None
