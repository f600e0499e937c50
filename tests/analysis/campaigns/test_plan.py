import itertools
import re
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flight_rl import InputError, load_scenario
from flight_rl.analysis.campaigns.plan import load_campaign
from flight_rl.analysis.campaigns.variation import Variation
from flight_rl.control.registry import CONTROLLERS
from flight_rl.files import built_in_names

HEAD = "controllers: [pid]\nscenarios: [nominal]\n"


@pytest.fixture
def load(tmp_path):
    def load(text, **options):
        (tmp_path / "study.yaml").write_bytes(text.encode())
        return load_campaign(tmp_path / "study.yaml", **options)

    return load


def scenarios(campaign):
    return [campaign.scenario(campaign.flight(row)) for row in range(1, campaign.size + 1)]


def test_a_grid_is_crossed_with_scenarios_and_seeds(load):
    campaign = load(
        "controllers: pid\nscenarios: [nominal, icing]\nseeds: [3, 7]\n"
        "vary: {altitude_m: {grid: [1000, 5000]}, turbulence: {grid: [none, light, severe]}}"
    )
    seeds = [campaign.flight(row).seed for row in range(1, campaign.size + 1)]
    flown = [
        (s.name, s.altitude_m, s.turbulence, seed) for s, seed in zip(scenarios(campaign), seeds, strict=True)
    ]
    assert flown == list(
        itertools.product(("nominal", "icing"), (1000, 5000), ("none", "light", "severe"), (3, 7))
    )


def test_a_fault_joins_the_scenarios_own_unless_it_is_of_the_same_kind(load):
    campaign = load(
        "controllers: pid\nscenarios: [elevator_70, icing]\n"
        "vary: {faults: [{kind: effectiveness, surface: elevator, factor: -1}]}"
    )
    assert [[fault.label for fault in scenario.faults] for scenario in scenarios(campaign)] == [
        ["elevator effectiveness -1"],
        ["elevator effectiveness -1", "icing 1"],
    ]


def test_mappings_merge_and_other_lists_replace(load):
    text = "controllers: pid\nscenarios: servos\nvary: {servos: {lag_s: 0.02}, reference: {roll: []}}"
    [scenario], base = scenarios(load(text)), load_scenario("servos")
    assert scenario.servos == base.servos.model_copy(update={"lag_s": 0.02})
    assert scenario.reference == base.reference.model_copy(update={"roll": ()})


def test_draws_follow_their_distributions_and_the_table_shows_what_is_flown(load):
    campaign = load(
        HEAD + "draws: 1000\nvary: {faults: [{chance: 0.3, kind: effectiveness, surface: aileron,"
        " factor: {uniform: [0.1, 1], either_sign: true}}]}"
    )
    column = campaign.variation.variables["aileron_effectiveness.factor"]
    shown = [column.shown(campaign.flight(row).picks) for row in range(1, 1001)]
    assert shown == [
        scenario.faults[0].factor if scenario.faults else None for scenario in scenarios(campaign)
    ]
    factors = [factor for factor in shown if factor is not None]
    assert len(factors) == pytest.approx(300, abs=50)
    assert sum(factor < 0 for factor in factors) / len(factors) == pytest.approx(0.5, abs=0.1)
    assert 0.1 <= min(map(abs, factors)) < 0.12 < 0.98 < max(map(abs, factors)) <= 1


def test_options_may_be_whole_groups_with_draws_of_their_own(load):
    campaign = load(HEAD + "draws: 2\nvary: {wind: {grid: [{}, {east_mps: {uniform: [5, 10]}}]}}")
    assert [scenario.wind.east_mps > 0 for scenario in scenarios(campaign)] == [False, True] * 2
    assert list(campaign.variation.variables) == ["wind", "wind#2.east_mps"]


def test_draws_survive_more_draws_and_more_variables_but_not_another_seed(load):
    def altitudes(extra, **options):
        text = HEAD + "draws: 3\nvary:\n" + extra + "  altitude_m: {uniform: [1000, 5000]}\n"
        return [
            scenario.altitude_m for scenario in scenarios(load(text + options.pop("tail", ""), **options))
        ]

    assert altitudes("  airspeed_mps: {uniform: [90, 99]}\n", draws=9)[:3] == altitudes("")
    assert not set(altitudes("", tail="draw_seed: 1")) & set(altitudes(""))


def test_a_file_as_people_type_it_equals_the_clean_one(load, tmp_path):
    (tmp_path / "my flights").mkdir()
    (tmp_path / "my flights/é.yaml").write_text("duration_s: 9")
    clean = load(
        "controllers: [pid]\nscenarios: [my flights/é.yaml]\nseeds: 2\n"
        "vary: {faults: [{kind: icing, fraction: {grid: [0.1, 1]}}]}"
    )
    typed = load(
        "\ufeff# étude\r\nControllers: PID\r\nScenarios: my flights\\é.yaml\r\nSeeds: 2.0\r\n"
        "Vary: {Faults: [{Kind: Icing, Fraction: {Grid: [1e-1, 1.0]}}]}\r\n"
    )
    assert scenarios(typed) == scenarios(clean)
    assert typed.variation.variables["icing.fraction"].labels == [0.1, 1.0]


@pytest.mark.parametrize(
    ("text", "named"),
    [
        ("controllers: [pid]", "scenarios: missing"),
        ("controllers: [pid, PID]\nscenarios: all", "stands twice"),
        ("controllers: pid\nscenarios: [nominl]", "did you mean 'nominal'"),
        ("controllers: pid\nscenarios: free_flight", "never ends"),
        (HEAD + "format_version: 2", "format_version"),
        (HEAD + "seeds: 0", "seeds"),
        ("controllers: [{controller: pid, arguments: {gain: 1}}]\nscenarios: nominal", "takes no arguments"),
        ("controllers: [law.py: Law]\nscenarios: nominal", "no space after the colon"),
        (HEAD + "aircraft: citatoin", "aircraft"),
        (HEAD + "vary: {reference: {roll: [{at_s: {grid: [5, 500]}, to_deg: 9}]}}", "flight's end"),
        (HEAD + "seeds: 1e99", "seeds"),
        (HEAD + "draws: 5", "nothing in vary is random"),
        (HEAD + "vary: {altitude_m: {uniform: [1000, 2000]}}", "draws: missing"),
        (HEAD + "vary: {altitude: {grid: [1000]}}", "did you mean 'altitude_m'"),
        (HEAD + "vary: {altitude_m: [1000, 2000]}", "{grid: [...]}"),
        (HEAD + "vary: {altitude_m: {gird: [1000, 2000]}}", "{grid: [...]}"),
        (HEAD + "vary: {altitude_m: {grid: []}}", "vary.altitude_m"),
        (HEAD + "vary: {altitude_m: {grid: [1000], choice: [2000]}}", "exactly one"),
        (HEAD + "draws: 1\nvary: {altitude_m: {uniform: [2000, 1000]}}", "low below high"),
        (HEAD + "draws: 1\nvary: {airspeed_mps: {uniform: [90, 900]}}", "airspeed_mps"),
        (HEAD + "draws: 1\nvary: {servos: {chance: 30, lag_s: 0.1}}", "vary.servos: chance"),
        (
            HEAD + "draws: 1\nvary: {faults: [{chance: 1e-9, kind: icing, fraction: 1, at_s: 500}]}",
            "flight's end",
        ),
        (
            HEAD + "vary: {altitude_m: {grid: [900]}}\nmaps: [[altitude, scenario]]",
            "did you mean 'altitude_m'",
        ),
        (HEAD + "seeds: 1001\ndraws: 1000\nvary: {altitude_m: {uniform: [900, 999]}}", "limit of 1,000,000"),
    ],
)
def test_a_mistake_is_named_before_anything_flies(load, text, named):
    with pytest.raises(InputError, match=rf"study\.yaml: .*{re.escape(named)}"):
        load(text)


@pytest.mark.parametrize("grid", ["[0,1, 0,2]", "[0,1,0,2]"])
def test_a_grid_with_decimal_commas_is_refused(load, grid):
    with pytest.raises(InputError, match="comma"):
        load(HEAD + "vary: {servos: {lag_s: {grid: GRID}}}".replace("GRID", grid))


KEYS = st.sampled_from(
    ["grid", "choice", "uniform", "chance", "either_sign", "faults", "Faults", "kind", "label"]
)
TREES = st.recursive(
    st.sampled_from([None, "0", "0.5", "1", "nan", "icing", "true"]),
    lambda children: st.lists(children, max_size=3) | st.dictionaries(KEYS, children, max_size=3),
)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.dictionaries(KEYS, TREES, max_size=3))
def test_any_vary_is_either_refused_or_can_be_drawn_from(vary):
    try:
        variation = Variation(vary, "file")
    except InputError as error:
        assert str(error).startswith("file: vary")
        return
    for picks in (*variation.extremes(), variation.picks(variation.grid_size - 1, "stream")):
        assert picks.keys() == variation.variables.keys()
        assert "Variable(" not in repr(variation.changes([], picks))


def test_the_envelope_is_valid_throughout_and_the_same_for_both_controllers():
    campaign = load_campaign("envelope")
    flown = [campaign.scenario(campaign.flight(row)) for row in range(1, 601)]
    assert (list(campaign.controllers), campaign.size) == (["hybrid", "adaptive-pid"], 2000)
    assert sum(bool(s.servos.delay_s and s.sensors.gyros) for s in flown) > 0.55 * len(flown)
    assert flown[0::2] == flown[1::2]
    assert [campaign.flight(row).seed for row in (1, 2, 3, 4)] == [0, 0, 1, 1]
    assert {len(scenario.faults) for scenario in flown} >= {0, 1, 2, 3, 4}


def test_the_failures_campaign_has_one_fault_a_flight_on_both_kinds_of_hardware():
    campaign = load_campaign("failures", ["pid"], draws=100)
    flown = scenarios(campaign)
    assert {len(scenario.faults) for scenario in flown} == {1}
    assert [s.faults for s in flown[0::2]] == [s.faults for s in flown[1::2]]
    assert [bool(scenario.servos.delay_s) for scenario in flown] == [False, True] * 100
    assert len({scenario.faults[0].kind for scenario in flown}) == 9
    assert "aileron_jam.angle_deg" in campaign.variation.variables


def test_a_grid_of_arguments_gives_a_controller_for_each_point_and_draws_are_shared(load, tmp_path):
    (tmp_path / "law.py").write_text(
        "class Law:\n def __init__(self, **given): pass\n def reset(self): pass\n def step(self, *_): pass"
    )
    campaign = load(
        "scenarios: nominal\ndraws: 2\ncontrollers:\n- pid\n- Controller: law.py:Law\n  arguments:\n"
        "    {Kp: {Grid: [1, 2.5]}, kd: {uniform: [0, 1]}, mode: Fast, clip: no, rates: [1e-1, null, '01']}"
    )
    fixed = "kd=drawn, mode='Fast', clip=False, rates=[0.1, None, '01'])"
    assert list(campaign.controllers) == ["pid", f"law.py:Law(Kp=1, {fixed}", f"law.py:Law(Kp=2.5, {fixed}"]
    given = [campaign.controller(campaign.flight(row)).spec.arguments for row in range(1, 7)]
    assert [each.get("Kp") for each in given] == [None, 1, 2.5] * 2
    assert given[1]["kd"] == given[2]["kd"] != given[4]["kd"]


def test_a_built_in_name_says_what_it_hides_beside_the_file(load, tmp_path, capsys):
    (tmp_path / "nominal").write_text("duration_s: 9")
    (tmp_path / "pid").mkdir()
    assert scenarios(load(HEAD))[0].duration_s == 120
    said = capsys.readouterr().err
    assert "./nominal" in said and "./pid" in said
    assert scenarios(load("controllers: pid\nscenarios: ./nominal"))[0].duration_s == 9


def test_another_aircraft_flies_all_that_suits_it_and_refuses_other_damage_by_name(load):
    pytest.importorskip("jsbsim")
    campaign = load("controllers: pid\nscenarios: all\naircraft: c172p")
    assert {"nominal", "elevator_inverted"} <= set(campaign.scenarios)
    assert not {"icing", "fc4"} & set(campaign.scenarios)
    assert len({(s.aircraft, s.airspeed_mps) for s in scenarios(campaign)}) == 1
    with pytest.raises(InputError, match="c172p has no model of icing"):
        load("controllers: pid\nscenarios: icing\nvary: {aircraft: {grid: [citation, c172p]}}")


def test_the_example_in_the_manual_has_the_size_that_it_claims(load):
    manual = (Path(__file__).parents[3] / "docs/campaigns.md").read_text(encoding="utf-8")
    assert f"or {load(manual.split('```yaml')[1].split('```')[0]).size} flights" in manual


def test_the_other_built_in_campaigns_load():
    assert load_campaign("elevator").size == 4 * 7 * 4
    assert load_campaign("scenarios").size == len(CONTROLLERS) * (len(built_in_names("scenarios")) - 1)
