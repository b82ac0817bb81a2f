"""Replies by mail: taken at once where nothing is in doubt, and otherwise read back to their writer.

A reply that was read back waits on its question. A person has at most two waiting: a pick, and words that may be a
machine's. They are kept apart so that an absence notice, sent in answer to the read-back, does not replace the pick.
"""

import re
from dataclasses import replace

from bridge.questions.deadlines import hand_overs, reminders
from bridge.questions.replies import attempts, proofs, read_backs, votes
from bridge.questions.replies.attempts import Attempt, NotTaken
from bridge.questions.views import read_back_of
from channels.text import form_lines, wording
from channels.text.picks import trim
from channels.text.replies import MOST_LINES, MailLines, Reading, Writer, read_mail
from channels.text.signatures import among, line_key
from channels.values import Choose, Confirm, Delegate, Dismiss, Letter, Receipt, Reply, Snooze, Words
from storage.queries import marks
from storage.queries.replies import signatures
from storage.types import StoredWaiting

MOST_FOR_PICKS, MOST_FOR_WORDS = 5, 2  # read-backs for one card
NONE_WAITS = "That reply is no longer waiting to be confirmed, so nothing was changed."

_CONFIRMING = re.compile(
    r"(?:yes,? )?(?:it(?: i|')s )?(?:(?:only|just) my )?(?:no, (?=send it))?(signature|only signature|send|pass on)"
    r"(?: it(?: all)? as my words)?(?:,? (?:please|thanks|thank you))?(?:[,;.:] (.+))?"
)
_FILE_TO_FORGET = re.compile(
    r"\[attached file: (?!.*\.(?:vcf|png|jpe?g|gif),)"
)  # a card or a logo may be a signature's
# In answer to "Is the rest only your signature?", these must not be read as answers to the question itself.
_ABOUT_READ_BACK = re.compile(
    r"(?:(?:yes|yep|yeah|y|no|nope|n|ok|okay|correct|right|ja|nein|oui|non|s[ií]|it is|it's not|it isn't|that's right|"
    r"confirm(?:ed)?|thanks|please)[ ,.!]*)+|.{0,40}\bsig(?:nature)?\b.{0,30}|(?:\w+,? )?send (?:it|all)\b.{0,20}"
)


def take(attempt: Attempt, letter: Letter, reply: Reply) -> Receipt:
    """Apply a mail from someone who may answer."""
    tx, person, prompt, text = attempt.tx, attempt.person, attempt.prompt, attempt.checked(letter.text)
    names = [attempt.sender.display_name, attempt.sender.address, person.name]
    writer = Writer(names, signatures.lines_of(tx.conn, person.handles))
    lines = MailLines(text if text.count("\n") <= MOST_LINES else "", prompt, writer)
    reading = read_mail(text, prompt, writer)
    attempt, reading = proofs.with_proof(attempt, letter, reading)
    if proofs.is_needed(prompt, attempt.sender) and (receipt := proofs.ask_again(attempt, letter, reading, reply)):
        return receipt
    if receipt := _as_confirmation(attempt, letter, reply, lines):
        return receipt

    if reading.kind == "words" and prompt.allow_text:
        no_sign = letter.origin == "unknown" and bool(prompt.options or prompt.fields) and not lines.names_an_option()
        reading = replace(reading, sure=reading.sure and not no_sign and letter.origin != "automatic")
    # An absence notice may have a line like "Date: …" or "Status: away".
    if reading.entries and (letter.origin == "automatic" or (letter.origin == "unknown" and reading.may_be_a_remark)):
        reading = replace(reading, sure=False)
    if proofs.is_needed(prompt, attempt.sender) and _would_act(attempt, reading):
        return proofs.ask_for(attempt, reading, text, reply)
    if not reading.sure:
        reading = attempts.with_kept_entries(attempt, reading, keep=letter.origin == "person")
    if reading.sure or (reading.kind == "words" and not prompt.allow_text):
        return _apply(attempt, reading)
    if prompt.is_form and reading.kind == "options":  # so that nobody confirms what would then be refused
        sent = Choose(reading.choices, entries=reading.entries or ())
        attempts.checked_form(attempt, sent, attempts.chosen_options(attempt, sent, may_be_none=not prompt.options))
    if reading.kind == "options" or (reading.kind == "words" and not prompt.words_are_comments):
        attempt.require_confirmation(reading.confirmed, reading.choices)
    waiting = StoredWaiting(
        id=read_backs.id_of(attempt, text),
        by=person.name,
        at=attempt.at,
        said=text,
        text=reading.text if reading.kind == "words" else text,
        choices=list(reading.choices),
        dismiss=isinstance(reading.command, Dismiss),
        confirmed=reading.confirmed,
        rest=list(reading.rest),
    )
    if reading.entries is not None:
        waiting["entries"] = [list(entry) for entry in reading.entries]
    if letter.read_back == waiting["id"] and _is_pick(waiting) and _waiting(attempt):  # they have only said it again
        how = wording.how_to_confirm(read_back_of(prompt, waiting), prompt)
        raise replace(attempt, said=None).ask_again("unclear_confirmation", how)
    return _read_back(attempt, waiting, reply)


def _would_act(attempt: Attempt, reading: Reading) -> bool:
    """Say whether a reply would do more than refuse. Words in doubt do nothing, since they are read back anyway."""
    prompt = attempt.prompt
    if reading.kind == "words" and not (reading.sure and prompt.allow_text):
        return False
    if reading.kind == "options" or (reading.kind == "words" and not prompt.words_are_comments):
        attempt.require_confirmation(reading.confirmed, reading.choices)
    return reading.kind in ("options", "words", "command") and not proofs.is_veto(prompt, reading)


def press(attempt: Attempt, action: Confirm) -> Receipt:
    """Apply a read-back's button."""
    waiting = next((each for each in _waiting(attempt) if each["id"] == action.read_back), None)
    if waiting is None or (action.as_signature and not _is_pick(waiting)):
        raise attempt.ask_again("nothing_waits", NONE_WAITS)
    return _confirm(attempt, waiting) if action.as_signature else _send(attempt, waiting)


def _apply(attempt: Attempt, reading: Reading) -> Receipt:
    match reading.command:
        case Dismiss():
            return attempts.dismiss(attempt)
        case Snooze():
            receipt = reminders.snooze(attempt.tx, attempt.question, attempt.person)
        case Delegate(to=name):
            receipt = hand_overs.delegate(attempt.tx, attempt.question, attempt.person, name)
        case _:
            return attempts.as_read(attempt, reading)
    unread = " The other lines of your mail did not go to the agent." if reading.rest else ""
    return replace(receipt, message=receipt.message + unread)


def _as_confirmation(attempt: Attempt, letter: Letter, reply: Reply, lines: MailLines) -> Receipt | None:
    """Apply a mail that answers a read-back, or give None if it is an answer in its own right."""
    mine = _waiting(attempt)
    if not (mine or letter.read_back or marks.find(attempt.tx.conn, read_backs.turn_key(reply, "pick", 0))):
        return None
    seen = among(lines.keys, [line_key(line) for each in mine for line in each["said"].split("\n")])
    matches = {n: match for n in lines.core if (match := _CONFIRMING.fullmatch(trim(lines.keys[n])))}
    said = {n: match[1] for n, match in matches.items()}
    new = [n for n in lines.core if n not in seen or n in said]
    at = next((n for n in (new if letter.read_back else new[:1]) if n in said), None)
    # A mail that does not say which read-back it answers is about the pick, if one waits.
    named = [each for each in mine if letter.read_back in (None, each["id"])]
    waiting = max(named, key=_is_pick, default=None)
    how = wording.how_to_confirm(read_back_of(attempt.prompt, waiting), attempt.prompt) if waiting else ""
    if at is None:
        if letter.read_back and waiting and any(_ABOUT_READ_BACK.fullmatch(lines.keys[n]) for n in new[:1]):
            raise replace(attempt, said=None).ask_again("unclear_confirmation", how)
        return None
    if lines.picker.pick(said[at]):  # an option has this word for its label
        if not (letter.read_back and waiting):
            return None
        why = f"“{said[at]}” is also one of the options, which you can choose by its number. {how}"
        raise replace(attempt, said=None).ask_again("unclear_confirmation", why)
    as_signature = "signature" in said[at]
    if waiting is None or (as_signature and not _is_pick(waiting)):
        raise attempt.ask_again("nothing_waits", NONE_WAITS)
    if proofs.is_needed(attempt.prompt, attempt.sender):
        raise replace(attempt, said=None).ask_again("unproven", read_backs.REPLY_THERE)

    if more := lines.text_of([n for n in new if n != at or matches[at][2]]):
        added = "\n\n" + "\n".join(more)
        whole = attempt.checked(waiting["said"] + added)
        waiting = waiting | {"id": read_backs.id_of(attempt, whole), "said": whole, "text": waiting["text"] + added}
        waiting["rest"] = [*waiting["rest"], *more]
        if as_signature:  # they have not yet been shown these lines
            return _read_back(attempt, waiting, reply)
    return _confirm(attempt, waiting) if as_signature else _send(attempt, waiting)


def _confirm(attempt: Attempt, waiting: StoredWaiting) -> Receipt:
    attempt = replace(attempt, at=waiting["at"], at_latest=waiting["at"], said=waiting["said"])
    rest = [line for line in waiting["rest"] if not form_lines.is_firm(line.lstrip("> "), attempt.prompt)]
    lines = [key for key in map(line_key, rest) if not _FILE_TO_FORGET.match(key)]
    signatures.remember(attempt.tx.conn, attempt.person.name, lines, attempt.tx.now)
    if waiting["dismiss"]:
        return attempts.dismiss(attempt)
    entries = tuple((name, typed) for name, typed in waiting.get("entries", ()))
    return attempts.choose(attempt, Choose(tuple(waiting["choices"]), "", waiting["confirmed"], entries))


def _send(attempt: Attempt, waiting: StoredWaiting) -> Receipt:
    attempt = replace(attempt, at=waiting["at"], said=waiting["said"])
    return attempts.words(attempt, Words(waiting["text"], waiting["confirmed"]))


def _read_back(attempt: Attempt, waiting: StoredWaiting, reply: Reply) -> Receipt:
    """Keep a reply on its question, and queue the mail that shows it to its writer."""
    tx, question, prompt, is_pick = attempt.tx, attempt.question, attempt.prompt, _is_pick(waiting)
    mine = _waiting(attempt)
    if any(each["id"] == waiting["id"] for each in mine):
        return Receipt("ignored")
    if waiting["dismiss"] and not prompt.can_dismiss:
        raise attempt.ask_again("options_only", "This question takes only its options.")
    if is_pick:
        attempt.require_latest()
        question = votes.withdraw(tx, question, attempt.person)
    key = read_backs.take_turn(attempt, reply, *(("pick", MOST_FOR_PICKS) if is_pick else ("words", MOST_FOR_WORDS)))
    if key is None and is_pick:
        raise attempt.ask_again("too_many_read_backs", "Use a button, or reply with no signature.")
    if key is None or reply.delivery_id is None:
        raise NotTaken("too_many_read_backs", Receipt("ignored"))

    kept = [each for each in question.waiting or () if each not in mine or (_is_pick(each) and not is_pick)]
    return read_backs.send(attempt, kept, waiting, reply, key)


def _waiting(attempt: Attempt) -> list[StoredWaiting]:
    return [each for each in read_backs.waiting_of(attempt) if "proves" not in each]


def _is_pick(waiting: StoredWaiting) -> bool:
    return bool(waiting["choices"]) or waiting["dismiss"] or "entries" in waiting
