"""A tool's input as a form, and the form's answer as changed input."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from bridge.core import exact_json
from bridge.questions.field_arguments import MAX_FIELD_NAME, MAX_FIELDS, MAX_FIELDS_CHARS, NAME
from channels.text.plain import escape_invisible, shorten
from channels.values import MAX_ANSWER_CHARS, Field

ONE_LINE = 80
TOLD_CHARS = 2_000


def fields_of(given: Mapping[str, Any]) -> list[Field]:
    """Make a field of each argument that a form can show as it is. The others cannot be edited."""
    fields = []
    room = MAX_FIELDS_CHARS
    for name, value in given.items():
        if len(name) > MAX_FIELD_NAME or not NAME.fullmatch(name):
            continue
        field = _field(name, value)
        if field and len(str(field.default)) <= room:
            fields.append(field)
            room -= len(str(field.default))
    return fields[:MAX_FIELDS]


def applied(given: Mapping[str, Any], values: Mapping[str, Any], edited: list[str]) -> dict[str, Any]:
    def changed(name: str) -> Any:
        if isinstance(given[name], str):
            return values[name] or ""
        if isinstance(values[name], str):  # it was edited as JSON
            return exact_json.loads(values[name])
        return values[name]

    return {**given, **{name: changed(name) for name in edited}}


def in_words(by: str | None, before: Mapping[str, Any], after: Mapping[str, Any], edited: list[str]) -> str:
    """Tell the model what was changed, so that it does not go on as if its own input had run."""

    def shown(value: Any) -> str:
        return shorten(exact_json.dumps(value, ensure_ascii=False), TOLD_CHARS)

    changes = "; ".join(f"`{name}` is {shown(after[name])}, and not {shown(before[name])}" for name in edited)
    return f"{by} edited this call before allowing it: {changes}."


def _field(name: str, value: Any) -> Field | None:
    if isinstance(value, bool):
        return Field(name, name, "boolean", default=value)
    if isinstance(value, Decimal | int | float):
        return _number_field(name, value)
    if isinstance(value, str):
        return _text_field(name, value)
    as_json = exact_json.dumps(value, ensure_ascii=False, indent=2)
    if not _fits_a_box(as_json):
        return None
    return Field(name, name, "longtext", description="As JSON.", default=as_json, is_json=True)


def _number_field(name: str, value: Decimal | float) -> Field | None:
    """Make a field of a number that a browser's float holds exactly."""
    if isinstance(value, Decimal):
        if Decimal(repr(float(value))) != value:
            return None
        value = float(value)
    if abs(value) > 2**53:
        return None
    return Field(name, name, "number", default=value)


def _text_field(name: str, text: str) -> Field | None:
    if not _fits_a_box(text):
        return None
    is_short = len(text) <= ONE_LINE and "\n" not in text and text == text.strip()
    return Field(name, name, "text" if is_short else "longtext", required=False, default=text or None)


def _fits_a_box(text: str) -> bool:
    """Say whether an input box shows this as it is. It would hide or change a character that the card spells out."""
    return len(text) <= MAX_ANSWER_CHARS and escape_invisible(text) == text
