"""Text on its way to and from Slack.

Agent text goes out as `plain_text`, or as verbatim mrkdwn where that cannot change how it reads.
"""

import re
from collections.abc import Iterator
from typing import Any

from channels.text import markup
from channels.text.markup import BOLD, CODE, END_BOLD, END_CODE, Block
from channels.text.plain import escape_controls, one_line

Json = dict[str, Any]

SECTION = 2_900  # Slack takes 3,000
MOST_LISTED_ADDRESSES = 10
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
# Slack has no escape for these: it would take them as formatting, an emoji or a quote.
_WOULD_FORMAT = re.compile(r"[*~`]|(?<![^\W_])_|_(?![^\W_])|:[\w+-]++:|^&gt;", re.MULTILINE)
_CODE_SPAN = re.compile(f"{CODE}[^{END_CODE}]*+{END_CODE}")
_AS_MRKDWN = str.maketrans({BOLD: "*", END_BOLD: "*", CODE: "`", END_CODE: "`"})
_AS_PLAIN = str.maketrans({BOLD: "", END_BOLD: "", CODE: "`", END_CODE: "`"})


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def units(text: str) -> int:
    """Measure text as Slack does, in UTF-16 code units."""
    return len(text.encode("utf-16-le", "replace")) // 2


def _take(text: str, limit: int) -> int:
    """How many characters fit once escaped."""
    end = min(len(text), limit)
    while (over := units(escape(text[:end])) - limit) > 0:
        end -= max(1, over // len("&amp;"))
    return end


def fits(text: str, limit: int) -> bool:
    return _take(text, limit) == len(text)


def clip(text: str, limit: int) -> str:
    """Escape, and cut to the limit with an ellipsis."""
    return escape(text) if fits(text, limit) else escape(text[: _take(text, limit - 1)]) + "…"


def chunks(text: str, limit: int) -> Iterator[str]:
    """Escaped pieces within the limit, cut at a line's end where there is one."""
    while text:
        end = _take(text, limit)
        if end < len(text):
            end = text.rfind("\n", end // 2, end) + 1 or end
        piece, text = text[:end], text[end:]
        if piece.strip():
            yield escape(piece.removesuffix("\n"))


def plain(text: str, limit: int = SECTION) -> Json:
    return {"type": "plain_text", "text": clip(escape_controls(text), limit) or " ", "emoji": False}


def formatted(text: str) -> Json:
    """Our own mrkdwn. Without `verbatim`, a bare @here would still notify."""
    return {"type": "mrkdwn", "text": text, "verbatim": True}


def fallback(text: str, limit: int = 300) -> str:
    """Make text safe for a message's top-level `text`, which is mrkdwn with no verbatim switch."""
    return clip(one_line(text).replace("@", "@\u2060").replace("`", "ˋ"), limit)


def section(text: Json, **more: object) -> Json:
    """Make a section. Without `expand`, Slack may fold the end of a command away behind "see more"."""
    return {"type": "section", "text": text, "expand": True, **more}


def plain_sections(text: str, limit: int = SECTION) -> list[Json]:
    return [
        section({"type": "plain_text", "text": piece, "emoji": False}) for piece in chunks(escape_controls(text), limit)
    ]


def links_of(text: str, limit: int = SECTION) -> str:
    """List the addresses in plain text as links, since `plain_text` can hold none."""
    found = markup.addresses(escape(text))[:MOST_LISTED_ADDRESSES]
    while units(listing := "\n".join(map("<{}>".format, found))) >= limit:
        found.pop()
    return listing


def markdown_sections(text: str, limit: int = SECTION) -> Iterator[Json]:
    """A context as section blocks, in order and with nothing left out."""
    pending = ""
    for block in markup.blocks(text):
        for is_plain, piece in _pieces(block, limit):
            if pending and (is_plain or units(pending) + units(piece) > limit):
                yield section(formatted(pending.rstrip("\n")))
                pending = ""
            if is_plain:
                yield from plain_sections(piece, limit)
            elif piece:
                pending += piece + ("\n" if block.kind == "heading" or piece.endswith("```") else "\n\n")
    if pending:
        yield section(formatted(pending.rstrip("\n")))


def _pieces(block: Block, limit: int) -> list[tuple[bool, str]]:
    """Give a block as pieces of mrkdwn, or of plain text (marked True) where mrkdwn would show something else."""
    if block.kind in ("code", "diff", "text", "table"):
        return _code(block, limit)
    text = escape(block.text)
    bare = markup.without_addresses(_CODE_SPAN.sub("x", text))
    drawn = markup.with_links(text, "<{}>".format)
    if block.kind == "heading":
        drawn = BOLD + drawn.replace(BOLD, "").replace(END_BOLD, "") + END_BOLD
    if _WOULD_FORMAT.search(bare) or (block.may_be_a_command and CODE in text) or units(drawn) > limit:
        return [(True, block.text.translate(_AS_PLAIN)), (False, links_of(block.text, limit))]
    return [(False, drawn.translate(_AS_MRKDWN))]


def _code(block: Block, limit: int) -> list[tuple[bool, str]]:
    code = block.source or block.text
    if "```" in code:  # it would end the block
        return [(True, code)]
    pieces = [(False, f"```\n{piece}\n```") for piece in chunks(code, limit - 9)]
    # A command or a diff is left exactly as it is. A log's or a table's addresses are there to be followed.
    return [*pieces, (False, links_of(code, limit))] if block.kind in ("text", "table") else pieces


def as_typed(text: str) -> str:
    """Undo what Slack does to a message: first its links and mentions, then its three entities."""

    def resolve(match: re.Match[str]) -> str:
        target, _, label = match[1].partition("|")
        if target[0] in "@#":
            return target[0] + (label or target[1:])
        if target[0] == "!":
            return label or "@" + target[1:]
        bare = re.sub(r"^(?:https?://|mailto:|tel:)", "", target)
        return target if not label else label if label in (target, bare) else f"{label} ({target})"

    characters = {entity: character for character, entity in _ENTITIES.items()}
    return re.sub("&(?:amp|lt|gt);", lambda match: characters[match[0]], re.sub(r"<([^<>|][^<>]*)>", resolve, text))
