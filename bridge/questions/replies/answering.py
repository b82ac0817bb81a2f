"""Taking what a person did about a question, from any surface.

People's replies come in by `submit_answer`. An agent's relay enters at `decide`, inside its own transaction. A default
is nobody's reply, and `expiry` applies it.
"""

from dataclasses import replace

from bridge.approvals import grants
from bridge.core import access, events
from bridge.core.event_types.questions import Refused
from bridge.core.team import Person, place
from bridge.core.transaction import Core, Tx
from bridge.questions import cards, offers, routing, waiting
from bridge.questions.deadlines import defaults, hand_overs, reminders
from bridge.questions.replies import attempts, mail_replies, proofs, sent_forms, unsaved
from bridge.questions.replies.attempts import Attempt, NotTaken
from bridge.questions.views import prompt_of
from channels.text import wording
from channels.text.plain import one_line, shorten, storable
from channels.text.replies import read_chat
from channels.values import (
    Choose,
    Confirm,
    Delegate,
    Dismiss,
    Letter,
    Prompt,
    Receipt,
    Rejection,
    Reply,
    Revoke,
    SendDraft,
    Sender,
    Snooze,
    Started,
    Typed,
    Words,
)
from storage.models import Question
from storage.queries import deliveries, marks, questions

_GONE = Receipt("refused", "This question no longer exists.")
_NOT_YOURS = "You are not one of the people who may answer {ref}, so nothing was changed."


async def submit_answer(core: Core, reply: Reply) -> Receipt:
    """Authorise, commit, queue the follow-ups and wake the waiters. When it returns, the answer is on disk."""

    if reply.at is None:  # it counts from now, however long the write has to wait
        reply = replace(reply, at=core.clock())

    def commit(tx: Tx) -> Receipt:
        unsaved.allow_for(tx, core, reply.question_id)
        receipt = decide(tx, reply)
        if receipt.kind == "accepted":
            waiting.hand_to_held_calls(core, tx, reply.question_id)
        return receipt

    try:
        return await core.write(commit)
    except Exception:
        unsaved.remember(core, reply)
        raise


def decide(tx: Tx, reply: Reply) -> Receipt:
    """Apply a reply, for a caller that is in a transaction already."""
    question = questions.find(tx.conn, reply.question_id)
    if question is None:
        return _GONE
    message = reply.message
    if message and not marks.first_time(tx.conn, message.key, tx.now, question.id):
        return Receipt("ignored")
    if earlier := sent_forms.sent_before(tx, question, reply):
        return earlier
    try:
        receipt = _take(tx, question, reply)
        purpose = f"{receipt.kind}:{receipt.message}"
    except NotTaken as refusal:
        receipt, purpose = refusal.receipt, refusal.reason
        events.record(tx, question, Refused(reason=refusal.reason, by=reply.sender.address, via=reply.sender.via))
    if question.default_option is not None and receipt.kind != "accepted":
        receipt = defaults.after_attempt(tx, question, reply, receipt)
    receipt = sent_forms.keep(tx, question, reply, receipt)
    # Each thing is said once per card, so an auto-responder runs out of mail to answer.
    if message and message.needs_note and reply.delivery_id and receipt.message:
        once = tx.tokens.derive("said", f"{reply.delivery_id}:{purpose}")
        if marks.first_time(tx.conn, f"said:{once}", tx.now, question.id):
            cards.write_back(tx, reply.delivery_id, once, receipt.message, message.id)
    return receipt


def admit(tx: Tx, question_id: str, sender: Sender) -> Receipt:
    """Say whether a sender could answer now. It lets a surface refuse before the person has typed anything."""
    question = questions.find(tx.conn, question_id)
    if question is None:
        return _GONE
    person = access.person_for(tx.team, question, sender)
    if person is None:
        return Receipt("refused", _NOT_YOURS.format(ref=events.ref(question)))
    prompt = offers.prompt_for(tx, question, person)
    return Receipt("closed", wording.too_late(prompt), prompt) if prompt.outcome else Receipt("open", prompt=prompt)


def _take(tx: Tx, question: Question, reply: Reply) -> Receipt:
    prompt, action = prompt_of(question), reply.action
    if isinstance(action, Rejection) and action.explanation is None:
        raise NotTaken(action.reason, Receipt("ignored"))
    if isinstance(action, Started):
        return Receipt("ignored")
    if isinstance(action, Typed):
        reading = read_chat(action.text, prompt)
        if reading.kind == "emoji":
            return Receipt("ignored")
        if action.in_chat and (reading.kind != "options" or reading.may_be_a_remark):
            return _overhear(tx, question, prompt, reply, storable(action.text))

    person = _authorise(tx, question, prompt, reply)
    if isinstance(action, Revoke):
        receipt = grants.revoke(tx, question, person.name, means_the_call=action.means_the_call)
        return replace(receipt, prompt=prompt_of(questions.get(tx.conn, question.id)))
    if prompt.outcome:
        raise NotTaken("closed", Receipt("closed", wording.too_late(prompt), prompt))
    # The sweep closes it, once mail that was sent in time has been read.
    written_at = min(reply.at or tx.now, tx.now)
    if question.expires_at is not None and written_at > question.expires_at:
        message = f"The deadline of {prompt.ref} has passed, so nothing was changed."
        raise NotTaken("closed", Receipt("closed", message, prompt))

    said = storable(action.text) if isinstance(action, Typed | Letter) else None
    attempt = Attempt(tx, question, prompt, person, reply.sender, written_at, written_at + reply.at_precision, said)
    if not isinstance(action, Letter | Rejection):
        proofs.check_button(attempt, action)
    match action:
        case Choose():
            return attempts.choose(attempt, action)
        case Words():
            return attempts.words(attempt, action)
        case Typed():
            return attempts.as_read(attempt, read_chat(attempt.checked(action.text), prompt))
        case Letter():
            return mail_replies.take(attempt, action, reply)
        case Confirm():
            return mail_replies.press(attempt, action)
        case SendDraft():
            draft = _draft(attempt, action)
            return attempts.words(replace(attempt, said=draft.text), draft)
        case Dismiss():
            return attempts.dismiss(attempt)
        case Snooze():
            return reminders.snooze(tx, question, person)
        case Delegate():
            return hand_overs.delegate(tx, question, person, action.to)
        case Rejection():
            raise NotTaken(action.reason, Receipt("unclear", action.explanation or "", prompt))


def _authorise(tx: Tx, question: Question, prompt: Prompt, reply: Reply) -> Person:
    sender = reply.sender
    if sender.via in ("relayed", "client"):
        # Both come through the agent's own connection, so both are only as good as the agent's word.
        if not prompt.outcome and not routing.relay_allowed(question):
            raise NotTaken("relay_not_allowed", Receipt("refused", prompt=prompt))
        return Person(sender.address, in_file=False)
    person = access.person_for(tx.team, question, sender)
    if reply.delivery_id:
        delivery = deliveries.get(tx.conn, reply.delivery_id)
        recipient = tx.team.at(delivery.channel, delivery.address)
        if recipient is None or not access.reaches(tx.team, question, delivery):  # they are sent nothing more
            message = "" if reply.message and reply.message.needs_note else _NOT_YOURS.format(ref=prompt.ref)
            raise NotTaken("not_allowed", Receipt("refused", message))
        if person != recipient and place(delivery.channel, sender.address) not in recipient.places:
            message = (
                f"A reply to {prompt.ref} came from {shorten(one_line(sender.address), 100)}, which is not your "
                "address, so it was not taken. Reply from the address that this mail was sent to."
            )
            raise NotTaken("wrong_sender", Receipt("refused", message, prompt))
    if person is None:
        raise NotTaken("not_allowed", Receipt("refused", _NOT_YOURS.format(ref=prompt.ref)))
    return person


def _overhear(tx: Tx, question: Question, prompt: Prompt, reply: Reply, text: str) -> Receipt:
    """Keep words from a chat as a draft, which only their author can send. People also talk there."""
    if reply.message is None or access.person_for(tx.team, question, reply.sender) is None:
        return Receipt("ignored")
    if prompt.outcome:
        return Receipt("closed", wording.too_late(prompt), prompt) if prompt.can_take_back else Receipt("ignored")
    reading = read_chat(text, prompt)
    if reading.kind == "empty":
        return Receipt("ignored")
    if reading.kind in ("unclear", "options") or not prompt.allow_text:
        return Receipt("unclear", f"That was not taken as an answer. {wording.how_to_reply(prompt)}", prompt)
    marks.change(tx.conn, reply.message.key, details={"by": reply.sender.address, "text": reading.text})
    return Receipt("offer", prompt=prompt, words=reading.text)


def _draft(attempt: Attempt, action: SendDraft) -> Words:
    mark, prompt = marks.find(attempt.tx.conn, action.message_key), attempt.prompt
    if not (mark and mark.details and mark.question_id == prompt.id and mark.details["by"] == attempt.sender.address):
        raise NotTaken("not_author", Receipt("refused", "Only its author can send a message, and only once.", prompt))
    marks.change(attempt.tx.conn, action.message_key, details=None)
    return Words(mark.details["text"], confirmed=True)  # the button that sends it asks for that
