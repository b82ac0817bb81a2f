"""Deliveries, and the hashes of their reply tokens."""

from typing import Any

from sqlalchemy import Connection, bindparam, func, literal_column, select

from storage.engine.prepared import Prepared
from storage.engine.rows import Rows
from storage.models import Delivery, Question, ReplyToken, TwinMessage, table_of
from storage.queries import locks
from storage.types import DeliveryState

_rows, _tokens, _questions = (
    Rows(Delivery, guard=locks.cover_delivery),
    Rows(ReplyToken, "token_hash"),
    table_of(Question),
)
_c, _all = _rows.c, _rows.table.select().order_by(_rows.c.number)
_twins = Rows(TwinMessage, "message_id")
find, get, add = _rows.find, _rows.get, _rows.add_unnumbered
remove = _rows.remove

_OF_QUESTION = Prepared(_all.where(_c.question_id == bindparam("question_id")), known_until="deliveries")
_OF_IT = _c.question_id == bindparam("question_id")
_ERRORS = Prepared(
    select(_c.channel, _c.address, _c.error).where(_OF_IT, _c.error.is_not(None), _c.state != literal_column("'sent'"))
)
_ONE_ALIVE = Prepared(select(_c.id).where(_OF_IT, _c.state != literal_column("'failed'")).limit(1))
_OF_CARD = Prepared(_all.where(_c.card_id == bindparam("card_id")))
_COUNT_ON_CARD = Prepared(select(func.count().label("size")).where(_c.card_id == bindparam("card_id")))
_BY_MESSAGE = Prepared(_all.where(_c.message_id == bindparam("message_id")))
_ADD_TOKEN = _tokens.upsert("token_hash", replace=("delivery_id",))
_ADD_TWIN = _twins.upsert("message_id", replace=("delivery_id",))


def change(conn: Connection, delivery_id: str, **values: Any) -> Delivery:
    return _rows.change(conn, delivery_id, **_with_cause(values))


def update(conn: Connection, delivery_id: str, **values: Any) -> None:
    _rows.update(conn, delivery_id, **_with_cause(values))


def _with_cause(values: dict[str, Any]) -> dict[str, Any]:
    """Keep a new error from inheriting the cause of the last."""
    if "error" in values:
        return {"cause": None, **values}
    return values


def of_question(conn: Connection, question_id: str) -> list[Delivery]:
    return _rows.all(conn, _OF_QUESTION, {"question_id": question_id})


def read_ahead(conn: Connection, question_id: str) -> None:
    _OF_QUESTION.read_ahead(conn, {"question_id": question_id})


def errors_of_unsent(conn: Connection, question_id: str) -> dict[tuple[str, str], str]:
    """By channel and address."""
    rows = _ERRORS.run(conn, {"question_id": question_id})
    return {(row["channel"], row["address"]): row["error"] for row in rows}


def all_have_failed(conn: Connection, question_id: str) -> bool:
    return not _ONE_ALIVE.run(conn, {"question_id": question_id})


def of_card(conn: Connection, card_id: str) -> list[Delivery]:
    return _rows.all(conn, _OF_CARD, {"card_id": card_id})


def count_on_card(conn: Connection, card_id: str) -> int:
    """Count the questions of a digest. No other write adds one until this one has committed."""
    locks.take(conn, f"card:{card_id}")
    size: int = _COUNT_ON_CARD.run(conn, {"card_id": card_id})[0]["size"]
    return size


def by_message(conn: Connection, message_id: str) -> Delivery | None:
    if delivery := _rows.first(conn, _BY_MESSAGE, {"message_id": message_id}):
        return delivery
    twin = _twins.find(conn, message_id)
    return find(conn, twin.delivery_id) if twin else None


def add_twin(conn: Connection, delivery: Delivery, message_id: str) -> None:
    """Record a second copy of a card, so that it is redrawn too and replies to it are taken."""
    update(conn, delivery.id, twins=list(dict.fromkeys([*(delivery.twins or ()), message_id])))
    _ADD_TWIN.run(conn, {"message_id": message_id, "delivery_id": delivery.id})


def of_open_questions(
    conn: Connection, *, state: DeliveryState | None = None, channel: str | None = None
) -> list[Delivery]:
    """Those with the nearest deadline first, then the newest."""
    open_ids = _questions.select().where(_questions.c.closed_at.is_(None)).subquery()
    statement = _rows.table.select().join(open_ids, open_ids.c.id == _c.question_id)
    if state:
        statement = statement.where(_c.state == state)
    if channel:
        statement = statement.where(_c.channel == channel)
    return _rows.all(conn, statement.order_by(open_ids.c.expires_at.asc().nulls_last(), _c.number.desc()))


def of_closed_since(conn: Connection, channel: str, since: float, limit: int) -> list[Delivery]:
    """Those that were sent, the latest first. Only the newest deliveries are looked at."""
    newest = _rows.table.select().order_by(_c.number.desc()).limit(limit * 100).subquery()
    chosen = newest.select().join(_questions, _questions.c.id == newest.c.question_id)
    chosen = chosen.where(newest.c.channel == channel, newest.c.state == DeliveryState.SENT)
    chosen = chosen.where(_questions.c.closed_at >= since)
    return _rows.all(conn, chosen.order_by(_questions.c.closed_at.desc()).limit(limit))


def add_token(conn: Connection, delivery_id: str, token_hash: str, read_back: str | None = None) -> None:
    _ADD_TOKEN.run(conn, {"token_hash": token_hash, "delivery_id": delivery_id, "read_back": read_back})


def find_token(conn: Connection, token_hash: str) -> ReplyToken | None:
    return _tokens.find(conn, token_hash)
