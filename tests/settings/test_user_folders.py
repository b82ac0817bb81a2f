import platformdirs
import pytest

from bridge.settings import user_folders


@pytest.mark.parametrize("moved_to", ["", " ", "/srv/settings", "relative"])
def test_the_folders_are_those_of_platformdirs(monkeypatch, moved_to):
    monkeypatch.setenv("XDG_CONFIG_HOME", moved_to)
    monkeypatch.setenv("XDG_DATA_HOME", moved_to)
    assert user_folders.config() == platformdirs.user_config_dir("askbridge", appauthor=False)
    assert user_folders.data() == platformdirs.user_data_dir("askbridge", appauthor=False)
