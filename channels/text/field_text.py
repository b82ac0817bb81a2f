"""A form's fields in words: their names, their values, and hints on what they take."""

from decimal import Decimal

from channels.text.plain import escape_controls, one_line
from channels.values import Field, Value

_UNITS = {"text": " characters", "longtext": " characters", "choices": " of them"}
_KINDS_OF_NUMBER = {"integer": "a whole number", "number": "a number"}


def title(field: Field) -> str:
    """Name a field so that both the person and the agent know it."""
    if field.label == field.name:
        return one_line(field.label)
    return one_line(f"{field.label} ({field.name})")


def as_typed(field: Field, value: Value | None) -> str:
    """Write a value as a person would type it, so that `value_of` reads it back."""
    if value is None:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return format(Decimal(str(value)), "f")
    labels = {option.value: option.label for option in field.options}
    if isinstance(value, tuple):
        has_commas = any("," in label for label in labels.values())
        separator = "; " if has_commas else ", "
        return separator.join(labels[each] for each in value)
    return escape_controls(labels.get(value, value))


def all_options(field: Field) -> str:
    """List the labels of a field's options, as they would be typed."""
    return as_typed(field, tuple(option.value for option in field.options))


def choices_of(field: Field) -> list[tuple[str, str]]:
    """Give the value and the label of each thing that can be picked for a field."""
    if field.type == "boolean":
        return [("yes", "Yes"), ("no", "No")]
    return [(option.value, option.label) for option in field.options]


def hint(field: Field) -> str:
    """Say what a field takes, where its input does not show that."""
    parts = []
    if field.type in _KINDS_OF_NUMBER:
        parts.append(_KINDS_OF_NUMBER[field.type])
    if bounds := _bounds(field):
        parts.append(bounds + _UNITS.get(field.type, ""))
    return ", ".join(parts)


def hint_for_typing(field: Field) -> str:
    """Say what a field takes, for someone who has no input to go by."""
    parts = []
    if not field.required:
        parts.append("optional")
    match field.type:
        case "boolean":
            parts.append("yes or no")
        case "date":
            parts.append("a date like 2027-03-31")
        case "choice":
            parts.append(f"one of: {all_options(field)}")
        case "choices":
            parts.append(f"any of: {all_options(field)}")
    if more := hint(field):
        parts.append(more)
    return ", ".join(parts)


def _bounds(field: Field) -> str:
    low = as_typed(field, field.min)
    high = as_typed(field, field.max)
    if low and high:
        return f"{low} to {high}"
    if low:
        return f"at least {low}"
    if high:
        return f"at most {high}"
    return ""
