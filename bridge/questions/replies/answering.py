"""Taking what a person did about a question, from any surface.

A reply goes one way, and `_take` lists its steps: who sent it, what it means, and what that does. People's replies come
in by `submit_answer`. The MCP tool of that name is an agent's relay, which enters at `apply_reply` by way of `relays`.
A default is nobody's reply, and `deadlines.expiry` applies it.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from bridge.core import access, events
from bridge.core.event_types.questions import Refused
from bridge.core.transaction import Core, Tx
from bridge.questions import cards, offers, waiting
from bridge.questions.deadlines import hand_overs, reminders
from bridge.questions.kinds import kind_of
from bridge.questions.replies import (
    attempts,
    choices,
    comments,
    confirmations,
    default_withdrawal,
    doubts,
    drafts,
    group_checks,
    late_replies,
    mail_replies,
    new_starters,
    outcomes,
    own_words,
    proofs,
    retractions,
    senders,
    sent_forms,
    talk,
    typed,
    unsaved,
)
from bridge.questions.replies.attempts import Attempt, Meaning, NotTaken
from bridge.questions.views import prompt_of
from channels.text import wording
from channels.text.replies import read_chat
from channels.values import (
    Choose,
    Comment,
    Confirm,
    Delegate,
    Dismiss,
    Letter,
    Message,
    Offer,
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
    (receipt,) = await submit_together(core, [reply])
    return receipt


async def submit_together(core: Core, replies: Sequence[Reply]) -> list[Receipt]:
    """Take replies to one question in one commit, so that no call gets a "yes" that has a "stop" behind it."""
    # Each counts from now, however long the write has to wait.
    replies = [reply if reply.at is not None else replace(reply, at=core.clock()) for reply in replies]
    question_id = replies[0].question_id

    def commit(tx: Tx) -> list[Receipt]:
        # An earlier reply that the database could not take may have been meant to change a vote.
        unsaved.apply_unsaved_replies(tx, core, question_id)
        receipts = [apply_reply(tx, reply) for reply in replies]
        if any(receipt.kind == "accepted" for receipt in receipts):
            waiting.hand_to_held_calls(core, tx, question_id)
        return receipts

    scope = questions.about(question_id).reading_ahead(partial(doubts.read_ahead, core.team, replies[0]))
    try:
        async with group_checks.checked(core, question_id, [reply.sender for reply in replies]):
            return await core.write_about(scope, commit)
    except Exception:
        for reply in replies:
            unsaved.remember(core, reply)
        raise


def apply_reply(tx: Tx, reply: Reply) -> Receipt:
    """Take a reply once, and record what became of it."""
    question = questions.find(tx.conn, reply.question_id)
    if question is None:
        return _GONE
    if reply.message:
        is_new = marks.first_time(tx.conn, reply.message.key, tx.now, question.id)
        is_new_version = _is_new_version(tx, reply.message, question)
        if not (is_new or is_new_version):
            return Receipt("ignored")
        if not is_new and isinstance(reply.action, Typed):
            reply = replace(reply, action=replace(reply.action, is_edit=True))
    if earlier := sent_forms.sent_before(tx, question, reply):
        return earlier

    question = new_starters.follow_key(tx, question)
    try:
        receipt = _take(tx, question, reply)
        subject = f"{receipt.kind}:{receipt.message}"
    except NotTaken as refusal:
        receipt = refusal.receipt
        subject = refusal.reason
        events.record(tx, question, Refused(reason=refusal.reason, by=reply.sender.address, via=reply.sender.via))

    receipt = retractions.after_edit(tx, reply, receipt)
    if question.default_option is not None and receipt.kind != "accepted":
        receipt = default_withdrawal.after_reply(tx, question, reply, receipt)
    receipt = sent_forms.keep(tx, question, reply, receipt)
    _write_back(tx, reply, receipt, subject)
    return receipt


def _is_new_version(tx: Tx, message: Message, question: Question) -> bool:
    if message.version is None:
        return False
    return marks.first_time(tx.conn, f"{message.key}:{message.version}", tx.now, question.id)


def _take(tx: Tx, question: Question, reply: Reply) -> Receipt:
    if isinstance(reply.action, Typed) and reply.action.is_edit:
        reply = drafts.after_edit(tx, reply, reply.action)
    prompt = prompt_of(tx, question)
    if isinstance(reply.action, Typed | Letter):
        prompt = replace(prompt, talk=talk.of(tx, question, prompt, reply))
        talk.note(tx, question, prompt, reply)
    if _is_no_attempt(tx, question, prompt, reply):
        return Receipt("ignored")
    person = senders.authorise(tx, question, prompt, reply)
    proofs.require_on_verified_route(prompt, reply)
    if receipt := kind_of(tx, question).on_reply(tx, question, person, reply.action):
        return replace(receipt, prompt=prompt_of(tx, questions.get(tx.conn, question.id)))
    attempt = attempts.begin(tx, question, prompt, person, reply)
    meaning = late_replies.interpret(attempt) if attempt.is_late else _interpret(attempt, reply)
    if isinstance(meaning, Receipt):  # its writer has yet to say what it means
        return meaning
    receipt = _act(meaning)
    return replace(receipt, message=receipt.message + meaning.postscript)


def _is_no_attempt(tx: Tx, question: Question, prompt: Prompt, reply: Reply) -> bool:
    """Set aside a machine's mail, an opened dialog, an emoji, a deleted message, or a bystander's talk in a chat."""
    match reply.action:
        case Rejection(reason=reason, explanation=None):
            raise NotTaken(reason, Receipt("ignored"))
        case Started():
            return True
        case Typed(text=text, in_chat=in_chat, is_edit=is_edit):
            reading = read_chat(text, prompt)
            if reading.kind == "emoji" or (reading.kind == "empty" and (in_chat or is_edit)):
                return True
            if not in_chat or reading.is_pick:
                return False
            if access.has_started(question, tx.team.behind(reply.sender)):
                drafts.note_bystander(tx, reply)
                mark = f"chatted:{question.id}:{reply.sender.address}"
                is_first = marks.first_time(tx.conn, mark, tx.now, question.id)
                # They are told once, and again while they may think that their words stop a call.
                return not (is_first or prompt.can_take_back)
            if access.person_for(tx.team, question, reply.sender) is None:
                drafts.note_bystander(tx, reply)
                return True
    return False


def _interpret(attempt: Attempt, reply: Reply) -> Meaning | Receipt:
    """Reduce any action to one of the six that `_act` knows."""
    action = reply.action
    if isinstance(action, Letter):
        return mail_replies.interpret(attempt, action, reply)
    if isinstance(action, Rejection):
        raise NotTaken(action.reason, Receipt("unclear", action.explanation or "", attempt.prompt, offer=Offer()))
    proofs.require_proof(attempt, action)
    match action:
        case Choose() | Words() | Comment() | Dismiss() | Snooze() | Delegate():
            return Meaning(attempt, action)
        case Typed():
            return typed.meaning_in_chat(attempt, action)
        case Confirm():
            return confirmations.by_button(attempt, action)
        case SendDraft():
            return drafts.by_button(attempt, action)
    raise attempt.ask_again("not_offered", "That cannot be done with this question.")


def _act(meaning: Meaning) -> Receipt:
    attempt = meaning.attempt
    match meaning.action:
        case Choose() as choice:
            return choices.choose(attempt, choice)
        case Words() as words:
            return own_words.take(attempt, words)
        case Comment() as comment:
            return comments.take(attempt, comment)
        case Dismiss():
            return outcomes.dismiss(attempt)
        case Snooze() | Delegate() as action:
            return _put_off(attempt, action)


def _put_off(attempt: Attempt, action: Snooze | Delegate) -> Receipt:
    """Set a reminder or hand a question on. Words beside that are a comment, whether or not it can be done."""
    tx = attempt.tx
    commented = comments.take(attempt, Comment(action.comment)) if action.comment.strip() else None
    question = questions.get(tx.conn, attempt.question.id)
    if isinstance(action, Snooze):
        receipt = reminders.snooze(tx, question, attempt.person)
    else:
        receipt = hand_overs.delegate(tx, question, attempt.person, action.to)
    if commented is None:
        return receipt
    return replace(receipt, kind="noted", message=f"{receipt.message} {commented.message}")


def _write_back(tx: Tx, reply: Reply, receipt: Receipt, subject: str) -> None:
    """Queue the receipt for a writer who sees no other. A card is told each subject only so often."""
    message = reply.message
    if message is None or not message.needs_note or reply.delivery_id is None or not receipt.message:
        return
    for nth in range(receipt.most_notes):
        turn = tx.tokens.derive("said", f"{reply.delivery_id}:{subject}" + "+" * nth)
        if marks.first_time(tx.conn, f"said:{turn}", tx.now, reply.question_id):
            cards.write_back(tx, reply.delivery_id, turn, receipt.message, message.id, receipt.read_back, receipt.offer)
            return


def admit(tx: Tx, question_id: str, sender: Sender) -> Receipt:
    """Say whether a sender could answer now. It lets a surface refuse before the person has typed anything."""
    question = questions.find(tx.conn, question_id)
    if question is None:
        return _GONE
    person = access.person_for(tx.team, question, sender)
    if person is None and (unread := group_checks.refusal(tx, question, None)):
        return unread
    if person is None:
        return senders.why_not(tx, question, sender)
    prompt = offers.prompt_for(tx, question, person)
    if prompt.outcome:
        return Receipt("closed", wording.too_late(prompt), prompt)
    return Receipt("open", prompt=prompt)
