"""What each kind of question allows. Nothing has a default, so a new kind must answer every point."""

from collections.abc import Callable
from dataclasses import dataclass

from bridge.approvals import kind as permission
from bridge.core.transaction import Tx
from bridge.tasks import review_kind as review
from storage.models import Question
from storage.types import Kind


@dataclass(frozen=True, slots=True, kw_only=True)
class KindRules:
    asks: str  # as in "claude-code asks for a review"
    quorum_goal: str  # as in "Needs 2 people to accept"
    is_approval: bool  # its answer lets an action run, so no unconfirmed signature is passed over
    takes_notes: bool  # words beside a choice are a note on it; otherwise the two together are own words
    can_relay: bool
    relayed_words_are_the_answer: bool  # otherwise they are a note beside the option
    can_dismiss: bool
    can_snooze: bool
    why_not_cancel: str | None  # None if the agent may withdraw it
    matches_after_closing: bool  # a repeat of the call still finds its outcome, for a while
    agent_waits: bool  # it counts as one of the agent's open questions, and towards their limit
    answer_is_collected: bool  # its outcome is listed for the agent until it is read, and is history after that
    on_expiry: str | None  # what its cards say, besides that it has expired
    # It is told whether a call was waiting, and gives the question as it then is.
    on_close: Callable[[Tx, Question, bool], Question] | None


KINDS = {
    Kind.QUESTION: KindRules(
        asks="asks",
        quorum_goal="choose the same option",
        is_approval=False,
        takes_notes=False,
        can_relay=True,
        relayed_words_are_the_answer=True,
        can_dismiss=True,
        can_snooze=True,
        why_not_cancel=None,
        matches_after_closing=True,
        agent_waits=True,
        answer_is_collected=True,
        on_expiry=None,
        on_close=None,
    ),
    Kind.REVIEW: KindRules(
        asks="asks for a review",
        quorum_goal="accept",
        is_approval=False,
        takes_notes=True,
        can_relay=True,
        relayed_words_are_the_answer=False,
        can_dismiss=False,
        can_snooze=False,
        why_not_cancel="A review cannot be withdrawn. It ends with a verdict: see record_decision.",
        matches_after_closing=False,
        agent_waits=False,
        answer_is_collected=False,
        on_expiry=None,
        on_close=review.apply_verdict,
    ),
    Kind.PERMISSION: KindRules(
        asks="asks for permission",
        quorum_goal="choose the same option",
        is_approval=True,
        takes_notes=False,
        can_relay=False,
        relayed_words_are_the_answer=False,
        can_dismiss=True,
        can_snooze=False,
        why_not_cancel=None,
        matches_after_closing=False,
        agent_waits=True,
        answer_is_collected=False,
        on_expiry=permission.TIME_RAN_OUT,
        on_close=permission.after_closing,
    ),
}


def rules_of(question: Question) -> KindRules:
    return KINDS[question.kind]
