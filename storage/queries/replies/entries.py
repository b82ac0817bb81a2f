"""Values that a person has entered in a form, and not yet sent."""

from sqlalchemy import Connection

from storage.engine.rows import Rows
from storage.models import PageEntries, TypedEntries

_typed = Rows(TypedEntries, "question_id")
_on_page = Rows(PageEntries, "question_id")

_PUT_TYPED = _typed.upsert("question_id", "person", "unproven", replace=("entries",))
_PUT_ON_PAGE = _on_page.upsert("question_id", "person_id", replace=("entries",))


def typed(conn: Connection, question_id: str, person: str, *, unproven: bool) -> dict[str, str]:
    row = _typed.first(conn, _typed.table.select().filter_by(question_id=question_id, person=person, unproven=unproven))
    return row.entries if row else {}


def put_typed(conn: Connection, question_id: str, person: str, entries: dict[str, str], *, unproven: bool) -> None:
    _PUT_TYPED.run(conn, {"question_id": question_id, "person": person, "unproven": unproven, "entries": entries})


def on_page(conn: Connection, question_id: str, person_id: str) -> dict[str, list[str]]:
    row = _on_page.first(conn, _on_page.table.select().filter_by(question_id=question_id, person_id=person_id))
    return row.entries if row else {}


def put_on_page(conn: Connection, question_id: str, person_id: str, entries: dict[str, list[str]]) -> None:
    _PUT_ON_PAGE.run(conn, {"question_id": question_id, "person_id": person_id, "entries": entries})
