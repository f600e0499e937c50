"""The margins of linear loops, against their closed forms."""

import math
import re
from collections import deque

import numpy as np
import pytest

from flight_rl.airframe import default_airframe
from flight_rl.analysis.margins import find_margins
from flight_rl.analysis.margins_report import describe, draw
from flight_rl.control.interface import DT
from flight_rl.flight.scenario import Scenario

# For elevator, aileron and rudder: the loop gain e^(-delay s) / (s - pole), in 1/s and s.
POLES, GAINS, DELAY = (1.0, 0.0, -4.0), (4.0, 6.0, 2.0), 0.1
RATES = [1, 0, 2]
POWERS = np.array(default_airframe().input_matrix)[RATES, range(3)]


class ThreeLags:
    """A plant whose three rates are independent first-order systems behind a delay."""

    name, airframe, damage_kinds, grounded = "lags", default_airframe(), (), False
    _powers, _growths = POWERS.tolist(), [math.exp(pole * DT) for pole in POLES]

    def reset(self, conditions):
        self._rates = [0.0] * 3
        self._rest = [conditions.airspeed, 0.0, 0.0, 0.0, 0.0, 0.0, conditions.altitude, 0.0, 0.0]
        self._line = deque([[0.0] * 3] * round(DELAY / DT))
        return np.array(self._rates + self._rest)

    def step(self, surfaces, throttle=None):
        self._line.append(surfaces.tolist())
        terms = zip(self._rates, self._growths, self._powers, self._line.popleft(), strict=True)
        q, p, r = self._rates = [g * x + math.sqrt(g) * DT * b * u for x, g, b, u in terms]
        return np.array([p, q, r, *self._rest])

    def motion(self):
        return np.zeros(9)

    def hold_airspeed(self, airspeed):
        pass

    def damage(self, damage, engine_health=()):
        pass


class RateFeedback:
    gains = -np.array(GAINS) / POWERS

    def reset(self):
        pass

    def step(self, state, reference):
        return self.gains * state[RATES]


@pytest.fixture(scope="module")
def found():
    return find_margins(Scenario(), RateFeedback(), ThreeLags())


@pytest.fixture
def margins(found):
    return list(found.surfaces.values())


LOOP_DELAY = DELAY + DT / 2  # A held command is half a step late.


@pytest.mark.parametrize("surface", [0, 1])
def test_the_delay_margin_is_the_phase_margin_over_the_crossover_frequency(margins, surface):
    pole, gain = POLES[surface], GAINS[surface]
    crossover = math.sqrt(gain**2 - pole**2)
    found = margins[surface].delay_s
    assert found.found
    assert found.value == pytest.approx(math.acos(pole / gain) / crossover - LOOP_DELAY, rel=0.03)
    assert found.frequency_hz == pytest.approx(crossover / math.tau, rel=0.03)


@pytest.mark.parametrize("surface", [0, 1, 2])
def test_the_gain_margin_is_where_the_phase_reaches_half_a_turn(margins, surface):
    frequency = 10.0
    for _ in range(50):
        frequency = math.atan2(frequency, POLES[surface]) / LOOP_DELAY
    found = margins[surface].gain_up
    assert found.value == pytest.approx(math.hypot(frequency, POLES[surface]) / GAINS[surface], rel=0.03)
    assert found.frequency_hz == pytest.approx(frequency / math.tau, rel=0.03)


def test_only_an_unstable_plant_has_a_least_gain(margins):
    assert margins[0].gain_down.value == pytest.approx(POLES[0] / GAINS[0], rel=0.04)
    assert [surface.gain_down.found for surface in margins] == [True, False, False]


def test_a_loop_whose_gain_stays_below_one_bears_any_delay(margins):
    assert not margins[2].delay_s.found


def test_the_table_gives_decibels_phase_and_bounds(found):
    _, _, elevator, aileron, rudder = describe(found).splitlines()
    assert float(re.search(r"(-[\d.]+) dB", elevator)[1]) == pytest.approx(20 * math.log10(1 / 4), abs=0.4)
    assert int(re.search(r"(\d+) deg", aileron)[1]) == pytest.approx(90 - math.degrees(6 * LOOP_DELAY), abs=2)
    assert rudder.endswith("> 1000 ms")
    assert [axes.get_title() for axes in draw(found).axes][-1] == "> 1000 ms"


def test_a_slow_mode_that_the_start_excites_is_given_time(monkeypatch):
    pole, gain = 0.1, 0.2

    class Slow(ThreeLags):
        _growths = (math.exp(pole * DT), *ThreeLags._growths[1:])

        def reset(self, conditions):
            state = super().reset(conditions)
            self._rates[0] = 0.05
            return state

    controller = RateFeedback()
    controller.gains = -np.array([gain, *GAINS[1:]]) / POWERS
    for unsearched in ("GAINS_UP", "DELAYS"):
        monkeypatch.setattr(f"flight_rl.analysis.margins.{unsearched}", ())
    elevator = find_margins(Scenario(), controller, Slow()).surfaces["elevator"]
    assert elevator.settling_s == 90
    assert elevator.gain_down.value == pytest.approx(pole / gain, rel=0.08)
