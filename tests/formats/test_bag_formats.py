from pathlib import Path

from flight_rl.airframe import default_airframe
from flight_rl.analysis.bag_reader import Bag

HERE = Path(__file__).parent


def test_a_version_1_bag_still_opens():
    with Bag(HERE / "bag-1") as bag:
        samples = list(bag.samples())
        assert [intervention.kind for intervention in bag.interventions] == ["inject_fault", "set_learning"]
        assert (bag.info.controller, bag.info.airframe, bag.notes) == ("hybrid", default_airframe(), [])
    assert [sample.actuation.failed[2] for sample in samples] == [False] + [True] * 4
    assert samples[0].state[9] == 2000 and samples[0].learner is not None


def test_a_version_2_bag_still_opens():
    with Bag(HERE / "bag-2") as bag:
        last = list(bag.samples())[-1]
        assert (bag.info.airframe.name, bag.result["outcome"], bag.notes) == ("c172p", "completed", [])
        assert bag.info.controller_source.endswith("law.py:Law") and len(bag.info.source_sha256) == 64
    assert last.actuation.throttle == (0.25,) and last.reference.heading > 0
    assert last.sensor_health[4] and last.auxiliary[5] < 0
