"""From a stored question to the plain values that channels draw."""

from typing import cast

from bridge.core.events import ref
from bridge.core.transaction import Tx
from bridge.questions.kinds import rules_of
from channels.values import ClosedStatus, Option, Outcome, Prompt, Remark, SentCard
from storage.models import Delivery, Question
from storage.queries import questions


def prompt_of(question: Question) -> Prompt:
    options = tuple(Option(**option) for option in question.options)
    labels = {option.value: option.label for option in options}
    hand_to, kind = question.rules["hand_to"], rules_of(question)
    return Prompt(
        id=question.id,
        ref=ref(question),
        asks=kind.asks,
        quorum_goal=kind.quorum_goal,
        question=question.question,
        agent=question.agent,
        asked_at=question.created_at,
        context=question.context,
        options=options,
        multiple=question.multiple,
        allow_text=question.allow_text,
        recommended=question.recommended,
        irreversible=question.irreversible,
        urgency=question.urgency,
        session=question.session,
        project=question.project,
        task=question.task_title,
        expires_at=question.expires_at,
        default=labels.get(question.default_option or ""),
        quorum=question.quorum,
        votes=tuple(Remark(vote["by"], labels[vote["value"]]) for vote in question.votes),
        comments=tuple(Remark(comment["by"], comment["text"]) for comment in question.comments),
        hand_to=tuple(hand_to) if len(hand_to) > 1 else (),
        can_dismiss=kind.can_dismiss,
        can_snooze=kind.can_snooze,
        outcome=outcome_of(question),
    )


def outcome_of(question: Question) -> Outcome | None:
    stored = question.outcome
    if stored is None or question.closed_at is None:
        return None
    return Outcome(
        cast("ClosedStatus", question.status),
        question.closed_at,
        stored["text"],
        tuple(stored["values"]),
        stored["note"],
        stored["by"],
        stored["via"],
    )


def timezone_of(tx: Tx, delivery: Delivery) -> str:
    person = tx.team.at(delivery.channel, delivery.address)
    return person.timezone if person else "UTC"


def sent_card_of(tx: Tx, delivery: Delivery | None) -> SentCard | None:
    if delivery is None:
        return None
    prompt = prompt_of(questions.get(tx.conn, delivery.question_id))
    zone = timezone_of(tx, delivery)
    return SentCard(
        delivery.id,
        delivery.card_id,
        delivery.channel,
        delivery.address,
        delivery.message_id,
        delivery.digest,
        zone,
        prompt,
    )
