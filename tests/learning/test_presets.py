import pytest

from flight_rl.control.registry import SHIPPED
from flight_rl.control.weights import load_weights
from flight_rl.errors import InputError
from flight_rl.files import built_in_names
from flight_rl.flight.scenario import load_scenario
from flight_rl.learning.presets import Preset, load_preset

SAC_PRESETS = [name for name in built_in_names("controllers") if "phihp" not in name]


@pytest.mark.parametrize("name", SAC_PRESETS)
def test_no_preset_validates_on_a_built_in_scenario(name):
    manoeuvres = [load_scenario(scenario).reference for scenario in built_in_names("scenarios")]
    assert not [flight.name for flight in load_preset(name).validation if flight.reference in manoeuvres]


@pytest.mark.parametrize("name", ["paper-hybrid", "idhp"])
def test_shipped_weights_come_from_their_preset_as_it_is_now(name):
    provenance = load_weights(SHIPPED / name).provenance
    assert provenance["command"] == f"flight-rl train {name} --seed {provenance['seed']}"
    assert Preset(**provenance["preset"]) == load_preset(name)


def test_shipped_idhp_flies_under_the_shipped_altitude_loop():
    assert load_weights(SHIPPED / "idhp").provenance["sac_from_sha256"] == (
        load_weights(SHIPPED / "paper-hybrid").sha256()
    )


def test_on_another_aircraft_the_citations_flights_give_way_but_the_users_stay(tmp_path):
    assert load_preset("hybrid", "c172p").validation == load_preset("tune", "c172p").validation
    (tmp_path / "mine.yaml").write_text(
        "extends: tune\nAircraft: c172p\nvalidation: [{airspeed_mps: 45}]\nattitude: {shortlist: 1}"
    )
    assert [flight.airspeed_mps for flight in load_preset(tmp_path / "mine.yaml").validation] == [45]


def test_the_literal_preset_is_the_papers_recipe():
    preset = load_preset("paper-literal")
    for loop, units, rate in ((preset.attitude, 64, 4.4e-4), (preset.altitude, 32, 3e-4)):
        assert (loop.environments, loop.action_repeat, loop.updates_per_step, loop.updates) == (
            1,
            1,
            1,
            10**6,
        )
        assert (loop.hidden_units, loop.learning_rate, loop.batch_size) == (units, rate, 256)


def test_extends_merges_mappings_and_finds_files_beside_the_preset(tmp_path):
    folder = tmp_path / "mes réglages"
    (folder / "trained").mkdir(parents=True)
    (folder / "base.yaml").write_text("extends: Paper-Hybrid\nsac_from: trained\nattitude: {updates: 7}")
    (folder / "mine.yaml").write_bytes(
        "\ufeff# é\r\nExtends: base.yaml\r\nATTITUDE:\r\n  Learning_Rate: 1e-3\r\nvalidation: []\r\n".encode()
    )
    preset, parent = load_preset(folder / "mine.yaml"), load_preset("paper-hybrid")
    assert preset.attitude == parent.attitude.model_copy(update={"updates": 7, "learning_rate": 0.001})
    assert (preset.altitude, preset.validation) == (parent.altitude, ())
    assert preset.sac_from == str(folder / "trained")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("extends: mine.yaml", "extends: comes back"),
        ("extends: paper-hybird", "extends: .*did you mean 'paper-hybrid'"),
        ("extends: [a, b]", "extends: "),
        ("extends: paper-hybrid\nformat_version: 2", "format_version: .*upgrade"),
        ("attitude: {update: 5}", "attitude: unknown key 'update'; did you mean 'updates'"),
        ("attitude: {updates: 5, Updates: 6}", "duplicate key 'Updates'"),
        ("attitude: {updates: many}", "attitude.updates: "),
        ("attitude: {discount: 1}", "attitude.discount: "),
        ("attitude: {buffer_size: 10}", "buffer_size must hold a batch"),
        ("altitude: {action_repeat: 7}", "altitude: action_repeat must divide"),
        ("altitude: {updates: 10000000}", "raise evaluation_interval"),
        ("attitude: {candidates: 2}", "nothing chooses among its 2 actors"),
        ("controller: {wiring: papre}", "controller.wiring: .*did you mean 'paper'"),
        ("extends: tune\nsac_from: hybrid", "excludes start_from"),
        ("validation: [{duration_s: null}]", "give each a duration_s"),
        ("online_phase: {scenario: {duration_s: 5}}", "needs a pitch reference"),
    ],
)
def test_a_mistake_is_named_with_its_file(tmp_path, text, message):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(InputError, match=f"mine.yaml: .*{message}"):
        load_preset(tmp_path / "mine.yaml")
