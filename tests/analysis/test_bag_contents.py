"""Thrust, guidance, users' code and other aircraft, through a bag, `export` and `replay`."""

import csv
import sys

import numpy as np
import pytest

from flight_rl import InputError, Scenario, load_controller, load_scenario
from flight_rl.analysis import bag_reader
from flight_rl.analysis.bag_reader import Bag
from flight_rl.analysis.export import export_flight
from flight_rl.analysis.replay import replay
from flight_rl.flight.loop import Flight
from flight_rl.plants.aircraft import load_plant
from flight_rl.recording import bag_writer, mcap_reader
from flight_rl.recording.bag_steps import HeldSteps, to_step
from flight_rl.recording.bag_writer import record

LAW = """
from pathlib import Path
from flight_rl.control.interface import AttitudeLoop

Path(__file__).with_name("imported").touch()


class Law(AttitudeLoop):
    partner = "pid"

    def __init__(self, lever=0.25):
        self.lever = lever
        self.reset()

    def reset(self):
        super().reset()
        self.steps = 0

    def sense(self, extra):
        self.side_force = extra.specific_force[1]

    def _command(self, reading, reference, pitch):
        self.steps += 1
        self.throttle = (self.lever, 0.75) if self.steps > 10 else None
        return reading[7] - pitch, reading[6] - (reference.heading or 0), 0.01 * self.side_force

    def sensor_health(self):
        return (False,) * 4 + (self.steps > 20,) + (False,) * 7
"""
SCENARIO = Scenario(
    duration_s=0.5,
    sensor_noise=True,
    reference={"heading": [{"at_s": 0, "over_s": 0.2, "to_deg": 10}]},
    faults=[{"kind": "engine_failure", "engine": "left", "at_s": 0.3}],
)


def fly(path, controller, scenario=SCENARIO, plant=None):
    pilot = load_controller(controller) if plant is None else load_controller(controller, plant)
    flight, samples = Flight(scenario, pilot, 3, plant), []
    with record(path, flight, controller) as recorder:
        recorder.conclude(result := flight.run([recorder, samples.append]))
    return samples, result


def exported(path):
    with Bag(path) as bag:
        export_flight(path / "flight.csv", bag)
    with (path / "flight.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    return {name: [float(row[name]) if row[name] else None for row in rows] for name in rows[0]}


@pytest.fixture
def law(tmp_path):
    (tmp_path / "law.py").write_text(LAW)
    return f"{tmp_path / 'law.py'}:Law"


def test_every_companion_comes_back_and_is_exported(law, tmp_path):
    samples, result = fly(tmp_path / "bag", law)
    with Bag(tmp_path / "bag") as bag:
        read = list(bag.samples())
        assert bag.result == result.as_dict()
        assert bag.info.senses and bag.info.source_sha256 == result.controller_sha256 != ""
    assert [s.sensor_health for s in read[1:20]] == [None] * 19
    np.testing.assert_equal(read[:1] + read[20:], samples[:1] + samples[20:])
    table = exported(tmp_path / "bag")
    assert table["engine_1_throttle"] == [None] * 10 + [0.25] * 40
    assert table["engine_1_health"] == [1] * 30 + [0] * 20
    assert table["alpha_blamed"] == [0] * 20 + [1] * 30
    assert table["reference_heading_rad"] == [s.reference.heading for s in samples]
    assert table["reference_airspeed_mps"] == [None] * 50
    assert table["aileron_deflection_rad"] == [s.motion[1] for s in samples]
    assert table["specific_force_z_mps2"] == [s.motion[5] for s in samples]
    assert table["measured_velocity_down_mps"] == [s.auxiliary[8] for s in samples]


def test_a_bag_names_a_users_code_and_never_runs_it(law, tmp_path):
    fly(tmp_path / "bag", law)
    (tmp_path / "imported").unlink()
    for name in [name for name, module in sys.modules.items() if hasattr(module, "Law")]:
        del sys.modules[name]
    with Bag(tmp_path / "bag") as bag, pytest.raises(InputError, match=r"law\.py:Law.*--controller"):
        replay(bag)
    assert not (tmp_path / "imported").exists()


def test_replay_to_a_users_controller_by_name_or_as_an_object(law, tmp_path):
    fly(tmp_path / "bag", law)
    made = type(load_controller(law).attitude_loop)
    with Bag(tmp_path / "bag") as bag:
        for same in (law, made, made()):
            result = replay(bag, same)
            assert (result.steps, result.first_different_step, result.notes) == (50, None, [])
        other = replay(bag, made(lever=0.5))
        assert (other.first_different_step, other.max_throttle_difference) == (10, 0.25)
        (tmp_path / "law.py").write_text(f"{LAW}# edited\n")
        assert "has changed" in replay(bag, law).notes[0]


def test_sensors_that_the_flight_did_not_read_are_simulated_for_replay(tmp_path):
    class Listener:
        def reset(self):
            self.heard = []

        def sense(self, extra):
            self.heard.append(extra.specific_force[2])

        def step(self, state, reference):
            return [0, 0, 0]

    samples, _ = fly(tmp_path / "bag", "pid", Scenario(duration_s=0.2))
    with Bag(tmp_path / "bag") as bag:
        replay(bag, listener := Listener())
    assert listener.heard == [sample.motion[5] for sample in samples]


def test_another_aircraft_replays_exactly_from_the_bag_alone(tmp_path, monkeypatch):
    pytest.importorskip("jsbsim")
    plant = load_plant("c172p")
    fly(
        tmp_path / "bag", "pid", load_scenario("nominal", plant).model_copy(update={"duration_s": 0.5}), plant
    )
    monkeypatch.setitem(sys.modules, "jsbsim", None)
    with Bag(tmp_path / "bag") as bag:
        assert (bag.info.scenario.aircraft, bag.info.airframe) == ("c172p", plant.airframe)
        assert replay(bag).first_different_step is None


@pytest.mark.parametrize("controller", ["paper-hybrid", "law"])
def test_steps_encoded_together_are_the_same_bytes(controller, law, tmp_path):
    faults = [
        {"kind": "inverted", "surface": "rudder", "at_s": 0.1},
        {"kind": "icing", "fraction": 0.5, "at_s": 0.2},
        *SCENARIO.faults,
    ]
    scenario = Scenario(duration_s=0.5, reference=SCENARIO.reference, faults=faults)
    samples, _ = fly(tmp_path / "bag", law if controller == "law" else controller, scenario)
    if controller == "law":  # whose own throttles never move
        samples[15::2] = [
            s._replace(actuation=s.actuation._replace(throttle=(s.step / 50, 1.0))) for s in samples[15::2]
        ]
    kinds = [{"pitch": None}, {"heading": None}, {"heading": None, "airspeed": 80}]
    references = [sample.reference._replace(**kinds[sample.step % 3]) for sample in samples]
    held, steps = HeldSteps(), [{} for _ in samples]
    for sample, reference in zip(samples, references, strict=True):
        held.add(sample, reference)
    for ticks, together in held.take():
        for topic, data in together.items():
            for tick, row in zip(ticks, np.frombuffer(data, np.uint8).reshape(len(ticks), -1), strict=True):
                steps[tick][topic] = row.tobytes()
    assert steps == list(map(to_step, samples, references))


def test_a_thinned_trace_holds_the_learners_latest_report(tmp_path, monkeypatch):
    samples, _ = fly(tmp_path / "bag", "paper-hybrid", Scenario(duration_s=1))
    monkeypatch.setattr(bag_reader, "_TRACE_CAPACITY", 28)
    with Bag(tmp_path / "bag") as bag:
        trace = bag.trace()
    np.testing.assert_equal(trace["state"], [sample.state for sample in samples[::7]])
    reports = [samples[step // 10 * 10].learner.effectiveness for step in range(0, 100, 7)]
    np.testing.assert_equal(trace["identified"], reports)


def test_an_export_is_the_same_however_the_bag_is_cut_into_blocks(law, tmp_path, monkeypatch):
    monkeypatch.setattr(bag_writer, "_CHUNK_STEPS", 3)
    for number, controller in enumerate((law, "paper-hybrid")):
        fly(path := tmp_path / str(number), controller)
        whole = exported(path)
        with monkeypatch.context() as patch:
            patch.setattr(mcap_reader, "BATCH_BYTES", 1)
            assert exported(path) == whole
