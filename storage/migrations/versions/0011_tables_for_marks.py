"""Comments are rows, what marks held has tables, and causes are stored beside the sentences that give them."""

from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"

Row = dict[str, Any]

_BATCH = 500
_marks = sa.table("marks", sa.column("key"), sa.column("question_id"), sa.column("at"), sa.column("details", sa.JSON()))
_CAUSES = {
    "closed_first": "Not sent: the question closed first.",
    "off_the_route": "The recipient is no longer on the question's route.",
    "set_aside": "Set aside: askbridge stopped %",
}


def upgrade() -> None:
    _rename_columns()
    _move_comments()
    _move_details_of_marks()
    _store_causes()
    _bind_early_approvals()


def _rename_columns() -> None:
    op.alter_column("questions", "waiting", new_column_name="unconfirmed_replies")
    op.alter_column("questions", "afterword", new_column_name="execution_note")
    op.drop_index("ix_oauth_tokens_grant_id", "oauth_tokens")
    op.alter_column("oauth_tokens", "grant_id", new_column_name="consent_id")
    op.create_index("ix_oauth_tokens_consent_id", "oauth_tokens", ["consent_id"])


def _move_comments() -> None:
    comments = op.create_table(
        "comments",
        _serial(),
        _question_id(),
        _required("text", sa.Text()),
        _required("by", sa.String()),
        _required("via", sa.String()),
        _required("at", sa.Double()),
        sqlite_autoincrement=True,
    )
    questions = sa.table("questions", sa.column("id"), sa.column("comments", sa.JSON()))
    commented = questions.select().where(sa.cast(questions.c.comments, sa.Text()) != "[]")
    for question_id, stored in _in_batches(commented, questions.c.id):
        _insert(comments, [{"question_id": question_id, **comment} for comment in stored])
    op.drop_column("questions", "comments")
    op.add_column("questions", sa.Column("comment_count", sa.Integer()))
    op.execute(
        "UPDATE questions SET comment_count = (SELECT count(*) FROM comments WHERE question_id = questions.id) "
        "WHERE id IN (SELECT question_id FROM comments)"
    )


def _move_details_of_marks() -> None:
    tables = {table.name: table for table in _create_tables()}
    op.add_column("questions", sa.Column("default_withdrawn_by", sa.String()))
    conn = op.get_bind()
    withdraw_default = sa.text("UPDATE questions SET default_withdrawn_by = :by WHERE id = :id")
    with_details = _marks.select().where(_marks.c.details.is_not(None))
    for key, question_id, at, details in _in_batches(with_details, _marks.c.key):
        if not details:
            continue
        if key.startswith("attempted:"):
            conn.execute(withdraw_default, {"by": _storable(details["by"]), "id": question_id})
        else:
            table, rows = _as_rows(key, question_id, at, details)
            _insert(tables[table], rows)
            if table == "chat_drafts":  # its mark also says that the message was read
                continue
        conn.execute(_marks.delete().where(_marks.c.key == key))
    op.drop_column("marks", "details")
    # A receipt with no version is taken to be true of its question while that is open.
    op.execute(
        "UPDATE form_receipts SET version = "
        "(SELECT version FROM questions WHERE id = question_id AND closed_at IS NULL)"
        " WHERE version IS NULL"
    )


def _as_rows(key: str, question_id: str | None, at: float, details: Row) -> tuple[str, list[Row]]:
    """Give the table and the rows for one mark. Its key begins with what it is, unless it is a chat message's."""
    prefix, _, name = key.partition(":")
    owned = {"question_id": question_id}
    person = name.removeprefix(f"{question_id}:")
    match prefix:
        case "form":
            about = {"key": key, "content_hash": details["content"], "version": details.get("version")}
            return "form_receipts", [owned | about | details["receipt"]]
        case "revoked":
            return "form_receipts", [owned | {"key": key, "kind": "noted", "message": details["message"], "words": ""}]
        case "entries":
            writer = {"person": person.removesuffix(":unproven"), "unproven": person.endswith(":unproven")}
            return "typed_entries", [owned | writer | {"entries": details}]
        case "kept":
            return "page_entries", [owned | {"person_id": person, "entries": details}]
        case "twin":
            return "twin_messages", [{"message_id": name, "delivery_id": details["delivery"]}]
        case "prompt":
            prompt = {"key": name, "asked": details["questions"], "needs_allow": details["needs_allow"]}
            return "terminal_prompts", [owned | prompt | {"edit_note": details.get("told")}]
        case "waiter":
            return "hook_waits", [owned | {"key": name, "asked": details["questions"]}]
        case "sign-in":
            person_id, _, source = name.partition(":")
            asker = {"person_id": person_id, "from_card": source == "card"}
            return "sign_in_requests", [asker | {"at": sent_at} for sent_at in details["at"]]
        case "page":
            return "sign_in_pages", [{"name": key, "address": details["page"], "at": at}]
    return "chat_drafts", [owned | {"message_key": key, "author": details["by"], "text": details["text"]}]


def _create_tables() -> Iterator[sa.Table]:
    yield op.create_table(
        "chat_drafts",
        _key("message_key"),
        _question_id(),
        _required("author", sa.String()),
        _required("text", sa.Text()),
    )
    yield op.create_table(
        "form_receipts",
        _key("key"),
        _question_id(),
        sa.Column("content_hash", sa.String()),
        _required("kind", sa.String()),
        _required("message", sa.Text()),
        _required("words", sa.Text()),
        sa.Column("version", sa.Integer()),
    )
    yield op.create_table(
        "typed_entries",
        _question_id(primary_key=True),
        _key("person"),
        sa.Column("unproven", sa.Boolean(), primary_key=True),
        _required("entries", sa.JSON()),
    )
    yield op.create_table(
        "page_entries",
        _question_id(primary_key=True),
        _key("person_id"),
        _required("entries", sa.JSON()),
    )
    of_delivery = sa.ForeignKey("deliveries.id", ondelete="CASCADE")
    yield op.create_table(
        "twin_messages",
        _key("message_id"),
        sa.Column("delivery_id", sa.String(), of_delivery, nullable=False, index=True),
    )
    yield op.create_table(
        "terminal_prompts",
        _key("key"),
        _question_id(),
        _required("asked", sa.JSON()),
        _required("needs_allow", sa.Boolean()),
        sa.Column("edit_note", sa.Text()),
    )
    yield op.create_table(
        "hook_waits",
        _key("key"),
        _question_id(),
        _required("asked", sa.JSON()),
    )
    yield op.create_table(
        "sign_in_requests",
        _serial(),
        sa.Column("person_id", sa.String(), nullable=False, index=True),
        _required("from_card", sa.Boolean()),
        _required("at", sa.Double()),
        sqlite_autoincrement=True,
    )
    yield op.create_table(
        "sign_in_pages",
        _key("name"),
        _required("address", sa.Text()),
        _required("at", sa.Double()),
    )


def _store_causes() -> None:
    """Read from stored sentences, for the last time, what they were compared for."""
    conn = op.get_bind()
    op.add_column("deliveries", sa.Column("cause", sa.String()))
    set_cause = sa.text("UPDATE deliveries SET cause = :cause WHERE error LIKE :error")
    conn.execute(set_cause, [{"cause": cause, "error": error} for cause, error in _CAUSES.items()])

    op.add_column("approvals", sa.Column("nobody_reached", sa.Boolean()))
    op.execute(
        "UPDATE approvals SET nobody_reached = true WHERE question_id IN (SELECT id FROM questions WHERE "
        """status = 'cancelled' AND CAST(outcome AS TEXT) LIKE '%"Nobody could be reached, so this is denied.%')"""
    )

    op.add_column("sent_copies", sa.Column("is_card", sa.Boolean()))
    copies = sa.table("sent_copies", sa.column("number"), sa.column("delivery_id"), sa.column("texts", sa.JSON()))
    deliveries = sa.table("deliveries", sa.column("id"), sa.column("question_id"))
    questions = sa.table("questions", sa.column("id"), sa.column("number"))
    first_of_delivery = "SELECT min(number) FROM sent_copies s WHERE s.delivery_id = deliveries.id"
    first_copies = (
        sa.select(copies.c.number, copies.c.texts, questions.c.number)
        .where(copies.c.delivery_id == deliveries.c.id, deliveries.c.question_id == questions.c.id)
        .where(sa.text(f"sent_copies.number = ({first_of_delivery})"))
    )
    for number, texts, question_number in _in_batches(first_copies, copies.c.number):
        if f"Q-{question_number} ·" in texts[0]:
            conn.execute(sa.text("UPDATE sent_copies SET is_card = true WHERE number = :number"), {"number": number})


def _bind_early_approvals() -> None:
    """Give a row to each approval from before format 0007 that can still be allowed. No call can match it."""
    op.execute(
        "INSERT INTO approvals (question_id, input, ends_if_abandoned) SELECT id, '{}', true FROM questions "
        "WHERE kind = 'permission' AND NOT EXISTS (SELECT 1 FROM approvals WHERE question_id = questions.id) "
        "AND (closed_at IS NULL OR unclaimed OR id IN (SELECT subject FROM timers WHERE kind = 'unclaimed'))"
    )


def _in_batches(chosen: sa.Select[*tuple[Any, ...]], key: sa.ColumnClause[Any]) -> Iterator[Any]:
    """Read rows a few at a time. `key` is unique, and is their first column."""
    batch = chosen.order_by(key).limit(_BATCH)
    rows = op.get_bind().execute(batch).all()
    while rows:
        yield from rows
        rows = op.get_bind().execute(batch.where(key > rows[-1][0])).all()


def _insert(table: sa.Table, rows: list[Row]) -> None:
    op.bulk_insert(table, [{name: _storable(value) for name, value in row.items()} for row in rows])


def _storable(value: Any) -> Any:
    """Replace the one character that PostgreSQL holds in JSON and not in text."""
    return value.replace("\0", "␀") if isinstance(value, str) else value


def _key(name: str) -> sa.Column[str]:
    return sa.Column(name, sa.String(), primary_key=True)


def _serial() -> sa.Column[int]:
    return sa.Column("number", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True)


def _required(name: str, type_: sa.types.TypeEngine[Any]) -> sa.Column[Any]:
    return sa.Column(name, type_, nullable=False)


def _question_id(*, primary_key: bool = False) -> sa.Column[str]:
    owner = sa.ForeignKey("questions.id", ondelete="CASCADE")
    return sa.Column("question_id", sa.String(), owner, nullable=False, primary_key=primary_key, index=not primary_key)
