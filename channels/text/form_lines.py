"""A form as the `name: value` lines of a typed reply."""

import re

from channels.text import fields
from channels.text.picks import fold
from channels.values import Entry, Field, Prompt

ACCEPT = "/accept"  # takes every default, for a form that has no options
LONGEST_PREFILLED = 60  # a mail client would wrap a longer line, and its end would be no part of the value
_COLON = re.compile("[:：]")


def entry_on(line: str, prompt: Prompt) -> Entry | None:
    """Read a line that begins with a field's name or label, and a colon."""
    if not prompt.is_form:
        return None
    known = {fold(name): field.name for field in prompt.fields for name in (field.label, field.name)}
    for colon in _COLON.finditer(line[:200]):  # a label may hold one too
        if name := known.get(fold(line[: colon.start()])):
            return name, line[colon.end() :].strip()
    return None


def is_firm(line: str, prompt: Prompt) -> bool:
    """Say whether an entry could be nothing else. "Note: …" or "Phone: …" may as well be a remark or a signature."""
    entry = entry_on(line, prompt)
    field = next((field for field in prompt.fields if entry and field.name == entry[0]), None)
    if field is None:
        return False
    return field.type not in ("text", "longtext") or (
        line.strip().startswith(field.name) and not field.name[0].isupper()
    )


def prefilled(prompt: Prompt) -> list[str]:
    """Give the lines of a reply that changes nothing yet. A long default is left out, and so stays as it is."""
    return [line for field in prompt.fields if prompt.is_form and (line := _prefilled(field))]


def _prefilled(field: Field) -> str | None:
    line = f"{field.name}: {fields.as_typed(field, field.default)}"
    return line if field.default is None or (len(line) <= LONGEST_PREFILLED and "\n" not in line) else None
