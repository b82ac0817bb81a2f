"""`submit_answer`: the one way in for every answer, from every surface."""

from dataclasses import replace

from bridge.core import events
from bridge.core.team import Person
from bridge.core.transaction import Core, Tx
from bridge.questions import cards, closing, followups, routing, votes, waiting
from bridge.questions.views import prompt_of
from channels.text import wording
from channels.text.plain import one_line, shorten, storable
from channels.text.replies import read_reply
from channels.values import MAX_ANSWER_CHARS, Prompt, Receipt, Reply, Sender
from storage.models import Question
from storage.queries import deliveries, marks, questions

MAX_COMMENTS = 50
_GONE = Receipt("refused", "This question no longer exists.")
_NOT_YOURS = "You are not one of the people who may answer {ref}, so nothing was changed."


class _NotTaken(Exception):
    def __init__(self, reason: str, receipt: Receipt) -> None:
        self.reason, self.receipt = reason, receipt


async def submit_answer(core: Core, reply: Reply) -> Receipt:
    """Authorise, commit, queue the follow-ups and wake the waiters. When it returns, the answer is on disk."""

    def commit(tx: Tx) -> Receipt:
        receipt = decide(tx, reply)
        if receipt.kind == "accepted":
            waiting.hand_to_held_calls(core, tx, reply.question_id)
        return receipt

    return await core.write(commit)


def decide(tx: Tx, reply: Reply) -> Receipt:
    """The body of `submit_answer`, for a caller that is in a transaction already."""
    question = questions.find(tx.conn, reply.question_id)
    if question is None:
        return _GONE
    if reply.key and not marks.first_time(tx.conn, reply.key, tx.now, question.id):
        return Receipt("ignored")
    reply = replace(reply, text=storable(reply.text))
    try:
        receipt = _take(tx, question, reply)
        purpose = f"{receipt.kind}:{receipt.message}"
    except _NotTaken as refusal:
        receipt, purpose = refusal.receipt, refusal.reason
        events.record(tx, "refused", question, reason=refusal.reason, by=reply.sender.address, via=reply.sender.via)
    # Each thing is said once per card, so an auto-responder runs out of mail to answer.
    if reply.by_mail and reply.delivery_id and receipt.message:
        once = tx.tokens.derive("said", f"{reply.delivery_id}:{purpose}")
        if marks.first_time(tx.conn, f"said:{once}", tx.now, question.id):
            delivery = deliveries.get(tx.conn, reply.delivery_id)
            cards.note(tx, delivery, once, receipt.message, in_reply_to=reply.in_reply_to)
    return receipt


def admit(tx: Tx, question_id: str, sender: Sender) -> Receipt:
    """Whether a sender could answer now. It lets a surface refuse before the person has typed anything."""
    question = questions.find(tx.conn, question_id)
    if question is None:
        return _GONE
    prompt = prompt_of(question)
    if routing.person_for(tx, question, sender) is None:
        return Receipt("refused", _NOT_YOURS.format(ref=prompt.ref), prompt)
    return Receipt("closed", wording.too_late(prompt), prompt) if prompt.outcome else Receipt("open", prompt=prompt)


def _take(tx: Tx, question: Question, reply: Reply) -> Receipt:
    prompt = prompt_of(question)
    if reply.doubt and reply.doubt.message is None:
        raise _NotTaken(reply.doubt.reason, Receipt("ignored"))
    if reply.chat and read_reply(reply.text, prompt).kind != "options":
        return _overhear(tx, question, prompt, reply)

    person = _authorise(tx, question, prompt, reply)
    if prompt.outcome:
        raise _NotTaken("closed", Receipt("closed", wording.too_late(prompt), prompt))
    # The sweep closes it, once mail that was sent in time has been read.
    if question.expires_at is not None and min(reply.at or tx.now, tx.now) > question.expires_at:
        message = f"The deadline of {prompt.ref} has passed, so nothing was changed."
        raise _NotTaken("closed", Receipt("closed", message, prompt))
    if reply.doubt:
        raise _NotTaken(reply.doubt.reason, Receipt("unclear", reply.doubt.message or "", prompt))

    if reply.draft:
        reply = _recall_draft(tx, prompt, reply)
    if len(reply.text) > MAX_ANSWER_CHARS:
        raise _ask_again(prompt, "too_long", f"An answer can have up to {MAX_ANSWER_CHARS:,} characters.")
    if reply.action == "typed":
        reply = _read(prompt, reply, person)
    match reply.action:
        case "choose":
            return _choose(tx, question, prompt, reply, person)
        case "dismiss" if prompt.can_dismiss:
            closed = closing.close(tx, question, "declined", by=person.name, via=reply.sender.via)
            return Receipt("accepted", f"You dismissed {prompt.ref}. The agent gets no answer.", prompt_of(closed))
        case "later":
            return followups.snooze(tx, question, person)
        case "hand":
            return followups.delegate(tx, question, person, reply.text)
    return _words(tx, question, prompt, reply, person)


def _authorise(tx: Tx, question: Question, prompt: Prompt, reply: Reply) -> Person:
    sender = reply.sender
    if sender.via in ("relayed", "client"):
        # Both come through the agent's own connection, so both are only as good as the agent's word.
        if not prompt.outcome and not routing.relay_allowed(question):
            raise _NotTaken("relay_not_allowed", Receipt("refused", prompt=prompt))
        return Person(sender.address, in_file=False)
    person = routing.person_for(tx, question, sender)
    if reply.delivery_id:
        recipient = tx.team.find(deliveries.get(tx.conn, reply.delivery_id).address)
        if recipient is None:  # they have left the team, and are sent nothing more
            message = "" if reply.by_mail else _NOT_YOURS.format(ref=prompt.ref)
            raise _NotTaken("not_allowed", Receipt("refused", message, prompt))
        if person != recipient and sender.address.lower() not in recipient.addresses:
            message = (
                f"A reply to {prompt.ref} came from {shorten(one_line(sender.address), 100)}, which is not your "
                "address, so it was not taken. Reply from the address that this mail was sent to."
            )
            raise _NotTaken("wrong_sender", Receipt("refused", message, prompt))
    if person is None:
        raise _NotTaken("not_allowed", Receipt("refused", _NOT_YOURS.format(ref=prompt.ref), prompt))
    return person


def _overhear(tx: Tx, question: Question, prompt: Prompt, reply: Reply) -> Receipt:
    """People talk in a channel's threads. Their words wait, as a draft, for their author to send them."""
    if prompt.outcome or routing.person_for(tx, question, reply.sender) is None:
        return Receipt("ignored")
    reading = read_reply(reply.text, prompt)
    if reading.kind == "empty":
        return Receipt("ignored")
    if reading.kind == "unclear" or not prompt.allow_text:
        return Receipt("unclear", f"That was not taken as an answer. {wording.how_to_reply(prompt)}", prompt)
    marks.change(tx.conn, reply.key, details={"by": reply.sender.address, "text": reading.text})
    return Receipt("offer", prompt=prompt, words=reading.text)


def _recall_draft(tx: Tx, prompt: Prompt, reply: Reply) -> Reply:
    mark = marks.find(tx.conn, reply.draft)
    if not (mark and mark.details and mark.question_id == prompt.id and mark.details["by"] == reply.sender.address):
        raise _NotTaken("not_author", Receipt("refused", "Only its author can send a message, and only once.", prompt))
    marks.change(tx.conn, reply.draft, details=None)
    return replace(reply, action="words", text=mark.details["text"])


def _read(prompt: Prompt, reply: Reply, person: Person) -> Reply:
    reading = read_reply(reply.text, prompt, [reply.sender.display_name, person.name, *person.addresses])
    if reading.kind == "empty":
        raise _ask_again(prompt, "empty", "Your reply had no words of your own in it.", reply)
    if reading.kind == "unclear":
        raise _ask_again(prompt, "no_such_option", "Your reply does not name one of the options.", reply)
    chosen = replace(reply, choices=reading.choices, text=reading.text, confirmed=reading.confirmed)
    return replace(chosen, action="choose" if reading.choices else "words")


def _choose(tx: Tx, question: Question, prompt: Prompt, reply: Reply, person: Person) -> Receipt:
    chosen = [option for index, option in enumerate(prompt.options) if index in reply.choices]
    if not chosen or len(chosen) < len(set(reply.choices)) or (len(chosen) > 1 and not prompt.multiple):
        several = "at least one option" if prompt.multiple else "one option"
        raise _ask_again(prompt, "no_such_option", f"Choose {several}.", reply)
    if chosen[0].needs_note and not reply.text.strip():
        raise _ask_again(prompt, "needs_note", f"{chosen[0].label} needs a note that says what to change.", reply)
    _require_confirmation(prompt, reply)

    option = chosen[0]
    if prompt.quorum > 1:
        question, decided = votes.cast(tx, question, option, person, reply.sender.via)
        if not decided:
            prompt = prompt_of(question)
            return Receipt("noted", f"Your vote on {prompt.ref} is counted. {wording.tally(prompt)}", prompt)
    text, note = ", ".join(option.label for option in chosen), reply.text.strip() or None
    if reply.sender.via == "relayed" and prompt.kind == "question":
        text, note = note or text, None  # what the user said, which may hold more than the option does
    return _answer(tx, question, reply, person, text, [option.value for option in chosen], note)


def _words(tx: Tx, question: Question, prompt: Prompt, reply: Reply, person: Person) -> Receipt:
    text = reply.text.strip()
    if not prompt.allow_text:
        raise _ask_again(prompt, "options_only", "This question takes only its options.", reply)
    if not text:
        raise _ask_again(prompt, "empty", "The answer was empty.", reply)
    if not prompt.words_are_comments:
        _require_confirmation(prompt, reply)
        return _answer(tx, question, reply, person, text, [], None)
    if len(question.comments) >= MAX_COMMENTS:
        raise _ask_again(prompt, "too_many_comments", f"It has {MAX_COMMENTS} comments, which is the limit.", reply)
    comment = {"text": text, "by": person.name, "via": reply.sender.via}
    question, _ = cards.change(tx, question, comments=[*question.comments, {**comment, "at": tx.now}])
    events.record(tx, "commented", question, **comment)
    message = f"Your words went to the agent as a comment. {prompt.ref} stays open until an option is chosen."
    return Receipt("noted", message, prompt_of(question))


def _answer(
    tx: Tx, question: Question, reply: Reply, person: Person, text: str, values: list[str], note: str | None
) -> Receipt:
    via = reply.sender.via
    prompt = prompt_of(
        closing.close(tx, question, "answered", text=text, values=values, note=note, by=person.name, via=via)
    )
    what = "Your answer" if values else "Your answer, in your own words,"
    return Receipt("accepted", f"{what} to {prompt.ref} was recorded: {shorten(one_line(text), 300)}", prompt)


def _require_confirmation(prompt: Prompt, reply: Reply) -> None:
    if prompt.irreversible and not reply.confirmed:
        step = "it needs the word “confirm”" if reply.key else f"type {prompt.ref} to confirm it"
        raise _ask_again(prompt, "not_confirmed", f"This cannot be undone, so {step}.", reply)


def _ask_again(prompt: Prompt, reason: str, why: str, reply: Reply | None = None) -> _NotTaken:
    # Only a message has a key, and only someone who wrote one needs to be told how to write the next.
    how = f" {wording.how_to_reply(prompt)}" if reply and reply.key else ""
    return _NotTaken(reason, Receipt("unclear", f"{prompt.ref} is still open. {why}{how}", prompt))
