"""A review as a kind of question: what it allows, and what its answer does to its task."""

from bridge.core.team import Person
from bridge.core.transaction import Tx
from bridge.decisions import records
from bridge.questions.kinds import KindTraits, QuestionKind
from storage.models import Question
from storage.queries import placements, tasks, timers
from storage.types import Status, StoredOutcome, TaskStatus, TimerKind, Verdict

DEFERRED_FOR = 86_400
_STATUS = {
    "accepted": TaskStatus.DONE,
    "dropped": TaskStatus.DROPPED,
    "rework": TaskStatus.OPEN,
    "deferred": TaskStatus.REVIEW,
}


class ReviewKind(QuestionKind):
    traits = KindTraits(
        asks="asks for a review",
        quorum_goal="accept",
        needs_answer=True,
        takes_notes=True,
        words_refuse=False,
        fields_are_edits=False,
        can_relay=True,
        relayed_words_are_the_answer=False,
        can_dismiss=False,
        can_snooze=False,
        why_not_cancel="A review cannot be withdrawn. It ends with a verdict: see record_decision.",
        matches_after_closing=False,
        agent_waits=False,
        answer_is_collected=False,
        survives_restore=True,
        on_expiry=None,
    )

    def on_close(self, tx: Tx, question: Question, *, was_held: bool) -> Question:
        outcome = question.outcome
        assert outcome
        if question.status == Status.CANCELLED:
            rework = f"The review was withdrawn. {outcome['text']} Complete the task again to ask for a new one."
            tasks.reopen(tx.conn, question.task_id or "", rework, tx.now)
        else:
            _apply_verdict(tx, question, outcome)
        return question

    def is_news(self, tx: Tx, question: Question) -> bool:
        """Wake a session whose work is sent back. Any other verdict asks nothing of it."""
        is_sent_back = tasks.get(tx.conn, question.task_id).status == TaskStatus.OPEN
        return is_sent_back and question.session_id is not None

    def on_late_comment(self, tx: Tx, question: Question, person: Person) -> str:
        return "They do not change the verdict, which the agent may have seen already."


def _apply_verdict(tx: Tx, review: Question, outcome: StoredOutcome) -> None:
    (verdict,) = outcome["values"]
    task = tasks.change(
        tx.conn,
        review.task_id,
        status=_STATUS[verdict],
        verdict=Verdict(decision=verdict, note=outcome["note"], by=outcome["by"], via=outcome["via"]),
        rework=outcome["note"] if verdict == "rework" else None,
        updated_at=tx.now,
        finished_at=tx.now if verdict in ("accepted", "dropped") else None,
    )
    if verdict == "deferred":
        timers.put(tx.conn, task.id, TimerKind.REVIEW, tx.now + DEFERRED_FOR)
    records.store(
        tx,
        review.agent,
        placements.routes_of(tx.conn, task.id),
        kind="verdict",
        status=verdict,
        title=task.title,
        outcome=outcome["note"] or outcome["text"],
        details={},
        project=task.project,
        task_id=task.id,
        by=outcome["by"],
        via=outcome["via"],
        fingerprint=review.id,
    )
