"""A tool's input as a form, and the form's answer as changed input."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from bridge.core import exact_json
from bridge.questions.field_arguments import MAX_FIELDS, MAX_FIELDS_CHARS, NAME
from channels.text.plain import exact, shorten
from channels.values import MAX_ANSWER_CHARS, Field

ONE_LINE = 80
TOLD_CHARS = 2_000


def fields_of(given: Mapping[str, Any]) -> list[Field]:
    """Make a field of each argument that a form can show as it is. The others cannot be edited."""
    fields, room = [], MAX_FIELDS_CHARS
    for name, value in given.items():
        field = _field(name, value) if len(name) <= 64 and NAME.fullmatch(name) else None
        if field and len(str(field.default)) <= room:
            fields.append(field)
            room -= len(str(field.default))
    return fields[:MAX_FIELDS]


def applied(given: Mapping[str, Any], values: Mapping[str, Any], edited: list[str]) -> dict[str, Any]:
    def changed(name: str) -> Any:
        if isinstance(given[name], str):
            return values[name] or ""
        return exact_json.loads(values[name]) if isinstance(values[name], str) else values[name]

    return {**given, **{name: changed(name) for name in edited}}


def told(by: str | None, before: Mapping[str, Any], after: Mapping[str, Any], edited: list[str]) -> str:
    """Tell the model what was changed, so that it does not go on as if its own input had run."""

    def shown(value: Any) -> str:
        return shorten(exact_json.dumps(value, ensure_ascii=False), TOLD_CHARS)

    changes = "; ".join(f"`{name}` is {shown(after[name])}, and not {shown(before[name])}" for name in edited)
    return f"{by} edited this call before allowing it: {changes}."


def _field(name: str, value: Any) -> Field | None:
    if isinstance(value, bool):
        return Field(name, name, "boolean", default=value)
    if isinstance(value, Decimal):
        fits_a_float = Decimal(repr(float(value))) == value
        return _field(name, float(value)) if fits_a_float else None
    if isinstance(value, int | float):
        return Field(name, name, "number", default=value) if abs(value) <= 2**53 else None
    text = value if isinstance(value, str) else exact_json.dumps(value, ensure_ascii=False, indent=2)
    # An input box would hide a character that the card spells out, or change it.
    if len(text) > MAX_ANSWER_CHARS or exact(text) != text:
        return None
    if not isinstance(value, str):
        return Field(name, name, "longtext", description="As JSON.", default=text, is_json=True)
    is_short = len(text) <= ONE_LINE and "\n" not in text and text == text.strip()
    return Field(name, name, "text" if is_short else "longtext", False, default=text if text else None)
