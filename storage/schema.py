"""Bring a database up to this release's schema."""

from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory

from storage.database import Database, StorageError


def migrate(db: Database) -> None:
    """Migrate in one transaction, under the write lock, so that replicas starting together take turns."""
    config = Config()
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    scripts = ScriptDirectory.from_config(config)
    known = {script.revision for script in scripts.walk_revisions()}
    with db.writing() as transaction:
        current = MigrationContext.configure(transaction.conn).get_current_revision()
        if current is not None and current not in known:
            raise StorageError(
                f"the database is from a newer release (format {current}; this one reads up to "
                f"{scripts.get_current_head()}). It was left untouched. Upgrade askbridge to open it"
            )
        if current != scripts.get_current_head():
            config.attributes["connection"] = transaction.conn
            command.upgrade(config, "head")
