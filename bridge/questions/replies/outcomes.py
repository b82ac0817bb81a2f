"""The last step of a reply that closes its question: the outcome, and the receipt that says so."""

from dataclasses import replace

from bridge.questions import closing
from bridge.questions.replies.attempts import OPTIONS_ONLY, Attempt
from bridge.questions.views import prompt_of
from channels.text.fields import Checked
from channels.text.plain import one_line, shorten
from channels.values import Receipt
from storage.types import Status

LONGEST_ECHO = 300


def answer(
    attempt: Attempt, text: str, values: list[str], *, note: str | None = None, form: Checked | None = None
) -> Receipt:
    closed = closing.close(
        attempt.tx,
        attempt.question,
        Status.ANSWERED,
        text=text,
        values=values,
        note=note,
        by=attempt.person.name,
        via=attempt.sender.via,
        said=attempt.said,
        form=form,
        chosen_at=attempt.at,
        message=attempt.chat_message,
        address=attempt.sender.address,
    )
    ref = attempt.prompt.ref
    echo = _echo(attempt, text)
    if values or form:
        message = f"Your answer to {ref} was recorded: {echo}"
    elif attempt.kind.traits.words_refuse:
        message = f"{ref} is denied, and the agent is given your words: {echo}"
    else:
        message = f"Your answer, in your own words, to {ref} was recorded: {echo}"
    receipt = Receipt("accepted", message, prompt_of(attempt.tx, closed))
    if values and not attempt.prompt.is_form:  # a mail that says so is one more to delete
        return replace(receipt, most_notes=0)
    return receipt  # it shows how their words were read


def dismiss(attempt: Attempt) -> Receipt:
    if not attempt.prompt.can_dismiss:
        raise attempt.ask_again("options_only", OPTIONS_ONLY)
    attempt.require_latest()
    tx = attempt.tx
    closed = closing.close(
        tx,
        attempt.question,
        Status.DECLINED,
        by=attempt.person.name,
        via=attempt.sender.via,
        address=attempt.sender.address,
    )
    message = f"You dismissed {attempt.prompt.ref}. The agent gets no answer."
    return Receipt("accepted", message, prompt_of(tx, closed), most_notes=0)


def _echo(attempt: Attempt, text: str) -> str:
    """Give an answer as one short line. Of typed words it is only the first, since a signature may follow."""
    lines = [line for line in text.split("\n") if line.strip()]
    if attempt.prompt.fields:
        text = " · ".join(lines)
    elif attempt.was_typed and len(lines) > 1:
        text = f"{lines[0]} …"
    return shorten(one_line(text), LONGEST_ECHO)
