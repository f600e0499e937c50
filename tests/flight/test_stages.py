"""The sensors, the fault injector, the simulator stage and the score."""

import math

import numpy as np
import pytest

from flight_rl import InputError, Reference, Scenario, fly, load_scenario
from flight_rl.control.interface import ALPHA, ALTITUDE, BETA, PITCH, ROLL, Q
from flight_rl.flight.faults import Fault
from flight_rl.flight.injector import FaultInjector
from flight_rl.flight.score import Score
from flight_rl.flight.sensors import Sensors
from flight_rl.flight.simulator import Simulator
from flight_rl.flight.trace import Trace
from flight_rl.plants.interface import Damage

COMMAND = np.radians([-4.0, 10.0, 2.0])


@pytest.mark.parametrize(
    ("fault", "degrees"),
    [
        ({"kind": "effectiveness", "factor": 0.3}, 3.0),
        ({"kind": "inverted"}, -10.0),
        ({"kind": "limit", "limit_deg": 5}, 5.0),
        ({"kind": "offset", "angle_deg": 1}, 11.0),
        ({"kind": "stuck", "angle_deg": -15}, -15.0),
        ({"kind": "stuck"}, 5.0),
    ],
)
def test_a_surface_fault_acts_from_its_onset_until_its_end(fault, degrees):
    injector = FaultInjector([Fault(surface="aileron", at_s=1, until_s=2, **fault)])
    np.testing.assert_array_equal(injector.step(99, COMMAND / 2).surfaces, COMMAND / 2)
    for step in (100, 199):
        actuation = injector.step(step, COMMAND)
        np.testing.assert_allclose(np.degrees(actuation.surfaces), [-4, degrees, 2])
        assert actuation.failed == (False, True, False)
    np.testing.assert_array_equal(injector.step(200, COMMAND).surfaces, COMMAND)


def test_clearing_restores_the_aircraft_and_spares_faults_yet_to_come():
    injector = FaultInjector([Fault(kind="icing", fraction=1, at_s=5)])
    injector.faults.inject(Fault(kind="tail_loss", fraction=0.75))
    injector.faults.inject(Fault(kind="inverted", surface="elevator"))
    assert injector.step(0, COMMAND).effectiveness == (-0.25, 1, 1)
    injector.faults.clear(1, target="elevator")
    assert injector.step(1, COMMAND).effectiveness == (0.25, 1, 1)
    injector.faults.clear(2)
    assert injector.step(2, COMMAND).damage == Damage()
    assert injector.step(500, COMMAND).damage == Damage(icing=1.0)


def test_noise_has_the_bias_and_variance_of_the_papers_table():
    sensors = Sensors(noisy=True, seed=3)
    readings = np.array([sensors.step(step, np.zeros(12)) for step in range(20_000)])
    table = {
        Q: (3e-5, 4e-7),
        PITCH: (4e-3, 1e-9),
        BETA: (1.8e-3, 7.5e-8),
        ALTITUDE: (8e-3, 4.5e-3),
        ALPHA: (0, 0),
    }
    for index, (bias, variance) in table.items():
        assert readings[:, index].mean() == pytest.approx(bias, abs=4 * math.sqrt(variance / len(readings)))
        assert readings[:, index].var() == pytest.approx(variance, rel=0.05)


@pytest.mark.parametrize(
    ("fault", "expected"),
    [
        ({"kind": "sensor_bias", "size_m": 7}, 157),
        ({"kind": "sensor_drift", "size_m": 8, "every_s": 2}, 152),
        ({"kind": "sensor_freeze"}, 100),
        ({"kind": "sensor_dropout"}, math.nan),
    ],
)
def test_a_sensor_fault_changes_that_sensor_alone(fault, expected):
    sensors = Sensors(faults=[Fault(sensor="altitude", at_s=1, until_s=2, **fault)])
    readings = np.array([sensors.step(step, np.full(12, float(step))) for step in range(201)])
    np.testing.assert_array_equal(readings[[99, 150, 200], ALTITUDE], [99, expected, 200])
    np.testing.assert_array_equal(readings[:, ROLL], range(201))


def test_the_score_against_its_definition():
    rng = np.random.default_rng(0)
    states, commands, wanted = (
        rng.normal(size=(2500, 12)),
        rng.normal(size=(2500, 3)),
        rng.normal(size=(2500, 3)),
    )
    score = Score(tracks_pitch=False)
    for state, command, reference in zip(states, commands, wanted, strict=True):
        score.add(Reference(*reference), command, state)
    ranges = 100, np.ptp(wanted[:, 1]), math.radians(10)
    errors = np.abs(states[:, [ALTITUDE, ROLL, BETA]] - wanted).mean(axis=0)
    assert list(score.channel_nmae_percent().values()) == pytest.approx(100 * errors / ranges)
    activity = np.degrees(np.abs(np.diff(commands, axis=0)).mean(axis=0))
    assert list(score.activity_deg_per_step().values()) == pytest.approx(activity)


def test_the_seed_decides_noise_and_turbulence():
    for weather in ({"sensor_noise": True}, {"turbulence": "light"}):
        hashes = [fly(Scenario(duration_s=1, **weather), "pid", seed).trajectory_sha256 for seed in (1, 1, 2)]
        assert hashes[0] == hashes[1] != hashes[2]


@pytest.mark.parametrize(
    "condition",
    [
        {"servos": {"lag_s": 0.05}},
        {"servos": {"delay_s": 0.03}},
        {"servos": {"elevator_rate_dps": 5}},
        {"wind": {"down_mps": 3}},
        {"gusts": [{"at_s": 1, "over_s": 1, "east_mps": 5}]},
        {"faults": [{"kind": "cg_shift", "aft_m": 0.1, "at_s": 1}]},
    ],
)
def test_each_condition_of_a_scenario_reaches_the_aircraft(condition):
    calm, changed = Trace(), Trace()
    fly(Scenario(duration_s=3), "pid", observers=[calm])
    fly(Scenario(duration_s=3, **condition), "pid", observers=[changed])
    assert np.abs(changed["state"] - calm["state"]).max() > 0.01


def test_ground_contact_ends_a_flight_by_name():
    result = fly(Scenario(altitude_m=2), "pid")
    assert (result.outcome, result.reason) == ("lost_control", "ground contact")
    assert math.isfinite(result.nmae_percent)


def test_a_set_point_replaces_the_manoeuvre_and_a_bad_one_is_refused():
    simulator, injector = Simulator(load_scenario("nominal")), FaultInjector()
    simulator.steer(2100.0, 0.1)
    with pytest.raises(InputError, match="bank"):
        simulator.steer(2200.0, math.nan)
    simulator.step(injector.step(0, np.zeros(3)))
    assert simulator.reference == Reference(2100.0, 0.1)


def test_a_long_trace_is_thinned_evenly():
    trace = Trace(capacity=100)
    fly(Scenario(duration_s=7), "pid", observers=[trace])
    np.testing.assert_allclose(trace["time"], np.arange(0, 700, 8) / 100)


@pytest.mark.parametrize(
    ("fault", "degrees"),
    [
        ({"kind": "runaway", "rate_dps": 20}, [10.2, 15.2, 37.24]),
        ({"kind": "runaway", "rate_dps": -40}, [9.6, -0.4, -37.24]),
        ({"kind": "runaway", "rate_dps": 20, "angle_deg": -3}, [9.8, 4.8, -3]),
        ({"kind": "oscillation", "amplitude_deg": 2, "frequency_hz": 1}, [10, 12, 10]),
    ],
)
def test_a_surface_that_moves_by_itself(fault, degrees):
    injector = FaultInjector([Fault(surface="aileron", at_s=1, **fault)])
    aileron = np.array([injector.step(step, COMMAND).surfaces[1] for step in range(301)])
    np.testing.assert_allclose(np.degrees(aileron[[100, 125, 300]]), degrees)


def test_a_lasting_fault_is_as_it_was_once_a_short_one_ends():
    faults = [
        Fault(kind="stuck", surface="rudder", at_s=0.2),
        Fault(kind="stuck", surface="rudder", angle_deg=5, at_s=1, until_s=2),
        Fault(kind="sensor_dropout", sensor="altitude", at_s=1, until_s=2),
        Fault(kind="sensor_freeze", sensor="altitude", at_s=1.2),
    ]
    injector, sensors = FaultInjector(faults), Sensors(faults=faults)
    rudder = [injector.step(step, np.full(3, step / 1000)).surfaces[2] for step in range(300)]
    altitude = [sensors.step(step, np.full(12, float(step)))[ALTITUDE] for step in range(300)]
    assert (rudder[50], rudder[150], rudder[250]) == (0.019, math.radians(5), 0.019)
    assert math.isnan(altitude[150]) and altitude[250] == 120


def test_nothing_is_kept_of_faults_that_have_ended():
    injector, sensors = FaultInjector(), Sensors()
    sizes = []
    for step in range(0, 600, 2):
        for stage in (injector, sensors):
            stage.faults.inject(Fault(kind="stuck", surface="rudder", at_s=step / 100))
            stage.faults.inject(Fault(kind="sensor_freeze", sensor="q", at_s=step / 100))
        for offset in (0, 1):
            injector.step(step + offset, COMMAND)
            sensors.step(step + offset, np.zeros(12))
            for stage in (injector, sensors):
                stage.faults.clear(step)
        owners = (injector, sensors, injector.faults, sensors.faults)
        sizes.append(
            sum(len(kept) for owner in owners for kept in vars(owner).values() if hasattr(kept, "__len__"))
        )
    assert sizes[-1] == sizes[0]


@pytest.mark.parametrize(("engine", "sign"), [("left", 1), ("right", -1)])
def test_the_rudder_holds_the_nose_against_a_failed_engine(engine, sign):
    trace = Trace()
    fly(Scenario(duration_s=20, faults=[{"kind": "engine_failure", "engine": engine}]), "pid", 0, [trace])
    assert -sign * trace["command"][-1, 2] > math.radians(1)
