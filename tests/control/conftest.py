import pytest

from flight_rl import load_controller


@pytest.fixture(scope="session")
def hybrid():
    return load_controller("hybrid")
