"""Modals, the Home tab and private messages. Pure functions."""

from channels.slack import blocks, controls
from channels.slack.blocks import small
from channels.slack.mrkdwn import Json, fallback, formatted, markdown_sections, plain, plain_sections, section
from channels.text import wording
from channels.values import Prompt, Queue

PAGE_SIZE, PAGE_BLOCKS = 24_000, 80
HOME_CARDS, HOME_LINES = 6, 20
LISTED = 15


def _modal(title: str, body: list[Json], **more: object) -> Json:
    return {"type": "modal", "title": plain(title, 24), "close": plain("Close"), "blocks": body, **more}


def notice(text: str) -> Json:
    return _modal("askbridge", [section(plain(text))])


def reader(prompt: Prompt, page: int = 0) -> Json:
    """The whole question, a page at a time."""
    whole = plain_sections(prompt.question)
    if blocks.needs_list(prompt):
        whole += plain_sections(blocks.option_lines(prompt))
    pages: list[list[Json]] = [[]]
    used = 0
    for block in [*whole, *markdown_sections(prompt.context or "")]:
        used += blocks.size([block])
        if used > PAGE_SIZE or len(pages[-1]) == PAGE_BLOCKS:
            pages.append([])
            used = blocks.size([block])
        pages[-1].append(block)
    page = min(max(page, 0), len(pages) - 1)
    body = [blocks.heading(prompt), *pages[page]]
    if len(pages) > 1:
        turns = [("Previous", "page:previous", page - 1), ("Next", "page:next", page + 1)]
        buttons = [controls.button(label, name, str(to)) for label, name, to in turns if 0 <= to < len(pages)]
        body += [small(plain(f"Page {page + 1} of {len(pages)}")), *controls.actions("pages", prompt.id, buttons)]
    if prompt.outcome:
        return _modal(prompt.ref, body + blocks.settled(prompt.outcome))
    return _modal(
        prompt.ref, body + blocks.progress(prompt, 300) + controls.controls(prompt) + blocks.footer(prompt, False)
    )


def _form(prompt: Prompt, callback_id: str, label: str, element: Json, submit: str, *, hint: str = "") -> Json:
    field = {
        "type": "input",
        "block_id": "field",
        "label": plain(label, 200),
        "element": {**element, "action_id": "value"},
    }
    body = [section(plain(prompt.question)), field, *([small(plain(hint))] if hint else [])]
    # A submission names no channel or message, so the question travels in the view.
    return _modal(prompt.ref, body, callback_id=callback_id, private_metadata=prompt.id, submit=plain(submit, 24))


_TEXT_BOX = {"type": "plain_text_input", "multiline": True, "max_length": 3_000}


def own_words(prompt: Prompt) -> Json:
    if prompt.words_are_comments:
        hint = "The agent sees your comment. The question stays open until an option is chosen."
        return _form(prompt, "words", "Your comment", _TEXT_BOX, "Send comment", hint=hint)
    if prompt.irreversible:
        return _form(prompt, "words", "Your answer", _TEXT_BOX, "Confirm and send", hint="⚠️ This cannot be undone.")
    return _form(prompt, "words", "Your answer", _TEXT_BOX, "Send")


def option_note(prompt: Prompt, index: int) -> Json:
    return _form(prompt, f"note:{index}", "What should change?", _TEXT_BOX, prompt.options[index].label)


def hand_to(prompt: Prompt) -> Json:
    options = [{"text": plain(name, 75), "value": name} for name in prompt.hand_to[:100]]
    return _form(prompt, "hand", "Hand to", {"type": "static_select", "options": options}, "Hand over")


def home(queue: Queue, banner: str = "", *, has_inbox: bool = False) -> Json:
    body = [section(plain(banner))] if banner else []
    body.append({"type": "header", "text": plain(_waiting(queue))})
    for prompt in queue.open[:HOME_CARDS]:
        card = blocks.draw(prompt, 0.15, threaded=False)
        body += [*(card if len(card) < 10 else [blocks.line(prompt, 300)]), {"type": "divider"}]
    body += [blocks.line(prompt, 200) for prompt in queue.open[HOME_CARDS : HOME_CARDS + HOME_LINES]]
    if (more := len(queue.open) - HOME_CARDS - HOME_LINES) > 0:
        body.append(small(plain(f"{more} more will appear as these are answered.")))
    if queue.recent:
        body += [{"type": "header", "text": plain("Recent outcomes")}, *(blocks.line(p, 400) for p in queue.recent)]
    if has_inbox:
        body.append(small(plain("For history and search, type /askbridge inbox.")))
    return {"type": "home", "blocks": body}


def listing(queue: Queue) -> Json:
    """The reply to the slash command."""
    body = [section(formatted(f"*{_waiting(queue)}*")), *(blocks.line(prompt, 150) for prompt in queue.open[:LISTED])]
    if len(queue.open) > LISTED:
        body.append(small(plain(f"These are the first {LISTED}. The app's Home tab shows more.")))
    return {"text": _waiting(queue), "blocks": body}


def _waiting(queue: Queue) -> str:
    count = len(queue.open)
    return (
        f"{count} question{'s are' if count > 1 else ' is'} waiting for you" if count else "Nothing is waiting for you"
    )


def private(text: str) -> Json:
    return {"text": fallback(text, 1_000), "blocks": [section(plain(text))]}


def offer(prompt: Prompt, words: str, draft: str) -> Json:
    """Asks the author of a message in a channel's thread whether it was meant for the agent."""
    send = controls.button("Send as the answer", "send_draft", draft, style="primary")
    effect = "It goes to the agent as a comment." if prompt.words_are_comments else "It will close the question."
    if prompt.irreversible and not prompt.words_are_comments:
        send["confirm"] = controls.confirmation(f"Send this as your answer to {prompt.ref}?")
    text = f"Was that your answer to {prompt.ref}? Nothing has been sent. {effect}"
    hint = [small(plain(wording.how_to_reply(prompt)))] if prompt.words_are_comments else []
    body = [section(plain(text)), section(plain(words, 1_500)), *controls.actions("offer", prompt.id, [send]), *hint]
    return {"text": text, "blocks": body}
