"""Modals for reading, the Home tab and private messages. Pure functions."""

import json

from channels.slack import blocks, controls
from channels.slack.blocks import small
from channels.slack.mrkdwn import (
    Json,
    fallback,
    fits,
    formatted,
    links_of,
    markdown_sections,
    plain,
    plain_sections,
    section,
)
from channels.text import wording
from channels.values import Prompt, Queue

PAGE_SIZE, PAGE_BLOCKS = 24_000, 80
HOME_CARDS, HOME_PAGE = 6, 26
LISTED = 15
SHORT_OUTCOME = 300
VIEW_BYTES, PAGE_BYTES = 240_000, 120_000  # Slack refuses a view of over 250 KB


def size(part: object) -> int:
    """Count bytes as they are sent, where a character that is not ASCII takes six or twelve."""
    return len(json.dumps(part))


def fits_in_slack(view: Json) -> bool:
    return size(view) <= VIEW_BYTES


def too_large(prompt: Prompt) -> Json:
    link = section(formatted(f"<{prompt.page}>"))
    return modal(prompt.ref, [section(plain("This form is too large for Slack. Answer it on its page:")), link])


def modal(title: str, body: list[Json], **more: object) -> Json:
    return {"type": "modal", "title": plain(title, 24), "close": plain("Close"), "blocks": body, **more}


def notice(text: str, unsent: str = "") -> Json:
    kept = [small(plain("What you wrote was not sent:")), *plain_sections(unsent)] if unsent else []
    return modal("askbridge", [section(plain(text)), *kept])


def reader(prompt: Prompt, page: int = 0) -> Json:
    """The whole question, a page at a time."""
    whole = plain_sections(prompt.question)
    whole += [small(formatted(links))] if (links := links_of(prompt.question)) else []
    if blocks.needs_list(prompt):
        whole += plain_sections(blocks.option_lines(prompt))
    pages: list[list[Json]] = [[]]
    used = sent = 0
    whole += [*markdown_sections(prompt.context or ""), *blocks.attached(prompt)]
    if prompt.outcome and not fits(blocks.said(prompt.outcome), SHORT_OUTCOME):
        whole += plain_sections(f"The answer:\n{blocks.said(prompt.outcome)}")
    elif prompt.is_form and not prompt.outcome:
        whole += plain_sections(blocks.field_lines(prompt))
    for block in whole:
        used, sent = used + blocks.size([block]), sent + size(block)
        if used > PAGE_SIZE or sent > PAGE_BYTES or len(pages[-1]) == PAGE_BLOCKS:
            pages.append([])
            used, sent = blocks.size([block]), size(block)
        pages[-1].append(block)
    page = min(max(page, 0), len(pages) - 1)
    body = [blocks.heading(prompt), *pages[page]]
    if len(pages) > 1:
        turns = [("Previous", "page:previous", page - 1), ("Next", "page:next", page + 1)]
        buttons = [controls.button(label, name, str(to)) for label, name, to in turns if 0 <= to < len(pages)]
        body += [small(plain(f"Page {page + 1} of {len(pages)}")), *controls.actions("pages", prompt.id, buttons)]
    if prompt.outcome:
        return modal(prompt.ref, body + blocks.settled(prompt.outcome, SHORT_OUTCOME + 3))
    if prompt.is_approval and page < len(pages) - 1:  # all of the action comes before Allow
        return modal(prompt.ref, [*body, small(plain("The buttons are on the last page."))])
    return modal(
        prompt.ref, body + blocks.progress(prompt, 300) + controls.controls(prompt) + blocks.footer(prompt, False)
    )


def home(queue: Queue, banner: str = "", *, has_inbox: bool = False) -> Json:
    # The second line is always there, so that a receipt does not push the buttons down.
    body = [{"type": "header", "text": plain(_waiting(queue))}, small(plain(banner or "This tab updates by itself."))]
    for prompt in queue.open[:HOME_CARDS]:
        card = blocks.draw(prompt, 0.15, threaded=False)
        body += [
            *(card if len(card) < 10 and size(card) <= PAGE_BYTES // HOME_CARDS else [blocks.line(prompt, 300)]),
            {"type": "divider"},
        ]
    body += [blocks.line(prompt, 200) for prompt in queue.open[HOME_CARDS : HOME_CARDS + HOME_PAGE]]
    if queue.count > HOME_PAGE:
        turns = [("Previous", queue.start - HOME_PAGE), ("Next", queue.start + HOME_PAGE)]
        buttons = [controls.button(label, f"home:{label}", str(to)) for label, to in turns if 0 <= to < queue.count]
        where = f"Page {queue.start // HOME_PAGE + 1} of {-(-queue.count // HOME_PAGE)}"
        body += [small(plain(where)), *controls.actions("pages", "home", buttons)]
    if recent := queue.recent:
        body += [{"type": "header", "text": plain("Recent outcomes")}, *(blocks.line(p, 400) for p in recent)]
    if has_inbox:
        body.append(small(plain("For history and search, type /askbridge inbox.")))
    return {"type": "home", "blocks": body}


def listing(queue: Queue) -> Json:
    """The reply to the slash command."""
    body = [section(formatted(f"*{_waiting(queue)}*")), *(blocks.line(prompt, 150) for prompt in queue.open[:LISTED])]
    if queue.count > LISTED:
        body.append(small(plain(f"These are the first {LISTED}. The app's Home tab has them all.")))
    return {"text": _waiting(queue), "blocks": body}


def _waiting(queue: Queue) -> str:
    count = queue.count
    return (
        f"{count} question{'s are' if count > 1 else ' is'} waiting for you" if count else "Nothing is waiting for you"
    )


def private(text: str) -> Json:
    return {"text": fallback(text, 1_000), "blocks": [section(plain(text))]}


def offer(prompt: Prompt, words: str, draft: str) -> Json:
    """Asks the author of a message in a channel's thread whether it was meant for the agent."""
    send = controls.button("Send as the answer", "send_draft", draft, style="primary")
    effect = "It goes to the agent as a comment." if prompt.words_are_comments else "It will close the question."
    if prompt.is_approval and not prompt.words_are_comments:
        effect = "Words deny the request, whatever they say. To allow it, press Allow."
    if prompt.irreversible and not prompt.words_are_comments:
        send["confirm"] = controls.confirmation(f"Send this as your answer to {prompt.ref}?")
    text = f"Was that your answer to {prompt.ref}? Nothing has been sent. {effect}"
    hint = [small(plain(wording.how_to_reply(prompt)))] if prompt.words_are_comments else []
    body = [section(plain(text)), section(plain(words, 1_500)), *controls.actions("offer", prompt.id, [send]), *hint]
    return {"text": text, "blocks": body}
