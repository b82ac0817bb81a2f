"""A tool call, drawn as it will run. Two calls that differ are never drawn alike."""

import difflib
import hashlib
import re
from typing import Any, NamedTuple

from bridge.approvals import origins
from bridge.approvals.arguments import ApprovalArguments
from bridge.approvals.paths import PATCH_TOOL
from bridge.approvals.scopes import SHELLS
from bridge.core import exact_json
from bridge.questions.arguments import MAX_CONTEXT
from channels.text.plain import escape_block, escape_invisible, fenced, one_line, shorten

PLAN_TOOL = "ExitPlanMode"
_IN_QUESTION = 100
_SHORT_REASON = 200
_SHORT_ACTION = 1_000
_ROOM = MAX_CONTEXT - 1_000
_RUNS_A_COMMAND = (*SHELLS, "run")
_WRITES_A_FILE = ("Write", "write_file")
_REPLACES_TEXT = ("Edit", "replace")


class _Block(NamedTuple):
    """A part of the card. Its text has every hidden character spelled out."""

    text: str
    language: str | None = ""  # None for prose, which is not fenced
    caption: str = ""


class Preview(NamedTuple):
    question: str
    context: str
    whole: bytes = b""  # all of the call as a text file, if the context had to be cut


def describe(call: ApprovalArguments, *, knows_folder: bool = True) -> Preview:
    """Draw a call. Every field of the input is shown, and a cut is announced."""
    blocks = _with_reason(_blocks(call, knows_folder), call.reason)
    if call.origin:
        blocks += _origin_blocks(call.origin)
    question = _question(call)
    shown, missing = _fit(blocks)
    if not missing:
        return Preview(question, shown)
    whole = "\n\n".join(f"{block.caption}\n{block.text}".removeprefix("\n") for block in blocks).encode()
    warning = f"Too long to show: {missing:,} characters are cut. All of it is in the file action.txt."
    checksum = f"Its SHA-256 begins with {hashlib.sha256(whole).hexdigest()[:12]}."
    return Preview(f"{question} ({warning})", f"**{warning}** {checksum}\n\n{shown}\n\n**It is cut here.**", whole)


def previews(options: list[dict[str, Any]]) -> str:
    """Give the context for a question of AskUserQuestion: each option's preview, under its label."""
    with_one = [option for option in options if option.get("preview")]
    shown, missing = _fit(
        [_Block(escape_invisible(str(o["preview"])), caption=escape_invisible(f"{o['label']}:")) for o in with_one]
    )
    if not missing:
        return shown
    return f"**Too long to show: {missing:,} characters of the previews are cut.**\n\n{shown}"


def _question(call: ApprovalArguments) -> str:
    if call.tool == PLAN_TOOL and _is_text(call.input.get("plan")):
        return "Allow the agent to carry out this plan?"
    question = f"Allow {_name(call.tool)}"
    if target := call.server or call.receiver:
        question += f" on {_name(target)}"
    subjects = (call.input.get(name) for name in ("command", "file_path", "url"))
    subject = next((value for value in subjects if isinstance(value, str)), "")
    subject = escape_invisible(subject[: _IN_QUESTION + 1])
    if len(subject) > _IN_QUESTION or "\n" in subject:
        return f"{question}?"
    return f"{question}? {subject}".rstrip()


def _name(text: str) -> str:
    return shorten(one_line(escape_invisible(text)), _IN_QUESTION)


def _blocks(call: ApprovalArguments, knows_folder: bool) -> list[_Block]:
    rest = dict(call.input)
    action = _take_action(call.tool, rest)
    others = _take_long_values(rest)
    lines = [f"{_key(name)}: {_as_json(value)}" for name, value in rest.items()]
    lines += _circumstances(call, knows_folder)
    details = []
    if lines:
        # Without a caption, the fields of such a tool could pass for its command.
        lacks_its_command = action is None and call.tool in (*_RUNS_A_COMMAND, PATCH_TOOL)
        details.append(_Block(escape_invisible("\n".join(lines)), caption="Its input:" if lacks_its_command else ""))
    if action is None:
        return [*details, *others]
    # The short fields come before a long action, which could push one such as `replace_all` out of sight.
    if action.language == "sh" and len(action.text) < _SHORT_ACTION:
        return [action, *details, *others]
    if action.language == "sh":
        action = action._replace(caption=action.caption or "command:")
    return [*details, action, *others]


def _take_action(tool: str, rest: dict[str, Any]) -> _Block | None:
    """Take out of the input what a well-known tool is all about, which needs no caption."""
    if tool in _RUNS_A_COMMAND and _is_text(rest.get("command")):
        command = escape_block(rest.pop("command"))
        lines = command.count("\n") + 1  # on a phone, a line that wraps looks like two
        if lines > 1:
            return _Block(command, "sh", f"A command of {lines} lines:")
        return _Block(command, "sh")
    if tool == PATCH_TOOL and _is_text(rest.get("command")):
        return _Block(escape_block(rest.pop("command")), "diff")
    if tool in _REPLACES_TEXT and _is_edit(rest):
        return _Block(_take_edit(rest), "diff")
    if tool in _WRITES_A_FILE and isinstance(rest.get("content"), str):
        return _Block(_diff([], _lines_of(rest.pop("content"))), "diff")
    if tool == PLAN_TOOL and _is_text(rest.get("plan")):
        return _Block(escape_invisible(rest.pop("plan")), None)
    return None


def _take_long_values(rest: dict[str, Any]) -> list[_Block]:
    """Take out of the input what would be unreadable as one line of JSON."""
    blocks = []
    if _is_edit(rest):
        blocks.append(_Block(_take_edit(rest), "diff", "Its edit:"))
    edits = rest.get("edits")
    if edits and isinstance(edits, list) and all(_is_edit(edit) and len(edit) == 2 for edit in edits):
        for number, edit in enumerate(rest.pop("edits"), 1):
            caption = f"Edit {number} of {len(edits)}:"
            blocks.append(_Block(_take_edit(dict(edit)), "diff", caption))
    for name, value in list(rest.items()):
        if name.isidentifier() and _is_text(value) and ("\n" in value or name == "command"):
            blocks.append(_Block(escape_block(rest.pop(name)), caption=escape_invisible(f"{name}:")))
    return blocks


def _circumstances(call: ApprovalArguments, knows_folder: bool) -> list[str]:
    """Say what the call acts on and where, which its input does not."""
    lines = []
    if _name(call.tool) != escape_invisible(call.tool) or " on " in call.tool:
        lines.append(f"(the tool {_as_json(call.tool)})")
    if call.server:
        lines.append(f"(on the server {_as_json(call.server)})")
    if call.receiver:
        lines.append(f"(called on {_as_json(call.receiver)})")
    lines += [f"({_as_json(path)} leads to {_as_json(real)})" for path, real in call.real_paths.items()]
    if call.folder and knows_folder:
        lines.append(f"(in the folder {_as_json(call.folder)})")
    elif call.folder:
        lines.append(f"(its program names the folder {_as_json(call.folder)}, but may run it in another)")
    return lines


def _with_reason(blocks: list[_Block], reason: str | None) -> list[_Block]:
    """Add the agent's own word, where it cannot push the action out of sight."""
    if not reason:
        return blocks
    if blocks and not blocks[0].caption:
        blocks = [blocks[0]._replace(caption="The call:"), *blocks[1:]]
    said = _Block(escape_invisible(reason), caption="The reason given:")
    if len(reason) <= _SHORT_REASON:
        return [said, *blocks]
    return [*blocks, said]


def _origin_blocks(origin: origins.Origin) -> list[_Block]:
    blocks = []
    if lines := origins.lines(origin):
        blocks.append(_Block("\n".join(lines), caption=origins.CAPTION))
    if link := origins.link(origin):
        blocks.append(_Block(f"The run that the caller names: {link}", None))
    return blocks


def _fit(blocks: list[_Block]) -> tuple[str, int]:
    """Draw as much of the blocks as a context holds, and count the characters that it does not."""
    shown = []
    room = _ROOM
    missing = 0
    for block in blocks:
        part = block.text[: max(0, room)]
        while part and len(_drawn(block, part)) > room:
            part = part[: len(part) * 9 // 10]
        missing += len(block.text) - len(part)
        if part:
            shown.append(_drawn(block, part))
            room -= len(shown[-1]) + 2
    return "\n\n".join(shown), missing


def _drawn(block: _Block, text: str) -> str:
    if block.language is None:
        return text
    caption = one_line(block.caption)
    if re.search(r"[^\w :]", caption):  # in a code span, it stays text
        caption = "`" + caption.replace("`", "⟨U+0060⟩") + "`"
    return "\n".join(filter(None, [caption, fenced(text, block.language)]))


def _key(name: str) -> str:
    return name if name.isidentifier() else _as_json(name)


def _as_json(value: object) -> str:
    return exact_json.dumps(value, ensure_ascii=False)


def _is_text(value: object) -> bool:
    return isinstance(value, str) and bool(value.strip())


def _is_edit(fields: Any) -> bool:
    return isinstance(fields, dict) and all(isinstance(fields.get(name), str) for name in ("old_string", "new_string"))


def _take_edit(fields: dict[str, Any]) -> str:
    return _diff(_lines_of(fields.pop("old_string")), _lines_of(fields.pop("new_string")))


def _lines_of(text: str) -> list[str]:
    return [escape_block(line) for line in text.split("\n")]


def _diff(before: list[str], after: list[str]) -> str:
    if len(before) * len(after) > 250_000:  # matching lines up is quadratic
        return "\n".join([*(f"-{line}" for line in before), *(f"+{line}" for line in after)])
    lines = list(difflib.unified_diff(before, after, lineterm="", n=len(before) + len(after)))
    if not lines:
        return "\n".join(["@@ nothing changes", *(f" {line}" for line in after)])
    return "\n".join(lines[3:])
