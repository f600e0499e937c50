"""Recorded flights, read and named for one figure."""

from collections.abc import Sequence
from dataclasses import replace

from flight_rl.airframe import default_airframe
from flight_rl.analysis.bag_reader import Bag
from flight_rl.analysis.flight_panels import DrawnFlight
from flight_rl.control.interface import ALTITUDE, DT, PITCH, ROLL
from flight_rl.flight.simulator import LOST_PITCH, LOST_ROLL
from flight_rl.flight.trace import Trace


def read_flights(bags: Sequence[Bag]) -> tuple[list[DrawnFlight], str]:
    """The flights, each labelled by what sets it apart, and a title of what they share."""
    flights = [_read(bag) for bag in bags]
    infos = [bag.info for bag in bags if bag.info is not None]
    if len(infos) < len(bags):
        return flights, ""
    facts = [
        [i.controller for i in infos],
        [i.scenario.name for i in infos],
        [i.airframe.name for i in infos],
        [f"seed {i.seed}" for i in infos],
    ]
    differing = [fact for fact in facts if len(set(fact)) > 1] or facts[:1]
    labels = [", ".join(parts) for parts in zip(*differing, strict=True)]
    if len(set(labels)) == len(labels):
        flights = [replace(flight, label=label) for flight, label in zip(flights, labels, strict=True)]
    shared = [fact[0] for fact in facts[:-1] if fact not in differing]
    return flights, ", ".join(fact for fact in shared if fact != default_airframe().name)


def with_interventions(flight: DrawnFlight, bag: Bag) -> DrawnFlight:
    """The flight with what was done to it. Set-points are no events, since the references show them."""
    marked = [each for each in bag.interventions if each.kind != "set_point"]
    return replace(
        flight,
        events=[(each.tick * DT, each.label) for each in marked],
        broken_sensors=list({sensor for each in marked if (sensor := each.arguments.get("sensor"))}),
    )


def _read(bag: Bag) -> DrawnFlight:
    trace = bag.trace()
    lost = bag.result["outcome"] == "lost_control" if bag.result else _looks_lost(trace)
    flight = DrawnFlight(str(bag.path), trace, lost=lost)
    if bag.info is not None:
        flight = replace(flight, scenario=bag.info.scenario, airframe=bag.info.airframe)
    return with_interventions(flight, bag)


def _looks_lost(trace: Trace) -> bool:
    """For a bag without a result. It ends before the state that ended the flight, so look a little ahead."""
    before, last = trace["state"][-2:][[0, -1]]
    ahead = last + 1.5 * (last - before)
    return bool(abs(ahead[PITCH]) > LOST_PITCH or abs(ahead[ROLL]) > LOST_ROLL or ahead[ALTITUDE] < 0)
