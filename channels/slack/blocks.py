"""Cards as Block Kit messages. Pure functions of a `Card`, always within Slack's limits."""

import json
import re
from collections.abc import Iterator

from channels.slack import controls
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
from channels.text import wording
from channels.text.plain import one_line, shorten, visible
from channels.values import Card, Outcome, Prompt, Remark

MESSAGE_SIZE = 9_500  # Slack refuses a message from about 11,000
CONTEXT_BLOCKS = 12
SHOWN_COMMENTS = 3
_SLACK_ID = re.compile(r"[UW][A-Z0-9]{2,}")
_ICONS = {"answered": "✅", "declined": "🚫", "expired": "⌛", "cancelled": "↩️", "default": "⌛", "relayed": "🤖"}


def size(blocks: list[Json]) -> int:
    return units(json.dumps(blocks, ensure_ascii=False))


def small(*elements: Json) -> Json:
    return {"type": "context", "elements": list(elements)}


def marker(card: Card) -> str:
    """The block id by which a card is found again in a channel's history."""
    return f"digest:{card.id}" if card.digest else f"card:{card.prompt.id}"


def versions(card: Card) -> Iterator[Json]:
    """The message, then simpler ones for when Slack refuses it. The last has no blocks, and is answered by reply."""
    prompt = card.prompt
    if card.digest:
        text = f"Your digest: {len(card.prompts)} question{'s' * (len(card.prompts) != 1)}"
        yield {"text": text, "blocks": _digest(card, text)}
        yield {"text": f"{text}. Open this app's Home tab to answer. ({marker(card)})", "blocks": []}
        return
    text = fallback(f"{prompt.ref}: {prompt.question}")
    if prompt.outcome:
        text = f"{text} — {fallback(wording.outcome_line(prompt.outcome))}"
    yield {"text": text, "blocks": _card(card)}
    yield {"text": text, "blocks": _simple(card)}
    if not prompt.outcome:
        options = "".join(f"\n{fallback(label, 100)}" for label in controls.numbered_labels(prompt, 60))
        text = f"{text}{options}\nIn this thread: {fallback(wording.how_to_reply(prompt))}"
    yield {"text": f"{text}\n({marker(card)})", "blocks": []}


def _card(card: Card) -> list[Json]:
    for share in (1, 0.6, 0.35, 0.2, 0.1):
        blocks = draw(card.prompt, share, card.mentions)
        if card.handed_by and not card.prompt.outcome:
            blocks.insert(1, small(plain(f"👉 {wording.handed(card.handed_by, card.prompt)}", 300)))
        if size(blocks) <= MESSAGE_SIZE:
            blocks[0]["block_id"] = marker(card)
            return blocks
    return _simple(card)


def _simple(card: Card) -> list[Json]:
    prompt = card.prompt
    head = section(plain(f"{prompt.ref} · {wording.asker(prompt)}\n{prompt.question}", 600), block_id=marker(card))
    if prompt.outcome:
        return [head, section(plain(wording.outcome_line(prompt.outcome), 600))]
    return [
        head,
        small(plain("This card is cut short. Read all before you answer.")),
        *controls.controls(prompt, read_all=True),
    ]


def draw(prompt: Prompt, share: float, mentions: tuple[str, ...] = (), *, threaded: bool = True) -> list[Json]:
    """One question, each part cut to `share` of its usual room. It is `threaded` if it has a thread to itself."""
    room = int(SECTION * share)
    blocks = [heading(prompt, () if prompt.outcome else mentions), section(plain(prompt.question, room))]
    cut, context_cut = not fits(visible(prompt.question), room), False
    if links := links_of(prompt.question, room // 3):
        blocks.append(small(formatted(links)))
    if prompt.context:
        context, context_cut = _context(prompt.context, room)
        blocks += context
    blocks += attached(prompt, room)
    if prompt.is_form and not prompt.outcome:
        listing = field_lines(prompt)
        if not fits(listing, room):
            listing, cut = field_lines(prompt, max(20, room // len(prompt.fields) - 1)), True
        blocks += plain_sections(listing)
    if prompt.outcome:
        blocks += settled(prompt.outcome, room)
        cut = cut or not fits(visible(said(prompt.outcome)), room - 3)
        if voters := wording.voters(prompt):
            blocks.append(small(plain(voters, 600)))
        read_all = [controls.button("Read all", "read")] if cut or context_cut else []
        if prompt.afterword:
            blocks.append(small(plain(prompt.afterword, 600)))
        if prompt.granted_until:
            in_force = f"Its grant is in force until {_date(prompt.granted_until)}. {wording.grant_uses(prompt)}"
            blocks.append(small(formatted(in_force)))
        return blocks + controls.actions("more", prompt.id, [*read_all, *controls.way_back(prompt)])
    if needs_list(prompt):
        listing = option_lines(prompt)
        if not fits(listing, room):
            listing, cut = option_lines(prompt, room // len(prompt.options)), True
        blocks += plain_sections(listing)
    if cut:
        blocks.append(small(formatted("✂️ *Cut to fit.* Press *Read all* for the whole question.")))
    buttons = controls.controls(prompt, read_all=cut or context_cut)
    return blocks + progress(prompt, room // 10) + buttons + footer(prompt, threaded)


def heading(prompt: Prompt, mentions: tuple[str, ...] = ()) -> Json:
    lead = " ".join([*(f"<@{user}>" for user in mentions[:30]), f"*{prompt.ref}*"])
    warning = [formatted("⚠️ *Cannot be undone*")] if prompt.irreversible and not prompt.outcome else []
    return small(formatted(lead), plain(wording.asker(prompt), 400), *warning)


def _context(context: str, room: int) -> tuple[list[Json], bool]:
    """Draw as much of a context as there is room for, and say whether it was cut. A line marks the cut."""
    shown: list[Json] = []
    left = room
    for block in markdown_sections(context, max(100, room // 2)):
        left -= units(block["text"]["text"])
        if left < 0 or len(shown) == CONTEXT_BLOCKS:
            lines = context.count("\n") + 1
            whole = f"{lines:,} lines" if lines > CONTEXT_BLOCKS else f"{len(context):,} characters"
            return [
                *shown,
                small(formatted(f"✂️ *Cut to fit:* the context goes on from here. Press *Read all* for its {whole}.")),
            ], True
        shown.append(block)
    return shown, False


def attached(prompt: Prompt, room: int = SECTION) -> list[Json]:
    """Name the files, and say where they are whether or not Slack takes them."""
    if not prompt.attachments:
        return []
    names = ", ".join(f"{file.name} ({wording.size(file)})" for file in prompt.attachments)
    return [small(plain(f"📎 {names}", max(200, room // 3)), formatted(f"On its page: <{prompt.page}>"))]


def field_lines(prompt: Prompt, room_each: int | None = None) -> str:
    # Further lines are indented, so that a default cannot pose as another field.
    lines = [f"• {field.label}: {wording.proposed(field)}".replace("\n", "\n    │ ") for field in prompt.fields]
    return "\n".join(shorten(line, room_each) if room_each else line for line in lines)


def needs_list(prompt: Prompt) -> bool:
    """Whether the buttons alone leave something unsaid."""
    described = any(option.description or wording.tags(prompt, option) for option in prompt.options)
    return described or not controls.fit_buttons(prompt)


def option_lines(prompt: Prompt, room_each: int | None = None) -> str:
    labels = controls.numbered_labels(prompt, room_each or 10_000, max(40, room_each or 100_000))
    lines = []
    for label, option in zip(labels, prompt.options, strict=True):
        line = label + "".join(f" ({tag})" for tag in wording.tags(prompt, option))
        left = room_each - len(line) if room_each else 100_000
        lines.append(
            f"{line} — {shorten(one_line(option.description), left)}" if option.description and left > 20 else line
        )
    return "\n".join(lines)


def progress(prompt: Prompt, room: int) -> list[Json]:
    blocks = [small(plain(wording.tally(prompt), max(200, room * 3)))] if prompt.quorum > 1 else []
    notes = [Remark(f"{vote.by} ({vote.text})", vote.note) for vote in prompt.votes if vote.note]
    comments = [*prompt.comments, *notes][-SHOWN_COMMENTS:]
    return blocks + [small(plain(f"💬 {comment.by}: {one_line(comment.text)}", max(60, room))) for comment in comments]


def footer(prompt: Prompt, threaded: bool) -> list[Json]:
    hint = "Or reply in the thread."
    if prompt.is_form:
        hint = f"Or in the thread: {wording.how_to_reply(prompt)}"
    elif prompt.options and not needs_list(prompt) and len(prompt.options) <= controls.MOST_BUTTONS:
        hint = f"Or reply in the thread: {'   '.join(controls.numbered_labels(prompt, controls.BUTTON_WIDTH, 200))}"
    elements = [plain(hint, 600)] if threaded else []
    if prompt.expires_at:
        elements.append(formatted(f"Expires {_date(prompt.expires_at)}"))
    if prompt.default:
        elements.append(plain(f"Default: {one_line(prompt.default)}", 100))
    return [small(*elements)] if elements else []


def said(outcome: Outcome) -> str:
    return "\n".join(wording.what_was_said(outcome))


def settled(outcome: Outcome, room: int = SECTION) -> list[Json]:
    by = outcome.by or ""
    linked = f"<@{by}>" if outcome.via == "slack" and _SLACK_ID.fullmatch(by) else escape(by)
    icon = _ICONS.get(outcome.via or "") or _ICONS["declined" if outcome.denies else outcome.status]
    if outcome.taken_back:
        icon = _ICONS["cancelled"]
    how = formatted(f"{wording.how_closed(outcome, linked)} · {_date(outcome.at)}")
    return [
        section(plain(f"{icon} {said(outcome) or wording.how_closed(outcome).partition(' by ')[0]}", room)),
        small(how),
    ]


def _date(at: float) -> str:
    return f"<!date^{int(at)}^{{date_short_pretty}} at {{time}}|{wording.when(at)}>"


def line(prompt: Prompt, room: int) -> Json:
    """A question in one block, for lists. Its button opens the whole question."""
    if prompt.outcome:
        asked = shorten(one_line(prompt.question), room // 3)
        return section(plain(f"{prompt.ref} {asked}\n{wording.outcome_line(prompt.outcome)}", room))
    title = plain(f"{prompt.ref} {one_line(prompt.question)}", room)
    return section(title, block_id=f"line:{prompt.id}", accessory=controls.button("Answer…", "read"))


def _digest(card: Card, title: str) -> list[Json]:
    head = section(formatted(f"*{title}*"), block_id=marker(card))
    blocks = [
        head,
        *(block for prompt in card.prompts for block in ({"type": "divider"}, *draw(prompt, 0.2, threaded=False))),
    ]
    if len(blocks) <= 50 and size(blocks) <= MESSAGE_SIZE:
        return blocks
    return [head, *(line(prompt, 80) for prompt in card.prompts)]
