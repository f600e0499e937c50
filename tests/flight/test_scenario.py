"""Scenario files as users save and mistype them."""

import contextlib
import math
from itertools import islice
from pathlib import Path

import numpy as np
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from flight_rl import InputError, Scenario, fly, load_scenario
from flight_rl.files import MAX_YAML_BYTES, built_in_names
from flight_rl.flight.faults import Fault

CLEAN = """\
description: Givrage sévère
duration_s: 60.0
sensor_noise: true
faults:
  - {kind: effectiveness, surface: elevator, factor: 0.001, at_s: 30.0}
"""
ALIAS_BOMB = "a0: &a0 [x]\n" + "".join(f"a{i + 1}: &a{i + 1} [{f'*a{i},' * 9}]\n" for i in range(9))


def load(folder, content):
    path = folder / "my flight.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_scenario(path)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        "---\n# a comment\n" + CLEAN.replace("60.0", "60  # s"),
        CLEAN.replace("0.001", "1e-3").replace("30.0", "030"),
        CLEAN.replace("elevator", "Elevator").replace("duration_s", "Duration_S").replace("true", "Yes"),
        CLEAN.replace("{kind: effectiveness,", "{<<: {kind: effectiveness, at_s: 5},"),
    ],
)
def test_a_file_as_users_save_it_equals_a_clean_one(tmp_path, content):
    assert load(tmp_path, content) == load(tmp_path, CLEAN)
    assert load(tmp_path, content).faults[0].factor == 0.001


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("duration: 60", "unknown key 'duration'; did you mean 'duration_s'"),
        ("duration_s: 1\nduration_s: 2", "line 2: duplicate key 'duration_s'"),
        ("duration_s: 1\nDuration_s: 2", "duplicate key 'Duration_s'"),
        ("duration_s: long", "duration_s: should be a valid number, not 'long'"),
        ("duration_s: true", "duration_s: should be a valid number"),
        ("duration_s: 1,5", "duration_s: should be a valid number"),
        ("duration_s:", "duration_s: should be a valid number, not empty"),
        ("duration_s: 1e9", "duration_s: should be less than or equal to 86400"),
        ("altitude_m: .nan", "altitude_m"),
        ("faults: [{kind: icing, fraction: 1, at_s: 130}]", r"faults\[0\].at_s: 130 is not before"),
        ("faults: [{kind: stuck, surface: rudder, angle: 0.2}]", "did you mean 'angle_deg'"),
        ("faults: [{kind: limit, surface: rudder}]", r"faults\[0\]: add the key limit_deg"),
        ("faults: [{kind: inverted, surface: rudder, factor: 1}]", "remove the key factor"),
        ("faults: [{kind: sensor_bias, sensor: q, size_deg: 1}]", "add the key size_dps"),
        ("faults: [{kind: inverted, surface: flap}]", "'elevator', 'aileron' or 'rudder'"),
        ("reference: {roll: [{at_s: 0, to_deg: 90}]}", "roll reaches 90 deg"),
        ("reference: {altitude: [{at_s: 0, over_s: 9, by_m: -2500}]}", "stay above 0"),
        ("duration_s: 20\nreference: {roll: [{at_s: 30, to_deg: 40}]}", r"roll\[0\].at_s: 30 is not before"),
        ("extends: nominal\nreference: {heading: [{at_s: 0, to_deg: 9}]}", "roll and heading cannot both"),
        ("reference: {airspeed: [{at_s: 0, to_mps: 20}]}", "to_mps: should be from 50 to 200"),
        ("sensors: {gyros: {noise_deg: 1}}", "did you mean 'noise_dps'"),
        ("sensors: {alpha: {delay_s: 90}}", "sensors.alpha.delay_s: should be less"),
        ("faults: [{kind: runaway, surface: rudder, rate_dps: 0}]", "of kind stuck"),
        ("aircraft: c172", "did you mean 'c172p'"),
        ("aircraft: json:loads", "would run code"),
        ("format_version: 3\nwings: 3", "format_version.*upgrade"),
        ("name:\xa0a\nduration_s: 1", "no-break spaces"),
        ("", "holds no settings"),
        (CLEAN[:-12], "line 5"),
        (b"\x89PNG\r\n\x1a\n\x00", "not text"),
        (CLEAN.encode("cp1252"), "save it as UTF-8"),
        ("name: !!python/object/apply:os.getcwd []", "tag .* is not allowed"),
        pytest.param("a: " + "[" * 5000, "nested deeper", id="deep"),
        pytest.param(ALIAS_BOMB, "aliases expand past", id="aliases"),
        pytest.param("#" * (MAX_YAML_BYTES + 1), "larger than the limit", id="large"),
    ],
)
def test_a_mistake_gets_one_message_with_the_file(tmp_path, content, message):
    with pytest.raises(InputError, match=f"my flight.yaml.*{message}"):
        load(tmp_path, content)


KEYS = st.sampled_from([*Scenario.model_fields, *Fault.model_fields, "roll", "altitude", "to_deg"])
VALUES = st.recursive(
    st.none() | st.floats() | st.integers() | st.text(max_size=5) | st.sampled_from(["icing", "rudder"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.binary(max_size=30) | st.dictionaries(KEYS, VALUES, max_size=2).map(yaml.safe_dump))
def test_any_file_loads_or_is_refused(tmp_path_factory, content):
    with contextlib.suppress(InputError):
        scenario = load(tmp_path_factory.getbasetemp(), content)
        assert Scenario.model_validate_json(scenario.model_dump_json()) == scenario


@pytest.mark.parametrize("name", built_in_names("scenarios"))
def test_built_in_scenarios_load_in_any_letter_case(name):
    assert load_scenario(name.upper()).name == name


def test_an_unknown_name_lists_the_valid_ones():
    with pytest.raises(InputError, match=r"did you mean 'nominal'.*rudder_stuck"):
        load_scenario("nominl")


def test_the_nominal_references_are_the_papers():
    def s(time, start):
        return (1 - math.cos(math.pi * min(max((time - start) / 2, 0), 1))) / 2

    references = list(islice(load_scenario("nominal").reference.references(2000.0), 12_000))
    for step in range(0, 12_000, 37):
        t = step / 100
        altitude = 2000 + 250 * (np.clip((t - 5) / 50, 0, 1) - np.clip((t - 65) / 50, 0, 1))
        roll = sum(b * (s(t, at) - s(t, at + 15)) for b, at in ((40, 6), (-20, 36), (20, 66), (-40, 96)))
        assert references[step][:3] == pytest.approx((altitude, math.radians(roll), 0))


def test_the_manuals_example_flies(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "scenarios.md").read_text()
    scenario = load(tmp_path, page.split("```yaml\n")[1].split("```")[0])
    assert fly(scenario, "hybrid").outcome == "completed"


def test_a_file_extends_another_key_by_key(tmp_path):
    (tmp_path / "base.yaml").write_text("extends: flight_test\nname: base\nSensors: {gyros: {rate_hz: 25}}")
    scenario = load(tmp_path, "extends: base.yaml\nduration_s: 10\nreference: {altitude: []}")
    assert (scenario.name, scenario.sensors.gyros.rate_hz, scenario.sensors.gyros.delay_s) == (
        "my flight",
        25,
        0.09,
    )
    assert scenario.reference == load_scenario("nominal").reference.model_copy(update={"altitude": ()})


def test_only_a_start_that_is_not_given_follows_the_aircraft(tmp_path):
    scenario = load(tmp_path, "aircraft: C172P\nairspeed_mps: 45")
    assert (scenario.aircraft, scenario.altitude_m, scenario.airspeed_mps) == ("c172p", 1000, 45)
    cub = scenario.changed({"aircraft": "j3cub"})
    assert (cub.altitude_m, cub.airspeed_mps) == (500, 45)


def test_a_change_may_cut_a_manoeuvre_short_but_not_add_to_it_after_the_end():
    short = load_scenario("nominal").changed({"duration_s": 10})
    with pytest.raises(InputError, match=r"reference.roll\[0\].at_s: 30 is not before"):
        short.changed({"reference": {"roll": [{"at_s": 30, "to_deg": 40}]}})


def test_a_heading_turns_the_short_way_through_north():
    turns = [{"at_s": 0, "to_deg": 350}, {"at_s": 5, "to_deg": 20}]
    heading = Scenario(reference={"heading": turns}).reference.angle_at("heading", np.array([1.0, 4, 9]))
    assert np.degrees(heading) == pytest.approx([-5, -10, 20])
