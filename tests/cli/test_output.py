"""Only results reach stdout, and names are taken as typed."""

import json

import pytest

TALKATIVE = """
print("imported")

class Law:
    def __init__(self):
        print("made")

    def reset(self):
        print("reset")

    def step(self, state, reference):
        return [-0.03, 0, 0]
"""


def test_what_a_controller_prints_stays_out_of_the_results(cli, short, tmp_path):
    (tmp_path / "law.py").write_text(TALKATIVE)
    (tmp_path / "both.yaml").write_text("controllers: law.py:Law\nscenarios: short.yaml\n")
    mine = ("--controller", "law.py:Law", "--graph", "none")
    for command in (
        ("fly", short, *mine, "--out", "flown"),
        ("replay", "flown", *mine),
        ("campaign", "both.yaml", "--row", 1),
    ):
        ended = cli(*command, "--json")
        assert json.loads(ended.out)["steps"] == 300
        assert "made\nreset\n" in ended.err


def test_a_name_that_starts_with_a_tilde_is_a_name(cli, short, tmp_path):
    short.rename(tmp_path / "~$old one.yaml")
    assert (
        cli("fly", "~$old one.yaml", "--controller", "pid", "--graph", "none", "--out", "~no one").status == 0
    )
    assert cli("export", "~no one", "--out", "~no one.csv").status == 0
    assert (tmp_path / "~no one.csv").exists()


@pytest.mark.parametrize("name", ["result.json", "flight.png"])
def test_a_file_beside_the_bag_is_not_called_a_damaged_one(cli, tmp_path, name):
    (tmp_path / name).write_text("{}")
    assert f"{name} is not a bag" in cli("export", name).err
