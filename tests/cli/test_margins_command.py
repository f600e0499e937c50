"""`flight-rl margins`."""

import json

from flight_rl.analysis import margins


def test_a_loop_that_is_unstable_as_it_is_has_no_margins(cli, tmp_path):
    ended = cli("margins", "flight_test", "--controller", "pid", "--json", "--out", "here")
    assert ended.status == 3
    found = json.loads(ended.out)
    assert found == json.loads((tmp_path / "here" / "margins.json").read_text())
    assert found["surfaces"]["aileron"] | {"trials": []} == {
        "stable": False,
        "gain_up": None,
        "gain_down": None,
        "delay_s": None,
        "trials": [],
        "settling_s": 15,
        "window_s": 12,
    }
    assert (tmp_path / "here" / "margins.png").read_bytes().startswith(b"\x89PNG")


def test_a_controller_that_fails_leaves_no_folder(cli, tmp_path):
    (tmp_path / "law.py").write_text("class Law:\n    def reset(self): ...\n    def step(self, *_): 1 / 0\n")
    ended = cli("margins", "--controller", "law.py:Law")
    assert ended.status == 1
    assert "ZeroDivisionError" in ended.err
    assert not list(tmp_path.glob("runs/*"))


def test_processes_find_what_one_process_does(monkeypatch):
    monkeypatch.setattr(margins, "available_cores", lambda: 2)
    assert margins.find_margins("flight_test", "pid", parallel=True) == margins.find_margins(
        "flight_test", "pid"
    )
