"""Settings as text: the environment over `.env`, and the files in the data folder.

`askbridge hook` reads its settings through this, so it imports nothing heavy.
"""

from __future__ import annotations

import io
import os
from collections.abc import Callable, Mapping
from contextlib import suppress

from bridge.settings import user_folders
from bridge.settings.urls import Address

TYPE_CHECKING = False  # as `typing` has it, which is slow to load
if TYPE_CHECKING:
    from pathlib import Path

DEFAULT_HOST, DEFAULT_PORT = "127.0.0.1", 8765
API_KEY_FILE, SECRET_KEY_FILE, DATABASE_FILE = "api-key", "secret-key", "askbridge.db"
BYTE_ORDER_MARK = "\ufeff"
LOOPBACK = ("127.0.0.1", "localhost", "::1")
# A channel may keep the names that its provider uses. They are listed, since asking the channels would import pydantic.
SETTING_PREFIXES = ("ASKBRIDGE_", "SLACK_")


class ConfigError(Exception):
    """A setting is wrong or half-made. The message names it and gives the fix."""


def read_text(path: Path | str, newline: str | None = None) -> str:
    try:
        with open(path, encoding="utf-8", newline=newline) as file:
            return file.read().removeprefix(BYTE_ORDER_MARK)
    except UnicodeDecodeError:
        raise ConfigError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise ConfigError(f"Cannot read {path}: {error.strerror}.") from None


def read_env_file(path: Path | str) -> dict[str, str]:
    """Read NAME=value lines. A `$` stays a `$`, since passwords have them."""
    from dotenv.parser import parse_stream

    values = {}
    for entry in parse_stream(io.StringIO(read_text(path))):
        if entry.error or (entry.key and entry.value is None):
            text = entry.original.string
            line = entry.original.line + text[: len(text) - len(text.lstrip())].count("\n")
            raise ConfigError(f"{path}, line {line}: expected NAME=value. Check for a missing = or an unclosed quote.")
        if entry.key and entry.value is not None:
            values[entry.key] = entry.value
    return values


def load(path: Path | str | None = ".env") -> dict[str, str]:
    """askbridge's settings. An empty value counts as not set."""
    return _ours({**(read_env_file(path) if path and os.path.isfile(path) else {}), **os.environ})


def in_file(path: Path | str = ".env") -> dict[str, str]:
    """askbridge's settings in the file alone."""
    return _ours(read_env_file(path)) if os.path.isfile(path) else {}


def _ours(values: Mapping[str, str]) -> dict[str, str]:
    ours = {name.upper(): value.strip() for name, value in values.items()}
    return {name: value for name, value in ours.items() if name.startswith(SETTING_PREFIXES) and value}


def data_dir(values: Mapping[str, str]) -> Path:
    from pathlib import Path

    return Path(_data_folder(values)).absolute()


def _data_folder(values: Mapping[str, str]) -> str:
    if given := values.get("ASKBRIDGE_DATA_DIR"):
        return os.path.expanduser(given)
    return user_folders.data()


def local_url(host: str, port: int | str) -> str:
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def may_use_proxy(url: str) -> bool:
    """Say whether the environment's proxy applies. A proxy cannot reach this machine's loopback."""
    from urllib.parse import urlsplit

    return urlsplit(url).hostname not in LOOPBACK


def server_url(values: Mapping[str, str]) -> str:
    """Where the client commands find the server."""
    local = local_url(values.get("ASKBRIDGE_HOST", DEFAULT_HOST), values.get("ASKBRIDGE_PORT", DEFAULT_PORT))
    url = values.get("ASKBRIDGE_URL", local).rstrip("/").removesuffix("/mcp")
    if not url.startswith(("http://", "https://")):
        raise ConfigError("ASKBRIDGE_URL must start with http:// or https://.")
    with suppress(ValueError):
        if Address(url).host and url.isprintable():
            return url
    name = "ASKBRIDGE_URL" if "ASKBRIDGE_URL" in values else "ASKBRIDGE_HOST and ASKBRIDGE_PORT"
    raise ConfigError(f"The server's address has a malformed host or port. Check {name}.")


def client_key(values: Mapping[str, str]) -> str:
    if given := values.get("ASKBRIDGE_API_KEY"):
        if not (given.isascii() and given.isprintable()):
            raise ConfigError("ASKBRIDGE_API_KEY has a character that no key has. Copy it again, without quotes.")
        return given
    path = os.path.join(_data_folder(values), API_KEY_FILE)
    if not os.path.exists(path):
        raise ConfigError("There is no key. Set ASKBRIDGE_API_KEY, or start `askbridge serve` on this machine first.")
    return read_text(path).strip()


def stored_secret(path: Path, generate: Callable[[], str]) -> str:
    """Read a secret, making it on first use. Two processes that start together end up with the same one."""
    if not path.exists():
        draft = path.with_suffix(f".{os.getpid()}")
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w") as file:
                file.write(generate() + "\n")
                file.flush()
                os.fsync(file.fileno())
            try:
                os.link(draft, path)
            except FileExistsError:
                pass
            finally:
                draft.unlink()
        except OSError as error:
            raise ConfigError(f"Cannot write to {path.parent}: {error.strerror}. Set ASKBRIDGE_DATA_DIR.") from None
    if not (secret := read_text(path).strip()):
        raise ConfigError(f"{path} is empty. Restore it from a backup, or delete it to have a new one made.")
    return secret
