import pytest

from flight_rl import InputError
from flight_rl.outputs import claimed_folder, locked, new_folder, replacing, write_atomically


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    def write_half(path):
        with replacing(path) as partial:
            partial.write_bytes(b"half")
            raise OSError(28, "No space left on device")

    path = tmp_path / "result.json"
    write_atomically(path, b"old")
    with pytest.raises(OSError, match=r"No space left.*result\.json"):
        write_half(path)
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


def test_default_folders_are_new_and_stay_under_runs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    folders = {new_folder(None, "../a b") for _ in range(2)}
    assert folders == {path.relative_to(tmp_path) for path in (tmp_path / "runs").iterdir()}
    assert len(folders) == 2


def test_a_chosen_folder_that_holds_something_is_refused(tmp_path):
    (tmp_path / "result.json").touch()
    with pytest.raises(InputError, match="already holds"):
        new_folder(tmp_path, "x")


def test_a_folder_has_one_user_at_a_time(tmp_path):
    with locked(tmp_path), pytest.raises(InputError, match="in use"), locked(tmp_path):
        pass
    with locked(tmp_path):
        pass


def test_two_runs_cannot_share_a_chosen_folder_that_is_still_empty(tmp_path):
    with (
        claimed_folder(tmp_path, ""),
        pytest.raises(InputError, match="in use"),
        claimed_folder(tmp_path, ""),
    ):
        pass
