"""From a stored question to the plain values that channels draw."""

from typing import Any, cast

from bridge.approvals import kind as permission
from bridge.core.events import ref
from bridge.core.transaction import Tx
from bridge.questions.kinds import rules_of
from channels.text.picks import Picker
from channels.text.plain import shorten
from channels.values import Attachment, ClosedStatus, Field, Option, Outcome, Prompt, ReadBack, Remark, SentCard
from storage.models import Delivery, Question
from storage.queries import questions
from storage.types import Status, StoredField, StoredWaiting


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
        fields=tuple(_field_of(field, verbatim=kind.is_approval) for field in question.fields or ()),
        attachments=tuple(Attachment(**file) for file in question.attachments or ()),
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
        votes=tuple(Remark(vote["by"], labels[vote["value"]], vote.get("note")) for vote in question.votes),
        comments=tuple(Remark(comment["by"], comment["text"]) for comment in question.comments),
        hand_to=tuple(hand_to) if len(hand_to) > 1 else (),
        can_dismiss=kind.can_dismiss,
        can_snooze=kind.can_snooze,
        is_approval=kind.is_approval,
        takes_notes=kind.takes_notes,
        outcome=outcome_of(question),
        afterword=question.afterword,
        granted_until=question.granted_until,
        grant_uses=question.grant_uses or 0,
        can_take_back=bool(question.unclaimed),
    )


def _field_of(stored: StoredField, *, verbatim: bool) -> Field:
    default = tuple(stored["default"]) if isinstance(stored["default"], list) else stored["default"]
    values: dict[str, Any] = {**stored, "default": default, "options": tuple(Option(**o) for o in stored["options"])}
    return Field(**values, verbatim=verbatim)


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
        question.status == Status.ANSWERED and rules_of(question).is_approval and not permission.allows(question),
        bool(question.taken_back),
    )


def awaiting(question: Question) -> list[str]:
    """Name the people whose replies wait to be confirmed."""
    return list(dict.fromkeys(reply["by"] for reply in question.waiting or ()))


def read_back_of(prompt: Prompt, reply: StoredWaiting) -> ReadBack:
    picker = Picker(prompt)
    named = ", ".join(f"{picker.marks[index]}. {prompt.options[index].label}" for index in reply["choices"])
    if "entries" in reply:
        entered = [shorten(f"{name}: {typed}", 80) for name, typed in reply["entries"]]
        named = "; ".join(filter(None, [named, *entered])) or "the values as they are"
    chosen = "Dismiss" if reply["dismiss"] else named or None
    # Where an option is itself called "Send", the bare word could mean either.
    signature = "only signature" if picker.pick("signature") else "signature"
    send = "pass on" if picker.pick("send") else "send"
    return ReadBack(
        id=reply["id"],
        said=reply["said"],
        chosen=chosen,
        rest=tuple(reply["rest"]),
        signature_word=signature if chosen else None,
        send_word=send if prompt.allow_text else None,
        wants_proof="proves" in reply,
    )


def timezone_of(tx: Tx, delivery: Delivery) -> str:
    person = tx.team.at(delivery.channel, delivery.address)
    return person.timezone if person else "UTC"


def sent_card_of(tx: Tx, delivery: Delivery | None) -> SentCard | None:
    if delivery is None:
        return None
    question = questions.get(tx.conn, delivery.question_id)
    prompt, person = prompt_of(question), tx.team.at(delivery.channel, delivery.address)
    waiting = [reply for reply in question.waiting or () if person and reply["by"] in person.handles]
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
        tuple(read_back_of(prompt, reply) for reply in waiting if "proves" not in reply),
        tuple(delivery.twins or ()),
    )
