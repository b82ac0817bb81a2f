"""Claims: leases, their tokens, and fencing.

A token is derived from the run and a generation. An answer hands out the generation after the one that asked, and the
old token works until the new one is first used. So two answers in any order hand out the same, working, token.
"""

import uuid

from bridge.core import access, events
from bridge.core.agents import Agent
from bridge.core.errors import Refusal
from bridge.core.event_types.records import TaskReleased, TaskStarted
from bridge.core.signing import same
from bridge.core.transaction import Tx
from storage.models import Question, Run, Task, Timer
from storage.queries import placements, questions, runs, tasks, timers
from storage.types import RunEnding, TaskStatus, TimerKind

KEPT_FOR_OUTCOME = 86_400
_ENDINGS = {
    RunEnding.COMPLETED: "was completed",
    RunEnding.TAKEN_OVER: "was taken over",
    RunEnding.SILENT: "went silent for too long",
}


def existing_task(tx: Tx, agent: Agent, task_id: str) -> Task:
    task = tasks.find(tx.conn, task_id.lower())
    if task is None:
        raise Refusal("not_found", "There is no task with this id. get_my_work lists the tasks.")
    access.require(agent, placements.routes_of(tx.conn, task.id), "This task")
    return task


def token(tx: Tx, run: Run, generation: int) -> str:
    return f"{generation}.{tx.tokens.derive('lease', f'{run.id}:{generation}')}"


def start(tx: Tx, agent: Agent, task: Task) -> Run:
    lease_until = tx.now + tx.policy.lease_seconds
    run = runs.add(
        tx.conn, id=str(uuid.uuid4()), task_id=task.id, agent=agent.name, generation=0, lease_until=lease_until
    )
    tasks.change(tx.conn, task.id, status=TaskStatus.CLAIMED, run_id=run.id, agent=agent.name, updated_at=tx.now)
    timers.put(tx.conn, run.id, TimerKind.LEASE, lease_until)
    events.record_for(tx, agent.name, TaskStarted(task_id=task.id, title=task.title))
    return run


def end(tx: Tx, run: Run, how: RunEnding) -> None:
    runs.change(tx.conn, run.id, ended=how)
    tasks.change(tx.conn, run.task_id, status=TaskStatus.OPEN, run_id=None, updated_at=tx.now)
    timers.clear(tx.conn, run.id)
    if how != RunEnding.COMPLETED:
        events.record_for(tx, run.agent, TaskReleased(task_id=run.task_id, reason=how))


def asked_by(tx: Tx, run: Run) -> list[Question]:
    return [question for question in questions.of_task(tx.conn, run.task_id) if question.run_id == run.id]


def keeps_claim(tx: Tx, question: Question) -> bool:
    if question.closed_at is None:
        return True
    return question.collected_at is None and tx.now - question.closed_at < KEPT_FOR_OUTCOME


def is_live(tx: Tx, run: Run) -> bool:
    return run.ended is None and (tx.now < run.lease_until or any(keeps_claim(tx, q) for q in asked_by(tx, run)))


def release_if_silent(tx: Tx, timer: Timer) -> None:
    run = runs.get(tx.conn, timer.subject)
    if not is_live(tx, run):
        end(tx, run, RunEnding.SILENT)
    elif tx.now < run.lease_until:
        timers.put(tx.conn, run.id, TimerKind.LEASE, run.lease_until)
    else:  # a question keeps its claim
        timers.put(tx.conn, run.id, TimerKind.LEASE, tx.now + tx.policy.lease_seconds)


def identify(tx: Tx, agent: Agent, run_id: str, lease_token: str, task_id: str | None = None) -> tuple[Run, int]:
    """Give the run and the generation of a token that we issued, however old it is."""
    run = runs.find(tx.conn, run_id)
    number = lease_token.partition(".")[0]
    is_theirs = run is not None and run.agent == agent.name and task_id in (None, run.task_id)
    if run and is_theirs and number.isdecimal():
        generation = int(number[:9])
        if same(lease_token, token(tx, run, generation)):
            return run, generation
    raise _lost("These are not the credentials of a run of yours on this task.")


def use(tx: Tx, run: Run, generation: int) -> Run:
    """Check that the holder of this token may act, and renew the lease."""
    if not is_live(tx, run):
        why = _ENDINGS[run.ended or RunEnding.SILENT]
        raise _lost(f"This run {why}, and can change nothing more.")
    if generation < run.generation:
        raise _lost("A newer leaseToken of this run is in use; take it from the latest answer.")
    if generation > run.generation:
        # A new token came with an outcome, perhaps in a list. With several uncollected, nobody can say which was read.
        uncollected = [q for q in asked_by(tx, run) if q.closed_at is not None and q.run_generation == run.generation]
        if len(uncollected) == 1 and uncollected[0].collected_at is None:
            questions.update(tx.conn, uncollected[0].id, collected_at=tx.now)
    return runs.change(tx.conn, run.id, generation=generation, lease_until=tx.now + tx.policy.lease_seconds)


def live_run_of(tx: Tx, question: Question) -> Run | None:
    if question.run_id is None:
        return None
    run = runs.get(tx.conn, question.run_id)
    return run if is_live(tx, run) else None


def renew(tx: Tx, run: Run) -> None:
    runs.change(tx.conn, run.id, lease_until=tx.now + tx.policy.lease_seconds)


def _lost(why: str) -> Refusal:
    return Refusal("lease_lost", f"{why} Stop work on the task, or claim it again with start_task.")
