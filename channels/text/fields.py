"""The one validator of a form, for every surface. Other packages reach all that concerns fields through this module."""

from collections.abc import Sequence
from dataclasses import dataclass

from channels.text.field_text import as_typed, choices_of, hint, hint_for_typing, title
from channels.text.field_values import as_entered, keeps_blanks, quoted, value_of
from channels.text.plain import escape_block, storable
from channels.values import Entry, Field, Value

__all__ = [
    "Checked",
    "as_typed",
    "check",
    "choices_of",
    "have_defaults",
    "hint",
    "hint_for_typing",
    "in_words",
    "value_of",
]

_LONGEST_OLD_VALUE = 100  # that is repeated beside the new one


@dataclass(frozen=True, slots=True)
class Checked:
    """A form's values by name, less those in `errors`. `edited` has the names whose values are not their defaults."""

    values: dict[str, Value | None]
    edited: list[str]
    errors: dict[str, str]
    lines: dict[str, str]  # each field in words. One that was not valid is given as it was typed


def check(fields: Sequence[Field], entries: Sequence[Entry]) -> Checked:
    """Check what was entered. A field with no entry keeps its default, and an empty entry clears it."""
    checked = Checked(values={}, edited=[], errors=_unknown_names(fields, entries), lines={})
    for field in fields:
        given = [raw for name, raw in entries if name == field.name]
        try:
            value = _checked_value(field, given)
        except ValueError as error:
            checked.errors[field.name] = f"{title(field)}: {error}."
            typed = ", ".join(as_entered(raw) for raw in given if raw)
            if typed:
                checked.lines[field.name] = f"{field.label}: {storable(typed)}"
            continue
        checked.values[field.name] = value
        if _is_edited(field, value):
            checked.edited.append(field.name)
            checked.lines[field.name] = _edited_line(field, value)
        else:
            checked.lines[field.name] = f"{field.label}: {_shown(field, value)}"
    return checked


def in_words(checked: Checked, *, only_changes: bool = False) -> str:
    """Say a form in words. The changes come first, since a short line may show only the beginning."""
    changes = []
    others = []
    for name, line in checked.lines.items():
        if name in checked.edited or name in checked.errors:
            changes.append(line)
        elif not only_changes:
            others.append(line)
    return "\n".join(changes + others)


def have_defaults(fields: Sequence[Field]) -> bool:
    """Say whether every field has a default, so that the form can be accepted as it is."""
    return all(field.default is not None for field in fields)


def _unknown_names(fields: Sequence[Field], entries: Sequence[Entry]) -> dict[str, str]:
    """Give an error for each entry that names no field."""
    names = [field.name for field in fields]
    errors = {}
    for name, _ in entries:
        if name not in names:
            errors[name] = f"There is no field {quoted(name)}. The fields are: {', '.join(names)}."
    return errors


def _checked_value(field: Field, given: Sequence[object]) -> Value | None:
    """Give a field's value from all the entries for it. Raises `ValueError` with the reason."""
    if any(raw != given[0] for raw in given[1:]):
        raise ValueError("it is given twice, with different values")
    value = value_of(field, given[0]) if given else field.default
    if field.required and value in (None, ()):
        raise ValueError("it is required")
    if value is None and field.type == "choices":
        return ()
    return value


def _is_edited(field: Field, value: Value | None) -> bool:
    if field.default is None:
        return value not in (None, ())
    return value != field.default


def _shown(field: Field, value: Value | None) -> str:
    return as_typed(field, value) or "(empty)"


def _edited_line(field: Field, value: Value | None) -> str:
    """Say a field's new value, and what it was before if that is short."""
    if keeps_blanks(field):  # so that a change of blanks alone can be seen
        new = escape_block(str(value or "(empty)"))
        old = escape_block(str(field.default or ""))
    else:
        new = _shown(field, value)
        old = as_typed(field, field.default)
    if field.default is None:
        return f"{field.label}: {new}"
    if len(old) > _LONGEST_OLD_VALUE or "\n" in old + new:
        return f"{field.label} (edited): {new}"
    return f"{field.label}: {new} (changed from {old or 'none'})"
