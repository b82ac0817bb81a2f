"""From a database's URL to the database."""

import os

from sqlalchemy import URL, exc, make_url

from storage.engine.database import WRITERS, Database, StorageError
from storage.engine.sqlite import Sqlite


def parse_url(url: str) -> URL:
    """Read a database's URL.

    Whichever driver it names, ours is used. `~` is the home folder, unless the file is in a folder so named.
    """
    parsed = make_url(url)
    if parsed.get_backend_name() != "sqlite":
        return parsed.set(drivername="postgresql+psycopg")
    path = parsed.database or ""
    return parsed.set(drivername="sqlite", database=path if os.path.exists(path) else os.path.expanduser(path))


def open_database(url: str, *, create: bool = True, writers: int = WRITERS) -> Database:
    parsed = parse_url(url)
    try:
        return Sqlite(parsed, create=create) if parsed.drivername == "sqlite" else _open_postgres(parsed, writers)
    except (ValueError, exc.ArgumentError) as error:
        raise StorageError(f"an option after its `?` is not valid: {error}") from None


def _open_postgres(url: URL, writers: int) -> Database:
    try:
        from storage.engine.postgres import Postgres
    except ImportError as error:
        raise StorageError("PostgreSQL needs its driver: install askbridge with the extra `postgres`") from error
    return Postgres(url, writers)
