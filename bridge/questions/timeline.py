"""A question's events as sentences: who was asked, when, how, and who said what."""

from bridge.core import events
from bridge.core.event_types.questions import Closed
from bridge.core.transaction import Tx
from bridge.questions import results
from bridge.questions.shapes import Timeline
from bridge.questions.views import outcome_of
from channels.text import wording
from storage.models import Event, Question
from storage.queries import events as stored

PAGE = 500


def page(tx: Tx, question: Question, after: int = 0, limit: int = PAGE) -> Timeline:
    """Give a question with its events after this id. Reading it does not count as returning the outcome."""
    found = stored.of_question(tx.conn, question.id, after, limit + 1)
    shown = found[:limit]
    return {
        **results.as_listed(tx, question),
        "options": [option["label"] for option in question.options],
        "events": [events.as_json(event) | {"summary": _summary(tx, question, event)} for event in shown],
        "nextCursor": str(shown[-1].id) if len(found) > limit else None,
    }


def _summary(tx: Tx, question: Question, event: Event) -> str:
    happened = events.typed(event)
    summary = happened.summary(question)
    if not isinstance(happened, Closed):
        return summary
    outcome = outcome_of(tx, question)
    assert outcome
    if not summary:
        return wording.how_closed(outcome)
    return f"{wording.how_closed(outcome)}: {summary}"
