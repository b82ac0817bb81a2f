"""From a stored question to the plain values that channels draw."""

from dataclasses import replace
from typing import Any, cast

from bridge.core.events import ref
from bridge.core.team import Person
from bridge.core.transaction import Tx
from bridge.questions import askers, starters
from bridge.questions.kinds import kind_of
from channels.session_values import Pickup
from channels.text import wording
from channels.text.picks import markers
from channels.text.plain import shorten
from channels.values import Attachment, ClosedStatus, Field, Option, Outcome, Prompt, ReadBack, Remark, SentCard
from storage.models import AgentMessage, Delivery, Question
from storage.queries import questions, sessions
from storage.queries.replies import agent_messages, comments
from storage.types import StoredField, StoredVote, UnconfirmedReply


def prompt_of(tx: Tx, question: Question) -> Prompt:
    kind = kind_of(tx, question)
    options = tuple(Option(**option) for option in question.options)
    labels = {option.value: option.label for option in options}
    hand_to = question.rules["hand_to"]
    prompt = Prompt(
        id=question.id,
        ref=ref(question),
        asks=kind.traits.asks,
        quorum_goal=kind.traits.quorum_goal,
        question=question.question,
        agent=question.agent,
        asked_at=question.created_at,
        context=question.context,
        options=options,
        fields=tuple(_field_of(field) for field in question.fields or ()),
        attachments=tuple(Attachment(**file) for file in question.attachments or ()),
        multiple=question.multiple,
        allow_text=question.allow_text,
        recommended=question.recommended,
        irreversible=question.irreversible,
        verified=is_verified(tx, question),
        urgency=question.urgency,
        session=question.session,
        project=question.project,
        task=question.task_title,
        key_owner=starters.key_owner(tx.team, question),
        requested_by=starters.requester(tx.team, question),
        expires_at=question.expires_at,
        default=labels.get(question.default_option or ""),
        quorum=question.quorum,
        votes=tuple(Remark(vote["by"], labels[vote["value"]], vote.get("note")) for vote in question.votes),
        on_hold=tuple(in_doubt(question)),
        exchange=_exchange_of(tx, question),
        hand_to=tuple(hand_to) if len(hand_to) > 1 else (),
        can_dismiss=kind.traits.can_dismiss,
        can_snooze=kind.traits.can_snooze,
        takes_notes=kind.traits.takes_notes,
        outcome=outcome_of(tx, question),
        pickup=cast("Pickup | None", question.pickup),
        is_for_owner=question.only_for is not None,
    )
    return kind.shown_prompt(question, _with_session(tx, question, prompt))


def is_verified(tx: Tx, question: Question) -> bool:
    """Say whether its route wants proof of all that comes by mail, or did when the question was asked."""
    route = tx.team.routes.get(question.route)
    return question.rules.get("verified", False) or (route is not None and route.verified)


def _with_session(tx: Tx, question: Question, prompt: Prompt) -> Prompt:
    session = sessions.find(tx.conn, question.session_id) if question.session_id else None
    if session is None or session.folder is None:
        return prompt
    view = askers.view_of(tx, session)
    is_present = question.closed_at is None or question.id == session.notice_id
    return replace(prompt, agent_session=view, has_session_controls=is_present and (view.can_stop or view.can_resume))


def _exchange_of(tx: Tx, question: Question) -> tuple[Remark, ...]:
    exchange = [Remark(comment.by, comment.text, at=comment.at) for comment in comments.of_question(tx.conn, question)]
    for earlier_messages, message in enumerate(agent_messages.of_question(tx.conn, question)):
        exchange.insert(message.comments_before + earlier_messages, remark_of(message))
    return tuple(exchange)


def remark_of(message: AgentMessage) -> Remark:
    files = tuple(Attachment(**file) for file in message.attachments)
    return Remark(message.agent, message.text, at=message.at, from_agent=True, attachments=files)


def is_notice(tx: Tx, question: Question) -> bool:
    return not kind_of(tx, question).traits.needs_answer


def takes_a_comment_as_answer(question: Question) -> bool:
    """Say whether own words can close it with no second step, and no second person."""
    return question.allow_text and not question.irreversible and question.quorum == 1


def is_wanted(tx: Tx, question: Question) -> bool:
    """Say whether it is open or a notice, so that its cards should go out."""
    return question.closed_at is None or is_notice(tx, question)


def _field_of(stored: StoredField) -> Field:
    values: dict[str, Any] = dict(stored)
    values["options"] = tuple(Option(**option) for option in stored["options"])
    if isinstance(stored["default"], list):
        values["default"] = tuple(stored["default"])
    return Field(**values)


def outcome_of(tx: Tx, question: Question) -> Outcome | None:
    stored = question.outcome
    if stored is None or question.closed_at is None:
        return None
    outcome = Outcome(
        status=cast("ClosedStatus", question.status),
        at=question.closed_at,
        text=stored["text"],
        values=tuple(stored["values"]),
        note=stored["note"],
        by=stored["by"],
        via=stored["via"],
        was_a_comment="comment_id" in stored,
    )
    return kind_of(tx, question).shown_outcome(question, outcome)


def vote_of(question: Question, person: Person) -> StoredVote | None:
    return next((vote for vote in question.votes if vote["by"] in person.handles), None)


def unconfirmed_replies_of(question: Question, person: Person) -> list[UnconfirmedReply]:
    return [reply for reply in question.unconfirmed_replies or () if reply["by"] in person.handles]


def awaiting_confirmation(question: Question) -> list[str]:
    """Name the people whose replies wait to be confirmed."""
    return list(dict.fromkeys(reply["by"] for reply in question.unconfirmed_replies or ()))


def read_back_of(prompt: Prompt, reply: UnconfirmedReply) -> ReadBack:
    return ReadBack(
        id=reply["id"],
        said=reply["said"],
        chosen=_chosen_in_words(prompt, reply),
        rest=tuple(reply["rest"]),
        signature_word=wording.free_word(prompt, "signature", "only signature"),
        send_word=wording.free_word(prompt, "send", "pass on"),
        wants_proof="proves" in reply,
    )


def _chosen_in_words(prompt: Prompt, reply: UnconfirmedReply) -> str:
    if reply["dismiss"]:
        return "Dismiss"
    marks = markers(prompt)
    options = ", ".join(f"{marks[index]}. {prompt.options[index].label}" for index in reply["choices"])
    if "entries" not in reply:
        return options
    entered = [shorten(f"{name}: {typed}", 80) for name, typed in reply["entries"]]
    return "; ".join(filter(None, [options, *entered])) or "the values as they are"


def timezone_of(tx: Tx, delivery: Delivery) -> str:
    person = tx.team.at(delivery.channel, delivery.address)
    return person.timezone if person else "UTC"


def sent_card_of(tx: Tx, delivery: Delivery) -> SentCard:
    question = questions.get(tx.conn, delivery.question_id)
    prompt = prompt_of(tx, question)
    read_backs = []
    if person := tx.team.at(delivery.channel, delivery.address):
        for reply in unconfirmed_replies_of(question, person):
            if "proves" not in reply:
                read_backs.append(read_back_of(prompt, reply))
    return SentCard(
        delivery_id=delivery.id,
        card_id=delivery.card_id,
        channel=delivery.channel,
        address=delivery.address,
        message_id=delivery.message_id,
        digest=delivery.digest,
        timezone=timezone_of(tx, delivery),
        prompt=prompt,
        read_backs=tuple(read_backs),
        twins=tuple(delivery.twins or ()),
    )


def in_doubt(question: Question) -> list[str]:
    """Name those in whose name a reply waits for proof that would undo their vote."""
    contesting = [reply for reply in question.unconfirmed_replies or () if reply.get("contests_vote")]
    return list(dict.fromkeys(reply["by"] for reply in contesting))
