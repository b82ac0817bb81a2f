"""Comments have ids and are read once, agents write messages, and any typed words may be a draft."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"

_questions = sa.table(
    "questions",
    sa.column("id"),
    sa.column("default_option"),
    sa.column("default_withdrawn_by"),
    sa.column("unconfirmed_replies", sa.JSON(none_as_null=True)),
)
_drafts = sa.table("drafts", *map(sa.column, ("message_key", "question_id", "author", "text", "id", "at")))
_deliveries = sa.table(
    "deliveries", *map(sa.column, ("question_id", "channel", "address")), sa.column("people", sa.JSON())
)


def upgrade() -> None:
    _extend_comments()
    _add_messages()
    _extend_drafts()
    _make_drafts_of_waiting_words()


def _extend_comments() -> None:
    op.add_column("comments", sa.Column("id", sa.String()))
    op.add_column("comments", sa.Column("returned_at", sa.Double()))
    op.add_column("comments", sa.Column("mailed", sa.Boolean()))
    op.add_column("comments", sa.Column("sounds_automatic", sa.Boolean()))
    op.add_column("comments", sa.Column("unproven", sa.Boolean()))
    op.execute("UPDATE comments SET id = 'c_' || number")
    op.execute(
        "UPDATE comments SET returned_at = at "
        "WHERE question_id IN (SELECT id FROM questions WHERE closed_at IS NOT NULL)"
    )
    unread = sa.text("returned_at IS NULL")
    op.create_index("unread_comments", "comments", ["question_id"], sqlite_where=unread, postgresql_where=unread)


def _add_messages() -> None:
    owner = sa.ForeignKey("questions.id", ondelete="CASCADE")
    op.create_table(
        "agent_messages",
        sa.Column("number", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True),
        sa.Column("id", sa.String(), nullable=False, unique=True),
        sa.Column("question_id", sa.String(), owner, nullable=False, index=True),
        sa.Column("agent", sa.String(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("attachments", sa.JSON(), nullable=False),
        sa.Column("comments_before", sa.Integer(), nullable=False),
        sa.Column("at", sa.Double(), nullable=False),
        sa.Column("error", sa.Text()),
        sqlite_autoincrement=True,
    )
    op.create_index("messages_by_agent", "agent_messages", ["agent", "at"])
    op.add_column("questions", sa.Column("message_count", sa.Integer()))


def _extend_drafts() -> None:
    op.drop_index("ix_chat_drafts_question_id", "chat_drafts")
    op.rename_table("chat_drafts", "drafts")
    op.create_index("ix_drafts_question_id", "drafts", ["question_id"])
    op.add_column("drafts", sa.Column("id", sa.String()))
    op.add_column("drafts", sa.Column("at", sa.Double()))
    op.add_column("drafts", sa.Column("is_comment", sa.Boolean()))
    op.add_column("drafts", sa.Column("suggested", sa.Integer()))


def _make_drafts_of_waiting_words() -> None:
    """Keep the button of a mail that read words back working. While they waited no default applied, and none does."""
    conn = op.get_bind()
    waiting = conn.execute(_questions.select().where(_questions.c.unconfirmed_replies.is_not(None))).all()
    for question_id, default, _, replies in waiting:
        words = [reply for reply in replies if _is_only_words(reply)]
        if not words:
            continue
        for reply in words:
            draft = {"question_id": question_id, "text": reply["text"], "id": reply["id"], "at": reply["at"]}
            author = _mail_address(question_id, reply["by"])
            conn.execute(_drafts.insert().values(message_key=f"{question_id}:{reply['id']}", author=author, **draft))
        changes = {"unconfirmed_replies": [reply for reply in replies if reply not in words] or None}
        if default is not None:
            changes |= {"default_option": None, "default_withdrawn_by": words[0]["by"]}
        conn.execute(_questions.update().where(_questions.c.id == question_id).values(changes))


def _is_only_words(reply: dict[str, object]) -> bool:
    return not (reply["choices"] or reply["dismiss"] or "entries" in reply or "proves" in reply)


def _mail_address(question_id: str, name: str) -> str:
    mailed = _deliveries.select().where(_deliveries.c.question_id == question_id, _deliveries.c.channel == "email")
    addresses = [row.address for row in op.get_bind().execute(mailed) if name in row.people]
    return str(next(iter(addresses), name))
