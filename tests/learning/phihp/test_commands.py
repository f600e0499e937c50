import csv

import pytest

from flight_rl.cli.train import train
from flight_rl.control.registry import load_controller
from flight_rl.control.weights import WEIGHTS_FILE, load_weights
from flight_rl.errors import InputError
from flight_rl.flight.loop import fly
from flight_rl.flight.scenario import Scenario
from flight_rl.papers.phihp.page import reached
from flight_rl.papers.phihp.run import reproduce
from flight_rl.papers.phihp.task_runs import VARIANTS

SHORT = """
extends: phihp
real_steps: 500
attitude: {td3: {updates: 1500}}
altitude: {td3: {updates: 500}}
"""


def test_five_seconds_of_flight_train_a_controller_that_flies_and_resumes_to_the_same_weights(tmp_path):
    (tmp_path / "short.yaml").write_text(SHORT)
    folder = tmp_path / "trained"
    train(str(tmp_path / "short.yaml"), seed=3, out=folder)
    weights = load_weights(folder)
    assert (weights.provenance["real_steps"], weights.provenance["lost_flights"]) == (500, 0)
    turn = Scenario(duration_s=15, reference={"roll": [{"at_s": 2, "to_deg": 20}]})
    assert fly(turn, load_controller(folder)).nmae_percent < 3.0

    (folder / WEIGHTS_FILE).unlink()
    train(resume=folder)
    assert load_weights(folder).sha256() == weights.sha256()


def test_a_misspelt_key_is_named_before_anything_is_written(tmp_path):
    (tmp_path / "typo.yaml").write_text("extends: phihp\nattitude: {planner: {elite: 3}}\n")
    with pytest.raises(InputError, match=r"attitude\.planner: unknown key 'elite'; did you mean 'elites'"):
        train(str(tmp_path / "typo.yaml"), out=tmp_path / "trained")
    assert not (tmp_path / "trained").exists()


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
