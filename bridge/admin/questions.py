"""Reading every agent's questions. It never counts as returning an outcome or a comment."""

from typing import Annotated

from pydantic import Field

from bridge.core.arguments import Arguments, Id
from bridge.core.errors import Refusal
from bridge.core.transaction import Tx
from bridge.questions import asking, results, timeline
from bridge.questions.shapes import QuestionList, Timeline
from storage.queries import questions
from storage.types import Status

Cursor = Annotated[int | None, Field(ge=0, le=2**62, description="The last page's nextCursor.")]


class Page(Arguments):
    status: Status | None = None
    limit: Annotated[int, Field(ge=1, le=200)] = 50
    cursor: Cursor = None


class TimelinePage(Arguments):
    id: Id
    limit: Annotated[int, Field(ge=1, le=timeline.PAGE)] = timeline.PAGE
    cursor: Cursor = None


def listed(tx: Tx, page: Page) -> QuestionList:
    found = questions.page(tx.conn, page.limit + 1, agent=None, before=page.cursor, status=page.status)
    shown = found[: page.limit]
    following = str(shown[-1].number) if len(found) > page.limit else None
    return {"items": results.listed(tx, shown, None), "nextCursor": following}


def read_timeline(tx: Tx, page: TimelinePage) -> Timeline:
    question = asking.lookup(tx, page.id)
    if question is None:
        raise Refusal("not_found", "There is no such question. `askbridge list` shows them.")
    return timeline.page(tx, question, page.cursor or 0, page.limit)
