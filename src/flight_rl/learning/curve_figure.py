"""The figure of a training's learning curves."""

from matplotlib.figure import Figure

from flight_rl.analysis.style import styled
from flight_rl.learning.run_folder import TrainingRecord


@styled()
def curve_figure(record: TrainingRecord) -> Figure:
    """Each loop's evaluation return against updates, with the checkpoint that was chosen."""
    figure = Figure(figsize=(7.0, 2.8), layout="constrained")
    for column, (stage, curves) in enumerate(record.curves.items(), start=1):
        axes = figure.add_subplot(1, len(record.curves), column)
        for candidate, curve in enumerate(curves):
            axes.plot(curve.updates, curve.returns, marker=".", label=f"candidate {candidate}")
        choice = record.choices[stage]
        chosen = curves[choice.candidate]
        if choice.updates:
            chosen_return = chosen.returns[chosen.updates.index(choice.updates)]
            axes.plot(choice.updates, chosen_return, "ko", fillstyle="none", markersize=8, label="chosen")
        else:
            axes.axvline(0, color="black", label="chosen: the actor it started from")
        axes.set(title=f"{stage.capitalize()} loop", xlabel="Updates", ylabel="Evaluation return")
        axes.legend(loc="lower right")
    return figure
