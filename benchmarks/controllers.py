"""The cost of a whole step without ROS (plant, both loops, learning, score), beside one bare JSBSim step."""

import citation_sim
from benchmarks.plant import jsbsim_rate
from benchmarks.timing import Row, best_seconds
from flight_rl import Reference, Scenario, fly, load_controller, load_scenario

PEER = "one bare JSBSim step"


def step_microseconds(scenario: Scenario, name: str) -> float:
    controller = load_controller(name)
    steps = fly(scenario, controller).steps
    return best_seconds(lambda: fly(scenario, controller), 2) / steps * 1e6


def own_loop_microseconds(steps: int = 12_000) -> float:
    plant, pilot = citation_sim.Citation(), load_controller("hybrid")

    def flight() -> None:
        state = plant.reset()
        pilot.reset()
        for _ in range(steps):
            state = plant.step(pilot.step(state, Reference(altitude=2100.0)))

    return best_seconds(flight) / steps * 1e6


def run(quick: bool) -> list[Row]:
    peer, scenario = 1e6 / jsbsim_rate(1 if quick else 3), load_scenario("elevator_70")
    names = ("hybrid", "sac", "paper-hybrid", "indi", "pid")
    rows = [Row(f"`{name}`, a step", step_microseconds(scenario, name), "us", PEER, peer) for name in names]
    real = step_microseconds(load_scenario("flight_test"), "hybrid")
    rows.append(Row("`hybrid`, a step of `flight_test`", real, "us", PEER, peer))
    rows.append(Row("`hybrid`, a step of a user's own loop", own_loop_microseconds(), "us"))
    for seconds in (12, 120) if quick else (12, 1200):
        rough = Scenario(duration_s=seconds, sensor_noise=True, turbulence="light")
        what = f"`hybrid`, a step of {seconds} s with noise and turbulence"
        rows.append(Row(what, step_microseconds(rough, "hybrid"), "us"))
    return rows
