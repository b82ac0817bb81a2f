"""Cards and notes as mail. Pure functions."""

import re
from collections.abc import Collection
from dataclasses import replace
from email.message import EmailMessage
from email.policy import SMTP
from email.utils import formatdate
from functools import partial
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined, select_autoescape

from channels.email import attachments, card_items, links
from channels.email.inbound import subjects
from channels.email.settings import EmailSettings
from channels.text import fields, markup, markup_html, session_words, wording
from channels.text.plain import escape_controls, one_line, shorten
from channels.values import Attachment, Card, Note, Offer, Prompt, ReadBack

CONTEXT_ABOVE_BUTTONS = 1_200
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
    visible=escape_controls,
    one_line=one_line,
    markdown=partial(markup_html.to_html, inline_styles=True),
    linked=partial(markup_html.linked, inline_styles=True),
)
_templates.globals.update(wording=wording, hint=fields.hint_for_typing, OPENING=OPENING, CLOSING=CLOSING)
# Message ids are set raw and left alone: folding a long one would turn it into encoded words.
_POLICY = SMTP.clone(max_line_length=78, cte_type="7bit", refold_source="none")


def card_mail(
    settings: EmailSettings, card: Card, now: float, files: Collection[str], *, reminder: Note | None = None
) -> EmailMessage:
    """Draw a card. `files` are the ids of those to attach, whose bytes `attachments.flattened` puts in."""
    mail = _envelope(settings, card, now, reminder)
    if reminder:  # it is about one question, and can be replied to
        card = replace(card, digest=False)
    items = card_items.items(settings, card)
    _fill(
        mail,
        "card",
        settings,
        card,
        items=items,
        lead=_lead(card, reminder),
        above=CONTEXT_ABOVE_BUTTONS,
        attached=files,
        is_reminder=reminder is not None,
    )
    for file in _files_to_attach(card, files):
        _attach_file(mail, file)
    for item in items:
        _attach_what_was_cut(mail, item)
    return mail


def note_mail(settings: EmailSettings, card: Card, note: Note, now: float, files: Collection[str] = ()) -> EmailMessage:
    """Draw a note in a card's thread: a reminder, a read-back, an agent's message with its `files`, or a few words."""
    if note.reminder:  # with the buttons again, so that nobody has to look for the first mail
        return card_mail(settings, card, now, {}, reminder=note)
    mail = _envelope(settings, card, now, note)
    if note.read_back and note.read_back.wants_proof:
        _fill_proof(mail, settings, card, note.read_back)
    elif note.read_back:
        _fill_read_back(mail, settings, card, note.read_back, note.text)
    elif note.offer or note.from_agent:
        _fill_follow_up(mail, settings, replace(card, digest=False), note, now, files)
    else:
        _fill(mail, "note", settings, card, text=note.text, reference=links.reference(card.tokens[0]))
    return mail


def subject_of(prompt: Prompt) -> str:
    """Give the subject of a question's card."""
    about = shorten(one_line(prompt.question), 120)
    if folder := session_words.label(prompt):
        about = f"{folder}: {about}"
    # Python would decode an encoded word in the agent's text, line breaks and all.
    return f"[{prompt.ref}] {about}".replace("=?", "= ?")


def with_reminder(subject: str, lead: str) -> str:
    """Put a reminder's lead into a card's subject, after the ref."""
    return subject.replace("] ", f"] {lead} ", 1)


def subject_answered(prompt: Prompt, theirs: str) -> str:
    """Give the subject of our mail to which one with this subject is a reply: the card's, or a reminder's.

    That mail may have been sent before the session's folder was known, so the closer of the two forms is taken.
    """
    forms = [subject_of(prompt), subject_of(replace(prompt, agent_session=None))]
    candidates = [_as_reminded(ours, theirs) for ours in forms]
    return min(candidates, key=lambda ours: sum(map(len, subjects.compare(theirs, ours).added)))


def _as_reminded(ours: str, theirs: str) -> str:
    lead = _REMINDER.search(" ".join(theirs.split()))
    if lead and lead[0] not in ours:
        return with_reminder(ours, lead[0])
    return ours


def plain_mail(settings: EmailSettings, to: str, subject: str, text: str, unique: str, now: float) -> EmailMessage:
    """Write a mail that is about no question."""
    mail = _stamped(settings, to, subject, links.message_id(settings, None, unique), now)
    mail.set_content(text)
    return mail


def _fill(mail: EmailMessage, name: str, settings: EmailSettings, card: Card, **values: object) -> None:
    """Give a mail its text and its HTML, from the two templates that have this name."""
    values |= {"card": card, "replies": settings.receives and not card.digest}
    mail.set_content(_templates.get_template(f"{name}.txt").render(values), cte="quoted-printable")
    mail.add_alternative(_templates.get_template(f"{name}.html").render(values), subtype="html", cte="quoted-printable")


def _fill_proof(mail: EmailMessage, settings: EmailSettings, card: Card, read_back: ReadBack) -> None:
    """Write the mail that asks for a reply to be sent again, as proof of who wrote it."""
    prompt = card.prompt
    token = card.tokens[0]
    shown = read_back.said
    if read_back.rest:
        shown += "\n\nIt would be taken as:\n" + "\n".join(read_back.rest)
    same_reply = read_back.said.replace("\n", "\r\n")
    link = links.mailto(settings, token, prompt.ref, same_reply, read_back.id)
    again = link if len(link) <= links.LONGEST_MAILTO else None
    reference = links.reference(token, read_back.id)
    _fill(mail, "proof", settings, card, prompt=prompt, reference=reference, shown=escape_controls(shown), again=again)


def _fill_follow_up(
    mail: EmailMessage, settings: EmailSettings, card: Card, note: Note, now: float, files: Collection[str]
) -> None:
    """Write an agent's message, or a note that asks for a choice. While the question is open, it has the buttons."""
    prompt = card.prompt
    item = card_items.follow_up_item(settings, card, note)
    offer = note.offer or Offer()
    how_to_reply = wording.how_to_reply(prompt)
    small_print = []
    if settings.receives and how_to_reply not in note.text:
        small_print.append(how_to_reply)
    send = None
    if offer.as_answer and offer.draft:
        word = wording.send_word(prompt) + (" confirm" if prompt.irreversible else "")
        send = _button_url(settings, card, offer.draft, "send", word)
        small_print.append(f"To make your last words the answer, reply “{word}”.")
    _fill(
        mail,
        "follow_up",
        settings,
        card,
        note=note,
        item=item,
        is_suggesting=offer.suggested is not None,
        send=send,
        small_print=small_print,
        attached=files,
        is_reminder=False,
        sent_at=wording.format_time(now, card.timezone),  # Gmail folds away an ending that a thread has had before
        reference=links.reference(card.tokens[0], offer.draft),
    )
    for file in _files_to_attach(card, files):
        _attach_file(mail, file)
    _attach_what_was_cut(mail, item)


def _button_url(settings: EmailSettings, card: Card, reply_id: str, action: str, word: str) -> str:
    """Give the address of a button that is about one earlier reply."""
    if settings.mailto_buttons:
        return links.mailto(settings, card.tokens[0], card.prompt.ref, word, reply_id)
    return links.page(settings, card.tokens[0], f"?r={reply_id}&do={action}")


def _fill_read_back(mail: EmailMessage, settings: EmailSettings, card: Card, read_back: ReadBack, lead: str) -> None:
    """Write the mail that asks what a reply meant."""
    prompt = card.prompt
    token = card.tokens[0]
    buttons = []
    for button in wording.read_back_buttons(read_back, prompt):
        buttons.append((button, _button_url(settings, card, read_back.id, button.action, button.word)))
    shown = escape_controls("\n".join(read_back.rest) or read_back.said)
    _fill(
        mail,
        "read_back",
        settings,
        card,
        prompt=prompt,
        read_back=read_back,
        lead=lead,
        shown=shown,
        early=len(shown) <= CONTEXT_ABOVE_BUTTONS,
        buttons=buttons,
        reference=links.reference(token, read_back.id),
    )


def _lead(card: Card, reminder: Note | None) -> str:
    """Give the line above a card's questions, if it has one."""
    if reminder:
        return reminder.text
    if card.digest:
        return f"{wording.counted(len(card.prompts), 'question')} for you"
    if card.handed_by:
        return wording.handed_over_line(card.handed_by, card.prompt)
    return ""


def _files_to_attach(card: Card, ids: Collection[str]) -> list[Attachment]:
    """List the files with these ids, each once, though several questions of a digest may have it."""
    by_id = {}
    for prompt in card.prompts:
        for file in prompt.attachments:
            if file.id in ids:
                by_id[file.id] = file
    return list(by_id.values())


def _attach_file(mail: EmailMessage, file: Attachment) -> None:
    # A mail client may draw any other type as part of the mail.
    is_safe = file.is_picture or file.media_type == "application/pdf"
    media_type = file.media_type if is_safe else "application/octet-stream"
    kind, _, subtype = media_type.partition("/")
    content_id = f"<{file.id}@askbridge>" if file.is_picture else None
    mail.add_attachment(attachments.stand_in(file.id), kind, subtype, filename=file.name, cid=content_id)


def _attach_what_was_cut(mail: EmailMessage, item: card_items.Item) -> None:
    """Attach the whole of a context, and of any default, that the mail shows only in part."""
    prompt = item.prompt
    if item.cut:
        mail.add_attachment(markup.as_shown(prompt.context or ""), filename=f"{prompt.ref}-context.txt")
    cut_fields = []
    for field, shown in item.fields:
        whole = wording.shown_default(field)
        if shown != whole:
            cut_fields.append(f"{field.label}:\n{whole}")
    if cut_fields:
        mail.add_attachment("\n\n".join(cut_fields), filename=f"{prompt.ref}-fields.txt")


def _envelope(settings: EmailSettings, card: Card, now: float, note: Note | None) -> EmailMessage:
    """Start the mail of a card, or of a note in its thread, with all its headers."""
    token = _reply_token(card, note)
    if note:
        own_id = links.message_id(settings, token, note.id, _reply_it_is_about(note))
    else:
        own_id = _card_message_id(settings, card)
    mail = _stamped(settings, card.address, _subject(card, note, now), own_id, now)
    if token and settings.receives:
        mail["Reply-To"] = links.reply_address(settings, token)
    if note:
        parents = [_card_message_id(settings, card)]
        if note.in_reply_to:
            parents.append(note.in_reply_to)
        mail.set_raw("In-Reply-To", parents[-1])
        mail.set_raw("References", "\r\n ".join(parents))
    return mail


def _reply_it_is_about(note: Note) -> str | None:
    if note.read_back:
        return note.read_back.id
    return note.offer.draft if note.offer else None


def _reply_token(card: Card, note: Note | None) -> str | None:
    """Give the token that a mail's headers carry. A reply to a digest could be about any question, so it has none."""
    if note:
        return note.token or card.tokens[0]
    if card.digest:
        return None
    return card.tokens[0]


def _card_message_id(settings: EmailSettings, card: Card) -> str:
    unique = card.id
    if card.without_files:  # it is sent again, and could be dropped as a copy of the first
        unique = f"0{card.id}"
    return links.message_id(settings, _reply_token(card, None), unique)


def _subject(card: Card, note: Note | None, now: float) -> str:
    if card.digest and note is None:
        return "Your askbridge digest"
    subject = subject_of(card.prompt)
    if note is None:
        return subject
    if note.reminder:  # Gmail folds away what a thread has had before, and a thread has one subject
        return with_reminder(subject, f"Reminder ({wording.format_time(now, card.timezone)}):")
    return f"Re: {subject}"


def _stamped(settings: EmailSettings, to: str, subject: str, own_id: str, now: float) -> EmailMessage:
    """Start a mail with the headers that all of ours have, which also ask that no machine replies."""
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
