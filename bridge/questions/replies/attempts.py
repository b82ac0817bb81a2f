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
    Comment,
    Delegate,
    Dismiss,
    Letter,
    Offer,
    Prompt,
    Receipt,
    Reply,
    Sender,
    Snooze,
    Typed,
    Words,
)
from storage.models import Question
from storage.queries.replies import comments
from storage.types import UnconfirmedReply

MOST_NOTES = 5  # by mail, for one card. A responder answers each of them
OPTIONS_ONLY = "This question takes only its options."
_THE_OPTIONS = Offer()


class NotTaken(Exception):
    """A reply changed nothing. `reason` goes in the event log, and `receipt` to the person."""

    def __init__(self, reason: str, receipt: Receipt) -> None:
        self.reason = reason
        self.receipt = receipt


@dataclass(frozen=True, slots=True)
class Attempt:
    """A reply from someone who may answer."""

    tx: Tx
    question: Question
    prompt: Prompt
    person: Person
    sender: Sender
    reply: Reply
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
    def chat_message(self) -> str | None:
        """The key of the message that it is, if its writer can still edit or delete that."""
        return self.reply.message.key if self.reply.message and isinstance(self.reply.action, Typed) else None

    @property
    def objects_whenever_dated(self) -> bool:
        """Whether a no in it counts as the newest. A mail's date is its sender's word, and a false yes costs more."""
        return isinstance(self.reply.action, Letter) and self.kind.traits.words_refuse

    @property
    def is_late(self) -> bool:
        """Whether the question has closed, or will once the mail that was sent in time has been read."""
        expires_at = self.question.expires_at
        return self.prompt.outcome is not None or (expires_at is not None and self.at > expires_at)

    @property
    def unconfirmed_replies(self) -> list[UnconfirmedReply]:
        """This person's earlier replies that were read back to them."""
        return unconfirmed_replies_of(self.question, self.person)

    def leave_open(self, reason: str, why: str, offer: Offer = _THE_OPTIONS, read_back: str | None = None) -> NotTaken:
        """Make the refusal of a reply that its writer can mend."""
        message = f"{self.prompt.ref} is still open. {why}"
        return NotTaken(reason, Receipt("unclear", message, self.prompt, offer=offer, read_back=read_back))

    def too_late(self) -> NotTaken:
        message = f"The deadline of {self.prompt.ref} has passed, so nothing was changed."
        if self.prompt.outcome:
            message = wording.too_late(self.prompt)
        return NotTaken("closed", Receipt("closed", message, self.prompt))

    def ask_again(self, reason: str, why: str) -> NotTaken:
        """Make such a refusal, which also tells someone who typed the reply how to type one."""
        if self.was_typed:
            why += f" {wording.how_to_reply(self.prompt)}"
        return self.leave_open(reason, why)

    def refuse(self, reason: str, why: str) -> NotTaken:
        """Make the refusal of words, which may also come after the question has closed."""
        if self.is_late:
            return NotTaken(reason, Receipt("unclear", f"Nothing went to the agent. {why}", self.prompt))
        return self.leave_open(reason, why)

    def checked(self, text: str) -> str:
        """Give text that can be stored, or refuse it for its length."""
        if len(text) > MAX_ANSWER_CHARS:
            raise self.refuse("too_long", f"An answer can have up to {MAX_ANSWER_CHARS:,} characters.")
        return storable(text)

    def require_latest(self) -> None:
        """Refuse a choice that has arrived late, after a newer choice or comment from the same person."""
        voted_at = [vote["at"] for vote in self.question.votes if vote["by"] in self.person.handles]
        picked_at = [reply["at"] for reply in self.unconfirmed_replies if reply["choices"] or "entries" in reply]
        if self.at_latest < max([*voted_at, *picked_at], default=0) or self._has_commented_since():
            message = (
                f"An earlier reply of yours to {self.prompt.ref} has arrived late, and was not taken. Your newer one "
                "stands. To change that, press a button."
            )
            raise NotTaken("replaced", Receipt("closed", message, self.prompt, offer=_THE_OPTIONS))

    def _has_commented_since(self) -> bool:
        """Compare with the reply that has just come, since confirming an earlier pick is itself a choice."""
        written_by = min(self.reply.at or self.tx.now, self.tx.now) + self.reply.at_precision
        theirs = [each for each in comments.of_question(self.tx.conn, self.question) if each.by in self.person.handles]
        return any(each.at > written_by and not each.sounds_automatic for each in theirs)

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
    action: Choose | Words | Comment | Dismiss | Snooze | Delegate
    postscript: str = ""  # for the receipt


def begin(tx: Tx, question: Question, prompt: Prompt, person: Person, reply: Reply) -> Attempt:
    written_at = min(reply.at or tx.now, tx.now)
    said = storable(reply.action.text) if isinstance(reply.action, Typed | Letter) else None
    at_latest = written_at + reply.at_precision
    return Attempt(tx, question, prompt, person, reply.sender, reply, written_at, at_latest, said)
