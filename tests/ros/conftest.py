import pytest

from tests.ros.harness import SHORT, Onlooker, Processes


@pytest.fixture
def processes(tmp_path):
    """Runs commands in a folder that holds short.yaml and endless.yaml."""
    (tmp_path / "short.yaml").write_text(SHORT)
    (tmp_path / "endless.yaml").write_text("duration_s: null\nsensor_noise: true\n")
    started = Processes(tmp_path)
    yield started
    started.end()


@pytest.fixture
def onlooker():
    with Onlooker() as node:
        yield node
