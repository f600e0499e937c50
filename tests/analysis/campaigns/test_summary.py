import pytest

from flight_rl.analysis.campaigns.comparison import Comparison
from flight_rl.analysis.campaigns.flights import FlownFlight
from flight_rl.analysis.campaigns.plan import load_campaign
from flight_rl.analysis.campaigns.summary import Axis, Summary, Tally
from flight_rl.flight.score import Result


def flown(plan, nmae, **more):
    """A flight that scored `nmae`, was lost (None) or failed (text)."""
    if isinstance(nmae, str):
        return FlownFlight(plan, None, nmae)
    outcome, activity = (
        "completed" if nmae else "lost_control",
        {"elevator": nmae or 9, "aileron": 1, "rudder": 0},
    )
    result = Result("", "", 0, "none", 1, outcome, "", nmae or 99, {}, activity, 0, "", **more)
    return FlownFlight(plan, result, None)


def test_lost_and_failed_flights_count_against_survival_and_not_in_the_scores(tmp_path):
    (tmp_path / "study.yaml").write_text(
        "controllers: [pid, paper-sac]\nscenarios: nominal\n"
        "vary: {altitude_m: {grid: [1000, 3000]}, sensor_noise: {grid: [no, yes]}}"
    )
    campaign = load_campaign(tmp_path / "study.yaml")
    scores = [1.0, 5.0, 3.0, None, None, None, "broken", 7.0]
    summary = Summary(campaign, (flown(campaign.flight(row), score) for row, score in enumerate(scores, 1)))
    assert summary.tally("pid") == Tally(completed=2, lost=1, failed=1, nmae_sum=4.0, unjudged=2)
    assert summary.tally("paper-sac").survival_percent.value == 50
    assert summary.mean_activity("pid") == [2.0, 1.0, 0.0]
    assert summary.lost_alone == {"pid": 0, "paper-sac": 1}
    assert summary.tally("paper-sac", ("altitude_m", "1000"), ("sensor_noise", "yes")) == Tally(lost=1)
    assert summary.worst("paper-sac") == [(7.0, 8), (5.0, 2)]
    assert [flight.plan.row for flight in summary.unfinished] == [4, 5, 6, 7]


def test_limits_extremes_and_blame_are_counted_apart(tmp_path):
    (tmp_path / "study.yaml").write_text("controllers: pid\nscenarios: vane_high\nseeds: 3")
    campaign = load_campaign(tmp_path / "study.yaml")
    results = [
        {"within_limits": True, "extremes": {"load_factor_min": 0.9, "load_factor_max": 1.2}},
        {"within_limits": True, "blamed_sensors": ["alpha"], "time_to_identify_s": 0.5},
        {"within_limits": False, "extremes": {"load_factor_min": 0.5, "load_factor_max": 1.1}}
        | {"limits_exceeded": ["stall"], "blamed_sensors": ["q"]},
    ]
    summary = Summary(campaign, (flown(campaign.flight(n), 1.0, **r) for n, r in enumerate(results, 1)))
    tally, totals = summary.tally("pid"), summary.totals["pid"]
    assert (tally.completed, tally.within_limits, totals.limits_exceeded["stall"]) == (3, 2, 1)
    assert totals.extremes == {"load_factor_min": 0.5, "load_factor_max": 1.2}
    assert (totals.with_sensor_faults, totals.named_faulty_sensors, totals.blamed_sound_sensors) == (3, 1, 1)
    assert list(totals.times_to_identify) == [0.5]


def test_a_pair_shows_a_difference_that_the_means_alone_hide():
    campaign = load_campaign("envelope", ["pid", "paper-sac"], draws=40)
    scores = [score for draw in range(40) for score in (1.0 + draw, 1.1 + draw + 0.01 * (draw % 3))]
    scores[1] = scores[2] = scores[3] = None
    summary = Summary(campaign, (flown(campaign.flight(row), score) for row, score in enumerate(scores, 1)))
    comparison = Comparison(campaign, summary)
    [pair], (first, second) = comparison.pairs, comparison.mean_nmae_percent.values()
    assert second.low < first.value < second.high
    assert -0.12 < pair.nmae_difference.low < pair.nmae_difference.high < -0.1
    assert (pair.both_completed, pair.first_better, pair.second_better) == (38, 38, 0)
    assert (pair.only_first_lost, pair.only_second_lost) == (0, 1)
    assert first.value == pytest.approx(summary.tally("pid").mean_nmae_percent)


def test_a_drawn_value_lies_in_the_bin_that_it_is_given():
    campaign = load_campaign("envelope", ["pid"], draws=200)
    name = "elevator_effectiveness.factor"
    axis, seen = Axis(campaign, name), set()
    for flight in map(campaign.flight, range(1, 201)):
        label, value = axis.label(flight), campaign.variation.variables[name].shown(flight.picks)
        seen.add(label)
        if value is not None:
            low, high = map(float, label.split(" to "))
            assert low - 0.005 <= value <= high + 0.005
    assert seen == set(axis.labels)
