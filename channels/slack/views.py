"""Modals for reading, the Home tab and private messages. Pure functions."""

import json
import math
from dataclasses import replace

from channels.session_values import SessionList
from channels.slack import blocks, controls, session_blocks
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
from channels.text import session_words, wording
from channels.values import Prompt, Queue, Receipt, Remark

PAGE_SIZE = 24_000
PAGE_BLOCKS = 80
HOME_CARDS = 6
HOME_CARD_BLOCKS = 9
HOME_PAGE = 26
LISTED = 15
SHORT_OUTCOME = 300
VIEW_BYTES = 240_000  # Slack refuses a view of over 250 KB
PAGE_BYTES = 120_000
VIEW_BLOCKS = 100
FEWEST_SESSION_BLOCKS = 8
HELP = """/askbridge lists the questions that wait for you.
/askbridge inbox gives a link that signs you in to the inbox.
/askbridge away 3d leaves you out for three days, and /askbridge back ends that.
/askbridge sessions lists the agents' sessions.
/askbridge stop stops your session. With several, add a ref such as S-3 or a folder's name, or choose from a list.
/askbridge resume lets a stopped session go on."""
TO_COME_BACK = "To end that sooner, type /askbridge back."


def _bytes(part: object) -> int:
    """Count bytes as they are sent, where a character that is not ASCII takes six or twelve."""
    return len(json.dumps(part))


def fits_in_slack(view: Json) -> bool:
    return _bytes(view) <= VIEW_BYTES


def too_large(prompt: Prompt) -> Json:
    """Draw the modal that stands in for a form which Slack would refuse."""
    link = section(formatted(f"<{prompt.page}>"))
    return modal(prompt.ref, [section(plain("This form is too large for Slack. Answer it on its page:")), link])


def modal(title: str, body: list[Json], **more: object) -> Json:
    return {"type": "modal", "title": plain(title, 24), "close": plain("Close"), "blocks": body, **more}


def notice(text: str, unsent: str = "") -> Json:
    """Draw a modal with a message. `unsent` is what the person wrote in vain, which they may want to copy."""
    body = [section(plain(text))]
    if unsent:
        body.append(small(plain("What you wrote was not sent:")))
        body += plain_sections(unsent)
    return modal("askbridge", body)


def reader(prompt: Prompt, page: int = 0) -> Json:
    """Draw the whole question, a page at a time."""
    pages = _paginate(_whole_question(prompt))
    last_page = len(pages) - 1
    page = min(max(page, 0), last_page)
    body = [blocks.heading(prompt), *pages[page]]
    if last_page > 0:
        body += _reader_pager(prompt, page, last_page)
    if prompt.is_for_owner:
        body += blocks.standing(prompt)
    elif prompt.outcome:
        body += blocks.outcome_blocks(prompt.outcome, SHORT_OUTCOME + 3)
        body += blocks.standing(prompt)
    elif prompt.is_approval and page < last_page:  # all of the action comes before Allow
        body.append(small(plain("The buttons are on the last page.")))
    else:
        body += blocks.votes_and_comments(replace(prompt, exchange=()), 300)
        body += blocks.standing(prompt)
        body += controls.controls(prompt, ask_back=True)
        body += blocks.footer(prompt, threaded=False)
    return modal(prompt.ref, body + session_blocks.on_card(prompt))


def _whole_question(prompt: Prompt) -> list[Json]:
    body = plain_sections(prompt.question)
    if links := links_of(prompt.question):
        body.append(small(formatted(links)))
    if blocks.needs_option_list(prompt):
        body += plain_sections(blocks.option_lines(prompt))
    body += markdown_sections(prompt.context or "")
    body += blocks.attached(prompt)
    if prompt.outcome:
        answer = blocks.answer_text(prompt.outcome)
        if not fits(answer, SHORT_OUTCOME):
            body += plain_sections(f"The answer:\n{answer}")
    elif prompt.is_form:
        body += plain_sections(blocks.field_lines(prompt))
    for remark in prompt.exchange:
        body += _remark(remark)
    return body


def _remark(remark: Remark) -> list[Json]:
    heading = small(plain(f"💬 {remark.by}", 300))
    if remark.from_agent:
        return [heading, *markdown_sections(remark.text)]
    return [heading, *plain_sections(remark.text)]


def _paginate(body: list[Json]) -> list[list[Json]]:
    """Split blocks into pages that are each within Slack's limits on characters, bytes and blocks."""
    pages: list[list[Json]] = [[]]
    page_size = 0
    page_bytes = 0
    for block in body:
        block_size = blocks.size([block])
        block_bytes = _bytes(block)
        overflows = page_size + block_size > PAGE_SIZE or page_bytes + block_bytes > PAGE_BYTES
        if overflows or len(pages[-1]) == PAGE_BLOCKS:
            pages.append([])
            page_size = 0
            page_bytes = 0
        pages[-1].append(block)
        page_size += block_size
        page_bytes += block_bytes
    return pages


def _reader_pager(prompt: Prompt, page: int, last_page: int) -> list[Json]:
    buttons = []
    if page > 0:
        buttons.append(controls.button("Previous", "page:previous", str(page - 1)))
    if page < last_page:
        buttons.append(controls.button("Next", "page:next", str(page + 1)))
    position = small(plain(f"Page {page + 1} of {last_page + 1}"))
    return [position, *controls.actions("pages", prompt.id, buttons)]


def home(queue: Queue, banner: str = "", *, has_inbox: bool = False, sessions: SessionList | None = None) -> Json:
    """Draw the Home tab: the first open questions as cards, more as lines, sessions, and recent outcomes."""
    # The second line is always there, so that a receipt does not push the buttons down.
    body = [_header(_how_many_wait(queue)), small(plain(banner or _away_line(queue) or "This tab updates by itself."))]
    for prompt in queue.open[:HOME_CARDS]:
        body += _home_card(prompt)
        body.append({"type": "divider"})
    body += [blocks.line(prompt, 200) for prompt in queue.open[HOME_CARDS : HOME_CARDS + HOME_PAGE]]
    if queue.count > HOME_PAGE:
        body += _home_pager(queue)
    recent = []
    if queue.recent:
        recent = [_header("Recent outcomes"), *(blocks.line(prompt, 400) for prompt in queue.recent)]
    if sessions and sessions.count:
        body.append(_header("Sessions"))
        room = VIEW_BLOCKS - len(body) - 1  # the last line is about the inbox
        if room - len(recent) < FEWEST_SESSION_BLOCKS:
            recent = []
        body += session_blocks.rows(sessions, room - len(recent))
    body += recent
    if has_inbox:
        body.append(small(plain("For history and search, type /askbridge inbox.")))
    return {"type": "home", "blocks": body}


def _away_line(queue: Queue) -> str | None:
    return queue.away and f"{queue.away} {TO_COME_BACK}"


def _header(text: str) -> Json:
    return {"type": "header", "text": plain(text)}


def _home_card(prompt: Prompt) -> list[Json]:
    """Draw a small card, or only a line if the card would take more than its share of the tab."""
    card = blocks.draw(prompt, 0.15, threaded=False)
    if len(card) <= HOME_CARD_BLOCKS and _bytes(card) <= PAGE_BYTES // HOME_CARDS:
        return card
    return [blocks.line(prompt, 300)]


def _home_pager(queue: Queue) -> list[Json]:
    starts = {"Previous": queue.start - HOME_PAGE, "Next": queue.start + HOME_PAGE}
    buttons = []
    for label, start in starts.items():
        if 0 <= start < queue.count:
            buttons.append(controls.button(label, f"home:{label}", str(start)))
    page = queue.start // HOME_PAGE + 1
    pages = math.ceil(queue.count / HOME_PAGE)
    return [small(plain(f"Page {page} of {pages}")), *controls.actions("pages", "home", buttons)]


def listing(queue: Queue) -> Json:
    """Draw the reply to the slash command."""
    title = _how_many_wait(queue)
    body = [section(formatted(f"*{title}*"))]
    if away := _away_line(queue):
        body.append(small(plain(away)))
    body += [blocks.line(prompt, 150) for prompt in queue.open[:LISTED]]
    if queue.count > LISTED:
        body.append(small(plain(f"These are the first {LISTED}. The app's Home tab has them all.")))
    return {"text": title, "blocks": body}


def session_listing(title: str, sessions: SessionList) -> Json:
    """Draw the reply to a slash command about sessions."""
    if not sessions.count:
        return private("No session is on your routes.")
    rows = session_blocks.rows(sessions, blocks.MESSAGE_BLOCKS - 1)
    while blocks.size(rows) > blocks.MESSAGE_SIZE:
        rows = session_blocks.rows(sessions, len(rows) - 1)
    return {"text": title, "blocks": [section(formatted(f"*{title}*")), *rows]}


def _how_many_wait(queue: Queue) -> str:
    if queue.count == 0:
        return "Nothing is waiting for you"
    if queue.count == 1:
        return "1 question is waiting for you"
    return f"{queue.count} questions are waiting for you"


def private(text: str) -> Json:
    """Draw a message that only one person sees."""
    return {"text": fallback(text, 1_000), "blocks": [section(plain(text))]}


def told(receipt: Receipt) -> Json:
    """Draw the private note that tells someone what became of their message, with what they can do next."""
    prompt = receipt.prompt
    note = private(session_words.lasting_message(receipt, prompt))
    if prompt is None or receipt.offer is None:
        return note
    if receipt.offer.as_comment:
        note["blocks"].append(section(plain(receipt.words, 1_500)))
    note["blocks"] += controls.offered(prompt, receipt.offer)
    if receipt.offer.as_answer:
        note["blocks"].append(small(plain(wording.effect_of_sending(prompt))))
    return note
