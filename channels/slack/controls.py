"""The buttons and menus of a question, the same on a card, in a modal and on the Home tab.

A block's id ends with the question's id, and an option is named by its position, so a click holds no agent text.
"""

from dataclasses import replace

from channels.slack.mrkdwn import Json, fits, plain
from channels.text import fields, wording
from channels.text.picks import markers
from channels.text.plain import one_line, tell_apart
from channels.values import LONGEST_BUTTON, Offer, Prompt

MOST_BUTTONS = 5
MOST_CHECKBOXES = 10
LABEL_LIMIT = LONGEST_BUTTON
BUTTON_WIDTH = 30  # Slack clips a button near here
_MARKER_WIDTH = 3  # of "1. "


def button(label: str, action_id: str, value: str = "-", **more: object) -> Json:
    """Draw a button."""
    return {"type": "button", "text": plain(label, LABEL_LIMIT), "action_id": action_id, "value": value, **more}


def actions(name: str, question_id: str, elements: list[Json]) -> list[Json]:
    """Put buttons in a row. With no buttons there is no row, since Slack refuses an empty one."""
    if not elements:
        return []
    return [{"type": "actions", "block_id": f"{name}:{question_id}", "elements": elements}]


def confirmation(text: str, title: str = "This cannot be undone", confirm: str = "Confirm") -> Json:
    """Draw the dialog that Slack shows before it sends a click."""
    return {
        "title": plain(title),
        "text": plain(text, 300),
        "confirm": plain(confirm),
        "deny": plain("Go back"),
        "style": "danger",
    }


def numbered_labels(prompt: Prompt, width: int, limit: int = LABEL_LIMIT) -> list[str]:
    """Give each option's label with its number, cut to `width`, or shorter if Slack's `limit` needs that."""
    labels = [one_line(option.label) for option in prompt.options]
    while True:
        short = [f"{mark}. {label}" for mark, label in zip(markers(prompt), tell_apart(labels, width), strict=True)]
        if all(fits(label, limit) for label in short):
            return short
        width = width * 3 // 4


def fit_buttons(prompt: Prompt) -> bool:
    """Say whether every option's label can be read whole on a button."""
    labels = [one_line(option.label) for option in prompt.options]
    return all(len(label) <= BUTTON_WIDTH and fits(label, LABEL_LIMIT) for label in labels)


def _option_blocks(prompt: Prompt) -> list[Json]:
    """Draw the controls that choose an option, or that send a form which has none."""
    if not prompt.options:
        return actions("pick", prompt.id, _form_buttons(prompt))
    if prompt.multiple:
        return _multiple_choice(prompt)
    if len(prompt.options) > MOST_BUTTONS:
        return actions("pick", prompt.id, [_menu(prompt), *_edit_button(prompt)])
    return actions("pick", prompt.id, [*_option_buttons(prompt), *_edit_button(prompt)])


def _form_buttons(prompt: Prompt) -> list[Json]:
    if not prompt.fields:
        return []
    if needs_filling(prompt):
        return [button("Fill in…", "fill", style="primary")]
    accept = _confirm_if_irreversible(button("Accept", "accept"), prompt, f"Accept the values of {prompt.ref}?")
    accept["style"] = "primary"
    return [accept, *_edit_button(prompt)]


def _edit_button(prompt: Prompt) -> list[Json]:
    if prompt.fields and not needs_filling(prompt):
        return [button("Edit…", "fill")]
    return []


def _confirm_if_irreversible(element: Json, prompt: Prompt, text: str) -> Json:
    if prompt.irreversible:
        return element | {"confirm": confirmation(text)}
    return element


def confirm_sending(element: Json, prompt: Prompt) -> Json:
    """Make a control ask before it sends an answer, if that answer cannot be undone."""
    return _confirm_if_irreversible(element, prompt, f"Send this as your answer to {prompt.ref}?")


def needs_filling(prompt: Prompt) -> bool:
    """Say whether an option opens the form. Otherwise one tap accepts the values as they are."""
    return prompt.is_form and not fields.have_defaults(prompt.fields)


def _option_buttons(prompt: Prompt) -> list[Json]:
    labels = _button_labels(prompt)
    labels_in_dialog = numbered_labels(prompt, 200, 250) if prompt.irreversible else []
    elements = []
    for index, option in enumerate(prompt.options):
        opens_form = needs_filling(prompt) and not option.veto
        action = "fill" if opens_form else "choose"
        element = button(labels[index], f"{action}:{index}", str(index))
        if option.value == prompt.recommended:
            element["style"] = "primary"
        opens_modal = opens_form or option.needs_note  # which is itself the second step
        if prompt.needs_confirming([index]) and not opens_modal:
            element["confirm"] = confirmation(f"You are choosing: {labels_in_dialog[index]}")
        elements.append(element)
    return elements


def _button_labels(prompt: Prompt) -> list[str]:
    if prompt.is_approval or fit_buttons(prompt):
        return [one_line(option.label) for option in prompt.options]
    return numbered_labels(prompt, BUTTON_WIDTH - _MARKER_WIDTH)


def menu_options(prompt: Prompt) -> list[Json]:
    """Draw a question's options as the entries of a menu."""
    labels = numbered_labels(prompt, LABEL_LIMIT - 4)
    return [{"text": plain(label, LABEL_LIMIT), "value": str(index)} for index, label in enumerate(labels)]


def _menu(prompt: Prompt) -> Json:
    action_id = "fill:menu" if needs_filling(prompt) else "select"
    hint = plain("Choose an option")
    menu = {"type": "static_select", "action_id": action_id, "placeholder": hint, "options": menu_options(prompt)}
    return confirm_sending(menu, prompt)


def _multiple_choice(prompt: Prompt) -> list[Json]:
    """Draw checkboxes, or a menu where there are too many options for those, and a Submit button."""
    options = menu_options(prompt)
    submit = confirm_sending(button("Submit", "submit", style="primary"), prompt)
    buttons = [submit, *_edit_button(prompt)]
    if len(options) <= MOST_CHECKBOXES:
        checkboxes = {"type": "checkboxes", "action_id": "tick", "options": options}
        return actions("pick", prompt.id, [checkboxes, *buttons])
    # Slack does not allow a multi-select in an actions block, so it goes in a section.
    placeholder = plain("Choose options")
    menu = {"type": "multi_static_select", "action_id": "tick", "options": options, "placeholder": placeholder}
    hint = plain("Choose one or more, then press Submit.")
    menu_block = {"type": "section", "block_id": f"menu:{prompt.id}", "text": hint, "accessory": menu}
    return [menu_block, *actions("pick", prompt.id, buttons)]


def revoke_button(prompt: Prompt) -> list[Json]:
    """Draw the button that ends what a closed approval still allows, if it allows anything."""
    if prompt.can_take_back:
        return [button("Take back", "revoke", "call", style="danger")]
    if prompt.granted_until:
        return [button("Revoke", "revoke", style="danger")]
    return []


def offered(prompt: Prompt, offer: Offer) -> list[Json]:
    """Draw the buttons of a private note: the option that someone seemed to mean, the others, and their own words."""
    rows = []
    if not prompt.outcome:
        rows = _option_blocks(replace(prompt, recommended=None))
    if offer.suggested is not None and not prompt.outcome:
        buttons = _option_buttons(replace(prompt, recommended=prompt.options[offer.suggested].value))
        suggested = buttons.pop(offer.suggested)
        if prompt.multiple or len(prompt.options) > MOST_BUTTONS:
            rows = actions("suggested", prompt.id, [suggested]) + rows
        else:
            rows = actions("pick", prompt.id, [suggested, *buttons, *_edit_button(prompt)])
    sending = []
    if offer.draft and offer.as_comment:
        sending.append(button("Send to the agent", "send_comment", offer.draft))
    if offer.draft and offer.as_answer:
        sending.append(confirm_sending(button(wording.SEND_AS_ANSWER, "send_draft", offer.draft), prompt))
    if not (sending or rows or prompt.outcome):
        sending.append(_own_words_button(prompt))
    return rows + actions("offer", prompt.id, sending)


def controls(prompt: Prompt, *, read_all: bool = False, ask_back: bool = False) -> list[Json]:
    """Draw all of a question's buttons. `ask_back` adds one for a comment, where there is no thread to write in."""
    more = []
    if read_all:
        more.append(button("Read all", "read"))
    if prompt.allow_text:
        more.append(_own_words_button(prompt))
    elif prompt.takes_notes:
        more.append(button("With a note…", "other"))
    if ask_back:
        more.append(button("Ask back…", "comment"))
    if prompt.can_dismiss:
        warning = confirmation(wording.dismiss_warning(prompt), "Dismiss it?", "Dismiss")
        more.append(button("Dismiss", "dismiss", confirm=warning))
    if prompt.can_snooze:
        more.append(button("Remind me later", "later"))
    if prompt.hand_to:
        more.append(button("Hand to…", "hand"))
    return _option_blocks(prompt) + actions("more", prompt.id, more)


def _own_words_button(prompt: Prompt) -> Json:
    if prompt.has_controls:
        return button("Other…", "other")
    return button("Answer…", "other", style="primary")
