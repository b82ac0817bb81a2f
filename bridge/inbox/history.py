"""The closed questions on one person's routes."""

import bisect
import statistics

from bridge.core import access
from bridge.core.transaction import Tx
from bridge.inbox import search
from bridge.questions import asking
from bridge.questions.views import prompt_of
from channels.values import Prompt, Sender
from storage.queries import questions
from storage.queries.questions import Position
from storage.types import Status

PAGE = 30
# A search reads so much at a time, and so costs the same however long the history is.
SEARCHED, SEARCHED_CHARS = 2_000, 10_000_000
CHARTED = 200
BUCKETS = {"under 1 min": 60, "1 to 5 min": 300, "5 to 30 min": 1_800, "30 min to 2 h": 7_200, "2 to 24 h": 86_400}


def page(tx: Tx, sender: Sender, query: str, before: Position | None) -> tuple[list[Prompt], Position | None]:
    """Give closed questions that have all the words, latest first, and where the next page begins."""
    words = search.words_of(query)
    routes = access.readable_routes(tx.team, sender)
    named = asking.lookup(tx, words[0]) if len(words) == 1 else None
    if named and (named.closed_at is None or named.route not in routes):
        named = None
    found = [prompt_of(tx, named)] if named and before is None else []
    searched = characters = 0
    while searched < SEARCHED and characters < SEARCHED_CHARS:
        batch = questions.closed_on(tx.conn, routes, 200 if words else PAGE + 1, before)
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


def time_to_answer(tx: Tx, sender: Sender) -> tuple[dict[str, int], float | None]:
    """Count how many of the latest answers by people fall in each span, and give their median in seconds."""
    latest = questions.closed_on(tx.conn, access.readable_routes(tx.team, sender), CHARTED)
    by_people = [
        q
        for q in latest
        if q.status == Status.ANSWERED and q.outcome and q.outcome["via"] not in ("default", "relayed")
    ]
    seconds = [(question.closed_at or 0) - question.created_at for question in by_people]
    places = [bisect.bisect(list(BUCKETS.values()), each) for each in seconds]
    counts = {label: places.count(index) for index, label in enumerate([*BUCKETS, "over a day"])}
    return counts, statistics.median(seconds) if seconds else None
