"""From a database's URL to the database."""

import os

from sqlalchemy import URL, exc, make_url

from storage.engine.database import Database, StorageError
from storage.engine.postgres import Postgres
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


def open_database(url: str, *, create: bool = True) -> Database:
    parsed = parse_url(url)
    try:
        return Sqlite(parsed, create=create) if parsed.drivername == "sqlite" else Postgres(parsed)
    except (ValueError, exc.ArgumentError) as error:
        raise StorageError(f"an option after its `?` is not valid: {error}") from None
