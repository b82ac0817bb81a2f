"""Copies of the mail that was sent about a delivery."""

from sqlalchemy import Connection, bindparam

from storage.engine.prepared import Prepared
from storage.engine.rows import Rows
from storage.models import SentCopy

# For a delivery: its first mail, and the latest others. That is 50 messages of the agent's, a note on the reply to
# each, and the read-backs and reminders.
KEPT = 128

_rows = Rows(SentCopy, "number")
_OF_DELIVERY = Prepared(
    _rows.table.select().where(_rows.c.delivery_id == bindparam("delivery_id")).order_by(_rows.c.number)
)


def add(conn: Connection, delivery_id: str, texts: list[str], *, is_card: bool) -> None:
    copies = of_delivery(conn, delivery_id)
    same = next((copy for copy in copies if copy.texts == texts), None)
    if same is not None and same is copies[0]:
        return
    if same is not None or len(copies) >= KEPT:  # a mail that is sent again is among the latest again
        dropped = same or copies[1]
        conn.execute(_rows.table.delete().where(_rows.c.number == dropped.number))
    _rows.add_unnumbered(conn, delivery_id=delivery_id, texts=texts, is_card=is_card)


def of_delivery(conn: Connection, delivery_id: str) -> list[SentCopy]:
    return _rows.all(conn, _OF_DELIVERY, {"delivery_id": delivery_id})
