"""The data folder's `.gitignore`."""

import pytest

from bridge.settings.data_folder import hide_from_git


async def test_a_server_hides_its_data_folder_from_git(world):
    await world.start()
    assert (world.folder / "data/.gitignore").read_text() == "*\n"


async def test_a_data_folder_that_has_been_used_is_hidden(world):
    await world.start()
    (world.folder / "data/.gitignore").unlink()
    hide_from_git(world.folder / "data")
    assert (world.folder / "data/.gitignore").exists()


@pytest.mark.parametrize("name", ["app.py", ".git/HEAD", "mail/send.py", ".gitignore"])
def test_a_folder_with_other_files_is_left_alone(tmp_path, name):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).touch()
    hide_from_git(tmp_path)
    assert not any(path.read_text() for path in tmp_path.glob(".gitignore"))


def test_the_servers_folder_is_left_alone(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    hide_from_git(tmp_path)
    assert not (tmp_path / ".gitignore").exists()


def test_the_home_folder_is_left_alone(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    hide_from_git(tmp_path)
    assert not (tmp_path / ".gitignore").exists()
