"""Replies that wait to be confirmed, signatures, copies of sent mail, and what stalls need to be remembered."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.add_column("questions", sa.Column("waiting", sa.JSON()))
    op.add_column("questions", sa.Column("wait_ended_at", sa.Double()))
    op.add_column("deliveries", sa.Column("twins", sa.JSON()))
    op.add_column("deliveries", sa.Column("unsure_since", sa.Double()))
    op.add_column("outbox", sa.Column("agent", sa.String()))
    for name in ("turn", "losses"):
        op.add_column("outbox", sa.Column(name, sa.Integer(), nullable=False, server_default="0"))
    op.drop_index("outbox_by_lane", "outbox")
    op.create_index("outbox_by_lane", "outbox", ["lane", "priority", "turn", "id"])
    op.create_index("outbox_by_agent", "outbox", ["lane", "priority", "agent", "turn"])
    op.create_table(
        "signatures",
        sa.Column("person", sa.String(), primary_key=True),
        sa.Column("lines", sa.JSON(), nullable=False),
        sa.Column("updated_at", sa.Double(), nullable=False),
    )
    op.create_table(
        "sent_copies",
        sa.Column("number", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True),
        sa.Column("delivery_id", sa.String(), sa.ForeignKey("deliveries.id", ondelete="CASCADE"), nullable=False),
        sa.Column("texts", sa.JSON(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_sent_copies_delivery_id", "sent_copies", ["delivery_id"])
