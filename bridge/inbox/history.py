"""The closed questions and the notices on one person's routes."""

import bisect
import statistics
from collections.abc import Collection

from bridge.core import access, roles
from bridge.core.transaction import Tx
from bridge.inbox import search
from bridge.questions import asking
from bridge.questions.views import prompt_of
from channels.values import Prompt, Sender
from storage.queries import questions
from storage.queries.questions import Position
from storage.types import Kind, Status

PAGE = 30
# A search reads so much at a time, and so costs the same however long the history is.
SEARCHED, SEARCHED_CHARS = 2_000, 10_000_000
CHARTED = 200
LATEST_NOTICES = 3
NOTICE_IS_NEW_SECONDS = 7 * 86_400
BUCKETS = {"under 1 min": 60, "1 to 5 min": 300, "5 to 30 min": 1_800, "30 min to 2 h": 7_200, "2 to 24 h": 86_400}


def page(
    tx: Tx, sender: Sender, query: str, before: Position | None, kinds: Collection[Kind] = ()
) -> tuple[list[Prompt], Position | None]:
    """Give closed questions that have all the words, latest first, and where the next page begins."""
    words = search.words_of(query)
    routes = roles.visible_routes(tx.team, sender)
    named = asking.lookup(tx, words[0]) if len(words) == 1 else None
    if named and (named.closed_at is None or not roles.may_see_question(tx.team, sender, named)):
        named = None
    found = [prompt_of(tx, named)] if named and before is None else []
    searched = characters = 0
    while searched < SEARCHED and characters < SEARCHED_CHARS:
        batch = questions.closed_on(tx.conn, routes, 200 if words else PAGE + 1, before, kinds=kinds)
        if not batch:
            return found, None
        for question in batch:
            text = search.text_of(tx, question) if words else ""
            if search.has_all(text, words) and not (named and named.id == question.id):
                if len(found) == PAGE:
                    return found, before
                found.append(prompt_of(tx, question))
            before = Position(question.closed_at or 0, question.number)
            searched, characters = searched + 1, characters + len(text)
    return found, before


def latest_notices(tx: Tx, sender: Sender) -> list[Prompt]:
    """Give the last few notices that were sent to this person, for one who reads neither mail nor Slack."""
    person = tx.team.behind(sender)
    routes = access.readable_routes(tx.team, sender)
    recent = questions.closed_on(tx.conn, routes, PAGE, kinds=[Kind.NOTICE], since=tx.now - NOTICE_IS_NEW_SECONDS)
    theirs = [notice for notice in recent if person and person.among(notice.people)]
    return [prompt_of(tx, notice) for notice in theirs[:LATEST_NOTICES]]


def time_to_answer(tx: Tx, sender: Sender) -> tuple[dict[str, int], float | None]:
    """Count how many of the latest answers by people fall in each span, and give their median in seconds."""
    latest = questions.closed_on(
        tx.conn, roles.visible_routes(tx.team, sender), CHARTED, kinds=set(Kind) - {Kind.NOTICE}
    )
    by_people = [
        q
        for q in latest
        if q.status == Status.ANSWERED and q.outcome and q.outcome["via"] not in ("default", "relayed")
    ]
    seconds = [(question.closed_at or 0) - question.created_at for question in by_people]
    places = [bisect.bisect(list(BUCKETS.values()), each) for each in seconds]
    counts = {label: places.count(index) for index, label in enumerate([*BUCKETS, "over a day"])}
    return counts, statistics.median(seconds) if seconds else None
