import numpy as np
import pytest

from flight_rl.errors import InputError
from flight_rl.ros.lockstep.pacing import Pacer


def test_a_short_delay_is_caught_up_and_a_long_one_is_not():
    pacer = Pacer(2.0)
    pacer.sent(0.003)
    assert pacer.due == pytest.approx(0.005)
    pacer.sent(10.0)
    assert 9.85 < pacer.due < 10.0


def test_latency_and_missed_deadlines():
    latencies = np.random.default_rng(0).lognormal(np.log(0.003), 0.7, 5000)
    pacer = Pacer(1.0)
    for step, latency in enumerate(latencies):
        pacer.sent(step * 0.01)
        pacer.answered(step * 0.01 + latency)
    assert pacer.missed_deadlines == (latencies > 0.01).sum()
    assert pacer.latency_mean() == pytest.approx(latencies.mean())
    assert pacer.latency_p99() == pytest.approx(np.quantile(latencies, 0.99), rel=0.05)


@pytest.mark.parametrize("speed", [-1.0, 1e-9, float("nan"), float("inf")])
def test_bad_speeds(speed):
    with pytest.raises(InputError, match="speed"):
        Pacer(speed)
