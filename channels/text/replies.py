"""The one rule for typed replies, in mail and in chat. docs/reference/replies.md gives it with examples.

A reply is a pick at once only when all else in it is accounted for. Where there are options, words that are no pick
are a comment.
"""

from dataclasses import replace

from channels.text import readings
from channels.text.mail_lines import MailLines, Writer
from channels.text.picks import Picker
from channels.text.plain import fold
from channels.text.readings import Reading
from channels.values import Prompt, Talk

MOST_LINES = 300  # more than this is no pick with a signature
_LONGEST_QUOTE = 2_000  # no more of a line is compared with the question


def read_chat(written: str, prompt: Prompt) -> Reading:
    """Read a chat message. It has no signature, so only a bare thanks and a quote of the question are passed over."""
    text = written.strip()
    picker = Picker(prompt)
    question = fold(prompt.question)
    lines = [line for line in text.split("\n") if not _is_thanks_or_quote(line, question)]

    filled = [line for line in lines if line.strip()]
    if form := readings.from_form(filled, picker, prompt):
        if form.sure:
            return form
        return readings.from_words(text, prompt)

    core = "\n".join(lines).strip()
    pick = picker.pick(text) or picker.pick(core) or picker.with_note(text)
    if pick:
        return readings.from_pick(pick)
    if core or readings.is_emoji(text):
        return readings.from_words(text, prompt)
    return Reading("empty")


def is_pick_only_in_silence(written: str, prompt: Prompt) -> bool:
    """Say whether a chat message picks an option, and might not after a colleague's."""
    after_talk = replace(prompt, talk=Talk(has_begun=True, has_open_question=True, wants_figure=True))
    return read_chat(written, prompt).is_pick and not read_chat(written, after_talk).is_pick


def read_mail(written: str, prompt: Prompt, writer: Writer) -> Reading:
    """Read all that a person wrote in a mail, which may hold a greeting, a signature and a server's footer."""
    if written.count("\n") > MOST_LINES:
        return readings.from_words(written.strip(), prompt)
    mail = MailLines(written, prompt, writer)
    if pick := mail.picker.pick(written):
        return readings.from_pick(pick)
    if not mail.core:
        return mail.read_form() or mail.read_lone_name()
    return mail.read_command() or mail.read_form() or mail.read_pick() or mail.read_words()


def _is_thanks_or_quote(line: str, folded_question: str) -> bool:
    folded = fold(line[:_LONGEST_QUOTE])
    return readings.is_bare_thanks(folded) or folded.removeprefix("> ") == folded_question
