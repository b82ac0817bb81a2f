"""Text on its way to and from Slack.

Agent text goes out as `plain_text`, or as verbatim mrkdwn where that cannot change how it reads.
"""

import re
from collections.abc import Iterator
from typing import Any

from markdown_it.token import Token

from channels.text import markup
from channels.text.plain import one_line, visible

Json = dict[str, Any]

SECTION = 2_900  # Slack takes 3,000
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}
# Slack has no escape for these: it would take them as formatting or as an emoji.
_WOULD_FORMAT = re.compile(r"[*~`]|(?<![^\W_])_|_(?![^\W_])|:[\w+-]+:")
_MARKS = {
    "strong_open": "*",
    "strong_close": "*",
    "em_open": "_",
    "em_close": "_",
    "softbreak": "\n",
    "hardbreak": "\n",
}


def escape(text: str) -> str:
    return text.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def units(text: str) -> int:
    """Measure text as Slack does, in UTF-16 code units."""
    return len(text.encode("utf-16-le", "replace")) // 2


def _take(text: str, limit: int) -> int:
    """How many characters fit once escaped."""
    if len(text) * len("&amp;") <= limit:
        return len(text)
    used = 0
    for index, character in enumerate(text[: limit + 1]):
        used += len(_ENTITIES.get(character, "")) or (2 if character > "\uffff" else 1)
        if used > limit:
            return index
    return len(text)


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
    return {"type": "plain_text", "text": clip(visible(text), limit) or " ", "emoji": False}


def formatted(text: str) -> Json:
    """Our own mrkdwn. Without `verbatim`, a bare @here would still notify."""
    return {"type": "mrkdwn", "text": text, "verbatim": True}


def fallback(text: str, limit: int = 300) -> str:
    """Make text safe for a message's top-level `text`, which is mrkdwn with no verbatim switch."""
    return clip(one_line(text).replace("@", "@\u2060").replace("`", "ˋ"), limit)


def plain_sections(text: str, limit: int = SECTION) -> list[Json]:
    pieces = chunks(visible(text), limit)
    return [{"type": "section", "text": {"type": "plain_text", "text": piece, "emoji": False}} for piece in pieces]


def markdown_sections(text: str, limit: int = SECTION) -> Iterator[Json]:
    """Markdown as section blocks, in order and with nothing left out."""
    pending = ""
    for kind, piece in _pieces(text, limit):
        if pending and (kind == "plain" or units(pending) + units(piece) + 1 > limit):
            yield {"type": "section", "text": formatted(pending.rstrip("\n"))}
            pending = ""
        if kind == "plain":
            yield from plain_sections(piece, limit)
        else:
            pending += piece + "\n"
    if pending:
        yield {"type": "section", "text": formatted(pending.rstrip("\n"))}


def _pieces(text: str, limit: int) -> Iterator[tuple[str, str]]:
    lists: list[Token] = []
    prefix, quoted, heading, in_table = "", 0, False, False
    lines = visible(text).split("\n")
    for token in markup.parse(text):
        match token.type:
            case "table_open" if token.map:
                in_table = True
                yield from _code("\n".join(lines[slice(*token.map)]), limit)
            case "table_close":
                in_table = False
            case "fence" | "code_block":
                yield from _code(markup.code_of(token), limit)
            case "bullet_list_open" | "ordered_list_open":
                lists.append(token)
            case "bullet_list_close" | "ordered_list_close":
                lists.pop()
            case "list_item_open":
                # A dash stays a dash: in a diff that was not fenced, it is not a bullet.
                prefix += "    " * (len(lists) - 1) + f"{token.info}{token.markup.replace('*', '•')} "
            case "blockquote_open" | "blockquote_close":
                quoted += token.nesting
            case "heading_open" | "heading_close":
                heading = token.nesting > 0
            case "hr":
                yield "mrkdwn", "———"
            case "inline" if not in_table and token.content.strip():
                lead, prefix = "│ " * quoted + prefix, ""
                line = _inline(token, heading)
                if line is None or units(lead + line) + 1 > limit:
                    yield "plain", lead + token.content
                else:
                    yield "mrkdwn", lead + line + ("" if lists or heading else "\n")


def _code(code: str, limit: int) -> Iterator[tuple[str, str]]:
    if "```" in code:  # it would end the block
        yield "plain", code
    else:
        yield from (("mrkdwn", f"```\n{piece}\n```") for piece in chunks(code, limit - 9))


def _inline(token: Token, heading: bool) -> str | None:
    """None if mrkdwn would show something other than what was written."""
    parts = []
    for child in token.children or []:
        if child.type == "code_inline" and "`" not in child.content:
            parts.append(f"`{escape(child.content)}`")
        elif child.type in _MARKS:
            parts.append("" if heading and child.type.startswith("strong") else _MARKS[child.type])
        elif child.type == "text" and not _WOULD_FORMAT.search(child.content):
            parts.append(escape(child.content))
        else:
            return None
    return f"*{''.join(parts)}*" if heading else "".join(parts)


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
