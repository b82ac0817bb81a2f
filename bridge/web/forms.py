"""From a posted answer form to a `Reply`. The email page and the inbox have the same forms."""

from typing import Any

from starlette.datastructures import FormData

from channels.values import Prompt, Receipt, Reply, Sender

_ACTIONS = ("choose", "words", "dismiss", "later", "hand")
STATUS = {"accepted": 200, "noted": 200, "closed": 200, "unclear": 422, "refused": 403}
NO_ACTION = Receipt("unclear", "Nothing was chosen, so nothing was changed.")


def text_of(form: FormData, name: str) -> str:
    value = form.get(name)
    return value.replace("\r\n", "\n") if isinstance(value, str) else ""


def choices_of(values: list[Any]) -> tuple[int, ...]:
    """What is not a position becomes one that no option has."""
    return tuple(
        int(value) if isinstance(value, str) and value.isdecimal() and len(value) < 4 else -1 for value in values
    )


def reply_from(form: FormData, prompt: Prompt, sender: Sender, delivery_id: str | None = None) -> Reply | None:
    action: Any = text_of(form, "do")
    if action not in _ACTIONS:
        return None
    # A phone's keyboard may give another dash, or none.
    typed = "".join(character for character in text_of(form, "confirm").upper() if character.isalnum())
    return Reply(
        question_id=prompt.id,
        sender=sender,
        action=action,
        choices=choices_of(form.getlist("o")),
        text=text_of(form, "text"),
        confirmed=typed == prompt.ref.replace("-", ""),
        delivery_id=delivery_id,
    )
