"""A reproduction's HTML report, with the published figures beside ours."""

from collections.abc import Sequence
from statistics import fmean, pstdev

from flight_rl.analysis.report import Report, format_cell
from flight_rl.papers.output import start_page
from flight_rl.papers.phihp.figures import draw_ablations, draw_samples
from flight_rl.papers.phihp.paper import ORACLE, PHIHP, PUBLISHED, WRONG_PRIOR
from flight_rl.papers.phihp.plan import Plan
from flight_rl.papers.phihp.results import Results, TaskResult


def build_page(plan: Plan, results: Results) -> Report:
    """Every table and figure."""
    page = start_page("PhIHP: learning from under a minute of data", plan.quick)
    tasks, citation = results
    groups: dict[tuple[str, str], list[TaskResult]] = {}
    for result in tasks:
        groups.setdefault((result["task"], result["variant"]), []).append(result)

    page.heading("The published tasks")
    page.table(
        ("Task", "Published", "Its real steps", PHIHP, "Real steps", "Reached", WRONG_PRIOR, ORACLE),
        [_task_row(task, groups) for task, variant in groups if variant == PHIHP],
        "Mean return and its deviation over all episodes of all seeds. A published return is reached if "
        "the mean is no more than the published deviation below it.",
    )
    page.heading("Ablations and baselines")
    page.figure(draw_ablations(tasks), "A dot is one seed. CEM on the true model takes no real steps.")
    page.table(
        ("Task", "Variant", "Return", "Worst seed", "Real steps", "Learning (s)", "ms an action"),
        [(*key, *_variant_cells(runs)) for key, runs in groups.items()],
        "Times are the processor's.",
    )

    page.heading("The Citation")
    page.figure(draw_samples(citation), "A dot is one seed, a cross a loss of control, a line the median.")
    flights: dict[tuple[str, int, str], list[float | None]] = {}
    for run in citation:
        for flight, error in run["nmae_percent"].items():
            flights.setdefault((run["method"], run["real_steps"], flight), []).append(error)
    page.table(
        ("Method", "Real steps", "Flight", "nMAE of each seed (%)"),
        [
            (*key, ", ".join("lost" if error is None else format_cell(error) for error in errors))
            for key, errors in sorted(flights.items(), key=lambda item: item[0][:2])
        ],
    )
    for method in dict.fromkeys(run["method"] for run in citation if run["lost_in_training"] is not None):
        lost = sum(run["lost_in_training"] or 0 for run in citation if run["method"] == method)
        page.paragraph(f"{method}: {lost} collecting flights lost control.")
    return page


def reached(task: str, results: Sequence[TaskResult]) -> bool:
    """Whether the mean return is within the published deviation or better, within the published steps."""
    published = PUBLISHED[task]
    within_budget = all(result["real_steps"] <= published.real_steps for result in results)
    return within_budget and fmean(_returns(results)) >= published.mean - published.deviation


def _task_row(task: str, groups: dict[tuple[str, str], list[TaskResult]]) -> tuple[object, ...]:
    ours, published = groups[task, PHIHP], PUBLISHED.get(task)
    return (
        task,
        published and f"{published.mean} ± {published.deviation}",
        published and published.real_steps,
        _spread(ours),
        ours[0]["real_steps"],
        published and ("yes" if reached(task, ours) else "no"),
        _spread(groups[task, WRONG_PRIOR]),
        _spread(groups[task, ORACLE]),
    )


def _variant_cells(results: Sequence[TaskResult]) -> tuple[object, ...]:
    return (
        _spread(results),
        min(fmean(result["returns"]) for result in results),
        results[0]["real_steps"],
        fmean(result["learning_seconds"] for result in results),
        fmean(result["action_milliseconds"] for result in results),
    )


def _returns(results: Sequence[TaskResult]) -> list[float]:
    return [value for result in results for value in result["returns"]]


def _spread(results: Sequence[TaskResult]) -> str:
    return f"{fmean(_returns(results)):.0f} ± {pstdev(_returns(results)):.0f}"
