"""Replies to a question that has closed. They change no outcome, but "Wait, no!" must reach the agent."""

from bridge.questions.replies import confirmations, drafts, mail_replies, proofs, senders
from bridge.questions.replies.attempts import Attempt, Meaning, NotTaken
from bridge.questions.views import vote_of
from channels.text import fields
from channels.text.readings import Reading, is_courtesy
from channels.text.replies import read_chat
from channels.values import (
    Choose,
    Comment,
    Delegate,
    Dismiss,
    Letter,
    Receipt,
    Rejection,
    SendDraft,
    Snooze,
    Typed,
    Words,
)


def interpret(attempt: Attempt) -> Meaning | Receipt:
    """Give the comment that a late reply is. One that has no words of its own is refused."""
    if senders.is_through_agent(attempt.sender):
        raise attempt.too_late()
    match action := attempt.reply.action:
        case Comment():
            return Meaning(attempt, action)
        case SendDraft():
            return drafts.by_button(attempt, action)
        case Typed():
            reading = read_chat(attempt.checked(action.text), attempt.prompt)
            return _of_typed(attempt, reading, is_only_courtesy=is_courtesy(action.text))
        case Letter():
            return _of_mail(attempt, action)
        case Rejection(explanation=str(explanation)):
            raise NotTaken(action.reason, Receipt("unclear", explanation, attempt.prompt))
        case Words(text=text) | Choose(note=text) | Snooze(comment=text) | Delegate(comment=text):
            if text.strip() and not _is_in_outcome(attempt, text.strip()):
                return Meaning(attempt, Comment(_with_labels(attempt, text.strip())))
    raise attempt.too_late()


def _of_mail(attempt: Attempt, letter: Letter) -> Meaning | Receipt:
    """Give what a late mail means. On a verified route it is read back first, since it may take an Allow back."""
    reading, lines = mail_replies.read(attempt, letter)
    confirming = confirmations.confirms_as(lines)
    if confirming == "signature":
        raise attempt.too_late()
    if attempt.prompt.verified:
        attempt, reading = proofs.apply_proof(attempt, letter, reading)

    if proofs.is_needed_for_all(attempt.prompt, attempt.sender):
        if receipt := proofs.repeat_read_back(attempt, letter, reading, attempt.reply):
            return receipt
        if confirming != "send" and reading.kind != "send":  # finding out what those mean would use a draft up
            meaning = _of_typed(attempt, reading, is_only_courtesy=lines.is_only_courtesy())
            if isinstance(meaning, Receipt):
                return meaning
        return proofs.ask_for_proof(attempt, reading, attempt.checked(letter.text), attempt.reply)

    if confirming == "send" and (meaning_of_draft := drafts.by_reply(attempt, reading, letter.read_back)):
        return meaning_of_draft
    return _of_typed(attempt, reading, is_only_courtesy=lines.is_only_courtesy())


def _of_typed(attempt: Attempt, reading: Reading, *, is_only_courtesy: bool) -> Meaning | Receipt:
    said = (attempt.said or "").strip()
    was_asked = attempt.prompt.talk.has_open_question  # so "ok" or "2" may be what the agent is waiting to hear
    if reading.kind in ("empty", "emoji"):
        return Receipt("ignored")
    if reading.kind == "options" and not was_asked and _adds_nothing(attempt, reading):
        raise attempt.too_late()
    if is_only_courtesy and not was_asked:
        return Receipt("ignored")
    if reading.kind == "send" and (meaning := drafts.by_reply(attempt, reading)):
        return meaning
    match reading.command:
        case Dismiss() | Snooze(comment="") | Delegate(comment=""):
            raise attempt.too_late()
    if reading.kind in ("words", "comment") and _is_in_outcome(attempt, reading.text):
        raise attempt.too_late()

    text = reading.text if reading.kind in ("words", "comment") else said
    if reading.kind == "options" and not was_asked:
        text = _with_labels(attempt, text, reading.choices)
    action = attempt.reply.action
    if isinstance(action, Typed) and action.in_chat:
        return drafts.offer_in_chat(attempt, reading, text)
    return Meaning(attempt, Comment(text, sounds_automatic=reading.sounds_automatic))


def _adds_nothing(attempt: Attempt, reading: Reading) -> bool:
    """Say whether a pick is only late. One from someone who had chosen otherwise is a change of mind."""
    if reading.text or not (reading.sure or reading.is_signed):
        return False
    values = [attempt.prompt.options[index].value for index in reading.choices]
    outcome = attempt.prompt.outcome
    if outcome and outcome.by in attempt.person.handles:
        return values == list(outcome.values) and not reading.entries
    vote = vote_of(attempt.question, attempt.person)
    return vote is None or values == [vote["value"]]


def _with_labels(attempt: Attempt, text: str, choices: tuple[int, ...] = ()) -> str:
    """Put the options that were chosen before the words, since the agent does not know their numbers."""
    if isinstance(action := attempt.reply.action, Choose):
        choices = action.choices
        changes = fields.in_words(fields.check(attempt.prompt.fields, action.entries), only_changes=True)
        text = f"{changes}\n{text}".strip()
    labels = ", ".join(option.label for index, option in enumerate(attempt.prompt.options) if index in choices)
    if not labels or labels.casefold() == text.casefold():
        return text
    return f"{labels}: {text}"


def _is_in_outcome(attempt: Attempt, words: str) -> bool:
    """Say whether these words are the answer that this person gave, as when they have sent it twice."""
    outcome = attempt.prompt.outcome
    if outcome is None or outcome.by not in attempt.person.handles:
        return False
    answer = f"\n{outcome.text or ''}\n{outcome.note or ''}\n"
    return f"\n{words}\n" in answer or f": {words}\n" in answer
