"""An attempt to answer: what every later step knows of a reply, and the ways in which it is refused."""

from collections.abc import Collection
from dataclasses import dataclass

from bridge.core.team import Person
from bridge.core.transaction import Tx
from bridge.questions.kinds import QuestionKind, kind_of
from bridge.questions.views import unconfirmed_replies_of
from channels.text import wording
from channels.text.plain import storable
from channels.values import (
    MAX_ANSWER_CHARS,
    Choose,
    Delegate,
    Dismiss,
    Letter,
    Prompt,
    Receipt,
    Reply,
    Sender,
    Snooze,
    Typed,
    Words,
)
from storage.models import Question
from storage.types import UnconfirmedReply

OPTIONS_ONLY = "This question takes only its options."


class NotTaken(Exception):
    """A reply changed nothing. `reason` goes in the event log, and `receipt` to the person."""

    def __init__(self, reason: str, receipt: Receipt) -> None:
        self.reason = reason
        self.receipt = receipt


@dataclass(frozen=True, slots=True)
class Attempt:
    """A reply from someone who may answer, to a question that is still open."""

    tx: Tx
    question: Question
    prompt: Prompt
    person: Person
    sender: Sender
    at: float  # when it was written
    at_latest: float  # the same, if its time was rounded down
    said: str | None  # all of it, if it was a typed message

    @property
    def kind(self) -> QuestionKind:
        return kind_of(self.tx, self.question)

    @property
    def was_typed(self) -> bool:
        return self.said is not None

    @property
    def unconfirmed_replies(self) -> list[UnconfirmedReply]:
        """This person's earlier replies that were read back to them."""
        return unconfirmed_replies_of(self.question, self.person)

    def leave_open(self, reason: str, why: str) -> NotTaken:
        """Make the refusal of a reply that its writer can mend."""
        return NotTaken(reason, Receipt("unclear", f"{self.prompt.ref} is still open. {why}", self.prompt))

    def ask_again(self, reason: str, why: str) -> NotTaken:
        """Make such a refusal, which also tells someone who typed the reply how to type one."""
        if self.was_typed:
            why += f" {wording.how_to_reply(self.prompt)}"
        return self.leave_open(reason, why)

    def checked(self, text: str) -> str:
        """Give text that can be stored, or refuse it for its length."""
        if len(text) > MAX_ANSWER_CHARS:
            raise self.leave_open("too_long", f"An answer can have up to {MAX_ANSWER_CHARS:,} characters.")
        return storable(text)

    def require_latest(self) -> None:
        """Refuse a choice that has arrived late, after a newer one from the same person."""
        voted_at = [vote["at"] for vote in self.question.votes if vote["by"] in self.person.handles]
        picked_at = [reply["at"] for reply in self.unconfirmed_replies if reply["choices"] or "entries" in reply]
        if self.at_latest < max([*voted_at, *picked_at], default=0):
            message = (
                f"An earlier reply of yours to {self.prompt.ref} has arrived late. Your newer choice stands. "
                "To change it, press a button."
            )
            raise NotTaken("replaced", Receipt("closed", message, self.prompt))

    def require_confirmation(self, confirmed: bool, choices: Collection[int] = ()) -> None:
        """Refuse an irreversible answer whose second step was not taken."""
        if confirmed or not self.prompt.needs_confirming(choices):
            return
        if self.was_typed:
            raise self.ask_again("not_confirmed", "This cannot be undone, so it needs the word “confirm”.")
        raise self.ask_again("not_confirmed", f"This cannot be undone, so type {self.prompt.ref} to confirm it.")


@dataclass(frozen=True, slots=True)
class Meaning:
    """What a reply comes to, whether it was clicked, typed, mailed or confirmed."""

    attempt: Attempt  # a confirmed reply has the time and the text of the one that was read back
    action: Choose | Words | Dismiss | Snooze | Delegate
    postscript: str = ""  # for the receipt


def begin(tx: Tx, question: Question, prompt: Prompt, person: Person, reply: Reply) -> Attempt:
    """Give the attempt, or refuse a reply that has come too late."""
    if prompt.outcome:
        raise NotTaken("closed", Receipt("closed", wording.too_late(prompt), prompt))
    written_at = min(reply.at or tx.now, tx.now)
    if question.expires_at is not None and written_at > question.expires_at:
        # The sweep closes it, once mail that was sent in time has been read.
        message = f"The deadline of {prompt.ref} has passed, so nothing was changed."
        raise NotTaken("closed", Receipt("closed", message, prompt))
    said = storable(reply.action.text) if isinstance(reply.action, Typed | Letter) else None
    return Attempt(tx, question, prompt, person, reply.sender, written_at, written_at + reply.at_precision, said)
