import pytest

from bootstrap.kernels import drop_stale_caches
from bootstrap.workspace import EMBEDDED, Workspace


@pytest.mark.parametrize(
    ("edited", "kept"),
    [
        ("control/signals.py", []),
        ("control/sac/wiring/base.py", ["outer"]),
        ("flight/loop.py", ["inner", "outer"]),
    ],
)
def test_kernels_are_compiled_again_after_a_change_in_what_they_can_import(checkout, edited, kept):
    workspace, source = Workspace(checkout, EMBEDDED), checkout / "src" / "flight_rl"
    drop_stale_caches(workspace)
    for index in ("control/__pycache__/outer.nbi", "control/sac/wiring/__pycache__/inner.nbi"):
        (source / index).parent.mkdir()
        (source / index).touch()

    (source / edited).write_text("")
    drop_stale_caches(workspace)
    assert sorted(index.stem for index in source.glob("**/*.nbi")) == kept
