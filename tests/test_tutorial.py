"""Runs the commands of docs/tutorial.md, and checks what the page says of them."""

import csv
import json
import re
import subprocess
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[1] / "docs" / "tutorial.md"


def follow(folder, *numbers):
    """Run the commands of these sections, and return what they printed."""
    run = folder / "run"  # The tests already have the environment that ./run gives a command.
    run.write_text('#!/bin/sh\nexec "$@"\n')
    run.chmod(0o755)
    sections = PAGE.read_text(encoding="utf-8").split("\n## ")
    assert len(sections) == 5, "a new section needs a test"
    said = ""
    for block in re.findall(r"^```sh\n(.*?)^```", "\n".join(sections[n] for n in numbers), re.S | re.M):
        done = subprocess.run(["bash", "-ec", block], cwd=folder, capture_output=True, text=True)
        assert done.returncode == (3 if "# exit status 3" in block else 0), block + done.stderr
        said += done.stdout
    return said


def table(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8").splitlines()))


@pytest.mark.torch
def test_flying_breaking_and_training_work_as_written(tmp_path):
    said = follow(tmp_path, 1, 2, 4)
    folder = tmp_path / "runs" / "tutorial"
    nmae = {
        path.parent.name: json.loads(path.read_text())["nmae_percent"]
        for path in folder.glob("*/result.json")
    }
    assert nmae["trained"] > nmae["nominal"]
    assert float(table(folder / "hybrid.csv")[-1]["elevator_identified_effectiveness"]) < 0
    assert (folder / "both.png").stat().st_size
    assert "Every command equals the recorded one." in said


def test_two_commands_take_a_short_file_to_a_report_against_hybrid_and_indi(tmp_path):
    follow(tmp_path, 3)
    folder, mine = tmp_path / "runs/tutorial", "runs/tutorial/my_law.py:MyLaw"
    assert len((folder / "my_law.py").read_text().splitlines()) <= 25
    assert json.loads((folder / "mine/result.json").read_text())["within_limits"]
    pairs = {(row["A"], row["B"]): row for row in table(folder / "compare/tables/pairs.csv")}
    assert list(pairs) == [(mine, "hybrid"), (mine, "indi"), ("hybrid", "indi")]
    assert pairs[mine, "hybrid"]["Both completed"] == "40"
    assert float(pairs[mine, "hybrid"]["Mean nMAE, A less B, low"]) > 0
    assert (folder / "compare/figures/pairs.pdf").read_bytes().startswith(b"%PDF")
    assert "Paired comparisons" in (folder / "compare/report.html").read_text(encoding="utf-8")
