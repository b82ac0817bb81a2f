"""Grants cover only what they say, and an Allow under a callId is used up."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"

_WIDE = "SELECT question_id FROM grants WHERE covers NOT LIKE 'this exact %'"


def upgrade() -> None:
    op.add_column("questions", sa.Column("grant_uses", sa.Integer()))
    op.add_column("questions", sa.Column("taken_back", sa.Boolean()))
    op.add_column("approvals", sa.Column("tool", sa.Text()))
    op.add_column("approvals", sa.Column("grant_id", sa.String()))
    op.add_column("approvals", sa.Column("ends_if_abandoned", sa.Boolean()))
    by_grant = sa.text("grant_id IS NOT NULL")
    op.create_index("approvals_by_grant", "approvals", ["grant_id"], sqlite_where=by_grant, postgresql_where=by_grant)
    op.execute(
        "UPDATE questions SET grant_uses = (SELECT uses FROM grants WHERE question_id = questions.id) "
        "WHERE id IN (SELECT question_id FROM grants WHERE uses > 0)"
    )
    op.drop_column("grants", "uses")
    op.execute(
        "UPDATE questions SET taken_back = true "
        "WHERE id IN (SELECT question_id FROM approvals WHERE reported = 'taken_back')"
    )
    _move_granted_calls()
    _end_wide_grants()
    _narrow_open_offers()


def _move_granted_calls() -> None:
    calls = op.create_table(
        "granted_calls",
        sa.Column("key", sa.String(), primary_key=True),
        sa.Column("question_id", sa.String(), sa.ForeignKey("questions.id", ondelete="CASCADE"), nullable=False),
        sa.Column("fingerprint", sa.String(), nullable=False),
        sa.Column("returned_at", sa.Double(), nullable=False),
        sa.Column("reported", sa.Boolean(), nullable=False),
    )
    op.create_index("ix_granted_calls_question_id", "granted_calls", ["question_id"])
    marks = sa.table("marks", *map(sa.column, ("key", "question_id", "at")), sa.column("details", sa.JSON()))
    granted = marks.c.key.like("granted:%")
    rows = []
    for key, question_id, at, details in op.get_bind().execute(marks.select().where(granted)):
        agent, _, call_id = key.removeprefix("granted:").partition(":\napproval ")
        row = {"key": f"{agent} {call_id}", "question_id": question_id, "fingerprint": details["call"]}
        rows.append(row | {"returned_at": at, "reported": False})
    op.bulk_insert(calls, rows)
    op.execute(marks.delete().where(granted))


def _end_wide_grants() -> None:
    """Make them run out. Their timers then tell the cards and the event log."""
    op.execute(f"UPDATE questions SET granted_until = closed_at WHERE granted_until IS NOT NULL AND id IN ({_WIDE})")
    op.execute(f"UPDATE timers SET due_at = 0 WHERE kind = 'grant' AND subject IN ({_WIDE})")


def _narrow_open_offers() -> None:
    """Make the third button of a card that is out, and that offers a wide grant, allow its one call."""
    questions = sa.table("questions", sa.column("id"), sa.column("options", sa.JSON()))
    is_open = sa.text(f"closed_at IS NULL AND id IN ({_WIDE})")
    for question_id, options in op.get_bind().execute(questions.select().where(is_open)).all():
        once = {"label": "Allow for this session: only this call", "value": "allow"}
        op.get_bind().execute(
            questions.update().where(questions.c.id == question_id).values(options=[*options[:2], once])
        )
        op.get_bind().execute(sa.text("DELETE FROM grants WHERE question_id = :id"), {"id": question_id})
