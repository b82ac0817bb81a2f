"""Everything that is stored, as one stream of JSON Lines. `askbridge export` makes its files from it."""

import json
from collections.abc import Collection, Iterator, Mapping

from pydantic import Field

from bridge.admin import madr
from bridge.admin.operation import Reading
from bridge.admin.tables import QUESTION_COLUMNS, Record
from bridge.core import events
from bridge.core.arguments import Arguments
from bridge.core.errors import invalid
from bridge.core.transaction import Tx
from bridge.decisions import records
from bridge.questions import results
from storage.models import Question
from storage.queries import decisions as stored_decisions
from storage.queries import events as stored_events
from storage.queries import placements, questions

Batch = tuple[list[Record], int | None]  # with where the next begins, or None after the last

BATCH = 500
QUESTIONS_A_BATCH = 100  # each takes several queries, and may have a long context
_STORED = ("agent", "route", "context", "options", "irreversible", "attachments")
_WHERE_THEY_APPLY = ("said", "form", "fields", "edited", "attachments")


class Wanted(Arguments):
    route: list[str] = Field(default_factory=list, description="Only what is on these routes.")


def lines(reading: Reading, wanted: Wanted) -> Iterator[str]:
    """Yield a batch of lines at a time. The last line says that nothing is missing."""
    with reading() as tx:
        _check_routes(tx, wanted.route)
    for kind, read_batch in (("decision", _decisions), ("question", _questions), ("event", _events)):
        after: int | None = 0
        while after is not None:
            with reading() as tx:
                found, after = read_batch(tx, wanted.route, after)
            # A blank line keeps the caller's connection alive while other routes' records are passed over.
            yield "".join(json.dumps({kind: record}) + "\n" for record in found) or "\n"
    yield json.dumps({"end": True}) + "\n"


def _check_routes(tx: Tx, routes: Collection[str]) -> None:
    known = [*tx.team.routes, *tx.team.former_routes]
    if unknown := [name for name in routes if name not in known]:
        raise invalid(f"There is no route `{unknown[0]}`. The routes are: {', '.join(known)}.")


def _decisions(tx: Tx, routes: Collection[str], after: int) -> Batch:
    batch = stored_decisions.after(tx.conn, after, BATCH)
    found = []
    for decision in records.describe(tx, batch):
        own = placements.routes_of(tx.conn, decision["id"])
        if not routes or not set(routes).isdisjoint(own):
            found.append({"file": madr.file_name(decision), "markdown": madr.markdown(decision, own)})
    return found, batch[-1].number if len(batch) == BATCH else None


def _questions(tx: Tx, routes: Collection[str], after: int) -> Batch:
    batch = questions.after(tx.conn, after, QUESTIONS_A_BATCH)
    found = [_as_record(tx, question) for question in batch if not routes or question.route in routes]
    return found, batch[-1].number if len(batch) == QUESTIONS_A_BATCH else None


def _as_record(tx: Tx, question: Question) -> Record:
    outcome: Mapping[str, object] = question.outcome or {}
    stored = {name: getattr(question, name) for name in _STORED}
    record: Record = {**results.as_listed(tx, question, queue_size=0), **outcome, **stored}
    record |= {"closedAt": events.iso(question.closed_at), "form": question.fields}
    more = {name: record[name] for name in _WHERE_THEY_APPLY if record.get(name) is not None}
    return {name: record.get(name) for name in QUESTION_COLUMNS} | more


def _events(tx: Tx, routes: Collection[str], after: int) -> Batch:
    batch = stored_events.after(tx.conn, after, BATCH)
    found = [events.as_json(event) for event in batch if not routes or set(routes) & events.routes_of(tx, event)]
    return found, batch[-1].id if len(batch) == BATCH else None
