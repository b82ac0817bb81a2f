"""Taking what a person did about a question, from any surface.

People's replies come in by `submit_answer`. An agent's relay enters at `decide`, inside its own transaction. A default
is nobody's reply, and `expiry` applies it.
"""

from dataclasses import dataclass, replace

from bridge.core import events
from bridge.core.team import Person, place
from bridge.core.transaction import Core, Tx
from bridge.questions import cards, closing, followups, routing, votes, waiting
from bridge.questions.kinds import rules_of
from bridge.questions.views import prompt_of
from channels.text import wording
from channels.text.plain import one_line, shorten, storable
from channels.text.replies import read_reply
from channels.values import (
    MAX_ANSWER_CHARS,
    Choose,
    Delegate,
    Dismiss,
    Prompt,
    Receipt,
    Rejection,
    Reply,
    SendDraft,
    Sender,
    Snooze,
    Typed,
    Words,
)
from storage.models import Question
from storage.queries import deliveries, marks, questions
from storage.types import Status, StoredComment

MAX_COMMENTS = 50
_GONE = Receipt("refused", "This question no longer exists.")
_NOT_YOURS = "You are not one of the people who may answer {ref}, so nothing was changed."


class _NotTaken(Exception):
    """A reply changed nothing. `reason` goes in the event log, and `receipt` to the person."""

    def __init__(self, reason: str, receipt: Receipt) -> None:
        self.reason, self.receipt = reason, receipt


@dataclass(frozen=True, slots=True)
class _Attempt:
    """A reply from someone who may answer, to a question that is still open."""

    tx: Tx
    question: Question
    prompt: Prompt
    person: Person
    sender: Sender
    was_typed: bool

    def ask_again(self, reason: str, why: str) -> _NotTaken:
        how = f" {wording.how_to_reply(self.prompt)}" if self.was_typed else ""
        return _NotTaken(reason, Receipt("unclear", f"{self.prompt.ref} is still open. {why}{how}", self.prompt))

    def checked(self, text: str) -> str:
        """Give text that can be stored, or refuse it for its length."""
        if len(text) > MAX_ANSWER_CHARS:
            too_long = f"An answer can have up to {MAX_ANSWER_CHARS:,} characters."
            raise replace(self, was_typed=False).ask_again("too_long", too_long)
        return storable(text)

    def require_confirmation(self, confirmed: bool) -> None:
        if self.prompt.irreversible and not confirmed:
            step = "it needs the word “confirm”" if self.was_typed else f"type {self.prompt.ref} to confirm it"
            raise self.ask_again("not_confirmed", f"This cannot be undone, so {step}.")


async def submit_answer(core: Core, reply: Reply) -> Receipt:
    """Authorise, commit, queue the follow-ups and wake the waiters. When it returns, the answer is on disk."""

    def commit(tx: Tx) -> Receipt:
        receipt = decide(tx, reply)
        if receipt.kind == "accepted":
            waiting.hand_to_held_calls(core, tx, reply.question_id)
        return receipt

    return await core.write(commit)


def decide(tx: Tx, reply: Reply) -> Receipt:
    """Apply a reply, for a caller that is in a transaction already."""
    question = questions.find(tx.conn, reply.question_id)
    if question is None:
        return _GONE
    message = reply.message
    if message and not marks.first_time(tx.conn, message.key, tx.now, question.id):
        return Receipt("ignored")
    try:
        receipt = _take(tx, question, reply)
        purpose = f"{receipt.kind}:{receipt.message}"
    except _NotTaken as refusal:
        receipt, purpose = refusal.receipt, refusal.reason
        events.record(tx, "refused", question, reason=refusal.reason, by=reply.sender.address, via=reply.sender.via)
    # Each thing is said once per card, so an auto-responder runs out of mail to answer.
    if message and message.needs_note and reply.delivery_id and receipt.message:
        once = tx.tokens.derive("said", f"{reply.delivery_id}:{purpose}")
        if marks.first_time(tx.conn, f"said:{once}", tx.now, question.id):
            cards.note(tx, deliveries.get(tx.conn, reply.delivery_id), once, receipt.message, in_reply_to=message.id)
    return receipt


def admit(tx: Tx, question_id: str, sender: Sender) -> Receipt:
    """Say whether a sender could answer now. It lets a surface refuse before the person has typed anything."""
    question = questions.find(tx.conn, question_id)
    if question is None:
        return _GONE
    prompt = prompt_of(question)
    if routing.person_for(tx, question, sender) is None:
        return Receipt("refused", _NOT_YOURS.format(ref=prompt.ref), prompt)
    return Receipt("closed", wording.too_late(prompt), prompt) if prompt.outcome else Receipt("open", prompt=prompt)


def _take(tx: Tx, question: Question, reply: Reply) -> Receipt:
    prompt, action = prompt_of(question), reply.action
    if isinstance(action, Rejection) and action.explanation is None:
        raise _NotTaken(action.reason, Receipt("ignored"))
    if isinstance(action, Typed) and action.in_chat and read_reply(action.text, prompt).kind != "options":
        return _overhear(tx, question, prompt, reply, storable(action.text))

    person = _authorise(tx, question, prompt, reply)
    if prompt.outcome:
        raise _NotTaken("closed", Receipt("closed", wording.too_late(prompt), prompt))
    # The sweep closes it, once mail that was sent in time has been read.
    written_at = (reply.message.at if reply.message else None) or tx.now
    if question.expires_at is not None and min(written_at, tx.now) > question.expires_at:
        message = f"The deadline of {prompt.ref} has passed, so nothing was changed."
        raise _NotTaken("closed", Receipt("closed", message, prompt))

    attempt = _Attempt(tx, question, prompt, person, reply.sender, was_typed=isinstance(action, Typed))
    match action:
        case Choose():
            return _choose(attempt, action)
        case Words():
            return _words(attempt, action)
        case Typed():
            return _typed(attempt, action)
        case SendDraft():
            return _words(attempt, _draft(attempt, action))
        case Dismiss():
            return _dismiss(attempt)
        case Snooze():
            return followups.snooze(tx, question, person)
        case Delegate():
            return followups.delegate(tx, question, person, action.to)
        case Rejection():
            raise _NotTaken(action.reason, Receipt("unclear", action.explanation or "", prompt))


def _authorise(tx: Tx, question: Question, prompt: Prompt, reply: Reply) -> Person:
    sender = reply.sender
    if sender.via in ("relayed", "client"):
        # Both come through the agent's own connection, so both are only as good as the agent's word.
        if not prompt.outcome and not routing.relay_allowed(question):
            raise _NotTaken("relay_not_allowed", Receipt("refused", prompt=prompt))
        return Person(sender.address, in_file=False)
    person = routing.person_for(tx, question, sender)
    if reply.delivery_id:
        delivery = deliveries.get(tx.conn, reply.delivery_id)
        recipient = tx.team.at(delivery.channel, delivery.address)
        if recipient is None:  # they have left the team, and are sent nothing more
            message = "" if reply.message and reply.message.needs_note else _NOT_YOURS.format(ref=prompt.ref)
            raise _NotTaken("not_allowed", Receipt("refused", message, prompt))
        if person != recipient and place(delivery.channel, sender.address) not in recipient.places:
            message = (
                f"A reply to {prompt.ref} came from {shorten(one_line(sender.address), 100)}, which is not your "
                "address, so it was not taken. Reply from the address that this mail was sent to."
            )
            raise _NotTaken("wrong_sender", Receipt("refused", message, prompt))
    if person is None:
        raise _NotTaken("not_allowed", Receipt("refused", _NOT_YOURS.format(ref=prompt.ref), prompt))
    return person


def _overhear(tx: Tx, question: Question, prompt: Prompt, reply: Reply, text: str) -> Receipt:
    """Keep words from a chat as a draft, which only their author can send. People also talk there."""
    if prompt.outcome or reply.message is None or routing.person_for(tx, question, reply.sender) is None:
        return Receipt("ignored")
    reading = read_reply(text, prompt)
    if reading.kind == "empty":
        return Receipt("ignored")
    if reading.kind == "unclear" or not prompt.allow_text:
        return Receipt("unclear", f"That was not taken as an answer. {wording.how_to_reply(prompt)}", prompt)
    marks.change(tx.conn, reply.message.key, details={"by": reply.sender.address, "text": reading.text})
    return Receipt("offer", prompt=prompt, words=reading.text)


def _draft(attempt: _Attempt, action: SendDraft) -> Words:
    mark, prompt = marks.find(attempt.tx.conn, action.message_key), attempt.prompt
    if not (mark and mark.details and mark.question_id == prompt.id and mark.details["by"] == attempt.sender.address):
        raise _NotTaken("not_author", Receipt("refused", "Only its author can send a message, and only once.", prompt))
    marks.change(attempt.tx.conn, action.message_key, details=None)
    return Words(mark.details["text"], confirmed=True)  # the button that sends it asks for that


def _typed(attempt: _Attempt, action: Typed) -> Receipt:
    names = [attempt.sender.display_name, *attempt.person.handles]
    reading = read_reply(attempt.checked(action.text), attempt.prompt, names)
    if reading.kind == "empty":
        raise attempt.ask_again("empty", "Your reply had no words of your own in it.")
    if reading.kind == "unclear":
        raise attempt.ask_again("no_such_option", "Your reply does not name one of the options.")
    if reading.choices:
        return _choose(attempt, Choose(reading.choices, reading.text, reading.confirmed))
    return _words(attempt, Words(reading.text, reading.confirmed))


def _choose(attempt: _Attempt, action: Choose) -> Receipt:
    prompt, question, note = attempt.prompt, attempt.question, attempt.checked(action.note).strip() or None
    chosen = [option for index, option in enumerate(prompt.options) if index in action.choices]
    if not chosen or len(chosen) < len(set(action.choices)) or (len(chosen) > 1 and not prompt.multiple):
        raise attempt.ask_again("no_such_option", f"Choose {'at least one' if prompt.multiple else 'one'} option.")
    if chosen[0].needs_note and not note:
        raise attempt.ask_again("needs_note", f"{chosen[0].label} needs a note that says what to change.")
    attempt.require_confirmation(action.confirmed)

    if prompt.quorum > 1:
        question, decided = votes.cast(attempt.tx, question, chosen[0], attempt.person, attempt.sender.via)
        if not decided:
            prompt = prompt_of(question)
            return Receipt("noted", f"Your vote on {prompt.ref} is counted. {wording.tally(prompt)}", prompt)
    text = ", ".join(option.label for option in chosen)
    if attempt.sender.via == "relayed" and rules_of(question).relayed_words_are_the_answer:
        text, note = note or text, None  # what the user said, which may hold more than the option does
    return _answer(replace(attempt, question=question), text, [option.value for option in chosen], note)


def _words(attempt: _Attempt, action: Words) -> Receipt:
    tx, question, prompt, text = attempt.tx, attempt.question, attempt.prompt, attempt.checked(action.text).strip()
    if not prompt.allow_text:
        raise attempt.ask_again("options_only", "This question takes only its options.")
    if not text:
        raise attempt.ask_again("empty", "The answer was empty.")
    if not prompt.words_are_comments:
        attempt.require_confirmation(action.confirmed)
        return _answer(attempt, text, [], None)
    if len(question.comments) >= MAX_COMMENTS:
        raise attempt.ask_again("too_many_comments", f"It has {MAX_COMMENTS} comments, which is the limit.")
    comment = StoredComment(text=text, by=attempt.person.name, via=attempt.sender.via, at=tx.now)
    question, _ = cards.change(tx, question, comments=[*question.comments, comment])
    events.record(tx, "commented", question, text=text, by=comment["by"], via=comment["via"])
    message = f"Your words went to the agent as a comment. {prompt.ref} stays open until an option is chosen."
    return Receipt("noted", message, prompt_of(question))


def _dismiss(attempt: _Attempt) -> Receipt:
    if not attempt.prompt.can_dismiss:
        raise attempt.ask_again("options_only", "This question takes only its options.")
    closed = closing.close(
        attempt.tx, attempt.question, Status.DECLINED, by=attempt.person.name, via=attempt.sender.via
    )
    return Receipt("accepted", f"You dismissed {attempt.prompt.ref}. The agent gets no answer.", prompt_of(closed))


def _answer(attempt: _Attempt, text: str, values: list[str], note: str | None) -> Receipt:
    by, via = attempt.person.name, attempt.sender.via
    closed = closing.close(
        attempt.tx, attempt.question, Status.ANSWERED, text=text, values=values, note=note, by=by, via=via
    )
    what = "Your answer" if values else "Your answer, in your own words,"
    message = f"{what} to {attempt.prompt.ref} was recorded: {shorten(one_line(text), 300)}"
    return Receipt("accepted", message, prompt_of(closed))
