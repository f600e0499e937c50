import pytest

from flight_rl.cli.train import train
from flight_rl.control.registry import load_controller
from flight_rl.control.weights import WEIGHTS_FILE, load_weights
from flight_rl.errors import InputError
from flight_rl.flight.loop import fly
from flight_rl.flight.scenario import Scenario

SHORT = """
extends: phihp
real_steps: 500
attitude: {td3: {updates: 1500}}
altitude: {td3: {updates: 500}}
"""


def test_five_seconds_of_flight_train_a_controller_that_flies_and_resumes_to_the_same_weights(tmp_path):
    (tmp_path / "short.yaml").write_text(SHORT)
    folder = tmp_path / "trained"
    train(str(tmp_path / "short.yaml"), seed=3, out=folder)
    weights = load_weights(folder)
    assert (weights.provenance["real_steps"], weights.provenance["lost_flights"]) == (500, 0)
    turn = Scenario(duration_s=15, reference={"roll": [{"at_s": 2, "to_deg": 20}]})
    assert fly(turn, load_controller(folder)).nmae_percent < 3.0

    (folder / WEIGHTS_FILE).unlink()
    train(resume=folder)
    assert load_weights(folder).sha256() == weights.sha256()


def test_on_another_aircraft_it_starts_from_that_airframe_and_stores_it(tmp_path):
    pytest.importorskip("jsbsim")
    (tmp_path / "short.yaml").write_text(SHORT.replace("1500", "500"))
    train(str(tmp_path / "short.yaml"), out=tmp_path / "trained", aircraft="c172p")
    weights = load_weights(tmp_path / "trained")
    assert (weights.settings["textbook"]["aircraft"], weights.provenance["lost_flights"]) == ("c172p", 0)
    turn = Scenario(duration_s=10, reference={"roll": [{"at_s": 2, "to_deg": 20}]})
    assert fly(turn, tmp_path / "trained", aircraft="c172p").nmae_percent < 4.0


def test_a_misspelt_key_is_named_before_anything_is_written(tmp_path):
    (tmp_path / "typo.yaml").write_text("extends: phihp\nattitude: {planner: {elite: 3}}\n")
    with pytest.raises(InputError, match=r"attitude\.planner: unknown key 'elite'; did you mean 'elites'"):
        train(str(tmp_path / "typo.yaml"), out=tmp_path / "trained")
    assert not (tmp_path / "trained").exists()
