"""Tasks, runs and decisions."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")

NEVER = "'a decision is never changed or deleted; record one that supersedes it'"
IMMUTABLE_AND_SEARCHABLE = {
    "sqlite": [
        f"CREATE TRIGGER no_update BEFORE UPDATE ON decisions BEGIN SELECT RAISE(ABORT, {NEVER}); END",
        f"CREATE TRIGGER no_delete BEFORE DELETE ON decisions BEGIN SELECT RAISE(ABORT, {NEVER}); END",
        # INSERT OR REPLACE deletes without firing the trigger above.
        f"""CREATE TRIGGER no_replace BEFORE INSERT ON decisions WHEN EXISTS (
                SELECT 1 FROM decisions WHERE id = NEW.id OR number = NEW.number OR supersedes_id = NEW.supersedes_id
            ) BEGIN SELECT RAISE(ABORT, {NEVER}); END""",
        """CREATE VIRTUAL TABLE decision_search
           USING fts5(words, content = 'decisions', content_rowid = 'number', tokenize = 'porter unicode61')""",
        """CREATE TRIGGER keep_searchable AFTER INSERT ON decisions
           BEGIN INSERT INTO decision_search (rowid, words) VALUES (NEW.number, NEW.words); END""",
    ],
    "postgresql": [
        f"""CREATE TRIGGER no_change BEFORE UPDATE OR DELETE OR TRUNCATE ON decisions
            FOR EACH STATEMENT EXECUTE FUNCTION refuse_change({NEVER})""",
        # English stems with no stop words, as on SQLite.
        "CREATE TEXT SEARCH DICTIONARY askbridge_stems (TEMPLATE = snowball, LANGUAGE = english)",
        "CREATE TEXT SEARCH CONFIGURATION askbridge_search (COPY = simple)",
        "ALTER TEXT SEARCH CONFIGURATION askbridge_search ALTER MAPPING FOR asciiword, word WITH askbridge_stems",
        """ALTER TABLE decisions
           ADD COLUMN search tsvector GENERATED ALWAYS AS (to_tsvector('askbridge_search', words)) STORED""",
        "CREATE INDEX decision_search ON decisions USING gin (search)",
    ],
}


def where(condition: str) -> dict[str, Any]:
    return {"sqlite_where": sa.text(condition), "postgresql_where": sa.text(condition)}


def upgrade() -> None:
    op.create_table(
        "tasks",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("description", sa.Text()),
        sa.Column("project", sa.String()),
        sa.Column("agent", sa.String(), nullable=False),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("run_id", sa.String()),
        sa.Column("progress", sa.Text()),
        sa.Column("work", sa.JSON()),
        sa.Column("review_id", sa.String()),
        sa.Column("verdict", sa.JSON()),
        sa.Column("rework", sa.Text()),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("updated_at", sa.Double(), nullable=False),
        sa.Column("finished_at", sa.Double()),
        sa.CheckConstraint("(status = 'claimed') = (run_id IS NOT NULL)", name="claimed_has_run"),
        sa.CheckConstraint("status IN ('open', 'claimed', 'review', 'done', 'dropped')", name="known_task_status"),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("finished_tasks", "tasks", ["agent", "finished_at"], **where("finished_at IS NOT NULL"))
    op.create_index("unfinished_tasks", "tasks", ["updated_at"], **where("finished_at IS NULL"))
    op.create_table(
        "decisions",
        sa.Column("number", SERIAL, nullable=False),
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("status", sa.String(), nullable=False),
        sa.Column("title", sa.String(), nullable=False),
        sa.Column("outcome", sa.Text(), nullable=False),
        sa.Column("details", sa.JSON(), nullable=False),
        sa.Column("project", sa.String()),
        sa.Column("task_id", sa.String()),
        sa.Column("supersedes_id", sa.String()),
        sa.Column("by", sa.String(), nullable=False),
        sa.Column("via", sa.String(), nullable=False),
        sa.Column("fingerprint", sa.String(), nullable=False),
        sa.Column("words", sa.Text(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.ForeignKeyConstraint(
            ["supersedes_id"],
            ["decisions.id"],
        ),
        sa.ForeignKeyConstraint(
            ["task_id"],
            ["tasks.id"],
        ),
        sa.PrimaryKeyConstraint("number"),
        sa.UniqueConstraint("id"),
        sa.UniqueConstraint("supersedes_id"),
        sqlite_autoincrement=True,
    )
    op.create_index("decisions_by_project", "decisions", ["project", "number"])
    op.create_index("decisions_by_task", "decisions", ["task_id", "number"], **where("task_id IS NOT NULL"))
    op.create_index("ix_decisions_fingerprint", "decisions", ["fingerprint"])
    op.create_index("records", "decisions", ["number"], **where("kind != 'verdict'"))
    op.create_table(
        "runs",
        sa.Column("id", sa.String(), nullable=False),
        sa.Column("task_id", sa.String(), nullable=False),
        sa.Column("agent", sa.String(), nullable=False),
        sa.Column("generation", sa.Integer(), nullable=False),
        sa.Column("lease_until", sa.Double(), nullable=False),
        sa.Column("ended", sa.String()),
        sa.ForeignKeyConstraint(
            ["task_id"],
            ["tasks.id"],
        ),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("one_live_run", "runs", ["task_id"], unique=True, **where("ended IS NULL"))
    for statement in IMMUTABLE_AND_SEARCHABLE[op.get_bind().dialect.name]:
        op.execute(statement)
