"""The paper's figures that are not those of a flight: 6, 8 and 12, and ours of the spread over seeds."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from flight_rl.analysis.style import COLOURS, plain_log_ticks, styled
from flight_rl.control.interface import DT, SURFACES, Vector
from flight_rl.flight.scenario import Scenario
from flight_rl.learning.run_folder import Curve
from flight_rl.papers.sac_idhp import paper
from flight_rl.papers.sac_idhp.results import Results

RESPONSE_INTERVAL = 20
"""Steps between two points of a drawn history."""


@styled()
def draw_curves(curves: Mapping[str, Sequence[Curve]]) -> Figure:
    """Fig. 6: each loop's evaluation return, as the mean and the interquartile range over seeds."""
    figure = Figure(figsize=(8, 2.8), layout="constrained")
    for axes, (loop, seeds) in zip(figure.subplots(1, len(curves)), curves.items(), strict=True):
        steps, returns = np.array(seeds[0].steps) / 1000, np.array([curve.returns for curve in seeds])
        axes.fill_between(steps, *np.percentile(returns, (25, 75), axis=0), alpha=0.25, linewidth=0)
        axes.plot(steps, returns.T, color=COLOURS[0], linewidth=0.3)
        axes.plot(steps, returns.mean(axis=0), color=COLOURS[0], linewidth=1.5, marker=".", label="mean")
        axes.axhline(paper.PLATEAU_RETURNS[loop], color="black", dashes=(4, 2), label="the paper's plateau")
        axes.set(
            title=f"{loop.capitalize()} loop", xlabel="Thousand steps of 0.01 s", ylabel="Evaluation return"
        )
        axes.legend(loc="lower right")
    return figure


@styled()
def draw_learning(time: Vector, panels: Mapping[str, Vector]) -> Figure:
    """Fig. 8: a line for each parameter, from histories with a row a time."""
    figure = Figure(figsize=(10, 4.6), layout="constrained")
    for index, (title, history) in enumerate(panels.items(), start=1):
        axes = figure.add_subplot(2, 3, index)
        lines = [np.column_stack((time, values)) for values in history.T]
        axes.add_collection(LineCollection(lines, colors=COLOURS[:6], linewidths=0.6))
        axes.autoscale()
        settled = history[len(history) // 10 :]  # the model's first estimates are off by orders of magnitude
        if np.isfinite(settled).all() and (span := np.ptp(settled)) > 0:
            axes.set_ylim(settled.min() - 0.2 * span, settled.max() + 0.2 * span)
        axes.set(title=title, xlabel="Time, s")
    return figure


@styled()
def draw_responses(scenario: Scenario, responses: Vector) -> Figure:
    """Fig. 12, from degrees by run, time and signal: the states' quartiles and the surfaces' extremes."""
    figure = Figure(figsize=(10, 4.2), layout="constrained")
    time = np.arange(responses.shape[1], dtype=np.float64) * RESPONSE_INTERVAL * DT
    signals = ("pitch", "roll", "sideslip", *SURFACES)
    for index, (axes, name) in enumerate(zip(figure.subplots(2, 3, sharex=True).flat, signals, strict=True)):
        is_surface = name in SURFACES
        band = np.percentile(responses[..., index], (0, 100) if is_surface else (25, 75), axis=0)
        axes.fill_between(time, *band, alpha=0.3, linewidth=0)
        axes.plot(time, responses[..., index].mean(axis=0), color=COLOURS[0])
        if not is_surface:
            reference = np.degrees(scenario.reference.angle_at(name, time))
            axes.plot(time, reference, color="black", linewidth=0.7, dashes=(4, 2))
        axes.set(title=f"{name.capitalize()}, deg", xlabel="Time, s" if is_surface else "")
    return figure


@styled()
def draw_spread(results: Results) -> Figure:
    """The nMAE of every completed flight: a dot for each seed, beside the shipped weights and the paper."""
    figure = Figure(figsize=(9, 7), layout="constrained")
    axes = figure.subplots()
    controllers = (paper.HYBRID, paper.SAC, paper.IDHP, paper.PID)
    for index, controller in enumerate(controllers):
        for row, experiment in enumerate(paper.EXPERIMENTS):
            height, colour = row + 0.19 * (index - 1.5), COLOURS[index]
            seeds = [value for value in results.nmae(experiment.name, controller) if math.isfinite(value)]
            axes.plot(seeds, [height] * len(seeds), "o", color=colour, markersize=2.5)
            if math.isfinite(shipped := results.shipped_nmae(experiment.name, controller)):
                axes.plot(shipped, height, "D", color=colour, fillstyle="none", markersize=5)
            if controller in experiment.published:
                axes.plot(experiment.published[controller], height, "|", color="black", markersize=7, mew=1.4)
    axes.set(xscale="log", xlabel="nMAE, %", ylim=(len(paper.EXPERIMENTS) - 0.5, -0.5))
    plain_log_ticks(axes.xaxis)
    axes.set_yticks(range(len(paper.EXPERIMENTS)), [experiment.title for experiment in paper.EXPERIMENTS])
    axes.set_yticks(np.arange(len(paper.EXPERIMENTS)) + 0.5, minor=True)
    axes.tick_params(axis="y", which="both", length=0)
    axes.grid(False, axis="y")
    axes.grid(True, axis="y", which="minor", color="#bbbbbb")
    handles = [Line2D([], [], color=COLOURS[index], linewidth=3) for index in range(len(controllers))]
    handles += [Line2D([], [], color="black", linestyle="", marker=m, fillstyle="none") for m in ".D|"]
    figure.legend(
        handles, [*controllers, "a seed", "shipped", "the paper"], loc="outside upper center", ncols=7
    )
    return figure
