"""Notices. Each is stored as a question that is closed from the start, so it has cards, a page and comments."""

import hashlib
import json
from dataclasses import replace

from bridge.core import events, outbox
from bridge.core.agents import Agent
from bridge.core.event_types.questions import Messaged
from bridge.core.team import Person
from bridge.core.transaction import Tx
from bridge.messages import responders
from bridge.messages.arguments import MessageArguments
from bridge.questions import askers, cards, files, invitations, routing
from bridge.questions.kinds import KindTraits, QuestionKind
from bridge.questions.routing import Routed
from channels.text.plain import one_line, shorten
from channels.values import DeliveryError, Outcome
from storage.ids import new_id
from storage.models import Delivery, Question
from storage.queries import files as stored_files
from storage.queries import questions
from storage.types import Kind, Status, StoredOutcome, Urgency

LONGEST_HEADLINE = 300
LONGEST_EXCERPT = 80


class NoticeKind(QuestionKind):
    traits = KindTraits(
        asks="writes",
        quorum_goal="",
        needs_answer=False,
        takes_notes=False,
        words_refuse=False,
        fields_are_edits=False,
        can_relay=False,
        relayed_words_are_the_answer=False,
        can_dismiss=False,
        can_snooze=False,
        why_not_cancel=None,
        matches_after_closing=False,
        agent_waits=False,
        answer_is_collected=False,
        survives_restore=True,
        on_expiry=None,
    )

    def on_late_comment(self, tx: Tx, question: Question, person: Person) -> str:
        return ""

    def overriding_step(self, tx: Tx, question: Question) -> str | None:
        if question.only_for is None:
            return None
        return (
            "The comments here are from this session's owner, who is away from the terminal. "
            "Act on any that is `new` as on a message from your user."
        )

    def next_step(self, question: Question) -> str:
        return "This is a notice, and gets no answer. A reply to it is a comment."

    def shown_outcome(self, question: Question, outcome: Outcome) -> Outcome:
        return replace(outcome, status="sent")


def fingerprint_of(agent: Agent, arguments: MessageArguments) -> str:
    meaning = json.dumps([Kind.NOTICE, agent.name, agent.session_id, arguments.model_dump()], sort_keys=True)
    return hashlib.sha256(meaning.encode()).hexdigest()


def create(tx: Tx, agent: Agent, arguments: MessageArguments) -> Question:
    """Store a notice with its cards. They wait out quiet hours, and mention nobody."""
    askers.admit(tx, agent)
    routed = routing.choose(tx.team, agent, project=arguments.project, to=arguments.to)
    notice = store(tx, agent, arguments, routed)
    for delivery in invitations.send_first(tx, notice, routed, tx.now):
        hold_back_from_responder(tx, notice, delivery)
    return notice


def hold_back_from_responder(tx: Tx, notice: Question, delivery: Delivery) -> None:
    if responders.may_be_answering(tx, notice, delivery):
        outbox.withdraw(tx, outbox.SEND, delivery.card_id)
        cards.give_up(tx, delivery, DeliveryError(responders.PAUSED))


def store(
    tx: Tx, agent: Agent, arguments: MessageArguments, routed: Routed, only_for: list[str] | None = None
) -> Question:
    """Store a notice, with no cards yet."""
    attachments = files.to_attach(tx, agent, arguments.attachments)
    headline, rest = _split(arguments.text)
    notice = questions.add(
        tx.conn,
        id=new_id(),
        agent=agent.name,
        kind=Kind.NOTICE,
        fingerprint=fingerprint_of(agent, arguments),
        created_at=tx.now,
        question=headline,
        context=rest or None,
        options=[],
        attachments=attachments or None,
        multiple=False,
        allow_text=False,
        irreversible=False,
        urgency=Urgency.NORMAL,
        project=arguments.project,
        route=routed.route.name,
        rules=routed.frozen_rules(allow_relay=False),
        quorum=1,
        people=list(routed.people),
        paused={},
        version=0,
        votes=[],
        status=Status.CANCELLED,
        outcome=StoredOutcome(text=None, values=[], note=None, by=None, via=None),
        closed_at=tx.now,
        collected_at=tx.now,
        session_id=agent.session_id,
        only_for=only_for,
    )
    if attachments:
        stored_files.use(tx.conn, notice.id, [file["id"] for file in attachments])
    names = [file["name"] for file in attachments]
    events.record(tx, notice, Messaged(message_id=notice.id, text=arguments.text, attachments=names or None))
    return notice


def _split(text: str) -> tuple[str, str]:
    """Give a notice's headline, which is plain text, and the Markdown below it."""
    first, _, rest = text.partition("\n")
    heading = first.lstrip("# ").strip()
    is_plain = not any(mark in heading for mark in "`*[|") and not heading.startswith(("-", ">", "~"))
    if heading and is_plain and len(heading) <= LONGEST_HEADLINE:
        return heading, rest.strip("\n")
    excerpt = one_line(text[:LONGEST_HEADLINE].translate(dict.fromkeys(map(ord, "`*#|"), " ")))
    return shorten(excerpt, LONGEST_EXCERPT) or "A notice", text
