import json
import resource
import signal
import subprocess
import sys

import pytest

import flight_rl
from flight_rl.analysis.bag_reader import Bag
from flight_rl.ros.graph import why_unavailable

DIRECT = ("--controller", "pid", "--graph", "none")
without_ros = pytest.mark.skipif(why_unavailable() is None, reason="shows what happens where ROS is missing")


def test_json_is_all_of_stdout_and_equals_the_library_result(cli, short, tmp_path):
    run = cli("fly", short, *DIRECT, "--seed", 4, "--json", "--out", "my résultats")
    result, folder = json.loads(run.out), tmp_path / "my résultats"
    assert run.status == 0
    assert result == json.loads((folder / "result.json").read_text())
    assert result | {"wall_seconds": 0} == flight_rl.fly(short, "pid", 4).as_dict() | {"wall_seconds": 0}
    assert (result["scenario"], result["steps"], result["outcome"]) == ("short", 300, "completed")
    assert sorted(path.name for path in folder.iterdir()) == ["bag", "flight.png", "result.json"]
    assert (folder / "flight.png").read_bytes().startswith(b"\x89PNG")


def test_the_default_is_the_hybrid_through_the_graph_where_there_is_one(cli, short):
    run = cli("fly", short, "--json")
    assert run.status == 0, run.err
    result = json.loads(run.out)
    assert result["controller"] == "hybrid"
    assert result["graph"] == ("none" if why_unavailable() else "composed")
    assert ("without the graph" in run.err) == (result["graph"] == "none")
    assert result["trajectory_sha256"] == flight_rl.fly(short, "hybrid").trajectory_sha256


@without_ros
def test_an_explicit_graph_is_refused_rather_than_replaced(cli, short, tmp_path):
    run = cli("fly", short, "--controller", "pid", "--graph", "processes")
    assert run.status == 1
    assert "--graph none" in run.err
    assert not (tmp_path / "runs").exists()


def test_lost_control_has_status_3_and_all_its_files(cli, tmp_path):
    (tmp_path / "dive.yaml").write_text("faults: [{kind: stuck, surface: elevator, angle_deg: 14}]")
    run = cli("fly", "dive.yaml", *DIRECT)
    assert run.status == 3
    assert "lost control (pitch beyond 50 deg)" in run.out
    assert (tmp_path / "runs/dive-pid-001/flight.png").exists()


@pytest.mark.parametrize("graph", ["none", pytest.param("composed", marks=pytest.mark.ros)])
def test_a_users_prints_stay_out_of_the_result_and_its_exception_is_shown(cli, short, tmp_path, graph):
    (tmp_path / "law.py").write_text(
        "class Law:\n"
        "    def __init__(self, steps=1000): self.steps = steps\n"
        "    def reset(self): print('hello'); self.left = self.steps\n"
        "    def step(self, state, reference):\n"
        "        self.left -= 1\n"
        "        return [-0.03, 0 / self.left, 0]\n"
    )
    run = cli("fly", short, "--controller", "law.py:Law", "--graph", graph, "--json", "--out", "out")
    assert (json.loads(run.out)["controller"], "hello" in run.err) == ("law.py:Law", True)
    with Bag(tmp_path / "out") as bag:
        assert bag.info.source_sha256 == bag.result["controller_sha256"] != ""
    run = cli("fly", short, "--controller", "law.py:Law(steps=51)", "--graph", graph)
    assert run.status == 1
    assert all(text in run.err for text in ("step 50 (0.50 s)", 'law.py", line 6', "ZeroDivisionError"))


def test_ctrl_c_before_the_flight_names_no_bag(cli, short, tmp_path):
    (tmp_path / "slow.py").write_text("raise KeyboardInterrupt")
    run = cli("fly", short, "--controller", "slow.py:Law", "--graph", "none")
    assert (run.status, "bag" in run.err) == (1, False)
    assert not list(tmp_path.glob("runs/*"))


def test_no_run_overwrites_another(cli, short, tmp_path):
    earlier = tmp_path / "runs/short-pid-001"
    earlier.mkdir(parents=True)
    (earlier / "result.json").write_text("precious")
    assert cli("fly", short, *DIRECT, "--out", earlier).status == 2
    assert cli("fly", short, *DIRECT).status == 0
    assert (earlier / "result.json").read_text() == "precious"
    assert (tmp_path / "runs/short-pid-002/result.json").exists()


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["nominl"], "elevator_inverted"),
        (["--controller", "hybird"], "adaptive-pid"),
        (["--graph", "ring"], "processes"),
        (["--seed", "-1"], "--seed"),
        (["--speed", "-1"], "speed must be"),
        (["--speed", "nan"], "speed must be"),
        ([*DIRECT, "--namespace", "left"], "--namespace"),
        ([*DIRECT, "--watch"], "--watch needs the ROS 2 graph"),
        ([*DIRECT, "--external", "attitude_controller"], "--external needs"),
        (["--external", "sensors"], "attitude_controller"),
        (["--aircraft", "c172"], "c172p"),
        (["--controller", "my_law.py:Law"], "no file"),
    ],
)
def test_bad_input_has_status_2_and_leaves_nothing(cli, tmp_path, arguments, named):
    run = cli("fly", *arguments)
    assert (run.status, run.out) == (2, "")
    assert named in run.err
    assert not list(tmp_path.iterdir())


def test_a_folder_that_cannot_be_made_is_named(cli, short):
    run = cli("fly", short, *DIRECT, "--out", short / "below-a-file")
    assert run.status == 1
    assert "below-a-file" in run.err


def test_running_out_of_room_is_one_message(start, short):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    process = start("flight_rl", "fly", short, *DIRECT, "--out", "full", preexec_fn=limit_file_size)
    _, err = process.communicate(timeout=120)
    assert process.returncode == 1
    assert "full/bag" in err
    assert "Traceback" not in err


@pytest.mark.parametrize(
    ("scenario", "number", "status"), [("nominal", signal.SIGTERM, 1), ("free_flight", signal.SIGINT, 0)]
)
def test_a_signal_leaves_a_whole_bag(start, wait_until, tmp_path, scenario, number, status):
    process = start("flight_rl", "fly", scenario, *DIRECT, "--speed", 1, "--out", "stopped", "--json")
    wait_until(lambda: any(file.stat().st_size for file in tmp_path.glob("stopped/bag/*.mcap")))
    process.send_signal(number)
    out, err = process.communicate(timeout=120)
    with Bag(tmp_path / "stopped") as bag:
        steps = len(list(bag.samples()))
    assert (process.returncode, bag.notes) == (status, [])
    assert bag.result["outcome"] == ("stopped" if status else "completed")
    assert "interrupted" in err if status else json.loads(out)["steps"] == steps


def test_help_imports_nothing_heavy():
    command = [sys.executable, "-X", "importtime", "-m", "flight_rl", "--help"]
    run = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"numpy", "matplotlib", "numba", "pydantic", "torch", "rclpy", "rosbags", "scipy"}
    assert all(name in run.stdout for name in ("fly", "plot", "export", "campaign", "reproduce"))
