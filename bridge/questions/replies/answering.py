"""Taking what a person did about a question, from any surface.

A reply goes one way, and `_take` lists its steps: who sent it, what it means, and what that does. People's replies come
in by `submit_answer`. The MCP tool of that name is an agent's relay, which enters at `apply_reply` by way of `relays`.
A default is nobody's reply, and `deadlines.expiry` applies it.
"""

from dataclasses import replace

from bridge.core import access, events
from bridge.core.event_types.questions import Refused
from bridge.core.transaction import Core, Tx
from bridge.questions import cards, offers, waiting
from bridge.questions.deadlines import hand_overs, reminders
from bridge.questions.kinds import kind_of
from bridge.questions.replies import (
    attempts,
    choices,
    confirmations,
    default_withdrawal,
    drafts,
    mail_replies,
    outcomes,
    own_words,
    proofs,
    senders,
    sent_forms,
    typed,
    unsaved,
)
from bridge.questions.replies.attempts import Attempt, Meaning, NotTaken
from bridge.questions.views import prompt_of
from channels.text import wording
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
    SendDraft,
    Sender,
    Snooze,
    Started,
    Typed,
    Words,
)
from storage.models import Question
from storage.queries import marks, questions

_GONE = Receipt("refused", "This question no longer exists.")


async def submit_answer(core: Core, reply: Reply) -> Receipt:
    """Authorise, commit, queue the follow-ups and wake the waiters. When it returns, the answer is on disk."""
    if reply.at is None:  # it counts from now, however long the write has to wait
        reply = replace(reply, at=core.clock())

    def commit(tx: Tx) -> Receipt:
        # An earlier reply that the database could not take may have been meant to change a vote.
        unsaved.apply_unsaved_replies(tx, core, reply.question_id)
        receipt = apply_reply(tx, reply)
        if receipt.kind == "accepted":
            waiting.hand_to_held_calls(core, tx, reply.question_id)
        return receipt

    try:
        return await core.write(commit)
    except Exception:
        unsaved.remember(core, reply)
        raise


def apply_reply(tx: Tx, reply: Reply) -> Receipt:
    """Take a reply once, and record what became of it."""
    question = questions.find(tx.conn, reply.question_id)
    if question is None:
        return _GONE
    if reply.message and not marks.first_time(tx.conn, reply.message.key, tx.now, question.id):
        return Receipt("ignored")
    if earlier := sent_forms.sent_before(tx, question, reply):
        return earlier

    try:
        receipt = _take(tx, question, reply)
        subject = f"{receipt.kind}:{receipt.message}"
    except NotTaken as refusal:
        receipt = refusal.receipt
        subject = refusal.reason
        events.record(tx, question, Refused(reason=refusal.reason, by=reply.sender.address, via=reply.sender.via))

    if question.default_option is not None and receipt.kind != "accepted":
        receipt = default_withdrawal.after_reply(tx, question, reply, receipt)
    receipt = sent_forms.keep(tx, question, reply, receipt)
    _write_back(tx, reply, receipt, subject)
    return receipt


def _take(tx: Tx, question: Question, reply: Reply) -> Receipt:
    prompt = prompt_of(tx, question)
    if receipt := _screen(tx, question, prompt, reply):
        return receipt
    person = senders.authorise(tx, question, prompt, reply)
    if receipt := kind_of(tx, question).on_reply(tx, question, person, reply.action):
        return replace(receipt, prompt=prompt_of(tx, questions.get(tx.conn, question.id)))
    attempt = attempts.begin(tx, question, prompt, person, reply)
    meaning = _interpret(attempt, reply)
    if isinstance(meaning, Receipt):  # it was read back to its writer, who has yet to say what it means
        return meaning
    receipt = _act(meaning)
    return replace(receipt, message=receipt.message + meaning.postscript)


def _screen(tx: Tx, question: Question, prompt: Prompt, reply: Reply) -> Receipt | None:
    """Set aside what is no attempt to answer: a machine's mail, an opened dialog, an emoji, or talk in a chat."""
    match reply.action:
        case Rejection(reason=reason, explanation=None):
            raise NotTaken(reason, Receipt("ignored"))
        case Started():
            return Receipt("ignored")
        case Typed(text=text, in_chat=in_chat):
            reading = read_chat(text, prompt)
            if reading.kind == "emoji":
                return Receipt("ignored")
            is_a_pick = reading.kind == "options" and not reading.may_be_a_remark
            if in_chat and not is_a_pick:
                return drafts.save_chat_draft(tx, question, prompt, reply, text)
    return None


def _interpret(attempt: Attempt, reply: Reply) -> Meaning | Receipt:
    """Reduce any action to one of the five that `_act` knows."""
    action = reply.action
    if isinstance(action, Letter):
        return mail_replies.interpret(attempt, action, reply)
    if isinstance(action, Rejection):
        raise NotTaken(action.reason, Receipt("unclear", action.explanation or "", attempt.prompt))
    proofs.require_proof(attempt, action)
    match action:
        case Choose() | Words() | Dismiss() | Snooze() | Delegate():
            return Meaning(attempt, action)
        case Typed():
            return typed.meaning_of(attempt, read_chat(attempt.checked(action.text), attempt.prompt))
        case Confirm():
            return confirmations.confirm_read_back(attempt, action)
        case SendDraft():
            return drafts.take_draft(attempt, action)
    raise attempt.ask_again("not_offered", "That cannot be done with this question.")


def _act(meaning: Meaning) -> Receipt:
    attempt = meaning.attempt
    match meaning.action:
        case Choose() as choice:
            return choices.choose(attempt, choice)
        case Words() as words:
            return own_words.take(attempt, words)
        case Dismiss():
            return outcomes.dismiss(attempt)
        case Snooze():
            return reminders.snooze(attempt.tx, attempt.question, attempt.person)
        case Delegate(to=name):
            return hand_overs.delegate(attempt.tx, attempt.question, attempt.person, name)


def _write_back(tx: Tx, reply: Reply, receipt: Receipt, subject: str) -> None:
    """Queue the receipt for a writer who sees no other. Each subject is told once a card, so a responder runs out."""
    if reply.message is None or not reply.message.needs_note:
        return
    if reply.delivery_id is None or not receipt.message:
        return
    once = tx.tokens.derive("said", f"{reply.delivery_id}:{subject}")
    if marks.first_time(tx.conn, f"said:{once}", tx.now, reply.question_id):
        cards.write_back(tx, reply.delivery_id, once, receipt.message, reply.message.id)


def admit(tx: Tx, question_id: str, sender: Sender) -> Receipt:
    """Say whether a sender could answer now. It lets a surface refuse before the person has typed anything."""
    question = questions.find(tx.conn, question_id)
    if question is None:
        return _GONE
    person = access.person_for(tx.team, question, sender)
    if person is None:
        return senders.not_allowed(question)
    prompt = offers.prompt_for(tx, question, person)
    if prompt.outcome:
        return Receipt("closed", wording.too_late(prompt), prompt)
    return Receipt("open", prompt=prompt)
