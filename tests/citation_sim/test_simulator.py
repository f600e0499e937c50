import copy
import dataclasses
import pickle
import re
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

from citation_sim import Citation, CitationBatch, Gust, InputError, Servos, Wind

SERVOS = Servos(lag=0.05, rate_limit=(0.5, 0.7, 0.7), delay=0.035)
WIND = Wind(steady=(3, -2, 0), turbulence=2.0, gusts=(Gust(0.5, 2.0, (0, 0, -4)),))


def test_starts_as_the_reference_plant_does():
    state = Citation(5000, 140).reset()
    assert state == pytest.approx([0, 0, 0, 140, 0.055976, 0, 0, 0.003676, 0, 5000, 0, 0], abs=1e-6)


def test_a_command_acts_one_step_late(fly):
    plain, moved = fly(Citation(), np.zeros((2, 3))), fly(Citation(), np.full((2, 3), 0.1))
    assert (plain == moved).all(axis=1).tolist() == [True, False]


@pytest.mark.parametrize("damage", [{"cg_shift": 0.25}, {"tail_loss": 0.7}, {"icing": 1}])
def test_damage_acts_one_step_late(damage, fly):
    plant, commands = Citation(), np.full((2, 3), 0.1)
    plant.damage(**damage)
    assert (fly(plant, commands) == fly(Citation(), commands)).all(axis=1).tolist() == [True, False]


def test_reset_repeats_a_flight_and_clears_damage(fly, multisine):
    plant = Citation(servos=SERVOS, wind=WIND, seed=3)
    first = fly(plant, multisine(200))
    plant.damage(icing=1)
    plant.reset()
    assert np.array_equal(fly(plant, multisine(200)), first)
    assert plant.time == pytest.approx(2.0)


@pytest.mark.parametrize(
    "form", [list, tuple, np.float32, lambda c: np.repeat(c, 2)[::2], lambda c: c.astype(">f8"), np.int64]
)
def test_any_array_like_command_is_accepted(form, fly):
    command = np.array([0.0, 1.0, -1.0])
    assert np.array_equal(fly(Citation(), [form(command)] * 3), fly(Citation(), [command] * 3))


@pytest.mark.parametrize("extras", [{}, {"servos": SERVOS, "wind": WIND}])
def test_a_batch_flies_bit_for_bit_as_single_aircraft(extras, fly, multisine):
    altitudes, speeds, icing = [1000, 3000, 6000], [80, 110, 150], [0, 0.5, 1]
    commands = np.stack([multisine(300, seed) for seed in range(3)], axis=1)
    batch = CitationBatch(3, altitudes, speeds, seed=10, **extras)
    batch.damage(cg_shift=0.1, icing=icing)
    states = fly(batch, commands)
    for i in range(3):
        plant = Citation(altitudes[i], speeds[i], seed=10 + i, **extras)
        plant.damage(cg_shift=0.1, icing=icing[i])
        assert np.array_equal(fly(plant, commands[:, i]), states[:, i])
        for reading in ("surfaces", "velocity", "specific_force", "grounded"):
            assert np.array_equal(getattr(plant, reading), getattr(batch, reading)[i])


def test_repeat_holds_the_command(fly):
    commands = np.full((2, 3), 0.02)
    assert np.array_equal(
        CitationBatch(2).step(commands, repeat=5), fly(CitationBatch(2), [commands] * 5)[-1]
    )


def test_a_masked_reset_touches_only_the_chosen(fly):
    batch, commands = CitationBatch(2), np.full((2, 3), 0.02)
    before = batch.step(commands, 50)
    after = batch.reset([False, True], altitude=[9000, 3000], servos=SERVOS)
    assert np.array_equal(after, [before[0], Citation(3000).reset()])
    final = batch.step(commands, 50)
    assert np.array_equal(final[0], fly(Citation(), [commands[0]] * 100)[-1])
    assert np.array_equal(final[1], fly(Citation(3000, servos=SERVOS), [commands[0]] * 50)[-1])


def test_a_batch_releases_the_gil_and_refuses_a_second_thread():
    batch, refusal = CitationBatch(200), None
    stepper = threading.Thread(target=batch.step, args=(np.tile([-0.03, 0, 0], (200, 1)), 10_000))
    stepper.start()
    while stepper.is_alive() and refusal is None:
        try:
            batch.snapshot()
        except InputError as error:
            refusal = error
    stepper.join()
    assert "another thread" in str(refusal)


def test_ground_contact_freezes_the_state(fly):
    plant = Citation(altitude=50)
    states = fly(plant, [[0.1, 0, 0]] * 1000)
    assert plant.grounded and states[-1, 9] == 0 and np.isfinite(states).all()
    assert np.array_equal(plant.step([-0.3, 0.1, 0]), states[-1])
    plant.reset()
    assert not plant.grounded


def test_a_snapshot_resumes_bit_for_bit_in_any_aircraft(fly, multisine):
    plant, commands = Citation(3000, 110, servos=SERVOS, wind=WIND, seed=4), multisine(300)
    fly(plant, commands[:100])
    plant.damage(tail_loss=0.5)
    other = Citation()
    other.restore(pickle.loads(pickle.dumps(plant.snapshot())))
    copies = [other, copy.deepcopy(plant), pickle.loads(pickle.dumps(plant))]
    expected = fly(plant, commands[100:])
    for twin in copies:
        assert np.array_equal(fly(twin, commands[100:]), expected)
        assert np.array_equal(twin.reset(), plant.reset())


def test_a_batch_restores_too():
    batch, commands = CitationBatch(4, wind=WIND), np.zeros((4, 3))
    batch.step(commands, 20)
    saved = batch.snapshot()
    expected = batch.step(commands, 20)
    batch.restore(saved)
    assert np.array_equal(batch.step(commands, 20), expected)


def _snapshot_with(**changes):
    return dataclasses.replace(Citation().snapshot(), **changes)


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda plant: plant.step([0.0, 0.0]), r"shape \(3,\), not \(2,\)"),
        (lambda plant: plant.step(np.zeros((1, 3))), r"not \(1, 3\)"),
        (lambda plant: plant.step([0.0, np.nan, 0.0]), r"command\[1\] is NaN"),
        (lambda plant: plant.step(np.array([0, 0, np.inf])), r"command\[2\] is infinite"),
        (lambda plant: plant.step(["0", "0", "0"]), "real numbers"),
        (lambda plant: plant.step([0, [0, 0], 0]), "real numbers"),
        (lambda plant: plant.step(None), "real numbers"),
        (lambda plant: plant.damage(cg_shift=0.1, icing=2), "icing must be from 0 to 1, not 2"),
        (lambda plant: plant.damage(tail_loss=np.nan), "tail_loss .* not nan"),
        (lambda plant: plant.damage(icing="1"), "icing must be a number"),
        (lambda plant: plant.reset("level"), "trim must be"),
        (lambda plant: plant.restore(b"bytes"), "must come from snapshot"),
        (lambda plant: plant.restore(CitationBatch(2).snapshot()), "holds 2 aircraft"),
        (lambda plant: plant.restore(_snapshot_with(data=b"")), "damaged"),
        (lambda plant: plant.restore(_snapshot_with(data=b"", checksum=0)), "cut short"),
        (lambda plant: plant.restore(_snapshot_with(version=3)), "version 3"),
        (lambda plant: plant.restore(_snapshot_with(coefficients_sha256="0")), "other coefficients"),
    ],
)
def test_bad_input_is_named_and_changes_nothing(misuse, message):
    plant = Citation()
    plant.step([0.1, 0, 0])
    before = plant.snapshot()
    with pytest.raises(InputError, match=message):
        misuse(plant)
    assert plant.snapshot() == before


@pytest.mark.parametrize(
    ("misuse", "message"),
    [
        (lambda batch: batch.step([[0, 0, 0], [0, 0, np.nan]]), r"commands\[1, 2\] is NaN"),
        (lambda batch: batch.step(np.zeros(3)), r"shape \(2, 3\)"),
        (lambda batch: batch.step(np.zeros((2, 3)), repeat=0), "repeat"),
        (lambda batch: batch.reset([0, 1]), "mask must be a boolean"),
        (lambda batch: batch.reset(altitude=[1000, -5]), "altitude .* not -5"),
        (lambda batch: batch.reset(altitude=1000, wind=3), "wind must be"),
        (lambda batch: batch.damage(icing=[0, 0, 1]), r"shape \(3,\)"),
    ],
)
def test_bad_input_to_a_batch_is_named_and_changes_nothing(misuse, message):
    batch = CitationBatch(2)
    batch.step(np.ones((2, 3)))
    before = batch.snapshot()
    with pytest.raises(InputError, match=message):
        misuse(batch)
    assert batch.snapshot() == before


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Citation(altitude=0), "altitude"),
        (lambda: Citation(airspeed=np.nan), "airspeed"),
        (lambda: Citation(airspeed=None), "airspeed"),
        (lambda: Citation(seed=-1), "seed"),
        (lambda: Citation(seed=1.5), "seed"),
        (lambda: CitationBatch(0), "n must be"),
        (lambda: CitationBatch(10**9), "n must be"),
        (lambda: Servos(delay=5), "delay"),
        (lambda: Servos(rate_limit=1.0), "three numbers"),
        (lambda: Wind(turbulence="light"), "turbulence"),
        (lambda: Wind(gusts=[(0, 1, (0, 0, 1))]), "Gust"),
        (lambda: Gust(0, 0, (0, 0, 1)), "duration"),
    ],
)
def test_impossible_conditions_are_refused(build, message):
    with pytest.raises(ValueError, match=message):
        build()


def test_the_examples_of_the_manual_run(capsys):
    page = (Path(__file__).parents[2] / "docs" / "simulator.md").read_text(encoding="utf-8")
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, {})
    assert "short period" in capsys.readouterr().out


def test_importing_needs_only_numpy():
    code = "import sys, citation_sim; print({'scipy', 'matplotlib'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
