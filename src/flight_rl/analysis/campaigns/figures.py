"""The figures of a campaign's report."""

import math
import textwrap
from collections.abc import Callable, Mapping, Sequence
from itertools import chain
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from flight_rl.analysis.campaigns.summary import Axis, Summary, Tally
from flight_rl.analysis.report import format_cell
from flight_rl.analysis.statistics import Estimate
from flight_rl.analysis.style import COLOURS, plain_log_ticks, shortened, styled

if TYPE_CHECKING:  # Only the processes that draw load matplotlib.
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_LABELS = 30
_MOST_ANNOTATED_CELLS = 300
_MOST_VECTOR_POINTS = 5000
_LONGEST_LABEL = 56  # characters
_CHARACTER_WIDTH = 0.062  # inches

Names = TypeVar("Names", bound=tuple[str, ...])


@styled()
def draw_intervals(estimates: Mapping[Names, Estimate], quantity: str) -> "Figure":
    """A row for each controller or pair, with its interval, against zero."""
    labels = ["\nless ".join(map(_short, names)) for names in estimates]
    height = 0.7 + (0.1 + 0.15 * max(map(len, estimates))) * len(estimates)
    figure = _figure(4.5 + _width([*chain(*estimates)]), height)
    axes = figure.subplots()
    axes.axvline(0.0, color="black", linewidth=0.6)
    for row, estimate in enumerate(estimates.values()):
        axes.plot((estimate.low, estimate.high), (row, row), "|-", color=COLOURS[0])
        axes.plot(estimate.value, row, "o", color=COLOURS[0], markersize=4)
    axes.set_yticks(range(len(estimates)), labels)
    axes.set(xlabel=quantity, ylim=(len(estimates) - 0.5, -0.5))
    return figure


@styled()
def draw_sweep(argument: str, values: np.ndarray, nmae: np.ndarray, lost: np.ndarray) -> "Figure":
    """Each flight's nMAE against the value of a controller's argument, with the losses along the top."""
    figure = _figure(6.5, 3)
    axes = figure.subplots()
    dense = len(values) > _MOST_VECTOR_POINTS
    axes.plot(values, nmae, "o", markersize=3, alpha=0.6, label="completed", rasterized=dense)
    if lost.any():
        top = axes.get_xaxis_transform()
        axes.plot(
            values[lost],
            np.ones(lost.sum()),
            "x",
            transform=top,
            clip_on=False,
            label="lost",
            rasterized=dense,
        )
        figure.legend(loc="outside right upper")
    axes.set(xlabel=argument, ylabel="nMAE, %")
    if np.nansum(nmae) > 0:
        axes.set_yscale("log")
        plain_log_ticks(axes.yaxis)
    return figure


@styled()
def draw_distribution(summary: Summary, controllers: Sequence[str]) -> "Figure":
    """The share of flights completed within each nMAE."""
    figure = _figure(5.5 + _width(controllers), 3)
    axes = figure.subplots()
    counts = {name: summary.tally(name).completed for name in controllers}
    scored = {name: np.sort(summary.nmae_percent[name])[:count] for name, count in counts.items() if count}
    least, most = min(v[0] for v in scored.values()), max(v[-1] for v in scored.values())
    errors = np.geomspace(max(least, 1e-4) / 1.2, max(most, 1e-4) * 1.2, 600)
    lines = [
        axes.plot(errors, 100 * np.searchsorted(values, errors) / summary.tally(name).flown, style)[0]
        for (name, values), style in zip(
            scored.items(), ["-"] * len(COLOURS) + ["--"] * len(COLOURS), strict=False
        )
    ]
    axes.set(xscale="log", xlabel="nMAE, %", ylabel="Flights, %", ylim=(0, 102))
    plain_log_ticks(axes.xaxis)
    figure.legend(lines, list(map(_short, scored)), loc="outside right upper")
    return figure


@styled()
def draw_scenario_map(summary: Summary, controllers: Sequence[str], scenarios: Sequence[str]) -> "Figure":
    """Losses and nMAE by controller and scenario."""
    width = 1.8 + max(_width(scenarios), _width(controllers)) + 0.6 * len(controllers)
    size = width, 1.2 + _width(controllers) / 2 + 0.22 * min(len(scenarios), _MOST_LABELS)
    figure = _figure(*size)
    axes = figure.subplots()
    _draw_cells(axes, controllers, scenarios, lambda x, y: summary.tally(x, ("scenario", y)))
    axes.invert_yaxis()
    figure.colorbar(axes.images[0], label="Lost, %")
    return figure


@styled()
def draw_map(summary: Summary, controllers: Sequence[str], x: Axis, y: Axis) -> "Figure":
    """Losses and nMAE over two variables, with a panel for each controller."""
    columns = min(len(controllers), 2)
    rows = math.ceil(len(controllers) / columns)
    height = 1.2 + _width(x.labels) / 2 + 0.22 * min(len(y.labels), _MOST_LABELS)
    figure = _figure(
        1.2 + _width(y.labels) + max(3.3, 0.42 * len(x.labels[:_MOST_LABELS])) * columns, height * rows
    )
    for index, name in enumerate(controllers):
        axes = figure.add_subplot(rows, columns, index + 1)

        def tally(across: str, up: str, name: str = name) -> Tally:
            return summary.tally(name, (x.name, across), (y.name, up))

        _draw_cells(axes, x.labels, y.labels, tally)
        axes.set(
            title=textwrap.fill(_short(name), 44), xlabel=x.name, ylabel="" if index % columns else y.name
        )
        axes.tick_params(labelleft=index % columns == 0)
    figure.colorbar(axes.images[0], ax=figure.axes, label="Lost, %")
    return figure


def _figure(width: float, height: float) -> "Figure":
    from matplotlib.figure import Figure

    return Figure(figsize=(width, height), layout="constrained")


def _short(label: str) -> str:
    return shortened(label, _LONGEST_LABEL)


def _width(labels: Sequence[str]) -> float:
    return _CHARACTER_WIDTH * max(len(_short(label)) for label in labels)


def _draw_cells(
    axes: "Axes", xs: Sequence[str], ys: Sequence[str], tally: Callable[[str, str], Tally]
) -> None:
    lost = np.full((len(ys), len(xs)), np.nan)
    for row, column in np.ndindex(len(ys), len(xs)):
        cell = tally(xs[column], ys[row])
        if cell.flown:
            lost[row, column] = 100 * cell.lost / cell.flown
            if lost.size <= _MOST_ANNOTATED_CELLS:
                text = format_cell(cell.mean_nmae_percent) if cell.completed else "lost"
                colour = "white" if lost[row, column] > 55 else "black"
                axes.text(column, row, text, ha="center", va="center", size=7, color=colour, in_layout=False)
    axes.set_facecolor("#dddddd")  # which shows through the empty cells
    axes.imshow(lost, cmap="Reds", vmin=0, vmax=100, origin="lower", aspect="auto", interpolation="nearest")
    x_step, y_step = (math.ceil(len(labels) / _MOST_LABELS) for labels in (xs, ys))
    axes.set_xticks(
        range(0, len(xs), x_step),
        [*map(_short, xs[::x_step])],
        rotation=30,
        ha="right",
        rotation_mode="anchor",
    )
    axes.set_yticks(range(0, len(ys), y_step), [*map(_short, ys[::y_step])])
    axes.grid(False)
