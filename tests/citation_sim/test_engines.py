import zlib
from pathlib import Path

import numpy as np
import pytest

from citation_sim import Citation, CitationBatch, Damage, InputError, Snapshot, linearise, trim

MASS, ARM = 4547.8, 1.3
COMMAND = [-0.03, 0.01, 0.0]


@pytest.mark.parametrize(
    "condition",
    [
        {"throttle": (0.1, None)},
        {"throttle": (0.9, 0.6)},
        {"throttle": (0.0, None), "damage": Damage(left_engine=1)},
    ],
)
def test_uneven_throttles_hold_their_trim(condition):
    steady, plant = trim(**condition), Citation()
    start = plant.reset(steady)
    for _ in range(100):
        state = plant.step(steady.command, steady.throttles)
    np.testing.assert_allclose(state[:8], start[:8], atol=5e-3)
    assert steady.throttles[0] == condition["throttle"][0]
    assert np.sign(steady.command[2]) == np.sign(steady.throttles[0] - steady.throttles[1])
    assert (state[9] - start[9] > 1) == (None not in condition["throttle"])


def test_uneven_thrust_yaws_by_its_arm():
    level = trim()
    rates = [
        level.coefficients.model.rates(level.full_state, hurt.inputs(level.command))
        for hurt in (level, type(level)(**vars(level) | {"damage": Damage(right_engine=0.5)}))
    ]
    p, _, r, speed = (rates[1] - rates[0])[:4]
    inertia = {name: 1e3 * level.coefficients["constants", name] for name in ("izz", "ixz")}
    lost = -MASS * speed / np.cos(level.state[4])
    assert inertia["izz"] * r - inertia["ixz"] * p == pytest.approx(ARM * lost, rel=1e-6)


def test_the_linear_model_follows_a_throttle_step():
    from scipy.linalg import expm

    level, plant, change = trim(), Citation(), np.array([0, 0, 0, 0.01, 0])
    model = linearise(level, throttles=True)
    plant.reset(level)
    for _ in range(201):
        state = plant.step(level.command, level.throttles + change[3:])
    system = np.pad(np.column_stack((model.A, model.B @ change)), ((0, 1), (0, 0)))
    np.testing.assert_allclose((state - level.state)[:8], expm(2 * system)[:8, -1], rtol=0.02)


def test_a_batch_and_a_snapshot_keep_each_throttle():
    plant, batch = Citation(), CitationBatch(2)
    for step in range(60):
        if step == 30:
            plant, saved = Citation(), plant.snapshot()
            plant.restore(saved)
        state, states = plant.step(COMMAND, (1, 0.2)), batch.step([COMMAND] * 2, throttle=[(0, 0), (7, 0.2)])
    np.testing.assert_array_equal(states[1], state)
    assert states[0, 3] < state[3]
    with pytest.raises(InputError, match=r"throttle must have shape \(2,\)"):
        plant.step(COMMAND, [0.5])


@pytest.mark.parametrize("version", [1, 2])
def test_a_stored_snapshot_flies_on_as_it_did(version):
    data, plant = (
        (Path(__file__).parents[1] / "formats" / f"snapshot_v{version}.bin").read_bytes(),
        Citation(),
    )
    plant.restore(Snapshot(version, plant.coefficients.sha256, 1, zlib.crc32(data), data))
    for _ in range(100):
        state = plant.step(COMMAND)
    assert state[[0, 3, 9]] == pytest.approx(
        [-0.012539614671379167, 88.19786840552443, 1992.4642101403394], rel=1e-9
    )
