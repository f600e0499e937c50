import warnings
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from flight_rl import Scenario, fly
from flight_rl.analysis.flight_figure import DrawnFlight, draw_flights
from flight_rl.analysis.overlay import with_interventions
from flight_rl.analysis.style import render
from flight_rl.flight.trace import Trace
from flight_rl.recording.flight_log import Intervention


def drawn(controller, **settings):
    fault = {"kind": "effectiveness", "surface": "aileron", "factor": -0.5, "at_s": 1}
    scenario, trace = Scenario(duration_s=2, faults=[fault], **settings), Trace()
    fly(scenario, controller, observers=[trace])
    return DrawnFlight(controller, trace, scenario)


def panels(figure):
    return {axes.get_title(loc="left"): [line.get_xydata() for line in axes.lines] for axes in figure.axes}


def test_it_shows_states_against_references_and_identified_against_true_effectiveness():
    flight = drawn("paper-hybrid", reference={"roll": [{"at_s": 0, "over_s": 1, "to_deg": 10}]})
    figure = draw_flights([flight], "title")
    roll, reference = panels(figure)["Roll, deg"]
    identified, true = panels(figure)["Aileron effectiveness, identified"]
    np.testing.assert_allclose(roll[:, 1], np.degrees(flight.trace["state"][:, 6]))
    np.testing.assert_allclose(reference[[0, -1], 1], [0, 10])
    np.testing.assert_array_equal(identified[:, 1], flight.trace["identified"][:, 1])
    np.testing.assert_array_equal(true[[99, 100], 1], [1, -0.5])
    assert [line[0, 0] for line in figure.axes[0].collections[0].get_segments()] == [1]
    assert "aileron effectiveness -0.5 at 1 s" in [text.get_text() for text in figure.legends[0].texts]


def test_a_controller_that_identifies_nothing_has_no_effectiveness_panels():
    assert not any("effectiveness" in title for title in panels(draw_flights([drawn("pid")], "")))


def test_the_compact_form_follows_the_surface_that_fails():
    figure = draw_flights([drawn("pid"), drawn("paper-hybrid")], "", compact=True)
    assert list(panels(figure)) == [
        "Altitude, m",
        "Roll, deg",
        "Aileron, deg",
        "Aileron effectiveness, identified",
    ]


def legend(figure):
    return [text.get_text() for text in figure.legends[0].texts]


def test_it_shows_the_envelope_and_the_limits_of_the_aircraft_that_flew():
    flight = drawn("pid")
    alpha = np.degrees(flight.trace["state"][:, 4])
    stall = np.radians(alpha.mean())
    frail = replace(flight, airframe=flight.airframe.model_copy(update={"stall_alpha": stall}))
    shown = panels(draw_flights([frail], ""))
    np.testing.assert_allclose(shown["Angle of attack, deg"][0][:, 1], alpha)
    assert shown["Angle of attack, deg"][1][0, 1] == pytest.approx(alpha.mean())
    assert len(panels(draw_flights([flight], ""))["Angle of attack, deg"]) == 1
    np.testing.assert_array_equal(shown["Load factor, g"][0][:, 1], flight.trace["load_factor"])


def test_airspeed_and_heading_have_their_references_where_they_are_held():
    wanted = {"airspeed": [{"at_s": 0, "to_mps": 95}], "heading": [{"at_s": 0, "to_deg": 350}]}
    shown = panels(draw_flights([drawn("pid", reference=wanted)], ""))
    assert 90 < shown["Airspeed, m/s"][1][-1, 1] <= 95
    assert -10.01 < shown["Heading, deg"][1][-1, 1] < 0


@pytest.mark.parametrize("compact", [False, True])
def test_a_blamed_sensor_is_named_and_its_reading_drawn_beside_the_truth(compact):
    scenario = Scenario(
        duration_s=2, faults=[{"kind": "sensor_bias", "sensor": "r", "size_dps": 3, "at_s": 1}]
    )
    trace = Trace()
    fly(scenario, "pid", observers=[trace])
    trace["blamed"][110:, 2] = True
    figure = draw_flights([DrawnFlight("pid", trace, scenario)], "", compact)
    truth, reading = panels(figure)["Yaw rate, deg/s"]
    np.testing.assert_allclose((reading - truth)[[50, 150], 1], [0, 3], atol=1e-9)
    assert {"sensor reading", "blamed: r"} <= set(legend(figure))


def test_set_points_are_no_events_and_many_faults_do_not_hatch_the_panels():
    stuck = {"kind": "sensor_freeze", "sensor": "q"}
    done = [Intervention(n, n, n, "set_point", {}, "hold") for n in range(100)]
    done += [Intervention(n, n, n, "inject_fault", stuck, "frozen") for n in range(101, 131)]
    figure = draw_flights([with_interventions(drawn("pid"), SimpleNamespace(interventions=done))], "")
    (marks,) = figure.axes[0].collections
    assert len(marks.get_segments()) == 31 and np.max(marks.get_segments(), axis=(0, 1))[1] < 0.1
    assert "Pitch rate, deg/s" in panels(figure)


@pytest.mark.parametrize("file_format", ["png", "pdf"])
def test_a_name_in_any_script_raises_no_warning(file_format, caplog):
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always")
        render(draw_flights([drawn("pid")], "升降舵故障 उड़ान", compact=True), file_format, dpi=30)
    assert not raised and not [record for record in caplog.records if record.levelname == "WARNING"]
