"""The cost of a whole step without ROS (plant, both loops, learning, score), beside one bare JSBSim step."""

from collections.abc import Callable

import citation_sim
from benchmarks.plant import jsbsim_rate
from benchmarks.timing import Row, best_seconds
from flight_rl import Reference, Scenario, fly, load_controller, load_scenario

PEER = "one bare JSBSim step"
OWN_LOOP_STEPS = 12_000


def scenario_flight(scenario: Scenario, name: str) -> Callable[[], int]:
    controller = load_controller(name)
    return lambda: fly(scenario, controller).steps


def own_loop_flight() -> Callable[[], int]:
    plant, pilot, reference = citation_sim.Citation(), load_controller("hybrid"), Reference(altitude=2100.0)

    def flight() -> int:
        state = plant.reset()
        pilot.reset()
        for _ in range(OWN_LOOP_STEPS):
            state = plant.step(pilot.step(state, reference))
        return OWN_LOOP_STEPS

    return flight


def run(quick: bool) -> list[Row]:
    damaged, names = load_scenario("elevator_70"), ("hybrid", "sac", "paper-hybrid", "indi", "pid")
    flights = {f"`{name}`, a step": scenario_flight(damaged, name) for name in names}
    flights["`hybrid`, a step of `flight_test`"] = scenario_flight(load_scenario("flight_test"), "hybrid")
    flights["`hybrid`, a step of a user's own loop"] = own_loop_flight()
    for seconds in (12, 120) if quick else (12, 1200):
        rough = Scenario(duration_s=seconds, sensor_noise=True, turbulence="light")
        what = f"`hybrid`, a step of {seconds} s with noise and turbulence"
        flights[what] = scenario_flight(rough, "hybrid")

    steps = {what: flight() for what, flight in flights.items()}
    # They take turns, so that a slow spell of the machine meets all alike.
    rounds = [
        (1 / jsbsim_rate(1), *(best_seconds(flight, 1) / steps[what] for what, flight in flights.items()))
        for _ in range(2 if quick else 5)
    ]
    peer, *ours = (1e6 * min(seconds) for seconds in zip(*rounds, strict=True))
    return [Row(what, each, "us", PEER, peer) for what, each in zip(flights, ours, strict=True)]
