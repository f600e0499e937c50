import json
import shlex
import shutil
import signal
from pathlib import Path

import pytest
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from flight_rl import fly, load_controller
from flight_rl.control.registry import SHIPPED
from flight_rl.control.weights import load_weights
from flight_rl.errors import InputError
from flight_rl.learning import pipeline
from flight_rl.learning.presets import load_preset
from flight_rl.learning.run_folder import read_record
from flight_rl.outputs import locked

TINY = """
extends: paper-hybrid
attitude: {candidates: 2, shortlist: 1, updates: 300, evaluation_interval: 300, hidden_units: 32}
altitude: {candidates: 1, shortlist: 2, updates: 20, evaluation_interval: 10, environments: 8, batch_size: 16}
online_phase:
  candidates: 2
  scenario: {duration_s: 2, reference: {pitch: [{at_s: 0, to_deg: 3}]}}
validation:
  - {duration_s: 3, reference: {pitch: [{at_s: 0, to_deg: 5}]}}
  - {duration_s: 3}
"""


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    path = tmp_path_factory.mktemp("presets") / "tiny preset.yaml"
    path.write_text(TINY)
    return path


@pytest.fixture(scope="module")
def trained(tiny):
    folder = tiny.parent / "trained"
    pipeline.train(load_preset(tiny), folder, 5)
    return folder


def test_the_command_gives_the_same_weights_with_their_origin(cli, tiny, trained):
    done = cli("train", tiny, "--seed", 5)
    assert done.status == 0
    folder = Path(done.out.strip())
    weights = load_weights(folder)
    assert weights.sha256() == load_weights(trained).sha256()
    assert weights.provenance["command"] == f"flight-rl train '{tiny}' --seed 5"
    assert (weights.provenance["seed"], weights.provenance["preset"]["attitude"]["updates"]) == (5, 300)
    Path("short.yaml").write_text("duration_s: 1")
    flown = cli("fly", "short.yaml", "--controller", folder, "--graph", "none", "--json")
    assert json.loads(flown.out)["steps"] == 100


def test_a_training_leaves_its_curves_and_no_checkpoints(trained):
    curve = read_record(trained).curves["altitude"][0]
    logged = (
        EventAccumulator(str(trained / "tensorboard" / "altitude-0")).Reload().Scalars("evaluation/return")
    )
    assert [event.step for event in logged] == curve.updates == [10, 20]
    assert [event.value for event in logged] == pytest.approx(curve.returns)
    assert (trained / "learning_curves.png").read_bytes().startswith(b"\x89PNG")
    assert not (trained / "checkpoints").exists()


@pytest.mark.parametrize("stage", ["attitude", "altitude"])
def test_the_actor_kept_is_the_best_on_the_validation_flight(tiny, trained, stage):
    (flight,) = getattr(load_preset(tiny), f"{stage}_flights")
    better, worse = sorted(one.validation_nmae_percent for one in read_record(trained).validated[stage])
    assert fly(flight, trained / "sac").nmae_percent == pytest.approx(better)
    assert better < worse


def test_an_online_phase_on_saved_sac_actors_equals_that_of_their_own_training(tiny, trained, tmp_path):
    again = pipeline.train(
        load_preset(tiny).model_copy(update={"sac_from": str(trained / "sac")}), tmp_path, 5
    )
    assert again.sha256() == load_weights(trained).sha256()


def test_after_ctrl_c_and_a_kill_it_resumes_to_the_same_weights(
    cli, start, wait_until, tiny, trained, tmp_path
):
    folder = tmp_path / "run"
    process = start("flight_rl", "train", tiny, "--seed", 5, "--out", folder)
    wait_until((folder / "checkpoints" / "attitude-0.safetensors").exists)
    process.send_signal(signal.SIGINT)
    assert f"flight-rl train --resume {folder}" in process.communicate()[1]
    assert process.returncode == 1
    process = start("flight_rl", "train", "--resume", folder)
    wait_until((folder / "checkpoints" / "attitude-1.safetensors").exists)
    process.kill()
    process.wait()
    with pytest.raises(InputError, match="has finished writing"):
        load_controller(folder)
    assert cli("train", "--resume", folder).status == 0
    assert load_weights(folder).sha256() == load_weights(trained).sha256()


def test_nothing_is_overwritten(cli, tiny, trained):
    before = (trained / "controller.safetensors").read_bytes()
    refused = cli("train", tiny, "--out", trained)
    assert (refused.status, "--resume" in refused.err) == (2, True)
    assert cli("train", tiny, "--out", tiny.parent).status == 2
    with pytest.raises(InputError, match="another preset or seed"):
        pipeline.train(load_preset(tiny), trained, 6)
    assert cli("train", "--resume", trained).status == 0
    assert (trained / "controller.safetensors").read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["paper-hybird"], "did you mean 'paper-hybrid'"),
        (["--resume", "."], "request.json: missing or damaged"),
        (["--resume", ".", "--seed", 1], "give it alone"),
    ],
)
def test_bad_arguments_are_named(cli, arguments, message):
    refused = cli("train", *arguments)
    assert refused.status == 2
    assert message in refused.err


@pytest.mark.parametrize(
    ("text", "status", "message"),
    [
        ("method: ppo", 2, "method: 'ppo' is unknown"),
        ("extends: phihp\nreal_steps: 1", 2, "real_steps"),
        ("sac_from: pid", 2, "has no SAC actors"),
        ("attitude: {initial_temperature: 1e30}", 1, "diverged at update 1"),
        (
            "extends: idhp\ncontroller: {adaptation: {online_phase_rates: {critic: 1000}}}",
            1,
            "online phase diverged in all",
        ),
    ],
)
def test_a_training_that_cannot_succeed_says_why_and_leaves_no_weights(cli, text, status, message):
    Path("preset.yaml").write_text(text)
    failed = cli("train", "preset.yaml", "--out", "run")
    assert failed.status == status
    assert message in failed.err
    assert not Path("run/controller.safetensors").exists()


TOKEN = """
attitude: &token {candidates: 1, shortlist: 1, updates: 4, environments: 4, batch_size: 8}
altitude: *token
online_phase: {candidates: 1, scenario: {duration_s: 0.2, reference: {pitch: [{at_s: 0, to_deg: 3}]}}}
validation: []
"""


def fly_as_told(cli, done):
    """Run the command that a training printed, on a short flight."""
    Path("short.yaml").write_text("duration_s: 0.2")
    command = shlex.split(done.err.partition("Fly it with: flight-rl")[2])
    flown = cli(*command, "short.yaml", "--graph", "none", "--json")
    assert flown.status == 0, flown.err
    return json.loads(flown.out)


def test_a_folder_with_a_built_in_name_is_printed_as_a_folder(cli, trained):
    shutil.copytree(trained, "sac")
    done = cli("train", "--resume", "sac")
    assert done.out == "./sac\n"
    assert fly_as_told(cli, done)["trajectory_sha256"] == fly("short.yaml", trained).trajectory_sha256


def test_a_folder_in_use_is_not_resumed(cli, trained):
    with locked(trained):
        refused = cli("train", "--resume", trained)
    assert (refused.status, "in use by another run" in refused.err) == (2, True)


def test_an_early_ctrl_c_offers_no_folder_that_cannot_be_resumed(cli, tiny, monkeypatch):
    def interrupt(_):
        raise KeyboardInterrupt

    monkeypatch.setattr(pipeline, "load_setup", interrupt)
    stopped = cli("train", tiny)
    assert (stopped.status, "--resume" in stopped.err, list(Path("runs").iterdir())) == (1, False, [])


@pytest.fixture
def own(cli):
    folder = Path("my code")
    folder.mkdir()
    for suffix in ("py", "yaml"):
        shutil.copy(Path(__file__).parents[2] / "examples" / f"own_wiring.{suffix}", folder)
    (folder / "token.yaml").write_text(f"extends: own_wiring.yaml{TOKEN}")
    return folder


def test_a_users_wiring_trains_adapts_and_flies_but_runs_only_where_it_is_named(cli, own):
    done = cli("train", own / "token.yaml", "--out", "run")
    assert done.status == 0, done.err
    weights = load_weights(Path("run"))
    assert (weights.group("attitude")["w1"].shape[1], "critic" in weights.group("idhp")) == (9, True)
    assert fly_as_told(cli, done)["steps"] == 20
    assert cli("train", own / "token.yaml", "--resume", "run").status == 0

    with (own / "own_wiring.py").open("a") as file:
        file.write("\nopen('ran', 'w').close()\n")
    for command in (("fly", "--controller", "run", "--graph", "none"), ("train", "--resume", "run")):
        refused = cli(*command)
        assert (refused.status, "only where you name it" in refused.err) == (2, True)
    assert not Path("ran").exists()
    assert "has been edited" in cli("train", own / "token.yaml", "--resume", "run").err


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("observation_size = 9", "observation_size = 8", "Smooth.observe gives the shape (2, 9)"),
        ("np.zeros((3, 7))", "np.zeros((2, 7))", "Smooth.objective gives the shapes"),
        ("class Smooth(", "Smooth = 3\nclass Other(", "a wiring is a subclass"),
        (".square().mean()", "", "a loss must return one number"),
    ],
)
def test_a_mistake_in_a_users_wiring_or_loss_is_named(cli, own, old, new, message):
    (own / "own_wiring.py").write_text((own / "own_wiring.py").read_text().replace(old, new))
    refused = cli("train", own / "token.yaml")
    assert (refused.status, message in refused.err) == (2, True), refused.err


def test_tuning_starts_from_the_shipped_actors_on_that_aircraft(cli):
    pytest.importorskip("jsbsim")
    Path("token.yaml").write_text(f"extends: tune\ncontroller: {{adaptation: null}}{TOKEN}")
    done = cli("train", "token.yaml", "--aircraft", "c172p", "--out", "run")
    assert done.status == 0, done.err
    tuned, shipped = load_weights(Path("run")), load_weights(SHIPPED / "hybrid")
    for name, array in tuned.arrays.items():  # which the critics' warm-up leaves as they are
        assert array == pytest.approx(shipped.arrays[name])
    assert fly_as_told(cli, done)["aircraft"] == "c172p"
