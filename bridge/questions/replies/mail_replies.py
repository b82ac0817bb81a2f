"""What a reply by mail means. It is taken at once where nothing is in doubt, and otherwise read back to its writer."""

from dataclasses import replace

from bridge.questions.replies import choices, confirmations, proofs, read_backs, typed
from bridge.questions.replies.attempts import Attempt, Meaning
from bridge.questions.views import read_back_of
from channels.text import wording
from channels.text.mail_lines import MailLines, Writer
from channels.text.readings import Reading
from channels.text.replies import MOST_LINES, read_mail
from channels.values import Choose, Delegate, Dismiss, Letter, Prompt, Receipt, Reply, Snooze
from storage.queries.replies import signatures
from storage.types import UnconfirmedReply


def interpret(attempt: Attempt, letter: Letter, reply: Reply) -> Meaning | Receipt:
    """Give what a mail means, or the receipt of its read-back."""
    prompt = attempt.prompt
    text = attempt.checked(letter.text)
    writer = _writer_of(attempt)
    reading = read_mail(text, prompt, writer)
    lines = MailLines(text if text.count("\n") <= MOST_LINES else "", prompt, writer)

    attempt, reading = proofs.apply_proof(attempt, letter, reading)
    if receipt := proofs.repeat_read_back(attempt, letter, reading, reply):
        return receipt
    if confirmation := confirmations.by_mail(attempt, letter, reply, lines):
        return confirmation

    if _may_be_automatic(prompt, letter, reading, lines):
        reading = replace(reading, sure=False)
    if proofs.is_needed(prompt, attempt.sender) and _would_act(prompt, reading):
        _require_confirmation(attempt, reading)
        return proofs.ask_for_proof(attempt, reading, text, reply)
    will_be_refused = reading.kind == "words" and not prompt.allow_text
    if reading.sure or will_be_refused:
        return _meaning_of(attempt, reading)
    return _read_back(attempt, letter, reading, text, reply)


def _writer_of(attempt: Attempt) -> Writer:
    names = [attempt.sender.display_name, attempt.sender.address, attempt.person.name]
    return Writer(names, signatures.lines_of(attempt.tx.conn, attempt.person.handles))


def _may_be_automatic(prompt: Prompt, letter: Letter, reading: Reading, lines: MailLines) -> bool:
    """Say whether what reads as an answer could be an absence notice. One may have a line like "Status: away"."""
    is_own_words = reading.kind == "words" and prompt.allow_text
    if letter.origin == "automatic":
        return is_own_words or bool(reading.entries)
    if letter.origin == "person":
        return False
    if reading.entries and reading.may_be_a_remark:
        return True
    has_controls = bool(prompt.options or prompt.fields)
    return is_own_words and has_controls and not lines.names_an_option()


def _would_act(prompt: Prompt, reading: Reading) -> bool:
    """Say whether a reply would do more than refuse. Words in doubt do nothing, since they are read back anyway."""
    if reading.kind == "words":
        return reading.sure and prompt.allow_text
    return reading.kind in ("options", "command") and not proofs.is_veto(prompt, reading)


def _require_confirmation(attempt: Attempt, reading: Reading) -> None:
    words_would_answer = reading.kind == "words" and not attempt.prompt.words_are_comments
    if reading.kind == "options" or words_would_answer:
        attempt.require_confirmation(reading.confirmed, reading.choices)


def _meaning_of(attempt: Attempt, reading: Reading) -> Meaning:
    match reading.command:
        case Snooze() | Delegate() if reading.rest:
            return Meaning(attempt, reading.command, " The other lines of your mail did not go to the agent.")
        case Snooze() | Delegate() | Dismiss():
            return Meaning(attempt, reading.command)
    return typed.meaning_of(attempt, reading)


def _read_back(attempt: Attempt, letter: Letter, reading: Reading, text: str, reply: Reply) -> Receipt:
    """Read a reply back. It is checked first, so that nobody confirms what would then be refused."""
    prompt = attempt.prompt
    reading = typed.merge_stored_entries(attempt, reading, keep=letter.origin == "person")
    if prompt.is_form and reading.kind == "options":
        sent = Choose(reading.choices, entries=reading.entries or ())
        choices.checked_form(attempt, sent, choices.chosen_options(attempt, sent, may_be_none=not prompt.options))
    _require_confirmation(attempt, reading)

    unconfirmed = _as_unconfirmed(attempt, reading, text)
    is_said_again = letter.read_back == unconfirmed["id"] and read_backs.is_pick(unconfirmed)
    if is_said_again and read_backs.unclear_replies(attempt):
        raise attempt.leave_open(
            "unclear_confirmation", wording.how_to_confirm(read_back_of(prompt, unconfirmed), prompt)
        )
    return read_backs.ask_what_it_means(attempt, unconfirmed, reply)


def _as_unconfirmed(attempt: Attempt, reading: Reading, text: str) -> UnconfirmedReply:
    unconfirmed = UnconfirmedReply(
        id=read_backs.id_of(attempt, text),
        by=attempt.person.name,
        at=attempt.at,
        said=text,
        text=reading.text if reading.kind == "words" else text,
        choices=list(reading.choices),
        dismiss=isinstance(reading.command, Dismiss),
        confirmed=reading.confirmed,
        rest=list(reading.rest),
    )
    if reading.entries is not None:
        unconfirmed["entries"] = [list(entry) for entry in reading.entries]
    return unconfirmed
