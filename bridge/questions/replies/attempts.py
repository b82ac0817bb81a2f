"""What a choice, own words or a dismissal does to an open question, once its sender may answer."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from bridge.approvals import grants
from bridge.approvals import kind as permission
from bridge.core import events
from bridge.core.event_types.questions import Commented
from bridge.core.team import Person
from bridge.core.transaction import Tx
from bridge.questions import cards, closing
from bridge.questions.kinds import rules_of
from bridge.questions.replies import votes
from bridge.questions.views import prompt_of
from channels.text import fields, wording
from channels.text.plain import one_line, shorten, storable
from channels.text.replies import Reading
from channels.values import MAX_ANSWER_CHARS, Choose, Option, Prompt, Receipt, Sender, Words
from storage.models import Question
from storage.queries import marks, questions
from storage.types import Status, StoredComment, StoredVote

MAX_COMMENTS = 50
MOST_ERRORS = 5


class NotTaken(Exception):
    """A reply changed nothing. `reason` goes in the event log, and `receipt` to the person."""

    def __init__(self, reason: str, receipt: Receipt) -> None:
        self.reason, self.receipt = reason, receipt


@dataclass(frozen=True, slots=True)
class Attempt:
    """A reply from someone who may answer, to a question that is still open."""

    tx: Tx
    question: Question
    prompt: Prompt
    person: Person
    sender: Sender
    at: float  # when it was written
    at_latest: float  # the same, if its time was rounded down
    said: str | None  # all of it, if it was a typed message

    @property
    def was_typed(self) -> bool:
        return self.said is not None

    def ask_again(self, reason: str, why: str) -> NotTaken:
        how = f" {wording.how_to_reply(self.prompt)}" if self.was_typed else ""
        return NotTaken(reason, Receipt("unclear", f"{self.prompt.ref} is still open. {why}{how}", self.prompt))

    def checked(self, text: str) -> str:
        """Give text that can be stored, or refuse it for its length."""
        if len(text) > MAX_ANSWER_CHARS:
            too_long = f"An answer can have up to {MAX_ANSWER_CHARS:,} characters."
            raise replace(self, said=None).ask_again("too_long", too_long)
        return storable(text)

    def require_latest(self) -> None:
        """Refuse a choice that has arrived late, after a newer one from the same person."""
        votes = [vote["at"] for vote in self.question.votes if vote["by"] in self.person.handles]
        picks = [
            r["at"]
            for r in self.question.waiting or ()
            if r["by"] in self.person.handles and (r["choices"] or "entries" in r)
        ]
        if self.at_latest < max([*votes, *picks], default=0):
            message = f"An earlier reply of yours to {self.prompt.ref} has arrived late. Your newer choice stands."
            message += " To change it, press a button."
            raise NotTaken("replaced", Receipt("closed", message, self.prompt))

    def require_confirmation(self, confirmed: bool, choices: Collection[int] = ()) -> None:
        if self.prompt.needs_confirming(choices) and not confirmed:
            step = "it needs the word “confirm”" if self.was_typed else f"type {self.prompt.ref} to confirm it"
            raise self.ask_again("not_confirmed", f"This cannot be undone, so {step}.")


def as_read(attempt: Attempt, reading: Reading) -> Receipt:
    """Apply a typed message as the rule for replies has read it."""
    if reading.kind == "emoji":
        raise attempt.ask_again("empty", "Emoji alone are not taken as an answer.")
    if reading.kind == "empty":
        raise attempt.ask_again("empty", "Your reply had no words of your own in it.")
    if reading.kind == "unclear":
        raise attempt.ask_again("no_such_option", "Your reply does not name one of the options.")
    if reading.kind == "options":
        reading = with_kept_entries(attempt, reading)
        return choose(attempt, Choose(reading.choices, reading.text, reading.confirmed, reading.entries or ()))
    return words(attempt, Words(reading.text, reading.confirmed))


def with_kept_entries(attempt: Attempt, reading: Reading, *, keep: bool = True) -> Reading:
    """Add the values of this person's earlier replies that were not taken. A correction gives only what was wrong."""
    if not attempt.prompt.is_form or reading.kind != "options":
        return reading
    tx, key = attempt.tx, f"entries:{attempt.question.id}:{attempt.person.name}"
    key += ":unproven" if attempt.prompt.irreversible and attempt.sender.unproven else ""
    mark, given = marks.find(tx.conn, key), reading.entries or ()
    kept = [(name, typed) for name, typed in (mark.details or {}).items() if name not in dict(given)] if mark else []
    entries = (*kept, *given)
    if keep and entries:
        marks.put(tx.conn, key, tx.now, attempt.question.id, {name: storable(str(v)) for name, v in entries})
    return replace(reading, entries=entries) if entries else reading


def choose(attempt: Attempt, action: Choose) -> Receipt:
    prompt, question, note = attempt.prompt, attempt.question, attempt.checked(action.note).strip() or None
    is_relayed = attempt.sender.via == "relayed"
    has_words = bool(note) and not prompt.takes_notes and not is_relayed
    chosen = chosen_options(attempt, action, may_be_none=bool(prompt.fields) and (has_words or not prompt.options))
    if any(option.needs_note for option in chosen) and not note:
        raise attempt.ask_again("needs_note", f"{chosen[0].label} needs a note that says what to change.")
    text = ", ".join(option.label for option in chosen)
    if has_words:
        changes = fields.in_words(fields.check(prompt.fields, action.entries), only_changes=True)
        both = "\n".join(filter(None, [text, changes, note])) if changes or not text else f"{text}: {note}"
        return _choice_with_words(attempt, Words(both, action.confirmed))
    if prompt.fields:
        return _send_form(attempt, action, chosen, note)
    attempt.require_confirmation(action.confirmed, action.choices)
    attempt.require_latest()

    if prompt.quorum > 1:
        vote = StoredVote(by=attempt.person.name, value=chosen[0].value, via=attempt.sender.via, at=attempt.at)
        question, decided = votes.cast(attempt.tx, _without_waiting(attempt), attempt.person, vote, note)
        if not decided and not chosen[0].veto:
            prompt = prompt_of(question)
            counted = f"Your vote on {prompt.ref} is counted{', with your note' if note else ''}."
            doubts = (
                f"The vote of {name} is on hold, since they may have changed it."
                for name in set(votes.in_doubt(question))
            )
            return Receipt("noted", " ".join([counted, wording.tally(prompt), *doubts]), prompt)
        note = votes.notes(question)
    if is_relayed and rules_of(question).relayed_words_are_the_answer:
        text, note = note or text, None  # what the user said, which may hold more than the option does
    return _answer(replace(attempt, question=question), text, [option.value for option in chosen], note)


def chosen_options(attempt: Attempt, action: Choose, *, may_be_none: bool) -> list[Option]:
    prompt = attempt.prompt
    chosen = [option for index, option in enumerate(prompt.options) if index in action.choices]
    if (
        not (chosen or may_be_none)
        or len(chosen) < len(set(action.choices))
        or (len(chosen) > 1 and not prompt.multiple)
    ):
        raise attempt.ask_again("no_such_option", f"Choose {'at least one' if prompt.multiple else 'one'} option.")
    return chosen


def checked_form(attempt: Attempt, action: Choose, chosen: list[Option]) -> fields.Checked:
    """Check a form's entries. A veto needs none of them, so it is never held up."""
    form = fields.check(attempt.prompt.fields, action.entries)
    if form.errors and not any(option.veto for option in chosen):
        refusal = attempt.ask_again("invalid_field", " ".join(list(form.errors.values())[:MOST_ERRORS]))
        raise NotTaken(refusal.reason, replace(refusal.receipt, errors=tuple(form.errors.items())))
    return form


def _send_form(attempt: Attempt, action: Choose, chosen: list[Option], relayed_words: str | None) -> Receipt:
    form, is_veto = checked_form(attempt, action, chosen), any(option.veto for option in chosen)
    is_approval = attempt.prompt.is_approval
    if is_approval and form.edited and chosen[0].value == permission.ALLOW_SESSION:
        raise attempt.ask_again("edited_grant", "An edited call can be allowed only once. Choose Allow.")
    attempt.require_confirmation(action.confirmed, action.choices)
    attempt.require_latest()
    # What they entered beside a veto reaches the agent as words, and not as values to act on.
    parts = [
        *(option.label for option in chosen),
        fields.in_words(form, only_changes=is_veto or is_approval),
        relayed_words,
    ]
    values, is_sent = [option.value for option in chosen], not is_veto and bool(form.edited or not is_approval)
    return _answer(attempt, "\n".join(filter(None, parts)), values, None, form if is_sent else None)


def _choice_with_words(attempt: Attempt, both: Words) -> Receipt:
    """Pass on a choice and the words beside it as own words, since the words may be a condition."""
    receipt = words(attempt, both, withdraws_vote=True)
    if receipt.kind != "noted":
        return receipt
    alone = "To vote, choose" if attempt.prompt.quorum > 1 else "To answer, send it"
    message = f"{receipt.message} {alone} with no words beside it. {wording.how_to_veto(attempt.prompt)}"
    return replace(receipt, message=message.rstrip())


def words(attempt: Attempt, action: Words, *, withdraws_vote: bool = False) -> Receipt:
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
    question, _ = cards.change(tx, _without_waiting(attempt), comments=[*question.comments, comment])
    events.record(tx, question, Commented(text=text, by=comment["by"], via=comment["via"]))
    until = "an option is chosen" if prompt.options else "the form is sent"
    message = f"Your words went to the agent as a comment. {prompt.ref} stays open until {until}."
    if votes.of(question, attempt.person) and (withdraws_vote or prompt.is_approval):
        question = votes.withdraw(tx, question, attempt.person)
        message += " Your earlier vote no longer counts."
    elif votes.of(question, attempt.person):
        message += " Your vote still counts: to change it, choose another option."
    return Receipt("noted", message, prompt_of(question))


def dismiss(attempt: Attempt) -> Receipt:
    if not attempt.prompt.can_dismiss:
        raise attempt.ask_again("options_only", "This question takes only its options.")
    attempt.require_latest()
    closed = closing.close(
        attempt.tx, attempt.question, Status.DECLINED, by=attempt.person.name, via=attempt.sender.via
    )
    return Receipt("accepted", f"You dismissed {attempt.prompt.ref}. The agent gets no answer.", prompt_of(closed))


def _without_waiting(attempt: Attempt) -> Question:
    """Drop the person's reply that waits to be confirmed, since this one replaces it."""
    waiting = attempt.question.waiting or []
    others = [reply for reply in waiting if reply["by"] not in attempt.person.handles]
    if len(others) == len(waiting):
        return attempt.question
    return questions.change(attempt.tx.conn, attempt.question.id, waiting=others or None)


def _answer(
    attempt: Attempt, text: str, values: list[str], note: str | None, form: fields.Checked | None = None
) -> Receipt:
    by, via = attempt.person.name, attempt.sender.via
    closed = closing.close(
        attempt.tx,
        attempt.question,
        Status.ANSWERED,
        text=text,
        values=values,
        note=note,
        by=by,
        via=via,
        said=attempt.said,
        form=form,
    )
    if closed.granted_until:
        closed = grants.allow_waiting(attempt.tx, closed)
    what = "Your answer" if values or form else "Your answer, in your own words,"
    short = shorten(one_line(" · ".join(filter(str.strip, text.split("\n"))) if attempt.prompt.fields else text), 300)
    message = f"{what} to {attempt.prompt.ref} was recorded: {short}"
    if attempt.prompt.is_approval and not values:
        message = f"{attempt.prompt.ref} is denied, and the agent is given your words: {short}"
    return Receipt("accepted", message, prompt_of(closed))
