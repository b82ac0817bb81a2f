"""What a reply by mail means. It is taken at once where nothing is in doubt, and otherwise read back to its writer."""

from dataclasses import replace

from bridge.questions.replies import choices, confirmations, drafts, proofs, read_backs, typed
from bridge.questions.replies.attempts import Attempt, Meaning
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
    reading, lines = read(attempt, letter)

    attempt, reading = proofs.apply_proof(attempt, letter, reading)
    if receipt := proofs.repeat_read_back(attempt, letter, reading, reply):
        return receipt
    if confirmation := confirmations.by_mail(attempt, letter, reply, lines):
        return confirmation

    if proofs.is_needed(prompt, attempt.sender) and _needs_proof(attempt, reading):
        _require_confirmation(attempt, reading)
        return proofs.ask_for_proof(attempt, reading, text, reply)
    if reading.sure or reading.kind not in ("options", "command"):
        return _meaning_of(attempt, letter, reading)
    return _read_back(attempt, letter, reading, text, reply)


def read(attempt: Attempt, letter: Letter) -> tuple[Reading, MailLines]:
    prompt = attempt.prompt
    text = attempt.checked(letter.text)
    names = [attempt.sender.display_name, attempt.sender.address, attempt.person.name]
    writer = Writer(names, signatures.lines_of(attempt.tx.conn, attempt.person.handles))
    lines = MailLines(text if text.count("\n") <= MOST_LINES else "", prompt, writer)
    return _by_its_origin(prompt, letter, read_mail(text, prompt, writer)), lines


def _by_its_origin(prompt: Prompt, letter: Letter, reading: Reading) -> Reading:
    """Adjust a reading to what the mail shows of who wrote it, and how."""
    is_words = reading.kind in ("words", "comment")
    if is_words and letter.is_own_words and reading.sure and prompt.takes_own_words:
        return replace(reading, kind="words")
    if is_words and letter.origin == "automatic":
        return Reading("comment", text=reading.text, sounds_automatic=True)
    # An absence notice may have a line like "Status: away".
    may_be_absence = letter.origin == "automatic" or (letter.origin == "unknown" and reading.may_be_a_remark)
    if reading.entries and may_be_absence:
        return replace(reading, sure=False)
    return reading


def _needs_proof(attempt: Attempt, reading: Reading) -> bool:
    """Say whether a reply would do more than refuse or comment, or on a verified route anything at all."""
    prompt = attempt.prompt
    if prompt.verified:
        return reading.kind not in ("empty", "emoji", "unclear") and not typed.only_thanks(attempt, reading)
    if reading.kind in ("words", "send"):
        return prompt.takes_own_words
    return reading.kind in ("options", "command") and not proofs.is_free_veto(prompt, reading)


def _require_confirmation(attempt: Attempt, reading: Reading) -> None:
    is_an_answer = reading.kind == "options" or (reading.kind in ("words", "send") and attempt.prompt.takes_own_words)
    if is_an_answer:
        attempt.require_confirmation(reading.confirmed, reading.choices)


def _meaning_of(attempt: Attempt, letter: Letter, reading: Reading) -> Meaning | Receipt:
    match reading.command:
        case Snooze() | Delegate() if reading.rest:
            return Meaning(attempt, reading.command, " The lines below your name did not go to the agent.")
        case Snooze() | Delegate() | Dismiss():
            return Meaning(attempt, reading.command)
    return typed.meaning_of(attempt, reading, letter.read_back)


def _read_back(attempt: Attempt, letter: Letter, reading: Reading, text: str, reply: Reply) -> Receipt:
    """Read a reply back. It is checked first, so that nobody confirms what would then be refused."""
    prompt = attempt.prompt
    reading = typed.merge_stored_entries(attempt, reading, keep=letter.origin == "person")
    if prompt.is_form and reading.kind == "options":
        sent = Choose(reading.choices, entries=reading.entries or ())
        choices.checked_form(attempt, sent, choices.chosen_options(attempt, sent, may_be_none=not prompt.options))
    _require_confirmation(attempt, reading)

    unconfirmed = _as_unconfirmed(attempt, letter, reading, text)
    if letter.read_back == unconfirmed["id"] and read_backs.unclear_replies(attempt):
        raise confirmations.ask_once_more(attempt, unconfirmed)
    drafts.keep(attempt, text, None, is_comment=False, draft_id=unconfirmed["id"])  # it can be sent after the close too
    return read_backs.ask_what_it_means(attempt, unconfirmed, reply)


def _as_unconfirmed(attempt: Attempt, letter: Letter, reading: Reading, text: str) -> UnconfirmedReply:
    unconfirmed = UnconfirmedReply(
        id=read_backs.id_of(attempt, text),
        by=attempt.person.name,
        at=attempt.at,
        said=text,
        text=text,
        choices=list(reading.choices),
        dismiss=isinstance(reading.command, Dismiss),
        confirmed=reading.confirmed,
        rest=list(reading.rest),
    )
    if letter.never_learned:
        unconfirmed["never_learned"] = sorted(letter.never_learned)
    if reading.entries is not None:
        unconfirmed["entries"] = [list(entry) for entry in reading.entries]
    return unconfirmed
