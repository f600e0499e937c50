"""The default controller: its tracking on ideal and real hardware, and what each part of it earns."""

import dataclasses
import itertools
import re
from pathlib import Path

import numpy as np
import pytest

import citation_sim
from flight_rl import Scenario, fly, load_controller, load_scenario
from flight_rl.airframe import default_airframe
from flight_rl.control.baselines.pid import PidAltitudeLoop
from flight_rl.control.interface import ALTITUDE, DT, SURFACES
from flight_rl.flight.loop import Flight
from flight_rl.plants.citation import CitationPlant
from tests.control.flights import HARDWARE, adapted, scenario, traced, weakened

README_COLUMNS = ("nominal", "elevator_70", "aileron_90", "elevator_inverted", "flight_test")


def readme_row(controller):
    page = (Path(__file__).parents[2] / "README.md").read_text(encoding="utf-8")
    [row] = re.findall(rf"^\| \**`{controller}`[^|]*\|(.*)\|$", page, re.MULTILINE)
    return [cell.strip(" *") for cell in row.split("|")]


@pytest.mark.parametrize("controller", ["hybrid", "indi", "adaptive-pid", "pid"])
def test_the_readmes_figures(controller):
    pilot = load_controller(controller)
    for name, figure in zip(README_COLUMNS, readme_row(controller), strict=True):
        result = fly(name, pilot)
        assert result.outcome == ("lost_control" if figure == "lost" else "completed"), name
        assert figure == "lost" or result.nmae_percent == pytest.approx(float(figure), rel=0.15), name


@pytest.mark.parametrize(
    ("name", "nmae"),
    [("elevator_90", 1.8), ("elevator_limit", 0.111), ("servos", 0.11), ("online_training", 2.6)],
)
def test_tracking(hybrid, name, nmae):
    assert traced(name, hybrid)[0].nmae_percent <= nmae
    assert hybrid.attitude_loop.status().reversions == 0


@pytest.mark.parametrize(
    ("changes", "nmae"),
    [
        ({}, 0.22),
        ({"sensor_noise": True, "faults": [weakened("elevator", -1)]}, 1.0),
        ({"faults": [weakened(surface, 2, 0) for surface in SURFACES]}, 0.3),
        ({"faults": [weakened(surface, 0.5, 0) for surface in SURFACES]}, 0.3),
        ({"servos": {"delay_s": 0.12}}, 0.35),
    ],
)
def test_flight_test_hardware_and_its_margins(hybrid, changes, nmae):
    assert traced(scenario("nominal", True, **changes), hybrid)[0].nmae_percent <= nmae


@pytest.mark.parametrize(
    "changes",
    [
        {"servos": {"delay_s": 0.2}, "airspeed_mps": 140, "altitude_m": 1000},
        {"sensors": {"all": {"delay_s": 0.2}}, "altitude_m": 5000},
        {"sensors": {"all": {"rate_hz": 25}}, "airspeed_mps": 140},
        {"sensors": {"gyros": {"resolution_dps": 0.061}}},
        HARDWARE,
    ],
)
def test_late_slow_or_coarse_hardware_neither_oscillates_nor_looks_like_a_fault(hybrid, changes):
    result, trace = traced(scenario("nominal", duration_s=65, **changes), hybrid)
    assert result.nmae_percent < 0.5
    assert trace["identified"].min() > 0.4
    assert np.degrees(np.ptp(trace["command"][-100:], axis=0)).max() < 1.0


def test_in_turbulence_it_beats_the_baselines_behind_the_same_servos(hybrid):
    rough = scenario("servos", duration_s=60, turbulence="moderate")
    result, trace = traced(rough, hybrid)
    assert all(
        result.nmae_percent < fly(rough, rival).nmae_percent for rival in ("pid", "adaptive-pid", "indi")
    )
    np.testing.assert_allclose(trace["identified"], 1.0, atol=0.4)


def test_activity_beside_the_pids(hybrid):
    ours, theirs = (fly("sensor_noise", pilot).activity_deg_per_step for pilot in (hybrid, "pid"))
    assert sum(ours.values()) <= sum(theirs.values()) / 2


def test_idhp_its_critic_and_the_altitude_policy_each_take_their_share_of_the_error(hybrid):
    flown = scenario("fc2", duration_s=60)
    ours = fly(flown, hybrid).nmae_percent
    assert ours < 0.85 * fly(flown, adapted(flight_rates={"actor": [0, 0, 0], "critic": 0})).nmae_percent
    assert ours < 0.995 * fly(flown, adapted(discount=0)).nmae_percent
    with_pid = dataclasses.replace(adapted(), altitude_loop=PidAltitudeLoop())
    assert ours < fly(flown, with_pid).nmae_percent


def test_the_leak_bounds_the_adaptive_weights(hybrid):
    leakless, flown = adapted(leak=0), scenario("fc2", duration_s=35)
    changes = [
        fly(flown, pilot) and pilot.attitude_loop.status().weight_change for pilot in (hybrid, leakless)
    ]
    assert changes[0] < changes[1] / 2


def test_taken_for_ideal_the_hardware_spoils_the_flight():
    assert fly(scenario("flight_test", duration_s=30), adapted(identify_servos=False)).nmae_percent > 2.0


@pytest.mark.parametrize(("surface", "factor"), [("elevator", -0.6), ("aileron", 0.2), ("aileron", -1.0)])
def test_effectiveness_is_identified_on_flight_test_hardware(hybrid, surface, factor):
    flown = scenario("fc2", True, duration_s=60, sensor_noise=True, faults=[weakened(surface, factor, 21.5)])
    assert traced(flown, hybrid)[0].nmae_percent < 1.2
    expected = [factor if name == surface else 1.0 for name in SURFACES]
    np.testing.assert_allclose(hybrid.attitude_loop.status().effectiveness, expected, rtol=0.3)


def test_a_weak_reversed_elevator_is_found_by_rocking_it(hybrid):
    """As the command runs to its stop, the shifted centre of gravity makes it look weak but not reversed."""
    faults = [{"kind": "cg_shift", "aft_m": 0.1}, weakened("elevator", -0.15, 6)]
    traced(scenario(hardware=True, duration_s=30, airspeed_mps=100, sensor_noise=True, faults=faults), hybrid)
    assert hybrid.attitude_loop.status().effectiveness[0] == pytest.approx(-0.15, abs=0.06)


def test_an_hour_of_level_flight_leaves_the_recovery_as_it_was(hybrid):
    def worst_error_after_inversion(onset):
        errors = []
        flown = Scenario(duration_s=onset + 20, sensor_noise=True, faults=[weakened("elevator", -1, onset)])

        def observe(sample):
            if sample.step * DT >= onset:
                errors.append(abs(sample.state[ALTITUDE] - 2000))

        assert fly(flown, hybrid, observers=[observe]).outcome == "completed"
        assert hybrid.attitude_loop.status().reversions == 0
        return max(errors)

    assert worst_error_after_inversion(3600) < worst_error_after_inversion(30) + 2.0


def test_the_monitor_saves_the_aircraft_from_a_learning_rate_far_too_high():
    pilot = adapted(flight_rates={"actor": [0.1] * 3, "critic": 0.001})
    result, _ = traced(scenario("servos", duration_s=60), pilot)
    assert result.channel_nmae_percent["roll"] < 1.0
    status = pilot.attitude_loop.status()
    assert status.reversions > 0
    assert status.learning


def test_reverted_and_not_learning_it_flies_as_the_frozen_policy():
    pilot = load_controller("hybrid")
    pilot.attitude_loop.revert()
    pilot.attitude_loop.learning = False
    flown = scenario(duration_s=10, reference={"roll": [{"at_s": 5, "to_deg": 15}]})
    _, trace = traced(flown, "sac")
    references = flown.reference.references(2000.0)
    commands = [pilot.step(reading, next(references)) for reading in trace["reading"]]
    np.testing.assert_allclose(commands[:100], trace["command"][:100], atol=1e-6)


def test_spikes_on_every_sensor_cost_next_to_nothing(hybrid):
    sizes = {
        "q": "size_dps",
        "roll": "size_deg",
        "beta": "size_deg",
        "alpha": "size_deg",
        "altitude": "size_m",
    }
    spikes = [
        {"kind": "sensor_bias", "sensor": sensor, key: 90, "at_s": 10 + 3 * i, "until_s": 10.01 + 3 * i}
        for i, (sensor, key) in enumerate(sizes.items())
    ]
    clean, spiky = (fly(scenario("fc2", duration_s=30, faults=faults), hybrid) for faults in ([], spikes))
    assert spiky.nmae_percent < 1.2 * clean.nmae_percent


@pytest.mark.parametrize("seed", range(3))
def test_it_does_not_lean_on_this_plants_derivatives(hybrid, seed):
    """Each main derivative is up to 30 % off, and each step's command is flown a step later still."""
    rng, nominal = np.random.default_rng(seed), citation_sim.Citation().coefficients
    lateral = itertools.product(("roll", "yaw"), ("beta", "p", "r", "aileron", "rudder"))
    terms = [*lateral, ("pitch", "q"), ("side", "beta")]
    coefficients = nominal.replace({term: nominal[term] * rng.uniform(0.7, 1.3) for term in terms})
    flown = scenario("elevator_inverted", servos={"delay_s": 0.01})
    result = Flight(flown, hybrid, plant=CitationPlant("other", default_airframe(), coefficients)).run()
    assert result.outcome == "completed"
    assert result.nmae_percent <= 0.13


@pytest.mark.parametrize(
    ("aircraft", "name", "nmae"),
    [
        ("c172p", "elevator_inverted", 0.3),
        ("global5000", "elevator_70", 0.3),
        ("j3cub", "nominal", 0.15),  # needs its strong roll damping fed forward
        ("j3cub", "flight_test", 0.7),  # needs the yaw damper that it lacks
    ],
)
def test_the_shipped_weights_fly_other_aircraft(aircraft, name, nmae):
    pytest.importorskip("jsbsim")
    result = fly(load_scenario(name, aircraft), "hybrid")
    assert result.outcome == "completed"
    assert result.nmae_percent <= nmae


def test_an_oscillating_surface_is_not_taken_for_a_reversed_one(hybrid):
    """The reply to it fits a false delay, under which the first test would show the wrong sign."""
    for frequency_hz in (1.9, 2.088, 2.3):
        fault = {"kind": "oscillation", "surface": "elevator", "amplitude_deg": 0.25849, "at_s": 18.911}
        flown = scenario("fc2", duration_s=65, faults=[fault | {"frequency_hz": frequency_hz}])
        assert traced(flown, hybrid)[1]["identified"].min() >= 0.0
