"""What a kind of question is. Each feature defines its own, and `bridge.service.kinds` lists them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NamedTuple

from bridge.core.agents import Agent
from bridge.core.team import Person
from bridge.core.transaction import Tx
from bridge.questions.arguments import AskArguments
from bridge.questions.shapes import Credentials
from channels.text.fields import Checked
from channels.values import Action, Option, Outcome, Prompt, Receipt
from storage.models import Question
from storage.types import Kind, Status


@dataclass(frozen=True, slots=True, kw_only=True)
class KindTraits:
    """What a kind allows. Nothing has a default, so a new kind must answer every point."""

    asks: str  # as in "claude-code asks for a review"
    quorum_goal: str  # as in "Needs 2 people to accept"
    needs_answer: bool  # otherwise it is closed from the start, and its cards go out all the same
    takes_notes: bool  # words beside a choice are a note on it; otherwise the two together are own words
    words_refuse: bool  # own words mean no, so they also undo their writer's vote
    fields_are_edits: bool  # its fields only change what the agent proposed, so unchanged ones are no part of an answer
    can_relay: bool
    relayed_words_are_the_answer: bool  # otherwise they are a note beside the option
    can_dismiss: bool
    can_snooze: bool
    why_not_cancel: str | None  # None if the agent may withdraw it
    matches_after_closing: bool  # a repeat of the call still finds its outcome, for a while
    agent_waits: bool  # it counts as one of the agent's open questions, and towards their limit
    answer_is_collected: bool  # its outcome is listed for the agent until it is read, and is history after that
    survives_restore: bool  # after a backup is restored, it is asked again; otherwise it is withdrawn
    on_expiry: str | None  # what its cards say, besides that it has expired


@dataclass(frozen=True, slots=True, kw_only=True)
class TaskLink:
    """The task that a question is about."""

    task_id: str | None = None
    title: str | None = None  # for its cards
    routes: Sequence[str] = ()  # the task's, of which the question takes one unless it names another
    run_id: str | None = None
    run_generation: int | None = None


NO_TASK = TaskLink()


class Objection(NamedTuple):
    """Why a reply cannot be taken."""

    reason: str  # for the event log
    message: str  # for the person


class QuestionKind:
    """A kind's traits, and what it adds to a question's life. Each method runs in the transaction of its step."""

    traits: ClassVar[KindTraits]

    def on_ask(
        self, tx: Tx, agent: Agent, arguments: AskArguments, *, is_repeat: bool
    ) -> tuple[AskArguments, TaskLink]:
        """Check a call that comes through `tools.request_input`, and give what is to be asked."""
        return arguments, NO_TASK

    def on_reply(self, tx: Tx, question: Question, person: Person, action: Action) -> Receipt | None:
        """Take an action of this kind's own, even on a closed question. None leaves it to the rules for all kinds."""
        return None

    def objection_to(self, chosen: Sequence[Option], form: Checked) -> Objection | None:
        """Say why a valid form cannot be sent with these options."""
        return None

    def on_close(self, tx: Tx, question: Question, *, was_held: bool) -> Question:
        """Act on the outcome, and give the question as it then is. `was_held` says that a call was waiting."""
        return question

    def on_all_away(self, tx: Tx, question: Question, who: str) -> None:
        """Act on an open question whose people have all gone away. `who` tells the agent until when."""

    def on_late_comment(self, tx: Tx, question: Question, person: Person) -> str:
        """Act on a comment that has come after the outcome, and tell its writer how that stands."""
        if question.status != Status.ANSWERED:
            return ""
        if question.first_returned_at is None:
            return "The agent has not collected the answer yet, and gets your words with it."
        return "The agent had the answer already, and may have acted on it."

    def on_late_talk(self, tx: Tx, question: Question, person: Person, *, may_object: bool) -> str:
        """Act on words that were not sent, by someone who gave the outcome and may regret it. Say what was undone."""
        return ""

    def is_news(self, tx: Tx, question: Question) -> bool:
        """Say whether an outcome that has just come is worth waking its agent for."""
        return self.traits.answer_is_collected

    def read_ahead(self, tx: Tx, question: Question) -> None:
        """Ask for the rows that this kind's part of a result will read."""

    def on_return(self, tx: Tx, question: Question) -> None:
        """Act on an outcome that its agent is collecting for the first time."""

    def credentials(self, tx: Tx, question: Question) -> Credentials:
        """Give what a result holds only for the agent that asked."""
        return {}

    def overriding_step(self, tx: Tx, question: Question) -> str | None:
        """Give what the agent must do, whatever the comments say. It replaces the usual advice in every `next`."""
        return None

    def next_step(self, question: Question) -> str | None:
        """Give the `next` of a closed question's result, where the usual one would mislead."""
        return None

    def shown_prompt(self, question: Question, prompt: Prompt) -> Prompt:
        """Add to what people are shown of a question."""
        return prompt

    def shown_outcome(self, question: Question, outcome: Outcome) -> Outcome:
        """Add to what people are shown of its outcome."""
        return outcome


class PlainQuestion(QuestionKind):
    """What `request_input` asks."""

    traits = KindTraits(
        asks="asks",
        quorum_goal="choose the same option",
        needs_answer=True,
        takes_notes=False,
        words_refuse=False,
        fields_are_edits=False,
        can_relay=True,
        relayed_words_are_the_answer=True,
        can_dismiss=True,
        can_snooze=True,
        why_not_cancel=None,
        matches_after_closing=True,
        agent_waits=True,
        answer_is_collected=True,
        survives_restore=True,
        on_expiry=None,
    )


def kind_named(tx: Tx, name: Kind) -> QuestionKind:
    kind: QuestionKind = tx.kinds[name]
    return kind


def kind_of(tx: Tx, question: Question) -> QuestionKind:
    return kind_named(tx, question.kind)


def traits_of(tx: Tx, question: Question) -> KindTraits:
    return kind_of(tx, question).traits
