"""What choosing options does: it answers, casts a vote or sends a form."""

from dataclasses import replace

from bridge.questions import quiet
from bridge.questions.replies import doubts, group_checks, outcomes, own_words, read_backs, votes
from bridge.questions.replies.attempts import Attempt, NotTaken
from bridge.questions.views import prompt_of
from channels.text import fields, wording
from channels.values import Choose, Option, Receipt, Words
from storage.types import StoredVote

MOST_ERRORS = 5


def choose(attempt: Attempt, action: Choose) -> Receipt:
    prompt = attempt.prompt
    note = attempt.checked(action.note).strip() or None
    is_relayed = attempt.sender.via == "relayed"
    may_be_a_condition = note is not None and not prompt.takes_notes and not is_relayed
    needs_no_option = bool(prompt.fields) and (may_be_a_condition or not prompt.options)
    chosen = chosen_options(attempt, action, may_be_none=needs_no_option)
    if any(option.needs_note for option in chosen) and not note:
        raise attempt.ask_again("needs_note", f"{chosen[0].label} needs a note that says what to change.")
    if note and may_be_a_condition:
        return _as_own_words(attempt, action, chosen, note)
    if prompt.fields:
        return _send_form(attempt, action, chosen, note)

    attempt.require_confirmation(action.confirmed, action.choices)
    _require_latest(attempt, chosen)
    if prompt.quorum > 1:
        return _vote(attempt, chosen[0], note)
    values = [option.value for option in chosen]
    if note and is_relayed and attempt.kind.traits.relayed_words_are_the_answer:
        return outcomes.answer(attempt, note, values)  # what the user said may hold more than the option does
    return outcomes.answer(attempt, _labels(chosen), values, note=note)


def chosen_options(attempt: Attempt, action: Choose, *, may_be_none: bool) -> list[Option]:
    prompt = attempt.prompt
    chosen = [option for index, option in enumerate(prompt.options) if index in action.choices]
    too_few = not chosen and not may_be_none
    too_many = len(chosen) > 1 and not prompt.multiple
    has_unknown = len(chosen) < len(set(action.choices))
    if too_few or too_many or has_unknown:
        how_many = "at least one" if prompt.multiple else "one"
        raise attempt.ask_again("no_such_option", f"Choose {how_many} option.")
    return chosen


def checked_form(attempt: Attempt, action: Choose, chosen: list[Option]) -> fields.Checked:
    """Check a form's entries. A veto needs none of them, so it is never held up."""
    form = fields.check(attempt.prompt.fields, action.entries)
    if form.errors and not any(option.veto for option in chosen):
        refusal = attempt.ask_again("invalid_field", " ".join(list(form.errors.values())[:MOST_ERRORS]))
        raise NotTaken(refusal.reason, replace(refusal.receipt, errors=tuple(form.errors.items())))
    return form


def _require_latest(attempt: Attempt, chosen: list[Option]) -> None:
    is_veto = any(option.veto for option in chosen)
    if not (is_veto and attempt.objects_whenever_dated):
        attempt.require_latest()
    if not is_veto:
        doubts.require_none_since(attempt)


def _as_own_words(attempt: Attempt, action: Choose, chosen: list[Option], note: str) -> Receipt:
    """Pass on a choice and the words beside it as own words, since the words may be a condition."""
    labels = _labels(chosen)
    changes = fields.in_words(fields.check(attempt.prompt.fields, action.entries), only_changes=True)
    text = _join_lines(labels, changes, note)
    if labels and not changes:
        text = f"{labels}: {note}"
    receipt = own_words.take(attempt, Words(text, action.confirmed))
    if receipt.kind != "noted":
        return receipt
    alone = "To vote, choose" if attempt.prompt.quorum > 1 else "To answer, send it"
    message = f"{receipt.message} {alone} with no words beside it. {wording.how_to_veto(attempt.prompt)}"
    return replace(receipt, message=message.rstrip())


def _send_form(attempt: Attempt, action: Choose, chosen: list[Option], relayed_words: str | None) -> Receipt:
    form = checked_form(attempt, action, chosen)
    if objection := attempt.kind.objection_to(chosen, form):
        raise attempt.ask_again(objection.reason, objection.message)
    attempt.require_confirmation(action.confirmed, action.choices)
    _require_latest(attempt, chosen)

    is_veto = any(option.veto for option in chosen)
    are_edits = attempt.kind.traits.fields_are_edits
    entered = fields.in_words(form, only_changes=is_veto or are_edits)
    text = _join_lines(*(option.label for option in chosen), entered, relayed_words)
    values = [option.value for option in chosen]
    # What they entered beside a veto reaches the agent as words, and not as values to act on.
    if is_veto or (are_edits and not form.edited):
        return outcomes.answer(attempt, text, values)
    return outcomes.answer(attempt, text, values, form=form)


def _vote(attempt: Attempt, option: Option, note: str | None) -> Receipt:
    """Count a vote. A veto, or the vote that makes the quorum, is the answer."""
    if not option.veto:
        group_checks.require_known_voters(attempt, option.value)
    vote = StoredVote(by=attempt.person.name, value=option.value, via=attempt.sender.via, at=attempt.at)
    if attempt.chat_message:
        vote["message"] = attempt.chat_message
    question = read_backs.drop_unconfirmed(attempt)
    question = votes.cast(attempt.tx, question, attempt.person, vote, note, attempt.sender.address)
    if option.veto or votes.have_quorum(attempt.tx, question, option.value):
        attempt = replace(attempt, question=question)
        return outcomes.answer(attempt, option.label, [option.value], note=votes.notes(question))

    prompt = prompt_of(attempt.tx, question)
    counted = f"Your vote on {prompt.ref} is counted"
    if note:
        counted += ", with your note"
    receipt = Receipt("noted", f"{counted}. {wording.tally(prompt)}", prompt)
    if quiet.sees_it_in_a_chat(attempt.tx, question, attempt.person) and not prompt.on_hold:
        return replace(receipt, most_notes=0)
    return receipt


def _labels(chosen: list[Option]) -> str:
    return ", ".join(option.label for option in chosen)


def _join_lines(*lines: str | None) -> str:
    return "\n".join(line for line in lines if line)
