import pytest
import yaml

from flight_rl import InputError
from flight_rl.files import Settings, read_extended, read_yaml, validate, warn_if_hidden


class Sized(Settings):
    format_version: int = 1
    size: int = 0
    widths: tuple[int, ...] = ()
    gain: float = 0.0
    name: str = ""


def read(tmp_path, text, name="file.yaml"):
    (tmp_path / name).write_text(text)
    return read_yaml(tmp_path / name)


@pytest.mark.parametrize(
    "text",
    ["a: [0,1, 0,2]", "a: [1, 1,5]", "a: [0,05]", "a: [0,1; 0,2]", "a: [-0,5,\n 0,5]", "a: {gain: 0,3}"],
)
def test_decimal_commas_in_brackets_are_refused(tmp_path, text):
    with pytest.raises(InputError, match=r"line 1: -?\d,\d+ looks like a number with a decimal comma"):
        read(tmp_path, text)


@pytest.mark.parametrize("text", ["[0,1,2]", "[0, 1, 2]", "[0.5,1, 2]", "['0','1', 2]", "\n- 0\n- 1\n- 2"])
def test_other_lists_keep_their_three_values(tmp_path, text):
    assert len(read(tmp_path, f"a: {text}")["a"]) == 3


def test_a_decimal_comma_in_a_value_is_named(tmp_path):
    with pytest.raises(InputError, match=r"gain: .* write decimals with a point"):
        validate(read(tmp_path, "gain: 0,3"), Sized, "file")


def test_whole_numbers_may_have_an_exponent(tmp_path):
    sized = validate(read(tmp_path, "size: 1e6\nwidths: [2.5E+2, 3]\nname: 1e6"), Sized, "file")
    assert (sized.size, sized.widths, sized.name) == (1_000_000, (250, 3), "1e6")
    with pytest.raises(InputError, match=r"size: .*integer"):
        validate({"size": "1.5e0"}, Sized, "file")


def test_merge_keys_are_as_in_yaml(tmp_path):
    text = "a: &a {x: p, y: p}\nb: &b {y: q, z: q}\nc: {<<: [*a, *b], z: r}\nd: {<<: *b}"
    assert read(tmp_path, text) == yaml.safe_load(text)


@pytest.mark.parametrize("key", ["format_version", "Format_Version"])
def test_a_newer_format_is_named_before_its_unknown_keys(key):
    with pytest.raises(InputError, match=r"file: format_version: '2' is not one that this release reads"):
        validate({"colour": "red", key: "2"}, Sized, "file")


def test_extends_merges_and_takes_paths_from_the_file_that_gives_them(tmp_path):
    (tmp_path / "base").mkdir()
    (tmp_path / "base" / "law.py").touch()
    read(tmp_path, "name: parent\nloop: {Code: 'law.py:Law', gain: 1}\nlist: [1]", "base/parent.yaml")
    read(tmp_path, "Extends: base/parent.yaml\nLoop: {gain: 2}\nlist: [2]")
    merged = read_extended(
        tmp_path / "file.yaml", "scenarios", 1, paths=["loop.code"], not_inherited=["name"]
    )
    assert merged == {"loop": {"code": f"{tmp_path}/base/law.py:Law", "gain": "2"}, "list": ["2"]}


@pytest.mark.parametrize(
    ("parent", "problem"),
    [("extends: file.yaml", "comes back"), ("format_version: 2", "parent.yaml: format_version")],
)
def test_a_parent_is_checked_too(tmp_path, parent, problem):
    read(tmp_path, parent, "parent.yaml")
    read(tmp_path, "extends: parent.yaml\nformat_version: 1")
    with pytest.raises(InputError, match=problem):
        read_extended(tmp_path / "file.yaml", "scenarios", 1)


def test_a_hidden_name_is_pointed_out(tmp_path, capsys):
    (tmp_path / "sac").mkdir()
    warn_if_hidden("pid", tmp_path)
    assert not capsys.readouterr().err
    warn_if_hidden("sac", tmp_path)
    assert "write ./sac" in capsys.readouterr().err
