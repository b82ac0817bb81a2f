"""The chain of events. A server seals those that are there, since that takes its secret."""

import sqlalchemy as sa
from alembic import op

revision = "0018"
down_revision = "0017"


def upgrade() -> None:
    for name in ("prev", "hash", "mac", "sealed"):
        op.add_column("events", sa.Column(name, sa.String()))
    op.add_column("new_events", sa.Column("mac", sa.String()))
    op.create_table(
        "removed_events",
        sa.Column("id", sa.BigInteger(), primary_key=True, autoincrement=False),
        *(sa.Column(name, sa.String(), nullable=False) for name in ("prev", "digest", "hash", "key", "signature")),
    )
