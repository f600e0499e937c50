import re
import runpy
from pathlib import Path

import pytest

pytest.importorskip("stable_baselines3")

EXAMPLE = Path(__file__).parents[2] / "examples" / "train_with_stable_baselines3.py"


def test_the_example_improves_its_return_and_flies_its_policy(capsys):
    runpy.run_path(str(EXAMPLE))["main"](6000)
    printed = capsys.readouterr().out
    before, after = map(int, re.findall(r": (-\d+)", printed))
    assert after > before / 2
    assert re.search(r"stable-baselines3 +\d.*\npaper-sac +1\.\d.*\npid +0\.1", printed)
