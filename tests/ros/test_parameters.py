import pytest

from flight_rl.errors import InputError
from flight_rl.ros.network import CONFIG
from flight_rl.ros.parameters import check_names, read_parameter_file


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("/**: {ros__parameters: {time_out: 9}}", "did you mean 'timeout'"),
        ("/**: {ros__parameters: {Timeout: 9}}", "did you mean 'timeout'"),
        ("jet: {simulator: {ros__parameters: {patience: 9}}}", "simulator node has no parameter 'patience'"),
        ("/jet/simulater: {ros__parameters: {timeout: 9}}", "did you mean 'simulator'"),
        ("/**: {ros_parameters: {timeout: 9}}", "then ros__parameters"),
        ("timeout: [", "cannot read"),
    ],
)
def test_a_misspelt_key_in_a_file_is_refused(text, complaint, tmp_path):
    (tmp_path / "mine.yaml").write_text(text)
    with pytest.raises(InputError, match=complaint):
        check_names(["--ros-args", "--params-file", str(tmp_path / "mine.yaml")])


def test_a_misspelt_parameter_on_the_command_line_is_refused():
    with pytest.raises(InputError, match="did you mean 'scenario'"):
        check_names(["--ros-args", "-p", "seed:=1", "-p", "simulator:senario:=icing"])


def test_our_nodes_parameters_are_listed_and_those_of_others_pass(tmp_path):
    others = "\nsimulator: {ros__parameters: {seed: 5}}"
    others += "\naltitude_controller: {ros__parameters: {gain: 2, speeds: [1, 2]}}"
    (tmp_path / "mine.yaml").write_text((CONFIG / "nodes.yaml").read_text() + "    robot: jet" + others)
    assert read_parameter_file(tmp_path / "mine.yaml") == [
        ("timeout", 2.5),
        ("start_timeout", 300),
        ("robot", "jet"),
        ("seed", 5),
    ]
