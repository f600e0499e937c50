import pytest

from flight_rl.errors import InputError
from flight_rl.ros.namespaces import NameTakenError, claim_namespace


@pytest.mark.ros
def test_a_namespace_is_held_until_released():
    name, holder = claim_namespace("jet/one/")
    with holder, pytest.raises(NameTakenError, match="/jet/one"):
        claim_namespace(name)
    claim_namespace(name)[1].close()


@pytest.mark.parametrize("name", ["1jet", "a b", "a//b", "é", "x" * 200])
def test_bad_namespaces(name):
    with pytest.raises(InputError, match="not a ROS namespace"):
        claim_namespace(name)
