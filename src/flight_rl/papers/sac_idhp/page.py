"""A reproduction's HTML report. Every finding in it is computed from the results."""

import math
from collections.abc import Iterable

import numpy as np
import yaml

from flight_rl import __version__
from flight_rl.analysis.report import Report, format_cell
from flight_rl.analysis.statistics import estimate_mean
from flight_rl.papers.output import start_page
from flight_rl.papers.sac_idhp import claims, figures, paper
from flight_rl.papers.sac_idhp.paper import HYBRID, IDHP, PID, SAC
from flight_rl.papers.sac_idhp.plan import Plan
from flight_rl.papers.sac_idhp.results import BEST_SEED, CRITIC_STUDIES, Results, mean_of_finite
from flight_rl.papers.sac_idhp.tables import or_lost


def build_page(plan: Plan, results: Results) -> Report:
    """The report."""
    page = start_page("Hybrid SAC-IDHP flight control, reproduced", plan.quick)
    page.paragraph(
        "The experiments of C. Teirlinck and E. van Kampen, Hybrid Soft Actor-Critic and Incremental Dual "
        "Heuristic Programming Reinforcement Learning for Fault-Tolerant Flight Control, AIAA 2024-2406, "
        f"by flight_rl {__version__} on its own Citation model. Each of {plan.seeds} seeds was trained from "
        f"nothing on the fast schedule. Single flights are drawn for seed {results.chosen_seed}, the best "
        "on separate validation flights. Brackets hold 95 % confidence intervals."
    )
    _add_numbers(page, results)
    _add_claims(page, results)
    _add_training(page, results)
    _add_flights(page, results)
    _add_critics(page, plan, results)
    _add_beyond(page, results)
    page.heading("Settings")
    page.paragraph(
        "The paper-hybrid preset as each seed was trained with it. docs/sac-idhp.md has its departures."
    )
    settings = plan.presets[HYBRID].model_dump(mode="json", include={"controller", "attitude", "altitude"})
    page.code(yaml.safe_dump(settings, sort_keys=False))
    return page


def _add_numbers(page: Report, results: Results) -> None:
    page.heading("The paper's numbers beside ours")
    worse = [
        f"{controller} on {experiment.name}"
        for experiment in paper.PUBLISHED
        for controller, published in experiment.published.items()
        if results.shipped_nmae(experiment.name, controller) > published
    ]
    total = sum(len(experiment.published) for experiment in paper.PUBLISHED)
    exceptions = f" They do worse in: {', '.join(worse)}." if worse else ""
    page.paragraph(
        f"The shipped weights match or beat the paper in {total - len(worse)} of {total} cases.{exceptions}"
    )
    page.table(
        (
            "Experiment",
            *(f"{c}: {what}" for c in ("SAC", "Hybrid") for what in ("paper", "shipped", "seeds")),
        ),
        (
            (
                e.title,
                *(
                    cell
                    for c in (SAC, HYBRID)
                    for cell in (f"{e.published[c]:.2f}", *_ours(results, e.name, c))
                ),
            )
            for e in paper.PUBLISHED
        ),
        "nMAE in %. The mean over seeds leaves out lost flights.",
    )


def _add_claims(page: Report, results: Results) -> None:
    page.heading("Which claims hold over seeds")
    tested = list(claims.paper_claims(results))
    page.paragraph(
        f"{sum(claim.verdict == 'holds' for claim in tested)} of the paper's {len(tested)} claims hold: "
        "they are true of every seed, and the interval of the mean margin lies above zero."
    )
    _add_claim_table(page, tested)


def _add_claim_table(page: Report, tested: Iterable[claims.Claim]) -> None:
    page.table(
        ("Claim", "Seeds in favour", "Verdict", "Our margin", "The paper's", "Ours is"),
        (
            (
                c.text,
                f"{c.seeds_in_favour} of {len(c.margins)}",
                c.verdict,
                c.mean_margin,
                c.published,
                c.size,
            )
            for c in tested
        ),
        "Margins are in points of nMAE, unless said, over the seeds on which both flights were completed.",
    )


def _add_training(page: Report, results: Results) -> None:
    page.heading("Offline training")
    page.figure(
        figures.draw_curves(results.curves), "Fig. 6. Each seed, the mean and the interquartile range."
    )
    page.table(
        ("Loop", "The paper's plateau", "Our last return", "After steps", "After updates"),
        (
            (
                *(loop, paper.PLATEAU_RETURNS[loop], estimate_mean([curve.returns[-1] for curve in curves])),
                *(f"{curves[0].steps[-1]:,}", f"{curves[0].updates[-1]:,}"),
            )
            for loop, curves in results.curves.items()
        ),
        "The paper trains each loop for 1,000,000 steps and as many updates.",
    )
    page.heading("Online training")
    response, learning = results.figures[paper.ONLINE]
    page.figure(response, "Fig. 7. The response on the online training task.")
    page.figure(
        learning, "Fig. 8. The actor's weights that moved most, the critic's, and the incremental model."
    )


def _add_flights(page: Report, results: Results) -> None:
    page.heading("Flights")
    for experiment in paper.EXPERIMENTS:
        if experiment.name in paper.FIGURES:
            page.figure(results.figures[experiment.name][0], f"{experiment.title}.")


def _add_critics(page: Report, plan: Plan, results: Results) -> None:
    page.heading("Critic initialisation")
    rows: list[tuple[object, ...]] = []
    for deviation, published in paper.CRITIC_RATES.items():
        rows.append((f"{deviation:g}", "the paper", *(f"{rate:g}" for rate in published)))
        rows += [("", study, *results.critic_rates(study, deviation)) for study in CRITIC_STUDIES]
    page.table(
        ("Deviation", "Controller", "Converged", "Smooth, of those", "Successful"),
        rows,
        f"Table 5, in % of {plan.critic_runs} online trainings. IDHP has the preset's settings, unless said.",
    )
    for study in CRITIC_STUDIES:
        verdict = "holds" if claims.success_falls_with_deviation(results, study) else "does not hold"
        page.paragraph(f"That a larger deviation succeeds less often {verdict} for: {study}.")
    runs = results.critic_runs[BEST_SEED, paper.NOMINAL_DEVIATION]
    responses = [run["response"] for run in runs if run["successful"]]
    if responses:
        page.figure(
            figures.draw_responses(plan.online_scenario, np.array(responses)),
            f"Fig. 12. The mean of the {len(responses)} successful runs at a deviation of "
            f"{paper.NOMINAL_DEVIATION}, with the quartiles of the states and the extremes of the surfaces.",
        )
    else:
        page.paragraph(
            f"No run at a deviation of {paper.NOMINAL_DEVIATION} succeeded, so there is no Fig. 12."
        )


def _add_beyond(page: Report, results: Results) -> None:
    page.heading("Beyond the paper")
    page.table(
        (
            "Experiment",
            *(f"{c}: {what}" for c in ("SAC", "Hybrid", "IDHP") for what in ("shipped", "seeds")),
            "PID",
        ),
        (
            (
                e.title,
                *(cell for c in (SAC, HYBRID, IDHP) for cell in _ours(results, e.name, c)),
                or_lost(results.shipped_nmae(e.name, PID)),
            )
            for e in paper.EXPERIMENTS
        ),
        "nMAE in %, with IDHP alone, the PID, and failures that the paper does not publish. A seed whose "
        "online training diverged counts as lost.",
    )
    page.figure(figures.draw_spread(results), "Every completed flight. Lost ones are not drawn.")
    _add_claim_table(page, claims.further_claims(results))


def _ours(results: Results, experiment: str, controller: str) -> tuple[object, str]:
    """The shipped weights' score, and the seeds'."""
    seeds = results.nmae(experiment, controller)
    mean, lost = mean_of_finite(seeds), seeds.count(math.inf)
    parts = [format_cell(mean)] * (mean is not None) + [f"{lost} of {len(seeds)} lost"] * (lost > 0)
    return or_lost(results.shipped_nmae(experiment, controller)), ", ".join(parts)
