"""From a posted answer form to a `Reply`. The email page and the inbox have the same forms."""

from dataclasses import dataclass
from typing import Any

from starlette.datastructures import FormData

from channels.values import Action, Choose, Confirm, Delegate, Dismiss, Prompt, Receipt, Reply, Sender, Snooze, Words

STATUS = {"accepted": 200, "noted": 200, "closed": 200, "unclear": 422, "refused": 403}
NO_ACTION = Receipt("unclear", "Nothing was chosen, so nothing was changed.")


def text_of(form: FormData, name: str) -> str:
    value = form.get(name)
    return value.replace("\r\n", "\n") if isinstance(value, str) else ""


def choices_of(values: list[Any]) -> tuple[int, ...]:
    """Read options' positions. What is not a position becomes one that no option has."""
    return tuple(
        int(value) if isinstance(value, str) and value.isdecimal() and len(value) < 4 else -1 for value in values
    )


@dataclass(frozen=True, slots=True)
class Posted:
    """An answer form as it was filled in, so that it can be shown again if it is not taken."""

    action: str
    choices: tuple[int, ...]
    text: str
    confirmation: str
    read_back: str

    @classmethod
    def read(cls, form: FormData) -> "Posted":
        action, text, confirmation, read_back = (text_of(form, name) for name in ("do", "text", "confirm", "r"))
        return cls(action, choices_of(form.getlist("o")), text, confirmation, read_back)

    def reply(self, prompt: Prompt, sender: Sender, delivery_id: str | None = None) -> Reply | None:
        # A phone's keyboard may give another dash, or none.
        confirmed = "".join(filter(str.isalnum, self.confirmation.upper())) == prompt.ref.replace("-", "")
        actions: dict[str, Action] = {
            "choose": Choose(self.choices, self.text, confirmed),
            "words": Words(self.text, confirmed),
            "signature": Confirm(self.read_back, as_signature=True),
            "send": Confirm(self.read_back, as_signature=False),
            "dismiss": Dismiss(),
            "later": Snooze(),
            "hand": Delegate(self.text),
        }
        return Reply(prompt.id, sender, actions[self.action], delivery_id) if self.action in actions else None
