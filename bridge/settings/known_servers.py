"""The servers that this user has set up, by which a command finds one from any folder.

A command that asks never takes its server or its key from the `.env` of the folder that it runs in. An agent, or a
cloned repository, could name a server there that approves anything. So `init` and `serve` copy those settings to the
user's configuration folder. The hook uses this, so it imports nothing heavy.
"""

from __future__ import annotations

import json
import os
from collections.abc import Mapping

from bridge.settings import environment, user_folders
from bridge.settings.environment import ConfigError

TYPE_CHECKING = False  # as `typing` has it, which is slow to load
if TYPE_CHECKING:
    from pathlib import Path

CLIENT_SETTINGS = ("ASKBRIDGE_URL", "ASKBRIDGE_HOST", "ASKBRIDGE_PORT", "ASKBRIDGE_API_KEY", "ASKBRIDGE_DATA_DIR")
Servers = dict[str, dict[str, str]]  # client settings, by the server's folder. The first is the usual one


def remember(*, as_usual: bool) -> None:
    """Note the server that the present folder's `.env` describes. The first that is noted is the usual one."""
    before, here = _read(), os.getcwd()
    servers = {folder: values for folder, values in before.items() if os.path.isfile(f"{folder}/.env")}
    if in_file := environment.in_file():
        values = _client_settings(in_file)
        servers = {here: values, **servers} if as_usual else servers
        servers[here] = values
    if list(servers.items()) != list(before.items()):
        _write(servers)


def client_settings() -> dict[str, str]:
    """Give the settings by which to reach the server: the environment's, over those that were noted."""
    servers = _read()
    noted = servers.get(os.getcwd(), next(iter(servers.values()), {}))
    return noted | environment.load(None)


def ignored_settings(used: Mapping[str, str]) -> list[str]:
    """Name the settings of this folder's `.env` that would have led elsewhere."""
    try:
        in_file = _client_settings(environment.in_file())
    except ConfigError:  # it may be any program's
        return []
    given = environment.load(None)
    return [name for name, value in in_file.items() if name not in given and used.get(name) != value]


def is_known(folder: Path) -> bool:
    return str(folder) in _read()


def usual_folder() -> Path | None:
    from pathlib import Path

    return next((Path(folder) for folder in _read() if os.path.isfile(f"{folder}/.env")), None)


def gate_connection(path: Path | str | None, url: str | None = None) -> tuple[str, str]:
    """Give the server's URL and the key, for a hook or a gate. The file from `connect --write` outranks all else."""
    if path is not None:
        try:
            stored = json.loads(environment.read_text(path))
            values = {"ASKBRIDGE_URL": stored["url"], "ASKBRIDGE_API_KEY": stored["key"]}
        except (ValueError, KeyError, TypeError):
            raise ConfigError(f"{path} is damaged. `askbridge connect` writes it again.") from None
    else:
        values = client_settings()
    values |= {"ASKBRIDGE_URL": url} if url else {}
    return environment.server_url(values), environment.client_key(values)


def _client_settings(values: Mapping[str, str]) -> dict[str, str]:
    kept = {name: values[name] for name in CLIENT_SETTINGS if name in values}
    if "ASKBRIDGE_DATA_DIR" in kept:
        kept["ASKBRIDGE_DATA_DIR"] = str(environment.data_dir(kept))
    return kept


def _path() -> str:
    return os.path.join(user_folders.config(), "servers.json")


def _read() -> Servers:
    path = _path()
    if not os.path.exists(path):
        return {}
    try:
        return {folder: dict(values) for folder, values in json.loads(environment.read_text(path)).items()}
    except (ValueError, AttributeError, TypeError):
        raise ConfigError(f"{path} is damaged. Delete it, and start `askbridge serve` in its folder again.") from None


def _write(servers: Servers) -> None:
    import tempfile

    path = _path()
    folder = os.path.dirname(path)
    try:
        os.makedirs(folder, mode=0o700, exist_ok=True)
        with tempfile.NamedTemporaryFile("w", dir=folder, delete=False) as draft:  # only its owner can read it
            json.dump(servers, draft, indent=2)
        os.replace(draft.name, path)
    except OSError as error:
        raise ConfigError(f"Cannot write {path}: {error.strerror}.") from None
