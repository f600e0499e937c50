import csv

import numpy as np
import pytest

from flight_rl import Scenario, load_controller
from flight_rl.analysis.bag_reader import Bag
from flight_rl.analysis.overlay import read_flights
from flight_rl.flight.loop import Flight
from flight_rl.flight.trace import Trace
from flight_rl.recording.bag_writer import record

WEAK = {"kind": "effectiveness", "surface": "aileron", "factor": 0.5, "at_s": 1}


def recorded(path, controller="pid", seed=0, **settings):
    scenario = Scenario(
        **{"name": "trial", "duration_s": 2, "faults": [WEAK], "sensor_noise": True} | settings
    )
    flight, trace = Flight(scenario, load_controller(controller), seed), Trace()
    with record(path, flight, controller) as recorder:
        flight.run([recorder, trace])
    return trace


def test_export_holds_every_step_exactly(cli, tmp_path):
    trace = recorded(tmp_path / "bag", "paper-hybrid")
    assert cli("export", "bag").out == "flight.csv\n"
    with (tmp_path / "flight.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    for column, expected in {
        "step": np.arange(200),
        "time_s": np.arange(200) / 100,
        "roll_rad": trace["state"][:, 6],
        "east_m": trace["state"][:, 11],
        "measured_altitude_m": trace["reading"][:, 9],
        "reference_pitch_rad": trace["reference"][:, 3],
        "aileron_command_rad": trace["command"][:, 1],
        "aileron_rad": trace["surfaces"][:, 1],
        "aileron_effectiveness": [1.0] * 100 + [0.5] * 100,
        "rudder_identified_effectiveness": trace["identified"][:, 2],
    }.items():
        np.testing.assert_array_equal([float(row[column]) for row in rows], expected, err_msg=column)


@pytest.mark.parametrize(("command", "name"), [("export", "flight.csv"), ("plot", "flight.png")])
def test_an_earlier_file_is_never_overwritten(cli, tmp_path, command, name):
    recorded(tmp_path / "bag")
    (tmp_path / name).write_text("precious")
    assert cli(command, "bag", "--out", name).status == 2
    assert cli(command, "bag").out.strip() == name.replace(".", "-2.")
    assert (tmp_path / name).read_text() == "precious"


def test_an_overlay_takes_names_as_text(cli, tmp_path):
    recorded(tmp_path / "a", name=r"costs $\frac{5$")
    recorded(tmp_path / "b", name="_<b>")
    assert cli("plot", "a", "b", "--compact", "--out", "figures/both.SVG").status == 0
    drawn = (tmp_path / "figures/both.SVG").read_text()
    assert r"costs $\frac{5$" in drawn
    assert "_&lt;b&gt;" in drawn


def test_flights_are_labelled_by_what_differs_and_a_loss_is_seen(tmp_path):
    recorded(tmp_path / "a", seed=1)
    recorded(
        tmp_path / "b",
        seed=2,
        duration_s=60,
        faults=[{"kind": "stuck", "surface": "aileron", "angle_deg": 20}],
    )
    with Bag(tmp_path / "a") as first, Bag(tmp_path / "b") as second:
        flights, title = read_flights([first, second])
    assert [(flight.label, flight.lost) for flight in flights] == [("seed 1", False), ("seed 2", True)]
    assert title == "pid, trial"


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["plot", "absent"], "absent"),
        (["export", "absent"], "absent"),
        (["plot", "a", "--out", "figure.doc"], ".pdf"),
        (["plot", "a", "b", "--label", "one"], "--label"),
        (["plot", *["a"] * 25], "limit"),
    ],
)
def test_bad_input_has_status_2_and_leaves_nothing(cli, tmp_path, arguments, named):
    run = cli(*arguments)
    assert run.status == 2
    assert named in run.err
    assert not list(tmp_path.iterdir())
