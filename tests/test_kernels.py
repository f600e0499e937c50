"""The cache of compiled kernels follows every change that reaches a kernel, and no other."""

import importlib
import sys

import numba
import pytest

SOURCES = {
    "parts": """
from pathlib import Path
from typing import NamedTuple
import numpy as np
from flight_rl.kernels import kernel

OFFSET = 1.0
UNUSED = 5
TABLE = np.array([float(Path(__file__).with_name("data.py").read_text())])

class Gains(NamedTuple):
    kp: float; kd: float

@kernel
def inner(x):
    return 2.0 * x + TABLE[0]
""",
    "law": """
import parts
from parts import inner
from flight_rl.kernels import kernel

@kernel
def outer(gains):
    return inner(gains.kp) + parts.OFFSET
""",
    "data": "100",
}


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Imports the sources afresh, with one edit. Gives the kernel's value and whether it was cached."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(numba.config, "CACHE_DIR", "")
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def run(old="", new=""):
        for name, source in SOURCES.items():
            (tmp_path / f"{name}.py").write_text(source.replace(old, new))
        importlib.invalidate_caches()
        for name in SOURCES:
            sys.modules.pop(name, None)
        law = importlib.import_module("law")
        return law.outer(law.parts.Gains(3.0, 4.0)), bool(law.outer.stats.cache_hits)

    yield run
    for name in SOURCES:
        sys.modules.pop(name, None)


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("2.0 * x", "3.0 * x", 110),
        ("OFFSET = 1.0", "OFFSET = 2.0", 108),
        ("100", "200", 207),
        ("kp: float; kd: float", "kd: float; kp: float", 109),
    ],
    ids=["callee", "constant", "data", "fields"],
)
def test_a_change_in_another_file_recompiles(old, new, expected, run):
    assert run() == (107, False)
    assert run(old, new) == (expected, False)


def test_an_outdated_kernel_is_deleted(run, tmp_path):
    run()
    run("2.0 * x", "3.0 * x")
    assert len(list(tmp_path.glob("__pycache__/law.*.nbc"))) == 1


def test_an_unrelated_change_does_not(run):
    assert run() == (107, False)
    assert run("UNUSED = 5", "\n\nUNUSED = 6") == (107, True)


def test_with_nowhere_to_write_it_still_runs(run, tmp_path, monkeypatch):
    (tmp_path / "__pycache__").touch()
    for variable in ("HOME", "XDG_CACHE_HOME"):
        monkeypatch.setenv(variable, str(tmp_path / "__pycache__" / "home"))
    assert run() == run() == (107, False)
