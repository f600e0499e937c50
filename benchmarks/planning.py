"""The cost of PhIHP's planning on the Citation. `flight-rl reproduce phihp` times the published tasks."""

import time

import numpy as np

from benchmarks.timing import Row
from flight_rl.control.registry import load_controller
from flight_rl.flight.loop import Sample, fly
from flight_rl.flight.scenario import load_scenario


def run(quick: bool) -> list[Row]:
    """A controller step's cost, which peaks in the steps that plan."""
    steps = _step_milliseconds(5.0 if quick else 120.0)
    return [
        Row("phihp step on the Citation, mean", float(steps.mean()), "ms"),
        Row("phihp step on the Citation, 99th percentile", float(np.percentile(steps, 99)), "ms"),
    ]


def _step_milliseconds(duration: float) -> np.ndarray:
    """Both loops' wall time at each step of `nominal`."""
    pilot = load_controller("phihp")
    samples: list[Sample] = []
    fly(
        load_scenario("nominal").model_copy(update={"duration_s": duration}),
        pilot,
        observers=[samples.append],
    )
    pilot.reset()
    seconds = []
    for sample in samples:
        reference = sample.reference._replace(pitch=None)
        started = time.perf_counter()
        pilot.step(sample.reading, reference)
        seconds.append(time.perf_counter() - started)
    return 1e3 * np.array(seconds)
