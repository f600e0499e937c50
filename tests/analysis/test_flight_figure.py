import numpy as np

from flight_rl import Scenario, fly
from flight_rl.analysis.flight_figure import DrawnFlight, draw_flights
from flight_rl.flight.trace import Trace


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
