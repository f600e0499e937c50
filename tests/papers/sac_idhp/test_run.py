import csv
import math

import pytest

from flight_rl import InputError, Scenario, fly
from flight_rl.control.weights import load_weights
from flight_rl.papers.sac_idhp import experiments, paper
from flight_rl.papers.sac_idhp.plan import make_plan
from flight_rl.papers.sac_idhp.run import reproduce


@pytest.mark.torch
def test_a_quick_run_reports_what_its_own_trainings_fly_and_resumes(tmp_path):
    report = reproduce(tmp_path, quick=True, workers=1)
    text = report.read_text(encoding="utf-8")
    for part in (
        "Fig. 6",
        "Fig. 7",
        "Fig. 8",
        "Fig. 9",
        "Fig. 10",
        "Fig. 11",
        "Fig. 12",
        "Table 5",
        "mean nothing",
    ):
        assert part in text
    with (tmp_path / "results.csv").open(newline="") as file:
        rows = {(row["experiment"], row["controller"]): row for row in csv.DictReader(file)}
    assert len(rows) == 4 * len(paper.EXPERIMENTS)
    row, scenario = rows["elevator_70", paper.HYBRID], make_plan(True, None).scenarios["elevator_70"]
    assert float(row["paper_nmae_percent"]) == 2.53
    assert float(row["shipped_nmae_percent"]) == fly(scenario, paper.HYBRID).nmae_percent
    assert float(row["seed_1_nmae_percent"]) == fly(scenario, tmp_path / "seed-1/paper-hybrid").nmae_percent
    assert row["seed_0_nmae_percent"] != row["seed_1_nmae_percent"]

    sac, hybrid = (load_weights(tmp_path / "seed-1" / name) for name in (paper.SAC, paper.HYBRID))
    assert all((hybrid.arrays[name] == array).all() for name, array in sac.arrays.items())

    report.unlink()
    (tmp_path / "seed-0/paper-sac/request.json").write_text("a second training would trip over this")
    assert reproduce(tmp_path, quick=True, workers=1).read_text(encoding="utf-8") == text
    with pytest.raises(InputError, match="--seeds"):
        reproduce(tmp_path, quick=True, seeds=3)


def test_the_measured_score_sees_a_sensor_bias_that_the_true_score_does_not():
    bias = {"kind": "sensor_bias", "sensor": "roll", "size_deg": 4}
    scenario = Scenario(duration_s=20, faults=[bias])
    measured = experiments.fly_measured(scenario, "pid")["channel_nmae_percent"]["roll"]
    true = fly(scenario, "pid").channel_nmae_percent["roll"]
    assert math.isclose(measured + true, 100 * 4 / 40, rel_tol=0.02)
    assert measured < 1
