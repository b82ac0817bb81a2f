"""A coding agent's tool call, drawn as it will run."""

import difflib
import json
from typing import Any

from bridge.core.question_arguments import MAX_CONTEXT
from channels.text import exact, fenced, one_line, shorten

_IN_QUESTION = 100


def describe(tool: str, given: dict[str, Any], folder: str | None) -> tuple[str, str]:
    """The question and its context. Every field of the input is shown, and a cut is announced."""
    rest = dict(given)
    blocks = []
    subject = next((value for name in ("command", "file_path", "url") if isinstance(value := rest.get(name), str)), "")
    if isinstance(rest.get("command"), str):
        blocks.append((rest.pop("command"), "sh"))
    if _is_edit(rest):
        blocks.append((_diff(rest.pop("old_string"), rest.pop("new_string")), "diff"))
    elif tool == "Write" and isinstance(rest.get("content"), str):
        blocks.append((_diff(None, rest.pop("content")), "diff"))
    elif isinstance(edits := rest.get("edits"), list) and all(_is_edit(edit) and len(edit) == 2 for edit in edits):
        blocks += [(_diff(edit["old_string"], edit["new_string"]), "diff") for edit in rest.pop("edits")]
    # The short fields first, so that a long diff cannot push one such as `replace_all` out of sight.
    fields = [f"{name}: {json.dumps(value, ensure_ascii=False)}" for name, value in rest.items()]
    if details := "\n".join(
        [*fields, *([f"(in the folder {json.dumps(folder, ensure_ascii=False)})"] if folder else [])]
    ):
        blocks.insert(1 if "command" in given and len(subject) < 1_000 else 0, (details, ""))

    shown, room, missing = [], MAX_CONTEXT - 1_000, 0
    for raw, language in blocks:
        text = exact(raw)
        part = text[: max(0, room)]
        while part and len(fenced(part, language)) > room:
            part = part[: len(part) * 9 // 10]
        missing += len(text) - len(part)
        if part:
            shown.append(fenced(part, language))
            room -= len(shown[-1]) + 2
    subject = exact(subject)
    whole = subject and len(subject) <= _IN_QUESTION and "\n" not in subject
    question = f"Allow {shorten(one_line(exact(tool)), 100)}?" + (f" {subject}" if whole else "")
    if missing:
        warning = f"Too long to show: {missing:,} characters are cut. Deny it unless you can read them elsewhere."
        return f"{question} ({warning})", "\n\n".join([f"**{warning}**", *shown])
    return question, "\n\n".join(shown)


def _is_edit(fields: Any) -> bool:
    return isinstance(fields, dict) and all(isinstance(fields.get(name), str) for name in ("old_string", "new_string"))


def _diff(old: str | None, new: str) -> str:
    before, after = [] if old is None else old.split("\n"), new.split("\n")
    if len(before) * len(after) > 250_000:  # matching lines up is quadratic
        return "\n".join([*(f"-{line}" for line in before), *(f"+{line}" for line in after)])
    lines = list(difflib.unified_diff(before, after, lineterm="", n=len(before) + len(after)))
    return "\n".join(lines[3:]) or "\n".join(f" {line}" for line in after)
