"""Cards and notes as mail. Pure functions."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate
from functools import partial
from pathlib import Path
from urllib.parse import quote

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

from channels.email import attachments, links
from channels.email.settings import EmailSettings
from channels.text import fields, form_lines, markup, markup_html, wording
from channels.text.picks import markers
from channels.text.plain import one_line, shorten, visible
from channels.values import Card, Field, Note, Prompt, ReadBack

# Gmail clips a mail at about 102 KB, and markup multiplies the size of text.
CONTEXT_CHARS, CONTEXT_LINES = 6_000, 120
FIELDS_CHARS = 4_000
CONTEXT_ABOVE_BUTTONS = 1_200
MOST_HAND_TO_LINKS = 6
# Our text begins and ends with these. The first shows where a quote with no marks starts.
OPENING = "Sent by askbridge"
CLOSING = "askbridge reference"
_REMINDER = re.compile(r"Reminder \(\d\d? \w+ \d{4}, \d\d:\d\d [\w+-]{1,6}\):")

_templates = Environment(
    loader=FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=select_autoescape(["html"]),
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_templates.filters.update(
    visible=visible,
    one_line=one_line,
    markdown=partial(markup_html.to_html, inline_styles=True),
    linked=partial(markup_html.linked, inline_styles=True),
)
_templates.globals.update(wording=wording, hint=fields.hint_for_typing, OPENING=OPENING, CLOSING=CLOSING)
# Message ids are set raw and left alone: folding a long one would turn it into encoded words.
_POLICY = SMTP.clone(max_line_length=78, cte_type="7bit", refold_source="none")


@dataclass(frozen=True, slots=True)
class _Item:
    """One question in a mail."""

    prompt: Prompt
    reference: str
    choices: list[dict[str, object]]
    extras: list[tuple[str, str]]
    context: str
    cut: bool
    page: str | None
    fields: list[tuple[Field, str]]  # each with as much of its default as is shown
    form_buttons: list[tuple[str, str]]  # of a form with no options


def card_mail(
    settings: EmailSettings, card: Card, now: float, files: Collection[str], *, reminder: Note | None = None
) -> EmailMessage:
    """Draw a card. `files` are the ids of those to attach, whose bytes `attachments.flattened` puts in."""
    mail = _envelope(settings, card, now, reminder)
    card = replace(card, digest=False) if reminder else card  # that is about one question, and can be replied to
    share = len(card.prompts) * 2 if card.digest else 1
    items = [
        _item(settings, card, prompt, token, share) for prompt, token in zip(card.prompts, card.tokens, strict=True)
    ]
    several = f"{len(items)} question{'s' * (len(items) != 1)} for you" if card.digest else ""
    handed = wording.handed(card.handed_by, card.prompt) if card.handed_by and not card.digest else ""
    _fill(
        mail,
        "card",
        settings,
        card,
        items=items,
        lead=reminder.text if reminder else several or handed,
        above=CONTEXT_ABOVE_BUTTONS,
        attached=files,
        is_reminder=reminder is not None,
    )
    for file in {file.id: file for prompt in card.prompts for file in prompt.attachments if file.id in files}.values():
        # A mail client may draw any other type as part of the mail.
        is_safe = file.is_picture or file.media_type == "application/pdf"
        kind, _, subtype = (file.media_type if is_safe else "application/octet-stream").partition("/")
        content_id = f"<{file.id}@askbridge>" if file.is_picture else None
        mail.add_attachment(attachments.stand_in(file.id), kind, subtype, filename=file.name, cid=content_id)
    for item in items:
        if item.cut:
            mail.add_attachment(markup.as_shown(item.prompt.context or ""), filename=f"{item.prompt.ref}-context.txt")
        if long := [
            (field.label, whole) for field, shown in item.fields if shown != (whole := wording.proposed(field))
        ]:
            text = "\n\n".join(f"{label}:\n{whole}" for label, whole in long)
            mail.add_attachment(text, filename=f"{item.prompt.ref}-fields.txt")
    return mail


def note_mail(settings: EmailSettings, card: Card, note: Note, now: float) -> EmailMessage:
    if note.reminder:  # with the buttons again, so that nobody has to look for the first mail
        return card_mail(settings, card, now, {}, reminder=note)
    mail = _envelope(settings, card, now, note)
    if note.read_back and note.read_back.wants_proof:
        _fill_proof(mail, settings, card, note.read_back)
    elif note.read_back:
        _fill_read_back(mail, settings, card, note.read_back)
    else:
        _fill(mail, "note", settings, card, text=note.text, reference=links.reference(card.tokens[0]))
    return mail


def subject_of(prompt: Prompt) -> str:
    # Python would decode an encoded word in the agent's text, line breaks and all.
    return f"[{prompt.ref}] {shorten(one_line(prompt.question), 120)}".replace("=?", "= ?")


def with_reminder(subject: str, lead: str) -> str:
    return subject.replace("] ", f"] {lead} ", 1)


def subject_answered(prompt: Prompt, theirs: str) -> str:
    """Give the subject of our mail to which one with this subject is a reply: the card's, or a reminder's."""
    ours, lead = subject_of(prompt), _REMINDER.search(" ".join(theirs.split()))
    return with_reminder(ours, lead[0]) if lead and lead[0] not in ours else ours


def plain_mail(settings: EmailSettings, to: str, subject: str, text: str, unique: str, now: float) -> EmailMessage:
    """A mail that is about no question."""
    mail = _stamped(settings, to, subject, links.message_id(settings, None, unique), now)
    mail.set_content(text)
    return mail


def _fill(mail: EmailMessage, name: str, settings: EmailSettings, card: Card, **values: object) -> None:
    values |= {"card": card, "replies": settings.receives and not card.digest}
    mail.set_content(_templates.get_template(f"{name}.txt").render(values), cte="quoted-printable")
    mail.add_alternative(_templates.get_template(f"{name}.html").render(values), subtype="html", cte="quoted-printable")


def _fill_proof(mail: EmailMessage, settings: EmailSettings, card: Card, read_back: ReadBack) -> None:
    prompt, token, said = card.prompt, card.tokens[0], read_back.said
    again = links.mailto(settings, token, prompt.ref, said.replace("\n", "\r\n"), read_back.id)
    shown = "\n".join([said, "", "It would be taken as:", *read_back.rest])
    values = {
        "shown": visible(shown if read_back.rest else said),
        "again": again if len(again) <= links.LONGEST_MAILTO else None,
    }
    _fill(mail, "proof", settings, card, prompt=prompt, reference=links.reference(token, read_back.id), **values)


def _fill_read_back(mail: EmailMessage, settings: EmailSettings, card: Card, read_back: ReadBack) -> None:
    prompt, token = card.prompt, card.tokens[0]
    buttons = [
        (
            button,
            links.mailto(settings, token, prompt.ref, button.word, read_back.id)
            if settings.mailto_buttons
            else links.page(settings, token, f"?r={read_back.id}&do={button.action}"),
        )
        for button in wording.read_back_buttons(read_back, prompt)
    ]
    shown = visible("\n".join(read_back.rest) or read_back.said)
    _fill(
        mail,
        "read_back",
        settings,
        card,
        prompt=prompt,
        read_back=read_back,
        shown=shown,
        early=len(shown) <= CONTEXT_ABOVE_BUTTONS,
        buttons=buttons,
        reference=links.reference(token, read_back.id),
    )


def _item(settings: EmailSettings, card: Card, prompt: Prompt, token: str, share: int) -> _Item:
    by_mail = settings.mailto_buttons
    choices: list[dict[str, object]] = []
    lines = _lines_that_fit(settings, prompt, token)
    for index, (mark, option) in enumerate(zip(markers(prompt), prompt.options, strict=True)):
        typed = f"{mark}: " if option.needs_note else mark if option.veto else "\r\n".join([mark, *lines])
        url = (
            links.mailto(settings, token, prompt.ref, typed) if by_mail else links.page(settings, token, f"?o={index}")
        )
        choices.append({"mark": mark, "option": option, "url": url, "tags": wording.tags(prompt, option)})
    whole = markup.as_shown(prompt.context or "")
    context = "\n".join(whole[: CONTEXT_CHARS // share].split("\n")[: CONTEXT_LINES // share])
    page = None if by_mail else links.page(settings, token)
    room = FIELDS_CHARS // share // max(1, len(prompt.fields))
    shown = [(field, shorten(wording.proposed(field), room)) for field in prompt.fields if prompt.is_form]
    buttons = []
    if prompt.fields and not prompt.options:
        label = "Accept or edit" if fields.have_defaults(prompt.fields) else "Fill in"
        buttons.append(
            (label, page or links.mailto(settings, token, prompt.ref, "\r\n".join(lines) or form_lines.ACCEPT))
        )
    # Where the other buttons open the page, a reply is taken too.
    if prompt.is_form and settings.receives and not by_mail and not card.digest:
        sending = [choice["mark"] for choice, option in zip(choices, prompt.options, strict=True) if not option.veto]
        typed = "\r\n".join([*map(str, sending[:1] if len(sending) == 1 else ()), *lines]) or form_lines.ACCEPT
        buttons.append(("Fill in by reply", links.mailto(settings, token, prompt.ref, typed)))
    extras = _extras(settings, card, prompt, token)
    return _Item(prompt, links.reference(token), choices, extras, context, context != whole, page, shown, buttons)


def _lines_that_fit(settings: EmailSettings, prompt: Prompt, token: str) -> list[str]:
    """Give as many of a form's lines as a `mailto:` link holds, first those that must be filled in.

    A field that is left out keeps its default, and the mail still shows how to write it.
    """
    lines, kept = form_lines.prefilled(prompt), set()
    room = links.LONGEST_MAILTO - len(links.mailto(settings, token, prompt.ref, "25\r\n"))
    to_fill_in = {f"{field.name}: " for field in prompt.fields if field.required and field.default is None}
    for line in sorted(lines, key=lambda line: line not in to_fill_in):
        if (size := len(quote(f"{line}\r\n"))) <= room:
            kept.add(line)
            room -= size
    return [line for line in lines if line in kept]


def _extras(settings: EmailSettings, card: Card, prompt: Prompt, token: str) -> list[tuple[str, str]]:
    """Give the label and address of each link under the options."""
    beside_choices = "Comment" if prompt.words_are_comments else "Other…"
    words = beside_choices if prompt.options or prompt.fields else "Write an answer"
    others = [name for name in prompt.hand_to if name not in card.recipients]
    by_name = settings.mailto_buttons and len(others) <= MOST_HAND_TO_LINKS
    offered = (
        ("Edit…", "edit", "", bool(prompt.fields) and not prompt.is_form and not settings.mailto_buttons),
        (words, "words", "", prompt.allow_text),
        ("Dismiss", "dismiss", "/dismiss", prompt.can_dismiss),
        ("Remind me later", "later", "/later", prompt.can_snooze),
        ("Hand to…", "hand", "/hand ", bool(others)),
        *((name, "hand", f"/hand {name}", by_name) for name in others),
    )
    if settings.mailto_buttons:
        return [
            (label, links.mailto(settings, token, prompt.ref, typed)) for label, _, typed, shown in offered if shown
        ]
    return [(label, links.page(settings, token, f"?do={name}")) for label, name, _, shown in offered if shown]


def _envelope(settings: EmailSettings, card: Card, now: float, note: Note | None) -> EmailMessage:
    # A reply to a digest could be about any of its questions, so its headers name none.
    token = None if card.digest and note is None else (note and note.token) or card.tokens[0]
    subject = subject_of(card.prompt) if token else "Your askbridge digest"
    if note and note.reminder:  # Gmail folds away what a thread has had before, and a thread has one subject
        subject = with_reminder(subject, f"Reminder ({wording.when(now, card.timezone)}):")
    elif note:
        subject = f"Re: {subject}"
    read_back = note.read_back.id if note and note.read_back else None
    card_id = f"0{card.id}" if card.without_files else card.id  # or it could be dropped as a copy of the first
    own_id = links.message_id(settings, token, note.id if note else card_id, read_back)
    mail = _stamped(settings, card.address, subject, own_id, now)
    if token and settings.receives:
        mail["Reply-To"] = links.reply_address(settings, token)
    first_id = links.message_id(settings, None if card.digest else card.tokens[0], card_id)
    thread = [first_id, note.in_reply_to] if note else []
    if parents := [parent for parent in thread if parent]:
        mail.set_raw("In-Reply-To", parents[-1])
        mail.set_raw("References", "\r\n ".join(parents))
    return mail


def _stamped(settings: EmailSettings, to: str, subject: str, own_id: str, now: float) -> EmailMessage:
    mail = EmailMessage(policy=_POLICY)
    mail["From"] = settings.sender if "<" in settings.sender else f"askbridge <{settings.sender}>"
    mail["To"] = to
    mail["Subject"] = subject
    mail["Date"] = formatdate(now)
    mail.set_raw("Message-ID", own_id)
    mail[links.STAMP] = "1"
    mail["Auto-Submitted"] = "auto-generated"
    mail["X-Auto-Response-Suppress"] = "All"
    mail["x-ms-reactions"] = "disallow"
    return mail
