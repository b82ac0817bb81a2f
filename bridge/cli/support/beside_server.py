"""Opening the server's own database, for the commands that work on it. They refuse rather than open another one."""

from collections.abc import Iterator, Mapping
from contextlib import chdir, closing, contextmanager, nullcontext
from pathlib import Path
from urllib.parse import urlsplit

import typer

from bridge.cli.support import plain_errors
from bridge.core import event_order
from bridge.core.transaction import Core
from bridge.service import recovery
from bridge.service.open_core import LISTENING, open_core
from bridge.service.restores import RestoreWatch
from bridge.settings import environment, known_servers
from bridge.settings.environment import ConfigError
from bridge.settings.model import Settings, load_settings
from storage import schema
from storage.engine.database import Database
from storage.engine.urls import open_database
from storage.queries import state

_NAME_A_DATABASE = {"ASKBRIDGE_DATABASE_URL", "ASKBRIDGE_DATA_DIR"}
_WHERE = "Run it on the server's machine, as the server's user and in its folder"
_FROM_ELSEWHERE = (
    "From another machine, set ASKBRIDGE_URL in the environment, and ASKBRIDGE_API_KEY to an admin key. "
    "`askbridge keys add NAME --admin`, run beside the server, makes one."
)


class _NotBesideServer(ConfigError):
    """The server's database is not here."""


@contextmanager
def opened_core(
    *, is_set_up: bool = False, only_known_folder: bool = False, as_it_is: bool = False, takes_admin_key: bool = False
) -> Iterator[Core]:
    """Open the database. A command that `is_set_up` may come before the first start, and then makes it.

    With `as_it_is`, a backup can be read without being taken for restored.
    """
    with (
        plain_errors(),
        _naming_admin_keys() if takes_admin_key else nullcontext(),
        server_settings(is_set_up=is_set_up, only_known_folder=only_known_folder) as settings,
    ):
        core = open_core(settings)
        with closing(core.db):
            watch = None if as_it_is else RestoreWatch(core, settings.data_dir)
            if watch and watch.check():
                with core.reading() as tx:
                    typer.echo("\n".join(recovery.report(tx)), err=True)
            event_order.catch_up_now(core)
            yield core
            if watch:
                watch.record()


@contextmanager
def _naming_admin_keys() -> Iterator[None]:
    try:
        yield
    except _NotBesideServer as error:
        raise ConfigError(f"{error} {_FROM_ELSEWHERE}") from None


@contextmanager
def server_settings(
    *, is_set_up: bool = False, only_known_folder: bool = False, says_if_new: bool = True
) -> Iterator[Settings]:
    """Give the server's settings, and work in its folder meanwhile, since they may name files that are there."""
    with _in_server_folder(only_known_folder) as values:
        settings = load_settings(values)
        exists = schema.exists(settings.database)
        if "ASKBRIDGE_URL" in values:
            _require_served_at(settings, exists, "ASKBRIDGE_URL", environment.server_url(values))
        elif exists and "ASKBRIDGE_PORT" in environment.load(None) and _is_running_elsewhere(settings):
            _require_served_at(settings, exists, "ASKBRIDGE_PORT", settings.local_url)
        if not (exists or is_set_up):
            raise _NotBesideServer(
                f"There is no database here ({_place(settings)}), so nothing was done. {_WHERE}. "
                "If there is no server yet, start `askbridge serve`."
            )
        if says_if_new and not exists:
            typer.echo(f"askbridge: there is no database yet, so this makes one ({_place(settings)}).", err=True)
        yield settings


@contextmanager
def settings_alone() -> Iterator[Settings]:
    """Give the server's settings, and work in its folder meanwhile, for a command that opens no database."""
    with _in_server_folder(only_known_folder=False) as values:
        yield load_settings(values)


def data_folder() -> Path:
    with _in_server_folder(only_known_folder=False) as values:
        return environment.data_dir(values).absolute()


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


def _require_served_at(settings: Settings, exists: bool, named_by: str, url: str) -> None:
    if not (exists and _is_served_at(settings, url)):
        source = "" if named_by in environment.load(None) else f" (in {Path('.env').absolute()})"
        raise _NotBesideServer(
            f"This command works on a server's database, and {named_by}{source} names {url}, "
            f"which is not running on a database here. Nothing was done. {_WHERE}, without {named_by}."
        )


def _is_served_at(settings: Settings, url: str) -> bool:
    """Say whether the server at this address uses this database. A container or a tunnel may have the same address."""
    with closing(open_database(settings.database)) as db:
        if not (db.has_replicas or db.has_another_server()):
            return False
        own = settings.local_url if db.has_replicas else _listening(db) or settings.local_url
    public = [settings.base_url] if settings.base_url != settings.local_url else []
    return _address(url) in map(_address, [own, *public])


def _is_running_elsewhere(settings: Settings) -> bool:
    """Say whether the database's one server is running, on another port than the settings name."""
    with closing(open_database(settings.database)) as db:
        listening = not db.has_replicas and db.has_another_server() and _listening(db)
    return bool(listening) and settings.port not in (0, urlsplit(listening or "").port)


def _listening(db: Database) -> str | None:
    with db.reading() as transaction:
        return state.get(transaction.conn, LISTENING).get("url")


def _address(url: str) -> tuple[str | None, int | None]:
    parts = urlsplit(url)
    return "localhost" if parts.hostname in environment.LOOPBACK else parts.hostname, parts.port


def _place(settings: Settings) -> str:
    return "ASKBRIDGE_DATABASE_URL" if settings.database_url else str(settings.data_dir)
