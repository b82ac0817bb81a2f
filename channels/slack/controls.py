"""The buttons and menus of a question, the same on a card, in a modal and on the Home tab.

A block's id ends with the question's id, and an option is named by its position, so a click holds no agent text.
"""

from channels.slack.mrkdwn import Json, fits, plain
from channels.text import fields, wording
from channels.text.picks import markers
from channels.text.plain import one_line, tell_apart
from channels.values import LONGEST_BUTTON, Prompt

MOST_BUTTONS = 5
MOST_CHECKBOXES = 10
LABEL_LIMIT = LONGEST_BUTTON
BUTTON_WIDTH = 30  # Slack clips a button near here


def button(label: str, action_id: str, value: str = "-", **more: object) -> Json:
    return {"type": "button", "text": plain(label, LABEL_LIMIT), "action_id": action_id, "value": value, **more}


def actions(name: str, question_id: str, elements: list[Json]) -> list[Json]:
    return [{"type": "actions", "block_id": f"{name}:{question_id}", "elements": elements}] if elements else []


def confirmation(text: str, title: str = "This cannot be undone", confirm: str = "Confirm") -> Json:
    return {
        "title": plain(title),
        "text": plain(text, 300),
        "confirm": plain(confirm),
        "deny": plain("Go back"),
        "style": "danger",
    }


def numbered_labels(prompt: Prompt, width: int, limit: int = LABEL_LIMIT) -> list[str]:
    """Each option with its number, as wide as the limit allows."""
    labels = [one_line(option.label) for option in prompt.options]
    while True:
        short = [f"{mark}. {label}" for mark, label in zip(markers(prompt), tell_apart(labels, width), strict=True)]
        if all(fits(label, limit) for label in short):
            return short
        width = width * 3 // 4


def fit_buttons(prompt: Prompt) -> bool:
    labels = [one_line(option.label) for option in prompt.options]
    return all(len(label) <= BUTTON_WIDTH and fits(label, LABEL_LIMIT) for label in labels)


def pickers(prompt: Prompt) -> list[Json]:
    edit = [button("Edit…", "fill")] if prompt.fields and not needs_filling(prompt) else []
    if prompt.fields and not prompt.options:
        confirm = {"confirm": confirmation(f"Accept the values of {prompt.ref}?")} if prompt.irreversible else {}
        first = button("Accept", "accept") | confirm if edit else button("Fill in…", "fill")
        return actions("pick", prompt.id, [first | {"style": "primary"}, *edit])
    if not prompt.options:
        return []
    one_click = not prompt.multiple and len(prompt.options) <= MOST_BUTTONS
    return actions("pick", prompt.id, [*(_buttons(prompt) if one_click else _menu(prompt)), *edit])


def needs_filling(prompt: Prompt) -> bool:
    """Say whether an option opens the form. Otherwise one tap accepts the values as they are."""
    return prompt.is_form and not fields.have_defaults(prompt.fields)


def _buttons(prompt: Prompt) -> list[Json]:
    whole = [one_line(option.label) for option in prompt.options]
    labels = whole if prompt.is_approval or fit_buttons(prompt) else numbered_labels(prompt, BUTTON_WIDTH - 3)
    in_dialog = numbered_labels(prompt, 200, 250) if prompt.irreversible else []
    elements = []
    for index, option in enumerate(prompt.options):
        opens_form = needs_filling(prompt) and not option.veto
        element = button(labels[index], f"{'fill' if opens_form else 'choose'}:{index}", str(index))
        if option.value == prompt.recommended:
            element["style"] = "primary"
        if prompt.needs_confirming([index]) and not (option.needs_note or opens_form):
            element["confirm"] = confirmation(f"You are choosing: {in_dialog[index]}")
        elements.append(element)
    return elements


def menu_options(prompt: Prompt) -> list[Json]:
    labels = numbered_labels(prompt, LABEL_LIMIT - 4)
    return [{"text": plain(label, LABEL_LIMIT), "value": str(index)} for index, label in enumerate(labels)]


def _menu(prompt: Prompt) -> list[Json]:
    options = menu_options(prompt)
    confirm = {"confirm": confirmation(f"Send this as your answer to {prompt.ref}?")} if prompt.irreversible else {}
    if not prompt.multiple:
        hint, name = plain("Choose an option"), "fill:menu" if needs_filling(prompt) else "select"
        return [{"type": "static_select", "action_id": name, "placeholder": hint, "options": options, **confirm}]
    ticks: Json = {"type": "checkboxes", "action_id": "tick", "options": options}
    if len(options) > MOST_CHECKBOXES:
        ticks |= {"type": "multi_static_select", "placeholder": plain("Choose options")}
    # A multi-select is not allowed in an actions block; `controls` moves it into a section.
    return [ticks, button("Submit", "submit", style="primary") | confirm]


def way_back(prompt: Prompt) -> list[Json]:
    """Draw the button that ends what a closed approval still allows."""
    if prompt.can_take_back:
        return [button("Take back", "revoke", "call", style="danger")]
    return [button("Revoke", "revoke", style="danger")] if prompt.granted_until else []


def controls(prompt: Prompt, *, read_all: bool = False) -> list[Json]:
    """Draw all of a question's buttons. `read_all` adds the button that opens the whole question."""
    blocks = pickers(prompt)
    if blocks and blocks[0]["elements"][0]["type"] == "multi_static_select":
        menu = blocks[0]["elements"].pop(0)
        hint = plain("Choose one or more, then press Submit.")
        blocks.insert(0, {"type": "section", "block_id": f"menu:{prompt.id}", "text": hint, "accessory": menu})
    more = [button("Read all", "read")] if read_all else []
    if prompt.allow_text:
        more.append(
            button("Other…", "other")
            if prompt.options or prompt.fields
            else button("Answer…", "other", style="primary")
        )
    elif prompt.takes_notes:
        more.append(button("With a note…", "other"))
    if prompt.can_dismiss:
        more.append(
            button("Dismiss", "dismiss", confirm=confirmation(wording.dismissing(prompt), "Dismiss it?", "Dismiss"))
        )
    if prompt.can_snooze:
        more.append(button("Remind me later", "later"))
    if prompt.hand_to:
        more.append(button("Hand to…", "hand"))
    return blocks + actions("more", prompt.id, more)
