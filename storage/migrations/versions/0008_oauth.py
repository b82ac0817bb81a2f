"""Agents that a person connects by OAuth, and their tokens."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    for name in ("owner", "client", "client_name"):
        op.add_column("agent_keys", sa.Column(name, sa.String()))
    names = ("kind", "grant_id", "agent", "key_hash", "client_hash", "resource")
    op.create_table(
        "oauth_tokens",
        sa.Column("token_hash", sa.String(), primary_key=True),
        *(sa.Column(name, sa.String(), nullable=False) for name in names),
        sa.Column("expires_at", sa.Double(), nullable=False),
        sa.Column("used_at", sa.Double()),
        sa.Column("details", sa.JSON(), nullable=False),
    )
    op.create_index("ix_oauth_tokens_grant_id", "oauth_tokens", ["grant_id"])
