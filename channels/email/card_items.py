"""What a mail's templates show of one question: its buttons and links, and as much of its text as fits."""

from dataclasses import dataclass, replace
from typing import NamedTuple
from urllib.parse import quote

from channels.email import links
from channels.email.settings import EmailSettings
from channels.text import fields, form_lines, markup, wording
from channels.text.picks import markers, submit_markers
from channels.text.plain import shorten
from channels.values import Card, Field, Note, Option, Prompt

# Gmail clips a mail at about 102 KB, and markup multiplies the size of text.
CONTEXT_CHARS = 6_000
CONTEXT_LINES = 120
FIELDS_CHARS = 4_000
MOST_HAND_TO_LINKS = 6
SHOWN_COMMENTS = 3


class Link(NamedTuple):
    label: str
    url: str


@dataclass(frozen=True, slots=True)
class Choice:
    """An option's button."""

    mark: str
    option: Option
    url: str
    tags: list[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class Item:
    """One question in a mail."""

    prompt: Prompt
    reference: str
    choices: list[Choice]
    extras: list[Link]  # under the options
    context: str
    cut: bool  # the context is not whole
    page: str | None  # None where buttons are `mailto:` links
    fields: list[tuple[Field, str]]  # each with as much of its default as is shown
    form_buttons: list[Link]
    comments: list[str]  # the latest, each on one line
    stop: str | None  # the page on which its session can be stopped


@dataclass(frozen=True, slots=True)
class _Urls:
    """Makes the addresses of one question's buttons."""

    settings: EmailSettings
    token: str
    ref: str

    def mailto(self, typed: str) -> str:
        return links.mailto(self.settings, self.token, self.ref, typed)

    def button(self, *, typed: str, query: str = "") -> str:
        """Give a link that begins a reply with `typed`, or else one that opens the question's page with `query`."""
        if self.settings.mailto_buttons:
            return self.mailto(typed)
        return links.page(self.settings, self.token, query)


def items(settings: EmailSettings, card: Card) -> list[Item]:
    """Lay out each of a card's questions."""
    return [_item(settings, card, prompt, token) for prompt, token in zip(card.prompts, card.tokens, strict=True)]


def follow_up_item(settings: EmailSettings, card: Card, note: Note) -> Item:
    """Lay out a question for a later mail in its thread: an agent's message, if any, and the ways to answer."""
    prompt = replace(card.prompt, context=note.text)
    if not note.from_agent:
        prompt = replace(prompt, context=None, attachments=())
    only_answers = replace(prompt, can_dismiss=False, can_snooze=False)
    item = replace(_item(settings, card, only_answers, card.tokens[0]), fields=[], comments=[])
    if note.from_agent and prompt.comments and prompt.comments[-1].by not in card.recipients:  # it may answer that
        item = replace(item, comments=[wording.comment_line(prompt.comments[-1], 300)])
    if note.offer is None:
        return replace(item, choices=[], form_buttons=[])
    if note.offer.suggested is None:
        return item
    suggested = item.choices[note.offer.suggested]
    return replace(item, choices=[suggested, *(choice for choice in item.choices if choice is not suggested)])


def _item(settings: EmailSettings, card: Card, prompt: Prompt, token: str) -> Item:
    urls = _Urls(settings, token, prompt.ref)
    lines = _form_lines_that_fit(prompt, urls)
    shares = len(card.prompts) * 2 if card.digest else 1  # the question gets one of these, of the usual room
    whole_context = markup.as_shown(prompt.context or "")
    context = _start_of(whole_context, CONTEXT_CHARS // shares, CONTEXT_LINES // shares)
    return Item(
        prompt=prompt,
        reference=links.reference(token),
        choices=_choices(prompt, urls, lines),
        extras=_extras(card, prompt, urls),
        context=context,
        cut=context != whole_context,
        page=None if settings.mailto_buttons else links.page(settings, token),
        fields=_shown_fields(prompt, FIELDS_CHARS // shares),
        form_buttons=_form_buttons(card, prompt, urls, lines),
        comments=[wording.comment_line(comment, 300) for comment in prompt.comments[-SHOWN_COMMENTS:]],
        stop=_stop_link(settings, prompt, token),
    )


def _stop_link(settings: EmailSettings, prompt: Prompt, token: str) -> str | None:
    can_stop = prompt.has_session_controls and prompt.agent_session and prompt.agent_session.can_stop
    if settings.mailto_buttons or not can_stop:
        return None
    return links.page(settings, token, "?do=stop#session")


def _start_of(text: str, most_characters: int, most_lines: int) -> str:
    lines = text[:most_characters].split("\n")
    return "\n".join(lines[:most_lines])


def _shown_fields(prompt: Prompt, room: int) -> list[tuple[Field, str]]:
    if not prompt.is_form:
        return []
    room_each = room // len(prompt.fields)
    return [(field, shorten(wording.shown_default(field), room_each)) for field in prompt.fields]


def _choices(prompt: Prompt, urls: _Urls, lines: list[str]) -> list[Choice]:
    choices = []
    for index, (mark, option) in enumerate(zip(markers(prompt), prompt.options, strict=True)):
        url = urls.button(typed=_reply_choosing(mark, option, lines), query=f"?o={index}")
        choices.append(Choice(mark, option, url, wording.tags(prompt, option)))
    return choices


def _reply_choosing(mark: str, option: Option, lines: list[str]) -> str:
    """Write the reply that chooses an option, with a form's `lines` if the option submits it."""
    if option.needs_note:
        return f"{mark}: "
    if option.veto:
        return mark
    return "\r\n".join([mark, *lines])


def _form_buttons(card: Card, prompt: Prompt, urls: _Urls, lines: list[str]) -> list[Link]:
    """Give the button of a form that has no options, and one to fill in by reply where the others open the page."""
    buttons = []
    if prompt.fields and not prompt.options:
        label = "Accept or edit" if fields.have_defaults(prompt.fields) else "Fill in"
        buttons.append(Link(label, urls.button(typed=_form_reply(lines))))
    takes_replies = urls.settings.receives and not card.digest
    buttons_open_page = not urls.settings.mailto_buttons
    if prompt.is_form and takes_replies and buttons_open_page:
        marks = submit_markers(prompt)
        if len(marks) == 1:
            lines = [*marks, *lines]
        buttons.append(Link("Fill in by reply", urls.mailto(_form_reply(lines))))
    return buttons


def _form_reply(lines: list[str]) -> str:
    return "\r\n".join(lines) or form_lines.ACCEPT


def _form_lines_that_fit(prompt: Prompt, urls: _Urls) -> list[str]:
    """Give as many of a form's lines as a `mailto:` link holds, first those that must be filled in.

    A field that is left out keeps its default, and the mail still shows how to write it.
    """
    lines = form_lines.prefilled(prompt)
    room = links.LONGEST_MAILTO - len(urls.mailto("25\r\n"))  # with the longest marker
    to_fill_in = {f"{field.name}: " for field in prompt.fields if field.required and field.default is None}
    kept = set()
    for line in sorted(lines, key=lambda line: line not in to_fill_in):
        size = len(quote(f"{line}\r\n"))
        if size <= room:
            kept.add(line)
            room -= size
    return [line for line in lines if line in kept]


def _extras(card: Card, prompt: Prompt, urls: _Urls) -> list[Link]:
    """List the links under the options."""
    by_mail = urls.settings.mailto_buttons
    extras = []

    def add(label: str, action: str, typed: str = "") -> None:
        extras.append(Link(label, urls.button(typed=typed, query=f"?do={action}")))

    if prompt.outcome:
        add("Write to the agent", "comment")
        return extras
    is_editable = bool(prompt.fields) and not prompt.is_form
    if is_editable and not by_mail:
        add("Edit…", "edit")
    if prompt.takes_own_words and by_mail:
        extras.append(Link(_own_words_label(prompt), links.mailto_own_words(urls.settings, urls.token, urls.ref)))
    elif prompt.takes_own_words:
        add(_own_words_label(prompt), "words")
    if not (by_mail and prompt.takes_own_words):  # where the buttons are replies, any other reply asks back
        add("Ask back…", "comment")
    if prompt.can_dismiss:
        add("Dismiss", "dismiss", "/dismiss")
    if prompt.can_snooze:
        add("Remind me later", "later", "/later")
    others = [name for name in prompt.hand_to if name not in card.recipients]
    if others:
        add("Hand to…", "hand", "/hand ")
    if by_mail and len(others) <= MOST_HAND_TO_LINKS:
        for name in others:
            add(name, "hand", f"/hand {name}")
    return extras


def _own_words_label(prompt: Prompt) -> str:
    return "Other…" if prompt.has_controls else "Write an answer"
