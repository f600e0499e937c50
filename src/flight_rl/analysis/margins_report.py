"""The margins as a table and a figure."""

import math

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from flight_rl.analysis.margins import DELAYS, GAINS_DOWN, GAINS_UP, Margin, Margins, Trial
from flight_rl.analysis.style import COLOURS, plain_log_ticks, styled

_RESIDUALS = (1e-4, 1e2)  # deg/s, to which the figure clips; a lost flight is drawn at the top
_COLUMN = 30  # characters


def describe(margins: Margins) -> str:
    """A line for each surface."""
    rows = [("", "most gain", "least gain", "added delay")]
    for name, surface in margins.surfaces.items():
        if surface.gain_up and surface.gain_down and surface.delay_s:
            rows.append((name, _gain(surface.gain_up), _gain(surface.gain_down), _delay(surface.delay_s)))
        else:
            rows.append((name, "not stable as it is", "", ""))
    table = (f"{name:<10}{up:<{_COLUMN}}{down:<{_COLUMN}}{delay}".rstrip() for name, up, down, delay in rows)
    return "\n".join((_title(margins), *table))


@styled()
def draw(margins: Margins) -> Figure:
    """Every trial's residual motion against its gain or delay, with the stable range shaded."""
    figure = Figure(figsize=(7.5, 6.0), layout="constrained")
    figure.suptitle(_title(margins))
    grid = figure.subplots(len(margins.surfaces), 2, sharex="col", sharey=True)
    for (name, surface), (by_gain, by_delay) in zip(margins.surfaces.items(), grid, strict=True):
        _plot(by_gain, [(trial.gain, trial) for trial in surface.trials if trial.delay_s == 0])
        _plot(by_delay, [(1e3 * trial.delay_s, trial) for trial in surface.trials if trial.gain == 1])
        by_gain.set_ylabel(f"{name.capitalize()}: rate left, deg/s")
        if surface.gain_up and surface.gain_down and surface.delay_s:
            by_gain.axvspan(
                surface.gain_down.value, surface.gain_up.value, color=COLOURS[2], alpha=0.12, lw=0
            )
            by_delay.axvspan(0, 1e3 * surface.delay_s.value, color=COLOURS[2], alpha=0.12, lw=0)
            by_gain.set_title(f"{_gain(surface.gain_down)} to {_gain(surface.gain_up)}")
            by_delay.set_title(_delay(surface.delay_s))
        else:
            by_gain.set_title("not stable as it is")
    by_gain.set(xlabel="Gain", xscale="log", xlim=(0.85 * GAINS_DOWN[-1], 1.15 * GAINS_UP[-1]))
    by_gain.set(yscale="log", ylim=(_RESIDUALS[0] / 2, 2 * _RESIDUALS[1]))
    longest = max(trial.delay_s for surface in margins.surfaces.values() for trial in surface.trials)
    by_delay.set(xlabel="Added delay, ms", xlim=(-10, 1050 * (longest or DELAYS[0])))
    plain_log_ticks(by_gain.xaxis)
    plain_log_ticks(by_gain.yaxis)
    figure.legend(*by_gain.get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure


def _plot(axes: Axes, trials: list[tuple[float, Trial]]) -> None:
    for label, marker, colour in (("stable", "o", 0), ("unstable", "x", 1), ("control lost", "^", 7)):
        chosen = [(x, trial) for x, trial in trials if _verdict(trial) == label]
        residuals = [math.inf if trial.residual_dps is None else trial.residual_dps for _, trial in chosen]
        clipped = [min(max(residual, _RESIDUALS[0]), _RESIDUALS[1]) for residual in residuals]
        axes.plot([x for x, _ in chosen], clipped, marker, color=COLOURS[colour], markersize=4, label=label)


def _verdict(trial: Trial) -> str:
    return "stable" if trial.stable else "control lost" if trial.residual_dps is None else "unstable"


def _title(margins: Margins) -> str:
    return f"Margins of {margins.controller} on {margins.scenario}, {margins.aircraft}"


def _gain(margin: Margin) -> str:
    bound = "" if margin.found else "> " if margin.value > 1 else "< "
    return f"{bound}{margin.value:.3g} ({20 * math.log10(margin.value):+.1f} dB{_at(margin)})"


def _delay(margin: Margin) -> str:
    delay = f"{'' if margin.found else '> '}{1e3 * margin.value:.0f} ms"
    if margin.frequency_hz is None:
        return delay
    return f"{delay} ({360 * margin.frequency_hz * margin.value:.0f} deg{_at(margin)})"


def _at(margin: Margin) -> str:
    return "" if margin.frequency_hz is None else f" at {margin.frequency_hz:.3g} Hz"
