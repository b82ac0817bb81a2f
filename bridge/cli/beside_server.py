"""Opening the server's own database, for the commands that work on it. They refuse rather than open another one."""

from collections.abc import Iterator, Mapping
from contextlib import chdir, closing, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import typer

from bridge.cli.support import plain_errors
from bridge.core.transaction import Core
from bridge.service.open_core import open_core
from bridge.settings import environment, known_servers
from bridge.settings.environment import ConfigError
from bridge.settings.model import Settings, load_settings
from storage import schema
from storage.engine.urls import open_database

_NAME_A_DATABASE = {"ASKBRIDGE_DATABASE_URL", "ASKBRIDGE_DATA_DIR"}
_WHERE = "Run it on the server's machine, as the server's user and in its folder"


@contextmanager
def opened_core(*, is_set_up: bool = False, only_known_folder: bool = False) -> Iterator[Core]:
    """Open the database. A command that `is_set_up` may come before the first start, and then makes it."""
    with plain_errors(), server_settings(is_set_up=is_set_up, only_known_folder=only_known_folder) as settings:
        core = open_core(settings)
        with closing(core.db):
            yield core


@contextmanager
def server_settings(*, is_set_up: bool = False, only_known_folder: bool = False) -> Iterator[Settings]:
    """Give the server's settings, and work in its folder meanwhile, since they may name files that are there."""
    with _in_server_folder(only_known_folder) as values:
        settings = load_settings(values)
        exists = schema.exists(settings.database)
        if "ASKBRIDGE_URL" in values and not (exists and _is_served_at(settings, environment.server_url(values))):
            raise ConfigError(
                f"This command works on a server's database, and ASKBRIDGE_URL names {environment.server_url(values)}, "
                f"which is not running on a database here. Nothing was done. {_WHERE}, without ASKBRIDGE_URL."
            )
        if not (exists or is_set_up):
            raise ConfigError(
                f"There is no database here ({_place(settings)}), so nothing was done. {_WHERE}. "
                "If there is no server yet, start `askbridge serve`."
            )
        if not exists:
            typer.echo(f"askbridge: there is no database yet, so this makes one ({_place(settings)}).", err=True)
        yield settings


def has_database() -> bool:
    """Say whether there is a database here, and no server elsewhere was named."""
    with _in_server_folder(only_known_folder=False) as values:
        in_data_dir = environment.data_dir(values) / environment.DATABASE_FILE
        return "ASKBRIDGE_URL" not in values and ("ASKBRIDGE_DATABASE_URL" in values or in_data_dir.exists())


@contextmanager
def _in_server_folder(only_known_folder: bool) -> Iterator[Mapping[str, str]]:
    """Go to the folder whose `.env` describes the server, if there is one, and give the settings."""
    given, here = environment.load(None), Path.cwd()
    may_read_here = not only_known_folder or known_servers.is_known(here)
    if may_read_here and environment.in_file():
        yield environment.load()
    elif (usual := known_servers.usual_folder()) and not given.keys() & _NAME_A_DATABASE:
        with chdir(usual):
            yield environment.load()
    else:
        yield given


def _is_served_at(settings: Settings, url: str) -> bool:
    """Say whether the server at this address uses this database. A container or a tunnel may have the same address."""
    if _address(url) not in (_address(settings.local_url), _address(settings.base_url)):
        return False
    with closing(open_database(settings.database)) as db:
        return db.has_replicas or db.has_another_server()


def _address(url: str) -> tuple[str | None, int | None]:
    parts = urlsplit(url)
    return "localhost" if parts.hostname in environment.LOOPBACK else parts.hostname, parts.port


def _place(settings: Settings) -> str:
    return "ASKBRIDGE_DATABASE_URL" if settings.database_url else str(settings.data_dir)
