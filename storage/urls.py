"""From a database's URL to the database."""

from sqlalchemy import URL, make_url

from storage.database import Database
from storage.postgres import Postgres
from storage.sqlite import Sqlite


def parse_url(url: str) -> URL:
    """Whichever driver it names, ours is used."""
    parsed = make_url(url)
    return parsed.set(drivername="sqlite" if parsed.get_backend_name() == "sqlite" else "postgresql+psycopg")


def open_database(url: str) -> Database:
    parsed = parse_url(url)
    return Sqlite(parsed) if parsed.drivername == "sqlite" else Postgres(parsed)
