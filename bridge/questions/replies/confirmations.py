"""Answers to a read-back: the rest of that reply was only a signature, or all of it is to be sent as own words."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from bridge.questions.replies import proofs, read_backs
from bridge.questions.replies.attempts import Attempt, Meaning
from bridge.questions.views import read_back_of
from channels.text import form_lines, wording
from channels.text.mail_lines import MailLines
from channels.text.picks import trim
from channels.text.signatures import find_known_lines, line_key
from channels.values import Choose, Confirm, Dismiss, Letter, Receipt, Reply, Words
from storage.queries.replies import signatures
from storage.types import UnconfirmedReply

NONE_WAITS = "That reply is no longer waiting to be confirmed, so nothing was changed."

_CONFIRMING = re.compile(
    r"(?:yes,? )?(?:it(?: i|')s )?(?:(?:only|just) my )?(?:no, (?=send it))?"
    r"(?P<word>signature|only signature|send|pass on)"
    r"(?: it(?: all)? as my words)?(?:,? (?:please|thanks|thank you))?(?:[,;.:] (?P<more>.+))?"
)
# A contact card or a logo may be part of a signature. No other file is.
_FILE_TO_FORGET = re.compile(r"\[attached file: (?!.*\.(?:vcf|png|jpe?g|gif),)")
# In answer to "Is the rest only your signature?", these must not be read as answers to the question itself.
_ABOUT_READ_BACK = re.compile(
    r"(?:(?:yes|yep|yeah|y|no|nope|n|ok|okay|correct|right|ja|nein|oui|non|s[ií]|it is|it's not|it isn't|that's right|"
    r"confirm(?:ed)?|thanks|please)[ ,.!]*)+|.{0,40}\bsig(?:nature)?\b.{0,30}|(?:\w+,? )?send (?:it|all)\b.{0,20}"
)


class _ConfirmingLine(NamedTuple):
    number: int
    word: str
    has_more: bool  # other words follow it on its line

    @property
    def as_signature(self) -> bool:
        return "signature" in self.word


def confirm_read_back(attempt: Attempt, action: Confirm) -> Meaning:
    """Give the meaning of a read-back's button."""
    named = (each for each in read_backs.unclear_replies(attempt) if each["id"] == action.read_back)
    unconfirmed = _require_confirmable(attempt, next(named, None), as_signature=action.as_signature)
    return _meaning_of(attempt, unconfirmed, as_signature=action.as_signature)


def by_mail(attempt: Attempt, letter: Letter, reply: Reply, lines: MailLines) -> Meaning | Receipt | None:
    """Give the meaning of a mail that answers a read-back, or None if it is an answer in its own right."""
    earlier = read_backs.unclear_replies(attempt)
    if not (earlier or letter.read_back or read_backs.has_had_a_pick(attempt, reply)):
        return None
    # A mail that does not say which read-back it answers is about the pick, if one waits.
    named = [each for each in earlier if letter.read_back in (None, each["id"])]
    unconfirmed = max(named, key=read_backs.is_pick, default=None)
    new = _new_lines(lines, earlier)
    line = _first_confirming(lines, new if letter.read_back else new[:1])
    if letter.read_back and unconfirmed:
        _refuse_if_unclear(attempt, unconfirmed, lines, new, line)
    if line is None or lines.picker.pick(line.word):
        return None

    unconfirmed = _require_confirmable(attempt, unconfirmed, as_signature=line.as_signature)
    if proofs.is_needed(attempt.prompt, attempt.sender):
        raise attempt.leave_open("unproven", read_backs.REPLY_THERE)
    if more := lines.text_of([number for number in new if number != line.number or line.has_more]):
        unconfirmed = _with_more_lines(attempt, unconfirmed, more)
        if line.as_signature:  # they have not yet been shown these lines
            return read_backs.ask_what_it_means(attempt, unconfirmed, reply)
    return _meaning_of(attempt, unconfirmed, as_signature=line.as_signature)


def _new_lines(lines: MailLines, earlier: list[UnconfirmedReply]) -> list[int]:
    """Give the numbers of the lines that confirm, or that were not in the replies that were read back."""
    seen = find_known_lines(lines.keys, [line_key(line) for reply in earlier for line in reply["said"].split("\n")])
    return [number for number in lines.core if number not in seen or _as_confirming(lines, number)]


def _first_confirming(lines: MailLines, numbers: list[int]) -> _ConfirmingLine | None:
    for number in numbers:
        if line := _as_confirming(lines, number):
            return line
    return None


def _as_confirming(lines: MailLines, number: int) -> _ConfirmingLine | None:
    match = _CONFIRMING.fullmatch(trim(lines.keys[number]))
    if match is None:
        return None
    return _ConfirmingLine(number, match["word"], has_more=bool(match["more"]))


def _refuse_if_unclear(
    attempt: Attempt, unconfirmed: UnconfirmedReply, lines: MailLines, new: list[int], line: _ConfirmingLine | None
) -> None:
    """Refuse an answer to a read-back that could as well be an answer to the question."""
    how = wording.how_to_confirm(read_back_of(attempt.prompt, unconfirmed), attempt.prompt)
    if line is None:
        if new and _ABOUT_READ_BACK.fullmatch(lines.keys[new[0]]):
            raise attempt.leave_open("unclear_confirmation", how)
    elif lines.picker.pick(line.word):
        why = f"“{line.word}” is also one of the options, which you can choose by its number. {how}"
        raise attempt.leave_open("unclear_confirmation", why)


def _require_confirmable(
    attempt: Attempt, unconfirmed: UnconfirmedReply | None, *, as_signature: bool
) -> UnconfirmedReply:
    if unconfirmed is None or (as_signature and not read_backs.is_pick(unconfirmed)):
        raise attempt.ask_again("nothing_waits", NONE_WAITS)
    return unconfirmed


def _with_more_lines(attempt: Attempt, unconfirmed: UnconfirmedReply, more: Sequence[str]) -> UnconfirmedReply:
    added = "\n\n" + "\n".join(more)
    said = attempt.checked(unconfirmed["said"] + added)
    return {
        **unconfirmed,
        "id": read_backs.id_of(attempt, said),
        "said": said,
        "text": unconfirmed["text"] + added,
        "rest": [*unconfirmed["rest"], *more],
    }


def _meaning_of(attempt: Attempt, unconfirmed: UnconfirmedReply, *, as_signature: bool) -> Meaning:
    attempt = replace(attempt, at=unconfirmed["at"], said=unconfirmed["said"])
    if not as_signature:
        return Meaning(attempt, Words(unconfirmed["text"], unconfirmed["confirmed"]))
    _learn_signature(attempt, unconfirmed["rest"])
    attempt = replace(attempt, at_latest=unconfirmed["at"])
    if unconfirmed["dismiss"]:
        return Meaning(attempt, Dismiss())
    entries = tuple((name, value) for name, value in unconfirmed.get("entries", ()))
    return Meaning(attempt, Choose(tuple(unconfirmed["choices"]), "", unconfirmed["confirmed"], entries))


def _learn_signature(attempt: Attempt, lines: list[str]) -> None:
    keys = [line_key(line) for line in lines if not form_lines.is_unambiguous_entry(line.lstrip("> "), attempt.prompt)]
    lasting = [key for key in keys if not _FILE_TO_FORGET.match(key)]
    signatures.remember(attempt.tx.conn, attempt.person.name, lasting, attempt.tx.now)
