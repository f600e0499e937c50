"""Make docs/watch.png, the README's picture of the page: ./run python -m docs.watch_picture

It needs the test extra, Chromium and its driver.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from flight_rl import load_controller
from tests.viewing.browser import address_in, chromium

PICTURE = Path(__file__).with_name("watch.png")
TAKEN_AT_S = 37.0
SCENARIO = """
name: climbing_turn
duration_s: null
reference:
  altitude: [{at_s: 4, over_s: 30, by_m: 100}]
  roll: [{at_s: 6, over_s: 6, to_deg: -20}]
faults: [{kind: inverted, surface: elevator, at_s: 20}]
"""


def main() -> None:
    """Fly a climbing turn in which the elevator is inverted, and take the picture a little later."""
    load_controller("hybrid")  # compiles it
    with tempfile.TemporaryDirectory() as folder, chromium(1440, 860) as tab:
        Path(folder, "scenario.yaml").write_text(SCENARIO)
        command = [sys.executable, "-m", "flight_rl", "fly", "scenario.yaml", "--watch"]
        environment = os.environ | {"BROWSER": "true"}
        with subprocess.Popen(
            command, cwd=folder, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
        ) as flight:
            try:
                tab.driver.get(address_in(flight.stderr))
                while float(tab.shows(r"Flying, (\S+) s")[1]) < TAKEN_AT_S:
                    time.sleep(0.2)
                tab.dismiss_notifications()  # viser's remark on software rendering
                tab.driver.save_screenshot(PICTURE)
            finally:
                flight.terminate()
    print(PICTURE)


if __name__ == "__main__":
    main()
