"""Sessions, their unread news, and a key's owner and tools."""

import sqlalchemy as sa
from alembic import op

revision = "0014"
down_revision = "0013"


def upgrade() -> None:
    op.create_table(
        "sessions",
        sa.Column("number", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True),
        sa.Column("id", sa.String(), nullable=False, unique=True),
        sa.Column("agent", sa.String(), nullable=False),
        sa.Column("folder", sa.String()),
        sa.Column("host", sa.String()),
        sa.Column("client", sa.String()),
        sa.Column("can_wake", sa.Boolean()),
        sa.Column("is_followed", sa.Boolean()),
        sa.Column("activity", sa.String(), nullable=False),
        sa.Column("started_at", sa.Double(), nullable=False),
        sa.Column("seen_at", sa.Double(), nullable=False),
        sa.Column("watched_until", sa.Double()),
        sa.Column("ended_at", sa.Double()),
        sa.Column("was_lost", sa.Boolean()),
        sa.Column("stopped_by", sa.String()),
        sa.Column("stop_is_confirmed", sa.Boolean()),
        sa.Column("was_interrupted", sa.Boolean()),
        sa.Column("resumed_by", sa.String()),
        sa.Column("last_message", sa.Text()),
        sa.Column("notice_id", sa.String()),
        sa.Column("last_news", sa.Text()),
        sa.Column("last_news_key", sa.String()),
        sqlite_autoincrement=True,
    )
    op.create_index("sessions_by_folder", "sessions", ["agent", "folder", "number"])
    _partial("live_sessions", "sessions", ["number"], "ended_at IS NULL")
    _partial("ended_sessions", "sessions", ["ended_at"], "ended_at IS NOT NULL")
    op.create_table(
        "news",
        sa.Column("question_id", sa.String(), sa.ForeignKey("questions.id", ondelete="CASCADE"), primary_key=True),
        sa.Column("session_id", sa.String(), nullable=False, index=True),
        sa.Column("due_at", sa.Double(), nullable=False),
        sa.Column("told_at", sa.Double()),
    )
    op.add_column("questions", sa.Column("session_id", sa.String()))
    op.add_column("questions", sa.Column("pickup", sa.String()))
    op.add_column("questions", sa.Column("only_for", sa.JSON(none_as_null=True)))
    _partial("questions_by_session", "questions", ["session_id", "closed_at"], "session_id IS NOT NULL")
    op.add_column("comments", sa.Column("has_expired", sa.Boolean()))
    op.add_column("agent_keys", sa.Column("session_owner", sa.String()))
    op.add_column("agent_keys", sa.Column("tools", sa.String()))


def _partial(name: str, table: str, columns: list[str], where: str) -> None:
    op.create_index(name, table, columns, sqlite_where=sa.text(where), postgresql_where=sa.text(where))
