"""What the inbox shows one person: only their routes."""

import bisect
import statistics
from dataclasses import dataclass
from typing import Any

from bridge.core import events
from bridge.core.errors import Refusal
from bridge.core.transaction import Tx
from bridge.decisions import records
from bridge.questions import asking, cards, routing
from bridge.questions.views import prompt_of
from channels.values import Prompt, Sender
from storage.models import Delivery, Question
from storage.queries import decisions as stored_decisions
from storage.queries import deliveries
from storage.queries import questions as stored
from storage.types import DeliveryState, Status, Urgency

PAGE = 30
MOST_OPEN = 500
SEARCHED = 2_000  # at a time, so that a search costs the same however long the history is
CHARTED = 200
BUCKETS = {"under 1 min": 60, "1 to 5 min": 300, "5 to 30 min": 1_800, "30 min to 2 h": 7_200, "2 to 24 h": 86_400}


@dataclass(frozen=True, slots=True)
class Waiting:
    """A question in the inbox. It is `held` while an agent's call waits for it."""

    prompt: Prompt
    version: int
    held: bool
    failed: list[Delivery]


def open_for(tx: Tx, sender: Sender) -> list[Question]:
    """List what they may answer: blocking questions first, then the oldest."""
    found = stored.open_on(tx.conn, tx.team.routes_of(sender), MOST_OPEN)
    theirs = [question for question in found if routing.person_for(tx, question, sender)]
    return sorted(theirs, key=lambda question: question.urgency != Urgency.BLOCKING)


def waiting(tx: Tx, sender: Sender) -> tuple[list[Waiting], int]:
    """The first page of their open questions, and how many there are."""
    found = open_for(tx, sender)
    return [as_waiting(tx, question) for question in found[:PAGE]], len(found)


def as_waiting(tx: Tx, question: Question) -> Waiting:
    failed = [
        d
        for d in deliveries.of_question(tx.conn, question.id)
        if d.state == DeliveryState.FAILED and question.closed_at is None
    ]
    return Waiting(prompt_of(question), question.version, (question.held_until or 0) > tx.now, failed)


def visible(tx: Tx, sender: Sender, name: str) -> Question:
    question = asking.lookup(tx, name)
    if question is None or question.route not in tx.team.routes_of(sender):
        raise Refusal("not_found", "There is no such question on your routes.")
    return question


def retry(tx: Tx, sender: Sender, name: str) -> None:
    for delivery in as_waiting(tx, visible(tx, sender, name)).failed:
        cards.send_again(tx, delivery)


def history(tx: Tx, sender: Sender, query: str, before: float | None) -> tuple[list[Prompt], float | None]:
    """Closed questions that have all the words, latest first, and where the next page begins."""
    words = query.casefold().split()
    found: list[Prompt] = []
    searched = 0
    while searched < SEARCHED:
        batch = stored.closed_on(tx.conn, tx.team.routes_of(sender), 200 if words else PAGE + 1, before)
        if not batch:
            return found, None
        for question in batch:
            outcome = " ".join(str(part) for part in question.outcome.values() if part) if question.outcome else ""
            about = f"{events.ref(question)} {question.question} {question.agent} {question.project or ''} {outcome}"
            if all(word in about.casefold() for word in words):
                if len(found) == PAGE:
                    return found, before
                found.append(prompt_of(question))
            before, searched = question.closed_at, searched + 1
    return found, before


def time_to_answer(tx: Tx, sender: Sender) -> tuple[dict[str, int], float | None]:
    """How many of the latest answers by people fall in each span, and their median in seconds."""
    latest = stored.closed_on(tx.conn, tx.team.routes_of(sender), CHARTED)
    by_people = [
        q
        for q in latest
        if q.status == Status.ANSWERED and q.outcome and q.outcome["via"] not in ("default", "relayed")
    ]
    seconds = [(question.closed_at or 0) - question.created_at for question in by_people]
    places = [bisect.bisect(list(BUCKETS.values()), each) for each in seconds]
    counts = {label: places.count(index) for index, label in enumerate([*BUCKETS, "over a day"])}
    return counts, statistics.median(seconds) if seconds else None


def decisions(tx: Tx, sender: Sender, query: str, before: int | None) -> tuple[list[dict[str, Any]], int | None]:
    """Decisions, less those of a project on someone else's route, each with the title of what superseded it."""
    found = stored_decisions.search(tx.conn, PAGE, query=query, superseded=True, before=before)
    routes = tx.team.routes_of(sender)

    def is_theirs(project: str | None) -> bool:
        return (route := tx.team.route_of_project(project)) is None or route.name in routes

    later = stored_decisions.successors(tx.conn, [decision.id for decision in found])
    titles = {id_: d.title if is_theirs(d.project) else "a decision on another route" for id_, d in later.items()}
    shown = records.describe(tx, [decision for decision in found if is_theirs(decision.project)])
    more = found[-1].number if len(found) == PAGE and not query else None
    return [{**decision, "successor": titles.get(decision["id"])} for decision in shown], more
