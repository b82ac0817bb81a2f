"""Copies of the mail that was sent about a delivery."""

from sqlalchemy import Connection, bindparam

from storage.engine.prepared import Prepared
from storage.engine.rows import Rows
from storage.models import SentCopy

KEPT = 12  # for a delivery: its first mail, and the latest others

_rows = Rows(SentCopy, "number")
_OF_DELIVERY = Prepared(
    _rows.table.select().where(_rows.c.delivery_id == bindparam("delivery_id")).order_by(_rows.c.number)
)


def add(conn: Connection, delivery_id: str, texts: list[str], *, is_card: bool) -> None:
    copies = of_delivery(conn, delivery_id)
    if any(copy.texts == texts for copy in copies):
        return
    if len(copies) >= KEPT:
        conn.execute(_rows.table.delete().where(_rows.c.number == copies[1].number))
    _rows.add(conn, delivery_id=delivery_id, texts=texts, is_card=is_card)


def of_delivery(conn: Connection, delivery_id: str) -> list[SentCopy]:
    return _rows.all(conn, _OF_DELIVERY, {"delivery_id": delivery_id})
