"""Late, slow, coarse and noisy sensors."""

import math

import numpy as np
import pytest

from flight_rl import InputError, Scenario, load_scenario
from flight_rl.control.interface import AIRSPEED, ALPHA, ALTITUDE, ROLL, P, Q
from flight_rl.flight.hardware import SensorBank
from flight_rl.flight.sensor_suite import Hardware
from flight_rl.flight.sensors import Sensors


def read(steps, truth=float, seed=0, **keys):
    sensors = Sensors.of(Scenario(**keys), seed)
    return np.array([sensors.step(step, np.full(12, truth(step))) for step in range(steps)])


@pytest.mark.parametrize(
    ("sensor", "expected"),
    [
        ({"delay_s": 0.3}, lambda k: np.maximum(k - 30, 0)),
        ({"delay_s": 1}, lambda k: np.maximum(k - 100, 0)),
        ({"rate_hz": 12.5}, lambda k: k // 8 * 8),
        ({"rate_hz": 30}, lambda k: -(-(k * 3 // 10) * 10 // 3)),
        ({"rate_hz": 1000}, lambda k: k),
        ({"resolution_m": 7}, lambda k: np.round(k / 7) * 7),
        ({"bias_m": 2}, lambda k: k + 2),
        ({"bias_m": 2, "rate_hz": 50, "delay_s": 0.05}, lambda k: np.maximum(k // 2 * 2 - 5, 0) + 2),
    ],
)
def test_a_sensor_against_its_closed_form(sensor, expected):
    readings, steps = read(350, sensors={"altitude": sensor}), np.arange(350)
    np.testing.assert_array_equal(readings[:, ALTITUDE], expected(steps))
    np.testing.assert_array_equal(readings[:, AIRSPEED], steps)


def test_noise_is_drawn_for_each_sample_and_held_with_it():
    noise = read(8000, lambda _: 0.0, sensors={"q": {"rate_hz": 25, "noise_dps": 2, "delay_s": 0.2}})[:, Q]
    samples = noise[::4]
    np.testing.assert_array_equal(noise, samples.repeat(4))
    assert len(set(samples)) == len(samples)
    assert samples.std() == pytest.approx(math.radians(2), rel=0.05)


def test_the_narrower_entry_holds_key_by_key():
    sensors = {"all": {"delay_s": 0.1, "rate_hz": 20}, "gyros": {"rate_hz": 50}, "q": {"bias_dps": 0}}
    hardware = Scenario(sensors=sensors, sensor_noise=True).hardware
    assert hardware.rate[[P, Q, ALPHA]].tolist() == [50, 50, 20]
    assert hardware.bias[[P, Q]].tolist() == [3e-5, 0]
    assert (hardware.delay == 0.1).all()


def test_flight_test_is_exact_without_its_noise():
    noisy = load_scenario("flight_test")
    exact = noisy.changed({"sensor_noise": False}).hardware
    assert noisy.hardware.noise.any() and not (exact.noise.any() or exact.bias.any())
    assert (exact.delay[ROLL], exact.rate[ALTITUDE]) == (0.09, 12.5)


def test_a_bias_fault_arrives_as_late_as_the_truth():
    fault = {"kind": "sensor_bias", "sensor": "altitude", "size_m": 5, "at_s": 1}
    readings = read(130, lambda _: 0.0, sensors={"all": {"delay_s": 0.2}}, faults=[fault])
    assert readings[[119, 120], ALTITUDE].tolist() == [0, 5]


def test_the_further_sensors_leave_the_others_noise_alone():
    sensors = Sensors.of(Scenario(sensor_noise=True), 4)
    both = [(sensors.auxiliary(k, np.zeros(9)), sensors.step(k, np.zeros(12))) for k in range(1500)]
    auxiliary, readings = map(np.array, zip(*both, strict=True))
    np.testing.assert_array_equal(readings, read(1500, lambda _: 0.0, 4, sensor_noise=True))
    np.testing.assert_allclose(auxiliary.std(axis=0), np.repeat([5e-4, 0.04, 0.05], 3), rtol=0.1)


def test_each_aircraft_of_a_bank_has_its_own_sensors_and_restarts_alone():
    bank, calm = SensorBank(2), np.zeros((2, 12))
    bank.reset(None, calm, Hardware(delay=np.array([[0.02], [0.05]])))
    assert [bank.step(calm + step, calm) for step in range(10)][-1][:, 0].tolist() == [7, 4]
    bank.reset([True, False], calm - 1, Hardware(delay=0.03))
    assert bank.step(calm + 10, calm)[:, 0].tolist() == [-1, 5]
    with pytest.raises(InputError, match="delay"):
        bank.reset(None, calm, Hardware(delay=2.0))
