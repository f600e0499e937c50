import gzip
import json
import shutil
from pathlib import Path

from flight_rl import load_controller
from flight_rl.learning.pipeline import train
from flight_rl.learning.presets import Preset, load_preset
from flight_rl.learning.run_folder import read_record, read_request
from flight_rl.papers.sac_idhp.plan import make_plan, upgrade_identity

HERE = Path(__file__).parent


def test_a_version_1_preset_still_loads():
    preset = load_preset(HERE / "preset_v1.yaml")
    assert (preset.attitude.updates, preset.altitude.hidden_units, preset.controller.adaptation) == (
        2,
        2,
        None,
    )


def test_a_version_1_record_still_opens():
    record = read_record(HERE / "training_v1")
    assert (record.curves["attitude"][0].updates, record.choices["altitude"].candidate) == ([2], 0)


def test_a_version_1_training_still_resumes_from_its_checkpoint(tmp_path):
    folder = shutil.copytree(HERE / "training_v1", tmp_path / "run")
    request = read_request(folder)
    train(Preset(**request.preset), folder, request.seed)
    assert read_record(folder).curves["attitude"] == read_record(HERE / "training_v1").curves["attitude"]
    assert load_controller(folder).weights_sha256


def test_a_version_1_reproduction_is_known_for_the_same_run():
    earlier = json.loads(gzip.decompress((HERE / "reproduce_identity_v1.json.gz").read_bytes()))
    today = make_plan(False, None).identity() | {"flight_rl version": earlier["flight_rl version"]}
    assert upgrade_identity(earlier) == today
