import subprocess
import sys

from bootstrap.kernels import COMPILE


def test_compiling_needs_nothing_that_is_being_built():
    unbuilt = "import sys; sys.modules.update(dict.fromkeys(['citation_sim', 'flight_rl_msgs']))"
    done = subprocess.run(
        [sys.executable, "-c", f"{unbuilt}; {COMPILE}; assert 'numba' in sys.modules"],
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
