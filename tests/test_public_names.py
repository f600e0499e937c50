"""Holds docs/python.md to the code, and the other pages and the examples to docs/python.md."""

import importlib
import re
from collections import defaultdict
from importlib.util import find_spec
from pathlib import Path

import pytest

import flight_rl

ROOT = Path(__file__).parents[1]
PAGE = (ROOT / "docs/python.md").read_text(encoding="utf-8")
LISTED = defaultdict(set)
for _module, _names in re.findall(r"^\| `([\w.]+)` \|(.*?)\|", PAGE, re.MULTILINE):
    LISTED[_module] |= set(re.findall(r"`(\w+)`", _names))


@pytest.mark.parametrize("module", LISTED)
def test_every_listed_name_exists(module):
    if ".learning." in module and find_spec("torch") is None:
        pytest.skip("needs PyTorch")
    imported = importlib.import_module(module)
    assert [name for name in LISTED[module] if not hasattr(imported, name)] == []


def test_the_package_exports_what_is_listed():
    assert set(flight_rl.__all__) == LISTED["flight_rl"]


def test_the_docs_and_examples_import_only_what_is_listed():
    unlisted = [
        f"{path.name}: {module}.{name}"
        for path in (ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("examples/*.py"))
        for module, names in re.findall(
            r"from (flight_rl\b[\w.]*) import (\([^)]*|.*)", path.read_text("utf-8")
        )
        for name in re.findall(r"\w+", names.partition("#")[0])
        if name not in LISTED.get(module, ())
    ]
    assert unlisted == []
