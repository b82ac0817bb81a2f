"""Cards as Block Kit messages. Pure functions of a `Card`, always within Slack's limits."""

import json
import re
from collections.abc import Iterator

from channels.slack import controls, session_blocks
from channels.slack.mrkdwn import (
    SECTION,
    Json,
    escape,
    fallback,
    fits,
    formatted,
    links_of,
    markdown_sections,
    plain,
    plain_sections,
    section,
    units,
)
from channels.text import session_words, wording
from channels.text.plain import escape_controls, one_line, shorten
from channels.values import Card, Note, Outcome, Prompt, Remark

MESSAGE_SIZE = 9_500  # Slack refuses a message from about 11,000
MESSAGE_BLOCKS = 50
CONTEXT_BLOCKS = 12
SHOWN_COMMENTS = 3
MENTION_TO_WRITE = "To write to the agent, mention this app."
_SHARES = (1, 0.6, 0.35, 0.2, 0.1)  # of each part's usual room, tried in turn until the card fits
_UNLIMITED = 100_000  # as room for a line
_SLACK_ID = re.compile(r"[UW][A-Z0-9]{2,}")
_ICONS = {
    "answered": "✅",
    "declined": "🚫",
    "expired": "⌛",
    "cancelled": "↩️",
    "sent": "📣",
    "default": "⌛",
    "relayed": "🤖",
}


def size(blocks: list[Json]) -> int:
    """Measure blocks as Slack does for its limit on a message."""
    return units(json.dumps(blocks, ensure_ascii=False))


def small(*elements: Json) -> Json:
    """Draw a line of small print, which Slack calls a context block."""
    return {"type": "context", "elements": list(elements)}


def marker(card: Card) -> str:
    """Give the block id by which a card is found again in a channel's history."""
    if card.digest:
        return f"digest:{card.id}"
    return f"card:{card.prompt.id}"


def versions(card: Card) -> Iterator[Json]:
    """Yield a card's message, then simpler ones in case Slack refuses it. The last is answered by reply alone."""
    if card.digest:
        text = f"Your digest: {wording.counted(len(card.prompts), 'question')}"
        yield {"text": text, "blocks": _digest(card, text)}
        yield {"text": f"{text}. Open this app's Home tab to answer. ({marker(card)})", "blocks": []}
        return
    prompt = card.prompt
    text = fallback(f"{session_words.with_folder(prompt.ref, prompt)}: {prompt.question}")
    if prompt.outcome and not prompt.is_notice:
        text += f" — {fallback(wording.outcome_line(prompt.outcome))}"
    yield {"text": text, "blocks": _full_card(card)}
    yield {"text": text, "blocks": _short_card(card)}
    if not prompt.outcome:
        for label in controls.numbered_labels(prompt, 60):
            text += f"\n{fallback(label, 100)}"
        text += f"\nIn this thread: {fallback(wording.how_to_reply(prompt))}"
    yield {"text": f"{text}\n({marker(card)})", "blocks": []}


def _full_card(card: Card) -> list[Json]:
    """Draw as much of a card as fits in a message."""
    for share in _SHARES:
        blocks = draw(card.prompt, share, card.mentions) + session_blocks.on_card(card.prompt)
        if card.handed_by and not card.prompt.outcome:
            blocks.insert(1, small(plain(f"👉 {wording.handed_over_line(card.handed_by, card.prompt)}", 300)))
        if size(blocks) <= MESSAGE_SIZE:
            blocks[0]["block_id"] = marker(card)
            return blocks
    return _short_card(card)


def _short_card(card: Card) -> list[Json]:
    """Draw only the question, with its buttons or its outcome."""
    prompt = card.prompt
    head = section(plain(f"{prompt.ref} · {wording.asker(prompt)}\n{prompt.question}", 600), block_id=marker(card))
    of_session = session_blocks.on_card(prompt)
    if prompt.is_for_owner:
        return [head, *_notice_part(prompt, is_cut=True), *of_session]
    if prompt.outcome:
        return [head, section(plain(wording.outcome_line(prompt.outcome), 600)), *standing(prompt), *of_session]
    return [
        head,
        *standing(prompt),
        small(plain("This card is cut short. Read all before you answer.")),
        *controls.controls(prompt, read_all=True),
        *of_session,
    ]


def draw(prompt: Prompt, share: float, mentions: tuple[str, ...] = (), *, threaded: bool = True) -> list[Json]:
    """Draw one question, each part cut to `share` of its usual room. It is `threaded` if it has a thread to itself."""
    if prompt.pickup == "user_is_back":
        return _settled(prompt)
    room = int(SECTION * share)
    blocks = [heading(prompt, mentions), section(plain(prompt.question, room))]
    is_cut = not fits(escape_controls(prompt.question), room)
    if links := links_of(prompt.question, room // 3):
        blocks.append(small(formatted(links)))
    context, context_is_cut = _context(prompt.context, room, "message" if prompt.is_for_owner else "context")
    blocks += context
    blocks += attached(prompt, room)
    if prompt.is_notice:
        return blocks + _notice_part(prompt, is_cut=is_cut or context_is_cut)
    if prompt.outcome:
        return blocks + _closed_part(prompt, prompt.outcome, room, is_cut=is_cut or context_is_cut)

    lists, lists_are_cut = _fields_and_options(prompt, room)
    blocks += lists
    is_cut |= lists_are_cut
    if is_cut:  # a context marks its own cut
        blocks.append(small(formatted("✂️ *Cut to fit.* Press *Read all* for the whole question.")))
    blocks += votes_and_comments(prompt, room // 10)
    blocks += standing(prompt)
    blocks += controls.controls(prompt, read_all=is_cut or context_is_cut, ask_back=not threaded)
    return blocks + footer(prompt, threaded=threaded)


def _settled(prompt: Prompt) -> list[Json]:
    """Draw a session's last message in small print, since the user has seen it at the terminal."""
    excerpt = shorten(one_line(prompt.question), 120)
    is_cut = excerpt != prompt.question or bool(prompt.context)
    return [heading(prompt), small(plain(excerpt)), *_notice_part(prompt, is_cut=is_cut)]


def _notice_part(prompt: Prompt, *, is_cut: bool) -> list[Json]:
    """Draw what follows a notice's text."""
    blocks = []
    if is_cut:
        blocks += controls.actions("more", prompt.id, [controls.button("Read all", "read")])
    blocks += standing(prompt)
    hint = "No answer is needed. You can write to the agent in the thread."
    if prompt.is_for_owner:
        hint = session_words.notice_hint(prompt, "Reply in the thread")
    if hint:
        blocks.append(small(plain(hint)))
    return blocks


def standing(prompt: Prompt) -> list[Json]:
    """Draw what has become of an approval's call, and whether the agent has the latest answer or comment."""
    blocks = []
    if prompt.execution_note:
        blocks.append(small(plain(prompt.execution_note, 600)))
    if pickup := session_words.pickup_line(prompt):
        icon = "⏳" if session_words.is_held_up(prompt) else "✓"
        blocks.append(small(plain(f"{icon} {pickup}")))
    return blocks


def _fields_and_options(prompt: Prompt, room: int) -> tuple[list[Json], bool]:
    """Draw the lists of an open question's fields and options, and say whether either was cut."""
    blocks = []
    is_cut = False
    if prompt.is_form:
        listing = field_lines(prompt)
        if not fits(listing, room):
            listing = field_lines(prompt, max(20, room // len(prompt.fields) - 1))
            is_cut = True
        blocks += plain_sections(listing)
    if needs_option_list(prompt):
        listing = option_lines(prompt)
        if not fits(listing, room):
            listing = option_lines(prompt, room // len(prompt.options))
            is_cut = True
        blocks += plain_sections(listing)
    return blocks, is_cut


def _closed_part(prompt: Prompt, outcome: Outcome, room: int, *, is_cut: bool) -> list[Json]:
    """Draw what takes the place of the buttons once a question has closed."""
    blocks = outcome_blocks(outcome, room)
    if voters := wording.voters(prompt):
        blocks.append(small(plain(voters, 600)))
    blocks += standing(prompt)
    if prompt.granted_until:
        in_force = f"Its grant is in force until {_date(prompt.granted_until)}. {wording.grant_uses(prompt)}"
        blocks.append(small(formatted(in_force)))
    buttons = []
    answer_is_cut = not fits(escape_controls(answer_text(outcome)), room - 3)
    if is_cut or answer_is_cut:
        buttons.append(controls.button("Read all", "read"))
    buttons += controls.revoke_button(prompt)
    return blocks + controls.actions("more", prompt.id, buttons)


def heading(prompt: Prompt, mentions: tuple[str, ...] = ()) -> Json:
    """Draw a card's first line. Only an open question mentions people, or warns that it cannot be undone."""
    ref = f"*{prompt.ref}*"
    asker = plain(wording.asker(prompt), 400)
    if prompt.outcome:
        return small(formatted(ref), asker)
    mentioned = "".join(f"<@{user}> " for user in mentions[:30])
    elements = [formatted(mentioned + ref), asker]
    if prompt.irreversible:
        elements.append(formatted("⚠️ *Cannot be undone*"))
    return small(*elements)


def agent_message(prompt: Prompt, note: Note, *, in_channel: bool = False) -> Json:
    """Draw an agent's message for a card's thread. It has no buttons that answer, since it is never redrawn."""
    heading = small(plain(wording.message_heading(prompt), 400))
    for share in _SHARES:
        body, is_cut = _context(note.text, int(MESSAGE_SIZE // 2 * share), name="message")
        if size(body) <= MESSAGE_SIZE * 2 // 3:
            break
    if is_cut:
        body += controls.actions("more", prompt.id, [controls.button("Read all", "read")])
    body += attached(prompt)
    stands = [plain(wording.how_it_stands(prompt), 400)]
    if not prompt.outcome:
        stands.append(plain(f"Use the card's buttons, or reply here. {_how_to_pick(prompt)}".strip(), 600))
    if in_channel:
        stands.append(plain(MENTION_TO_WRITE))
    text = fallback(f"{session_words.with_folder(prompt.agent, prompt)}: {note.text[:1_000]}")
    return {"text": text, "blocks": [heading | {"block_id": message_marker(note)}, *body, small(*stands)]}


def message_marker(note: Note) -> str:
    return f"message:{note.id}"


def _context(context: str | None, room: int, name: str = "context") -> tuple[list[Json], bool]:
    """Draw as much of a context as there is room for, and say whether it was cut. A line marks the cut."""
    if not context:
        return [], False
    shown: list[Json] = []
    left = room
    for block in markdown_sections(context, max(100, room // 2)):
        left -= units(block["text"]["text"])
        if left < 0 or len(shown) == CONTEXT_BLOCKS:
            cut = f"✂️ *Cut to fit:* the {name} goes on from here. Press *Read all* for its {_length(context)}."
            shown.append(small(formatted(cut)))
            return shown, True
        shown.append(block)
    return shown, False


def _length(context: str) -> str:
    lines = context.count("\n") + 1
    if lines > CONTEXT_BLOCKS:
        return f"{lines:,} lines"
    return f"{len(context):,} characters"


def attached(prompt: Prompt, room: int = SECTION) -> list[Json]:
    """Name the files, and say where they are whether or not Slack takes them."""
    if not prompt.attachments:
        return []
    names = ", ".join(f"{file.name} ({wording.file_size(file)})" for file in prompt.attachments)
    return [small(plain(f"📎 {names}", max(200, room // 3)), formatted(f"On its page: <{prompt.page}>"))]


def field_lines(prompt: Prompt, room_each: int | None = None) -> str:
    """List a form's fields with their defaults."""
    lines = []
    for field in prompt.fields:
        line = f"• {field.label}: {wording.shown_default(field)}"
        line = line.replace("\n", "\n    │ ")  # so that a default cannot pose as another field
        if room_each:
            line = shorten(line, room_each)
        lines.append(line)
    return "\n".join(lines)


def needs_option_list(prompt: Prompt) -> bool:
    """Say whether the options must be listed, since their buttons alone leave something unsaid."""
    described = any(option.description or wording.tags(prompt, option) for option in prompt.options)
    return described or not controls.fit_buttons(prompt)


def option_lines(prompt: Prompt, room_each: int | None = None) -> str:
    """List the options, each with its tags and as much of its description as there is room for."""
    room = room_each or _UNLIMITED
    labels = controls.numbered_labels(prompt, room, max(40, room))
    lines = []
    for label, option in zip(labels, prompt.options, strict=True):
        line = label + "".join(f" ({tag})" for tag in wording.tags(prompt, option))
        left = room - len(line)
        if option.description and left > 20:
            line += f" — {shorten(one_line(option.description), left)}"
        lines.append(line)
    return "\n".join(lines)


def votes_and_comments(prompt: Prompt, room: int) -> list[Json]:
    """Draw the tally of an open question, and its latest comments."""
    blocks = []
    if prompt.quorum > 1:
        blocks.append(small(plain(wording.tally(prompt), max(200, room * 3))))
    notes = [Remark(f"{vote.by} ({vote.text})", vote.note) for vote in prompt.votes if vote.note]
    comments = [*prompt.exchange, *notes]
    for comment in comments[-SHOWN_COMMENTS:]:
        blocks.append(small(plain(f"💬 {wording.comment_line(comment, SECTION)}", max(60, room))))
    return blocks


def footer(prompt: Prompt, *, threaded: bool) -> list[Json]:
    """Draw an open question's small print: how to reply, its deadline and its default."""
    elements = []
    if threaded:
        elements.append(plain(_reply_hint(prompt), 600))
    if prompt.expires_at:
        elements.append(formatted(f"Expires {_date(prompt.expires_at)}"))
    if prompt.default:
        elements.append(plain(f"Default: {one_line(prompt.default)}", 100))
    if not elements:
        return []
    return [small(*elements)]


def _reply_hint(prompt: Prompt) -> str:
    if prompt.is_form:
        return f"Or in the thread: {wording.how_to_reply(prompt)}"
    has_buttons = 0 < len(prompt.options) <= controls.MOST_BUTTONS
    if has_buttons and not needs_option_list(prompt):  # nothing else shows the options' numbers
        labels = controls.numbered_labels(prompt, controls.BUTTON_WIDTH, 200)
        return f"Or reply in the thread: {'   '.join(labels)}. You can ask back there too."
    return "Or reply in the thread. You can ask back there too."


def _how_to_pick(prompt: Prompt) -> str:
    if prompt.is_form or prompt.irreversible:
        return wording.how_to_reply(prompt)
    if len(prompt.options) > controls.MOST_BUTTONS:
        return ""
    return "   ".join(controls.numbered_labels(prompt, controls.BUTTON_WIDTH, 200))


def answer_text(outcome: Outcome) -> str:
    """Give what was answered, with any note on a line of its own."""
    return "\n".join(wording.what_was_said(outcome))


def outcome_blocks(outcome: Outcome, room: int = SECTION) -> list[Json]:
    """Draw an outcome: what was answered, and then by whom, where and when."""
    headline = answer_text(outcome) or wording.closed_as(outcome)
    how = f"{wording.how_closed(outcome, _closer(outcome))} · {_date(outcome.at)}"
    return [section(plain(f"{_icon(outcome)} {headline}", room)), small(formatted(how))]


def _closer(outcome: Outcome) -> str:
    """Name who closed a question, as a link if they did so in Slack."""
    by = outcome.by or ""
    if outcome.via == "slack" and _SLACK_ID.fullmatch(by):
        return f"<@{by}>"
    return escape(by)


def _icon(outcome: Outcome) -> str:
    if outcome.taken_back:
        return _ICONS["cancelled"]
    if outcome.via in _ICONS:
        return _ICONS[outcome.via]
    if outcome.denies:
        return _ICONS["declined"]
    return _ICONS[outcome.status]


def _date(at: float) -> str:
    return f"<!date^{int(at)}^{{date_short_pretty}} at {{time}}|{wording.format_time(at)}>"


def line(prompt: Prompt, room: int) -> Json:
    """Draw a question in one block, for lists. Its button opens the whole question."""
    lead = prompt.ref
    if folder := session_words.label(prompt):
        lead += f" in {folder}:"
    if prompt.outcome:
        asked = shorten(one_line(prompt.question), room // 3)
        lines = [f"{lead} {asked}", wording.outcome_line(prompt.outcome)]
        if session_words.is_held_up(prompt):
            lines[1:] = [shorten(lines[1], room // 3), f"⏳ {session_words.pickup_line(prompt)}"]
        return section(plain("\n".join(lines), room))
    title = plain(f"{lead} {one_line(prompt.question)}", room)
    return section(title, block_id=f"line:{prompt.id}", accessory=controls.button("Answer…", "read"))


def _digest(card: Card, title: str) -> list[Json]:
    """Draw each question as a small card, or as a line if the cards do not fit in one message."""
    head = section(formatted(f"*{title}*"), block_id=marker(card))
    blocks = [head]
    for prompt in card.prompts:
        blocks.append({"type": "divider"})
        blocks += draw(prompt, 0.2, threaded=False)
    if len(blocks) <= MESSAGE_BLOCKS and size(blocks) <= MESSAGE_SIZE:
        return blocks
    return [head, *(line(prompt, 80) for prompt in card.prompts)]
