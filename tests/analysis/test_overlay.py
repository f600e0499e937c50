from dataclasses import replace

import pytest

from flight_rl import Scenario, load_controller
from flight_rl.analysis.bag_reader import Bag
from flight_rl.analysis.overlay import read_flights
from flight_rl.flight.loop import Flight
from flight_rl.recording.bag_writer import record

HEALTHY = Scenario(duration_s=1)
DOOMED = Scenario(duration_s=20, faults=[{"kind": "inverted", "surface": "elevator"}])


@pytest.mark.parametrize(
    ("scenario", "stored", "lost"),
    [
        (HEALTHY, "lost_control", True),
        (DOOMED, "stopped", False),
        (DOOMED, None, True),
        (HEALTHY, None, False),
    ],
)
def test_the_stored_outcome_counts_and_only_a_bag_without_one_is_guessed_at(tmp_path, scenario, stored, lost):
    flight = Flight(scenario, load_controller("pid"))
    with record(tmp_path / "bag", flight, "pid") as recorder:
        result = flight.run([recorder])
        if stored:
            recorder.conclude(replace(result, outcome=stored))
    with Bag(tmp_path / "bag") as bag:
        (drawn,), _ = read_flights([bag])
    assert drawn.lost is lost
