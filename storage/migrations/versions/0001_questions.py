"""Questions, their deliveries, the outbox and the event log."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")

ONE_OUTCOME = {
    "sqlite": [
        """CREATE TRIGGER one_outcome BEFORE UPDATE OF status, outcome, closed_at ON questions
           WHEN OLD.status != 'pending'
           BEGIN SELECT RAISE(ABORT, 'a closed question keeps its outcome'); END"""
    ],
    "postgresql": [
        """CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql AS $$
           BEGIN RAISE integrity_constraint_violation USING MESSAGE = TG_ARGV[0]; END $$""",
        """CREATE TRIGGER one_outcome BEFORE UPDATE OF status, outcome, closed_at ON questions
           FOR EACH ROW WHEN (OLD.status != 'pending')
           EXECUTE FUNCTION refuse_change('a closed question keeps its outcome')""",
    ],
}


def where(condition: str) -> dict[str, Any]:
    return {"sqlite_where": sa.text(condition), "postgresql_where": sa.text(condition)}


def upgrade() -> None:
    op.create_table(
        "agent_keys",
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("key_hash", sa.String(), nullable=False),
        sa.Column("max_hold", sa.Integer()),
        sa.Column("routes", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("revoked_at", sa.Double()),
        sa.PrimaryKeyConstraint("name"),
        sa.UniqueConstraint("key_hash"),
    )
    op.create_table(
        "events",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("type", sa.String(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("agent", sa.String()),
        sa.Column("question_id", sa.String()),
        sa.Column("details", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("events_by_agent", "events", ["agent", "id"])
    op.create_index("events_by_question", "events", ["question_id", "id"])
    op.create_table(
        "outbox",
        sa.Column("id", SERIAL, nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("lane", sa.String(), nullable=False),
        sa.Column("priority", sa.Integer(), nullable=False),
        sa.Column("payload", sa.JSON(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("due_at", sa.Double(), nullable=False),
        sa.Column("attempts", sa.Integer(), nullable=False),
        sa.Column("owner", sa.String()),
        sa.Column("first_tried_at", sa.Double()),
        sa.Column("unsure", sa.Boolean(), nullable=False),
        sa.Column("again", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sa.UniqueConstraint("key"),
        sqlite_autoincrement=True,
    )
    op.create_index("outbox_by_lane", "outbox", ["lane", "priority", "id"])
    op.create_table(
        "questions",
        sa.Column("number", SERIAL, nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("agent", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("fingerprint", sa.String(), nullable=False),
        sa.Column("idempotency_key", sa.String()),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("question", sa.Text(), nullable=False),
        sa.Column("context", sa.Text()),
        sa.Column("options", sa.JSON(), nullable=False),
        sa.Column("multiple", sa.Boolean(), nullable=False),
        sa.Column("allow_text", sa.Boolean(), nullable=False),
        sa.Column("recommended", sa.String()),
        sa.Column("irreversible", sa.Boolean(), nullable=False),
        sa.Column("urgency", sa.String(), nullable=False),
        sa.Column("session", sa.String()),
        sa.Column("project", sa.String()),
        sa.Column("expires_at", sa.Double()),
        sa.Column("default_option", sa.String()),
        sa.Column("route", sa.String(), nullable=False),
        sa.Column("rules", sa.JSON(), nullable=False),
        sa.Column("quorum", sa.Integer(), nullable=False),
        sa.Column("people", sa.JSON(), nullable=False),
        sa.Column("paused", sa.JSON(), nullable=False),
        sa.Column("task_id", sa.String()),
        sa.Column("task_title", sa.String()),
        sa.Column("run_id", sa.String()),
        sa.Column("run_generation", sa.Integer()),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("votes", sa.JSON(), nullable=False),
        sa.Column("comments", sa.JSON(), nullable=False),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("outcome", sa.JSON()),
        sa.Column("closed_at", sa.Double()),
        sa.Column("first_returned_at", sa.Double()),
        sa.Column("collected_at", sa.Double()),
        sa.Column("held_until", sa.Double()),
        sa.CheckConstraint("(status = 'pending') = (closed_at IS NULL)", name="closed_has_time"),
        sa.CheckConstraint("(status = 'pending') = (outcome IS NULL)", name="closed_has_outcome"),
        sa.CheckConstraint(
            "status IN ('pending', 'answered', 'declined', 'expired', 'cancelled')", name="known_status"
        ),
        sa.PrimaryKeyConstraint("number"),
        sa.UniqueConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("closed_by_agent", "questions", ["agent", "closed_at"], **where("closed_at IS NOT NULL"))
    op.create_index("closed_by_route", "questions", ["route", "closed_at"], **where("closed_at IS NOT NULL"))
    op.create_index(
        "one_open_copy",
        "questions",
        ["fingerprint"],
        unique=True,
        **where("closed_at IS NULL AND idempotency_key IS NULL"),
    )
    op.create_index(
        "one_per_key", "questions", ["agent", "idempotency_key"], unique=True, **where("idempotency_key IS NOT NULL")
    )
    op.create_index("open_by_agent", "questions", ["agent", "closed_at", "number"], **where("closed_at IS NULL"))
    op.create_index("open_by_route", "questions", ["route", "closed_at", "number"], **where("closed_at IS NULL"))
    op.create_index("questions_by_agent", "questions", ["agent", "number"])
    op.create_index("questions_by_content", "questions", ["fingerprint", "number"])
    op.create_index("questions_by_task", "questions", ["task_id"], **where("task_id IS NOT NULL"))
    op.create_index(
        "uncollected", "questions", ["agent", "closed_at"], **where("closed_at IS NOT NULL AND collected_at IS NULL")
    )
    op.create_table(
        "state",
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("value", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_table(
        "timers",
        sa.Column("subject", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("person", sa.String(), nullable=False),
        sa.Column("step", sa.Integer(), nullable=False),
        sa.Column("due_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("subject", "kind", "person"),
    )
    op.create_index("ix_timers_due_at", "timers", ["due_at"])
    op.create_table(
        "deliveries",
        sa.Column("number", SERIAL, nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("question_id", sa.String(), nullable=False),
        sa.Column("card_id", sa.String(), nullable=False),
        sa.Column("channel", sa.String(), nullable=False),
        sa.Column("address", sa.String(), nullable=False),
        sa.Column("people", sa.JSON(), nullable=False),
        sa.Column("digest", sa.Boolean(), nullable=False),
        sa.Column("state", sa.String(), nullable=False),
        sa.Column("error", sa.Text()),
        sa.Column("message_id", sa.String()),
        sa.Column("due_at", sa.Double(), nullable=False),
        sa.CheckConstraint("state IN ('queued', 'sent', 'failed')", name="known_state"),
        sa.ForeignKeyConstraint(["question_id"], ["questions.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("number"),
        sa.UniqueConstraint("id"),
        sa.UniqueConstraint("question_id", "channel", "address", name="one_per_place"),
        sqlite_autoincrement=True,
    )
    op.create_index("deliveries_by_card", "deliveries", ["card_id"])
    op.create_index("deliveries_by_message", "deliveries", ["message_id"], **where("message_id IS NOT NULL"))
    op.create_table(
        "marks",
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("question_id", sa.String()),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("details", sa.JSON()),
        sa.ForeignKeyConstraint(["question_id"], ["questions.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("key"),
    )
    op.create_index("ix_marks_question_id", "marks", ["question_id"])
    op.create_table(
        "reply_tokens",
        sa.Column("token_hash", sa.String(), nullable=False),
        sa.Column("delivery_id", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["delivery_id"], ["deliveries.id"], ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("token_hash"),
    )
    op.create_index("ix_reply_tokens_delivery_id", "reply_tokens", ["delivery_id"])
    for statement in ONE_OUTCOME[op.get_bind().dialect.name]:
        op.execute(statement)
