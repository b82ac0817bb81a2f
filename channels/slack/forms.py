"""Modals that a person fills in, and what they sent."""

import secrets
from collections.abc import Collection

from channels.slack import controls, field_inputs, views
from channels.slack.blocks import small
from channels.slack.mrkdwn import Json, plain, section
from channels.slack.views import modal
from channels.text import wording
from channels.text.plain import one_line
from channels.values import Action, Choose, Delegate, Prompt, Receipt, Words

WORDS, CHOICE = "field", "choice"  # block ids
_NO_CHOICE = {"text": plain("None of these"), "value": "none"}  # a menu cannot be cleared
_TEXT_BOX = {"type": "plain_text_input", "multiline": True, "max_length": 3_000}


def answer(prompt: Prompt, chosen: Collection[int] = ()) -> Json:
    """Draw the one form for a choice, words, or both."""
    if prompt.is_form:  # its choices are in `fill_in`
        return _form(prompt, "words", [_input(WORDS, wording.words_label(prompt), _TEXT_BOX)], "Send")
    body = [_input(CHOICE, "Your choice", _menu(prompt, chosen), optional=prompt.allow_text)] if prompt.options else []
    hint = {"hint": plain(wording.words_effect(prompt), 2_000)} if prompt.options else {}
    body.append(_input(WORDS, wording.words_label(prompt), _TEXT_BOX, optional=bool(prompt.options), **hint))
    if prompt.irreversible:
        return _form(prompt, "answer", [*body, small(plain("⚠️ An answer cannot be undone."))], "Confirm and send")
    return _form(prompt, "answer", body, "Send")


def fill_in(prompt: Prompt, index: int | None) -> Json:
    """Draw a form's fields. A modal has one submit button, so the option is named on it or else is an input."""
    sending = [n for n, option in enumerate(prompt.options) if not option.veto]
    index = sending[0] if len(sending) == 1 or prompt.is_approval else index
    body = [block for field in prompt.fields for block in field_inputs.draw(field, prompt)]
    submit = "Send"
    if index is not None:
        submit = one_line(prompt.options[index].label)
        body.append(small(plain(f"Your choice: {submit}")))
    elif sending:
        options = [option for n, option in enumerate(controls.menu_options(prompt)) if n in sending]
        body.append(_input(CHOICE, "Your choice", {"type": "static_select", "options": options}))
    if prompt.allow_text:
        hint = plain(wording.words_effect(prompt), 2_000)
        body.append(_input(WORDS, wording.words_label(prompt), _TEXT_BOX, optional=True, hint=hint))
    if prompt.irreversible:
        body, submit = [*body, small(plain("⚠️ This cannot be undone."))], "Confirm and send"
    whole = _form(prompt, f"fill:{'' if index is None else index}", body, submit)
    without_hints = [{name: part for name, part in block.items() if name != "hint"} for block in whole["blocks"]]
    versions = (whole, whole | {"blocks": [*without_hints, small(plain("The card says more about each field."))]})
    return next(filter(views.fits_in_slack, versions), None) or views.too_large(prompt)


def errors(view: Json, receipt: Receipt) -> Json:
    """Put each error under its field, and any other under the last input. Empty if the modal has no input."""
    inputs = [block["block_id"] for block in view["blocks"] if block["type"] == "input"]
    placed = {f"f:{name}": why for name, why in receipt.errors if f"f:{name}" in inputs}
    return placed or dict.fromkeys(inputs[-1:], receipt.message)


def option_note(prompt: Prompt, index: int) -> Json:
    return _form(
        prompt, f"note:{index}", [_input(WORDS, "What should change?", _TEXT_BOX)], prompt.options[index].label
    )


def hand_to(prompt: Prompt) -> Json:
    options = [{"text": plain(name, 75), "value": name} for name in prompt.hand_to[:100]]
    return _form(prompt, "hand", [_input(WORDS, "Hand to", {"type": "static_select", "options": options})], "Hand over")


def origin(view: Json) -> tuple[str, str | None]:
    """Give the question that a sent modal is about, and the name of that drawn form."""
    question_id, _, form = view["private_metadata"].partition(" ")
    return question_id, form or None


def submitted(view: Json, form: Prompt | None) -> Action:
    """Read a sent modal. `form` is the question, if the modal has its fields."""
    values = {block_id: inputs.get("value") or {} for block_id, inputs in view["state"]["values"].items()}
    purpose, _, index = view["callback_id"].partition(":")
    if purpose == "hand":
        return Delegate(values[WORDS]["selected_option"]["value"])
    menu, text = values.get(CHOICE, {}), values.get(WORDS, {}).get("value") or ""
    picked = menu.get("selected_options") or filter(None, [menu.get("selected_option")])
    choices = (int(index),) if index else tuple(int(each["value"]) for each in picked if each["value"].isdigit())
    # The modal is the second step of an irreversible answer.
    if form:
        return Choose(choices, text, True, tuple(field_inputs.entries(form, values)))
    return Choose(choices, text, confirmed=True) if choices else Words(text, confirmed=True)


def _menu(prompt: Prompt, chosen: Collection[int]) -> Json:
    options = controls.menu_options(prompt)
    initial = [option for index, option in enumerate(options) if index in chosen]
    if prompt.multiple:
        kind = "checkboxes" if len(options) <= controls.MOST_CHECKBOXES else "multi_static_select"
        return {"type": kind, "options": options} | ({"initial_options": initial} if initial else {})
    menu = {"type": "static_select", "options": [*options, _NO_CHOICE] if prompt.allow_text else options}
    return menu | ({"initial_option": initial[0]} if initial else {})


def _input(block_id: str, label: str, element: Json, **more: object) -> Json:
    element = {**element, "action_id": "value"}
    return {"type": "input", "block_id": block_id, "label": plain(label, 2_000), "element": element, **more}


def _form(prompt: Prompt, callback_id: str, inputs: list[Json], submit: str) -> Json:
    # A submission names no channel or message, so the question travels in the view.
    about = {"callback_id": callback_id, "private_metadata": f"{prompt.id} {secrets.token_hex(8)}"}
    return modal(prompt.ref, [section(plain(prompt.question)), *inputs], submit=plain(submit, 24), **about)
