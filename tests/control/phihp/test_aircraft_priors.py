import numpy as np
import pytest

from flight_rl.airframe import default_airframe
from flight_rl.control.interface import GRAVITY
from flight_rl.control.phihp import altitude_prior
from flight_rl.control.phihp import attitude_prior as rows
from flight_rl.control.phihp.attitude_prior import AttitudePrior
from flight_rl.control.phihp.model import Model
from flight_rl.control.phihp.signals import OffsetObserver, Trend
from flight_rl.control.phihp.textbook import air_density, default_textbook, textbook_of

CITATION = default_textbook()
PRIOR = AttitudePrior(CITATION)
TEXTBOOK = tuple(PRIOR.parameters.values())


def random_state(seed):
    state = np.random.default_rng(seed).normal(0, 0.1, (rows.ROWS, 1))
    state[rows.AIRSPEED], state[rows.PRESSURE] = 90.0, 4000.0
    state[rows.LOWEST : rows.HIGHEST], state[rows.HIGHEST : rows.HIGHEST + 3] = -1.0, 1.0
    return state


@pytest.mark.parametrize("seed", range(3))
def test_without_aerodynamics_it_is_a_rigid_body_in_free_fall(seed):
    state = random_state(seed)
    state[[rows.ALPHA, rows.BETA]] *= 0.02
    derivatives = PRIOR.accelerations(state, np.zeros((3, 1)), (0.0,) * len(TEXTBOOK))[:, 0]
    rates, (alpha, beta, roll, pitch) = state[:3, 0], state[3:7, 0]
    ix, iy, iz, ixz = CITATION.inertia
    inertia = np.array([[ix, 0, -ixz], [0, iy, 0], [-ixz, 0, iz]])
    assert derivatives[:3] == pytest.approx(np.linalg.solve(inertia, -np.cross(rates, inertia @ rates)))

    velocity = 90 * np.array([np.cos(alpha) * np.cos(beta), np.sin(beta), np.sin(alpha) * np.cos(beta)])
    down = np.array([-np.sin(pitch), np.sin(roll) * np.cos(pitch), np.cos(roll) * np.cos(pitch)])
    u, v, w = velocity + 1e-6 * (GRAVITY * down - np.cross(rates, velocity))
    angles = np.array([np.arctan2(w, u), np.arctan2(v, np.hypot(u, w))])
    assert derivatives[3:] == pytest.approx((angles - (alpha, beta)) / 1e-6, abs=1e-4)


@pytest.mark.parametrize(("surface", "rate"), [(0, rows.Q), (1, rows.P), (2, rows.R)])
def test_positive_deflections_pitch_down_roll_left_and_yaw_left(surface, rate):
    states = np.tile(random_state(0), 2)
    states[rows.DEFLECTION + surface, 1] += 0.01
    before, after = PRIOR.accelerations(states, np.zeros((3, 2)), TEXTBOOK)[rate]
    assert after < before - 0.01


def test_surfaces_move_at_their_rates_and_stop_at_their_limits():
    state = random_state(1)
    deflections = slice(rows.DEFLECTION, rows.DEFLECTION + 3)
    state[deflections], state[rows.HIGHEST + 2] = 0.0, np.radians(0.25)
    moved = Model(PRIOR, TEXTBOOK).step(state, np.array([[-1.0], [0.5], [1.0]]))
    assert np.degrees(moved[deflections, 0]) == pytest.approx([-1.0, 1.0, 0.25])


def test_the_attitude_task_has_the_mirror_symmetry_that_it_declares():
    signs = np.ones((rows.ROWS, 1))
    lateral = [rows.P, rows.R, rows.BETA, rows.ROLL]
    signs[[*lateral, rows.SLOW_YAW, *(rows.RATE + row for row in lateral)]] = -1
    signs[[rows.OFFSET + row for row in lateral[:3]]] = -1
    for group in (rows.DEFLECTION, rows.LAST_ACTION, rows.WANTED, rows.WANTED_RATE, rows.WANTED_ACCELERATION):
        signs[group + 1 : group + 3] = -1
    observation_signs, action_signs = (np.array(part)[:, None] for part in PRIOR.mirror)
    model, state, action = Model(PRIOR, TEXTBOOK), random_state(2), np.array([[0.1], [0.2], [-0.3]])
    plain, mirrored = model.step(state, action), model.step(signs * state, action_signs * action)
    assert PRIOR.observe(mirrored) == pytest.approx(observation_signs * PRIOR.observe(plain))
    assert PRIOR.reward(state, action, mirrored) == pytest.approx(PRIOR.reward(state, action, plain))


def test_the_point_mass_holds_a_level_turn_when_lift_is_weight_over_cos_bank():
    prior, cosine = altitude_prior.AltitudePrior(CITATION), 0.8
    lift_coefficient = CITATION.mass * GRAVITY / cosine / (4000 * CITATION.wing_area)
    state = np.zeros((altitude_prior.ROWS, 1))
    state[altitude_prior.PITCH] = (lift_coefficient - 0.3) / 5.16 * cosine
    state[altitude_prior.BANK_COSINE] = cosine
    state[altitude_prior.AIRSPEED], state[altitude_prior.PRESSURE] = 90.0, 4000.0
    assert Model(prior, tuple(prior.parameters.values())).step(state, np.zeros((1, 1))) == pytest.approx(
        state
    )


def test_a_body_made_from_an_airframe_has_its_trim_and_its_linear_model():
    airframe = default_airframe()
    prior = AttitudePrior(textbook := textbook_of(airframe))
    trim = np.zeros(rows.ROWS)
    trim[[rows.ALPHA, rows.PITCH]], trim[rows.DEFLECTION] = airframe.trim_alpha, airframe.trim_command[0]
    trim[[rows.AIRSPEED, rows.PRESSURE]] = textbook.typical_airspeed, textbook.typical_pressure
    nudges = 1e-6 * np.eye(rows.ROWS)[[*range(5), *range(rows.DEFLECTION, rows.DEFLECTION + 3)]]
    nudges[rows.R, rows.SLOW_YAW] = 1e-6  # which leaves the yaw damper out
    parameters = tuple(prior.parameters.values())
    found = prior.accelerations(np.vstack([trim, trim + nudges]).T.copy(), np.zeros((3, 9)), parameters)
    driven = [0, 1, 2, 4, 5]
    wanted = np.hstack([np.array(airframe.state_matrix)[:, driven], airframe.input_matrix])[driven]
    assert found[:, 0] == pytest.approx(0, abs=1e-12)
    assert (found[:, 1:] - found[:, :1]) / 1e-6 == pytest.approx(wanted, abs=0.011)  # aileron's side force


def test_the_observer_follows_a_models_error_as_a_critically_damped_filter():
    observer = OffsetObserver([2.0])
    for step in range(101):  # the truth rises at 3 a second, and the model says 1
        observer.step(np.array([0.03 * step]), np.ones(1))
    assert observer.offsets[0] == pytest.approx(2 * (1 - 3 * np.exp(-2)), rel=0.02)


def test_air_density_matches_the_standard_table():
    assert air_density(5000.0) == pytest.approx(0.7361, abs=1e-3)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([1.0], (1.0, 0.0, 0.0)),
        ([0.0, 0.0, 0.0, 5.0], (5.0, 0.0, 0.0)),
        ([0.0, 0.0, 5.0, 5.0], (5.0, 0.0, 0.0)),
        ([0.0, 0.0, 0.02, 0.04], (0.04, 2.0, 0.0)),
        ([0.0, 1e-4, 4e-4, 9e-4], (9e-4, 0.03, 2.0)),
    ],
)
def test_a_trend_follows_curves_and_ignores_jumps(values, expected):
    trend = Trend()
    for value in values:
        trend.add(value)
    assert trend.derivatives() == pytest.approx(expected)
