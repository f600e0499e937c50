"""The estimator against the plant's true states and hardware, and its filter against the dense formulas."""

import numpy as np
import pytest

from flight_rl import Controller, fly, load_controller
from flight_rl.control.estimation import effectiveness
from flight_rl.control.estimation.estimates import CLIMB_RATE
from flight_rl.control.estimation.estimator import Estimator
from flight_rl.control.estimation.sampling import SAMPLING, sample, start_sampling
from flight_rl.control.interface import ALTITUDE, DT, PITCH, ROLL, P, Q, R
from tests.control.flights import scenario, traced, weakened


def estimates_of(trace, estimator):
    commands = np.vstack((np.zeros(3), trace["command"]))
    steps = zip(trace["reading"], commands, strict=False)
    return np.array([estimator.update(reading[None].copy(), last[None])[0].copy() for reading, last in steps])


@pytest.mark.parametrize(
    ("servo_delay", "sensor_delay", "lag", "rate_hz"),
    [(0.0, 0.0, 0.0, 100), (0.04, 0.09, 0.08, 50), (0.16, 0.0, 0.02, 100), (0.0, 0.06, 0.13, 25)],
)
def test_it_finds_the_hardware_and_predicts_what_the_next_command_will_meet(
    hybrid, servo_delay, sensor_delay, lag, rate_hz
):
    sensors = {
        "all": {"delay_s": sensor_delay, "rate_hz": rate_hz},
        "altitude": {"delay_s": 0.3, "rate_hz": 10},
    }
    flown = scenario("fc2", duration_s=40, servos={"delay_s": servo_delay, "lag_s": lag}, sensors=sensors)
    _, trace = traced(flown, hybrid)
    estimator = Estimator()
    estimates = estimates_of(trace, estimator)
    found = estimator.hardware[0]
    np.testing.assert_allclose(
        (DT * found["delay"] + found["lag"])[:2], servo_delay + sensor_delay + lag, atol=0.035
    )

    met = trace["state"][1500 + round(servo_delay / DT) :][:2400]
    errors = np.abs(estimates[1500:3900, :12] - met)
    assert np.degrees(errors[:, [P, Q, R]].max()) < 1.0  # the roll rate reaches 16 deg/s
    assert np.degrees(errors[:, [ROLL, PITCH]].max()) < 0.4
    assert errors[:, ALTITUDE].max() < 0.2  # in a climb of 5 m/s, whose readings are 1.7 m low
    np.testing.assert_allclose(estimates[1500:3900, CLIMB_RATE], np.gradient(met[:, ALTITUDE], DT), atol=0.15)


def test_a_slow_servo_is_not_taken_for_a_weak_surface(hybrid):
    traced(scenario("nominal", duration_s=25, servos={"aileron_rate_dps": 14}), hybrid)
    estimator = hybrid.attitude_loop.estimator
    assert np.degrees(estimator.hardware["rate_limit"][0, 1]) == pytest.approx(14, rel=0.1)
    assert estimator.beliefs["effectiveness"][0, 1] == pytest.approx(1, abs=0.1)


def test_each_aircraft_of_a_batch_is_estimated_as_if_alone(hybrid):
    _, trace = traced(scenario("flight_test", duration_s=3), hybrid)
    batch, commands = Estimator(2), np.vstack((np.zeros(3), trace["command"]))
    batch.update(np.ones((2, 12)), np.ones((2, 3)))
    batch.reset(np.array([False, True]))
    for reading, last in zip(trace["reading"], commands, strict=False):
        estimates = batch.update(np.array([1.1 * reading, reading]), np.array([-last, last]))
    np.testing.assert_array_equal(estimates[1], estimates_of(trace, Estimator())[-1])


def test_loops_with_an_estimator_each_fly_as_those_that_share_one(hybrid):
    apart = Controller(
        "apart", load_controller("hybrid").altitude_loop, load_controller("hybrid").attitude_loop
    )
    flown = scenario("flight_test", duration_s=8, faults=[weakened("elevator", -1, 4)])
    assert fly(flown, apart).trajectory_sha256 == fly(flown, hybrid).trajectory_sha256


@pytest.mark.parametrize("period", [1, 4])
def test_a_sensors_period_and_noise_are_seen_through_its_motion(period):
    sensor, rng, variances = np.zeros(1, SAMPLING)[0], np.random.default_rng(0), []
    start_sampling(sensor, 0.0, 1e-4, 5)
    for step in range(1, 4000):
        if step % period == 0:
            value = 0.2 * np.sin(step * DT) + rng.normal(0, 1e-3)
        sample(sensor, value if step >= period else 0.0, 1e-4, 5)
        assert step < 10 or sensor["interval"] == (0 if step % period else period)
        variances.append(sensor["variance"])
    assert np.mean(variances[1000:]) == pytest.approx(1e-6, rel=0.3)


def test_the_trackers_step_is_the_dense_kalman_filters():
    rng, size = np.random.default_rng(1), effectiveness.SIZE
    tracker, gyro = np.zeros(1, effectiveness.TRACKER)[0], np.zeros(1, SAMPLING)[0]
    root, state, increments = rng.normal(size=(size, size)), rng.normal(size=size), rng.normal(0, 0.1, size)
    state[effectiveness.SLOPES] = -2.0
    tracker["state"], tracker["covariance"], tracker["increments"] = state, root @ root.T, increments
    tracker["healthy"], tracker["change_deviations"], tracker["disturbance"] = state, 100.0, 0.3
    gyro["value"], gyro["variance"], gyro["interval"] = 0.5, 0.04, 1
    effectiveness.predict(tracker, 0.2, 1.5, 0.0, 0.0, 0.0, True)
    effectiveness.correct(tracker, gyro, np.empty(size))

    accelerate, integrate, noise = np.eye(size), np.eye(size), np.zeros((size, size))
    accelerate[1, 2:], integrate[0, 1] = increments[2:], DT
    predicted = integrate @ (accelerate @ state + 0.2 * np.eye(size)[1])
    accelerate[1, 1] += 1.5 * DT * -2.0  # the damping's increment is itself the acceleration
    noise[1, 1] = 0.3 + 0.15**2 * np.sum((increments * state)[2:] ** 2)
    covariance = integrate @ (accelerate @ root @ root.T @ accelerate.T + noise) @ integrate.T
    gain = covariance[0] / (covariance[0, 0] + 0.04)
    np.testing.assert_allclose(tracker["state"], predicted + gain * (0.5 - predicted[0]))
    np.testing.assert_allclose(tracker["covariance"], covariance - np.outer(gain, covariance[0]))
