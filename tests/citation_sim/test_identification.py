from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

import flight_rl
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
    flown = [
        flight_rl.fly(flight_rl.Scenario(duration_s=3), "pid", aircraft=name)
        for name in (out / "aircraft.yaml", "citation")
    ]
    assert flown[0].trajectory_sha256 != flown[1].trajectory_sha256
    assert flown[0].outcome == "completed"


def test_a_fit_that_does_not_follow_its_records_is_not_offered_as_an_aircraft(record_folder, multisine):
    for seed, file in enumerate(sorted(record_folder.glob("*.npz"))):
        np.savez(file, **{**np.load(file), "command": multisine(200, 100 + seed)})
    out = record_folder / "fit"
    result = CliRunner().invoke(app, ["identify", str(record_folder), "--out", str(out), "--workers", "1"])
    assert "does not follow the records" in str(result.exception)
    assert sorted(file.name for file in out.iterdir()) == ["coefficients.json", "validation.png"]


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
        ("run1.npz", "manifest.csv", "must name the column 'time_s'"),
        ("icing,1", "icing,1,5", "line 2 has 4 cells.*decimal comma"),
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
        ("command", np.tile([-1.4, 0.0, 0.0], (200, 1)), "in degrees"),
        ("command", np.tile([0.5, 0.0, 0.0], (200, 1)), "in degrees"),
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


def test_a_decimal_comma_within_a_cell_is_read(record_folder):
    manifest = record_folder / "manifest.csv"
    manifest.write_text(manifest.read_text().replace(",", ";").replace("icing;1", "icing;1,5"))
    assert load_records(record_folder)[0].onset == 150


def exported(folder, scenario):
    """A folder that holds the flight's CSV file."""
    (folder / "flight.yaml").write_text(f"extends: online_training\nduration_s: 2\n{scenario}")
    fly_it = ["fly", str(folder / "flight.yaml"), "--controller", "pid", "--graph", "none"]
    assert CliRunner().invoke(app, [*fly_it, "--out", str(folder / "run")]).exit_code == 0
    csv = folder / "records" / "run.csv"
    assert CliRunner().invoke(app, ["export", str(folder / "run" / "bag"), "--out", str(csv)]).exit_code == 0
    return csv


@pytest.mark.parametrize(("servos", "tolerance"), [("{}", 0), ("{lag_s: 0.05, delay_s: 0.02}", 1e-4)])
def test_an_exported_flight_is_a_record_that_replays(tmp_path, servos, tolerance):
    csv = exported(tmp_path, f"servos: {servos}\nfaults: [{{kind: icing, fraction: 0.5, at_s: 1}}]")
    (record,) = load_records(csv.parent)
    assert (record.damage, record.onset) == (Damage(icing=0.5), 100)
    np.testing.assert_allclose(record.replay(SHIPPED.model), record.states[1:], rtol=0, atol=tolerance)
    csv.write_text(csv.read_text().replace(",", ";").replace(".", ","), encoding="utf-16")
    np.testing.assert_array_equal(load_records(csv.parent)[0].commands, record.commands)


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        ("faults: [{kind: icing, fraction: 1, at_s: 1, until_s: 1.5}]", "changes more than once"),
        ("faults: [{kind: engine_failure, engine: left}]", "auto-throttle"),
    ],
)
def test_an_exported_flight_that_the_fit_cannot_replay_is_refused(tmp_path, scenario, message):
    with pytest.raises(InputError, match=message):
        load_records(exported(tmp_path, scenario).parent)


def test_the_stored_example_still_opens():
    (record,) = load_records(ROOT / "tests" / "formats" / "records")
    assert (record.states.shape, record.damage, record.onset) == ((21, 12), Damage(tail_loss=0.7), 10)
