import shutil
from contextlib import closing
from pathlib import Path

from flight_rl.analysis.campaigns.plan import load_campaign
from flight_rl.jobs.journal import JobResult, Journal

HERE = Path(__file__).parent


def test_a_version_1_campaign_still_gives_the_same_flights():
    campaign = load_campaign(HERE / "campaign_v1.yaml")
    flight = campaign.flight(4)
    scenario = campaign.scenario(flight)
    assert (campaign.size, flight.seed) == (4, 15)
    assert (scenario.altitude_m, scenario.faults[0].factor, scenario.turbulence) == (3000, -0.8764, "light")


def test_a_version_1_journal_still_resumes(tmp_path):
    path = Path(shutil.copy(HERE / "journal_v1.sqlite", tmp_path))
    with closing(Journal(path, {"seeds": 2})) as journal:
        results = list(journal.results("flights"))
    assert results == [JobResult(0, {"nmae_percent": 0.5}), JobResult(1, error="its worker died")]
