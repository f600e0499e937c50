import csv

import pytest

from flight_rl.papers.phihp.page import reached
from flight_rl.papers.phihp.paper import VARIANTS
from flight_rl.papers.phihp.run import reproduce


def test_a_quick_study_reports_every_variant_and_is_not_run_twice(tmp_path):
    page = reproduce(tmp_path, quick=True, workers=1).read_text(encoding="utf-8")
    assert page.count("data:image/png") == 2
    tables = {name: (tmp_path / f"{name}.csv").read_text(encoding="utf-8") for name in ("tasks", "citation")}
    assert {row["variant"] for row in csv.DictReader(tables["tasks"].splitlines())} == set(VARIANTS)
    assert {row["method"] for row in csv.DictReader(tables["citation"].splitlines())} == {
        "PhIHP",
        "no physics",
        "SAC",
    }
    reproduce(tmp_path, quick=True, workers=1)
    assert (tmp_path / "tasks.csv").read_text(encoding="utf-8") == tables["tasks"]


@pytest.mark.parametrize(
    ("mean", "steps", "expected"), [(-369, 5000, True), (-370, 5000, False), (0, 5001, False)]
)
def test_a_published_return_counts_as_reached_within_its_spread_and_budget(mean, steps, expected):
    assert reached("pendulum-swingup", [{"returns": [mean], "real_steps": steps}]) is expected
