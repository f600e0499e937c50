import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from flight_rl import InputError
from flight_rl.analysis.campaigns.plan import load_campaign
from flight_rl.analysis.campaigns.run import run_campaign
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


def test_a_campaign_that_the_first_release_left_unfinished_is_finished_unless_it_flies_otherwise(tmp_path):
    campaign = load_campaign(HERE / "campaign_run_v1/campaign.yaml")
    for name in ("same", "other"):
        (tmp_path / name).mkdir()
        shutil.copy(HERE / "campaign_run_v1/journal.sqlite", tmp_path / name)
    tally = run_campaign(campaign, tmp_path / "same", workers=1).tally("pid")
    assert (tally.completed, tally.unjudged) == (2, 1)

    with closing(sqlite3.connect(tmp_path / "other/journal.sqlite")) as database, database:
        database.execute("UPDATE jobs SET value = json_set(value, '$.nmae_percent', 9.0)")
    with pytest.raises(InputError, match="pid flies otherwise"):
        run_campaign(campaign, tmp_path / "other", workers=1)
