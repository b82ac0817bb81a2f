"""What rules have decided, the wider grant that a card offers, and what `rules replay` needs of an approval."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.create_table(
        "rule_counts",
        sa.Column("rule", sa.String(), primary_key=True),
        sa.Column("decision", sa.String(), primary_key=True),
        sa.Column("route", sa.String(), primary_key=True),
        sa.Column("uses", sa.Integer(), nullable=False),
        sa.Column("last_used_at", sa.Double(), nullable=False),
    )
    op.create_table(
        "rule_uses",
        sa.Column("number", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True),
        sa.Column("rule", sa.String(), nullable=False),
        sa.Column("nth", sa.Integer(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sqlite_autoincrement=True,
    )
    op.create_index("uses_by_rule", "rule_uses", ["rule", "nth"])
    op.create_table(
        "ruled_calls",
        sa.Column("key", sa.String(), primary_key=True),
        sa.Column("rule", sa.String(), nullable=False),
        sa.Column("fingerprint", sa.String(), nullable=False),
        sa.Column("returned_at", sa.Double(), nullable=False),
    )
    op.add_column("approvals", sa.Column("circumstances", sa.JSON(none_as_null=True)))
    op.add_column("grants", sa.Column("wider_scope", sa.String()))
    op.add_column("grants", sa.Column("wider_covers", sa.Text()))
    op.create_index("ix_grants_wider_scope", "grants", ["wider_scope"])
    of_rules = sa.text("type = 'rule_applied'")
    op.create_index("events_of_rules", "events", ["type", "id"], sqlite_where=of_rules, postgresql_where=of_rules)
