"""A coding agent's tool call, drawn as it will run."""

import difflib
import json
import re
from typing import Any, NamedTuple

from bridge.questions.arguments import MAX_CONTEXT
from channels.text.plain import exact, fenced, one_line, shorten

_IN_QUESTION = 100
_SHORT_REASON = 200
_ROOM = MAX_CONTEXT - 1_000
_WRITES_A_FILE = ("Write", "write_file")


class _Block(NamedTuple):
    text: str
    language: str | None = ""  # None for prose, which is not fenced
    caption: str = ""


class Preview(NamedTuple):
    question: str
    context: str
    whole: bytes = b""  # all of the call as a text file, if the context had to be cut


def describe(tool: str, given: dict[str, Any], folder: str | None, reason: str | None = None) -> Preview:
    """Draw a call. Every field of the input is shown, and a cut is announced."""
    rest = dict(given)
    blocks = []
    subject = next((value for name in ("command", "file_path", "url") if isinstance(value := rest.get(name), str)), "")
    if isinstance(rest.get("command"), str):
        blocks.append(_Block(rest.pop("command"), "diff" if tool == "apply_patch" else "sh"))
    if _is_edit(rest):
        blocks.append(_Block(_diff(rest.pop("old_string"), rest.pop("new_string")), "diff"))
    elif tool in _WRITES_A_FILE and isinstance(rest.get("content"), str):
        blocks.append(_Block(_diff(None, rest.pop("content")), "diff"))
    elif isinstance(edits := rest.get("edits"), list) and all(_is_edit(edit) and len(edit) == 2 for edit in edits):
        blocks += [_Block(_diff(edit["old_string"], edit["new_string"]), "diff") for edit in rest.pop("edits")]
    is_plan = tool == "ExitPlanMode" and isinstance(rest.get("plan"), str)
    if is_plan:
        blocks.append(_Block(rest.pop("plan"), None))
    # Text of several lines is unreadable as one line of JSON.
    several_lines = [name for name, value in rest.items() if isinstance(value, str) and "\n" in value]
    blocks += [_Block(rest.pop(name), caption=f"{name}:") for name in several_lines]
    # The short fields first, so that a long diff cannot push one such as `replace_all` out of sight.
    fields = [f"{name if name.isidentifier() else _as_json(name)}: {_as_json(value)}" for name, value in rest.items()]
    if details := "\n".join([*fields, *([f"(in the folder {_as_json(folder)})"] if folder else [])]):
        blocks.insert(1 if "command" in given and len(subject) < 1_000 else 0, _Block(details))

    if reason:  # the agent's own word must not push the action out of sight
        blocks[:1] = [block._replace(caption=block.caption or "The call:") for block in blocks[:1]]
        blocks.insert(0 if len(reason) <= _SHORT_REASON else len(blocks), _Block(reason, caption="The reason given:"))

    shown, missing = _fit(blocks)
    subject = exact(subject)
    whole = subject and len(subject) <= _IN_QUESTION and "\n" not in subject
    question = f"Allow {shorten(one_line(exact(tool)), 100)}?" + (f" {subject}" if whole else "")
    if is_plan:
        question = "Allow the agent to carry out this plan?"
    if missing:
        warning = f"Too long to show: {missing:,} characters are cut. All of it is in the file action.txt."
        text = "\n\n".join("\n".join(filter(None, [exact(block.caption), exact(block.text)])) for block in blocks)
        return Preview(f"{question} ({warning})", f"**{warning}**\n\n{shown}", text.encode())
    return Preview(question, shown)


def previews(options: list[dict[str, Any]]) -> str:
    """The context for a question of AskUserQuestion: each option's preview, under its label."""
    shown, missing = _fit([_Block(str(o["preview"]), caption=f"{o['label']}:") for o in options if o.get("preview")])
    return f"**Too long to show: {missing:,} characters of the previews are cut.**\n\n{shown}" if missing else shown


def _fit(blocks: list[_Block]) -> tuple[str, int]:
    """Draw as much of the blocks as a context holds, and count the characters that it does not."""
    shown, room, missing = [], _ROOM, 0
    for block in blocks:
        text = exact(block.text)
        part = text[: max(0, room)]
        while part and len(_drawn(block, part)) > room:
            part = part[: len(part) * 9 // 10]
        missing += len(text) - len(part)
        if part:
            shown.append(_drawn(block, part))
            room -= len(shown[-1]) + 2
    return "\n\n".join(shown), missing


def _drawn(block: _Block, text: str) -> str:
    if block.language is None:
        return text
    caption = one_line(exact(block.caption))
    if re.search(r"[^\w :]", caption):  # in a code span, it stays text
        caption = "`" + caption.replace("`", "⟨U+0060⟩") + "`"
    return "\n".join(filter(None, [caption, fenced(text, block.language)]))


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _is_edit(fields: Any) -> bool:
    return isinstance(fields, dict) and all(isinstance(fields.get(name), str) for name in ("old_string", "new_string"))


def _diff(old: str | None, new: str) -> str:
    before, after = [] if old is None else old.split("\n"), new.split("\n")
    if len(before) * len(after) > 250_000:  # matching lines up is quadratic
        return "\n".join([*(f"-{line}" for line in before), *(f"+{line}" for line in after)])
    lines = list(difflib.unified_diff(before, after, lineterm="", n=len(before) + len(after)))
    return "\n".join(lines[3:]) or "\n".join(f" {line}" for line in after)
