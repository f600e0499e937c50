"""The stages of a reproduction, in order."""

import base64
import itertools
from functools import partial
from pathlib import Path

from flight_rl.analysis.campaigns.flights import flown_flights, fly_campaign, write_table
from flight_rl.analysis.campaigns.plan import Campaign, CampaignSettings
from flight_rl.analysis.campaigns.portable import PortableController
from flight_rl.errors import FlightRlError
from flight_rl.flight.score import Result
from flight_rl.jobs.runner import JobRunner
from flight_rl.learning.run_folder import read_record
from flight_rl.papers.output import REPORT
from flight_rl.papers.sac_idhp import experiments, paper
from flight_rl.papers.sac_idhp.page import build_page
from flight_rl.papers.sac_idhp.plan import Plan, make_plan, upgrade_identity
from flight_rl.papers.sac_idhp.results import AS_PUBLISHED, BEST_SEED, SHIPPED, ControllerId, Results
from flight_rl.papers.sac_idhp.tables import write_tables

Sources = dict[ControllerId, str]


def reproduce(
    folder: Path, *, quick: bool = False, seeds: int | None = None, workers: int | None = None
) -> Path:
    """Train and fly what `folder` does not yet hold, write the CSV files, and return the report's path."""
    plan = make_plan(quick, seeds)
    with JobRunner(folder, plan.identity(), workers=workers, upgrade=upgrade_identity) as runner:
        results, sources = _train(plan, runner, folder.resolve())
        _fly_scenarios(plan, runner, sources, results, folder / "flights.csv")
        _fly_other_tasks(plan, runner, sources, results)
        _initialise_critics(plan, runner, sources, results)
        _draw_flights(plan, runner, sources, results)
        write_tables(folder, results)
        build_page(plan, results).write(folder / REPORT)
    return folder / REPORT


def _train(plan: Plan, runner: JobRunner, folder: Path) -> tuple[Results, Sources]:
    seeds = range(plan.seeds)
    outcomes = runner.map("training", partial(experiments.train_seed, plan, folder), seeds)
    sources = {ControllerId(name): name for name in (*paper.LEARNED, paper.PID)}
    for seed, outcome in enumerate(outcomes):
        for name in outcome["converged"]:
            sources[ControllerId(name, seed)] = str(experiments.trained_folder(folder, seed, name))
    hybrids = [seed for seed in seeds if ControllerId(paper.HYBRID, seed) in sources]
    if not hybrids:
        raise FlightRlError(f"the online phase diverged for all {plan.seeds} seeds; try more with --seeds")
    records = [read_record(Path(sources[ControllerId(paper.SAC, seed)])) for seed in seeds]
    curves = {loop: [record.curves[loop][0] for record in records] for loop in paper.PLATEAU_RETURNS}
    return Results(plan.seeds, min(hybrids, key=lambda seed: outcomes[seed]["verdict"]), curves), sources


def _fly_scenarios(plan: Plan, runner: JobRunner, sources: Sources, results: Results, table: Path) -> None:
    identities = {e.controller if e.seed is None else f"seed-{e.seed}/{e.controller}": e for e in sources}
    settings = CampaignSettings(controllers=tuple(identities), scenarios=tuple(plan.scenarios))
    controllers = {
        label: PortableController.pack(sources[identity]) for label, identity in identities.items()
    }
    campaign = Campaign(settings, controllers, plan.scenarios, "reproduce")
    fly_campaign(campaign, runner, "flights")
    write_table(table, campaign, flown_flights(campaign, runner, "flights"))
    for flight in flown_flights(campaign, runner, "flights"):
        if flight.result is None:
            raise FlightRlError(f"{table}, row {flight.plan.row}: {flight.error}")
        results.flights[flight.plan.scenario, identities[flight.plan.controller]] = flight.result


def _fly_other_tasks(plan: Plan, runner: JobRunner, sources: Sources, results: Results) -> None:
    jobs = [(identity.controller, source) for identity, source in sources.items()]
    online = runner.map("online task", partial(experiments.fly_online_task, plan.online_scenario), jobs)
    noisy = runner.map(
        "noise", partial(experiments.fly_measured, plan.scenarios[paper.NOISE]), sources.values()
    )
    for name, values in ((paper.ONLINE, online), (paper.NOISE_MEASURED, noisy)):
        for identity, value in zip(sources, values, strict=True):
            results.flights[name, identity] = Result(**value)


def _initialise_critics(plan: Plan, runner: JobRunner, sources: Sources, results: Results) -> None:
    best = sources[ControllerId(paper.HYBRID, results.chosen_seed)]
    studies = {BEST_SEED: (best, {}), AS_PUBLISHED: (best, paper.TABLE_2), SHIPPED: (paper.HYBRID, {})}
    cases = list(itertools.product(studies, paper.CRITIC_RATES, range(plan.critic_runs)))
    jobs = [
        (studies[study][0], studies[study][1] | {"critic_deviation": deviation}, seed)
        for study, deviation, seed in cases
    ]
    runs = runner.map("critics", partial(experiments.initialise_critic, plan.online_scenario), jobs)
    for (study, deviation, _), run in zip(cases, runs, strict=True):
        results.critic_runs.setdefault((study, deviation), []).append(run)


def _draw_flights(plan: Plan, runner: JobRunner, sources: Sources, results: Results) -> None:
    hybrid, sac = (sources[ControllerId(name, results.chosen_seed)] for name in (paper.HYBRID, paper.SAC))
    names = (paper.ONLINE, *paper.FIGURES)
    drawn = runner.map("figures", partial(experiments.draw_experiment, plan, hybrid, sac), names)
    for name, images in zip(names, drawn, strict=True):
        results.figures[name] = [base64.b64decode(image) for image in images]
