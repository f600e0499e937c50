from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from citation_sim import Citation, Coefficients, Damage, InputError
from citation_sim.identification import fit
from citation_sim.identification.records import Record, load_records
from citation_sim.identification.scoring import score, theil
from flight_rl.cli.app import app

ROOT = Path(__file__).parents[2]
REFERENCE_RECORDS = ROOT.parent / "shared" / "records"
SHIPPED = Citation().coefficients


@pytest.mark.skipif(not REFERENCE_RECORDS.is_dir(), reason="needs the reference plant's records")
def test_the_shipped_model_replays_the_reference_records():
    result = score(load_records(REFERENCE_RECORDS), SHIPPED.model)
    assert result.mean < 0.004
    assert max(result.by_state.values()) < 0.008
    assert result.worst[0] < 0.07


def test_a_replay_is_the_simulator(record_folder):
    for record in load_records(record_folder):
        assert np.array_equal(record.replay(SHIPPED.model), record.states[1:])


def test_theil_of_a_doubled_response_is_a_third(fly):
    commands, plant = np.tile([0.01, 0, 0], (100, 1)), Citation()
    start = plant.reset()
    doubled = start + 2 * (np.vstack([start, fly(plant, commands)]) - start)
    scores = theil(Record("doubled", doubled, commands, Damage(), 0), SHIPPED.model)
    assert scores[[1, 3, 4, 7, 9]] == pytest.approx([1 / 3] * 5)
    assert np.isnan(scores[[0, 2, 5, 6, 8]]).all()


def test_the_command_recovers_a_model_from_its_flights(record_folder, tmp_path):
    out = tmp_path / "fit"
    result = CliRunner().invoke(app, ["identify", str(record_folder), "--out", str(out), "--workers", "1"])
    assert result.exit_code == 0 and "left out" in result.output
    fitted = Coefficients.load(out / "coefficients.json")
    assert fitted.source["held_out_mean_tic"] < 0.03
    assert fitted["side", "beta"] == pytest.approx(SHIPPED["side", "beta"], rel=0.03)
    assert (out / "validation.png").read_bytes().startswith(b"\x89PNG")


def test_the_fit_does_not_depend_on_the_threads(record_folder):
    records, schedule = fit.split(load_records(record_folder)), fit.Schedule(1, 0, 0, 1)
    one, two = (fit.identify(*records, schedule, workers).coefficients.sha256 for workers in (1, 2))
    assert one == two


def test_too_few_records_are_refused(record_folder):
    with pytest.raises(InputError, match="at least 7"):
        fit.split(load_records(record_folder)[:6])


@pytest.mark.parametrize("separator", ",;\t")
def test_a_manifest_saved_by_a_spreadsheet_reads_the_same(record_folder, separator):
    manifest = record_folder / "manifest.csv"
    text = manifest.read_text().replace("icing,1", " Icing , 1.0").replace("file", "File") + ",,\n\n"
    manifest.write_bytes(text.replace(",", separator).replace("\n", "\r\n").encode("utf-8-sig"))
    records = load_records(record_folder)
    assert (len(records), records[0].damage, records[0].onset) == (7, Damage(icing=1), 100)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("file", "name", "column 'file'"),
        ("icing,1", "hail,1", "variant 'hail'"),
        ("icing,1", "icing,", "fault_onset_s"),
        ("icing,1", "icing,9", "within the run"),
        ("icing,1", "icing", "2 cells"),
        ("run1", "run2", "listed twice"),
        ("run1", "absent", r"absent\.npz: No such file"),
        ("run1.npz", "manifest.csv", "not a readable .npz"),
    ],
)
def test_a_malformed_manifest_is_named(record_folder, old, new, message):
    manifest = record_folder / "manifest.csv"
    manifest.write_text(manifest.read_text().replace(old, new))
    with pytest.raises(InputError, match=message):
        load_records(record_folder)


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("state", None, "no array 'state'"),
        ("state", np.zeros((200, 11)), r"shape \(200, 12\)"),
        ("command", np.full((200, 3), np.nan), "finite"),
        ("command", np.full((200, 3), None), "not a readable"),
        ("t", np.arange(200) * 0.02, "0.01, 0.02"),
        ("initial_state", np.zeros(12), "airspeed"),
    ],
)
def test_a_malformed_record_is_named(record_folder, name, value, message):
    path = record_folder / "run3.npz"
    with np.load(path) as file:
        arrays = {**file, name: value}
    np.savez(path, **{key: array for key, array in arrays.items() if array is not None})
    with pytest.raises(InputError, match=rf"run3\.npz: .*{message}"):
        load_records(record_folder)


def test_the_stored_example_still_opens():
    (record,) = load_records(ROOT / "tests" / "formats" / "records")
    assert (record.states.shape, record.damage, record.onset) == ((21, 12), Damage(tail_loss=0.7), 10)
