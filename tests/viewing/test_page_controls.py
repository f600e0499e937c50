from types import SimpleNamespace
from typing import get_args

import pytest

from flight_rl.errors import InputError
from flight_rl.flight.faults import Fault, FaultKind, Sensor
from flight_rl.ros.viewing.page.controls import FaultForm
from flight_rl.ros.viewing.page.server import PrivateServer

pytestmark = pytest.mark.ros


def test_the_form_starts_with_a_sound_fault_of_every_kind_and_refuses_a_decimal_comma():
    server, asked = PrivateServer(0), []
    form = FaultForm(server.gui, SimpleNamespace(call=lambda _, **fields: asked.append(Fault(**fields))))
    for form._kind._impl.value in get_args(FaultKind):
        for form._targets["sensor"]._impl.value in get_args(Sensor):
            form._fit()
            form._inject()
    assert {fault.kind for fault in asked} == set(get_args(FaultKind))

    form._times["until_s"].value = "2,5"
    with pytest.raises(InputError, match="until_s must be a plain number"):
        form._inject()
    server.stop()
