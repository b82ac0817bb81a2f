"""Approvals of exact actions, and their grants."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("questions", sa.Column("afterword", sa.Text()))
    op.add_column("questions", sa.Column("granted_until", sa.Double()))
    op.add_column("questions", sa.Column("unclaimed", sa.Boolean()))
    live = sa.text("granted_until IS NOT NULL")
    op.create_index("live_grants", "questions", ["granted_until"], sqlite_where=live, postgresql_where=live)
    op.create_table(
        "approvals",
        sa.Column("question_id", sa.String(), sa.ForeignKey("questions.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("input", sa.Text(), nullable=False),
        sa.Column("returned_at", sa.Double()),
        sa.Column("returned_to", sa.String()),
        sa.Column("reported", sa.String()),
    )
    op.create_table(
        "grants",
        sa.Column("question_id", sa.String(), sa.ForeignKey("questions.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("scope", sa.String(), nullable=False),
        sa.Column("covers", sa.Text(), nullable=False),
        sa.Column("uses", sa.Integer(), nullable=False),
    )
    op.create_index("ix_grants_scope", "grants", ["scope"])
