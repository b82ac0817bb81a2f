"""The receipts of forms on pages."""

from sqlalchemy import Connection, bindparam

from storage.engine.prepared import Prepared
from storage.engine.rows import Rows
from storage.models import FormReceipt

_rows = Rows(FormReceipt, "key")
_c = _rows.c
find, add, remove = _rows.find, _rows.add, _rows.remove

_CARRY_OVER = Prepared(
    _rows.table.update()
    .where(_c.question_id == bindparam("question"), _c.version == bindparam("before"))
    .values(version=bindparam("after"))
)


def carry_over(conn: Connection, question_id: str, *, before: int, after: int) -> None:
    """Let the receipts that were true of one version of a question stand for the next."""
    _CARRY_OVER.send(conn, {"question": question_id, "before": before, "after": after})
