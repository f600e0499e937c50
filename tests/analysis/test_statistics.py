import numpy as np
import pytest
from scipy import stats

from flight_rl.analysis.statistics import bootstrap_mean, estimate_mean, estimate_percentage


def test_the_mean_has_students_interval():
    values = [2.0, 2.4, 1.7, 3.1, 2.2]
    estimate = estimate_mean(values)
    assert (estimate.low, estimate.high) == pytest.approx(stats.ttest_1samp(values, 0).confidence_interval())
    assert str(estimate) == "2.28 [1.63, 2.93]"


def test_the_bootstrap_agrees_with_student_and_gains_nothing_from_copies():
    values = np.random.default_rng(1).normal(3.0, 1.0, 200)
    student = estimate_mean(values.tolist())
    copied = bootstrap_mean(np.append(np.repeat(values, 5), np.nan), np.arange(1001) // 5)
    assert (copied.value, copied.low, copied.high) == pytest.approx(
        (student.value, student.low, student.high), abs=0.01
    )
    assert bootstrap_mean(np.array([np.nan]), np.array([0])) is None


def test_one_value_claims_no_interval():
    assert str(estimate_mean([2.0])) == "2.00"
    assert estimate_mean([2.0]).low < -1e300


@pytest.mark.parametrize(("successes", "trials"), [(0, 5), (36, 50), (1000, 1000)])
def test_a_rate_has_wilsons_interval(successes, trials):
    expected = stats.binomtest(successes, trials).proportion_ci(method="wilson")
    estimate = estimate_percentage(successes, trials)
    assert (estimate.low, estimate.high) == pytest.approx((100 * expected.low, 100 * expected.high))
