"""Reading and writing a client's files, and the file in which a connection is kept."""

import json
import os
import re
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_config_path
from pydantic import TypeAdapter, ValidationError

from bridge.connect.base import Client, ConfigFile, Connection
from bridge.connect.documents import Document, value_at
from bridge.connect.edits import Value
from bridge.settings.environment import ConfigError

PRIVATE = 0o600


class Change(NamedTuple):
    path: Path
    text: str


class ServerEntry(NamedTuple):
    path: Path
    url: str | None
    key: str | None
    entry: dict[str, Any]


def connection_path(client: Client) -> Path:
    return user_config_path("askbridge", appauthor=False) / "connections" / f"{client.name}.json"


def stored_connection(client: Client) -> Connection | None:
    """What the last `connect --write` for this client made, if its file is there."""
    path = connection_path(client)
    try:
        return TypeAdapter(Connection).validate_python({**json.loads(path.read_bytes()), "file": path})
    except FileNotFoundError:
        return None
    except (OSError, ValueError, TypeError, ValidationError):
        raise ConfigError(
            f"{path} is damaged, so nothing was written. Delete it, and give its flags, such as --gate, again."
        ) from None


def read(file: ConfigFile) -> Document:
    try:
        # As bytes, so that the line endings stay.
        return file.open(file.path.read_bytes().decode("utf-8-sig") if file.path.exists() else "")
    except OSError as error:
        raise ConfigError(f"Cannot read {file.path}: {error.strerror}.") from None
    except ValueError as error:
        raise ConfigError(f"{file.path} has a syntax error: {error}.") from None


def server_entry(server_file: ConfigFile, data: dict[str, Any]) -> ServerEntry | None:
    """askbridge's entry among a client's servers, whether it was written or pasted."""
    edit = server_file.edits[0]
    assert isinstance(edit, Value)
    with suppress(ValueError):
        if isinstance(entry := value_at(data, edit.keys), dict):
            url = entry.get("url") or entry.get("httpUrl") or value_at(entry, ("env", "ASKBRIDGE_URL"))
            key = re.search(r'(?:"Bearer |"ASKBRIDGE_API_KEY": ")([^"]+)', json.dumps(entry))
            return ServerEntry(server_file.path, url and str(url), key and key[1], entry)
    return None


def change_for(file: ConfigFile) -> Change | None:
    """The file with its edits made, or None if it has them already."""
    document = read(file)
    before = document.data
    try:
        for edit in file.edits:
            edit.apply(document)
    except ValueError as error:
        raise ConfigError(f"{file.path} cannot take the set-up: {error}.") from None
    return None if document.data == before else Change(file.path, document.text)


def printed(file: ConfigFile) -> str | None:
    """The edits as a file of their own, or None if there are none."""
    document = file.open("")
    for edit in file.edits:
        edit.apply(document)
    return document.text.rstrip() if document.data else None


def keep(connection: Connection) -> list[Change]:
    """The change that stores a connection, if it is not stored as it is."""
    assert connection.file
    text = json.dumps({name: value for name, value in asdict(connection).items() if name != "file"}, indent=2) + "\n"
    same = connection.file.exists() and json.loads(connection.file.read_bytes()) == json.loads(text)
    return [] if same else [Change(connection.file, text)]


def write(changes: Sequence[Change], secret: str) -> dict[Path, Path | None]:
    """Make every change, or none. Returns each file with the copy of what it held."""
    copies: dict[Path, Path | None] = {}
    drafts = []
    try:
        for path, text in changes:
            target = path.resolve()  # a link stays a link
            target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            copies[path] = None
            mode = PRIVATE
            if target.exists():
                target.open("r+b").close()  # one that was made read-only is not replaced
                mode = PRIVATE if secret in text else target.stat().st_mode
                stamp = time.strftime("%Y%m%d-%H%M%S")
                copies[path] = _new_file(path.parent, f"{path.name}.{stamp}.", ".bak", target.read_bytes())
            drafts.append((_new_file(target.parent, f".{target.name}.", ".new", text.encode()), target))
            drafts[-1][0].chmod(mode)
        for draft, target in drafts:
            draft.replace(target)
    except OSError as error:
        for leftover in filter(None, [*copies.values(), *(draft for draft, _ in drafts)]):
            leftover.unlink(missing_ok=True)
        raise ConfigError(f"Cannot write {path}: {error.strerror}.") from None
    return copies


def _new_file(folder: Path, prefix: str, suffix: str, content: bytes) -> Path:
    """Write a file with a name of its own, which only its owner can read."""
    descriptor, name = tempfile.mkstemp(suffix, prefix, folder)
    with open(descriptor, "wb") as file:
        file.write(content)
        file.flush()
        os.fsync(descriptor)
    return Path(name)
