import importlib
import pickle
import shutil
import sys
from dataclasses import replace

import flight_rl
from flight_rl.analysis.campaigns.portable import PortableAircraft, PortableController
from flight_rl.control.registry import weights_path
from flight_rl.control.weights import load_weights, save_weights
from flight_rl.plants.aircraft import load_airframe

SHORT = flight_rl.Scenario(duration_s=0.5)


def test_an_object_travels_with_its_state():
    class Constant:
        def __init__(self, elevator):
            self.elevator = elevator

        def reset(self):
            pass

        def step(self, state, reference):
            return self.elevator, 0, 0

    sent = pickle.loads(pickle.dumps(PortableController.pack(Constant(0.01))))
    there, here = flight_rl.fly(SHORT, sent.load()), flight_rl.fly(SHORT, Constant(0.01))
    assert (there.controller, there.trajectory_sha256) == ("Constant", here.trajectory_sha256)
    assert sent.sha256 != PortableController.pack(Constant(0.02)).sha256


def test_a_class_travels_with_the_users_modules(tmp_path, monkeypatch):
    (tmp_path / "own").mkdir()
    (tmp_path / "own/sent_gains.py").write_text("def elevator(): return 0.125")
    (tmp_path / "own/sent_law.py").write_text(
        "import flight_rl, sent_gains\n"
        "class Law(flight_rl.AttitudeLoop):\n"
        "    def reset(self): super().reset()\n"
        "    def _command(self, *_): return sent_gains.elevator(), 0, 0"
    )
    monkeypatch.syspath_prepend(tmp_path / "own")
    packed = PortableController.pack(importlib.import_module("sent_law").Law)
    shutil.rmtree(tmp_path / "own")
    del sys.modules["sent_law"], sys.modules["sent_gains"]
    there = packed.load()
    assert there.step([1.0] * 12, flight_rl.Reference(0.0))[0] == 0.125
    assert there.source_sha256 == packed.source_sha256 != ""


def test_trained_weights_travel_with_the_users_wiring(tmp_path):
    own, weights = tmp_path / "own", load_weights(weights_path("paper-hybrid"))
    own.mkdir()
    save_weights(own, replace(weights, settings=weights.settings | {"wiring": "wiring.py:Same"}))
    (own / "wiring.py").write_text(
        "from flight_rl.control.sac.wiring.paper import PaperAttitudeWiring\n"
        "class Same(PaperAttitudeWiring): pass"
    )
    packed = PortableController.pack(f"{own}@{own}/wiring.py:Same")
    shutil.rmtree(own)
    there, here = flight_rl.fly(SHORT, packed.load()), flight_rl.fly(SHORT, "paper-hybrid")
    assert there.trajectory_sha256 == here.trajectory_sha256


def test_an_aircraft_file_travels(tmp_path):
    (tmp_path / "own").mkdir()
    (tmp_path / "own/high.yaml").write_text("coefficients: shipped\naltitude_m: 4000\nairspeed_mps: 120")
    packed = PortableAircraft.pack(str(tmp_path / "own/high.yaml"))
    shutil.rmtree(tmp_path / "own")
    assert load_airframe(packed.locate()).airspeed == 120
