"""The open questions on one person's routes. Who they are for is settled before any limit, so none is hidden."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from bridge.core import access, outbox, roles
from bridge.core.errors import Refusal
from bridge.core.team import Person
from bridge.core.transaction import Tx
from bridge.inbox import search
from bridge.questions import asking, cards, offers
from bridge.questions.views import prompt_of
from channels.values import Prompt, Queue, Sender
from storage.models import Delivery, Question
from storage.queries import deliveries, questions
from storage.queries.questions import Brief
from storage.types import DeliveryState, Kind, UnsentCause, Urgency

PAGE = 30
RECENT = 5
_SEARCHED_AT_A_TIME = 200

Standing = Literal["waiting", "voted", "handed", "not asked", "started", "closed"]


@dataclass(frozen=True, slots=True)
class Item:
    """A question as one person sees it. It is `held` while an agent's call waits for it."""

    prompt: Prompt
    kind: Kind
    standing: Standing
    held: bool
    troubled: list[Delivery]  # those that have failed, or are being tried again
    version: int
    route: str
    is_theirs: bool  # otherwise they see it only by their role, and can do nothing to it


@dataclass(frozen=True, slots=True)
class Filters:
    show: Literal["yours", "others", "all"] = "yours"
    urgency: Urgency | None = None
    kind: Kind | None = None
    route: str | None = None
    query: str = ""
    page: int = 1


@dataclass(frozen=True, slots=True)
class Listing:
    """A page of the list. `yours`, `others` and `held` are of all pages, whatever the filters."""

    items: list[Item]
    found: int
    page: int
    pages: int
    yours: int
    others: int
    held: list[str]  # the refs of theirs that an agent is waiting on now
    routes: list[str]


def listing(tx: Tx, sender: Sender, filters: Filters) -> Listing:
    ranked = _ranked(tx, sender)
    yours = [brief for brief, standing in ranked if standing == "waiting"]
    found = [
        brief
        for brief, standing in ranked
        if filters.show in ("all", "yours" if standing == "waiting" else "others")
        and filters.urgency in (None, brief.urgency)
        and filters.kind in (None, brief.kind)
        and filters.route in (None, brief.route)
    ]
    if words := search.words_of(filters.query):
        found = sorted(_with_words(tx, found, words), key=lambda brief: [f"q-{brief.number}"] != words)
    pages = max(1, -(-len(found) // PAGE))
    page = min(filters.page, pages)
    shown = items(tx, sender, [brief.number for brief in found[(page - 1) * PAGE : page * PAGE]])
    held = [f"Q-{brief.number}" for brief in yours if _is_held(tx, brief)]
    routes = [name for name in roles.visible_routes(tx.team, sender) if name in tx.team.routes]
    return Listing(shown, len(found), page, pages, len(yours), len(ranked) - len(yours), held, routes)


def queue(tx: Tx, sender: Sender, size: int, start: int) -> Queue:
    """Give a page of what waits for them, as a channel shows it."""
    yours = [brief.number for brief, standing in _ranked(tx, sender) if standing == "waiting"]
    start = start if start < len(yours) else 0
    recent = questions.closed_on(tx.conn, access.readable_routes(tx.team, sender), RECENT)
    shown = tuple(each.prompt for each in items(tx, sender, yours[start : start + size]))
    return Queue(shown, tuple(offers.prompt_for(tx, question, None) for question in recent), len(yours), start)


def items(tx: Tx, sender: Sender, numbers: Collection[int]) -> list[Item]:
    """Give these questions in this order, less those that are not on their routes."""
    found = questions.numbered(tx.conn, numbers)
    return [item(tx, sender, each) for each in found if roles.may_see_question(tx.team, sender, each)]


def item(tx: Tx, sender: Sender, question: Question) -> Item:
    person, is_open = access.person_for(tx.team, question, sender), question.closed_at is None
    placed = deliveries.of_question(tx.conn, question.id) if is_open else []
    standing = _standing(question, person) if is_open else "closed"
    if is_open and access.has_started(question, tx.team.behind(sender)):
        standing = "started"
    unsent = [delivery for delivery in placed if delivery.error and delivery.state != DeliveryState.SENT]
    return Item(
        offers.prompt_for(tx, question, person),
        question.kind,
        standing,
        _is_held(tx, question),
        [delivery for delivery in unsent if delivery.cause != UnsentCause.AWAY],
        question.version,
        question.route,
        access.may_read_question(tx.team, sender, question),
    )


def visible(tx: Tx, sender: Sender, name: str) -> Question:
    question = asking.lookup(tx, name)
    if question is None or not roles.may_see_question(tx.team, sender, question):
        raise Refusal("not_found", "There is no such question on your routes.")
    return question


def visible_prompt(tx: Tx, sender: Sender, name: str) -> Prompt:
    return prompt_of(tx, visible(tx, sender, name))


def to_act_on(tx: Tx, sender: Sender, name: str) -> Question:
    """Give a question on one of a person's own routes. Seeing it by a role is not enough."""
    question = visible(tx, sender, name)
    if not access.may_read_question(tx.team, sender, question):
        raise Refusal("forbidden", f"You are not on the route {question.route}, so you can only read this.")
    return question


def prompt_to_act_on(tx: Tx, sender: Sender, name: str) -> Prompt:
    return prompt_of(tx, to_act_on(tx, sender, name))


def retry(tx: Tx, sender: Sender, name: str) -> list[int]:
    """Try a question's troubled deliveries again now, and give their numbers. Each has no error until it fails anew."""
    troubled = item(tx, sender, to_act_on(tx, sender, name)).troubled
    for delivery in troubled:
        deliveries.update(tx.conn, delivery.id, error=None)
        if delivery.state == DeliveryState.FAILED:
            cards.send_again(tx, delivery)
        outbox.hurry(tx, outbox.SEND, delivery.card_id)
    return [delivery.number for delivery in troubled]


def retried(tx: Tx, sender: Sender, name: str, numbers: Collection[int]) -> list[Delivery]:
    return [d for d in deliveries.of_question(tx.conn, visible(tx, sender, name).id) if d.number in numbers]


def _ranked(tx: Tx, sender: Sender) -> list[tuple[Brief, Standing]]:
    """Put first what an agent is waiting on now, then go by urgency, then by age."""
    found = questions.briefs_open_on(tx.conn, roles.visible_routes(tx.team, sender))
    found.sort(key=lambda brief: (not _is_held(tx, brief), outbox.PRIORITY[brief.urgency], brief.number))
    return [(brief, _standing(brief, access.person_for(tx.team, brief, sender))) for brief in found]


def _standing(question: Question | Brief, person: Person | None) -> Standing:
    if person is None:
        return "not asked"
    if person.among([vote["by"] for vote in question.votes]):
        return "voted"
    return "handed" if question.paused.get(person.name, 0) is None else "waiting"


def _is_held(tx: Tx, question: Question | Brief) -> bool:
    return (question.held_until or 0) > tx.now


def _with_words(tx: Tx, briefs: list[Brief], words: Sequence[str]) -> list[Brief]:
    matching: set[int] = set()
    for start in range(0, len(briefs), _SEARCHED_AT_A_TIME):
        batch = questions.numbered(tx.conn, [brief.number for brief in briefs[start : start + _SEARCHED_AT_A_TIME]])
        matching |= {question.number for question in batch if search.has_all(search.text_of(tx, question), words)}
    return [brief for brief in briefs if brief.number in matching]
