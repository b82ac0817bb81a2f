"""Alembic's entry point. `storage.schema.migrate` supplies the connection, already in a transaction."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], transactional_ddl=True)
context.run_migrations()
