"""Modals that a person fills in, and what they sent."""

import secrets
from collections.abc import Collection

from channels.slack import controls, field_inputs, views
from channels.slack.blocks import heading, small
from channels.slack.mrkdwn import Json, plain, section
from channels.slack.views import modal
from channels.text import wording
from channels.text.plain import one_line
from channels.values import Action, Choose, Comment, Delegate, Prompt, Receipt, Words

# Block ids.
WORDS = "field"
CHOICE = "choice"

_NO_CHOICE = {"text": plain("None of these"), "value": "none"}  # a menu cannot be cleared
_TEXT_BOX = {"type": "plain_text_input", "multiline": True, "max_length": 3_000}


def answer(prompt: Prompt, chosen: Collection[int] = ()) -> Json:
    """Draw the one form for a choice, words, or both."""
    label = wording.words_label(prompt)
    if prompt.is_form:  # its choices are in `fill_in`
        return _form(prompt, "words", [_input(WORDS, label, _TEXT_BOX)], "Send")
    if prompt.options:
        choice = _input(CHOICE, "Your choice", _menu(prompt, chosen), optional=prompt.allow_text)
        body = [choice, _words_beside_choice(prompt)]
    else:
        body = [_input(WORDS, label, _TEXT_BOX, optional=False)]
    if prompt.irreversible:
        body.append(small(plain("⚠️ An answer cannot be undone.")))
        return _form(prompt, "answer", body, "Confirm and send")
    return _form(prompt, "answer", body, "Send")


def fill_in(prompt: Prompt, index: int | None) -> Json:
    """Draw a form's fields, for the option at `index`. Hints are left out if Slack would refuse the modal with them."""
    view = _fields_form(prompt, index)
    if views.fits_in_slack(view):
        return view
    view = _without_hints(view)
    if views.fits_in_slack(view):
        return view
    return views.too_large(prompt)


def _fields_form(prompt: Prompt, index: int | None) -> Json:
    """Draw the whole form. A modal has one submit button, so the option is named on it or else is an input."""
    submitting = [n for n, option in enumerate(prompt.options) if not option.veto]
    if len(submitting) == 1 or prompt.is_approval:
        index = submitting[0]
    body = []
    for field in prompt.fields:
        body += field_inputs.draw(field, prompt)
    callback_id = "fill:"
    submit = "Send"
    if index is not None:
        callback_id += str(index)
        submit = one_line(prompt.options[index].label)
        body.append(small(plain(f"Your choice: {submit}")))
    elif submitting:
        options = controls.menu_options(prompt)
        menu = {"type": "static_select", "options": [options[n] for n in submitting]}
        body.append(_input(CHOICE, "Your choice", menu))
    if prompt.allow_text:
        body.append(_words_beside_choice(prompt))
    if prompt.irreversible:
        body.append(small(plain("⚠️ This cannot be undone.")))
        submit = "Confirm and send"
    return _form(prompt, callback_id, body, submit)


def _without_hints(view: Json) -> Json:
    body = [dict(block) for block in view["blocks"]]
    for block in body:
        block.pop("hint", None)
    body.append(small(plain("The card says more about each field.")))
    return view | {"blocks": body}


def errors(view: Json, receipt: Receipt) -> Json:
    """Put each error under its field, and any other under the last input. Empty if the modal has no input."""
    inputs = [block["block_id"] for block in view["blocks"] if block["type"] == "input"]
    if not inputs:
        return {}
    placed = {f"f:{name}": why for name, why in receipt.errors if f"f:{name}" in inputs}
    return placed or {inputs[-1]: receipt.message}


def option_note(prompt: Prompt, index: int) -> Json:
    """Draw the form for an option that needs a note."""
    note = _input(WORDS, "What should change?", _TEXT_BOX)
    return _form(prompt, f"note:{index}", [note], prompt.options[index].label)


def comment(prompt: Prompt) -> Json:
    """Draw the form for words that are no answer."""
    hint = plain(f"The agent gets it at once, and {prompt.ref} stays open.")
    return _form(prompt, "comment", [_input(WORDS, "A question or a comment", _TEXT_BOX, hint=hint)], "Send")


def hand_to(prompt: Prompt) -> Json:
    """Draw the form that hands a question to someone else."""
    options = [{"text": plain(name, 75), "value": name} for name in prompt.hand_to[:100]]
    person = _input(WORDS, "Hand to", {"type": "static_select", "options": options})
    return _form(prompt, "hand", [person], "Hand over")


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
    text = values.get(WORDS, {}).get("value") or ""
    if purpose == "comment":
        return Comment(text)
    choices = (int(index),) if index else _selected(values.get(CHOICE, {}))
    # The modal is the second step of an irreversible answer.
    if form:
        entries = tuple(field_inputs.entries(form, values))
        return Choose(choices, text, confirmed=True, entries=entries)
    if choices:
        return Choose(choices, text, confirmed=True)
    return Words(text, confirmed=True)


def _selected(menu: Json) -> tuple[int, ...]:
    """Give the positions of the options that were selected in a menu. "None of these" has none."""
    selected = menu.get("selected_options") or [menu.get("selected_option")]
    values = [option["value"] for option in selected if option]
    return tuple(int(value) for value in values if value.isdigit())


def _menu(prompt: Prompt, chosen: Collection[int]) -> Json:
    options = controls.menu_options(prompt)
    initial = [option for index, option in enumerate(options) if index in chosen]
    if prompt.multiple:
        kind = "checkboxes" if len(options) <= controls.MOST_CHECKBOXES else "multi_static_select"
        menu: Json = {"type": kind, "options": options}
        if initial:
            menu["initial_options"] = initial
        return menu
    if prompt.allow_text:
        options.append(_NO_CHOICE)
    menu = {"type": "static_select", "options": options}
    if initial:
        menu["initial_option"] = initial[0]
    return menu


def _words_beside_choice(prompt: Prompt) -> Json:
    hint = plain(wording.words_effect(prompt), 2_000)
    return _input(WORDS, wording.words_label(prompt), _TEXT_BOX, optional=True, hint=hint)


def _input(block_id: str, label: str, element: Json, **more: object) -> Json:
    element = {**element, "action_id": "value"}
    return {"type": "input", "block_id": block_id, "label": plain(label, 2_000), "element": element, **more}


def _form(prompt: Prompt, callback_id: str, inputs: list[Json], submit: str) -> Json:
    """Draw a modal with the question above its inputs."""
    # A submission names no channel or message, so the question travels in the view.
    metadata = f"{prompt.id} {secrets.token_hex(8)}"
    body = [section(plain(prompt.question)), *inputs]
    if prompt.agent_session:  # another session may ask the same
        body.insert(0, heading(prompt))
    return modal(prompt.ref, body, submit=plain(submit, 24), callback_id=callback_id, private_metadata=metadata)
