"""What the answer to a review does to its task."""

from bridge.core.transaction import Tx
from bridge.decisions import records
from storage.models import Question
from storage.queries import placements, tasks, timers
from storage.types import Status, TaskStatus, TimerKind, Verdict

DEFERRED_FOR = 86_400
_STATUS = {
    "accepted": TaskStatus.DONE,
    "dropped": TaskStatus.DROPPED,
    "rework": TaskStatus.OPEN,
    "deferred": TaskStatus.REVIEW,
}


def apply_verdict(tx: Tx, review: Question, was_held: bool) -> Question:
    outcome = review.outcome
    assert outcome
    if review.status == Status.CANCELLED:
        rework = f"The review was withdrawn. {outcome['text']} Complete the task again to ask for a new one."
        tasks.reopen(tx.conn, review.task_id or "", rework, tx.now)
        return review
    (decision,) = outcome["values"]
    verdict = Verdict(decision=decision, note=outcome["note"], by=outcome["by"], via=outcome["via"])
    task = tasks.change(
        tx.conn,
        review.task_id,
        status=_STATUS[decision],
        verdict=verdict,
        rework=outcome["note"] if decision == "rework" else None,
        updated_at=tx.now,
        finished_at=tx.now if decision in ("accepted", "dropped") else None,
    )
    if decision == "deferred":
        timers.put(tx.conn, task.id, TimerKind.REVIEW, tx.now + DEFERRED_FOR)
    records.store(
        tx,
        review.agent,
        placements.routes_of(tx.conn, task.id),
        kind="verdict",
        status=decision,
        title=task.title,
        outcome=outcome["note"] or outcome["text"],
        details={},
        project=task.project,
        task_id=task.id,
        by=outcome["by"],
        via=outcome["via"],
        fingerprint=review.id,
    )
    return review
