"""Answers to a read-back: the rest of that reply was only a signature, or all of it is to be sent as own words."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from bridge.questions.replies import drafts, proofs, read_backs
from bridge.questions.replies.attempts import Attempt, Meaning, NotTaken
from channels.text import agreement, form_lines
from channels.text.mail_lines import MailLines
from channels.text.picks import Picker, trim
from channels.text.signatures import as_stamp, changed_stamps, find_known_lines, line_key, without_ids
from channels.values import Choose, Comment, Confirm, Dismiss, Letter, Receipt, Reply, SendDraft, Talk, Words
from storage.queries.replies import signatures
from storage.types import UnconfirmedReply

_CONFIRMING = re.compile(
    r"(?:yes,? )?(?:(?:it|that)(?: i|')s )?(?:(?:only |just )?my )?(?:no, (?=send it))?"
    r"(?P<word>signature|only signature|send|pass on)"
    r"(?: it(?: all)? as my words)?(?:,? (?:please|thanks|thank you))?(?:[,;.:] (?P<more>.+))?"
)
_AFFIRMING = re.compile(r"(?:yes,? )?(?:correct|right|it is|that's right)|yes,? (?:please|thanks|thank you)")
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
    is_yes: bool = False  # and not the word itself

    @property
    def as_signature(self) -> bool:
        return "signature" in self.word


def by_button(attempt: Attempt, action: Confirm) -> Meaning:
    """Give the meaning of a read-back's button, or of a mail's "Send as the answer"."""
    named = (each for each in read_backs.unclear_replies(attempt) if each["id"] == action.read_back)
    if unconfirmed := next(named, None):
        return _meaning_of(attempt, unconfirmed, as_signature=action.as_signature)
    if action.as_signature:
        raise attempt.ask_again("nothing_waits", drafts.NONE_WAITS)
    return drafts.by_button(attempt, SendDraft(action.read_back, confirmed=action.confirmed))


def by_mail(attempt: Attempt, letter: Letter, reply: Reply, lines: MailLines) -> Meaning | Receipt | None:
    """Give the meaning of a mail that answers a read-back, or None if it is a reply in its own right."""
    earlier = read_backs.unclear_replies(attempt)
    if not (earlier or letter.read_back or read_backs.has_had_a_pick(attempt, reply)):
        return None
    # A mail that does not say which read-back it answers is about the one that waits.
    unconfirmed = next((each for each in earlier if letter.read_back in (None, each["id"])), None)
    said = [line_key(line) for each in earlier for line in each["said"].split("\n")]
    stamps = changed_stamps(lines.keys, said)
    new = _new_lines(lines, [*said, *stamps])
    line = _first_confirming(lines, new if letter.read_back else new[:1])
    if letter.read_back and unconfirmed and letter.origin != "automatic":
        line = line or _as_yes(attempt, unconfirmed, lines, new)
        _refuse_if_unclear(attempt, unconfirmed, lines, new, line)
    if line is None or (not line.is_yes and lines.picker.pick(line.word)):
        return None
    if unconfirmed is None:
        if line.as_signature:
            raise attempt.ask_again("nothing_waits", drafts.NONE_WAITS)
        return None

    if proofs.is_needed(attempt.prompt, attempt.sender):
        raise attempt.leave_open("unproven", read_backs.REPLY_THERE)
    if more := lines.text_of([number for number in new if number != line.number or line.has_more]):
        unconfirmed = _with_more_lines(attempt, unconfirmed, more, letter)
        if line.as_signature:  # they have not yet been shown these lines
            return read_backs.ask_what_it_means(attempt, unconfirmed, reply)
    return _meaning_of(attempt, unconfirmed, as_signature=line.as_signature, again=lines.keys)


def confirms_as(lines: MailLines) -> Literal["signature", "send"] | None:
    """Say which answer to a read-back a mail opens with, if it has no more on that line."""
    line = _first_confirming(lines, lines.core[:1])
    if line is None or line.has_more:
        return None
    return "signature" if line.as_signature else "send"


def ask_once_more(attempt: Attempt, unconfirmed: UnconfirmedReply, why: str = "That did not confirm it.") -> NotTaken:
    """Make the refusal of an unclear answer to a read-back, which is then sent again."""
    return attempt.leave_open("unclear_confirmation", why, read_back=unconfirmed["id"])


def _new_lines(lines: MailLines, known: Sequence[str]) -> list[int]:
    """Give the numbers of the lines that confirm, or that were not in the reply that was read back."""
    seen = find_known_lines(lines.keys, known)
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


def _as_yes(
    attempt: Attempt, unconfirmed: UnconfirmedReply, lines: MailLines, new: list[int]
) -> _ConfirmingLine | None:
    """Take a "yes" for the word "signature", unless it would pick another option."""
    for number in [*new[:1], *lines.core[:1]]:
        key = lines.keys[number]
        said = agreement.read(key)
        if not (_AFFIRMING.fullmatch(trim(key)) or (said and said.is_yes and not said.is_verb)):
            continue
        pair = agreement.pair_of(attempt.prompt)
        by_label = Picker(replace(attempt.prompt, talk=Talk())).pick(key)
        would_pick = [pair[True]] if pair else list(by_label.choices if by_label else ())
        if would_pick and would_pick != unconfirmed["choices"]:
            return None
        if (
            would_pick and number not in new and len(lines.core) > 1
        ):  # the same mail again, as a responder would send it
            raise ask_once_more(attempt, unconfirmed)
        return _ConfirmingLine(number, "signature", has_more=False, is_yes=True)
    return None


def _refuse_if_unclear(
    attempt: Attempt, unconfirmed: UnconfirmedReply, lines: MailLines, new: list[int], line: _ConfirmingLine | None
) -> None:
    """Refuse an answer to a read-back that could as well be an answer to the question."""
    if line is None:
        if new and (_ABOUT_READ_BACK.fullmatch(lines.keys[new[0]]) or _is_yes_or_no(lines.keys[new[0]])):
            raise ask_once_more(attempt, unconfirmed, "That could be about the question, or about your signature.")
    elif not line.is_yes and lines.picker.pick(line.word):
        why = f"“{line.word}” is also one of the options, which you can choose by its number."
        raise ask_once_more(attempt, unconfirmed, why)


def _is_yes_or_no(key: str) -> bool:
    said = agreement.read(key)
    return said is not None and not said.is_verb


def _with_more_lines(
    attempt: Attempt, unconfirmed: UnconfirmedReply, more: Sequence[str], letter: Letter
) -> UnconfirmedReply:
    added = "\n\n" + "\n".join(more)
    said = attempt.checked(unconfirmed["said"] + added)
    return {
        **unconfirmed,
        "id": read_backs.id_of(attempt, said),
        "said": said,
        "text": unconfirmed["text"] + added,
        "rest": [*unconfirmed["rest"], *more],
        "never_learned": sorted({*unconfirmed.get("never_learned", ()), *letter.never_learned}),
    }


def _meaning_of(
    attempt: Attempt, unconfirmed: UnconfirmedReply, *, as_signature: bool, again: Sequence[str] = ()
) -> Meaning:
    """Give what a reply comes to, now that it is confirmed. `again` are the lines of the mail that confirms it."""
    attempt = replace(attempt, at=unconfirmed["at"], said=unconfirmed["said"])
    if not as_signature and attempt.prompt.takes_own_words:
        return Meaning(attempt, Words(unconfirmed["text"], unconfirmed["confirmed"]))
    if not as_signature:
        return Meaning(attempt, Comment(unconfirmed["text"]))
    _learn_signature(attempt, unconfirmed, again)
    attempt = replace(attempt, at_latest=unconfirmed["at"])
    if unconfirmed["dismiss"]:
        return Meaning(attempt, Dismiss())
    entries = tuple((name, value) for name, value in unconfirmed.get("entries", ()))
    return Meaning(attempt, Choose(tuple(unconfirmed["choices"]), "", unconfirmed["confirmed"], entries))


def _learn_signature(attempt: Attempt, unconfirmed: UnconfirmedReply, again: Sequence[str]) -> None:
    """Remember the lines beside a pick. One that has also come with another id, number or date is a stamp."""
    never = {line_key(line) for line in unconfirmed.get("never_learned", ())}
    lines = [line for line in unconfirmed["rest"] if line_key(line) not in never]
    keys = [line_key(line) for line in lines if not form_lines.is_unambiguous_entry(line.lstrip("> "), attempt.prompt)]
    lasting = [key for key in keys if not _FILE_TO_FORGET.match(key)]
    conn = attempt.tx.conn
    stamps = changed_stamps(lasting, [*again, *signatures.lines_of(conn, attempt.person.handles)])
    learned = [stamp if (stamp := as_stamp(key)) and stamp in stamps else without_ids(key) for key in lasting]
    signatures.remember(conn, attempt.person.name, learned, attempt.tx.now)
