"""A form as the `name: value` lines of a typed reply."""

import re

from channels.text import fields
from channels.text.plain import fold
from channels.values import Entry, Prompt

ACCEPT = "/accept"  # takes every default, for a form that has no options
LONGEST_PREFILLED = 60  # a mail client would wrap a longer line, and its end would be no part of the value
_LONGEST_NAME = 200  # no more of a line is searched for its colon
_COLON = re.compile("[:：]")


def parse_entry(line: str, prompt: Prompt) -> Entry | None:
    """Read a line that begins with a field's name or label, and a colon."""
    if not prompt.is_form:
        return None
    names = {}  # by what may be typed for each
    for field in prompt.fields:
        names[fold(field.label)] = field.name
        names[fold(field.name)] = field.name
    for colon in _COLON.finditer(line[:_LONGEST_NAME]):  # a label may hold one too
        if name := names.get(fold(line[: colon.start()])):
            return name, line[colon.end() :].strip()
    return None


def is_unambiguous_entry(line: str, prompt: Prompt) -> bool:
    """Say whether a line can only be a form's entry. "Note: …" or "Phone: …" may as well be a remark or a signature."""
    entry = parse_entry(line, prompt)
    if entry is None:
        return False
    name, _ = entry
    field = next(field for field in prompt.fields if field.name == name)
    if field.type not in ("text", "longtext"):
        return True
    # As we prefill it, and not as a sentence or a signature's line would begin.
    return line.strip().startswith(name) and not name[0].isupper()


def prefilled(prompt: Prompt) -> list[str]:
    """Give the lines of a reply that changes nothing yet. A long default is left out, and so stays as it is."""
    if not prompt.is_form:
        return []
    lines = []
    for field in prompt.fields:
        line = f"{field.name}: {fields.as_typed(field, field.default)}"
        fits = len(line) <= LONGEST_PREFILLED and "\n" not in line
        if fits or field.default is None:
            lines.append(line)
    return lines
