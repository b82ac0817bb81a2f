"""The sign-in links that were sent lately, and the pages that they lead on to."""

from sqlalchemy import Connection, select

from storage.engine.rows import Rows
from storage.models import SignInPage, SignInRequest

_requests = Rows(SignInRequest, "number")
_c = _requests.c
add_request = _requests.add

_pages = Rows(SignInPage, "name")
find_page, add_page = _pages.find, _pages.add


def sent_since(conn: Connection, person_id: str, since: float, *, from_card: bool) -> list[float]:
    """Give the times at which links were sent, oldest first."""
    sent = select(_c.at).where(_c.person_id == person_id, _c.from_card == from_card, _c.at > since)
    return list(conn.scalars(sent.order_by(_c.number)))


def forget_requests(conn: Connection, person_id: str) -> None:
    conn.execute(_requests.table.delete().where(_c.person_id == person_id))


def remove_before(conn: Connection, before: float) -> None:
    conn.execute(_requests.table.delete().where(_c.at < before))
    conn.execute(_pages.table.delete().where(_pages.c.at < before))
