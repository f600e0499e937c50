from math import inf, nan

import pytest

from flight_rl.flight.score import Result
from flight_rl.papers.sac_idhp import claims, paper
from flight_rl.papers.sac_idhp.results import ControllerId, Results


@pytest.mark.parametrize(
    ("margins", "verdict"),
    [
        ([1.0, 1.1, 0.9], "holds"),
        ([1.0, 1.1, 0.9, inf], "holds"),
        ([0.01, 0.02, 5.0], "on every seed, but not significant"),
        ([1.0], "on every seed, but not significant"),
        ([1.0, 1.1, 0.9, -inf], "depends on the seed"),
        ([1.0, 1.1, 0.9, nan], "depends on the seed"),
        ([-1.0, 0.0], "does not hold"),
    ],
)
def test_verdicts(margins, verdict):
    assert claims.Claim("", None, margins).verdict == verdict


@pytest.mark.parametrize(("published", "size"), [(5.0, "smaller"), (1.1, "compatible"), (0.1, "larger")])
def test_the_size_of_a_margin_is_judged_apart_from_its_sign(published, size):
    assert claims.Claim("", published, [1.0, 1.1, 0.9]).size == size


def test_a_lost_flight_counts_against_its_controller_however_small_its_error():
    results = Results(seeds=2, chosen_seed=0, curves={})
    for controller, seed, outcome, nmae in [
        (paper.SAC, 0, "completed", 3.0),
        (paper.SAC, 1, "completed", 3.0),
        (paper.HYBRID, 0, "completed", 2.0),
        (paper.HYBRID, 1, "lost_control", 0.1),
    ]:
        result = Result("", "", 0, "none", 1, outcome, "", nmae, {}, {}, 0, "")
        results.flights["elevator_70", ControllerId(controller, seed)] = result
    [claim] = [claim for claim in claims.paper_claims(results) if "Fig. 10" in claim.text]
    assert (claim.margins, claim.verdict) == ([1.0, -inf], "depends on the seed")
    assert claim.published == pytest.approx(5.46)


@pytest.mark.parametrize(("successes", "falls"), [((4, 3, 1), True), ((4, 4, 4), False), ((4, 1, 2), False)])
def test_table_5(successes, falls):
    results, study = Results(seeds=1, chosen_seed=0, curves={}), "shipped"
    for deviation, count in zip(paper.CRITIC_RATES, successes, strict=True):
        results.critic_runs[study, deviation] = [
            {"converged": n < 4, "successful": n < count} for n in range(5)
        ]
    assert claims.success_falls_with_deviation(results, study) == falls
    assert [rate.value for rate in results.critic_rates(study, 0.1)] == [
        80,
        25 * successes[2],
        20 * successes[2],
    ]
