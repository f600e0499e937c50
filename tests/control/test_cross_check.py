"""The cross-check, on recorded flights and in `hybrid`'s loop."""

from functools import cache

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flight_rl import fly, load_controller, load_scenario
from flight_rl.airframe import default_airframe
from flight_rl.control.estimation.estimator import Estimator
from flight_rl.control.estimation.sensor_signal import UNITS
from flight_rl.control.interface import DT, EAST, HEADING, NORTH, STATES
from flight_rl.flight.sensors import Sensors

TASK = {
    "duration_s": 30,
    "reference": {
        "altitude": [{"at_s": 2, "over_s": 25, "by_m": 100}],
        "roll": [{"at_s": 6, "to_deg": 25}, {"at_s": 20, "to_deg": -15}],
    },
}
SENSORS = STATES[:NORTH]
SIZE_KEYS = {"p": "size_dps", "q": "size_dps", "r": "size_dps", "airspeed": "size_mps", "altitude": "size_m"}
ONSET, RETURN = 5, 24  # s

# In deg/s, m/s, deg and m: a jump, and how near the truth a replaced reading stays.
JUMPS = dict(zip(SENSORS, (20, -10, 10, -60, 8, 0.5, 1, -5, 30, 10), strict=True))
ACCURACY = dict(zip(SENSORS, (0.3, 0.3, 0.1, 0.2, 0.15, 0.15, 0.4, 0.4, 0.2, 2), strict=True))


def fault(kind, sensor, size=None, **keys):
    sized = {} if size is None else {SIZE_KEYS.get(sensor, "size_deg"): size}
    return {"kind": f"sensor_{kind}", "sensor": sensor, "at_s": ONSET, **sized, **keys}


def scenario(base="sensor_noise", **changes):
    return load_scenario(base).changed(TASK | changes)


def record(flown):
    samples = []
    fly(flown, "indi", observers=[samples.append])
    return np.array([sample.state for sample in samples]), np.array([sample.reading for sample in samples])


@cache
def truth():
    return record(scenario())[0]


def read(*faults, base="sensor_noise"):
    sensors = Sensors.of(scenario(base, faults=faults))
    return np.array([sensors.step(step, state) for step, state in enumerate(truth())])


def check(readings):
    """The values and the blame of each step. The estimator's kernel is the one that is compiled already."""
    estimator, command = Estimator(), np.array([default_airframe().trim_command])
    values, blamed = np.empty_like(readings), np.empty(readings.shape, bool)
    for step, reading in enumerate(readings):
        estimator.update(reading[None], command)
        values[step], blamed[step] = estimator.checks["values"][0], estimator.checks["blamed"][0]
    return values, blamed


def named(blamed):
    return [name for name, flags in zip(STATES, blamed.T, strict=True) if flags.any()]


def mean_error(values, sensor, start, end=None):
    column, steps = STATES.index(sensor), slice(round(start / DT), end and round(end / DT))
    return np.abs(values - truth())[steps, column].mean() / UNITS[column]


@pytest.mark.parametrize("sensor", SENSORS)
@pytest.mark.parametrize("kind", ["bias", "freeze", "dropout"])
def test_a_failed_sensor_is_named_replaced_and_taken_back(kind, sensor):
    readings = read(fault(kind, sensor, JUMPS[sensor] if kind == "bias" else None, until_s=RETURN))
    values, blamed = check(readings)
    assert named(blamed) == [sensor]
    assert not blamed[: round(ONSET / DT)].any()
    assert blamed[round((ONSET + 1) / DT) : round(RETURN / DT), STATES.index(sensor)].all()
    assert mean_error(values, sensor, ONSET, RETURN) < ACCURACY[sensor]
    assert not blamed[-200:].any()
    assert (values[-200:] == readings[-200:]).all()


@pytest.mark.parametrize(
    ("sensor", "rate"),
    list(zip(SENSORS, (0.5, -0.5, 0.5, -3, 0.7, 1, 1, -1, 2, 70), strict=True)),
)
def test_a_drifting_sensor_is_outvoted(sensor, rate):
    values, blamed = check(read(fault("drift", sensor, rate, every_s=1)))
    assert named(blamed) == [sensor]
    assert mean_error(values, sensor, 28) < 0.15 * abs(rate) * (28 - ONSET)


@pytest.mark.parametrize(("sensor", "size"), [("alpha", -8), ("airspeed", -60), ("beta", 16), ("roll", 20)])
def test_a_sensor_that_is_wrong_from_the_start_is_outvoted(sensor, size):
    values, blamed = check(read(fault("bias", sensor, size, at_s=0)))
    assert named(blamed) == [sensor]
    assert mean_error(values, sensor, 20) < 0.1 * abs(size)


@pytest.mark.parametrize(("sensor", "size"), [("beta", 2), ("roll", 3), ("altitude", 40)])
def test_the_end_of_an_unnoticed_drift_is_not_taken_for_a_fault(sensor, size):
    readings = read(fault("drift", sensor, size, every_s=12, at_s=6, until_s=18))
    values, blamed = check(readings)
    assert not blamed.any()
    assert (values[-200:] == readings[-200:]).all()


def test_a_flickering_gyro_gives_way_to_its_estimate_altogether():
    readings = read(fault("dropout", "p", probability=0.5), base="flight_test")
    values, blamed = check(readings)
    assert blamed[600:, 0].all()
    assert not (values == readings)[600:, 0].any()
    assert (values[600::2, 0] == values[601::2, 0]).all()  # held, as the angles are at 50 Hz


ROUNDED = {
    "gyros": {"resolution_dps": 0.06, "bias_dps": 0.1},
    "attitude": {"resolution_deg": 0.05, "delay_s": 0.2},
    "vanes": {"resolution_deg": 0.1},
    "airspeed": {"resolution_mps": 0.5},
    "position": {"rate_hz": 1},
}


@pytest.mark.parametrize(
    "changes",
    [
        {"turbulence": "severe", "wind": {"east_mps": 20}, "faults": [{"kind": "icing", "fraction": 1}]},
        {"gusts": [{"at_s": 4, "over_s": 0.5, "north_mps": 15}, {"at_s": 9, "over_s": 15, "down_mps": -15}]},
        {"faults": [{"kind": "stuck", "surface": "elevator", "angle_deg": -10, "at_s": 8}]},
        {"faults": [{"kind": "stuck", "surface": "rudder", "angle_deg": -15, "at_s": 8}]},
        {"faults": [{"kind": "inverted", "surface": "aileron", "at_s": 18}]},
        {"faults": [{"kind": "engine_failure", "engine": "left"}]},
        {"sensors": ROUNDED, "sensor_noise": False},
    ],
)
def test_healthy_readings_pass_bit_for_bit(changes):
    readings = record(scenario("flight_test", **changes))[1]
    values, blamed = check(readings)
    assert not blamed.any()
    assert (values == readings).all()


def test_a_settled_flight_that_moves_in_fits_and_starts_has_no_frozen_gyro():
    readings = np.tile(truth()[0] * np.isin(STATES, ("airspeed", "altitude")), (600, 1))
    readings[:300, STATES.index("q")] = np.random.default_rng(0).normal(0, 1e-11, 300)
    assert named(check(readings)[1]) == []


def test_a_wrapping_heading_single_precision_and_no_position_are_no_faults():
    readings = read(base="nominal")
    readings[:, HEADING] = (readings[:, HEADING] - 0.2) % (2 * np.pi)
    readings[:, [NORTH, EAST]] = 0.0
    readings = readings.astype(np.float32).astype(np.float64)
    values, blamed = check(readings)
    assert not blamed.any()
    assert (values == readings).all()


@settings(max_examples=20, derandomize=True, deadline=None, database=None)
@given(
    st.lists(st.tuples(st.integers(0, 11), st.floats() | st.floats(-4, 4), st.integers(0, 299)), max_size=20)
)
def test_the_values_are_finite_whatever_is_read(failures):
    readings = truth()[500:800].copy()
    for column, value, start in failures:
        readings[start:, column] = value
    assert np.isfinite(check(readings)[0]).all()


@pytest.mark.parametrize(
    "failure",
    [
        fault("bias", "alpha", 10),
        fault("freeze", "roll"),
        fault("freeze", "p", at_s=0),
        fault("bias", "q", -20, at_s=0),
        fault("dropout", "altitude", at_s=0),
    ],
)
def test_hybrid_flies_on_and_names_the_sensor(failure):
    result = fly(scenario("nominal", faults=[failure], altitude_m=3000), load_controller("hybrid"))
    assert result.nmae_percent < 1.0
    assert result.blamed_sensors == [failure["sensor"]]
