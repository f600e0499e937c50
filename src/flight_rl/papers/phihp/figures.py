"""A reproduction's figures. A dot is one seed."""

from collections.abc import Sequence
from statistics import fmean, median

from matplotlib.figure import Figure

from flight_rl.analysis.style import COLOURS, plain_log_ticks, styled
from flight_rl.papers.phihp.paper import ABLATED_TASKS, NOMINAL, VARIANTS
from flight_rl.papers.phihp.results import CitationResult, TaskResult

_LOST = 100.0  # % of nMAE at which a lost flight is drawn


@styled()
def draw_ablations(results: Sequence[TaskResult]) -> Figure:
    """Return, real steps and planning time of every variant, with a row of panels for each task."""
    tasks = [task for task in ABLATED_TASKS if any(result["task"] == task for result in results)]
    figure = Figure(figsize=(9, 0.4 + 1.9 * len(tasks)), layout="constrained")
    grid = figure.subplots(len(tasks), 3, sharey=True, squeeze=False)
    for task, (returns, steps, times) in zip(tasks, grid, strict=True):
        for result in (result for result in results if result["task"] == task):
            row = list(VARIANTS).index(result["variant"])
            dot = {"marker": "o", "markersize": 4, "alpha": 0.7, "color": COLOURS[row]}
            returns.plot(fmean(result["returns"]), row, **dot)
            times.plot(result["action_milliseconds"], row, **dot)
            if result["real_steps"]:
                steps.plot(result["real_steps"], row, **dot)
        returns.set_title(task, loc="left")
        for axes, limits in ((steps, (300, 5e5)), (times, (0.003, 10))):
            axes.set_xscale("log")
            axes.set_xlim(min(limits[0], axes.get_xlim()[0]), max(limits[1], axes.get_xlim()[1]))
            plain_log_ticks(axes.xaxis)
    grid[0, 0].set_yticks(range(len(VARIANTS)), list(VARIANTS))
    grid[0, 0].invert_yaxis()
    for axes, label in zip(grid[-1], ("return", "real steps", "ms an action"), strict=True):
        axes.set_xlabel(label)
    return figure


@styled()
def draw_samples(results: Sequence[CitationResult]) -> Figure:
    """Error on `nominal` against real steps, with a line through each method's medians."""
    figure = Figure(figsize=(6.5, 3.3), layout="constrained")
    axes = figure.subplots()
    for method, colour in zip(dict.fromkeys(result["method"] for result in results), COLOURS, strict=False):
        errors: dict[int, list[float]] = {}
        for result in (result for result in results if result["method"] == method):
            error = result["nmae_percent"][NOMINAL]
            errors.setdefault(result["real_steps"], []).append(error or _LOST)
            axes.plot(result["real_steps"], error or _LOST, "o" if error else "x", color=colour, markersize=4)
        sizes = sorted(errors)
        axes.plot(sizes, [median(errors[size]) for size in sizes], color=colour, label=method)
    axes.set(xscale="log", yscale="log", xlabel="real steps of 0.01 s", ylabel="nMAE on nominal (%)")
    plain_log_ticks(axes.xaxis)
    plain_log_ticks(axes.yaxis)
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.legend()
    return figure
