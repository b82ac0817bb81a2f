"""A database that was filled in an older format, and then migrated."""

from contextlib import contextmanager

from alembic import command, config

from storage import schema
from storage.engine.urls import open_database


@contextmanager
def migrated(database_url, revision, fill):
    db = open_database(database_url)
    with db.writing() as transaction:
        settings = config.Config(attributes={"connection": transaction.conn})
        settings.set_main_option("script_location", "storage:migrations")
        command.upgrade(settings, revision)
        fill(transaction.conn)
    schema.migrate(db)
    with db.reading() as transaction:
        yield transaction.conn
    db.close()
