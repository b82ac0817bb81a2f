"""The answer form, which the email's page and the inbox share: what it holds, and the `Reply` that it means."""

import secrets
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any
from urllib.parse import urlencode

from starlette.datastructures import FormData

from bridge.core.errors import invalid
from bridge.questions.replies import proofs
from bridge.questions.replies.sent_forms import FINAL
from channels.protocol import ChannelHost
from channels.session_values import Resume, Stop
from channels.text import fields, session_words
from channels.values import (
    Action,
    Choose,
    Comment,
    Confirm,
    Delegate,
    Dismiss,
    Entry,
    Field,
    Prompt,
    Receipt,
    Rejection,
    Reply,
    Revoke,
    Sender,
    Snooze,
    Words,
)

MOST_PRESET = 100
_STATUS = {"unclear": 422, "refused": 403}
_PASS_WORDS_ON = ("later", "hand")
_SESSION_ACTIONS: dict[str, Stop | Resume] = {"stop": Stop(), "resume": Resume()}
_NOT_WITH_DISMISS = Rejection(
    "unsent_words",
    "Nothing was changed. “Dismiss” passes on no words. Empty the box, or send them to the agent instead.",
)
_ASKED_OR_ANSWERED = Rejection(
    "unsent_words",
    "Nothing was sent, since you have also written under “Ask back”. To send that, press “Send to the agent”. "
    "To answer, empty that box first.",
)
_NO_ACTION = Receipt("unclear", "Nothing was chosen, so nothing was changed.")


def text_of(form: FormData, name: str) -> str:
    value = form.get(name)
    return value.replace("\r\n", "\n") if isinstance(value, str) else ""


def choices_of(values: list[Any]) -> tuple[int, ...]:
    """Read options' positions. What is not a position becomes one that no option has."""
    return tuple(
        int(value) if isinstance(value, str) and value.isdecimal() and len(value) < 4 else -1
        for value in values
        if value != "none"
    )


@dataclass(frozen=True, slots=True)
class Filled:
    """An answer form as a link has preset it or a person has filled it in."""

    action: str = ""
    choices: tuple[int, ...] = ()
    text: str = ""
    confirmation: str = ""
    read_back: str = ""
    to: str = ""
    form: str | None = None  # names the drawn form, which acts once
    entered: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # in the fields, by name
    question: str = ""  # the id of the question for which it was drawn
    comment: str = ""  # in the box "Ask back", which is never part of an answer

    @classmethod
    def read(cls, form: FormData) -> "Filled":
        text = text_of(form, "text")
        comment = text_of(form, "comment")
        name = text_of(form, "form")
        is_name = name.isascii() and name.isalnum() and len(name) <= 64
        entered = {
            key.removeprefix("f."): tuple(str(value).replace("\r\n", "\n") for value in form.getlist(key) if value)
            for key in form
            if key.startswith("f.")
        }
        return cls(
            action=text_of(form, "do"),
            choices=choices_of(form.getlist("o")),
            text=text if text.strip() else "",
            confirmation=text_of(form, "confirm"),
            read_back=text_of(form, "r"),
            to=text_of(form, "to"),
            form=name if is_name else None,
            entered=entered,
            question=text_of(form, "question"),
            comment=comment if comment.strip() else "",
        )

    @property
    def words(self) -> str:
        """All that was written, in either box."""
        return "\n\n".join(filter(None, [self.text, self.comment]))

    @property
    def session_action(self) -> Stop | Resume | None:
        return _SESSION_ACTIONS.get(self.action)

    async def send(self, host: ChannelHost, prompt: Prompt, sender: Sender, delivery_id: str | None = None) -> Receipt:
        """Do what the form says, to its question or to that question's session."""
        if self.question not in ("", prompt.id):
            raise invalid(f"This page was drawn for another question than {prompt.ref} is now, so nothing was changed.")
        if self.session_action and proofs.is_needed_for_all(prompt, sender):
            return proofs.refusal(prompt)
        if self.session_action and prompt.agent_session:
            return await host.act_on_session(prompt.agent_session.ref, sender, self.session_action)
        if reply := self._reply(prompt, sender, delivery_id):
            return await host.submit(reply)
        return _NO_ACTION

    def _reply(self, prompt: Prompt, sender: Sender, delivery_id: str | None) -> Reply | None:
        action = self._action(prompt)
        names = {each.name for each in prompt.fields} if isinstance(action, Snooze | Delegate) else set()
        kept = {name: values for name, values in self.entered.items() if name in names}
        return Reply(prompt.id, sender, action, delivery_id, form=self.form, kept=kept) if action else None

    def presets(self) -> list[tuple[str, str]]:
        """Give what a link can preset of it."""
        given = [
            ("do", self.action),
            ("r", self.read_back),
            *(("o", str(index)) for index in self.choices[:MOST_PRESET]),
        ]
        return [(name, value[:20]) for name, value in given if value]

    def as_query(self) -> str:
        return f"?{urlencode(presets)}" if (presets := self.presets()) else ""

    def with_entries(self, entered: Mapping[str, Sequence[str]]) -> "Filled":
        return replace(self, entered={name: tuple(values) for name, values in entered.items()})

    def _action(self, prompt: Prompt) -> Action | None:
        # A phone's keyboard may give another dash, or none.
        confirmed = "".join(filter(str.isalnum, self.confirmation.upper())) == prompt.ref.replace("-", "")
        if self.action == "dismiss" and self.words:
            return _NOT_WITH_DISMISS
        # They may have meant to ask, and pressed the wrong button.
        if self.action in ("choose", "words") and self.comment and not prompt.outcome:
            return _ASKED_OR_ANSWERED
        only_words = not self.choices and prompt.allow_text and (self.text.strip() or not prompt.options)
        actions: dict[str, Action] = {
            "choose": Words(self.text, confirmed) if only_words else Choose(self.choices, self.text, confirmed),
            "words": Words(self.text, confirmed),
            "signature": Confirm(self.read_back, as_signature=True),
            "send": Confirm(self.read_back, as_signature=False, confirmed=confirmed),
            "comment": Comment(self.comment),
            "dismiss": Dismiss(),
            "later": Snooze(self.words),
            "revoke": Revoke(),
            "take_back": Revoke(means_the_call=True),
            "hand": Delegate(self.to, self.words),
        }
        if prompt.fields and (self.action == "choose" or (self.action == "words" and self.text.strip())):
            return Choose(self.choices, self.text, confirmed, tuple(self.entries(prompt)))
        return actions.get(self.action)

    def entries(self, prompt: Prompt) -> Iterator[Entry]:
        for each in (each for each in prompt.fields if each.name in self.entered):
            values = self.entered[each.name]
            yield each.name, values if each.type == "choices" else values[-1] if values else None

    def left_after(self, receipt: Receipt) -> "Filled":
        """Give what the form holds after its POST, which is all that was not sent."""
        if receipt.kind not in ("accepted", "noted"):
            return self
        if self.action == "comment":
            return replace(self, action="", comment="")
        if self.action in _PASS_WORDS_ON:
            return Filled()
        return Filled(comment=self.comment)

    def leads_on(self, receipt: Receipt) -> bool:
        """Say whether to redirect to the receipt. A program's POST names no form, and gets the page at once.

        So does a form that holds something unsent, which a redirect would lose.
        """
        if self.form is None or receipt.kind not in FINAL:
            return False
        if self.session_action:  # it has no stored receipt, and the page shows only what was done
            return receipt.kind == "noted"
        if self.action == "comment":
            return not any([self.choices, self.text, self.entered, self.confirmation, self.to])
        return not self.left_after(receipt).comment


@dataclass(frozen=True, slots=True, kw_only=True)
class Drawn:
    """All that the template needs to draw a question with its form."""

    prompt: Prompt
    timezone: str
    url: str  # where the form posts
    filled: Filled = Filled()
    receipt: Receipt | None = None
    csrf: str = ""
    may_answer: bool = True
    has_started: bool = False  # that is why they may not
    sign_in_at: str | None = None  # the address of whoever must sign in before they can answer
    is_local: bool = False
    draft: str = ""  # the words of an earlier mail, which "Send as the answer" would send
    name: str = field(default_factory=lambda: secrets.token_hex(12))

    @property
    def status(self) -> int:
        return _STATUS.get(self.receipt.kind, 200) if self.receipt else 200

    @property
    def told(self) -> Receipt | None:
        """The receipt, in words that stay true while the rest of the page changes."""
        if self.receipt is None:
            return None
        return replace(self.receipt, message=session_words.lasting_message(self.receipt, self.prompt))

    @property
    def chosen(self) -> list[int]:
        """The options that are selected: those that they have picked, or else their vote."""
        options, vote = self.prompt.options, self.prompt.own_vote
        if self.filled.action == "edit":
            return [0]
        if self.filled.action or self.filled.choices or vote is None:
            return [index for index in self.filled.choices if 0 <= index < len(options)]
        return [index for index, option in enumerate(options) if option.label == vote.text]

    @property
    def version(self) -> tuple[object, ...]:
        """All that changes the form or the outcome. While it stays the same, a live page leaves them alone."""
        prompt = self.prompt
        note = prompt.outcome and prompt.execution_note  # an open approval's is not in the form
        of_approval = (note, prompt.granted_until, prompt.grant_uses, prompt.can_take_back)
        of_person = (prompt.own_vote, prompt.hand_to, prompt.can_snooze, self.may_answer, self.sign_in_at, self.csrf)
        return (prompt.outcome, *of_approval, *of_person)

    @property
    def has_box_for_words(self) -> bool:
        """Whether words can be part of the answer. Those that could only be a comment go under "Ask back"."""
        return self.prompt.takes_own_words or self.prompt.takes_notes or bool(self.filled.text)

    @property
    def wants_to_write(self) -> bool:
        """Whether they came, or have begun, to write to the agent."""
        if self.filled.action == "words" and not self.has_box_for_words:  # the link of an older mail
            return True
        return self.filled.action == "comment" or bool(self.filled.comment)

    @property
    def is_locked(self) -> bool:
        """Whether the page can only be read, until its recipient has signed in."""
        return self.prompt.verified and self.sign_in_at is not None

    @property
    def bare_vetoes(self) -> list[int]:
        """The options that can be chosen with no sign-in."""
        if self.is_locked:
            return []
        return [index for index, option in enumerate(self.prompt.options) if option.veto and not option.needs_note]

    @property
    def unsent(self) -> str:
        """Words that came too late, which are shown so that they are not lost."""
        return (self.receipt.words if self.receipt else "") or self.filled.text

    @property
    def has_edits(self) -> bool:
        form = fields.check(self.prompt.fields, tuple(self.filled.entries(self.prompt)))
        return bool(form.edited or form.errors)

    @property
    def errors(self) -> dict[str, str]:
        return dict(self.receipt.errors) if self.receipt else {}

    def entered(self, of: Field) -> tuple[str, ...]:
        """Give what a field's input holds: what they entered, or else its default."""
        if of.name in self.filled.entered:
            return self.filled.entered[of.name] or ("",)
        if isinstance(of.default, tuple):
            return of.default
        return (str(of.default) if of.options and of.default else fields.as_typed(of, of.default),)
