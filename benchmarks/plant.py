"""The plant beside JSBSim: one aircraft through Python, and batches of 1 to 100,000 on one core."""

import tempfile
from collections.abc import Callable

import numpy as np
import psutil

from benchmarks.timing import Row, best_seconds
from citation_sim import TURBULENCE, Citation, CitationBatch, Servos, Wind, linearise, trim
from flight_rl import load_scenario
from flight_rl.flight.hardware import SensorBank
from flight_rl.plants.aircraft import load_plant
from flight_rl.plants.interface import Conditions

PEER = "JSBSim global5000"
FLIGHT_STEPS = 2000
COMMAND = (-0.03, 0.001, 0.001)
ROUGH = {"servos": Servos(0.05, (0.7, 0.7, 0.7), 0.03), "wind": Wind(turbulence=TURBULENCE["light"])}

_JSBSIM_INPUTS = ("fcs/elevator-cmd-norm", "fcs/aileron-cmd-norm", "fcs/rudder-cmd-norm")
_JSBSIM_OUTPUTS = (
    *(f"velocities/{rate}-rad_sec" for rate in "pqr"),
    "velocities/vt-fps",
    *(f"aero/{angle}-rad" for angle in ("alpha", "beta")),
    *(f"attitude/{angle}-rad" for angle in ("phi", "theta", "psi")),
    *(f"position/{name}" for name in ("h-sl-meters", "lat-gc-rad", "long-gc-rad")),
)


def run(quick: bool) -> list[Row]:
    repeats = 3 if quick else 10
    peer = jsbsim_rate(repeats)

    def against_peer(what: str, rate: float) -> Row:
        return Row(what, rate, "steps/s", PEER, peer)

    rows = [
        against_peer("One aircraft, array command", single_rate(Citation(), np.array(COMMAND), repeats)),
        against_peer("One aircraft, list command", single_rate(Citation(), list(COMMAND), repeats)),
        against_peer("One aircraft, servos and turbulence", single_rate(Citation(**ROUGH), COMMAND, repeats)),
    ]
    for count in (1, 100, 10_000) if quick else (1, 10, 100, 1000, 10_000, 100_000):
        rows.append(against_peer(f"Batch of {count:,}", batch_rate(CitationBatch(count), repeats)))
    rough = CitationBatch(1000, **ROUGH)
    rows.append(against_peer("Batch of 1,000, servos and turbulence", batch_rate(rough, repeats)))
    rows += [Row(f"Memory, batch of {n:,}", bytes_each(n), "bytes an aircraft") for n in (100_000, 1_000_000)]
    rows.append(Row("Trim, linearise and modes", 1e3 * best_seconds(lambda: linearise(trim()).modes()), "ms"))
    rows.append(Row("Surveying c172p", best_seconds(lambda: load_plant("c172p"), repeats=1), "s"))
    rows.append(against_peer("global5000 as a plant", plant_rate("global5000", repeats)))
    rows += [Row(f"Flight-test sensors of {n:,}", sensor_rate(n, repeats), "steps/s") for n in (1, 1000)]
    return rows


def plant_rate(aircraft: str, repeats: int) -> float:
    plant = load_plant(aircraft)
    airframe = plant.airframe
    cruise, command = Conditions(airframe.altitude, airframe.airspeed), np.array(airframe.trim_command)
    return steps_per_second(
        lambda: plant.reset(cruise), lambda: plant.step(command), FLIGHT_STEPS, 2 * repeats
    )


def sensor_rate(count: int, repeats: int) -> float:
    bank, states, hardware = SensorBank(count), np.ones((count, 12)), load_scenario("flight_test").hardware
    return count * steps_per_second(
        lambda: bank.reset(None, states, hardware), lambda: bank.step(states, states), 200, repeats
    )


def steps_per_second(
    reset: Callable[[], object], step: Callable[[], object], steps: int, repeats: int
) -> float:
    """The best rate over some flights; resets are not timed."""

    def flight() -> None:
        for _ in range(steps):
            step()

    times = []
    for _ in range(repeats):
        reset()
        times.append(best_seconds(flight, repeats=1))
    return steps / min(times)


def single_rate(plant: Citation, command: object, repeats: int) -> float:
    rate = steps_per_second(plant.reset, lambda: plant.step(command), FLIGHT_STEPS, 5 * repeats)
    assert not plant.grounded
    return rate


def batch_rate(batch: CitationBatch, repeats: int) -> float:
    commands = np.tile(COMMAND, (len(batch), 1))
    steps = min(max(100_000 // len(batch), 3), FLIGHT_STEPS)
    return len(batch) * steps_per_second(batch.reset, lambda: batch.step(commands), steps, repeats)


def bytes_each(count: int) -> float:
    process = psutil.Process()
    before = process.memory_info().rss
    batch = CitationBatch(count)
    return (process.memory_info().rss - before) / len(batch)


def jsbsim_rate(repeats: int) -> float:
    """The same work at 100 Hz: set three surfaces, step, and read twelve states through cached nodes."""
    import jsbsim

    jsbsim.set_logger(jsbsim.FGLogger())  # which discards the complaints about the disabled output file
    with tempfile.TemporaryDirectory() as scratch:
        fdm = jsbsim.FGFDMExec(None)
        fdm.set_debug_level(0)
        fdm.set_output_path(scratch)
        fdm.load_model("global5000")
        fdm.disable_output()
        fdm.set_dt(0.01)
        for name, value in {"ic/h-sl-ft": 15_000, "ic/vc-kts": 250, "propulsion/set-running": -1}.items():
            fdm[name] = value
        node = fdm.get_property_manager().get_node
        setters = [node(name).set_double_value for name in _JSBSIM_INPUTS]
        getters = [node(name).get_double_value for name in _JSBSIM_OUTPUTS]

        def step() -> list[float]:
            for setter, value in zip(setters, COMMAND, strict=True):
                setter(value)
            fdm.run()
            return [getter() for getter in getters]

        return steps_per_second(fdm.run_ic, step, FLIGHT_STEPS, 2 * repeats)
