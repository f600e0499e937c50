import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
under_run = pytest.mark.skipif(
    ROOT / ".workspace" not in Path(sys.prefix).parents,
    reason="needs the workspace that `./run test` sets up",
)


def run(root, *arguments, cwd=None, **environ):
    command = [sys.executable, root / "run", *arguments]
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd, env=os.environ | environ)


@under_run
def test_a_command_gets_its_arguments_folder_and_status_and_run_says_nothing(tmp_path):
    code = "import os, sys; print(os.getcwd(), sys.argv[1:]); sys.exit(3)"
    done = run(ROOT, "python", "-c", code, "two words", "$HOME;*", cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr) == (3, f"{tmp_path} ['two words', '$HOME;*']\n", "")


@under_run
def test_signals_reach_the_command_itself():
    assert run(ROOT, "sh", "-c", "kill -PIPE $$").returncode == -signal.SIGPIPE


@under_run
def test_an_unknown_command_is_named():
    done = run(ROOT, "flight_rl", "fly")
    assert done.returncode == 127
    assert "cannot run 'flight_rl'" in done.stderr


@pytest.mark.skipif(bool(shutil.which("ros2")), reason="ros2 is installed")
def test_a_missing_ros2_command_points_to_fly_and_docker_before_any_set_up(checkout):
    done = run(checkout, "ros2", "launch", "flight_rl", "hybrid_altitude.launch.py")
    assert done.returncode == 127
    assert "flight-rl fly" in done.stderr
    assert "Docker" in done.stderr
    assert not (checkout / ".workspace").exists()


def test_a_missing_compiler_is_named_before_any_set_up(checkout):
    done = run(checkout, "flight-rl", "fly", CXX="g++-absent")
    assert (done.returncode, done.stdout) == (1, "")
    assert "the compiler 'g++-absent' was not found" in done.stderr
    assert not (checkout / ".workspace").exists()


def test_an_unknown_extra_lists_the_valid_ones(checkout):
    done = run(checkout, "setup", "torch")
    assert done.returncode == 2
    assert "train, cluster, jsbsim, watch, test, lint" in done.stderr


def test_without_arguments_it_shows_its_usage(checkout):
    done = run(checkout)
    assert done.returncode == 2
    assert "./run flight-rl fly" in done.stdout
