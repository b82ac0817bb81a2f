"""A form's fields as the inputs of a modal, and their state as entries. Pure functions."""

from collections.abc import Iterator, Mapping
from contextlib import suppress

from channels.slack import controls
from channels.slack.mrkdwn import Json, escape, formatted, plain, section, units
from channels.text import fields, wording
from channels.text.plain import tell_apart
from channels.values import Entry, Field, Prompt

TEXT_LIMIT, MOST_IN_A_MENU = 3_000, 100
_NOT_SET: Json = {"text": plain("Not set"), "value": "none"}  # neither radio buttons nor a menu can be cleared


def block_id(field: Field) -> str:
    return f"f:{field.name}"


def draw(field: Field, prompt: Prompt) -> list[Json]:
    typed = fields.as_typed(field, field.default)
    if field.type in ("text", "longtext") and max(units(escape(typed)), float(field.min or 0)) > TEXT_LIMIT:
        kept = "has more than Slack can edit. It is sent as it is"
        told = f"{field.label} {kept if typed else 'must be longer than Slack allows'}."
        return [section(plain(told)), section(formatted(f"To read or change it, answer on its page: <{prompt.page}>"))]
    hint = " ".join(filter(None, [field.description, wording.field_hint(field)]))
    element = {**_element(field, typed), "action_id": "value"}
    block = {"type": "input", "block_id": block_id(field), "label": plain(field.label, 2_000), "element": element}
    return [block | {"optional": not field.required} | ({"hint": plain(hint, 2_000)} if hint else {})]


def entries(prompt: Prompt, state: Mapping[str, Json]) -> Iterator[Entry]:
    """Read the inputs of a sent modal, by their block ids. A field that it did not show keeps its default."""
    for field in (field for field in prompt.fields if block_id(field) in state):
        given, values = state[block_id(field)], [value for value, _ in fields.choices_of(field)]
        if field.required and not any(value for name, value in given.items() if name != "type"):
            continue  # Slack does not let it be emptied, so this is its null for an input that was not touched
        if field.type == "choices":
            yield field.name, tuple(values[int(option["value"])] for option in given.get("selected_options") or ())
        elif values:
            picked = (given.get("selected_option") or _NOT_SET)["value"]
            yield field.name, values[int(picked)] if picked.isdigit() else None
        else:
            yield field.name, _typed(field, given.get("value") or given.get("selected_date"))


def _typed(field: Field, text: str | None) -> object:
    """Slack writes a number with a point whatever the person's language, so `1.125` has one meaning here."""
    if text and field.type in ("number", "integer") and "." in text and not field.verbatim:
        with suppress(ValueError):
            return float(text)
    return text


def _element(field: Field, typed: str) -> Json:
    if choices := fields.choices_of(field):
        return _menu(field, choices, typed)
    if field.type == "date":
        return {"type": "datepicker"} | ({"initial_date": typed} if typed else {})
    element: Json = {"initial_value": typed} if typed else {}
    if field.verbatim:  # Enter in an input of one line would press Allow
        return element | {"type": "plain_text_input", "multiline": True}
    if field.type in ("text", "longtext"):
        return element | {"type": "plain_text_input", "multiline": field.type == "longtext"}
    bounds = (("min_value", field.min), ("max_value", field.max))
    element |= {name: fields.as_typed(field, bound) for name, bound in bounds if bound is not None}
    return element | {"type": "number_input", "is_decimal_allowed": field.type == "number"}


def _menu(field: Field, choices: list[tuple[str, str]], typed: str) -> Json:
    labels, width = [label for _, label in choices], controls.LABEL_LIMIT
    while any(units(escape(label)) > controls.LABEL_LIMIT for label in labels):
        labels, width = tell_apart([label for _, label in choices], width), width // 2
    options = [{"text": plain(label, controls.LABEL_LIMIT), "value": str(n)} for n, label in enumerate(labels)]
    chosen = (
        field.default if isinstance(field.default, tuple) else (typed if field.type == "boolean" else field.default,)
    )
    initial = [option for option, (value, _) in zip(options, choices, strict=True) if value in chosen]
    if field.type == "choices":
        kind = "checkboxes" if len(options) <= controls.MOST_CHECKBOXES else "multi_static_select"
        return {"type": kind, "options": options} | ({"initial_options": initial} if initial else {})
    kind = "radio_buttons" if field.type == "boolean" else "static_select"
    options += [_NOT_SET] if not field.required and len(options) < MOST_IN_A_MENU else []
    return {"type": kind, "options": options} | ({"initial_option": initial[0]} if initial else {})
